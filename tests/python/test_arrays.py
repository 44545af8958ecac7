"""Any array gives the right values, or an error that says why not."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from icestream import BadInput, Model, _gpu

FORMS = {
    "float32": lambda a: a.astype(np.float32),
    "int16": lambda a: a.astype(np.int16),
    "big-endian": lambda a: a.astype(">f8"),
    "strided": lambda a: np.repeat(a, 2)[::2],
    "backwards": lambda a: a[::-1].copy()[::-1],
    "unaligned": lambda a: np.frombuffer(b" " + a.tobytes(), offset=1),
    "nothing masked": np.ma.masked_invalid,
    "list": list,
}


def test_forms_of_array(model):
    for shift, (name, form) in enumerate(FORMS.items()):
        values = 300.0 + shift + np.arange(len(model.x))
        model["thickness"] = form(values)
        assert_array_equal(model["thickness"], values, name)
    for number in (250, np.float32(251), np.array(252)):
        model["thickness"] = number
        assert set(model["thickness"]) == {float(number)}


def test_masked_entries_are_gaps(model):
    values = np.ma.masked_array(np.full(len(model.x), 400), model.x > 0)
    with pytest.raises(BadInput, match="thickness"):
        model["thickness"] = values
    model["fixed_thickness"] = values
    assert_array_equal(np.isnan(model["fixed_thickness"]), values.mask)


def test_refused_values_change_nothing(model):
    ones = np.ones(len(model.x))
    for cause, values in [
        ("560 values, but the mesh has 561 nodes and 1,000 faces", ones[1:]),
        ("1 values", [1.0]),
        ("shape", ones.reshape(11, 51)),
        ("real numbers", ones * 1j),
        ("real numbers", "400"),
        ("real numbers", None),
        ("no array", [[1], [1, 2]]),
        ("thickness", -ones),
    ]:
        with pytest.raises(BadInput, match=cause):
            model["thickness"] = values
    assert set(model["thickness"]) == {400}


def test_a_change_to_a_copy_is_not_lost_silently(model):
    with pytest.raises(ValueError, match="read-only"):
        model["thickness"][3] = 1
    with pytest.raises(ValueError, match="read-only"):
        model["thickness"] *= 2
    with pytest.raises(ValueError, match="read-only"):
        model.x[3] = 1
    model.get("thickness")[3] = 1
    assert set(model["thickness"]) == {400}


def test_out(model):
    count = len(model.x)
    out = np.zeros(count)
    assert model.get("thickness", out=out) is out
    assert set(out) == {400}
    unfit = [out[1:], out.astype("f4"), out.astype(">f8"), np.zeros(2 * count)[::2], list(out)]
    for out in [*unfit, model["bed"], np.ma.masked_all(count)]:
        with pytest.raises(BadInput, match="561 float64"):
            model.get("thickness", out=out)


def test_a_model_on_the_cpu_refuses_the_gpus_arrays(model):
    class OnGpu:
        __cuda_array_interface__ = None

    with pytest.raises(BadInput, match="computes on the CPU"):
        model["thickness"] = OnGpu()
    with pytest.raises(BadInput, match="computes on the CPU"):
        model.get("thickness", device=True)


@pytest.mark.parametrize(
    ("cause", "mesh"),
    [
        ("x, y, triangles", "mesh.nc"),
        ("shape", ([0, 1, 0], [0, 0], [[0, 1, 2]])),
        ("row of three", ([0, 1, 0], [0, 0, 1], [[0], [1], [2]])),
        ("whole numbers", ([0, 1, 0], [0, 0, 1], [[0, 1, 1.5]])),
        ("3", ([0, 1e3, 0], [0, 0, 1e3], [[1, 2, 3]])),
    ],
)
def test_bad_meshes(cause, mesh):
    deck = {"geometry": {"bed": -2000, "thickness": 400}, "rheology.hardness": 1e8}
    with pytest.raises(BadInput, match=cause):
        Model(deck, mesh=mesh)


def test_a_gpus_array_is_located_and_awaited(monkeypatch):
    """With a stand-in for the driver. test_cupy.py has the real one."""
    calls = {}

    def cuda(name, *arguments):
        calls[name] = arguments
        if name == "cuPointerGetAttribute":
            arguments[0]._obj.value = 1

    monkeypatch.setattr(_gpu, "cuda", cuda)
    interface = {"data": (256, False), "shape": (5,), "typestr": "<f8", "version": 3, "stream": 77}
    array = SimpleNamespace(__cuda_array_interface__=interface)
    assert _gpu.doubles("bed", array, device=1) is array
    assert calls["cuStreamSynchronize"][0].value == 77
    calls.clear()
    with pytest.raises(BadInput, match="on GPU 1, but the model on GPU 0"):
        _gpu.doubles("bed", array, device=0)
    assert list(calls)[-2:] == ["cuCtxPopCurrent_v2", "cuDevicePrimaryCtxRelease_v2"]
