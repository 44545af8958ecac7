"""Fixtures for the whole-run tests, each of which runs in an empty folder of its own."""

from pathlib import Path

import pytest
from support import QUICKSTART, SHELF, icestream


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shelf(empty_folder):
    """The deck of a floating slab, fed from the west between free-slip walls."""
    path = Path("shelf.yaml")
    path.write_text(SHELF)
    return path


@pytest.fixture(scope="session")
def gpu():
    """Skips the test where the cuda back end cannot run."""
    done = icestream("check", QUICKSTART, "--backend", "cuda", status=None)
    if done.returncode == 4:
        pytest.skip(done.stderr.strip())


@pytest.fixture(params=["reference", "cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture(params=["pt"])
def method(request):
    """Each value of solver.method that names a solver."""
    return request.param
