"""Mesh files with arrays so long that they are read past HDF5, by all threads."""

import h5py
import numpy as np
import pytest
from support import grid, icestream, read

COLUMNS, ROWS = 1025, 513


def write_large(path, reals="f8", integers="i8", *, userblock=0, chunks=None, change=None):
    """Returns its variables, which single precision holds exactly."""
    mesh = grid(COLUMNS, ROWS, length=1024e2, width=512e2)
    count = COLUMNS * ROWS
    variables = {
        "x": mesh["x"].astype(reals),
        "y": mesh["y"].astype(reals),
        "triangles": mesh["triangles"].astype(integers),
        "thickness": (np.arange(2 * count).reshape(2, count) % 97 + 300).astype(reals),
    }
    if change:
        change(variables)
    with h5py.File(path, "w", userblock_size=userblock) as file:
        file.update({"bed": -2000, "hardness": 1.9e8})
        for name, values in variables.items():
            file.create_dataset(name, data=values, chunks=chunks)
    return variables


@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"reals": "f4", "integers": "i4", "userblock": 1024},
        {"reals": ">f8", "integers": "u4"},
        {"chunks": True},
    ],
    ids=str,
)
def test_values_arrive_however_they_are_stored(storage):
    variables = write_large("large.h5", **storage)
    icestream("convert", "large.h5", "out.nc", threads=3)
    for name in ("x", "y", "triangles"):
        assert np.array_equal(read("out.nc", name), variables[name])
    assert np.array_equal(read("out.nc", "thickness"), variables["thickness"][-1])


def test_first_bad_vertex_is_named_on_any_threads():
    def spoil(variables):
        variables["triangles"][[400_000, 1_000_000], 1] = -5, -7

    write_large("large.h5", change=spoil)
    done = icestream("convert", "large.h5", "out.nc", threads=3, status=2)
    assert "triangles[400000]: vertex -5 is out of range" in done.stderr


def test_one_fill_value_is_found():
    def spoil(variables):
        variables["thickness"][-1, 500_000] = -9999

    write_large("large.h5", change=spoil)
    done = icestream("convert", "large.h5", "out.nc", threads=3, status=2)
    assert "thickness is NaN at vertex 500000" in done.stderr
