"""A result, as other programs see it."""

import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import ROOT, attribute, icestream, read

IN_TIME = {"time.end": 2, "output.every": 1}

IN_PARAVIEW = """
import json, sys
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkIONetCDF import vtkNetCDFUGRIDReader

def steps_of(reader, names):
    reader.UpdateInformation()
    for time in reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()):
        reader.UpdateTimeStep(time)
        grid = reader.GetOutputDataObject(0)
        at_nodes, at_faces = grid.GetPointData(), grid.GetCellData()
        arrays = {name: at_nodes.GetArray(name) or at_faces.GetArray(name) for name in names}
        arrays["points"] = grid.GetPoints().GetData()
        arrays["triangles"] = grid.GetCells().GetConnectivityArray()
        yield {name: vtk_to_numpy(array).tolist() for name, array in arrays.items()}

simple.LoadPlugin(sys.argv[1], ns=globals())
plugin, own = IcestreamReader(FileName="out.nc"), vtkNetCDFUGRIDReader()
own.SetFileName("out.nc")
changing = ["vx", "vy", "thickness", "viscosity"]
seen = {
    "plugin": list(steps_of(plugin.GetClientSideObject(), [*changing, "bed", "base"])),
    "VTK": list(steps_of(own, changing)),
}
with open("seen.json", "w") as file:
    json.dump(seen, file)
"""


@pytest.fixture(autouse=True)
def result(shelf):
    icestream("run", shelf, "-o", "out.nc", sets={"output.decomposition": "on"})


def test_xarray_decodes_it():
    xarray = pytest.importorskip("xarray")
    with xarray.open_dataset("out.nc") as seen:
        assert dict(seen.vx.sizes) == {"time": 1, "node": 51 * 11}
        assert dict(seen.triangles.sizes) == {"face": 1000, "corner": 3}
        assert seen.time.dt.year.item() == 0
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
@pytest.mark.parametrize(
    ("sets", "status"),
    [
        ({}, 0),
        (IN_TIME, 0),
        (IN_TIME | {"output.fields": "viscosity", "checkpoint.wall_limit": "1e-6 s"}, 75),
    ],
    ids=["one solve", "in time", "stopped"],
)
def test_paraview_sees_the_mesh_and_its_fields(shelf, sets, status):
    """Our plugin shows the finished steps, and VTK's own reader all that the file has."""
    icestream("run", shelf, "-o", "out.nc", sets=sets, status=status)
    plugin = ROOT / "scripts/paraview-reader.xml"
    subprocess.run([os.environ["ICESTREAM_PARAVIEW"], "-c", IN_PARAVIEW, plugin], check=True)
    with h5py.File("out.nc") as file:
        for reader, steps in json.loads(Path("seen.json").read_text()).items():
            count = 1 if status and reader == "plugin" else len(file["time"])
            assert len(steps) == count, reader
            for step, seen in enumerate(steps):
                assert np.array_equal(np.transpose(seen.pop("points"))[:2], [file["x"], file["y"]])
                assert np.array_equal(seen.pop("triangles"), np.ravel(file["triangles"]))
                for name, values in seen.items():
                    item = file[name if name in file else f"latest_even/{name}"]
                    stored = item[step] if item.ndim == 2 else item
                    assert np.array_equal(values, stored, equal_nan=True), (reader, name)
