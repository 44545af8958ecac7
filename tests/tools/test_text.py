"""A user's text stays text: in JSON, in SVG, and in the commands that the tools run."""

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from support import attribute, icestream, tool

AWKWARD = "a\" 'b' \\ $(touch made) `touch made`; </svg> --> & %s%n \x01\x7f\u2028 氷"
NOT_UTF_8 = os.fsdecode(b"\xff \xed\xa0\x80 \xe0\x80\x80 \xf4\x90\x80\x80")


@pytest.mark.parametrize("text", [AWKWARD, NOT_UTF_8], ids=["awkward", "not UTF-8"])
def test_title_in_json_and_svg(shelf, text):
    sets = {"title": text, "output.summary": "summary.json", "mesh.rectangle.spacing": "10 km"}
    icestream("run", shelf, "-o", "out.nc", sets=sets)
    stored = json.loads(Path("summary.json").read_bytes().decode())["title"]
    assert stored == (text if text is AWKWARD else os.fsencode(text).decode("latin-1"))

    tool("plot", "out.nc", "-o", "out.svg")
    assert ElementTree.parse("out.svg").getroot().tag.endswith("svg")
    icestream("convert", "out.nc", "again.nc")
    assert attribute("again.nc", "title") == stored


@pytest.mark.skipif(not shutil.which("gmsh"), reason="gmsh is not installed")
def test_paths_reach_gmsh_and_icestream_as_they_are():
    name = (AWKWARD + NOT_UTF_8).replace("/", "")
    square = [[0, 0], [4e3, 0], [4e3, 4e3], [0, 4e3], [0, 0]]
    outline = {"type": "Polygon", "coordinates": [square], "properties": {"name": AWKWARD}}
    Path(f"{name}.json").write_text(json.dumps(outline))
    with h5py.File("raster.nc", "w") as file:
        file.update(x=[0, 4e3], y=[0, 4e3], speed=np.array([[1.0, 100], [1, 100]]))
    Path("raster.nc").rename(f"{name}.nc")
    grading = ["--raster", f"{name}.nc", "--variable", "speed", "--finest", "1km"]
    tool("mesh", f"{name}.json", "--size", "2km", *grading, "-o", "out.msh")
    assert "$(touch made) `touch made`" in Path("out.msh").read_text()
    assert len(list(Path().iterdir())) == 3
