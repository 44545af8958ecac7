"""Expressions in time and in the state."""

from pathlib import Path

import numpy as np
import pytest
from evolving import CARRIED, STREAM, evolve
from support import grid, icestream, read, relative_difference, write_mesh


@pytest.fixture
def still(backend):
    return lambda sets, **options: evolve(CARRIED, {"run.backend": backend} | sets, **options)


def test_a_source_is_taken_in_the_middle_of_a_step(still):
    sets = {"time.start": 5, "time.end": 15, "time.max_step": 2.5}
    run = still(sets | {"forcing.surface_mass_balance": "t * x / 1e5"})
    np.testing.assert_allclose(run.thickness[-1], 400 + 100 * run.x / 1e5, rtol=1e-13)


def test_seasons_are_followed_by_default(still):
    run = still({"time.end": 2.5, "forcing.surface_mass_balance": "pi * sin(2 * pi * t)"})
    np.testing.assert_allclose(run.thickness[-1] - 400, 1, rtol=0.02)


@pytest.mark.parametrize("depth", ["thickness", "-base * 1028 / 917", "surface - base", "draft"])
def test_a_source_follows_the_state(still, depth):
    sets = {"forcing.basal_melt": f"0.1 * ({depth})", "time.max_step": 0.1, "time.tolerance": 0.1}
    run = still(sets | ({"define.draft": "2 * thickness / 2"} if depth == "draft" else {}))
    np.testing.assert_allclose(run.thickness[-1], 400 / (1 + 0.01 + 0.01**2 / 2) ** 100, rtol=1e-12)


def test_a_source_sees_the_velocity_of_its_own_step(shelf_in_time):
    run = shelf_in_time({"forcing.basal_melt": "hypot(vx, vy) / 100", "time.end": 0.01})
    melt = np.hypot(run.vx[0], run.vy[0]) / 100 @ run.cell_areas()
    assert -run.gained("basal_melt")[1] == pytest.approx(0.01 * melt, rel=1e-12)


@pytest.mark.parametrize(
    ("key", "expression"),
    [
        ("friction.coefficient", "2e6 * (1 - t / 40)"),
        ("friction.coefficient", "2e6 * min(1, 0.1 + max(ocean_levelset, 0) / 200)"),
        ("rheology.hardness", "1.9e8 * (1 + t / 100) * (thickness / 500)^0.1"),
        ("rheology.glen_exponent", "3 + t / 1000"),
        ("geometry.bed", "-200 - 0.005 * x - 2 * t"),
        ("boundaries.west.vx", "10 * t"),
        ("boundaries.west.vx", "1e5 / thickness"),
    ],
)
def test_the_last_velocity_is_that_of_the_last_fields(backend, key, expression):
    """One solve, on the thickness that was reached, is told the same expression."""
    sets = {"run.backend": backend, "solver.tolerance": 1e-10, key: expression}
    run = evolve(STREAM, sets | {"time.end": 5, "time.max_step": 1})
    assert relative_difference(run.vx[-1], run.vx[0]) > 0.01

    write_mesh("reached.h5", {"thickness": run.thickness[-1]})
    once = STREAM.replace("time: {end: 20}", "").replace("700 - 0.004 * x", "{file: reached.h5}")
    Path("once.yaml").write_text(once)
    icestream("run", "once.yaml", "-o", "once.nc", sets=sets | {"time.start": 5})
    assert relative_difference(run.vx[-1], read("once.nc", "vx")) < 1e-7


@pytest.mark.parametrize("location", ["x", "triangles"])
def test_a_field_that_names_itself_reads_the_stored_one_at_every_step(still, location):
    mesh = grid()
    stored = {"basal_melt": mesh["x"] / 1e5, "bed": -2000 - mesh["x"] / 100,
              "hardness": np.linspace(1e10, 2e10, len(mesh[location]))}  # fmt: skip
    run = still({"mesh.file": write_mesh("mesh.h5", mesh | stored), "time.max_step": 1,
                 "forcing.basal_melt": "basal_melt * t", "geometry.bed": "bed + t",
                 "rheology.hardness": "hardness * (1 + t)"})  # fmt: skip
    np.testing.assert_allclose(run.thickness[-1], 400 - 50 * stored["basal_melt"], rtol=1e-13)
    np.testing.assert_allclose(run.bed[-1], stored["bed"] + 10, rtol=1e-13)
    np.testing.assert_allclose(run.hardness[-1], 11 * stored["hardness"], rtol=1e-13)


def test_a_bed_made_from_the_first_geometry_stays(still):
    run = still({"geometry.surface": 900, "geometry.bed": "surface - thickness",
                 "forcing.surface_mass_balance": -3})  # fmt: skip
    np.testing.assert_allclose(run.surface[-1], 870)


@pytest.mark.parametrize(
    ("key", "expression"),
    [
        ("forcing.basal_melt", "sqrt(3.2 - t)"),
        ("forcing.surface_mass_balance", "t < 3.2 ? 0 : 1 / 0"),
        ("rheology.hardness", "t < 3.2 ? 1.9e8 : 0"),
        ("friction.coefficient", "t < 3.2 ? 2e6 : -1"),
        ("geometry.bed", "t < 3.2 ? -300 : nan"),
        ("boundaries.west.vx", "t < 3.2 ? 0 : nan"),
        ("boundaries.west.thickness", "t < 3.2 ? 700 : -1"),
    ],
)
def test_a_value_that_turns_invalid_ends_the_run_and_keeps_its_steps(backend, key, expression):
    sets = {"run.backend": backend, key: expression, "output.every": 1, "time.max_step": 0.25}
    run = evolve(STREAM, sets, status=3)
    (error,) = (line for line in run.log.splitlines() if line.startswith("error: "))
    assert key in error
    assert f"year {run.year[-1]:.8g}" in error
    assert list(run.year[:4]) == [0, 1, 2, 3]
    assert 3.2 < run.year[4] <= 3.5


def test_a_front_that_moves_cannot_follow_time(refusal, shelf):
    sets = {"time.end": 1, "geometry.ice_levelset": "x - 50e3 - t", "front.moves": "on"}
    assert "geometry.ice_levelset reads t" in refusal("run", shelf, sets=sets)
