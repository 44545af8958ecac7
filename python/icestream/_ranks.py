"""The ranks that share a model. A refusal on one must reach all, or the others would wait."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_int
from typing import TYPE_CHECKING, TypeVar

from ._library import load
from .errors import BadInput, Error

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

T = TypeVar("T")


def is_running() -> bool:
    """Asks the MPI that the library is linked to, which need not be mpi4py's."""
    started, stopped = c_int(), c_int()
    load().MPI_Initialized(byref(started))
    load().MPI_Finalized(byref(stopped))
    return bool(started) and not stopped


class Ranks:
    def __init__(self, comm: "Intracomm | None") -> None:
        self.comm: Intracomm | None = None
        if comm is None:
            return
        if not hasattr(comm, "py2f"):
            raise BadInput(f"comm is {comm!r}; give a communicator of mpi4py")
        if not is_running():
            raise BadInput(
                "the MPI that icestream was built with is not running; if mpi4py has another, "
                "build it anew: pip install --force-reinstall --no-binary mpi4py mpi4py"
            )
        if not comm:
            raise BadInput("comm is MPI.COMM_NULL; make the model only on the ranks of the ice")
        self.comm = comm.Dup()  # the caller may free the original

    def free(self) -> None:
        if self.comm is not None and is_running():
            self.comm.Free()

    def gather(self, value: T) -> list[T]:
        if self.comm is None:
            return [value]
        if not is_running():
            raise BadInput("MPI has been finalised; finish with the models before that")
        return list(self.comm.allgather(value))

    @contextmanager
    def failing_together(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            self.gather(error)
            raise
        for other in self.gather(None):
            if other is not None:
                raise other
