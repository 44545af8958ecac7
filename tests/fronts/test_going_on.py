"""Runs that start from a result with a front."""

import h5py
import pytest
from evolving import evolve, evolve_file

# Its front retreats from 20.5 km, by 1 km a year.
SLAB = """\
mesh: {rectangle: {x: [0, 30 km], y: [0, 4 km], spacing: 1 km}}
geometry: {bed: -1000, thickness: "x < 20400 ? 400 : 0"}
rheology: {hardness: 1.9e8}
fixed: {vx: 500, vy: 0}
boundaries:
  west: {type: velocity, vx: 500, vy: 0, thickness: 400}
  south: {type: free_slip}
  north: {type: free_slip}
time: {end: 4.3}
"""
CALVING = {"calving.rate": 1500}


@pytest.fixture(autouse=True)
def first(empty_folder):
    evolve(SLAB, CALVING, output="first.nc")


@pytest.mark.parametrize(("refine", "ranks"), [(0, 1), (1, 1), (2, 3)])
@pytest.mark.parametrize("is_mesh", [True, False])
def test_refinement_leaves_the_front_where_it_is(refine, ranks, is_mesh):
    sets = {"mesh.refine": refine, "time.start": 4.3, "time.end": 5.3}
    if is_mesh:
        run = evolve_file("first.nc", sets, ranks=ranks)
    else:
        run = evolve(SLAB, sets | CALVING | {"start_from.file": "first.nc"}, ranks=ranks)
    assert run.floating_area == pytest.approx([16.2e3 * 4e3, 15.2e3 * 4e3])
    assert run.ice_volume == pytest.approx(400 * run.floating_area)


@pytest.mark.parametrize("refine", [0, 1])
def test_ice_that_is_added_to_a_result_counts(refine):
    with h5py.File("first.nc", "r+") as file:
        file["thickness"][-1] = 400 * (file["x"][...] < 25400)
    run = evolve_file("first.nc", {"mesh.refine": refine, "time.end": 0.1})
    assert run.floating_area[0] == pytest.approx(25.5e3 * 4e3, rel=0.011)


@pytest.mark.parametrize(("held", "front"), [(12300, 12300), (17300, 17300), (25300, 19050)])
def test_level_set_that_the_deck_holds_limits_the_front(held, front):
    sets = {"geometry.ice_levelset": f"x - {held}", "start_from.file": "first.nc", "time.end": 10}
    run = evolve(SLAB, sets)
    assert run.on_front(run.x) == pytest.approx(front, abs=1)
