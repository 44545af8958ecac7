"""What the library shows to a program, and what it could do to the process that it lives in."""

import re
import shutil
import subprocess

import pytest
from support import PROGRAM, ROOT, SANITIZED

BUILD = PROGRAM.parent
pytestmark = pytest.mark.skipif(not shutil.which("objdump"), reason="binutils are absent")

PRINTING = "printf vprintf fprintf vfprintf dprintf puts putchar perror stdout stderr"
ENDING = "exit _exit _Exit quick_exit abort raise atexit __assert_fail H5dont_atexit H5close"
SETTINGS = "signal sigaction setenv putenv unsetenv setlocale umask chdir setrlimit"
HIDDEN_STATE = "strtok rand srand localtime gmtime ctime asctime lgamma tmpnam"
MPI = "MPI_Init MPI_Init_thread MPI_Finalize MPI_Abort ompi_mpi_comm_world"
FORBIDDEN = set(f"{PRINTING} {ENDING} {SETTINGS} {HIDDEN_STATE} {MPI}".split())


def symbols(*paths):
    """The section and name of each."""
    table = subprocess.run(["objdump", "-tC", *paths], capture_output=True, text=True, check=True)
    return set(re.findall(r" (\S+)\t\w+ +(?:\.hidden )?([^.\s].*)", table.stdout))


def writable(found):
    """Without what nvcc and the toolkit's headers add."""
    return {
        name
        for section, name in found
        if re.match(r"\.t?bss|\.t?data(?!\.rel\.ro)|\*COM\*", section)
        and not re.search(
            r"__nv|__cuda|__device_stub|__fat|DW\.ref|(?i:nvtx)|(cub|thrust|std)::", name
        )
    }


def forbidden(found):
    called = {re.sub(r"^__(\w+)_chk$", r"\1", name) for at, name in found if at == "*UND*"}
    return called & FORBIDDEN


@pytest.fixture(scope="module")
def ours():
    """Those of our objects. The shared library has the CUDA runtime's too."""
    archives = [path for top in ("src", "kernels") for path in BUILD.glob(f"{top}/*/libice_*.a")]
    if SANITIZED or not archives:
        pytest.skip("this is not the folder of a plain build")
    interface = list(BUILD.glob("src/api/**/*.o"))
    assert interface
    apart = ("libice_launch.a", "libice_cuda.a")
    found = symbols(*interface, *(archive for archive in archives if archive.name not in apart))
    # nvcc unregisters kernels at exit, and makes host stubs of device functions that would exit.
    by_nvcc = {("*UND*", "atexit"), ("*UND*", "exit")}
    return found | (symbols(BUILD / "kernels/cuda/libice_cuda.a") - by_nvcc)


def test_exports_are_the_calls_of_the_headers():
    headers = "".join(path.read_text() for path in ROOT.glob("include/*.h"))
    declared = set(re.findall(r"^ICESTREAM_API [^(]*?(\w+)\(", headers, re.MULTILINE))
    words = ["nm", "--dynamic", "--defined-only", BUILD / "libicestream.so"]
    listing = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    assert {line.split()[-1] for line in listing.splitlines()} == declared


def test_the_file_lock_is_the_only_global(ours):
    per_thread = {name for section, name in ours if section.startswith(".tbss")}
    assert writable(ours) - per_thread == {"file_mutex"}
    # The turn with that lock, HDF5's printer, the recovery point, and the count of waits for ranks.
    assert len(per_thread) == 4


def test_nothing_prints_exits_or_changes_the_process(ours):
    assert forbidden(ours) == set()


@pytest.mark.usefixtures("ours")
def test_the_audit_finds_all_that_in_the_command():
    command = symbols(*BUILD.glob("src/app/**/*.o"))
    assert "signalled" in writable(command)
    assert {"stderr", "_exit", "sigaction", "setenv", "MPI_Abort"} <= forbidden(command)
