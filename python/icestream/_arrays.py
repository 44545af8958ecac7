"""What users give as a field or a mesh, in the form that the library takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _gpu
from . import _library as c
from ._ranks import Ranks
from .errors import BadInput

Doubles = NDArray[np.float64]
Counts = tuple[int, ...]  # of nodes, and of faces


@dataclass(frozen=True)
class OnNodes:
    """Marks values as the nodes', where their number does not tell."""

    values: Any


@dataclass(frozen=True)
class OnFaces:
    """Marks values as the faces', where their number does not tell."""

    values: Any


def doubles(name: str, values: object) -> Doubles:
    """What is masked becomes NaN, as a gap in a file does."""
    try:
        array: np.ma.MaskedArray[Any, Any] = np.ma.asarray(values)
    except (TypeError, ValueError) as error:
        raise BadInput(f"{name}: this is no array on the host: {error}") from None
    if array.dtype.kind not in "biuf":
        raise BadInput(f"{name}: {values!r:.60} is not of real numbers; give a number or an array")
    filled = np.ma.filled(array.astype(np.float64, copy=False), np.nan)
    return np.require(filled, np.float64, ["C", "A", "E"])


def mesh_arrays(mesh: Any) -> tuple[Doubles, NDArray[np.int64]]:
    """The x and y of each node, and the corners of each face."""
    if not isinstance(mesh, tuple | list) or len(mesh) != 3:
        raise BadInput("mesh: give (x, y, triangles), or name a file as the first argument")
    x, y, triangles = (doubles("mesh", part) for part in mesh)
    if x.ndim != 1 or x.shape != y.shape:
        raise BadInput(
            f"mesh: x has the shape {x.shape}, and y {y.shape}; give each one value for each node"
        )
    if triangles.size and triangles.shape[1:] != (3,):
        raise BadInput(
            f"mesh: the triangles have the shape {triangles.shape}; give a row of three nodes for "
            "each"
        )
    if not ((triangles == np.round(triangles)) & (abs(triangles) < 2**53)).all():
        raise BadInput("mesh: the triangles are not whole numbers; give the nodes' indices, from 0")
    return np.column_stack([x, y]), triangles.astype(np.int64).reshape(-1, 3)


def c_array(values: Any, at: int) -> c.Array:
    """Points into `values`, which the caller must keep."""
    on_gpu = _gpu.holds(values)
    interface = values.__cuda_array_interface__ if on_gpu else values.__array_interface__
    memory = c.DEVICE if on_gpu else c.HOST
    return c.Array(interface["data"][0], interface["shape"][0], at, memory, c.DECK_UNITS)


def shape_of(values: Any) -> tuple[int, ...]:
    return tuple(values.__cuda_array_interface__["shape"] if _gpu.holds(values) else values.shape)


class Given:
    """The values for a field: a number, or an array on the host or on the GPU `device`."""

    def __init__(self, name: str, values: object, device: int | None) -> None:
        self.name, self.places = name, [c.NODES, c.FACES]
        if isinstance(values, OnNodes | OnFaces):
            self.places = [c.NODES if isinstance(values, OnNodes) else c.FACES]
            values = values.values
        if device is not None and _gpu.holds(values):
            self.values = _gpu.doubles(name, values, device)
        else:
            self.values = doubles(name, values)
        shape = shape_of(self.values)
        if len(shape) > 1:
            raise BadInput(
                f"{name}: the array has the shape {shape}; flatten it to one value for each node "
                "or face"
            )
        self.length = shape[0] if shape else None

    def placed(
        self, ranks: Ranks, counts: Counts, usual: int, in_any_runs: bool = False
    ) -> c.Array:
        """Collective. `counts` are this rank's nodes and faces. A number goes to the `usual` place.
        If `in_any_runs`, only the sums over the ranks need agree."""
        shares = ranks.gather((self.length, counts))
        lengths = [length for length, _ in shares]
        if all(length is None for length in lengths):
            fitting = [usual] if usual in self.places else self.places
        else:
            fitting = []
            for at in self.places:
                excess = [0 if length is None else length - n[at] for length, n in shares]
                if not (sum(excess) if in_any_runs else any(excess)):
                    fitting.append(at)
        if not fitting:
            raise BadInput(self._misfit(shares))
        if len(fitting) > 1:
            raise BadInput(
                f"{self.name}: there are as many nodes as faces; say which these values are for, "
                "with icestream.OnNodes(values) or icestream.OnFaces(values)"
            )
        if self.length is None:
            self.values = np.full(counts[fitting[0]], float(self.values))
        return c_array(self.values, fitting[0])

    def _misfit(self, shares: list[tuple[int | None, Counts]]) -> str:
        wrong = (
            rank
            for rank, (length, counts) in enumerate(shares)
            if length is not None and length not in [counts[at] for at in self.places]
        )
        rank = next(wrong, None)
        if rank is None:
            return f"{self.name}: some ranks give nodes and others faces; give the same on all"
        length, (nodes, faces) = shares[rank]
        owner = f"the slab of rank {rank}" if len(shares) > 1 else "the mesh"
        each = " or ".join(["node", "face"][at] for at in self.places)
        return (
            f"{self.name}: there are {length:,} values, but {owner} has {nodes:,} nodes and "
            f"{faces:,} faces; give one for each {each}"
        )


def destination(name: str, out: Any, count: int, device: int) -> Any:
    """Checks that the library can write `count` values straight into `out`."""
    if _gpu.holds(out):
        with _gpu.current(name, device):
            interface = _gpu.finished(name, out, device)
        is_fit = _gpu.is_plain(interface) and not interface["data"][1]
    else:
        is_fit = isinstance(out, np.ndarray) and out.dtype == np.float64 and out.flags.carray
    if not is_fit or np.ma.isMaskedArray(out) or shape_of(out) != (count,):
        raise BadInput(
            f"{name}: out must be a writable, contiguous, unmasked array of {count:,} float64; "
            "give such a one, or none"
        )
    return out
