"""A model of the ice, driven from Python."""

import os
from collections.abc import Iterator, Mapping
from ctypes import c_double, c_int64
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _gpu
from . import _library as c
from ._arrays import Doubles, Given, OnFaces, OnNodes, c_array, destination, mesh_arrays
from ._handle import Handle
from ._ranks import Ranks
from .errors import BadInput, UnknownName

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm
    from xarray import Dataset

__all__ = ["Model", "OnFaces", "OnNodes", "Variable"]

Location = Literal["node", "face", "scalar"]
LOCATIONS: tuple[Location, ...] = ("node", "face", "scalar")

Element = TypeVar("Element", bound=np.generic)


@dataclass(frozen=True)
class Variable:
    """What a field, a diagnostic or a scalar is."""

    name: str
    long_name: str
    units: str
    location: Location
    is_settable: bool


def read_only(array: NDArray[Element]) -> NDArray[Element]:
    """A change to a copy would be lost without a word."""
    array.flags.writeable = False
    return array


class Model:
    """A mesh, its fields and the present time, all in deck units: m, years, m/yr and else SI.

    `deck` is the path of a deck or a mesh file, or a deck as a dict. `options` override it as
    --set does, by dotted keys or nested dicts. `backend` is "cpu", "reference", "cuda" or "cuda:N".

    `mesh` is (x, y, triangles), in place of a mesh file, and `fields` are what that file would
    hold, so the deck overrides them.

    With `comm`, every rank makes every call, and arrays hold its slab: see `nodes` and `faces`.
    """

    def __init__(
        self,
        deck: str | os.PathLike[str] | Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        *,
        mesh: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
        fields: Mapping[str, ArrayLike | OnNodes | OnFaces] | None = None,
        comm: "Intracomm | None" = None,
        backend: str | None = None,
    ) -> None:
        if fields and mesh is None:
            raise BadInput("fields are those of mesh=; on any other mesh, set m[name] = values")
        self._handle = handle = Handle(Ranks(comm))
        try:
            with handle.in_use():
                handle.create(deck, options, backend)
                if mesh is not None:
                    self._set_mesh(mesh, fields or {})
                handle.call("setup")
                self.nodes = self._slab(c.NODES)
                """Which of the mesh's nodes this rank's arrays hold: all, without `comm`."""
                self.faces = self._slab(c.FACES)
                """Likewise its triangles."""
                self._counts = tuple(s.stop - s.start for s in (self.nodes, self.faces))
                self._device: int = handle.library.icestream_device(handle.model)
        except BaseException:
            handle.close()
            raise

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and (name not in ("nodes", "faces") or name in vars(self)):
            raise AttributeError(f"m.{name} cannot be set; for a field, write m[{name!r}] = values")
        super().__setattr__(name, value)

    def _set_mesh(self, mesh: object, fields: Mapping[str, object]) -> None:
        handle = self._handle
        with handle.ranks.failing_together():
            xy, triangles = mesh_arrays(mesh)
        handle.call("set_mesh", len(xy), xy.ctypes.data, len(triangles), triangles.ctypes.data)
        for name, values in fields.items():
            with handle.ranks.failing_together():
                given = Given(name, values, device=None)
            array = given.placed(handle.ranks, (len(xy), len(triangles)), c.NODES, in_any_runs=True)
            handle.call("set_field", c.c_text(name), array)

    def _slab(self, at: int) -> slice:
        first, length = c_int64(), c_int64()
        self._handle.call("slab", at, first, length)
        return slice(first.value, first.value + length.value)

    def close(self) -> None:
        """Frees the model's memory. What another thread is computing on it is interrupted."""
        self._handle.close()

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    # ---- The mesh and the time

    @cached_property
    def _mesh(self) -> tuple[Doubles, Doubles, NDArray[np.int64]]:
        xy = np.empty((self._counts[c.NODES], 2))
        triangles = np.empty((self._counts[c.FACES], 3), np.int64)
        with self._handle.in_use():
            self._handle.call("get_mesh", xy.ctypes.data, triangles.ctypes.data)
        return read_only(xy[:, 0].copy()), read_only(xy[:, 1].copy()), read_only(triangles)

    @property
    def x(self) -> Doubles:
        """Of each node [m]."""
        return self._mesh[0]

    @property
    def y(self) -> Doubles:
        """Of each node [m]."""
        return self._mesh[1]

    @property
    def triangles(self) -> NDArray[np.int64]:
        """The three nodes of each face, counted from 0 over all ranks."""
        return self._mesh[2]

    @property
    def time(self) -> float:
        """[yr]"""
        with self._handle.in_use():
            return self._scalar("time")

    @property
    def device(self) -> int | None:
        """The number of the GPU that the model computes on."""
        return None if self._device < 0 else self._device

    # ---- Fields, diagnostics and scalars

    def _describe(self, name: str) -> c.Description:
        if not isinstance(name, str):
            raise UnknownName(f"{name!r} is no name; list(m) gives the names")
        description = c.Description()
        self._handle.call("describe", c.c_text(name), description, refusal=UnknownName)
        return description

    def _scalar(self, name: str) -> float:
        value = c_double()
        self._handle.call("get_scalar_in", c.c_text(name), c.DECK_UNITS, value)
        return value.value

    def describe(self, name: str) -> Variable:
        with self._handle.in_use():
            it = self._describe(name)
        texts = it.name.decode(), it.long_name.decode(), it.deck_unit.decode()
        return Variable(*texts, LOCATIONS[it.at], bool(it.is_settable))

    def __iter__(self) -> Iterator[str]:
        """The names that have values."""
        names = takewhile(bool, map(self._handle.library.icestream_variable_name, count()))
        with self._handle.in_use():
            return iter([n for n in map(bytes.decode, names) if self._describe(n).has_values])

    def __getitem__(self, name: str) -> Any:
        """A read-only copy of a field, or a scalar. Solves first, if it depends on the velocity."""
        values = self.get(name)
        return values if isinstance(values, float) else read_only(values)

    def get(self, name: str, *, device: bool = False, out: Any = None) -> Any:
        """As m[name], but writable: a NumPy array, or CuPy's if `device`, or `out`, which may be on
        the model's GPU."""
        with self._handle.in_use():
            if self._describe(name).at != c.SCALAR:
                return self._fetch("get_field", name, device, out)
            if out is not None:
                raise BadInput(f"{name}: this is a single number; leave out `out`")
            return self._scalar(name)

    def _fetch(self, call: str, name: str, device: bool, out: Any) -> Any:
        handle = self._handle
        at = c.FACES if self._describe(name).at == c.FACES else c.NODES
        length = self._counts[at]
        with handle.ranks.failing_together():
            if out is None and device:
                with _gpu.current(name, self._device):
                    out = _gpu.cupy(f"{name}: give an array on the GPU as `out`").empty(length)
            out = destination(name, np.empty(length) if out is None else out, length, self._device)
        handle.call(call, c.c_text(name), c_array(out, at))
        return out

    def __setitem__(self, name: str, values: Any) -> None:
        """Replaces a field from now on: by a number, or by an array on the host or the model's GPU
        with a value for each node or each face."""
        handle = self._handle
        with handle.in_use():
            usual = self._describe(name).at
            with handle.ranks.failing_together():
                given = Given(name, values, self._device)
            array = given.placed(
                handle.ranks, self._counts, c.FACES if usual == c.FACES else c.NODES
            )
            handle.call("set_field", c.c_text(name), array)

    # ---- Computing

    def solve(self) -> None:
        """Solves for the velocity of the present state, unless that is known. The first time, it
        carries out the deck's inversion, if that has one."""
        with self._handle.in_use():
            self._handle.call("solve")

    def solve_adjoint(self, by_vx: Any, by_vy: Any) -> None:
        """For a cost of the present velocity, from its derivatives by each node's vx and vy."""
        handle = self._handle
        with handle.in_use():
            with handle.ranks.failing_together():
                given = Given("by_vx", by_vx, self._device), Given("by_vy", by_vy, self._device)
            arrays = [it.placed(handle.ranks, self._counts, c.NODES) for it in given]
            handle.call("solve_adjoint", *arrays)

    def gradient(self, name: str, *, device: bool = False, out: Any = None) -> Any:
        """After solve_adjoint(): that cost's derivative by each value of m[name], which is the
        hardness or a field of the friction law. `device` and `out` are as for get()."""
        with self._handle.in_use():
            return self._fetch("get_gradient", name, device, out)

    def advance(self, year: float) -> None:
        """Takes time steps up to this year. After Ctrl-C, another call goes on from `time`."""
        with self._handle.in_use():
            self._handle.call("advance", float(year) * self._scalar("year"))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes the present state as a result, which may be another model's mesh."""
        with self._handle.in_use():
            self._handle.call("write", c.c_text(path))

    def to_xarray(self) -> "Dataset":
        """The present state, under the names that a result has. Needs xarray."""
        from xarray import Dataset

        variables: dict[str, Any] = {"triangles": (("face", "corner"), self.triangles.copy())}
        with self._handle.lock:  # so that all is of one time
            for it in map(self.describe, self):
                if it.name not in ("time", "year"):
                    axes = () if it.location == "scalar" else it.location
                    units = {"units": it.units} if it.units else {}
                    attributes = {"long_name": it.long_name, **units}
                    variables[it.name] = (axes, self.get(it.name), attributes)
            year = self.time
        coordinates = {
            "x": ("node", self.x.copy(), {"units": "m"}),
            "y": ("node", self.y.copy(), {"units": "m"}),
            "year": ((), year, {"units": "yr"}),
        }
        return Dataset(variables, coordinates)
