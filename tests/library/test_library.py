"""The C library, through the programs in this folder and the example."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import (
    PROGRAM,
    QUICKSTART,
    ROOT,
    SANITIZED,
    environment,
    grid,
    icestream,
    read,
    write_mesh,
)

BUILD = PROGRAM.parent
EXAMPLE = ROOT / "examples" / "coupling.yaml"
STATE = ["vx", "vy", "thickness", "base", "surface", "ocean_levelset"]

# It reads HDF5, and has decimal points in numbers, expressions and units.
STREAM = """\
mesh: {file: mesh.nc}
geometry: {bed: -200.5 - 0.005 * x, thickness: 700 - 0.004 * x + 1.5e-4 * y}
rheology: {hardness: 1.9e8}
friction: {law: weertman, coefficient: 2.5e6}
boundaries:
  west: {type: velocity, vx: 0.05 km/yr, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
"""
IN_TIME = "forcing: {basal_melt: '0.01 * max(-base - 100, 0)'}\ntime: {end: 2.5}\n"

on_cpu_and_gpu = pytest.mark.parametrize("backend", ["cpu", "cuda"], indirect=True)


def run(program, *arguments, ranks=1, threads=1, status=0, **variables):
    """Runs a program by its path, or one that the build has made by its name."""
    if isinstance(program, str):
        program = BUILD / "tests" / f"library_{program}"
    launcher = ["mpirun", "-n", ranks] if ranks > 1 else []
    done = subprocess.run(
        list(map(str, [*launcher, program, *arguments])),
        env=environment(threads) | variables,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_in_silence(*arguments, **options):
    done = run(*arguments, **options)
    assert done.stdout + done.stderr == ""


def assert_same_bits(path, other):
    for name in STATE:
        assert read(path, name).tobytes() == read(other, name).tobytes(), name


@pytest.fixture(autouse=True)
def decks(empty_folder):
    write_mesh("mesh.nc", grid())
    Path("solve.yaml").write_text(STREAM)
    Path("time.yaml").write_text(STREAM + IN_TIME)


@pytest.mark.parametrize(("deck", "year"), [("solve.yaml", 0), ("time.yaml", 2.5)])
def test_driver_gives_the_bits_of_the_command(backend, deck, year):
    icestream("run", deck, "--backend", backend, "-o", "command.nc")
    run_in_silence("driver", backend, deck, year, "library.nc", threads=2)
    assert_same_bits("library.nc", "command.nc")


def test_a_german_host_gets_the_same_bits_and_messages():
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the sources of locales are absent")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE"], check=True)
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE", "threads": 2}
    # glibc leaks its copy of LOCPATH as other libraries start.
    Path("leaks.txt").write_text("leak:__argz_add_sep\n")
    german["LSAN_OPTIONS"] = "suppressions=leaks.txt:print_suppressions=0"
    run("driver", "cpu", "time.yaml", 2.5, "plain.nc")
    run_in_silence("driver", "cpu", "time.yaml", 2.5, "german.nc", **german)
    assert Path("log.txt").read_text().startswith("half is 0,5\n")
    assert_same_bits("german.nc", "plain.nc")
    icestream("check", "german.nc")  # which reads the deck that the result holds

    Path("bad.yaml").write_text(STREAM + "solver: {tolerance: -0.25}\n")
    refusal = run("driver", "cpu", "bad.yaml", 0, "none.nc", status=2, **german).stderr
    assert refusal == icestream("check", "bad.yaml", status=2).stderr


def test_warnings_go_to_the_callback_alone():
    Path("idle.yaml").write_text(STREAM.replace("2.5e6", "2.5e6, coulomb: 0.5"))
    warning = icestream("check", "idle.yaml").stderr
    assert warning.startswith("warning: ")
    run_in_silence("driver", "cpu", "idle.yaml", 0, "out.nc")
    assert warning.replace("warning:", "0") in Path("log.txt").read_text()


def test_hdf5_prints_nothing_of_a_damaged_file():
    os.truncate("mesh.nc", 1000)
    done = run("driver", "cpu", "solve.yaml", 0, "out.nc", status=2)
    assert done.stderr == icestream("check", "solve.yaml", status=2).stderr


def test_a_file_that_another_program_has_locked_is_read(monkeypatch):
    monkeypatch.delenv("HDF5_USE_FILE_LOCKING", raising=False)
    with h5py.File("mesh.nc", "a", locking=True):
        run_in_silence("driver", "cpu", "solve.yaml", 0, "out.nc")


def test_contexts_refuse_misuse_and_reach_every_rank():
    run("contexts", "solve.yaml", ranks=3)


@on_cpu_and_gpu
@pytest.mark.parametrize("ranks", [1, 2])
def test_models_on_threads_give_the_bits_of_one_alone(backend, ranks):
    run("driver", backend, "time.yaml", 0.5, "alone.nc")
    run("threads", backend, "time.yaml", 0.5, ranks=ranks, threads=2 // ranks)
    for number in range(4):
        assert_same_bits(f"thread-{number}.nc", "alone.nc")


def test_every_failed_allocation_is_a_status():
    """A row of icebergs takes the run through the search for them too."""
    gap = "thickness: 'x > 65e3 && x < 85e3 ? 0 : 700 - 0.004 * x'}"
    deck = STREAM.replace("thickness: 700 - 0.004 * x + 1.5e-4 * y}", gap)
    Path("bergs.yaml").write_text(deck + IN_TIME)
    leaks_are_expected = {"ASAN_OPTIONS": "detect_leaks=0"}
    done = run("no_memory", "bergs.yaml", 0.5, threads=2, **leaks_are_expected)
    in_all, in_parallel = map(int, done.stdout.split())
    assert in_all > 100
    assert in_parallel > 0
    run("driver", "cpu", "bergs.yaml", 0.5, "undisturbed.nc")
    assert_same_bits("out.nc", "undisturbed.nc")


@on_cpu_and_gpu
def test_a_thousand_models_leak_nothing(backend):
    write_mesh("mesh.nc", grid(columns=4, rows=2))
    Path("refused.yaml").write_text(STREAM.replace("1.9e8", "x - 5e4"))
    run_in_silence("leaks", backend, "solve.yaml", "time.yaml", 0.5, "refused.yaml")


@on_cpu_and_gpu
def test_coupling_gives_the_same_bits_on_one_and_two_ice_ranks(backend):
    Path("coupling.yaml").write_text(EXAMPLE.read_text() + f"run: {{backend: {backend}}}\n")
    run("coupling", "coupling.yaml", "one.nc", ranks=2)
    run("coupling", "coupling.yaml", "two.nc", ranks=4)
    assert_same_bits("two.nc", "one.nc")

    icestream("run", "coupling.yaml", "-o", "no-ocean.nc")
    thinning = read("no-ocean.nc", "thickness") - read("one.nc", "thickness")
    melted = 10 * -read("one.nc", "base") / 100
    at_front = read("one.nc", "x") == 100e3
    assert np.allclose(thinning[at_front], melted[at_front], rtol=0.3)


@pytest.fixture
def moved_prefix():
    if SANITIZED or not (BUILD / "cmake_install.cmake").exists() or not shutil.which("mpicc"):
        pytest.skip("this needs the folder of a plain build, and a compiler")
    run(Path("cmake"), "--install", BUILD, "--prefix", Path("installed").resolve())
    return Path("installed").rename("moved here").resolve()


def test_example_builds_through_the_cmake_package(moved_prefix):
    source = moved_prefix / "share/icestream/examples"
    run(Path("cmake"), "-S", source, "-B", "example", f"-DCMAKE_PREFIX_PATH={moved_prefix}")
    run(Path("cmake"), "--build", "example")
    run(Path("example/coupling").resolve(), source / "coupling.yaml", "installed.nc", ranks=2)
    run("coupling", EXAMPLE, "built.nc", ranks=2)
    assert_same_bits("installed.nc", "built.nc")


def test_first_program_of_the_manual_builds_through_pkg_config(moved_prefix):
    """It needs neither MPI's headers nor its compiler."""
    page = (ROOT / "docs/library.md").read_text()
    Path("first.c").write_text(page.split("```c\n")[1].split("```")[0])
    (package,) = moved_prefix.rglob("icestream.pc")
    found = {"PKG_CONFIG_PATH": str(package.parent)}
    flags = run(Path("pkg-config"), "--cflags", "--libs", "icestream", **found).stdout
    run(Path("cc"), "-std=c99", "-Wall", "-Werror", "first.c", *shlex.split(flags), "-o", "first")
    shutil.copy(QUICKSTART, ".")
    run(Path("first").resolve(), LD_LIBRARY_PATH=str(package.parents[1]))
    icestream("run", QUICKSTART, "-o", "command.nc", sets={"mesh.rectangle.spacing": "5 km"})
    assert_same_bits("coarse.nc", "command.nc")
