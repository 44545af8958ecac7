"""Meshes from h5py and from earlier runs, and the conditions on their boundaries."""

import numpy as np
import pytest
from support import (
    QUICKSTART,
    attribute,
    grid,
    icestream,
    read,
    relative_difference,
    velocity,
    write_mesh,
)

COARSE = {"mesh.rectangle.spacing": "5 km"}


def solve(source, sets=None, *options, output="out.nc"):
    icestream(
        "run", source, "-o", output, *options, sets={"solver.tolerance": 1e-10, **(sets or {})}
    )
    return velocity(output)


def shelf_flow(x, inflow=300):
    """The exact velocity of the slab of 400 m between free-slip walls [m/yr]."""
    strain_rate = (917 * 9.81 * 400 * (1 - 917 / 1028) / (4 * 1.9e8)) ** 3 * 31556926
    return np.column_stack([inflow + strain_rate * x, 0 * x])


def bare_shelf():
    """That slab, with no named boundaries."""
    x, y, triangles = (grid()[name] for name in ["x", "y", "triangles"])
    fields = {"bed": -2000, "thickness": 400, "hardness": 1.9e8}
    fixed = {"fixed_vx": np.where(x == 0, 300, np.nan), "fixed_vy": np.where(y % 20e3, np.nan, 0)}
    return {"x": x, "y": y, "triangles": triangles, **fields, **fixed}


@pytest.mark.parametrize(
    "reversed_rows", [slice(0), slice(None), slice(0, None, 3)], ids=["none", "all", "some"]
)
@pytest.mark.parametrize("refine", [0, 1])
def test_bare_mesh_gives_the_exact_shelf_whichever_way_it_runs(backend, reversed_rows, refine):
    mesh = bare_shelf()
    mesh["triangles"][reversed_rows] = mesh["triangles"][reversed_rows, ::-1].copy()
    flow = solve(write_mesh("mesh.h5", mesh), {"mesh.refine": refine}, "--backend", backend)
    assert relative_difference(flow, shelf_flow(read("out.nc", "x"))) < 1e-7
    assert read("out.nc", "area") == pytest.approx(25e6 / 4**refine)
    assert refine or np.array_equal(read("out.nc", "triangles"), mesh["triangles"])


def test_mixed_triangles_on_several_ranks():
    mesh = bare_shelf()
    mesh["triangles"][::3] = mesh["triangles"][::3, ::-1].copy()
    sets = {"solver.tile_size": 8}
    icestream("run", write_mesh("mesh.h5", mesh), "-o", "out.nc", ranks=3, sets=sets)
    assert relative_difference(velocity("out.nc"), shelf_flow(mesh["x"])) < 1e-7


def test_vertex_of_no_triangle_stays_at_rest():
    mesh = bare_shelf()
    for name, value in {"x": 5e5, "y": 5e5, "fixed_vx": np.nan, "fixed_vy": np.nan}.items():
        mesh[name] = np.append(mesh[name], value)
    flow = solve(write_mesh("mesh.h5", mesh))
    assert relative_difference(flow[:-1], shelf_flow(mesh["x"][:-1])) < 1e-7
    assert not flow[-1].any()


def test_front_of_a_level_set_lies_inside_the_mesh(shelf):
    flow = solve(shelf, {"geometry.ice_levelset": "x - 59e3"})
    x = read("out.nc", "x")
    assert relative_difference(flow[x <= 60e3], shelf_flow(x[x <= 60e3])) < 1e-7
    assert not flow[x > 60e3].any()
    assert read("out.nc", "is_ice").sum() == 600


