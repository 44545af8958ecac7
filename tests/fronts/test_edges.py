"""Where the ice ends: in cliffs, at rock, on land, and at its inlets."""

from pathlib import Path

import numpy as np
import pytest
from evolving import STREAM, Run, evolve, rough_mesh
from support import icestream, read

TIDEWATER = """\
mesh: {rectangle: {x: [0, 24 km], y: [0, 3 km], spacing: 500}}
geometry: {bed: -450, thickness: 700}
rheology: {hardness: 1.4e8}
friction: {law: weertman, coefficient: 1.2e6}
boundaries:
  west: {type: velocity, vx: 0, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
"""

FJORD = """\
mesh: {rectangle: {x: [0, 50 km], y: [-12 km, 12 km], spacing: 1 km}}
define: {rock: abs(y) > 8500}
geometry: {bed: "rock ? 400 : -800", thickness: "rock ? 0 : 450"}
rheology: {hardness: 1.9e8}
friction: {coefficient: 3e6}
boundaries: {west: {type: velocity, vx: 0, vy: 0}}
"""

VALLEY = """\
mesh: {rectangle: {x: [-6 km, 6 km], y: [0, 2 km], spacing: 500}}
geometry: {bed: "abs(x) < 3300 ? floor_level : 1200", thickness: "max(600 - bed, dust)"}
define: {floor_level: 200, dust: 0}
rheology: {hardness: 1e8}
friction: {coefficient: 2e6}
boundaries: {all: {where: 1, type: free_slip}}
"""

UNFORCED = {"forcing.surface_mass_balance": 0, "forcing.basal_melt": 0}


def solve(deck, sets=None):
    Path("deck.yaml").write_text(deck)
    icestream("run", "deck.yaml", "-o", "out.nc", sets=sets)
    return (read("out.nc", name) for name in ("x", "y", "vx"))


@pytest.mark.parametrize("front", [16e3, 16.02e3, 16.13e3, 16.25e3, 16.37e3, 16.49e3])
def test_cliff_in_a_triangle_is_as_fast_as_one_at_the_edge(front, backend):
    on_rough = {"mesh": "{file: rough.h5}", "run.backend": backend}
    rough_mesh("rough.h5", 33, 7, front, 3e3)
    x, _, vx = solve(TIDEWATER, on_rough)
    expected = vx[x == x.max()].mean()
    rough_mesh("rough.h5", 49, 7, 24e3, 3e3)
    run = evolve(TIDEWATER, on_rough | {"geometry.ice_levelset": f"x - {front}", "time.end": 0})
    assert run.on_front(run.vx[0]).mean() == pytest.approx(expected, rel=0.005)
    assert run.grounded_area[0] == pytest.approx(front * 3e3)


def test_cliff_without_a_level_set_stands_halfway_to_the_bare_sea():
    x, _, vx = solve(TIDEWATER, {"geometry.thickness": "x <= 16e3 ? 700 : 0"})
    assert not read("out.nc", "thickness")[x > 16e3].any()
    *_, expected = solve(TIDEWATER, {"geometry.ice_levelset": "x - 16250"})
    assert vx == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("fringe", [0, 0.05])
@pytest.mark.parametrize("bed", [-450, -900])
def test_one_solve_of_a_cliff_is_step_0(bed, fringe):
    sets = {"geometry.bed": bed, "geometry.thickness": f"x + y < 16e3 ? 700 : {fringe}"}
    *_, vx = solve(TIDEWATER, sets)
    assert evolve(TIDEWATER, sets | {"time.end": 1e-3}).vx[0] == pytest.approx(vx, rel=1e-6)


def test_whole_elements_put_the_cliff_at_the_last_side():
    sets = {"geometry.ice_levelset": "x - 16100", "front.elements": "whole"}
    *_, vx = solve(TIDEWATER, sets)
    *_, expected = solve(TIDEWATER, {"geometry.ice_levelset": "x - 16500"})
    assert vx == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("end", [0, 30])
def test_rock_walls_hold_a_shelf_as_a_boundary_would(end, backend):
    sets = {"time.end": end, "run.backend": backend}
    run = evolve(FJORD, sets)
    wall = "{type: velocity, vx: 0, vy: 0}"
    held = {"mesh.rectangle.y": "[-9 km, 9 km]", "define.rock": 0}
    expected = evolve(FJORD, sets | held | {"boundaries.south": wall, "boundaries.north": wall})
    assert run.vx[-1].max() == pytest.approx(expected.vx[-1].max(), rel=0.02)
    assert not run.thickness[-1][abs(run.y) > 8500].any()
    assert not run.vx[-1][abs(run.y) > 8500].any()


