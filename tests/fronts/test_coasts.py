"""Fronts where they meet rock or an inflow, in channels whose right answers follow by hand."""

import numpy as np
import pytest
from evolving import evolve

# 9 km wide and 20.5 km long, between rock walls.
FJORD = """\
mesh: {rectangle: {x: [0, 30 km], y: [-6 km, 6 km], spacing: 1 km}}
geometry:
  bed: "abs(y) < 4500 ? -200 : 400"
  thickness: "abs(y) < 4500 && x < 20400 ? 400 : 0"
rheology: {hardness: 1.9e8}
friction: {coefficient: 3e6}
fixed: {vx: 0, vy: 0}
boundaries: {west: {type: free_slip}}
time: {end: 10}
"""

CHANNEL = """\
mesh: {rectangle: {x: [0, 16 km], y: [0, 10 km], spacing: 1 km}}
geometry: {bed: -1000, thickness: "x < 5400 ? 400 : 0"}
rheology: {hardness: 1.9e8}
friction: {coefficient: 3e6}
boundaries:
  west: {type: velocity, vx: 500, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
time: {end: 20}
"""


@pytest.mark.parametrize(
    "sets",
    [
        {"calving.min_thickness": 100},
        {"calving.flotation_fraction": 0.1},
        {"calving.mask": "x - 20500"},
    ],
)
def test_criterion_that_no_ice_meets_takes_none_beside_a_wall(sets, backend):
    run = evolve(FJORD, sets | {"time.max_step": 0.1, "run.backend": backend})
    assert run.ice_volume[-1] == pytest.approx(run.ice_volume[0], rel=1e-9)


def test_bare_walls_are_no_part_of_the_area():
    run = evolve(FJORD, {"geometry.bed": "abs(y) < 4500 ? -500 : 400"})
    assert run.floating_area == pytest.approx(9e3 * 20.5e3)
    assert (run.grounded_area == 0).all()


@pytest.mark.parametrize("snow", [0, 0.3])
def test_front_that_melts_back_along_walls_calves_nothing_and_leaves_nothing(snow):
    run = evolve(FJORD, {"forcing.frontal_melt": 1000, "forcing.surface_mass_balance": snow})
    assert run.gained("frontal_melt")[-1] == pytest.approx(-9e3 * 10e3 * 400, rel=0.02)
    assert abs(run.gained("front")[-1]) < 1e-3 * 9e3 * 10e3 * 400
    assert run.thickness[-1][run.x > 13e3].max() <= 11 * snow


def test_nunatak_that_a_front_reaches_takes_in_no_ice():
    run = evolve(
        CHANNEL, {"geometry.bed": "hypot(x - 9e3, y - 5e3) < 1500 ? 500 : -1000", "time.end": 8}
    )
    assert run.level()[(run.x == 8e3) & (run.y == 3e3)] < 0
    assert (run.thickness[-1][run.bed > 0] == 0).all()


def test_bed_that_rises_under_a_front_makes_no_ice():
    run = evolve(FJORD, {"geometry.bed": "t - 5", "geometry.thickness": "x < 20400 ? 100 : 0"})
    assert run.ice_volume[-1] == pytest.approx(run.ice_volume[0], rel=1e-9)


@pytest.mark.parametrize(
    "sets",
    [
        {},
        {"boundaries.west.thickness": 400},
        {"boundaries.west.thickness": 400, "boundaries.west.pins": "on"},
    ],
)
def test_front_that_has_calved_back_to_an_inflow_advances_again(sets, backend):
    sets = sets | {
        "calving.rate": "t < 10 ? 3500 : 0",
        "output.times": "[10, 12]",
        "time.max_step": 0.1,
        "run.backend": backend,
    }
    run = evolve(CHANNEL, sets | {"fixed.vx": 500, "fixed.vy": 0})
    assert run.ice_volume[1] < 1e7
    assert run.on_front(run.x) == pytest.approx(5000, abs=10)
    assert run.thickness.max() < 402
    assert np.diff(run.gained("boundary")) / np.diff(run.year) == pytest.approx(2e9, rel=1e-3)


def test_front_stays_where_the_sea_leaves_it(backend):
    sets = {
        "geometry.bed": "150 - 0.01 * x",
        "geometry.sea_level": "-15 * t",
        "run.backend": backend,
    }
    run = evolve(FJORD, sets | {"geometry.thickness": "x < 20400 ? 400 : 0"})
    assert run.ice_volume[-1] == pytest.approx(run.ice_volume[0], rel=1e-6)
    assert run.thickness[-1][run.x > 21e3].max() < 0.1
    assert run.thickness[-1][run.x < 19e3] == pytest.approx(400)  # the cliff becomes a slope


def test_ice_does_not_pile_up_at_an_inflow_that_a_mask_covers():
    run = evolve(CHANNEL, {"calving.mask": 1, "boundaries.west.thickness": 400, "time.end": 5})
    assert run.thickness.max() < 420
    assert run.gained("front")[-1] == pytest.approx(-5.5e3 * 10e3 * 400 - 5 * 2e9, rel=1e-3)


def test_front_that_advances_along_snowy_walls_loses_nothing():
    sets = {"fixed.vx": "nan", "fixed.vy": "nan", "forcing.surface_mass_balance": 0.1}
    sets |= {"geometry.bed": "abs(y) < 4500 ? -500 : 400", "rheology.hardness": 1e8}
    run = evolve(FJORD, sets)
    assert run.floating_area[-1] > run.floating_area[0] + 2e6
    assert abs(run.gained("front")[-1]) < 1e-5 * run.ice_volume[0]
