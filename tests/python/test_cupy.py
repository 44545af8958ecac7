"""Arrays that stay on the GPU."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from icestream import BadInput, Model

cupy = pytest.importorskip("cupy")

# Writes only after some tenths of a second, so a call that does not wait finds the old values.
SLOW_FILL = """
extern "C" __global__ void slow_fill(double *values, int count, double value) {
  for (const long long began = clock64(); clock64() - began < 400000000;) {}
  for (int i = 0; i < count; i++) values[i] = value;
}"""


class Foreign:
    """Another library's array."""

    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


@pytest.fixture
def model(gpu, shelf):
    with Model(shelf, backend="cuda") as model:
        yield model


def slow_fill(array, value):
    kernel = cupy.RawKernel(SLOW_FILL, "slow_fill")
    kernel((1,), (1,), (array, np.int32(array.size), np.float64(value)))


def test_the_device_gives_the_hosts_bits(model, shelf):
    with Model(shelf, backend="cuda") as host:
        for year in (1, 2):
            melt = model.get("thickness", device=True) / 128
            assert isinstance(melt, cupy.ndarray)
            model["basal_melt"], host["basal_melt"] = melt, host["thickness"] / 128
            model.advance(year)
            host.advance(year)
        out = cupy.zeros(len(model.x))
        assert model.get("vx", out=out) is out
        assert_array_equal(out.get(), host["vx"])
        hardness = 1e8 + np.arange(len(model.triangles))
        model["hardness"], host["hardness"] = cupy.asarray(hardness), hardness
        assert_array_equal(model.get("hardness", device=True).get(), hardness)
        assert_array_equal(model["vx"], host["vx"])


def test_forms_of_array(model):
    forms = [
        lambda a: a.astype(np.float32),
        lambda a: a.astype(np.int32),
        lambda a: cupy.repeat(a, 2)[::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: Foreign(a.astype(np.float32)),
    ]
    for shift, form in enumerate(forms):
        values = 300.0 + shift + cupy.arange(len(model.x))
        model["thickness"] = form(values)
        assert_array_equal(model["thickness"], values.get())
    model["thickness"] = values.min()
    assert set(model["thickness"]) == {304}


def test_refusals(model):
    ones = cupy.ones(len(model.x))
    for cause, values in [
        ("560 values", ones[1:]),
        ("shape", ones.reshape(11, 51)),
        ("real numbers", ones * 1j),
        ("mask", Foreign(ones, mask=ones > 0)),
        ("thickness", -ones),
    ]:
        with pytest.raises(BadInput, match=cause):
            model["thickness"] = values
    for out in (ones[1:], ones.astype(np.float32), cupy.repeat(ones, 2)[::2]):
        with pytest.raises(BadInput, match="561 float64"):
            model.get("thickness", out=out)
    assert set(model["thickness"]) == {400}


@pytest.mark.parametrize("changes", [{}, {"version": 2, "stream": None}], ids=["3", "2"])
def test_queued_work_is_waited_for(model, changes):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        values = cupy.full(len(model.x), 100.0)
        slow_fill(values, 350)
        model["thickness"] = Foreign(values, **changes)
        slow_fill(values, 1)
        model.get("thickness", out=Foreign(values, **changes))
        stream.synchronize()
    assert set(values.get()) == {350}


def test_another_gpus_array_is_refused(model):
    if cupy.cuda.runtime.getDeviceCount() < 2:
        pytest.skip("there is only one GPU")
    other = 1 if model.device == 0 else 0
    with cupy.cuda.Device(other):
        with pytest.raises(BadInput, match=f"on GPU {other}"):
            model["thickness"] = cupy.ones(len(model.x))
        assert model.get("thickness", device=True).device.id == model.device
        assert cupy.cuda.Device().id == other


def test_models_give_the_gpus_memory_back(gpu, shelf):
    """CUDA tells only what is free on the whole GPU, so no other process may be using it."""

    def free_after(count):
        for _ in range(count):
            with Model(shelf, backend="cuda") as m:
                m.advance(0.1)
        return cupy.cuda.runtime.memGetInfo()[0]

    assert free_after(10) - free_after(100) <= 2 << 20
