"""Models on mpi4py's communicators."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import grid, velocity

from icestream import Model

pytest.importorskip("mpi4py")  # which does not start MPI

START = """
import icestream, numpy as np, pytest
from mpi4py import MPI
world = MPI.COMM_WORLD
"""


def drive(m, hardness):
    m["hardness"] = hardness + 100 * m.x
    m.advance(1)
    return np.column_stack([m["vx"], m["vy"]])


def test_split_communicator_gives_one_ranks_bits(shelf, script):
    script(
        START
        + """
colour = world.rank // 2
comm = world.Split(colour)
with icestream.Model("shelf.yaml", comm=comm, backend="cpu") as m:
    size = comm.size
    comm.Free()
    assert (len(m.x) < 561) == (size == 2)
    m["hardness"] = [1.9e8, 1.5e8][colour] + 100 * m.x
    m.advance(1)
    m.write(f"{colour}.nc")
    np.savez(f"slab{world.rank}", vx=m["vx"], nodes=np.arange(561)[m.nodes], volume=m["ice_volume"])
""",
        ranks=3,
    )
    for colour, (hardness, ranks) in enumerate([(1.9e8, [0, 1]), (1.5e8, [2])]):
        with Model(shelf, backend="cpu") as m:
            assert_array_equal(velocity(f"{colour}.nc"), drive(m, hardness))
            for slab in (np.load(f"slab{rank}.npz") for rank in ranks):
                assert_array_equal(slab["vx"], m["vx"][slab["nodes"]])
                assert slab["volume"] == m["ice_volume"]


def test_arrays_in_any_runs_and_failures_on_one_rank(script):
    mesh = grid()
    x, y, triangles = mesh["x"], mesh["y"], mesh["triangles"]
    np.savez("mesh", x=x, y=y, triangles=triangles)
    wall = {"where": "x == 0", "type": "velocity", "vx": 300, "vy": 0}
    deck = {"geometry.bed": -2000, "rheology.hardness": 1.9e8, "boundaries.wall": wall}
    deck["time.max_step"] = 0.01
    script(
        START
        + f"deck = {deck}"
        + """
import os, signal, threading
x, y, triangles = np.load("mesh.npz").values()
is_first = world.rank == 0
nodes = slice(0, 7) if is_first else slice(7, None)
mesh = x[nodes], y[nodes], [] if is_first else triangles
fields = {"thickness": 500 - x / 1000 if is_first else []}
m = icestream.Model(deck, mesh=mesh, fields=fields, comm=world, backend="cpu")
m.write("two.nc")
causes = {"rank 0 has": m.x[1:], "real numbers": "a", "some ranks": m.triangles[:, 0]}
for cause, bad in causes.items():
    with pytest.raises(icestream.BadInput, match=cause):
        m["hardness"] = bad if is_first else m.x + 1e8
with pytest.raises(icestream.BadInput, match="ranks differ"):
    m.advance(1 + 1e-9 * world.rank)
with pytest.raises(icestream.BadInput, match="ranks differ"):
    icestream.Model(deck, {"mesh.refine": world.rank}, comm=world)
with pytest.raises(icestream.BadInput, match="COMM_NULL"):
    icestream.Model(deck, comm=MPI.COMM_NULL)

signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt():
    while not m._handle.is_busy: pass
    os.kill(os.getpid(), signal.SIGINT)
if not is_first:
    threading.Timer(0.05, interrupt).start()
with pytest.raises(KeyboardInterrupt):
    m.advance(1e4)
m.advance(m.time + 0.1)

MPI.Finalize()
with pytest.raises(icestream.BadInput, match="finalised"):
    m["hardness"] = 1e8
m.close()
""",
        ranks=2,
    )
    with Model(
        deck, mesh=(x, y, triangles), fields={"thickness": 500 - x / 1000}, backend="cpu"
    ) as m:
        assert_array_equal(velocity("two.nc")[:, 0], m["vx"])


def test_an_empty_slab_may_be_a_null_pointer(shelf, script):
    """As malloc(0) or an empty std::vector may give it."""
    script(
        START
        + """
from icestream import _library as c
sets = {"mesh.rectangle": {"x": [0, 2e3], "y": [0, 2e3]}}
with icestream.Model("shelf.yaml", sets, comm=world, backend="cpu") as m:
    values = np.full(len(m.triangles), 1e8)
    array = c.Array(values.ctypes.data if len(values) else None, len(values), c.FACES)
    with m._handle.in_use():
        m._handle.call("set_field", b"hardness", array)
    assert world.allgather(list(m["hardness"])) == [[1e8], [1e8], []]
""",
        ranks=3,
    )
