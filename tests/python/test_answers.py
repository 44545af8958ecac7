"""Python gives what the command gives."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import PROGRAM, QUICKSTART, ROOT, attribute, environment, grid, read, write_mesh
from support import icestream as command

import icestream
from icestream import Model, OnFaces, OnNodes

COARSE = {"mesh.rectangle.spacing": "5 km"}
WALL = {"where": "x == 0", "type": "velocity", "vx": 0, "vy": 0}
SLAB = {"geometry.bed": -2000, "rheology.hardness": 1.9e8, "boundaries.wall": WALL}


def assert_same(model, result, *names):
    for name in names:
        assert_array_equal(model[name], read(result, name), name)


def test_one_solve_has_the_commands_bits(backend):
    command("run", QUICKSTART, "-o", "command.nc", "--backend", backend, sets=COARSE)
    with Model(QUICKSTART, COARSE, backend=backend) as m:
        m.solve()
        assert_same(m, "command.nc", "vx", "vy", "thickness", "base", "friction_coefficient")
        for name in ("x", "y", "triangles"):
            assert_array_equal(getattr(m, name), read("command.nc", name))
        assert (m.device is not None) == (backend == "cuda")
        m.write(Path("python.nc"))
        assert_same(m, "python.nc", "vx", "vy", "thickness")


def test_a_run_in_time_has_the_commands_bits(backend):
    sets = COARSE | {"time.start": 2015, "time.end": 2018, "output.every": 1}
    sets["forcing.basal_melt"] = "0.5 * (t - 2015)"
    command("run", QUICKSTART, "-o", "command.nc", "--backend", backend, sets=sets)
    with Model(QUICKSTART, sets, backend=backend) as m:
        assert m.time == 2015
        for year in np.arange(2016, 2019):
            m.advance(year)
            assert m.time == year
        assert_same(m, "command.nc", "vx", "vy", "thickness")
        for total in ("ice_volume", "grounded_area", "grounding_line_flux"):
            assert m[total] == read("command.nc", total)[-1]


def test_set_fields_give_the_answer_of_a_deck_with_them(backend):
    sets = {"friction.coefficient": "2e6 + 10 * x", "rheology.hardness": 1.2e8}
    sets |= {"forcing.surface_mass_balance": "x / 65536", "time.end": 2}
    command("run", QUICKSTART, "-o", "command.nc", "--backend", backend, sets=COARSE | sets)
    with Model(QUICKSTART, COARSE, backend=backend) as m:
        m["friction_coefficient"] = 2e6 + 10 * m.x
        m["hardness"] = 1.2e8
        m["surface_mass_balance"] = m.x / 65536
        m.advance(2)
        assert_same(m, "command.nc", "vx", "vy", "thickness")


def test_a_new_field_outdates_the_velocity(model):
    stretching = model["vx"] - 300
    model["hardness"] = model["hardness"] * 2
    assert model["vx"] - 300 == pytest.approx(stretching / 8, rel=1e-5, abs=1e-5)


def test_arrays_are_a_mesh_file():
    mesh = grid()
    x, y, triangles = mesh["x"], mesh["y"], mesh["triangles"]
    fields = {"thickness": 500 - x / 1000, "hardness": 1e8 + 1e5 * np.arange(len(triangles))}
    write_mesh("mesh.h5", {"x": x, "y": y, "triangles": triangles, **fields})
    deck = {"geometry": {"bed": -2000}, "boundaries": {"wall": WALL}, "mesh.refine": 1}
    with (
        Model("mesh.h5", deck) as stored,
        Model(deck, mesh=(list(x), y, np.asfortranarray(triangles, float)), fields=fields) as m,
    ):
        assert len(m.triangles) == 4 * len(triangles)
        assert m["vx"].max() > 100
        assert_array_equal(m["vx"], stored["vx"])


def test_as_many_nodes_as_faces_need_a_word():
    mesh = grid(4, 3)
    mesh = mesh["x"], mesh["y"], mesh["triangles"]
    values = 1e8 + 1e6 * np.arange(12)
    with pytest.raises(icestream.BadInput, match="OnNodes"):
        Model(SLAB, mesh=mesh, fields={"thickness": np.full(12, 400)})
    with Model(SLAB, mesh=mesh, fields={"thickness": OnNodes(np.full(12, 400))}) as m:
        with pytest.raises(icestream.BadInput, match="OnFaces"):
            m["hardness"] = values
        for mark, location in ((OnFaces, "face"), (OnNodes, "node")):
            m["hardness"] = mark(values)
            assert m.describe("hardness").location == location
            assert_array_equal(m["hardness"], values)


@pytest.mark.parametrize(
    "title", ["[draft] 1", "{a}", '"it\'s" \\ # a: b', " 1\n2\t", "null", "", "Jökull \U0001f9ca"]
)
def test_text_stays_text(shelf, title):
    with Model(shelf, {"title": title}) as m:
        m.write("out.nc")
    assert attribute("out.nc", "title") == title


def test_options_take_pythons_values(model):
    odd = Path("[a, b]: 'c' #d.nc")
    model["thickness"] = 400 - model.x / 1024
    model.write(odd)
    options = {
        "mesh": {"rectangle": {"x": np.array([0, 1e5]), "y": (0, "20 km")}, "refine": np.int8(0)},
        "mesh.rectangle.spacing": np.float32(2000),
        "geometry": {"thickness": {"file": odd}, "bed": "max(-2000, x < 1 ? -3000 : -4000)"},
        "grounding_line.moves": np.False_,
        "fixed": {"vx": float("nan")},
    }
    with Model("shelf.yaml", options) as m, Model(None, {"mesh.file": odd}) as stored:
        assert_array_equal(m["thickness"], model["thickness"])
        assert_array_equal(stored["thickness"], model["thickness"])
        assert set(m["bed"]) == {-2000}


def test_xarray_has_a_results_names_and_units(model):
    xarray = pytest.importorskip("xarray")
    model.advance(1)
    state = model.to_xarray()
    model.write("out.nc")
    state.to_netcdf("saved.nc")
    with xarray.open_dataset("out.nc") as result:
        for name in ("x", "triangles", "vx", "thickness"):
            stored = result[name].squeeze()
            assert state[name].dims == stored.dims
            assert_array_equal(state[name], stored)
            assert state[name].attrs.get("units") == stored.attrs.get("units")
    assert (state.year, state.ice_volume) == (1, model["ice_volume"])
    assert icestream.plot("saved.nc", dpi=20).exists()


def test_examples_of_the_manual(script):
    pytest.importorskip("mpi4py")
    pytest.importorskip("xarray")
    page = (ROOT / "docs/python.md").read_text()
    script("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)))
    assert Path("melt.png").exists()


def test_version_is_the_commands():
    assert icestream.__version__ in command("--version").stdout.split()


def test_benchmark_of_coupling(shelf):
    words = [sys.executable, ROOT / "scripts/benchmark", "coupling", shelf, "--program", PROGRAM]
    words += ["--end", "2", "--repeat", "1", "--fields", "hardness", "--backend", "cpu"]
    done = subprocess.run(words, env=environment(), stdout=subprocess.PIPE, text=True, check=True)
    stopping, _, driven = re.findall(r"(\d+) steps", done.stdout)
    assert stopping == driven
    assert done.stdout.count("times as long") == 2
