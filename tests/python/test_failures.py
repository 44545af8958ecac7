"""Errors, messages, Ctrl-C, threads, and the life of a model."""

import logging
import os
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal
from support import QUICKSTART
from support import icestream as command

import icestream
from icestream import BadInput, Model

FOREVER = 1e4  # [yr]
SMALL_STEPS = {"time.max_step": 0.01}
WITH_AN_ICEBERG = {
    "geometry.thickness": "abs(x - 80e3) < 5e3 ? 0 : 400",
    "boundaries.south.type": "front",
    "boundaries.north.type": "front",
}


@pytest.mark.parametrize(
    ("kind", "sets"),
    [
        (BadInput, {"rheology.hardnes": 1}),
        (BadInput, {"geometry.thickness": -1}),
        (icestream.NotConverged, {"solver.max_iterations": 1}),
    ],
)
def test_errors_have_the_commands_message(shelf, kind, sets):
    with pytest.raises(kind) as caught, Model(shelf, sets) as m:
        m.solve()
    assert isinstance(caught.value, icestream.Error)
    said = command("run", shelf, sets=sets, status=kind.status).stderr
    assert str(caught.value).partition(";")[0] in said


def test_what_a_deck_cannot_hold(shelf):
    for value in (None, 1j, {1, 2}, "a\0b"):
        with pytest.raises(BadInput):
            Model(shelf, {"title": value})
    with pytest.raises(BadInput, match="mesh="):
        Model(shelf, fields={"thickness": 1})
    with pytest.raises(BadInput, match="no back end"):
        Model(shelf, backend="gpu")


def test_names(model):
    with pytest.raises(KeyError, match="thickness") as caught:
        model["thicknes"]
    assert isinstance(caught.value, BadInput)
    assert str(caught.value) == caught.value.args[0]
    with pytest.raises(KeyError):
        model["thicknes"] = 1
    with pytest.raises(BadInput, match="ice_volume"):
        model["ice_volume"] = 1
    assert "thickness" in model
    assert "friction_coulomb" not in model
    assert model["ice_volume"] == pytest.approx(100e3 * 20e3 * 400)
    assert all(model[name] is not None for name in model)


def test_a_missing_library_is_named(script, monkeypatch, model):
    model.write("out.nc")
    monkeypatch.setenv("ICESTREAM_LIBRARY", "absent.so")
    said = script(
        "import icestream\n"
        "icestream.plot('out.nc', dpi=20)\n"
        "try: icestream.Model('shelf.yaml')\n"
        "except icestream.SystemFault as error: print(error)"
    )
    assert "absent.so" in said and "ICESTREAM_LIBRARY" in said
    assert Path("out.png").exists()


def test_warnings_and_messages(shelf, caplog, capfd):
    caplog.set_level(logging.INFO, "icestream")
    with pytest.warns(icestream.InputWarning) as caught, Model(shelf, WITH_AN_ICEBERG) as m:
        m.solve()
    assert caught[0].filename == __file__
    assert "vertices" in caplog.text
    assert capfd.readouterr() == ("", "")


def test_an_exception_in_a_callback_is_raised(shelf):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(icestream.InputWarning), Model(shelf, WITH_AN_ICEBERG) as m:
            m.solve()


def advance_until_signal(model, number):
    """The signal comes from another thread, once this one is inside the library."""

    def send():
        while not ended.wait(0.02):
            if model._handle.is_busy:
                return os.kill(os.getpid(), number)

    ended = threading.Event()
    sender = threading.Thread(target=send)
    sender.start()
    try:
        model.advance(FOREVER)
    finally:
        ended.set()
        sender.join()


def test_ctrl_c_leaves_the_model_usable(shelf, backend, handle):
    handle(signal.SIGINT, signal.default_int_handler)
    with (
        Model(shelf, SMALL_STEPS, backend=backend) as m,
        Model(shelf, SMALL_STEPS, backend=backend) as calm,
    ):
        for _ in range(5):
            with pytest.raises(KeyboardInterrupt):
                advance_until_signal(m, signal.SIGINT)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        end = m.time + 0.1
        m.advance(end)
        calm.advance(end)
        assert m["thickness"] == pytest.approx(calm["thickness"], rel=1e-4)


def test_a_handler_may_raise_or_close_but_not_use_the_model(shelf, handle):
    model = Model(shelf, SMALL_STEPS)
    handle(signal.SIGUSR1, lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        advance_until_signal(model, signal.SIGUSR1)
    handle(signal.SIGUSR1, lambda *_: model.write("out.nc"))
    with pytest.raises(BadInput, match="middle of a call"):
        advance_until_signal(model, signal.SIGUSR1)
    handle(signal.SIGUSR1, lambda *_: model.close())
    with pytest.raises(BadInput, match="closed"):
        advance_until_signal(model, signal.SIGUSR1)


def test_a_closed_model_refuses(model):
    model.close()
    model.close()
    uses = [model.solve, lambda: model["vx"], lambda: model.time, lambda: list(model)]
    for use in [*uses, lambda: model.x, lambda: model.write("out.nc"), lambda: model.advance(1)]:
        with pytest.raises(BadInput, match="closed"):
            use()


def test_closing_interrupts_another_thread(shelf):
    model = Model(shelf, SMALL_STEPS)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(model.advance, FOREVER)
        while not (model._handle.is_busy or running.done()):
            time.sleep(0.001)
        model.close()
        with pytest.raises(BadInput, match="closed"):
            running.result()


def test_threads_with_models_of_their_own_or_one_in_common(backend):
    def make():
        return Model(QUICKSTART, {"mesh.rectangle.spacing": "5 km"}, backend=backend)

    def run(model, name):
        model.advance(1)
        model.write(f"{name}.nc")
        return model["vx"]

    with make() as alone, make() as common, ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(run, common, name) for name in "ab"]
        runs += [pool.submit(lambda name: run(make(), name), name) for name in "cd"]
        for done in runs:
            assert_array_equal(done.result(), run(alone, "e"))


LEAKS = """
import ctypes, gc, os
import icestream

class Heap(ctypes.Structure):
    _fields_ = [(f"n{i}", ctypes.c_size_t) for i in range(10)]

libc = ctypes.CDLL(None)
libc.mallinfo2.restype = Heap

def in_use():
    heap = libc.mallinfo2()
    return heap.n4 + heap.n7, [len(os.listdir(f"/proc/self/{part}")) for part in ("fd", "task")]

def live(i):
    try:
        m = icestream.Model("shelf.yaml", {"mesh.rectangle.spacing": "20 km"}, backend="cpu")
        m["hardness"] = 1.8e8 + m.x
        m.solve()
        if i % 10 == 0:
            m.advance(0.1)
            m.write("out.nc")
        if i % 2:
            m.close()
        icestream.Model("shelf.yaml", {"mesh.rectangle.spacing": "20 km", "geometry.thickness": -1})
    except icestream.BadInput as error:
        assert "thickness" in str(error)

gc.disable()  # a model that is dropped must go at once
for i in range(100):
    live(i)
heap, others = in_use()
for i in range(1000):
    live(i)
print(in_use()[0] - heap, in_use()[1] == others)
"""


def test_a_thousand_models_leak_nothing(shelf, script):
    grown, are_others_same = script(LEAKS).split()
    assert int(grown) < 16_000  # the least that malloc hands out is 32 bytes
    assert are_others_same == "True"
