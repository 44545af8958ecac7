"""The Python code that runs inside a call of the library: logging, warnings and signal handlers.

ctypes prints an exception that leaves a callback, and carries on. So exceptions are kept here,
interrupt the call, and are raised once it has returned.
"""

import inspect
import logging
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise

from . import _library as c
from .errors import InputWarning

SIGNALS = signal.valid_signals()

logger = logging.getLogger("icestream")


def warn_caller(text: str) -> None:
    """Blames the first line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, InputWarning, stacklevel=level)


def report(_data: object, level: int, message: bytes) -> None:
    text = message.decode(errors="replace")
    if level == c.LOG_WARNING:
        warn_caller(text)
    elif text:
        logger.log(logging.INFO if level == c.LOG_INFO else logging.DEBUG, "%s", text)


def keeping(raised: list[BaseException], function: Callable[..., object], *given: object) -> None:
    try:
        function(*given)
    except BaseException as exception:
        raised.append(exception)


class Callbacks:
    def __init__(self) -> None:
        raised: list[BaseException] = []
        closing = threading.Event()
        self.raised, self.closing = raised, closing
        self.log = c.Log(partial(keeping, raised, report))
        self.is_due = c.Interrupt(lambda _data: bool(raised) or closing.is_set())

    @contextmanager
    def keeping_exceptions(self) -> Iterator[None]:
        """A signal's handler runs at any line of the main thread, even before a callback's `try`,
        so the handlers themselves are wrapped."""
        try:
            with ExitStack() as undo:
                if threading.current_thread() is threading.main_thread():
                    for number in SIGNALS:
                        if callable(handler := signal.getsignal(number)):
                            wrapper = partial(keeping, self.raised, handler)
                            undo.callback(restore, number, wrapper, handler)
                            signal.signal(number, wrapper)
                yield
        finally:
            self.raise_kept()

    def raise_kept(self) -> None:
        """The first is raised, with any later ones in its traceback."""
        if self.raised:
            for earlier, later in pairwise(self.raised):
                earlier.__context__ = later
            try:
                raise self.raised[0]
            finally:
                self.raised.clear()


def restore(number: int, wrapper: object, handler: Callable[..., object]) -> None:
    if signal.getsignal(number) is wrapper:  # a handler may have installed another
        signal.signal(number, handler)
