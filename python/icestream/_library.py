"""libicestream as ctypes sees it. This file follows include/icestream.h."""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from functools import cache
from importlib.resources import files
from typing import Any

from .errors import BadInput, SystemFault

INTERRUPTED = 75
LOG_WARNING, LOG_INFO, LOG_PROGRESS = range(3)
NODES, FACES, SCALAR = range(3)
HOST, DEVICE = range(2)
SI, DECK_UNITS = range(2)

Log = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
Interrupt = CFUNCTYPE(c_int, c_void_p)


class Array(ctypes.Structure):
    _fields_ = (
        ("values", c_void_p),
        ("count", c_int64),
        ("at", c_int),
        ("memory", c_int),
        ("units", c_int),
    )


class Description(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("long_name", c_char_p),
        ("deck_unit", c_char_p),
        ("deck_unit_in_si", c_double),
        ("at", c_int),
        ("is_settable", c_int),
        ("has_values", c_int),
    )


class Setting(ctypes.Structure):
    _fields_ = (("key", c_char_p), ("value", c_char_p))


class Member(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("status", c_char_p),
        ("message", c_char_p),
        ("result", c_char_p),
        ("log", c_char_p),
        ("settings", POINTER(Setting)),
        ("n_settings", c_int),
        ("is_skipped", c_int),
    )


# The result, and then the parameters.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "context_create": (c_int, c_char_p, POINTER(c_void_p)),
    "context_create_fortran": (c_int, c_int, c_char_p, POINTER(c_void_p)),
    "context_destroy": (None, c_void_p),
    "error": (c_char_p, c_void_p),
    "set_log": (None, c_void_p, Log, c_void_p),
    "set_interrupt": (None, c_void_p, Interrupt, c_void_p),
    "model_create": (c_int, c_void_p, c_char_p, POINTER(c_void_p)),
    "model_destroy": (None, c_void_p),
    "set_option": (c_int, c_void_p, c_char_p, c_char_p),
    "set_mesh": (c_int, c_void_p, c_int64, c_void_p, c_int64, c_void_p),
    "setup": (c_int, c_void_p),
    "slab": (c_int, c_void_p, c_int, POINTER(c_int64), POINTER(c_int64)),
    "get_mesh": (c_int, c_void_p, c_void_p, c_void_p),
    "set_field": (c_int, c_void_p, c_char_p, Array),
    "get_field": (c_int, c_void_p, c_char_p, Array),
    "get_scalar_in": (c_int, c_void_p, c_char_p, c_int, POINTER(c_double)),
    "describe": (c_int, c_void_p, c_char_p, POINTER(Description)),
    "variable_name": (c_char_p, c_int),
    "device": (c_int, c_void_p),
    "solve": (c_int, c_void_p),
    "solve_adjoint": (c_int, c_void_p, Array, Array),
    "get_gradient": (c_int, c_void_p, c_char_p, Array),
    "advance": (c_int, c_void_p, c_double),
    "write": (c_int, c_void_p, c_char_p),
    "run_ensemble": (c_int, c_void_p, c_char_p),
    "member_count": (c_int, c_void_p),
    "get_member": (c_int, c_void_p, c_int, POINTER(Member)),
}


@cache
def load() -> ctypes.CDLL:
    path = os.environ.get("ICESTREAM_LIBRARY") or str(files("icestream") / "libicestream.so")
    try:
        # Its symbols stay local, or its HDF5 would stand in for those of h5py and netCDF4.
        library = ctypes.CDLL(os.path.abspath(path), ctypes.RTLD_LOCAL)
        for name, (result, *parameters) in SIGNATURES.items():
            function = getattr(library, f"icestream_{name}")
            function.restype, function.argtypes = result, parameters
    except (OSError, AttributeError) as error:
        raise SystemFault(
            f"cannot load libicestream: {error}; install icestream with pip on this machine, or "
            "set ICESTREAM_LIBRARY to the libicestream.so of a build"
        ) from None
    return library


def c_text(text: str | os.PathLike[str]) -> bytes:
    """A file name that is not UTF-8 gets its own bytes back."""
    encoded = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise BadInput(f"{text!r} holds a null character; remove it")
    return encoded
