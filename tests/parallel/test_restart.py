"""Stopping, and going on from a checkpoint."""

import signal
from pathlib import Path

import pytest
from parallel.jobs import AT_ONCE, COARSE, ENDLESS, assert_same_bits, mpirun_passes_on, running
from support import QUICKSTART, attribute, icestream, read, relative_difference, velocity

CHECKPOINT = "out.checkpoint.nc"

# From rest, multilevel would be done before it had been stopped three times.
SLOW_START = {"pt": {}, "multilevel": {"initial.vx": 1e20}}


def run(source, *arguments, **options):
    return icestream("run", source, "-o", "out.nc", *arguments, **options)


def test_restarts_on_other_ranks_keep_the_bits(backend, method):
    sets = COARSE | SLOW_START[method] | {"run.backend": backend, "solver.method": method}
    icestream("run", QUICKSTART, "-o", "left-alone.nc", sets=sets)

    stopped = run(QUICKSTART, ranks=2, sets=sets | AT_ONCE, status=75)
    assert stopped.stderr.count("Stopped by checkpoint.wall_limit") == 1
    assert f"--restart {CHECKPOINT}" in stopped.stderr
    for ranks in (1, 4):
        before = attribute(CHECKPOINT, "iterations")
        run(QUICKSTART, "--restart", CHECKPOINT, ranks=ranks, sets=sets | AT_ONCE, status=75)
        assert attribute(CHECKPOINT, "iterations") > before
    assert not Path("out.nc").exists()

    run(QUICKSTART, "--restart", CHECKPOINT, ranks=3, threads=2, sets=sets)
    assert_same_bits("out.nc", "left-alone.nc")


@pytest.mark.parametrize("writer", ["reference", "cpu"])
def test_restart_on_another_back_end(writer, backend, method):
    sets = COARSE | {"solver.method": method}
    every_stretch = {"checkpoint.wall_interval": "1e-6 s", "solver.tolerance": 1e-3}
    run(QUICKSTART, "--backend", writer, sets=sets | every_stretch)
    icestream("run", QUICKSTART, "-o", "left-alone.nc", "--backend", writer, sets=sets)

    del sets["solver.tile_size"]
    unfinished = sets | AT_ONCE | {"solver.tolerance": 1e-20}
    run(QUICKSTART, "--restart", CHECKPOINT, "--backend", backend, sets=unfinished, status=75)
    assert attribute(CHECKPOINT, "relative_residual") < 0.02
    run(QUICKSTART, "--restart", CHECKPOINT, "--backend", backend, sets=sets)
    assert relative_difference(velocity("out.nc"), velocity("left-alone.nc")) < 1e-6


@pytest.mark.parametrize(
    ("writer", "asked", "used"),
    [("pt", "multilevel", "multilevel"), ("multilevel", "pt", "pt"), ("pt", "auto", "pt")],
)
def test_restart_with_another_method(writer, asked, used):
    every_stretch = {"checkpoint.wall_interval": "1e-6 s", "solver.tolerance": 1e-4}
    run(QUICKSTART, sets=COARSE | every_stretch | {"solver.method": writer})
    icestream("run", QUICKSTART, "-o", "left-alone.nc", sets=COARSE)

    run(QUICKSTART, "--restart", CHECKPOINT, ranks=2, sets=COARSE | {"solver.method": asked})
    assert attribute("out.nc", "method") == used
    assert relative_difference(velocity("out.nc"), velocity("left-alone.nc")) < 1e-6
    since = read("out.nc", "convergence/iteration") > attribute(CHECKPOINT, "iterations")
    assert read("out.nc", "convergence/residual")[since].max() < 0.05


def test_checkpoints_at_intervals_leave_the_solve_alone(method):
    sets = COARSE | {"solver.method": method, "solver.tolerance": 1e-3}
    icestream("run", QUICKSTART, "-o", "left-alone.nc", sets=sets)
    run(QUICKSTART, sets=sets | {"checkpoint.wall_interval": "1 h", "checkpoint.wall_limit": "1 h"})
    assert not Path(CHECKPOINT).exists()

    run(QUICKSTART, ranks=2, sets=sets | {"checkpoint.wall_interval": "1e-6 s"})
    assert_same_bits("out.nc", "left-alone.nc")
    assert 1 < attribute(CHECKPOINT, "iterations") < attribute("out.nc", "iterations")
    run(QUICKSTART, "--restart", CHECKPOINT, sets=sets)
    assert_same_bits("out.nc", "left-alone.nc")


