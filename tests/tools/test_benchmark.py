"""scripts/benchmark: what it measures, and what it makes of that on a page."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PROGRAM, ROOT, attribute, environment, icestream

PAGE = """\
Before.
<!-- benchmark solves input=shelf -->
Stale.
<!-- end -->
<!-- benchmark solves input=another -->
Kept.
<!-- end -->
<!-- benchmark sweeps -->
<!-- end -->
<!-- benchmark plot -->
<!-- end -->
After.
"""


def benchmark(step, *arguments, status=0, python=()):
    program = ["--program", PROGRAM, "--backends", "cpu"] if step == "measure" else []
    words = [sys.executable, *python, ROOT / "scripts" / "benchmark", step, *arguments, *program]
    done = subprocess.run(words, env=environment(), capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def solves(path="benchmark.json"):
    return json.loads(Path(path).read_text())["solves"]


def rows():
    lines = Path("page.md").read_text().splitlines()
    return [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]


@pytest.fixture
def page(empty_folder):
    Path("page.md").write_text(PAGE)
    return Path("page.md")


def test_from_runs_to_a_page(shelf, page):
    coarse = ["--set", "mesh.rectangle.spacing=4 km"]
    benchmark("measure", shelf, "--refine", "0-1", "--shuffled", *coarse)
    benchmark("measure", shelf, "--refine", "0", "--methods", "pt", "--sweeps", "-o", "pt.json")
    assert [run["vertices"] for run in solves()] == [156, 561, 561]
    assert str(Path.cwd()) not in Path("benchmark.json").read_text()

    report = ["report", "benchmark.json", "pt.json", "--page", page]
    benchmark(*report, "--peer", "shelf", "Another program", "500", "2")
    icestream("run", shelf, "-o", "out.nc", "--backend", "cpu", *coarse)
    counts = [str(attribute("out.nc", name)) for name in ("iterations", "linear_iterations")]
    assert rows()[1][:5] == ["multilevel", "0", "156", *counts]
    assert [row[1] for row in rows()[1:5]] == ["0", "1", "1, shuffled", "0"]
    assert float(rows()[4][5]) == pytest.approx(solves("pt.json")[0]["solve_seconds"], rel=0.01)
    assert [row[:2] for row in rows()[5:]] == [["`refine`", "Vertices"], ["1", "561"]]
    text = page.read_text()
    assert [word in text for word in ("Before", "Stale", "Kept", "After")] == [1, 0, 1, 1]

    with_peer = Path("performance-shelf.png").read_bytes()
    benchmark(*report)
    assert page.read_text() == text
    assert Path("performance-shelf.png").read_bytes() != with_peer


def test_repeats_give_their_median_and_need_only_the_standard_library(shelf, page):
    benchmark("measure", shelf, "--refine", "0", "--repeat", "3", "--sweeps", python=["-S"])
    benchmark("report", "benchmark.json", "--page", page)
    median = sorted(run["solve_seconds"] for run in solves())[1]
    assert float(rows()[1][4]) == pytest.approx(median, rel=0.006)


def test_a_solve_that_fails_is_shown_and_ends_its_series(shelf, page):
    sets = ["--set", "solver.max_iterations=1"]
    assert "not converged" in benchmark("measure", shelf, "--sweeps", *sets, status=1).stderr
    benchmark("report", "benchmark.json", "--page", page)
    assert [row[4] for row in rows()[1:]] == ["failed"]


def test_default_input_fills_the_manuals_page():
    benchmark("measure", "--refine", "0", "--sweeps", "--set", "mesh.rectangle.spacing=5 km")
    shutil.copy(ROOT / "docs" / "performance.md", "page.md")
    benchmark("report", "benchmark.json", "--page", "page.md")
    assert ["0", "533"] in [row[:2] for row in rows()]


def test_what_holds_no_figures_is_refused(shelf, page):
    assert "shelf.yaml is not from" in benchmark("report", shelf, "--page", page, status=2).stderr
    assert page.read_text() == PAGE
