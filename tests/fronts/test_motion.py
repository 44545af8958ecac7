"""Fronts that move, against exact answers, on irregular triangles."""

import numpy as np
import pytest
from evolving import CARRIED, evolve, rough_mesh, uniform_series

YEAR = 31556926  # [s]

CHANNEL = """\
mesh: {file: rough.h5}
geometry: {bed: -2000, thickness: "x < 60e3 ? 200 : 0"}
rheology: {hardness: 1e10}
boundaries:
  west: {type: velocity, vx: 500, vy: 0, thickness: 200}
  south: {type: free_slip}
  north: {type: free_slip}
"""

# Ice at rest, within 60 km of the middle of the mesh.
DISC = """\
mesh: {file: rough.h5}
define: {r: "hypot(x - 80e3, y - 80e3)"}
geometry: {bed: -2000, thickness: 300, ice_levelset: r - 60e3}
rheology: {hardness: 1e10}
fixed: {vx: 0, vy: 0}
"""


def radii(run, step=-1):
    return np.hypot(run.on_front(run.x, step) - 80e3, run.on_front(run.y, step) - 80e3)


def test_slab_keeps_its_front_and_thickness_over_30_cells(backend):
    h = 5e3
    rough_mesh("rough.h5", 51, 7, 250e3, 30e3)
    sets = {"geometry.ice_levelset": "x - 57e3", "geometry.thickness": 200, "front.moves": "on"}
    run = evolve(CHANNEL, sets | {"time.end": 300, "run.backend": backend})
    assert abs(run.on_front(run.x) - 207e3).max() < 0.01 * h
    assert abs(run.thickness[-1][run.level() < 0] / 200 - 1).max() < 0.02
    assert abs(run.gained("front")[-1]) < 1e-12 * run.ice_volume[-1]


def test_slab_under_snow_gains_it_only_on_the_ice():
    """The slab is fed 200 m thick, and each column gains 0.3 m a year from when it entered."""
    sets = {"mesh": "{rectangle: {x: [0, 300 km], y: [0, 20 km], spacing: 10 km}}"}
    run = evolve(CHANNEL, sets | {"forcing.surface_mass_balance": 0.3, "time.end": 300})
    assert run.on_front(run.x, 0) == pytest.approx(55e3)
    assert run.on_front(run.x) == pytest.approx(205e3, abs=100)
    assert run.ice_volume[-1] == pytest.approx(20e3 * (55e3 * 290 + 150e3 * 245), rel=1e-3)
    assert run.floating_area[-1] == pytest.approx(20e3 * 205e3, rel=1e-3)
    assert not run.thickness[-1][run.x > 211e3].any()


def test_van_der_veen_shelf_advances_along_its_profile(backend):
    """Behind its front, a shelf that spreads freely has the steady profile."""
    h, flux, hardness = 5e3, 350 * 500, 1.9e8
    spreading = (917 * 9.81 * (1 - 917 / 1028) / (4 * hardness)) ** 3 * YEAR
    slope = 4 * spreading / flux

    def volume_up_to(x):
        return 4 / 3 / slope * ((slope * x + 350.0**-4) ** 0.75 - 350.0**-3)

    total = volume_up_to(25e3) + flux * 300
    front = ((0.75 * slope * total + 350.0**-3) ** (4 / 3) - 350.0**-4) / slope
    assert front == pytest.approx(231.3e3, abs=50)

    rough_mesh("rough.h5", 53, 5, 260e3, 20e3)
    sets = {"geometry.thickness": f"({slope} * x + 350^-4)^-0.25", "time.end": 300,
            "geometry.ice_levelset": "x - 25e3", "front.moves": "on", "run.backend": backend,
            "boundaries.west.thickness": 350, "rheology.hardness": hardness}  # fmt: skip
    run = evolve(CHANNEL, sets)
    assert run.on_front(run.x) - 25e3 == pytest.approx(front - 25e3, rel=0.003)
    run = evolve(CHANNEL, sets | {"time.tolerance": 1e-4})
    assert abs(run.on_front(run.x) - front).max() < 0.05 * h
    exact = (slope * run.x + 350.0**-4) ** -0.25
    assert abs(run.thickness[-1] / exact - 1)[(run.level() < 0) & (run.x > 0)].max() < 0.04


def test_circle_retreats_and_returns(backend):
    """The ice spreads at a tenth of its radius a century, and snow makes up for that."""
    h = 4e3
    rough_mesh("rough.h5", 41, 41, 160e3, 160e3)
    sets = {"fixed.vx": "0.02 * (x - 80e3)", "fixed.vy": "0.02 * (y - 80e3)",
            "forcing.surface_mass_balance": 12, "run.backend": backend, "time.max_step": 1,
            "calving.rate": "normal_speed + 600 * sin(2 * pi * t / 200)",
            "time.end": 200, "output.every": 100}  # fmt: skip
    run = evolve(DISC, sets)
    assert abs(radii(run, 1) - (60e3 - 600 * 200 / np.pi)).max() < 0.1 * h
    assert abs(radii(run, 2) - 60e3).max() < 0.1 * h


