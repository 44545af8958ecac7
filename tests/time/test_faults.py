"""Solves that fail, and ice that comes loose, in the middle of a run."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from evolving import STREAM, evolve
from support import attribute, grid, icestream, read, write_mesh

BAND = {"forcing.basal_melt": "abs(x - 60e3) < 7e3 ? 400 : 0", "time.end": 4, "output.every": 0.5}

# A floe that rests on one shoal, which it leaves when 30 m have melted.
PINNED = """\
mesh: {rectangle: {x: [0, 40 km], y: [0, 40 km], spacing: 4 km}}
geometry:
  bed: "hypot(x - 20e3, y - 20e3) < 1 ? -70 * 917 / 1028 : -200"
  thickness: 100
rheology: {hardness: 1.9e8}
friction: {law: weertman, coefficient: 1e7}
forcing: {surface_mass_balance: -10}
time: {end: 5}
output: {every: 0.8}
"""

HELD_IN_THE_WEST = """\
mesh.file: mesh.h5
geometry: {bed: -2000, thickness: 400}
rheology: {hardness: 1.9e8}
boundaries.west: {type: velocity, vx: 400, vy: 0, where: x < 1}
solver.tile_size: 16
time: {end: 10}
"""


def test_a_first_solve_that_fails_is_saved(backend, method):
    sets = {"run.backend": backend, "solver.method": method, "solver.max_iterations": 2}
    run = evolve(STREAM, sets, status=3)
    assert re.search(r"in year 0 of deck.yaml: not converged.* worst at vertex \d+", run.log)
    assert list(run.year) == [0]
    assert attribute("out.nc", "converged") == 0


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_later_solve_that_fails_ends_the_run(backend, ranks):
    """The ice starts at rest, which takes no iteration, and is then pushed."""
    sets = {"run.backend": backend, "solver.max_iterations": 2, "time.end": 10, "output.every": 1,
            "geometry.thickness": 400, "geometry.bed": 0, "boundaries.east.type": "stress_free",
            "boundaries.west.vx": "t < 2.4 ? 0 : 300", "time.max_step": 0.5,
            "output.summary": "summary.json"}  # fmt: skip
    run = evolve(STREAM, sets, status=3, ranks=ranks)
    assert re.search(r"in year 2.4 of deck.yaml: not converged.* worst at vertex \d+", run.log)
    assert run.year == pytest.approx([0, 1, 2, 2.4])
    assert attribute("out.nc", "converged") == 0
    summary = json.loads(Path("summary.json").read_text())
    assert summary["status"] == "not_converged" and summary["year"] == pytest.approx(2.4)


def test_a_step_that_would_be_absurdly_short_ends_the_run(shelf_in_time):
    run = shelf_in_time({"forcing.surface_mass_balance": "t < 1 ? 0 : 1e20", "time.max_step": 0.5},
                        status=3)  # fmt: skip
    assert "check the units of the forcing" in run.log
    assert run.year[-1] == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("ranks", [1, 3])
def test_ice_beyond_a_band_that_melts_through_is_removed(shelf_in_time, ranks):
    run = shelf_in_time(BAND | {"solver.tile_size": 32, "output.summary": "s.json"}, ranks=ranks)
    assert re.search(
        r"year [\d.]+: removed .* loose ice.*km2 around x = 8\d{4}, y = 10000", run.log
    )
    assert not run.thickness[-1, run.x > 60e3].any()
    assert run.thickness[-1, run.x < 45e3].min() > 350
    removed = -run.gained("loose_ice")[-1]
    assert removed == pytest.approx(33e3 * 20e3 * 390, rel=0.1)
    assert json.loads(Path("s.json").read_text())["loose_ice_volume"] == pytest.approx(removed)


def test_or_refused_with_the_steps_so_far_kept(shelf_in_time):
    run = shelf_in_time(BAND | {"loose_ice": "refuse"}, status=3)
    assert re.search(r"error: deck.yaml, year [\d.]+: there is loose ice", run.log)
    assert 0.5 < run.year[-1] < 2
    assert run.thickness[-1, run.x > 80e3].min() > 350


def test_loose_ice_at_the_start(shelf_in_time, refusal, shelf):
    floe = {"geometry.thickness": "x < 51e3 || hypot(x - 80e3, y - 10e3) < 5e3 ? 400 : 0"}
    run = shelf_in_time(floe | {"time.end": 1})
    assert "year 0: removed" in run.log
    assert not run.thickness[:, run.x > 70e3].any()
    assert "loose ice" in refusal("run", shelf, sets=floe | {"time.end": 1, "loose_ice": "refuse"})


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_floe_that_hangs_on_a_vertex_leaves_no_hole(backend, ranks):
    """The shelf is the south-west of the rectangle, and the floe its north-east."""
    mesh = grid(21, 11, 40e3, 20e3)
    west, south = (
        mesh[c][mesh["triangles"]].mean(axis=1) < at for c, at in [("x", 30e3), ("y", 14e3)]
    )
    ends = []
    for kept in (west & south, west == south):
        used, corners = np.unique(mesh["triangles"][kept], return_inverse=True)
        write_mesh("mesh.h5", {"x": mesh["x"][used], "y": mesh["y"][used],
                               "triangles": corners.reshape(-1, 3)})  # fmt: skip
        run = evolve(HELD_IN_THE_WEST, {"run.backend": backend}, ranks=ranks if ends else 1)
        ends.append(run.thickness[-1, (run.x <= 30e3) & (run.y <= 14e3)])
    assert run.log.count("removed") == 1
    assert run.loose_ice_flux[-1] == 0
    np.testing.assert_allclose(ends[1][:-1], ends[0][:-1], rtol=0.02)
    assert ends[1][-1] == pytest.approx(ends[0][-1], rel=0.03)  # a front advances from that vertex


@pytest.mark.parametrize("scheme", ["subelement_1", "subelement_2"])
def test_a_floe_that_lifts_off_its_pinning_point(backend, scheme):
    run = evolve(PINNED, {"run.backend": backend, "grounding_line.friction": scheme})
    assert list(run.ice_volume > 0) == list(run.year < 3)
    assert run.gained("loose_ice")[-1] == pytest.approx(-68 * 1600e6, rel=0.05)


@pytest.mark.parametrize(
    "sets",
    [
        {"geometry.bed": 0, "friction.coefficient": "t < 2.5 ? 1e7 : 0"},
        {"geometry.bed": -200, "fixed.vx": "t < 2.5 && x < 1 ? 0 : nan",
         "fixed.vy": "t < 2.5 && x < 1 ? 0 : nan"},
        {"geometry.bed": 0, "friction.coefficient": "t < 2.5 ? 1e7 : 0",
         "geometry.ocean_levelset": 0, "grounding_line.moves": "off",
         "grounding_line.friction": "touching_corners"},
    ],
    ids=["drag", "fixed velocity", "drag just at flotation"],
)  # fmt: skip
def test_ice_whose_hold_is_switched_off(backend, sets):
    run = evolve(PINNED, sets | {"run.backend": backend, "time.max_step": 1})
    assert "year 2.5: removed" in run.log
    assert list(run.ice_volume > 0) == list(run.year < 2.5)


@pytest.mark.parametrize("ranks", [1, 3])
def test_ice_stays_until_the_last_of_a_shrinking_patch_of_drag_is_gone(backend, ranks):
    patch = "hypot(x - 20e3, y - 20e3) < 5e3 * (3.5 - t) ? 1e7 : 0"
    sets = {"geometry.bed": 0, "friction.coefficient": patch, "solver.tile_size": 16}
    run = evolve(PINNED, sets | {"run.backend": backend, "output.every": 0.2}, ranks=ranks)
    assert list(run.ice_volume > 0) == list(run.year < 3.5)


def test_a_shelf_that_runs_aground_needs_friction(shelf_in_time):
    sets = {"geometry.bed": "-2000 + (x > 90e3 && t > 2.2) * 1900", "time.max_step": 0.5}
    run = shelf_in_time(sets, status=3)
    assert "year 2.2: some ice is now grounded" in run.log
    assert "friction.coefficient" in run.log


def test_forcing_below_zero_by_rounding_is_zero(shelf):
    sets = {"time.end": 1, "friction.coefficient": "1e6 * (1 - t) - 1e-9"}
    icestream("run", shelf, "-o", "out.nc", sets=sets)
    assert read("out.nc", "friction_coefficient").max() == 0
