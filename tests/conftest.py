"""Fixtures for the whole-run tests, each of which runs in an empty folder of its own."""

import subprocess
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


@pytest.fixture(params=["pt", "multilevel"])
def method(request):
    """Each value of solver.method that names a solver."""
    return request.param


@pytest.fixture
def classic(empty_folder):
    """Skips the test if icestream was built without netCDF-C."""
    Path("empty.nc").write_bytes(b"CDF\x01" + bytes(28))
    Path("empty.yaml").write_text("mesh.raster.mask: {file: empty.nc, variable: v}")
    if "built without netCDF-C" in icestream("check", "empty.yaml", status=2).stderr:
        pytest.skip("icestream was built without netCDF-C")


@pytest.fixture
def small_disk(empty_folder):
    disk = Path("disk").resolve()
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("mounting a small file system is not allowed")
    yield disk
    subprocess.run(["umount", disk], check=True)


def folder_contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def refusal():
    """Runs icestream, which must fail with one message and change no file. Returns the message."""

    def refuse(*arguments, status=2, **options):
        before = folder_contents()
        lines = icestream(*arguments, status=status, **options).stderr.splitlines()
        assert folder_contents() == before
        assert len(lines) == 1
        assert lines[0].startswith("error: ")
        return lines[0]

    return refuse
