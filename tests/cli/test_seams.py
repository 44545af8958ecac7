"""Parts of a mesh that lie side by side must share their vertices, unless they form a rift."""

import h5py
import numpy as np
import pytest
from support import grid, icestream, read, write_mesh

FIELDS = {"bed": -2000, "thickness": 400, "hardness": 2e8}


def patches(gap=0.0, columns=11, named=False, outlines=()):
    """Two rectangles, of which the second lies north of the first."""
    south, north = grid(11, 3, width=10e3), grid(columns, 3, width=10e3)
    mesh = {
        "x": np.r_[south["x"], north["x"]],
        "y": np.r_[south["y"], north["y"] + 10e3 + gap],
        "triangles": np.r_[south["triangles"], north["triangles"] + 33],
        "boundaries/west": np.r_[south["boundaries/west"], north["boundaries/west"] + 33],
    }
    if named:
        mesh["boundaries/rift"] = south["boundaries/north"]
    sides = [name for name in south if name.startswith("boundaries/")]
    rims = [
        np.vstack([part[side] for side in sides]) + 33 * i for i, part in enumerate([south, north])
    ]
    for name, parts in outlines:
        mesh[f"boundaries/{name}"] = np.vstack([rims[part] for part in parts])
    return write_mesh("mesh.h5", mesh | FIELDS)


@pytest.mark.parametrize(
    "shape", [{}, {"gap": 1e-9}, {"gap": 2}, {"gap": -2}, {"columns": 21}, {"columns": 8}], ids=str
)
def test_seam_is_refused(refusal, shape):
    assert "without sharing vertices" in refusal("convert", patches(**shape), "out.nc")


def test_seam_is_found_at_the_same_place_on_any_ranks():
    for ranks in [1, 3]:
        done = icestream("check", patches(), ranks=ranks, status=2)
        assert "mesh.h5: at x = 5000, y = 10000 triangles lie side by side" in done.stderr


def test_named_boundary_makes_a_rift():
    icestream("convert", patches(named=True), "out.nc")
    assert read("out.nc", "x").size == 66


@pytest.mark.parametrize("outlines", [{"outline": [0, 1]}, {"outline": [0], "other": [1]}], ids=str)
def test_outline_makes_a_rift_only_with_a_condition(refusal, outlines):
    mesh = patches(outlines=outlines.items())
    assert "without sharing vertices" in refusal("check", mesh)
    icestream("convert", mesh, "out.nc", sets={"boundaries.outline.type": "front"})


def test_rift_may_open_towards_its_mouth():
    with h5py.File(patches(named=True), "r+") as file:
        file["y"][33:] += 0.005 * file["x"][33:]
    icestream("convert", "mesh.h5", "out.nc")


@pytest.mark.parametrize("shape", [{}, {"columns": 8}, {"named": True}], ids=str)
def test_overlap_is_refused(refusal, shape):
    assert "parts of the mesh overlap" in refusal("check", patches(gap=-1000, **shape))


@pytest.mark.parametrize(("corner", "ranks"), [((40e3, 6e3), 1), ((99e3, 19e3), 3)])
def test_patch_within_or_across_another_is_refused(corner, ranks):
    large, small = grid(), grid(2, 2, 3e3, 3e3)
    mesh = {axis: np.r_[large[axis], small[axis] + corner[i]] for i, axis in enumerate("xy")}
    mesh["triangles"] = np.r_[large["triangles"], small["triangles"][:, ::-1] + 55]
    done = icestream("check", write_mesh("mesh.h5", mesh | FIELDS), ranks=ranks, status=2)
    assert "parts of the mesh overlap" in done.stderr


def test_holes_islands_and_pinches_are_neither_seams_nor_overlaps():
    mesh = grid(31, 31, 30e3, 30e3)
    triangles = mesh["triangles"][np.random.default_rng(1).random(1800) < 0.6]
    triangles[::2] = triangles[::2, ::-1]
    used, triangles = np.unique(triangles, return_inverse=True)
    mesh = {"x": mesh["x"][used], "y": mesh["y"][used], "triangles": triangles.reshape(-1, 3)}
    icestream("convert", write_mesh("mesh.h5", mesh | FIELDS), "out.nc")


def test_where_makes_a_rift_only_of_its_own(refusal):
    rift = {"boundaries.rift": "{where: y == 10e3, type: front}", "mesh.refine": 1}
    icestream("convert", patches(), "out.nc", sets=rift)
    icestream("convert", "out.nc", "again.nc")
    everything = {"boundaries.all": "{where: 1, type: free_slip}"}
    assert "without sharing vertices" in refusal("check", "mesh.h5", sets=everything)


def test_channel_and_thin_strip_are_no_seams():
    icestream("convert", patches(gap=200), "out.nc")
    strip = {name: grid(11, 2, width=1)[name] for name in ["x", "y", "triangles"]}
    icestream("convert", write_mesh("strip.h5", strip | FIELDS), "out.nc")


def test_result_that_lost_its_groups_is_refused_with_the_cause(shelf, refusal):
    icestream("run", shelf, "-o", "a.nc")
    speed = read("a.nc", "vx")
    with h5py.File("a.nc", "r+") as file:
        del file["boundaries"]
    assert "xarray saves it without its groups" in refusal("run", "a.nc", "-o", "b.nc")
    again = {
        "boundaries.west": "{where: x == 0, type: velocity, vx: 300, vy: 0}",
        "boundaries.south": "{where: y == 0, type: free_slip}",
        "boundaries.north": "{where: y == 20e3, type: free_slip}",
        "boundaries.east": "{where: x == 100e3, type: front}",
    }
    icestream("run", "a.nc", "-o", "b.nc", sets=again)
    assert read("b.nc", "vx") == pytest.approx(speed)