@pytest.mark.parametrize("degrees", [30, 90, 200])
def test_free_slip_on_oblique_walls_gives_the_rotated_answer(shelf, backend, method, degrees):
    def turned_shelf(angle):
        mesh = grid(21, 5)
        x, y = mesh["x"], mesh["y"]
        thickness = 500 - x / 500 + 80 * np.sin(x / 15e3) * y / 20e3
        turn = np.exp(1j * np.radians(angle))
        place = (x + 1j * y) * turn
        write_mesh("mesh.h5", {**mesh, "x": place.real, "y": place.imag, "thk": thickness})
        sets = {
            "mesh.file": "mesh.h5",
            "geometry.thickness": "{file: mesh.h5, variable: thk}",
            "boundaries.west.vx": 300 * turn.real,
            "boundaries.west.vy": 300 * turn.imag,
            "solver.method": method,
        }
        return solve(shelf, sets, "--backend", backend) @ [1, 1j] / turn

    straight = turned_shelf(0)
    assert abs(straight.imag).max() > 1
    assert relative_difference(turned_shelf(degrees), straight) < 1e-7


def test_corner_of_two_walls_holds_the_ice(shelf):
    flow = solve(shelf, {"boundaries.west.type": "free_slip"})
    assert relative_difference(flow, shelf_flow(read("out.nc", "x"), inflow=0)) < 1e-7


def test_result_is_the_mesh_of_a_run_that_has_nothing_left_to_do():
    laws = {"friction.law": "schoof", "friction.coulomb": 0.5, "constants.year": 31536000}
    first = solve(QUICKSTART, {**COARSE, **laws}, output="first.nc")
    icestream("run", "first.nc", "-o", "second.nc")
    assert attribute("second.nc", "iterations") <= 1
    assert relative_difference(velocity("second.nc"), first) < 1e-12
    assert attribute("second.nc", "title") == attribute("first.nc", "title")


def test_converted_deck_has_the_decks_answer():
    icestream("convert", QUICKSTART, "mesh.nc", sets=COARSE)
    assert relative_difference(solve("mesh.nc"), solve(QUICKSTART, COARSE)) < 1e-8


def test_refined_result_keeps_its_conditions(shelf):
    solve(shelf, COARSE, output="first.nc")
    flow = solve("first.nc", {"mesh.refine": 2})
    assert relative_difference(flow, shelf_flow(read("out.nc", "x"))) < 1e-7


@pytest.mark.parametrize(
    "change",
    [
        {"boundaries.west": "{type: velocity, vx: 100 + y / 100, vy: 5}"},
        {"boundaries.north": "{type: velocity, vx: 0, vy: 0}"},
        {"boundaries.north.type": "front"},
        {"boundaries.east.type": "stress_free"},
        {"boundaries.west.type": "front", "boundaries.east": "{type: velocity, vx: 0}"},
    ],
)
def test_new_condition_replaces_the_inherited_one(shelf, change):
    solve(shelf, COARSE, output="first.nc")
    assert relative_difference(solve("first.nc", change), solve(shelf, {**COARSE, **change})) < 1e-6


@pytest.mark.parametrize("south", ["{type: velocity, vy: 0}", "{type: velocity, vx: 7, vy: 0}"])
@pytest.mark.parametrize("ranks", [1, 3])
def test_corner_of_a_replaced_condition_obeys_the_other_boundary(shelf, south, ranks):
    icestream("convert", shelf, "first.nc", sets={"boundaries.south": south})
    change = {"boundaries.west.type": "front"}
    icestream("convert", "first.nc", "changed.nc", sets=change, ranks=ranks)
    icestream("convert", shelf, "direct.nc", sets={"boundaries.south": south, **change})
    assert np.array_equal(read("changed.nc", "fixed_vy"), read("direct.nc", "fixed_vy"), True)
    assert np.isfinite(read("changed.nc", "fixed_vx")).sum() == (51 if "vx" in south else 0)
    assert not (read("changed.nc", "fixed_vx") == 300).any()


def test_lone_component_cannot_replace_an_inherited_condition(shelf, refusal):
    icestream("convert", shelf, "mesh.nc")
    assert "it has no type" in refusal("run", "mesh.nc", sets={"boundaries.west.vx": 100})
