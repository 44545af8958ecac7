"""scripts/regression, the acceptance test for a cluster."""

import gzip
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import h5py
import pytest
from support import PROGRAM, ROOT, environment, icestream

COARSE = ["--set", "mesh.rectangle.spacing=5 km"]
OWN_INPUTS = list(ROOT.glob("inputs/regression/*.yaml"))


def regression(*arguments, status, program=PROGRAM, sets=COARSE):
    script = [sys.executable, ROOT / "scripts" / "regression", "--program", program]
    done = subprocess.run(
        [*script, *sets, *arguments],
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


def test_own_inputs_give_their_answers():
    """After a change that is meant to alter them: --store inputs/regression/answers."""
    assert f"{len(OWN_INPUTS)} of {len(OWN_INPUTS)} agree" in regression(sets=[], status=0).stdout


def test_a_fault_that_both_back_ends_share_fails_every_own_input():
    regression("--backend", "cpu", sets=["--set", "constants.gravity=9.811"], status=1)
    assert report()[0] == [len(OWN_INPUTS), len(OWN_INPUTS), 0]


def test_own_inputs_have_every_friction_law():
    decks = "".join(path.read_text() for path in OWN_INPUTS)
    choices = re.search(r"`friction.law` \((.*?)[);]", icestream("keys").stdout, re.DOTALL)[1]
    assert set(re.findall(r"law: (\w+)", decks)) == set(re.findall(r"`(\w+)`", choices))


def test_stored_answer_is_expected_at_every_step(shelf):
    in_time = ["--set", "time.end=2", "--set", "output.every=1"]
    regression(shelf, *in_time, "--store", "answers", status=0)
    regression(shelf, *in_time, "--expect", "answers", status=0)
    packed, plain = Path("answers/shelf.result.nc.gz"), Path("answers/shelf.result.nc")
    plain.write_bytes(gzip.decompress(packed.read_bytes()))
    packed.unlink()
    regression(shelf, *in_time, "--expect", "answers", status=0)
    with h5py.File(plain, "r+") as file:
        file["front_flux"][1] *= 1.001
    assert "in front_flux" in regression(shelf, *in_time, "--expect", "answers", status=1).stdout


def test_missing_or_damaged_answer_fails(shelf):
    assert "no answer" in regression(shelf, "--expect", ".", status=1).stdout
    Path("shelf.result.nc.gz").write_bytes(gzip.compress(bytes(100))[:-9])
    assert "cannot be read" in regression(shelf, "--expect", ".", status=1).stdout
    assert report()[0] == [1, 0, 1]


def test_failed_run_stores_nothing(shelf):
    regression(shelf, "--set", "solver.max_iterations=1", "--store", "answers", status=1)
    assert not Path("answers").exists()


def test_launcher_that_starts_nothing_fails(shelf):
    assert "no summary" in regression(shelf, "--launcher", "true", status=1).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["@empty"],
        ["a/x.yaml", "b/x.yaml", "--store", "."],
        ["a.yaml", "--launcher", "absent"],
        ["a.yaml", "--set", "title"],
    ],
)
def test_bad_command_line(arguments):
    Path("empty").write_text("# Nothing yet\n")
    regression(*arguments, status=2)
    assert not Path("regression.xml").exists()
