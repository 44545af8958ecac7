"""Arrays in a GPU's memory, by the CUDA Array Interface. Only conversions need CuPy."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_int, c_void_p
from functools import cache
from typing import Any

import numpy as np

from .errors import BadInput, SystemFault

CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9


@cache
def driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def cuda(name: str, *arguments: object) -> None:
    if status := getattr(driver(), name)(*arguments):
        raise SystemFault(
            f"{name} failed with CUDA's error {status}; check the array, and the kernels that "
            "ran before"
        )


def holds(values: object) -> bool:
    return hasattr(values, "__cuda_array_interface__")


@contextmanager
def current(name: str, device: int) -> Iterator[None]:
    """Makes the model's GPU this thread's for a while, as the rest of this file needs."""
    if device < 0:
        raise BadInput(
            f"{name}: the model computes on the CPU, so its arrays cannot be on a GPU; use "
            'NumPy\'s, or backend="cuda"'
        )
    handle, context = c_int(), c_void_p()
    cuda("cuDeviceGet", byref(handle), device)
    with ExitStack() as undo:
        cuda("cuDevicePrimaryCtxRetain", byref(context), handle)
        undo.callback(cuda, "cuDevicePrimaryCtxRelease_v2", handle)
        cuda("cuCtxPushCurrent_v2", context)
        undo.callback(cuda, "cuCtxPopCurrent_v2", byref(context))
        yield


def cupy(purpose: str) -> Any:
    try:
        import cupy
    except ImportError:
        raise BadInput(f"{purpose}, or install CuPy") from None
    return cupy


def finished(name: str, values: Any, device: int) -> dict[str, Any]:
    """The array's interface, once the work that is queued on it is done."""
    interface: dict[str, Any] = values.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise BadInput(f"{name}: the array on the GPU has a mask; fill its gaps")
    if address := interface["data"][0]:
        owner = c_int()
        attribute = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
        cuda("cuPointerGetAttribute", byref(owner), attribute, c_void_p(address))
        if owner.value != device:
            raise BadInput(
                f"{name}: the array is on GPU {owner.value}, but the model on GPU {device}; move "
                f'it, or give backend="cuda:{owner.value}"'
            )
    if interface["version"] < 3:  # which does not say what stream is at work
        cuda("cuCtxSynchronize")
    elif interface.get("stream") is not None:
        cuda("cuStreamSynchronize", c_void_p(interface["stream"]))
    return interface


def is_plain(interface: dict[str, Any]) -> bool:
    """Whether it is a run of doubles, as the library takes them."""
    strides = tuple(interface.get("strides") or (8,))
    return np.dtype(interface["typestr"]) == np.float64 and strides == (8,)


def doubles(name: str, values: Any, device: int) -> Any:
    """The array, or a copy on the same GPU, that the library can read at once."""
    with current(name, device):
        interface = finished(name, values, device)
        if (kind := np.dtype(interface["typestr"])).kind not in "biuf":
            raise BadInput(f"{name}: the array holds {kind}; give real numbers")
        if not is_plain(interface):
            module = cupy(f"{name}: make the array on the GPU contiguous and of float64")
            values = module.asarray(values).astype(np.float64, order="C")
            finished(name, values, device)
        return values
