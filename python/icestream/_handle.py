"""One model of the library, with a context of its own: its life, its lock and its errors."""

import os
import threading
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_void_p
from typing import Any

from . import _library as c
from ._callbacks import Callbacks
from ._options import option_text
from ._ranks import Ranks
from .errors import BadInput, Error, NotConverged, SystemFault

ERRORS = {kind.status: kind for kind in (BadInput, NotConverged, SystemFault)}


def destroy(model: c_void_p, context: c_void_p, ranks: Ranks, _kept_alive: Callbacks) -> None:
    c.load().icestream_model_destroy(model)
    c.load().icestream_context_destroy(context)
    ranks.free()


class Handle:
    def __init__(self, ranks: Ranks) -> None:
        self.library, self.ranks = c.load(), ranks
        self.model, self.context = c_void_p(), c_void_p()
        self.callbacks = Callbacks()
        self.lock = threading.RLock()
        self.is_busy = False
        self.destroy = weakref.finalize(
            self, destroy, self.model, self.context, ranks, self.callbacks
        )
        self.destroy.atexit = False  # a daemon thread may still be inside the library

    def create(
        self,
        deck: str | os.PathLike[str] | Mapping[str, Any] | None,
        options: Mapping[str, Any] | None,
        backend: str | None,
    ) -> None:
        library, comm = self.library, self.ranks.comm
        path = None if deck is None or isinstance(deck, Mapping) else c.c_text(deck)
        chosen = None if backend is None else c.c_text(backend)
        if comm is None:
            self.check(library.icestream_context_create(chosen, self.context))
        else:
            self.check(library.icestream_context_create_fortran(comm.py2f(), chosen, self.context))
        library.icestream_set_log(self.context, self.callbacks.log, None)
        library.icestream_set_interrupt(self.context, self.callbacks.is_due, None)
        self.check(library.icestream_model_create(self.context, path, self.model))
        for layer in (deck if isinstance(deck, Mapping) else {}, options or {}):
            for key, value in layer.items():
                self.call("set_option", c.c_text(key), c.c_text(option_text(key, value)))

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Surrounds every use of the model. Other threads wait."""
        with self.lock:
            self.refuse_if_busy()
            self.refuse_if_closed()
            with self.callbacks.keeping_exceptions():
                self.is_busy = True
                try:
                    yield
                finally:
                    self.is_busy = False

    def close(self) -> None:
        """Interrupts what another thread has begun, rather than wait for its end."""
        self.callbacks.closing.set()
        with self.lock:
            if not self.is_busy:  # else a handler inside this thread's call asks, and that stops
                with self.callbacks.keeping_exceptions():
                    self.destroy()

    def refuse_if_busy(self) -> None:
        if self.is_busy:
            raise BadInput(
                "a handler of signals, warnings or logging has used the model in the middle of a "
                "call; have it set a flag or raise an exception"
            )

    def refuse_if_closed(self) -> None:
        if self.callbacks.closing.is_set():
            raise BadInput("the model is closed; use it only inside its `with`, or before close()")

    def call(self, name: str, *arguments: object, refusal: type[Error] | None = None) -> None:
        """Calls icestream_NAME on the model."""
        self.check(getattr(self.library, f"icestream_{name}")(self.model, *arguments), refusal)

    def last_error(self) -> str:
        message: bytes = self.library.icestream_error(self.context)
        return message.decode(errors="replace")

    def check(self, status: int, refusal: type[Error] | None = None) -> None:
        if status and status != c.INTERRUPTED:
            self.callbacks.raised.append((refusal or ERRORS[status])(self.last_error()))
        self.callbacks.raise_kept()
        if status:
            self.refuse_if_closed()
            raise KeyboardInterrupt("another rank was interrupted")