@pytest.mark.parametrize(
    ("name", "ranks", "receivers"),
    [
        ("SIGTERM", 1, [0]),
        ("SIGINT", 1, [0]),
        ("SIGUSR1", 1, [0]),
        ("SIGTERM", 3, [0, 1, 2]),
        ("SIGINT", 3, [2]),
        ("SIGUSR1", 2, "mpirun"),
    ],
)
def test_signal_stops_every_rank_with_a_checkpoint(shelf, name, ranks, receivers):
    if receivers == "mpirun" and not mpirun_passes_on(name):
        pytest.skip(f"mpirun does not pass {name} on here, even to a shell")
    with running("run", shelf, "-o", "out.nc", ranks=ranks, sets=ENDLESS) as job:
        job.wait_for_set_up()
        if receivers == "mpirun":
            job.process.send_signal(signal.Signals[name])
        else:
            job.signal(signal.Signals[name], receivers)
        assert job.status() == 75, job.output
    assert job.output.count(f"Stopped by {name}") == 1
    assert job.errors == []

    sets = ENDLESS | {"solver.max_iterations": attribute(CHECKPOINT, "iterations") + 40}
    run(shelf, "--restart", CHECKPOINT, sets=sets, status=3)
    icestream("run", shelf, "-o", "left-alone.nc", sets=sets, status=3)
    assert_same_bits("out.nc", "left-alone.nc")


@pytest.mark.parametrize(
    "change",
    [
        {"mesh.refine": 1},
        {"mesh.rectangle.y": "[-30 km, 30.1 km]"},
        {"rheology.hardness": 1.71e8},
        {"rheology.glen_exponent": 3.01},
        {"geometry.bed": "150 - 0.0036 * x - 350 * trough + (x == 0 && y == 30e3)"},
        {"friction.law": "budd"},
        {"friction.interpolate": "sqrt"},
        {"constants.gravity": 9.8},
        {"boundaries.west.vx": 1},
        {"boundaries.east.type": "stress_free"},
        {"boundaries.north.type": "front"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_checkpoint_of_another_problem_is_refused(change):
    run(QUICKSTART, sets=COARSE | AT_ONCE, status=75)
    before = Path(CHECKPOINT).read_bytes()
    refused = run(QUICKSTART, "--restart", CHECKPOINT, sets=COARSE | AT_ONCE | change, status=2)
    assert "checkpoint of another problem" in refused.stderr
    assert Path(CHECKPOINT).read_bytes() == before


def test_restart_may_change_what_is_not_the_problem():
    run(QUICKSTART, sets=COARSE | AT_ONCE, status=75)
    sets = {"title": "Again", "solver.tolerance": 1e-3, "solver.tile_size": 100, "initial.vx": 5}
    assert "Going on from" in run(QUICKSTART, "--restart", CHECKPOINT, sets=COARSE | sets).stdout


def test_a_restart_makes_the_aggregates_of_the_first_guess_again(backend):
    sets = COARSE | {"run.backend": backend, "initial.vx": "x / 100", "solver.tolerance": 1e-12}
    icestream("run", QUICKSTART, "-o", "left-alone.nc", sets=sets)
    for restart in ([], ["--restart", CHECKPOINT]):
        run(QUICKSTART, *restart, ranks=2, sets=sets | AT_ONCE, status=75)
        assert read(CHECKPOINT, "restart/aggregates_of_guess") == 1
    run(QUICKSTART, "--restart", CHECKPOINT, sets=sets)
    assert_same_bits("out.nc", "left-alone.nc")


def test_checkpoint_serves_as_its_own_input(method):
    sets = COARSE | {"solver.method": method}
    icestream("run", QUICKSTART, "-o", "left-alone.nc", sets=sets)
    run(QUICKSTART, sets=sets | AT_ONCE, status=75)
    icestream("run", CHECKPOINT, "--restart", CHECKPOINT, "-o", "on.nc")
    assert velocity("on.nc") == pytest.approx(velocity("left-alone.nc"), rel=1e-6, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent.nc", "absent.nc"),
        ("out.nc", "no checkpoint"),
        (QUICKSTART, "no checkpoint"),
        ("cut.nc", "truncated"),
    ],
)
def test_what_is_no_checkpoint_is_refused(name, cause):
    run(QUICKSTART, sets=COARSE | {"checkpoint.wall_interval": "1e-6 s"})
    Path("cut.nc").write_bytes(Path(CHECKPOINT).read_bytes()[:50000])
    refused = icestream("run", QUICKSTART, "--restart", name, sets=COARSE, status=2)
    assert cause in refused.stderr
