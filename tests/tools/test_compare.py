"""icestream compare sees every step, field and total, and passes what differs only by rounding."""

import shutil
import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import icestream, outbin_records

STREAM = """\
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 10 km}}
geometry: {bed: -200 - 0.005 * x, thickness: 700 - 0.004 * x}
rheology: {hardness: 1.9e8}
friction: {law: weertman, coefficient: 2e6}
boundaries:
  west: {type: velocity, vx: 50, vy: 0, thickness: 700}
  south: {type: free_slip}
  north: {type: free_slip}
forcing: {surface_mass_balance: 0.3, basal_melt: -0.005 * base}
time: {end: 4, max_step: 0.25}
output: {every: 1}
run: {backend: cpu}
"""


def run(output, sets=None):
    Path("stream.yaml").write_text(STREAM)
    icestream("run", "stream.yaml", "-o", output, sets=sets)
    return output


def edited():
    shutil.copyfile("a.nc", "b.nc")
    return h5py.File("b.nc", "r+")


def differences(a="a.nc", b="b.nc"):
    """What the message lists, which must not depend on the order of the files."""
    said = [icestream("compare", *pair, status=1).stderr for pair in [(a, b), (b, a)]]
    first, second = (text.strip().split("1e-06 in ")[1] for text in said)
    assert first == second
    return first


def write_outbin(path, records):
    with open(path, "wb") as file:
        for name, time, step, value in records:
            is_text = isinstance(value, str)
            payload = value.encode() + b"\0" if is_text else value.tobytes()
            kind, rows = (2, len(payload)) if is_text else (1 if len(value) == 1 else 3, len(value))
            size = len(name) + 1
            file.write(struct.pack(f"<i{size}sdiii", size, name.encode(), time, step, kind, rows))
            file.write(struct.pack("<i", 1) * (kind == 3) + payload)
    return path


def test_every_variable_is_seen_at_an_earlier_step():
    with h5py.File(run("a.nc")) as file:
        shapes = {name: getattr(item, "shape", ()) for name, item in file.items()}
        volume = file["ice_volume"][0]
    names = [name for name, shape in shapes.items() if shape[:1] == (5,)]
    assert {"thickness", "viscosity", "budget_error", "loose_ice_flux"} < set(names)
    for name in set(names) - {"time", "year"}:
        with edited() as file:
            values = file[name][2]
            of_zero = {"budget_error": 1e-8 * volume, "enclosed_area": 100}
            change = of_zero.get(name, 1 + 1e-3 * np.max(abs(values)))
            file[name][2] = 0 if values.dtype.kind == "i" else values + change
        done = icestream("compare", "b.nc", "a.nc", status=1)
        assert done.stderr.endswith(f" in {name}\n")
        assert done.stdout.count(" in year 2\n") == 1


def test_every_record_of_an_outbin_is_seen_at_an_earlier_step():
    records = list(outbin_records(run("a.outbin")))
    icestream("compare", "a.outbin", run("a.nc"), "--rtol", 1e-14)
    chosen = [i for i, record in enumerate(records) if record[2] == 2]
    assert len(chosen) == 14
    for i in chosen:
        name, time, step, value = records[i]
        changed = (name, time, step, value + 1e-3 * abs(value).max() + 1e-9)
        write_outbin("b.outbin", [*records[:i], changed, *records[i + 1 :]])
        icestream("compare", "a.outbin", "b.outbin", status=1)
        icestream("compare", "a.nc", "b.outbin", status=int(name not in ("Vel", "Pressure")))


@pytest.mark.parametrize("ending", ["nc", "outbin"])
@pytest.mark.parametrize("sets", [{"time.end": 3}, {"output.every": 2}])
def test_other_steps_differ(ending, sets):
    assert "years of their steps" in differences(run(f"a.{ending}"), run(f"b.{ending}", sets))


def test_other_years_unfinished_steps_and_no_convergence_differ():
    run("a.nc")
    for name, step, value in [("year", 2, 2.001), ("step_done", 4, 0), ("year", ..., 9)]:
        with edited() as file:
            file[name][step] = value
        assert differences() == "the years of their steps"
    with edited() as file:
        file.attrs.modify("converged", 0)
    assert differences() == "whether they converged"


@pytest.mark.parametrize("name", ["thickness", "bed", "front_flux"])
def test_a_variable_that_one_file_lacks_differs(name):
    run("a.nc")
    with edited() as file:
        del file[name]
    assert differences() == name


def test_nan_differs_except_where_nothing_was_stored():
    run("a.nc")
    for name, step, status in [("front_flux", 2, 1), ("thickness", 2, 1), ("surface", 0, 0)]:
        with edited() as file:
            file[name][step] = np.nan
        assert differences() == name
        icestream("compare", "b.nc", "b.nc", status=status)
    with edited() as file:
        file["front_flux"][0] = 0
    assert differences() == "front_flux"


def test_other_triangles_differ_but_not_their_sense():
    run("a.nc")
    with edited() as file:
        file["triangles"][...] = file["triangles"][...][:, ::-1]
    icestream("compare", "a.nc", "b.nc", "--rtol", 0)
    with edited() as file:
        file["triangles"][3] = file["triangles"][4]
    assert differences() == "triangles"


def test_rounding_is_no_difference():
    run("a.nc", {"solver.tolerance": 1e-10})
    icestream("compare", "a.nc", run("pt.nc", {"solver.method": "pt", "solver.tolerance": 1e-10}))
    with edited() as file:
        file["budget_error"][...] = 1e-14 * file["ice_volume"][0]
        file["min_thickness_flux"][1:] = 1e-14
    icestream("compare", "a.nc", "b.nc")
    icestream("compare", "b.nc", "a.nc")


def test_the_choice_of_output_fields_is_no_difference():
    icestream("compare", run("a.nc"), run("b.nc", {"output.fields": "[]"}), "--rtol", 0)
    with h5py.File("b.nc", "r+") as file:
        file["latest_even/surface"][3] += 1
    assert differences() == "surface"


def test_a_run_of_issm_is_compared_in_the_years_that_it_shares():
    """ISSM saves no fingerprint and no first state."""
    records = [r for r in outbin_records(run("a.outbin")) if r[2] != 1][2:]
    write_outbin("issm.outbin", records)
    done = icestream("compare", run("ends.nc", {"output.every": 4}), "issm.outbin", "--rtol", 1e-4)
    assert "Steps that both have: 1." in done.stdout
    assert "Steps that only B has: 3, the first in year 1." in done.stdout
    assert differences(run("short.nc", {"time.end": 3}), "issm.outbin").startswith("the years")
    thicker = [(*r[:3], 2 * r[3]) if r[0] == "Thickness" and r[2] == 2 else r for r in records]
    assert differences(run("a.nc"), write_outbin("issm.outbin", thicker)) == "thickness"


def test_files_that_xarray_saved():
    xarray = pytest.importorskip("xarray")
    with xarray.open_dataset(run("a.nc", {"output.fields": "[surface]"})) as result:
        result.to_netcdf("copy.nc")
        xarray.concat([result] * 3, "member").mean("member").to_netcdf("mean.nc")
    for name in ["copy.nc", "mean.nc"]:
        icestream("compare", name, "a.nc")
        with h5py.File(name, "r+") as file:
            file["thickness"][1] = 0
        assert differences("a.nc", name) == "thickness"
