"""The job scripts, with stand-ins for srun and scontrol. test_slurm.py has the real ones."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import PROGRAM, ROOT, environment, read, set_options

SCRIPTS = ROOT / "scripts" / "slurm"
LAUNCH = 'while [[ $1 == --* ]]; do shift; done; "$@"'
STOPS = set_options({"solver.method": "pt", "checkpoint.wall_limit": "1e-6 s"})
CHECKPOINT, SUMMARY = Path("job.checkpoint.nc"), Path("job.json")


def submit(*options, srun=LAUNCH, script="requeue.sbatch", **variables):
    """Runs one turn of a job. Returns its status, and the jobs that it requeued."""
    stand_ins = {
        "srun": f'echo "$@" >srun.log; {srun}',
        "scontrol": f"""if [[ $1 == requeue ]]; then echo "$2" >>requeued
                        else echo '   Command={SCRIPTS / script} shelf.yaml job'; fi""",
    }
    for name, text in stand_ins.items():
        Path(name).write_text(f"#!/usr/bin/env bash\n{text}\n")
        Path(name).chmod(0o755)
    Path("requeued").write_text("")
    inherited = {k: v for k, v in environment().items() if not k.startswith("SLURM")}
    ours = {"PATH": f"{Path.cwd()}:{os.environ['PATH']}", "ICESTREAM": str(PROGRAM)}
    done = subprocess.run(
        ["bash", SCRIPTS / script, "shelf.yaml", "job", *options],
        env=inherited | ours | {"SLURM_JOB_ID": "7"} | variables,
        check=False,
    )
    return done.returncode, Path("requeued").read_text().split()


@pytest.fixture
def stopped(shelf):
    assert submit(*STOPS) == (75, ["7"])


def test_a_stopped_job_is_requeued_and_goes_on_to_the_end(stopped):
    assert submit(*STOPS) == (75, ["7"])
    assert submit() == (0, [])
    assert f"--restart {CHECKPOINT}" in Path("srun.log").read_text()
    assert json.loads(SUMMARY.read_text())["status"] == "done"
    assert not CHECKPOINT.exists()


@pytest.mark.parametrize("earlier", ["stopped", "done", None])
def test_a_launch_without_a_summary_fails_and_touches_nothing(stopped, earlier):
    if earlier == "done":
        SUMMARY.write_text('{\n  "status": "done",\n  "exit_status": 0,\n  "ranks": 1\n}\n')
    elif not earlier:
        SUMMARY.unlink()
    before = {path: path.read_bytes() for path in Path().glob("job.*")}
    for of_srun, of_job in [(0, 4), (75, 4), (2, 2), (137, 137)]:
        assert submit(srun=f"exit {of_srun}") == (of_job, [])
        assert {path: path.read_bytes() for path in Path().glob("job.*")} == before


@pytest.mark.parametrize(
    ("options", "of_srun"), [(STOPS, 0), ([], 75), (["--set", "solver.max_iterations=1"], 0)]
)
def test_a_status_that_the_summary_contradicts_fails(stopped, options, of_srun):
    assert submit(*options, srun=f"{LAUNCH}; exit {of_srun}") == (4, [])
    assert CHECKPOINT.exists()


def test_a_finished_run_in_time_keeps_its_checkpoint(shelf):
    for end in (1, 2):
        assert submit("--set", f"time.end={end}") == (0, [])
    assert read("job.nc", "year").tolist() == [0, 1, 2]


def test_options_may_name_other_files(shelf):
    names = ["--set", "output.summary=my summary.json", "--set=checkpoint.file=mine.nc"]
    assert submit(*names, *STOPS) == (75, ["7"])
    assert submit(*names) == (0, [])
    assert "--restart mine.nc" in Path("srun.log").read_text()


def test_cpus_per_task_is_passed_on(shelf):
    assert submit(SLURM_CPUS_PER_TASK="4") == (0, [])
    assert "--cpus-per-task=4 " in Path("srun.log").read_text()
    submit(srun="exit 1")
    assert "--cpus-per-task" not in Path("srun.log").read_text()


def test_a_task_of_an_array_requeues_itself_alone_and_needs_its_own_summary(shelf):
    words = ["rheology.hardness", "1e8", "2e8", "--", *STOPS]
    task = {"script": "array.sbatch", "SLURM_ARRAY_JOB_ID": "5", "SLURM_ARRAY_TASK_ID": "1"}
    assert submit(*words, **task) == (75, ["5_1"])
    assert (read("job-1.checkpoint.nc", "hardness") == 2e8).all()
    assert submit(*words, srun="exit 0", **task) == (4, [])


def test_every_sbatch_line_gives_each_rank_a_gpu():
    for script in SCRIPTS.iterdir():
        lines = re.findall(r"^#   sbatch .*", script.read_text(), re.MULTILINE)
        assert lines and all("--gpus-per-task=1" in line for line in lines)


def test_an_ensemble_is_requeued_until_every_member_has_ended(shelf):
    Path("members.csv").write_text("member,geometry.thickness\nbad,100 - x\na,300\nb,400\n")
    options = set_options({"ensemble.table": "members.csv", "checkpoint.wall_limit": "1e-6 s"})
    turns = [submit(*options)]
    while turns[-1] == (75, ["7"]) and len(turns) < 20:
        turns.append(submit(*options))
    assert len(turns) >= 3
    assert turns[-1] == (2, [])
    members = json.loads(SUMMARY.read_text())["members"]
    assert [member["status"] for member in members] == ["bad_input", "done", "done"]
    assert (read("job.members/a.result.nc", "thickness") == 300).all()
