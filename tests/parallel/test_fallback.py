"""Where multilevel stalls or does not fit, solver.method auto says so and goes on with pt."""

import subprocess

import pytest
from parallel.jobs import AT_ONCE, PATIENCE, assert_same_bits, running
from support import PROGRAM, QUICKSTART, attribute, environment, icestream, limits_memory, read

# Only its ends move this ice, so its hardness changes nothing in the answer. But it is too soft
# for the single precision of Newton's matrix.
STALLING = {
    "boundaries.east": "{type: velocity, vx: 800}",
    "rheology.hardness": "1e-27 Pa s^(1/3)",
    "solver.tile_size": 64,
}


def test_stall_is_announced_once_and_pt_finishes(shelf, backend):
    done = icestream("run", shelf, "-o", "out.nc", "--backend", backend, ranks=2, sets=STALLING)
    assert done.stderr.count("going on with pt, which is slower, since multilevel stalled") == 1
    assert attribute("out.nc", "method") == "pt"
    assert read("out.nc", "vx") == pytest.approx(300 + 500 * read("out.nc", "x") / 100e3)


def test_multilevel_by_name_ends_at_a_stall(shelf):
    sets = STALLING | {"solver.method": "multilevel"}
    done = icestream("run", shelf, "-o", "out.nc", sets=sets, status=3)
    assert "going on with pt" not in done.stderr
    assert attribute("out.nc", "method") == "multilevel"


def test_restart_after_a_stall_keeps_to_pt(shelf):
    icestream("run", shelf, "-o", "left-alone.nc", sets=STALLING)
    icestream("run", shelf, "-o", "out.nc", sets=STALLING | AT_ONCE, status=75)
    arguments = ["run", shelf, "-o", "out.nc", "--restart", "out.checkpoint.nc"]
    while attribute("out.checkpoint.nc", "method") != "pt":
        icestream(*arguments, sets=STALLING | AT_ONCE, status=75)
    assert "going on with pt" not in icestream(*arguments, sets=STALLING).stderr
    assert_same_bits("out.nc", "left-alone.nc")


def run_short_of_memory(method):
    """For these 190,000 vertices pt needs about 110 MB, and multilevel 220."""
    sets = {"mesh.refine": 2, "run.backend": "cpu", "solver.max_iterations": 1}
    sets["solver.method"] = method
    with running("run", QUICKSTART, "-o", "out.nc", sets=sets, prelude="ulimit -d 155000") as job:
        return job.status(), job.output


@limits_memory
def test_pt_takes_a_problem_that_multilevel_would_not_fit():
    status, output = run_short_of_memory("auto")
    assert status == 3, output
    assert "warning: solving with pt, which is slower, since multilevel would not fit" in output
    assert attribute("out.nc", "method") == "pt"


@limits_memory
def test_multilevel_by_name_is_refused_where_it_would_not_fit():
    status, output = run_short_of_memory("multilevel")
    assert status == 4, output
    assert "need about" in output


def test_one_rank_whose_processor_runs_out_of_memory():
    program = PROGRAM.parent / "tests" / "model_faults"
    if not program.exists():
        pytest.skip(f"{program} was not built")
    subprocess.run(
        ["mpirun", "-n", "3", program], env=environment(), timeout=5 * PATIENCE, check=True
    )
