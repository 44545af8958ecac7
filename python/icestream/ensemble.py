"""The members of an ensemble, run by the library as the command runs them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _library as c
from ._callbacks import warn_caller
from ._handle import Handle
from ._ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

__all__ = ["Member", "run_ensemble"]


@dataclass(frozen=True)
class Member:
    """How a member of an ensemble ended."""

    name: str
    status: Literal["done", "not_converged", "bad_input", "failed", "stopped", "waiting"]
    message: str | None
    """Why it is not done."""
    result: Path | None
    """None unless it is done."""
    log: Path | None
    skipped: bool
    """Whether it had ended before this call."""
    settings: dict[str, str]
    """Its cells of the table that are not empty, by their keys."""


def member_of(handle: Handle, index: int) -> Member:
    found = c.Member()
    handle.call("get_member", index, found)
    settings = found.settings[: found.n_settings]
    return Member(
        name=found.name.decode(),
        status=found.status.decode(),
        message=found.message and found.message.decode(errors="replace"),
        result=found.result and Path(os.fsdecode(found.result)),
        log=found.log and Path(os.fsdecode(found.log)),
        skipped=bool(found.is_skipped),
        settings={setting.key.decode(): setting.value.decode() for setting in settings},
    )


def run_ensemble(
    deck: str | os.PathLike[str] | Mapping[str, Any],
    options: Mapping[str, Any] | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    comm: "Intracomm | None" = None,
    backend: str | None = None,
) -> list[Member]:
    """Runs a member for each row of the deck's `ensemble.table`, as `icestream run` does, and
    returns them in that order. The arguments are those of a Model, and `output` is -o.

    A member that fails draws a warning, and so does a stop at the wall limit. Ctrl-C saves those
    that run. The same call then goes on, and skips the members that are done.
    """
    handle = Handle(Ranks(comm))
    try:
        with handle.in_use():
            handle.create(deck, options, backend)
            path = None if output is None else c.c_text(output)
            status = handle.library.icestream_run_ensemble(handle.model, path)
            count = handle.library.icestream_member_count(handle.model)
            handle.check(0 if count else status)
            if status == c.INTERRUPTED:
                warn_caller(handle.last_error())
            return [member_of(handle, index) for index in range(count)]
    finally:
        handle.close()
