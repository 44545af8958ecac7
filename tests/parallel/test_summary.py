"""What a batch job leaves to be read later: its JSON summary, and its log."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from parallel.jobs import AT_ONCE, COARSE, ENDLESS, PATIENCE, running
from support import QUICKSTART, ROOT, attribute, command, environment, icestream, read

PHASES = ["read", "partition", "upload", "solve", "checkpoint", "write"]


def summarise(*arguments, sets=None, **options):
    sets = COARSE | {"output.summary": "summary.json"} | (sets or {})
    icestream("run", QUICKSTART, "-o", "out.nc", *arguments, sets=sets, **options)
    return json.loads(Path("summary.json").read_text())


def test_summary_agrees_with_the_result(backend):
    summary = summarise("--backend", backend, ranks=2)
    assert (summary["status"], summary["exit_status"], summary["message"]) == ("done", 0, None)
    assert (summary["result"], summary["checkpoint"]) == ("out.nc", None)
    assert (summary["input"], summary["ranks"]) == (str(QUICKSTART), 2)
    assert summary["vertices"] == len(read("out.nc", "x"))
    assert summary["triangles"] == len(read("out.nc", "triangles"))
    recorded = """version title backend method converged relative_residual iterations
                  linear_iterations setup_seconds solve_seconds"""
    for name in recorded.split():
        assert summary[name] == attribute("out.nc", name), name
    assert summary["peak_host_bytes"] > 0
    assert (summary["peak_gpu_bytes"] > 0) == (backend == "cuda")
    seconds = summary["seconds"]
    assert list(seconds) == [*PHASES, "total"]
    assert [phase for phase in PHASES if seconds[phase] <= 0] == ["checkpoint"]
    assert seconds["total"] == pytest.approx(sum(seconds[phase] for phase in PHASES), abs=1e-5)


def test_summary_of_a_stop_and_of_its_restart():
    first = summarise(sets=AT_ONCE, status=75)
    assert (first["status"], first["exit_status"], first["converged"]) == ("stopped", 75, False)
    assert (first["result"], first["checkpoint"]) == (None, "out.checkpoint.nc")
    assert "checkpoint.wall_limit" in first["message"]

    second = summarise("--restart", first["checkpoint"])
    assert second["status"] == "done"
    assert second["iterations"] > first["iterations"]
    assert second["setup_seconds"] > first["setup_seconds"]


def test_summary_of_an_unconverged_run():
    summary = summarise(sets={"solver.max_iterations": 2}, status=3)
    assert (summary["status"], summary["result"]) == ("not_converged", "out.nc")
    assert summary["relative_residual"] > 1e-8


def test_summary_of_a_run_that_failed_before_it_had_a_mesh():
    summary = summarise(sets={"mesh.refine": 15}, status=4)
    assert (summary["status"], summary["result"]) == ("failed", None)
    assert "memory" in summary["message"]


def test_summary_keeps_any_title():
    title = 'Vatnajökull, "run" \\ 2\t氷'
    assert summarise(sets={"title": json.dumps(title, ensure_ascii=False)})["title"] == title


def test_every_member_of_the_summary_is_documented():
    page = (ROOT / "docs" / "clusters.md").read_text()
    assert [name for name in [*summarise(), *PHASES] if f"`{name}`" not in page] == []


def test_log_of_mpirun_has_whole_lines(shelf):
    """mpirun gives its ranks a terminal, even if its own output goes to a file."""
    with running("run", shelf, ranks=2, sets=ENDLESS) as job:
        job.wait_until(lambda: job.output.count("sweeps: residual") > 1)
        assert re.search(rb"[\r\033]", job.log.read_bytes()) is None


@pytest.mark.parametrize(
    ("ranks", "binding"),
    [(1, "OMP_PROC_BIND=true"), (2, "OMP_PLACES=cores"), (2, "OMP_PROC_BIND=false")],
)
def test_ranks_share_the_cores_out(shelf, ranks, binding):
    words = ["env", "-u", "OMP_NUM_THREADS", binding, *command("check", shelf, "--backend", "cpu")]
    output = subprocess.check_output(
        ["mpirun", "-n", str(ranks), *words], env=environment(), text=True, timeout=PATIENCE
    )
    threads = max(1, len(os.sched_getaffinity(0)) // ranks)
    assert f" {threads} thread" in output


def test_omp_num_threads_is_respected(shelf):
    assert " 5 threads" in icestream("check", shelf, "--backend", "cpu", ranks=2, threads=5).stdout


def test_summary_of_a_stopped_run_in_time_names_its_result():
    summary = summarise(sets=AT_ONCE | {"time.end": 100}, status=75)
    assert (summary["result"], summary["checkpoint"]) == ("out.nc", "out.checkpoint.nc")


def test_summary_counts_the_waits_for_other_ranks(shelf):
    """Two shared levels take 4 and 5 exchanges, the gathered ones none, and CG 2 reductions."""
    sets = {"output.summary": "s.json", "mesh.rectangle.spacing": 250, "run.backend": "cpu"}
    summaries = []
    for ranks in (1, 4):
        icestream("run", shelf, "-o", "/dev/null", sets=sets, ranks=ranks)
        summaries.append(json.loads(Path("s.json").read_text()))
    alone, shared = summaries
    assert alone["exchanges"] == alone["reductions"] == alone["wait_seconds"] == 0
    assert shared["waits_in_linear_iterations"] == 11 * shared["linear_iterations"]
    assert shared["exchanges"] + shared["reductions"] > shared["waits_in_linear_iterations"]
    assert 0 < shared["wait_seconds"] < shared["seconds"]["total"]