def test_normal_speed_holds_a_front_still():
    rough_mesh("rough.h5", 21, 21, 160e3, 160e3)
    sets = {"fixed.vx": "0.02 * (x - 80e3)", "fixed.vy": "0.02 * (y - 80e3)", "time.end": 250,
            "forcing.surface_mass_balance": 12, "calving.rate": "normal_speed"}  # fmt: skip
    run = evolve(DISC, sets)
    assert abs(radii(run).mean() - radii(run, 0).mean()) < 0.01 * 8e3
    assert run.front_flux[-1] == pytest.approx(-run.surface_mass_balance_flux[-1], rel=0.01)


def test_calving_and_frontal_melt_are_booked_apart(backend):
    rough_mesh("rough.h5", 41, 41, 160e3, 160e3)
    sets = {"calving.rate": 300, "forcing.frontal_melt": 100, "run.backend": backend}
    run = evolve(DISC, sets | {"time.end": 50})
    assert abs(radii(run) - 40e3).max() < 200
    lost = np.pi * (60e3**2 - 40e3**2) * 300
    assert run.gained("front")[-1] == pytest.approx(-0.75 * lost, rel=0.005)
    assert run.gained("frontal_melt")[-1] == pytest.approx(-0.25 * lost, rel=0.005)
    assert run.floating_area[-1] == pytest.approx(np.pi * 40e3**2, rel=0.01)
    assert abs(run.thickness[-1][run.level() < 0] / 300 - 1).max() < 0.01


@pytest.mark.parametrize(("rate", "front"), [(800, 70e3), (200, 100e3)])
def test_front_at_the_edge_of_the_mesh_retreats_if_it_calves_faster_than_it_flows(rate, front):
    rough_mesh("rough.h5", 21, 5)
    sets = {"geometry.thickness": 200, "forcing.frontal_melt": 100, "calving.rate": rate - 100}
    run = evolve(CHANNEL, sets | {"time.end": 100})
    assert run.on_front(run.x) == pytest.approx(front, abs=100)
    assert run.ice_volume[-1] == pytest.approx(front * 20e3 * 200, rel=0.005)
    assert run.gained("frontal_melt")[-1] == pytest.approx(-100 * 100 * 20e3 * 200, rel=0.02)


def test_front_leaves_the_mesh_and_then_ice_flows_out():
    rough_mesh("rough.h5", 21, 5)
    run = evolve(CHANNEL, {"time.end": 400, "output.every": 100})
    assert run.level().max() < 0
    assert run.front_flux[-1] == pytest.approx(-run.boundary_flux[-1], rel=1e-3)


def test_two_fronts_meet_and_leave_no_hole():
    rough_mesh("rough.h5", 21, 5)
    sets = {"geometry.thickness": "abs(x - 50e3) > 20e3 ? 200 : 0", "time.end": 400,
            "boundaries.east": "{type: velocity, vx: -500, vy: 0, thickness: 200}",
            "rheology.hardness": 1.9e8}  # fmt: skip
    run = evolve(CHANNEL, sets)
    assert run.level().max() < 0
    assert run.ice_volume[-1] - run.ice_volume[0] == pytest.approx(2 * 500 * 200 * 20e3 * 400)


def test_level_set_that_reads_the_time_is_followed():
    rough_mesh("rough.h5", 21, 5)
    sets = {"geometry.thickness": 200, "geometry.ice_levelset": "x - 80e3 + 300 * t"}
    run = evolve(CHANNEL, sets | {"time.end": 100, "time.max_step": 2})
    assert run.on_front(run.x) == pytest.approx(50e3)
    assert run.ice_volume[-1] == pytest.approx(50e3 * 20e3 * 200, rel=1e-3)


def test_level_set_with_open_sea_inside_it_is_a_limit():
    rough_mesh("rough.h5", 21, 5)
    sets = {"geometry.ice_levelset": "x - 83e3", "time.end": 100, "output.every": 20}
    run = evolve(CHANNEL, sets)
    assert np.mean(run.on_front(run.x, 1) - run.on_front(run.x, 0).mean()) == pytest.approx(
        1e4, abs=500
    )
    assert run.on_front(run.x) == pytest.approx(83e3)
    assert run.front_flux[-1] == pytest.approx(-run.boundary_flux[-1], rel=0.01)


@pytest.mark.parametrize(
    ("mask", "front"),
    [
        ("x - 30e3", 30e3),
        ("x > 31e3", 32.5e3),
        ("t < 5 ? 0 : x - 31e3", 31e3),
        ("t < 5 ? -1 : x > 31e3", 32.5e3),
    ],
)
def test_zeros_of_a_mask_are_its_contour_only_beside_negative_values(mask, front, backend):
    sets = {"geometry.thickness": "x < 52e3 ? 200 : 0", "fixed.vx": 500, "calving.mask": mask}
    run = evolve(
        CARRIED,
        sets
        | {
            "boundaries.west.type": "velocity",
            "boundaries.west.vx": 500,
            "time.end": 30,
            "run.backend": backend,
        },
    )
    assert run.on_front(run.x) == pytest.approx(front, abs=1)
    assert run.on_front(run.thickness[-1]) == pytest.approx(200, rel=0.02)


def test_step_is_short_enough_for_a_rate_that_rises_from_nothing():
    melt = uniform_series("melt.h5", [0, 10], [0, 8000])
    walls = {f"boundaries.{side}.type": "free_slip" for side in ("west", "south", "north")}
    run = evolve(
        CARRIED, walls | {"geometry.thickness": "x < 52e3 ? 200 : 0", "forcing.frontal_melt": melt}
    )
    assert run.on_front(run.x) == pytest.approx(12.5e3, abs=1)
