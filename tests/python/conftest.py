"""The package of the checkout, on the library beside the program or in ICESTREAM_LIBRARY."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROGRAM, ROOT, SANITIZED, environment

import icestream

os.environ.setdefault("ICESTREAM_LIBRARY", str(PROGRAM.with_name("libicestream.so")))
os.environ["ICESTREAM_LIBRARY"] = os.path.abspath(os.environ["ICESTREAM_LIBRARY"])


@pytest.fixture(autouse=True)
def plain_build():
    if SANITIZED:
        pytest.skip("Python cannot load a library that has AddressSanitizer")


@pytest.fixture
def model(shelf):
    with icestream.Model(shelf, backend="cpu") as model:
        yield model


@pytest.fixture
def script():
    """Runs Python code in processes of its own, and returns what it printed."""

    def run(code, ranks=1):
        Path("script.py").write_text(code)
        launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
        words = [*launcher, sys.executable, *(["-m", "mpi4py"] if launcher else []), "script.py"]
        variables = environment() | {
            "PYTHONPATH": os.pathsep.join([str(ROOT / "python"), *sys.path])
        }
        done = subprocess.run(
            words, env=variables, capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Exception ignored" not in done.stderr, done.stderr
        return done.stdout

    return run


@pytest.fixture
def handle():
    """Sets a signal's handler for one test."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGUSR1)}
    yield signal.signal
    for number, handler in before.items():
        signal.signal(number, handler)
