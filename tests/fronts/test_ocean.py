"""The ocean melts only what it can get to."""

import numpy as np
import pytest
from evolving import evolve

# Ice that cannot move, over a basin that a sill parts from the sea in the east.
BASIN = """\
mesh: {rectangle: {x: [0, 60 km], y: [0, 20 km], spacing: 2 km}}
define: {basin: "hypot(x - 14e3, y - 10e3) < 5e3", strait: "x > 14e3 && abs(y - 10e3) < 3e3"}
geometry: {bed: "basin || x > 41e3 ? -900 : strait ? sill : 50", thickness: 400}
rheology: {hardness: 1.9e8}
friction: {coefficient: 3e6}
fixed: {vx: 0, vy: 0}
boundaries: {walls: {where: x < 60e3, type: free_slip}}
forcing: {basal_melt: 2}
time: {end: 20}
"""


def at(run, x, y=10e3):
    return run.thickness[:, (run.x == x) & (run.y == y)].ravel()


def test_lake_behind_a_grounded_sill_does_not_melt(backend):
    run = evolve(BASIN, {"define.sill": -200, "run.backend": backend})
    assert at(run, 14e3)[-1] == 400
    assert at(run, 50e3)[-1] == pytest.approx(360)
    assert run.enclosed_area[-1] == pytest.approx(np.pi * 5e3**2, rel=0.25)


def test_basin_behind_a_deep_strait_melts():
    run = evolve(BASIN, {"define.sill": -800})
    assert at(run, 14e3)[-1] == pytest.approx(360)
    assert not run.enclosed_area.any()


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("sill", "melting"), [("t < 5 ? -200 : -800", 15), ("t < 5 ? -800 : -200", 5)]
)
def test_basin_melts_only_while_the_strait_is_open(sill, melting, ranks):
    sets = {"define.sill": sill, "output.times": "[5]", "time.max_step": 1}
    assert at(evolve(BASIN, sets, ranks=ranks), 14e3)[-1] == pytest.approx(400 - 2 * melting)


def test_strait_two_vertices_wide_closes_when_both_ground_at_once():
    sets = {"define.strait": "x > 14e3 && abs(y - 11e3) < 2e3", "output.times": "[5]",
            "define.sill": "t >= 5 && x == 30e3 ? -200 : -800", "time.max_step": 1}  # fmt: skip
    assert at(evolve(BASIN, sets), 14e3)[-1] == pytest.approx(390)


def test_snow_covers_a_hollow_but_not_the_sea(backend):
    sets = {"define.sill": 50, "geometry.thickness": 0, "forcing.surface_mass_balance": 0.5}
    run = evolve(BASIN, sets | {"run.backend": backend})
    assert at(run, 14e3)[-1] == pytest.approx(10)
    assert at(run, 50e3)[-1] == 0


def test_shelf_that_a_velocity_boundary_cuts_melts():
    sets = {"define.sill": 50, "boundaries.east": "{type: velocity, vx: 0, vy: 0}"}
    assert at(evolve(BASIN, sets), 50e3)[-1] == pytest.approx(360)


def test_thin_ice_calves_only_where_the_ocean_is():
    run = evolve(BASIN, {"define.sill": 50, "calving.min_thickness": 500})
    assert at(run, 14e3)[-1] == 400
    assert at(run, 50e3)[-1] == 0