def test_nunatak_stays_bare_and_slows_the_shelf():
    island = "abs(y) > 8500 || hypot(x - 35e3, y) < 2500"
    run, free = (
        evolve(FJORD, {"define.rock": island, "time.end": 20}),
        evolve(FJORD, {"time.end": 20}),
    )
    assert not run.thickness[-1][run.bed > 0].any()
    upstream = (run.x == 30e3) & (run.y == 0)
    assert run.vx[-1][upstream] < 0.5 * free.vx[-1][upstream]


@pytest.mark.parametrize("dust", [0, 0.05, 2, 30])
@pytest.mark.parametrize("floor", [200, -300])
def test_rock_does_not_push_level_ice(floor, dust):
    x, _, vx = solve(VALLEY, {"define.floor_level": floor, "define.dust": dust})
    assert abs(vx[abs(x) < 3300]).max() < 1


def test_push_of_a_thickening_corner_grows_without_a_jump():
    speeds = []
    for dust in (39.9, 40.1, 79.9, 80.1):
        x, _, vx = solve(VALLEY, {"define.dust": dust})
        speeds.append(abs(vx[abs(x) < 3300]).max())
    assert speeds[1] - speeds[0] < 0.01 * speeds[3]
    assert speeds[3] == pytest.approx(speeds[2], rel=0.02)


def test_inlet_brings_the_thickness_that_it_names(backend):
    inlet = "{type: velocity, vx: 80 * sin(pi * y / 20e3)^2, vy: 0, thickness: 650}"
    run = evolve(STREAM, {"boundaries.west": inlet, "run.backend": backend})
    assert run.gained("boundary")[-1] == pytest.approx(40 * 650 * 20e3 * 20, rel=1e-9)
    icestream("convert", "deck.yaml", "mesh.nc", sets={"boundaries.west": inlet})
    icestream("run", "mesh.nc", "-o", "later.nc", sets={"time.end": 20})
    assert Run("later.nc").gained("boundary")[-1] == pytest.approx(run.gained("boundary")[-1])


@pytest.mark.parametrize(
    "sets",
    [
        {"boundaries.west": "{type: velocity, vx: 80, vy: 0, thickness: 650, pins: on}"},
        {"boundaries.west": "{type: velocity, vx: 0, vy: 0, thickness: 650}"},
        {"boundaries.west.vx": 80, "fixed.thickness": "x == 0 ? 650 : nan"},
    ],
)
def test_thickness_is_pinned_where_it_names_no_inflow(sets):
    run = evolve(STREAM, sets)
    assert (run.thickness[:, run.x == 0] == 650).all()


def test_inlet_feeds_an_empty_channel():
    inlet = "{type: velocity, vx: 500, vy: 0, thickness: 300}"
    sets = {"geometry": "{bed: -900, thickness: 0}", **UNFORCED, "boundaries.west": inlet}
    run = evolve(STREAM, sets | {"rheology.hardness": 1e10, "time.end": 100})
    assert run.on_front(run.x) == pytest.approx(52e3, abs=200)
    assert run.ice_volume[-1] == pytest.approx(52e3 * 20e3 * 300, rel=1e-3)


@pytest.mark.parametrize(
    "sets",
    [
        {"geometry.bed": "-200 - 0.005 * x"},
        {"geometry.bed": -100},
        {"geometry.bed": -100, "calving.mask": "x + y / 4 - 70e3"},
        {"geometry.bed": -100, "geometry.ice_levelset": "x - 70e3", "calving.rate": "normal_speed"},
    ],
    ids=["shelf", "cliff at the edge", "masked cliff", "calving cliff"],
)
def test_steady_discharge_is_what_comes_in(sets):
    steady = {"boundaries.west": "{type: velocity, vx: 300, vy: 0, thickness: 900}", **UNFORCED,
              "friction.coefficient": 5e6, "time.end": 3000, "output.every": 500,
              "mesh.rectangle.spacing": "10 km"}  # fmt: skip
    run = evolve(STREAM, steady | sets)
    assert run.grounding_line_flux[-1] == pytest.approx(run.boundary_flux[-1], rel=0.005)
    assert np.ptp(run.ice_volume[-2:]) < 1e-3 * run.ice_volume[-1]
