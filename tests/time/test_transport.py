"""How thickness moves: its order, its edges, and ice that comes and goes."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from evolving import CARRIED, STREAM, evolve, rough_mesh
from support import ROOT, SHELF, relative_difference

MOUNTAIN = """\
mesh: {rectangle: {x: [-2 km, 2 km], y: [-2 km, 2 km], spacing: 200}}
geometry:
  bed: 3500 - tan(pi / 6) * hypot(x, y) + 60 * sin(x / 250)
  thickness: 0
rheology: {hardness: 7.5e7}
friction: {law: weertman, coefficient: 2e7}
forcing:
  surface_mass_balance: min(0.01 * (surface - 3050), 2)
time: {end: 60}
output: {every: 10}
"""


def test_a_bump_is_carried_at_second_order(backend):
    """A quarter turn about the middle, so that both components vary."""
    sets = {
        "run.backend": backend,
        "geometry.thickness": "100 + 200 * exp(-((x - 68e3)^2 + (y - 50e3)^2) / 12e3^2)",
        "fixed.vx": "-(y - 50e3) * pi / 20",
        "fixed.vy": "(x - 50e3) * pi / 20",
    } | {f"boundaries.{side}.type": "stress_free" for side in ("west", "east", "south", "north")}
    errors = []
    for cells in (20, 40, 80):
        mesh = rough_mesh("rough.h5", cells + 1, cells + 1, width=100e3)
        run = evolve(CARRIED, sets | {"mesh.file": mesh})
        exact = 100 + 200 * np.exp(-((run.x - 50e3) ** 2 + (run.y - 68e3) ** 2) / 12e3**2)
        errors.append(np.average(abs(run.thickness[-1] - exact), weights=run.cell_areas()))
    assert (np.log2(np.divide(errors[:-1], errors[1:])) > 1.8).all()


def test_a_cliff_is_carried_without_ripples(backend):
    """On land, where no front keeps it sharp."""
    sets = {"run.backend": backend, "mesh.file": rough_mesh("rough.h5", 51, 11), "fixed.vx": 4000}
    sets["geometry.bed"] = 10
    run = evolve(CARRIED, sets | {"geometry.thickness": "abs(x - 25e3) < 15e3 ? 400 : 0",
                                  "output.every": 2})  # fmt: skip
    assert run.thickness.max() < 404
    middle = run.thickness @ (run.x * run.cell_areas()) / run.volumes()
    np.testing.assert_allclose(middle - middle[0], 4000 * run.year, atol=300)


def test_back_ends_and_methods_agree(backend, method):
    sets = {"solver.tolerance": 1e-10, "time.end": 10}
    expected = evolve(STREAM, sets | {"run.backend": "reference", "solver.method": "multilevel"})
    assert expected.grounded_area[-1] < 0.99 * expected.grounded_area[0]
    run = evolve(STREAM, sets | {"run.backend": backend, "solver.method": method})
    for name in ("thickness", "vx", "grounded_area", "volume_above_flotation"):
        assert relative_difference(getattr(run, name), getattr(expected, name)) < 1e-7, name


def test_the_error_of_the_coupling_falls_with_the_step():
    """Velocity is extrapolated through a step, so that is second order."""
    ends = [
        evolve(SHELF, {"time.end": 4, "time.max_step": step}).thickness[-1]
        for step in (0.125, 0.0625, 0.03125)
    ]
    changes = np.linalg.norm(np.diff(ends, axis=0), axis=1)
    assert changes[0] / changes[1] == pytest.approx(4, abs=0.4)
    assert relative_difference(evolve(SHELF, {"time.end": 4}).thickness[-1], ends[-1]) < 2e-3


@pytest.mark.parametrize(("given", "kept"), [(None, 400), (550, 550), ("400 + 10 * t", 500)])
def test_an_inflow_keeps_a_thickness_that_is_pinned_or_not_named(shelf_in_time, given, kept):
    pinned = {"boundaries.west.thickness": given, "boundaries.west.pins": "on"}
    run = shelf_in_time(pinned if given else {})
    np.testing.assert_allclose(run.thickness[-1, run.x == 0], kept, rtol=1e-14)
    assert (run.thickness[-1, run.x > 30e3] < 390).all()
    assert run.boundary_flux[-1] > 0 > run.front_flux[-1]


def test_fluxes_through_a_uniform_slab(backend):
    """It is grounded up to x = 42 km."""
    sets = {
        "run.backend": backend,
        "geometry.bed": "-400 * 917 / 1028 - (x - 42e3) / 100",
        "fixed.vx": 300,
        "boundaries.west": "{type: velocity, vx: 300, vy: 0}",
    }
    run = evolve(CARRIED, sets)
    np.testing.assert_allclose(run.thickness, 400, rtol=1e-13)
    gigatonnes = 300 * 400 * 20e3 * 917 / 1e12
    fluxes = run.boundary_flux[1], -run.front_flux[1], run.grounding_line_flux[1]
    np.testing.assert_allclose(fluxes, gigatonnes, rtol=1e-12)
    np.testing.assert_allclose([run.grounded_area[1], run.floating_area[1]], [42 * 20e6, 58 * 20e6])
    heights = np.clip((42e3 - np.arange(0.5, 100e3)) / 100 * 1028 / 917, 0, 400)
    above = heights.sum() * 20e3
    assert run.volume_above_flotation[1] == pytest.approx(above, rel=0.01)
    assert run.sea_level_equivalent[1] == pytest.approx(above * 0.917 / 3.625e14, rel=0.01)


@pytest.mark.parametrize(("level", "elements"), [("x - 59e3", "whole"), ("x - 60e3", "cut")])
def test_a_level_set_holds_the_front(shelf_in_time, level, elements):
    run = shelf_in_time({"geometry.ice_levelset": level, "boundaries.east.type": "stress_free",
                         "front.elements": elements,
                         "geometry.thickness": "x < 61e3 ? 400 : 0",
                         "forcing.surface_mass_balance": 1})  # fmt: skip
    assert not run.thickness[:, run.x > 61e3].any()
    np.testing.assert_allclose(run.floating_area, 60e3 * 20e3)
    cut = shelf_in_time({"mesh.rectangle.x": "[0, 60 km]", "forcing.surface_mass_balance": 1})
    np.testing.assert_allclose(run.ice_volume, cut.ice_volume, rtol=1e-6)
    np.testing.assert_allclose(run.front_flux, cut.front_flux, rtol=1e-5)


def test_a_shelf_advances_into_open_water(shelf_in_time):
    """Snow falls on the shelf, but makes no ice on the sea."""
    run = shelf_in_time({"geometry.thickness": "x < 21e3 ? 400 : 0", "time.end": 40,
                         "output.every": 10, "forcing.surface_mass_balance": 0.5,
                         "time.max_step": 0.5})  # fmt: skip
    assert (np.diff(run.floating_area) > 0).all()
    assert not run.thickness[-1, run.x > 60e3].any()
    assert not run.front_flux[1:].any()
    assert run.thickness[-1, run.x == 32e3].min() > 200  # where even the inflow's speed brings it
    np.testing.assert_allclose(run.gained("boundary"), 300 * 400 * 20e3 * run.year, rtol=0.05)
    assert "warning" not in run.log


def test_a_shelf_grows_from_its_inflow_alone(shelf_in_time):
    run = shelf_in_time({"geometry.thickness": 0, "boundaries.west.thickness": 400, "time.end": 50})
    assert run.volumes()[-1] - run.volumes()[0] == pytest.approx(300 * 400 * 20e3 * 50, rel=0.1)


def test_a_glacier_grows_on_a_bare_mountain_and_melts_away(backend):
    warming = "min(0.01 * (surface - (t < 60 ? 3050 : 4500)), 2)"
    sets = {"run.backend": backend, "time.end": 80, "time.max_step": 2}
    run = evolve(MOUNTAIN, sets | {"forcing.surface_mass_balance": warming})
    assert run.ice_volume[0] == run.ice_volume[-1] == run.grounded_area[-1] == 0
    assert (np.diff(run.ice_volume[:7]) > 0).all()
    grown = run.thickness[6]
    assert grown[run.bed < 2950].max() > 10  # only flow brings ice so far down
    assert not grown[run.bed < 2200].any()
    assert 30 < grown.max() < 120
    assert "no ice" not in run.log


@pytest.mark.parametrize("least", [0, 0.01, 25])
def test_melt_takes_only_the_ice_that_is_there(backend, least):
    sets = {"run.backend": backend, "forcing.basal_melt": 50, "time.min_thickness": least}
    run = evolve(CARRIED, sets | {"time.end": 12, "output.every": 3})
    expected = np.maximum(400 - 50 * run.year, least)
    np.testing.assert_allclose(run.thickness.T, np.tile(expected, (len(run.x), 1)), atol=1e-10)
    melted, added = -run.gained("basal_melt") / 2e9, run.gained("min_thickness") / 2e9
    np.testing.assert_allclose(melted - added, 400 - expected, atol=1e-10)
    assert not added[:3].any()
    assert (added[-1] > 0) == (least > 0)


def test_ice_below_the_minimum_is_raised_but_bare_ground_is_not(backend):
    sets = {"run.backend": backend, "geometry.bed": 0, "time.min_thickness": 10}
    run = evolve(CARRIED, sets | {"geometry.thickness": "x < 51e3 ? 4 : 0"})
    np.testing.assert_array_equal(run.thickness[-1], np.where(run.x < 51e3, 10, 0))
    assert run.gained("min_thickness")[-1] == pytest.approx(6 * 52.5e3 * 20e3, rel=1e-12)


def test_steps_land_on_output_times():
    sets = {"time.start": 2000.1, "time.end": 2010, "output.every": 3, "time.max_step": 0.7,
            "output.times": "[2000.1001, 2007.25]", "forcing.surface_mass_balance": 2,
            "output.summary": "summary.json"}  # fmt: skip
    run = evolve(CARRIED, sets)
    years = [2000.1, 2000.1001, 2003.1, 2006.1, 2007.25, 2009.1, 2010]
    np.testing.assert_allclose(run.year, years, rtol=1e-15)
    np.testing.assert_allclose(run.thickness[:, 0], 400 + 2 * (run.year - 2000.1), rtol=1e-13)
    summary = json.loads(Path("summary.json").read_text())
    assert summary["year"] == pytest.approx(2010, rel=1e-15)
    assert summary["steps"] == np.ceil(np.diff(years) / 0.7).sum()


def test_a_run_of_no_length_is_one_solve():
    run = evolve(STREAM, {"time.end": 0})
    assert list(run.year) == [0]
    assert run.vx.max() > 100


def test_the_deck_of_the_manual():
    run = evolve(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/time.md").read_text(), re.DOTALL)[1])
    assert "warning" not in run.log
    assert (np.diff(run.grounded_area) < 0).all()
