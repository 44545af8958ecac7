"""Boundaries that an expression chooses."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support import boundary_length, grid, icestream, read, write_mesh

CHOSEN = """\
mesh: {file: bare.h5}
geometry: {bed: -2000, thickness: 400}
rheology: {hardness: 1.9e8}
boundaries:
  walls: {where: 1, type: free_slip}
  inflow: {where: x == 0, type: velocity, vx: 300, vy: 0}
  sea: {where: x > 99.9e3, type: front}
"""


@pytest.fixture
def chosen():
    """The shelf again, on a mesh that names no boundaries."""
    write_mesh("bare.h5", {name: grid()[name] for name in ["x", "y", "triangles"]})
    Path("chosen.yaml").write_text(CHOSEN)
    return "chosen.yaml"


def test_they_act_as_named_ones_do_on_any_ranks(chosen, shelf):
    sets = {"mesh.refine": 1, "solver.tolerance": 1e-10}
    icestream("run", chosen, "-o", "one.nc", sets=sets)
    icestream("run", chosen, "-o", "three.nc", ranks=3, sets=sets)
    icestream("run", shelf, "-o", "named.nc", sets={"solver.tolerance": 1e-10})
    for name, length in {"walls": 200e3, "inflow": 20e3, "sea": 20e3}.items():
        assert boundary_length("one.nc", name) == pytest.approx(length)
    for name in ["boundaries/walls", "boundaries/inflow", "boundaries/sea", "vx", "vy"]:
        assert np.array_equal(read("one.nc", name), read("three.nc", name))
    assert read("one.nc", "vx").max() == pytest.approx(read("named.nc", "vx").max())

    icestream("run", "one.nc", "-o", "again.nc")
    icestream("compare", "one.nc", "again.nc", "--rtol", "1e-7")


@pytest.mark.parametrize(
    "where, refine, length",
    [
        ("y == 0 && x > 76e3", 0, 20e3),
        ("y == 0 && x > 76e3", 2, 25e3),
        ("thickness < 330", 1, 80e3),
        ("survey > 70e3", 1, 80e3),
    ],
)
def test_edges_are_judged_at_their_middles_after_refinement(chosen, where, refine, length):
    write_mesh("x.h5", {"x": [0, 50e3, 100e3], "y": [0, 20e3], "v": [[0, 50e3, 100e3]] * 2})
    sets = {"mesh.refine": refine, "geometry.thickness": "400 - x / 1000"}
    sets |= {"boundaries.sea.where": where}
    if "survey" in where:
        sets["define.survey"] = "{file: x.h5, variable: v}"
    icestream("convert", chosen, "out.nc", ranks=2, sets=sets)
    assert boundary_length("out.nc", "sea") == pytest.approx(length)


def test_the_later_boundary_keeps_a_shared_edge(shelf):
    sets = {"boundaries.gap": "{where: x == 0 && y > 12e3, type: stress_free}"}
    icestream("convert", shelf, "out.nc", sets=sets)
    assert boundary_length("out.nc", "west") == pytest.approx(12e3)
    assert read("out.nc", "y")[np.isfinite(read("out.nc", "fixed_vx"))].max() == 12e3


def test_a_result_can_have_them_chosen_afresh(chosen):
    icestream("convert", chosen, "first.nc")
    sets = {"mesh.file": "first.nc", "boundaries.inflow.where": "x == 0 && y < 10e3"}
    icestream("convert", chosen, "second.nc", sets=sets)
    with h5py.File("second.nc") as file:
        assert list(file["boundaries"]) == ["walls", "inflow", "sea"]
    assert read("second.nc", "y")[np.isfinite(read("second.nc", "fixed_vx"))].max() == 10e3

    sets = {"boundaries.gap": "{where: x == 0, type: front}"}
    assert "would still fix" in icestream("check", "first.nc", sets=sets, status=2).stderr


def test_a_new_type_keeps_the_edges(chosen):
    icestream("convert", chosen, "out.nc", sets={"boundaries.sea.type": "stress_free"})
    assert boundary_length("out.nc", "sea") == pytest.approx(20e3)


@pytest.mark.parametrize(
    "sets, cause",
    [
        ({"boundaries.sea.where": "x > 1e6"}, "none of the 28 outer edges"),
        ({"boundaries.sea.where": "sqrt(99e3 - x)"}, "at x = 100000, y = 2500 it is NaN"),
        ({"boundaries.a/b": "{where: 1, type: front}"}, "slashes"),
    ],
)
def test_bad_choices_are_refused(chosen, sets, cause):
    assert icestream("check", chosen, ranks=2, sets=sets, status=2).stderr.count(cause) == 1
