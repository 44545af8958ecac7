"""A result, as other programs see it."""

import json
import os
import subprocess

import numpy as np
import pytest
from support import attribute, icestream, read

IN_PARAVIEW = """
import json
from paraview import servermanager, simple
from paraview.vtk.util.numpy_support import vtk_to_numpy

grid = servermanager.Fetch(simple.NetCDFUGRIDreader(FileName=["out.nc"]))
arrays = {
    "points": grid.GetPoints().GetData(),
    "triangles": grid.GetCells().GetConnectivityArray(),
    "vx": grid.GetPointData().GetArray("vx"),
    "hardness": grid.GetCellData().GetArray("hardness"),
    "viscosity": grid.GetCellData().GetArray("viscosity"),
}
with open("seen.json", "w") as file:
    json.dump({name: vtk_to_numpy(array).tolist() for name, array in arrays.items()}, file)
"""


@pytest.fixture(autouse=True)
def result(shelf):
    icestream("run", shelf, "-o", "out.nc", sets={"output.decomposition": "on"})


def test_xarray_decodes_it():
    xarray = pytest.importorskip("xarray")
    with xarray.open_dataset("out.nc") as seen:
        assert dict(seen.vx.sizes) == {"time": 1, "node": 51 * 11}
        assert dict(seen.triangles.sizes) == {"face": 1000, "corner": 3}
        assert seen.time.dt.year.item() == 1
        assert {"x", "y"} <= set(seen.vx.coords)
        assert np.array_equal(seen.vx[0], read("out.nc", "vx"))
        assert (seen.thickness == 400).all() and (seen.hardness == 1.9e8).all()
        assert seen.area.sum() == pytest.approx(100e3 * 20e3)
        assert seen.tile.dims == ("node",)
        assert seen[seen.mesh.face_node_connectivity].cf_role == "face_node_connectivity"
    with xarray.open_dataset("out.nc", group="convergence") as history:
        last = history.residual.sel(iteration=attribute("out.nc", "iterations"))
        assert last == attribute("out.nc", "relative_residual")
    with xarray.open_dataset("out.nc", group="boundaries") as boundaries:
        assert boundaries.west.shape == (10, 2)


@pytest.mark.skipif(
    not os.environ.get("ICESTREAM_PARAVIEW"), reason="ICESTREAM_PARAVIEW is not set"
)
def test_paraview_sees_the_mesh_and_its_fields():
    subprocess.run([os.environ["ICESTREAM_PARAVIEW"], "-c", IN_PARAVIEW], check=True)
    with open("seen.json") as file:
        seen = {name: np.array(values) for name, values in json.load(file).items()}
    assert np.array_equal(seen["points"][:, :2].T, [read("out.nc", "x"), read("out.nc", "y")])
    for name in ["triangles", "vx", "hardness", "viscosity"]:
        assert np.array_equal(seen[name], read("out.nc", name).ravel())
