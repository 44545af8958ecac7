"""Gaps are gaps in every type and kind of file, and a file that cannot be read says why."""

import os
import subprocess
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from data.grids import X, Y, plane, sampled_bed, source, write_raster
from support import command, environment, grid, icestream, read, write_mesh

BED = "geometry.bed"
NODES = 51 * 11  # of the shelf
PACKED = {"scale_factor": 2.0, "add_offset": -2100.0}


@pytest.mark.parametrize("on_mesh", [False, True])
@pytest.mark.parametrize(
    ("kind", "gap", "stated"),
    [
        *[(k, netCDF4.default_fillvals[k], PACKED) for k in ("i1", "u1", "i2", "u2", "u4", "i8")],
        *[(k, netCDF4.default_fillvals[k], {"units": "m"}) for k in ("u1", "u4", "i8", "u8")],
        ("i2", -32767, {"missing_value": np.int16(-1)}),
        ("i2", 101, {**PACKED, "valid_range": np.int16([0, 100])}),
        ("i2", 101, {**PACKED, "valid_range": [-2100.0, -1900.0]}),
        ("u2", 60001, {"scale_factor": 0.1, "add_offset": -2100.0, "valid_range": [0.0, 6e4]}),
        ("f8", -9999, {}),
        ("f4", -3.4e38, {}),
        ("f4", 1e20, {}),
    ],
)
def test_a_gap_is_refused_in_any_type(shelf, refusal, on_mesh, kind, gap, stated):
    values = np.full(NODES if on_mesh else plane().shape, 100, kind)
    axes = {"node": NODES} if on_mesh else None
    write_raster(values, axes, kind=kind, **stated)
    expected = 100 * stated.get("scale_factor", 1) + stated.get("add_offset", 0)
    np.testing.assert_allclose(sampled_bed()[2], expected)
    values.flat[5 * len(X) + 9] = gap
    write_raster(values, axes, kind=kind, **stated)
    message = refusal("check", shelf, sets={BED: source()})
    assert ("NaN at vertex 169" if on_mesh else "has no data") in message


def test_white_in_an_image_is_no_gap():
    assert set(sampled_bed(write_raster(255 + 0 * plane(), kind="u1"))[2]) == {255}


def test_a_gap_that_is_edited_into_a_result_is_refused_or_mended(shelf, refusal):
    icestream("run", shelf, "-o", "out.nc", sets={BED: "-2000 - x / 100"})
    with h5py.File("out.nc", "a") as file:
        file["bed"][..., 7] = -9999
    assert "bed is NaN at vertex 7" in refusal("check", "out.nc")
    icestream("convert", "out.nc", "m.nc", sets={BED: "isnan(bed) ? -1234 : bed"})
    assert read("m.nc", "bed")[7] == -1234


@pytest.mark.parametrize("bed", [-9999, "x > 50e3 ? -9999 : -2000"])
def test_what_a_run_wrote_is_no_gap(shelf, bed):
    icestream("convert", shelf, "a.nc", sets={BED: bed, "geometry.ice_levelset": "x - 99999"})
    icestream("convert", "a.nc", "b.nc")
    assert read("b.nc", "bed").min() == -9999
    assert read("b.nc", "ice_levelset").min() == -99999


def test_a_coordinate_is_no_gap(shelf):
    mesh = grid()
    write_mesh("mesh.h5", mesh | {"x": mesh["x"] - 9999})
    icestream("convert", shelf, "m.nc", sets={"mesh.file": "mesh.h5"})
    assert read("m.nc", "x").min() == -9999


@pytest.mark.parametrize("form", ["CLASSIC", "64BIT_OFFSET", "64BIT_DATA"])
@pytest.mark.parametrize("records", [None, "alone", "with times"])
def test_netcdf_3_that_lacks_its_last_value_is_refused(classic, shelf, refusal, form, records):
    with netCDF4.Dataset("r.nc", "w", format=f"NETCDF3_{form}") as file:
        file.title = "odd"
        for name, lines in {"y": Y, "x": X[:-1]}.items():
            file.createDimension(name, len(lines))
            file.createVariable(name, "f8", name)[:] = lines
        file.createDimension("time", None if records else 2)
        if records != "alone":
            file.createVariable("time", "f8", "time")[:] = [0, 1]
        file.createVariable("v", "i2", ("time", "y", "x"))[:2] = -2000
    assert set(sampled_bed()[2]) == {-2000}
    os.truncate("r.nc", os.path.getsize("r.nc") - 4)
    assert "is truncated" in refusal("check", shelf, sets={BED: source()})


def test_no_file_is_locked_after_a_netcdf_3_raster(classic, shelf):
    """HDF5 2 reads its settings as it starts, which netCDF-C makes it do."""
    write_raster(-2000 + 0 * plane(), form="NETCDF3_CLASSIC")
    write_raster(400 + 0 * plane(), path="h.nc")
    sets = {BED: source(), "geometry.thickness": source("h.nc")}
    unset = {k: v for k, v in environment().items() if k != "HDF5_USE_FILE_LOCKING"}
    with h5py.File("h.nc", "a", locking=True):
        subprocess.run(command("check", shelf, sets=sets), env=unset, check=True)


def test_a_missing_filter_is_named(shelf, refusal, monkeypatch):
    monkeypatch.setenv("HDF5_PLUGIN_PATH", str(Path.cwd()))
    with h5py.File(write_mesh("r.nc", {"x": X, "y": Y}), "a") as file:
        shape = plane().shape
        zstd = {"compression": 32015, "allow_unknown_filter": True}
        file.create_dataset("v", shape, "f8", chunks=shape, **zstd).id.write_direct_chunk(
            (0, 0), b"z"
        )
    assert "the zstd filter" in refusal("check", shelf, sets={BED: source()})


def test_a_newer_hdf5_is_named(shelf, refusal):
    content = bytearray(Path(write_mesh("r.nc", {"x": X, "y": Y, "v": plane()})).read_bytes())
    content[8] = 9  # the version of the superblock
    Path("r.nc").write_bytes(content)
    assert "needs a newer HDF5 than" in refusal("check", shelf, sets={BED: source()})


def test_a_mask_far_too_large_is_refused_without_reading_it_all(shelf, refusal):
    """A coarse sample misses the damaged chunk, which a fine one would read."""
    lines = 10.0 * np.arange(44000)
    with h5py.File(write_mesh("r.nc", {"x": lines, "y": lines}), "a") as file:
        layout = {"chunks": (500, 500), "fillvalue": 1, "compression": "gzip"}
        mask = file.create_dataset("v", (44000, 44000), "i1", **layout)
        mask.id.write_direct_chunk((500, 500), b"no gzip")
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") > 500e9:
        pytest.skip("this machine has too much memory")
    assert "triangles need about" in refusal(
        "run", shelf, sets={"mesh.raster.mask": source()}, status=4
    )
