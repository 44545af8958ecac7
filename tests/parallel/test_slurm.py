"""srun and the job scripts, under a real Slurm. Set ICESTREAM_TEST_SLURM=1, and run as root."""

import json
import os
import signal
from pathlib import Path

import pytest
from evolving import Run
from parallel.jobs import AT_ONCE, COARSE, ENDLESS, assert_same_bits, wait_until
from parallel.slurm import private_cluster
from support import PROGRAM, QUICKSTART, ROOT, attribute, icestream, set_options

REQUEUE = ROOT / "scripts" / "slurm" / "requeue.sbatch"
ARRAY = ROOT / "scripts" / "slurm" / "array.sbatch"

# A loose tolerance, since each stretch of sweeps will take a turn through the queue.
FEW_TURNS = COARSE | {"solver.method": "pt", "solver.tolerance": 0.03}

pytestmark = pytest.mark.skipif(
    not os.environ.get("ICESTREAM_TEST_SLURM"),
    reason="set ICESTREAM_TEST_SLURM=1 to start a private Slurm; it needs slurm-wlm and munge",
)


@pytest.fixture(scope="module")
def slurm():
    with private_cluster() as cluster:
        yield cluster


def log(job):
    path = Path(f"slurm-{job}.out")
    return path.read_text() if path.exists() else ""


def submit_endless(slurm, shelf, *options):
    job = slurm.submit("--ntasks=2", *options, REQUEUE, shelf, "out", *set_options(ENDLESS))
    wait_until(lambda: "Back end:" in log(job))
    return job


def test_srun(slurm):
    sets = COARSE | {"solver.method": "pt"}
    done = slurm("srun", "-n", 3, PROGRAM, "run", QUICKSTART, "-o", "out.nc", *set_options(sets))
    assert "on 3 ranks" in done.stdout
    icestream("run", QUICKSTART, "-o", "alone.nc", sets=sets)
    assert_same_bits("out.nc", "alone.nc")


def test_each_rank_gets_the_cpus_that_the_job_asked_for(slurm):
    program = Path("program").resolve()
    program.write_text('#!/bin/sh\necho "CPUs: $SLURM_CPUS_ON_NODE"\n')
    program.chmod(0o755)
    options = ["--ntasks=1", "--cpus-per-task=2", f"--export=ALL,ICESTREAM={program}"]
    job = slurm.submit(*options, REQUEUE, "deck.yaml", "out")
    slurm.wait_until_idle()
    assert "CPUs: 2\n" in log(job)
    assert slurm.describe(job)["JobState"] == "FAILED"  # for want of a summary


def test_srun_that_does_not_connect_its_tasks(slurm):
    done = slurm("srun", "-n", 2, "--mpi=none", PROGRAM, "run", QUICKSTART, status=2)
    assert "add --mpi=pmix" in done.stderr


def test_job_requeues_itself_to_the_end(slurm):
    job = slurm.submit("-n", 3, REQUEUE, QUICKSTART, "out", *set_options(FEW_TURNS | AT_ONCE))
    slurm.wait_until_idle()
    state = slurm.describe(job)
    assert state["JobState"] == "COMPLETED", log(job)
    assert log(job).count("Going on from") == int(state["Restarts"]) >= 2
    assert json.loads(Path("out.json").read_text())["status"] == "done"
    assert not Path("out.checkpoint.nc").exists()
    icestream("run", QUICKSTART, "-o", "left-alone.nc", sets=FEW_TURNS)
    assert_same_bits("out.nc", "left-alone.nc")


def test_a_finished_run_in_time_can_be_extended(slurm, shelf):
    for end in (1, 2):
        job = slurm.submit(REQUEUE, shelf, "out", *set_options({"time.end": end}))
        slurm.wait_until_idle()
    assert "Going on from" in log(job)
    run = Run("out.nc")
    run.check_budget()
    assert list(run.year) == [0, 1, 2]


def test_time_limit_leads_to_a_requeue_each_time(slurm, shelf):
    job = submit_endless(slurm, shelf, "--time=1", "--signal=USR1@55")
    wait_until(lambda: "Going on from" in log(job), pause=0.3)
    with shelf.open("a") as deck:
        deck.write("solver: {tolerance: 1e6}\n")  # which ends the next turn at once
    slurm.wait_until_idle()
    assert log(job).count("Stopped by SIGUSR1") == 2
    assert slurm.describe(job)["JobState"] == "COMPLETED", log(job)


def test_cancelled_job_leaves_a_checkpoint_and_stays_cancelled(slurm, shelf):
    job = submit_endless(slurm, shelf)
    slurm("scancel", job)
    slurm.wait_until_idle()
    assert slurm.describe(job)["JobState"] == "CANCELLED"
    assert "Stopped by SIGTERM" in log(job)
    assert attribute("out.checkpoint.nc", "iterations") > 0


def test_death_of_one_rank_fails_the_job(slurm, shelf):
    job = submit_endless(slurm, shelf)
    rows = [row.split() for row in slurm("scontrol", "listpids", f"{job}.0").stdout.splitlines()]
    os.kill(next(int(row[0]) for row in rows if row[-1] == "1"), signal.SIGKILL)
    slurm.wait_until_idle()
    assert slurm.describe(job)["JobState"] == "FAILED"


@pytest.mark.parametrize(
    ("key", "value", "status"), [("title", "[", 2), ("solver.max_iterations", 1, 3)]
)
def test_failure_is_not_requeued(slurm, shelf, key, value, status):
    job = slurm.submit("-n", 2, REQUEUE, shelf, "out", "--set", f"{key}={value}")
    slurm.wait_until_idle()
    state = slurm.describe(job)
    assert (state["JobState"], state["Restarts"]) == ("FAILED", "0")
    assert state["ExitCode"] == f"{status}:0", log(job)


def test_array_gives_each_task_its_value(slurm):
    values = ["1.6e8", "1.7e8 + 0.01 * x"]
    arguments = [QUICKSTART, "out", "rheology.hardness", *values]
    job = slurm.submit("--array=0-2", ARRAY, *arguments, "--", *set_options(FEW_TURNS | AT_ONCE))
    slurm.wait_until_idle()
    for task, value in enumerate(values):
        assert "Going on from" in log(f"{job}_{task}")
        sets = FEW_TURNS | {"rheology.hardness": value}
        icestream("run", QUICKSTART, "-o", "alone.nc", sets=sets)
        assert_same_bits(f"out-{task}.nc", "alone.nc")
    assert log(f"{job}_2") == "error: there is no value for task 2; use --array=0-1\n"
