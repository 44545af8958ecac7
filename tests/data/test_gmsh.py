"""Meshes as Gmsh writes them, and damaged ones. tests/unit/io_gmsh.c cuts and corrupts them."""

import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import boundary_length, icestream, read, shared_file

# The centre of the arcs is a node of no triangle, and the surface is in two groups.
PIERCED_SHELF = """
Point(1) = {0, 0, 0, 4e3}; Point(2) = {50e3, 0, 0, 4e3};
Point(3) = {50e3, 20e3, 0, 4e3}; Point(4) = {0, 20e3, 0, 4e3};
Point(5) = {25e3, 10e3, 0}; Point(6) = {25e3, 14e3, 0, 2e3};
Point(7) = {21e3, 10e3, 0, 2e3}; Point(8) = {29e3, 10e3, 0, 2e3};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 1};
Circle(5) = {7, 5, 6}; Circle(6) = {6, 5, 8}; Line(7) = {8, 7};
Curve Loop(1) = {1:4}; Curve Loop(2) = {5:7}; Plane Surface(1) = {1, 2};
Physical Curve("inflow", 1) = {4}; Physical Curve("côtés n/s", 2) = {1, -3};
Physical Curve(9) = {2, 3}; Physical Point("centre", 1) = {5};
Physical Surface("ice", 1) = {1}; Physical Surface("all", 2) = {1};
"""
ICE = {"geometry": "{bed: -2000, thickness: 400}", "rheology.hardness": 1.9e8}
INFLOW = {"boundaries.inflow": "{type: velocity, vx: 300, vy: 0}"}


def gmsh(*options, extra=""):
    if not shutil.which("gmsh"):
        pytest.skip("gmsh is not installed")
    Path("shelf.geo").write_text(PIERCED_SHELF + extra + "\n", encoding="utf-8")
    words = ["gmsh", "-2", "shelf.geo", "-o", "shelf.msh", *options]
    subprocess.run(words, check=True, capture_output=True)
    return Path("shelf.msh")


def corners(path):
    """The places of each triangle's corners, whatever the numbering."""
    points = np.column_stack([read(path, "x"), read(path, "y")]).round(6)
    return sorted(sorted(triangle) for triangle in points[read(path, "triangles")].tolist())


@pytest.mark.parametrize(
    "options",
    [
        ["-format", "msh22"],
        ["-format", "msh22", "-save_parametric", "-save_topology"],
        ["-bin"],
        ["-save_all", "-save_parametric"],
        ["-part", "3", "-part_ghosts"],
        ["-part", "3", "-bin", "-save_parametric"],
    ],
    ids=" ".join,
)
def test_every_format_gives_the_same_mesh(options):
    icestream("convert", gmsh(), "plain.nc", sets=ICE | INFLOW)
    icestream("convert", gmsh(*options), "out.nc", sets=ICE | INFLOW)
    assert corners("out.nc") == corners("plain.nc")
    assert len(read("out.nc", "x")) == len(np.unique(read("out.nc", "triangles")))
    with h5py.File("out.nc") as file:
        lengths = {name: boundary_length("out.nc", name) for name in file["boundaries"]}
    assert lengths == pytest.approx({"inflow": 20e3, "côtés n_s": 100e3, "9": 70e3})


def test_ranks_and_line_endings_change_nothing():
    sets = ICE | INFLOW | {"boundaries.9.type": "front", "solver.tolerance": 1e-3}
    mesh = gmsh()
    icestream("run", mesh, "-o", "one.nc", sets=sets)
    mesh.write_bytes(mesh.read_bytes().replace(b"\n", b"\r\n"))
    icestream("run", mesh, "-o", "three.nc", ranks=3, sets=sets)
    for name in ["x", "y", "triangles", "boundaries/9", "boundaries/inflow", "vx"]:
        assert np.array_equal(read("one.nc", name), read("three.nc", name))


@pytest.mark.parametrize(
    "options, extra, cause",
    [
        (["-order", "2"], "", "-order 1"),
        ([], "Recombine Surface{1};", "quadrangle"),
        (["-format", "msh40"], "", "text format 4,"),
        (["-format", "msh22", "-bin"], "", "binary format 2.2"),
        ([], "Delete Physicals; Physical Curve(1) = {1};", "put the surface in one too"),
        ([], 'Line(8) = {5, 6}; Physical Curve("loose", 5) = {8};', "physical curve 5 has a line"),
        ([], 'Physical Curve("9", 3) = {7};', "two physical curves are called '9'"),
    ],
)
def test_what_cannot_be_used_is_refused(options, extra, cause):
    assert cause in icestream("check", gmsh(*options, extra=extra), sets=ICE, status=2).stderr


def test_all_ranks_leave_with_one_message():
    mesh = gmsh("-bin")
    mesh.write_bytes(mesh.read_bytes()[:-100])
    assert icestream("check", mesh, ranks=3, status=2).stderr.count("cut short") == 1


def test_tete_rousse_loads():
    sets = ICE | {"boundaries.4": "{type: velocity, vx: 0, vy: 0}"}
    icestream("run", shared_file("cases/data/teterousse.msh"), "-o", "out.nc", sets=sets)
    x, y, (a, b) = read("out.nc", "x"), read("out.nc", "y"), read("out.nc", "boundaries/4").T
    assert len(x) == 389
    enclosed = abs(np.sum((x[a] - x[0]) * (y[b] - y[0]) - (x[b] - x[0]) * (y[a] - y[0]))) / 2
    assert read("out.nc", "area").sum() == pytest.approx(enclosed)


@pytest.mark.parametrize("version", ["msh22", "msh41"])
def test_any_line_ends_give_the_same_mesh_and_line_numbers(version, refusal):
    text = gmsh("-format", version).read_bytes()
    icestream("convert", "shelf.msh", "plain.nc", sets=ICE | INFLOW)
    refusals = set()
    for ending in [b"\n", b"\r\n", b"\r"]:
        Path("shelf.msh").write_bytes(text.replace(b"\n", ending))
        icestream("convert", "shelf.msh", "out.nc", sets=ICE | INFLOW)
        assert corners("out.nc") == corners("plain.nc")
        assert boundary_length("out.nc", "inflow") == pytest.approx(20e3)
        Path("shelf.msh").write_bytes(text.replace(b"$EndNodes", b"7").replace(b"\n", ending))
        refusals.add(refusal("check", "shelf.msh", sets=ICE))
    assert len(refusals) == 1
