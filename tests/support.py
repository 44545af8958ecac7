"""What the whole-run tests share: running the program, and reading what it wrote."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("ICESTREAM", ROOT / "build" / "icestream")).resolve()
SHARED = Path(os.environ.get("ICESTREAM_SHARED", ROOT.parent / "shared")).resolve()
QUICKSTART = ROOT / "inputs" / "quickstart.yaml"
SANITIZED = PROGRAM.exists() and b"__asan_init" in PROGRAM.read_bytes()
limits_memory = pytest.mark.skipif(SANITIZED, reason="AddressSanitizer cannot start under a ulimit")

# Lets Open MPI start more ranks than there are cores, in a container too.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_btl": "^tcp,ofi,openib,uct",  # one node needs no network, and gets no warnings of it
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # or mpirun lingers for 2 s after a failure
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMP_WAIT_POLICY": "passive",
}

SHELF = """\
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 2 km}}
geometry: {bed: -2000, thickness: 400}
rheology: {hardness: 1.9e8}
boundaries:
  west: {type: velocity, vx: 300, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}
"""


def set_options(sets):
    return [word for key, value in sets.items() for word in ("--set", f"{key}={value}")]


def command(*arguments, ranks=1, sets=None):
    """The words that run icestream, with a --set for each item of `sets`."""
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, str(PROGRAM), *map(str, arguments), *set_options(sets or {})]


def environment(threads=1):
    return {**os.environ, **ENVIRONMENT, "OMP_NUM_THREADS": str(threads)}


def icestream(*arguments, ranks=1, threads=1, sets=None, status=0):
    """Runs icestream, and checks its exit status unless `status` is None."""
    done = subprocess.run(
        command(*arguments, ranks=ranks, sets=sets),
        env=environment(threads),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
        check=False,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def tool(name, *arguments, status=0):
    """Runs icestream-NAME from beside the program, and checks its exit status."""
    words = [sys.executable, PROGRAM.with_name(f"icestream-{name}"), *arguments]
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def read(path, name):
    """A variable of a file, at its last time if it has a time axis."""
    with h5py.File(path) as file:
        values = file[name][...]
    return values[-1] if values.ndim == 2 and values.dtype.kind == "f" else values


def attribute(path, name):
    with h5py.File(path) as file:
        value = np.ravel(file.attrs[name])[0]
    return value.decode() if isinstance(value, bytes) else value


def outbin_records(path):
    """The name, time, step and value of each. This shares nothing with icestream's own reader."""
    data, at = Path(path).read_bytes(), 0
    while at < len(data):
        (length,) = struct.unpack_from("<i", data, at)
        name, time, step, kind, rows = struct.unpack_from(f"<{length}sdiii", data, at + 4)
        at += length + 24
        if kind == 2:
            value, at = data[at : at + rows - 1].decode(), at + rows
        else:
            at += 4 if kind == 3 else 0  # the one column
            value, at = np.frombuffer(data, "<f8", rows, at), at + 8 * rows
        yield name[:-1].decode(), time, step, value


def velocity(path):
    """An array of (vx, vy) for each vertex [m/yr]."""
    return np.column_stack([read(path, "vx"), read(path, "vy")])


def shared_file(relative):
    """A file from outside the project. Skips the test where it is absent."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path


def relative_difference(values, expected):
    """In the L2 norm."""
    return np.linalg.norm(np.subtract(values, expected)) / np.linalg.norm(expected)


def grid(columns=11, rows=5, length=100e3, width=20e3):
    """The x, y, triangles and four boundaries of a rectangle, by their names in a mesh file."""
    x, y = np.meshgrid(np.linspace(0, length, columns), np.linspace(0, width, rows))
    node = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = (n.ravel() for n in (node[:-1, :-1], node[:-1, 1:], node[1:, 1:], node[1:, :-1]))
    sides = {"west": node[:, 0], "east": node[:, -1], "south": node[0], "north": node[-1]}
    return {
        "x": x.ravel(),
        "y": y.ravel(),
        "triangles": np.vstack([np.column_stack([a, b, c]), np.column_stack([a, c, d])]),
        **{f"boundaries/{name}": np.column_stack([n[:-1], n[1:]]) for name, n in sides.items()},
    }


def write_mesh(path, variables):
    """Writes bare HDF5, as a user of h5py would."""
    with h5py.File(path, "w") as file:
        file.update(variables)
    return path


def boundary_length(path, name):
    """[m]"""
    a, b = read(path, f"boundaries/{name}").T
    x, y = read(path, "x"), read(path, "y")
    return np.hypot(x[a] - x[b], y[a] - y[b]).sum()
