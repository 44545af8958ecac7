"""scripts/regression, the acceptance test for a cluster."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import PROGRAM, ROOT, environment


def regression(*arguments, status, program=PROGRAM):
    script = [sys.executable, ROOT / "scripts" / "regression", "--program", program]
    done = subprocess.run(
        [*script, "--set", "mesh.rectangle.spacing=5 km", *arguments],
        env=environment(),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def report():
    suite = ElementTree.parse("regression.xml").find("testsuite")
    return [int(suite.get(name)) for name in ("tests", "failures", "errors")], list(suite)


def test_agreement_leaves_only_the_report(shelf):
    with shelf.open("a") as deck:
        deck.write("output: {file: mine.nc, summary: mine.json}\n")
    Path("list").write_text(f"# Decks\n{shelf}\n\n{ROOT}/inputs/quickstart.yaml\n")
    done = regression("@list", "--launcher", "mpirun -n 2", "--backend", "cpu", status=0)
    assert "ok      shelf.yaml: cpu, 2 x " in done.stdout
    counts, cases = report()
    assert counts == [2, 0, 0]
    assert cases[0].get("name") == "shelf.yaml"
    assert "Back end: reference" in cases[0].findtext("system-out")
    assert sorted(map(str, Path().iterdir())) == ["list", "regression.xml", "shelf.yaml"]


def test_difference_fails_and_keeps_both_results(shelf):
    faulty = Path("faulty").resolve()
    faulty.write_text(f"""#!/usr/bin/env bash
        printf '\\033[K\\n'
        [[ $* == *'--backend auto'* ]] && set -- "$@" --set rheology.hardness=1.90001e8
        exec '{PROGRAM}' "$@" """)
    faulty.chmod(0o755)
    assert "DIFFERS" in regression(shelf, program=faulty, status=1).stdout
    counts, (case,) = report()
    assert counts == [1, 1, 0]
    assert "vx" in case.find("failure").get("message")
    assert len(list(Path().glob("regression-*/*.nc"))) == 2
    regression(shelf, "--rtol", "1e-3", program=faulty, status=0)


def test_run_that_fails_does_not_stop_the_others(shelf):
    regression("absent.yaml", shelf, status=1)
    counts, (absent, good) = report()
    assert counts == [2, 0, 1]
    assert "absent.yaml" in absent.find("error").get("message")
    assert good.find("error") is None


def test_unconverged_results_do_not_count_as_agreeing(shelf):
    regression(shelf, "--set", "solver.max_iterations=1", status=1)
    assert report()[0] == [1, 0, 1]


@pytest.mark.parametrize(
    "arguments", [["@empty"], ["a.yaml", "--launcher", "absent"], ["a.yaml", "--set", "title"]]
)
def test_bad_command_line(arguments):
    Path("empty").write_text("# Nothing yet\n")
    regression(*arguments, status=2)
    assert not Path("regression.xml").exists()
