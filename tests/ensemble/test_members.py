"""A member is the run that its row describes, wherever and beside whatever it runs."""

import json
import subprocess
from pathlib import Path

import pytest
from ensembles import DECK, FOLDER, SETS, THREE, of_members, overview, result, write_ensemble
from parallel.jobs import contents
from support import attribute, command, environment, icestream, limits_memory, read

ALONE = {"ensemble": "off"}


def assert_as_alone(*options):
    for name, sets in SETS.items():
        icestream("run", DECK, "-o", "alone.nc", *options, sets=ALONE | sets)
        assert contents(result(name)) == contents("alone.nc"), name
    assert len({read(result(name), "vx").tobytes() for name in SETS}) == len(SETS)


@pytest.mark.parametrize("more", ["", "time: {end: 3}\noutput: {every: 1}"], ids=["solve", "time"])
def test_members_side_by_side_have_the_bits_of_their_runs_alone(backend, more):
    icestream("run", write_ensemble(more=more), "--backend", backend, threads=4)
    assert json.loads((FOLDER / "thin.json").read_text())["backend"] == backend
    assert_as_alone("--backend", backend)


@pytest.mark.parametrize("ranks", [2, 4])
def test_members_are_dealt_out_over_ranks(ranks):
    done = icestream("run", write_ensemble(), "--backend", "cpu", ranks=ranks)
    assert done.stdout.count("] Member ") == 3
    assert (overview()["ranks"], set(of_members("status").values())) == (ranks, {"done"})
    assert_as_alone("--backend", "cpu")


@pytest.mark.parametrize(
    ("ranks", "threads", "shares"), [(1, 2, [1, 1]), (1, 7, [2, 2, 3]), (3, 2, [2, 2, 2])]
)
def test_members_share_out_the_cores(ranks, threads, shares):
    icestream("run", write_ensemble(), "--backend", "cpu", ranks=ranks, threads=threads)
    devices = [json.loads((FOLDER / f"{name}.json").read_text())["device"] for name in SETS]
    assert [int(device.split()[0]) for device in devices[: len(shares)]] == shares


@limits_memory
@pytest.mark.parametrize(("limit", "at_once"), [("-d 120000", 1), ("-n 20", 2), ("-c 0", 3)])
def test_no_more_run_at_once_than_there_is_room_for(limit, at_once):
    words = command("run", write_ensemble(), "--backend", "cpu")
    limited = ["bash", "-c", f'ulimit {limit}; exec "$@"', "bash", *words]
    done = subprocess.run(limited, env=environment(3), capture_output=True, text=True, check=True)
    assert f"Starting {at_once} at once" in done.stdout


def test_members_take_turns_where_openmp_binds_threads(monkeypatch):
    monkeypatch.setenv("OMP_PROC_BIND", "true")
    done = icestream("run", write_ensemble(), "--backend", "cpu", threads=3)
    assert "unset OMP_PROC_BIND" in done.stderr
    assert "cpu, 3 threads" in (FOLDER / "thin.log").read_text()


def test_a_result_reruns_as_its_member_alone():
    icestream("run", write_ensemble())
    Path("stored.yaml").write_text(attribute(result("thin"), "deck"))
    icestream("run", "stored.yaml")
    assert contents("stored.result.nc") == contents(result("thin"))
    icestream("run", result("thin"), "-o", "again.nc")
    assert read("again.nc", "vx") == pytest.approx(read(result("thin"), "vx"), rel=1e-6)


@pytest.mark.parametrize("ranks", [1, 2])
def test_failures_stop_no_other_member(ranks):
    table = (
        "name,solver.max_iterations,geometry.thickness,mesh.refine\n"
        "slow,1,,\nnegative,,100 - x,\ngood,,,\n"
    )
    done = icestream("run", write_ensemble(table), ranks=ranks, status=3)
    assert of_members("status") == {
        "slow": "not_converged",
        "negative": "bad_input",
        "good": "done",
    }
    assert of_members("result") == {"slow": None, "negative": None, "good": str(result("good"))}
    assert "members.csv: row 3, column 3" in of_members("message")["negative"]
    assert done.stderr.count("error: 2 of 3 members failed; member slow: members.csv: row 2") == 1
    assert "error: " in (FOLDER / "slow.log").read_text()
    assert "error: " not in (FOLDER / "good.log").read_text()

    icestream("run", write_ensemble(table + "vast,,,12\n"), ranks=ranks, status=4)
    assert (overview()["exit_status"], of_members("status")["vast"]) == (4, "failed")
    assert [name for name, skipped in of_members("skipped").items() if skipped] == ["slow", "good"]


def test_a_warning_that_all_members_have_is_shown_once():
    done = icestream("run", write_ensemble(more="friction: {law: weertman, coulomb: 0.5}"))
    assert done.stderr.count("warning: member ") == 1
    assert all("warning: " in (FOLDER / f"{name}.log").read_text() for name in SETS)


def test_so_is_a_failure():
    done = icestream("run", write_ensemble(), sets={"geometry.bed": 0}, status=2)
    assert (done.stdout.count(": bad_input"), done.stderr.count(" has failed: ")) == (3, 1)


def test_a_row_overrides_the_command_line():
    done = icestream("run", write_ensemble(), sets={"rheology.hardness": 1e8})
    hardness = [read(result(name), "hardness").max() for name in SETS]
    assert (hardness, done.stderr) == ([1.5e8, 1.7e8, 1e8], "")
    done = icestream("run", write_ensemble("title\na\n"), sets={"title": "b"})
    assert "setting title has no effect" in done.stderr


def test_the_deck_may_leave_a_key_to_the_table():
    write_ensemble("define.h\n300\n")
    DECK.write_text(DECK.read_text().replace("thickness: 400", "thickness: h"))
    icestream("run", DECK)
    assert (read(result("001"), "thickness") == 300).all()


def test_files_are_named_after_the_output():
    Path("scratch").mkdir()
    sets = {"output.summary": "all.json", "checkpoint.file": "scratch/c.nc", "time.end": 1}
    icestream("run", write_ensemble("title\na\n"), "-o", "ross.outbin", sets=sets)
    assert {str(path) for path in Path().rglob("[!.]*") if path.is_file()} == {
        *("set.yaml", "members.csv", "all.json"),
        *(f"ross.members/001.{ending}" for ending in ("result.outbin", "json", "log")),
    }


def test_a_number_at_the_end_of_a_name_is_no_ending():
    for name in ("melt0.5", "melt0.7.nc"):
        icestream("run", write_ensemble("title\na\n"), "-o", name)
    assert {path.name for path in Path().glob("*.members")} == {
        "melt0.5.members",
        "melt0.7.members",
    }


@pytest.mark.parametrize("key", ["start_from.file", "geometry.thickness.file"])
def test_a_member_cannot_read_the_result_of_another(refusal, key):
    table = f"member,{key}\nspin,\nwarm,{result('spin')}\n"
    assert "is written by member spin" in refusal("run", write_ensemble(table))
    icestream("run", write_ensemble("member\nspin\n"))
    assert "is written by member spin" in refusal("run", write_ensemble(table))
    Path("link.nc").symlink_to(result("spin"))
    write_ensemble(table.replace(str(result("spin")), "link.nc"))
    assert "is written by member spin" in refusal("check", DECK)
    icestream("run", DECK, "-o", "other.nc")


def test_the_overview_cannot_be_the_file_of_a_member(refusal):
    icestream("run", write_ensemble())
    sets = {"output.summary": FOLDER / "thin.json"}
    assert "member thin writes this file" in refusal("run", DECK, sets=sets)


def test_a_member_that_fails_leaves_no_earlier_result_under_its_name():
    icestream("run", write_ensemble("member,geometry.thickness\na,300\n"))
    icestream("run", write_ensemble("member,geometry.thickness\na,100 - x\n"), status=2)
    assert {path.name for path in FOLDER.glob("a.*")} == {"a.log", "a.result.kept-1.nc"}
    assert (read(FOLDER / "a.result.kept-1.nc", "thickness") == 300).all()


def test_places_that_cannot_be_written_are_refused(refusal):
    write_ensemble()
    assert "does not exist" in refusal("run", DECK, "-o", "absent/a.nc")
    assert "NAME.members" in refusal("run", DECK, "-o", "/dev/null")
    assert "would destroy" in refusal("run", DECK, sets={"output.summary": "members.csv"})
    assert "does not exist" in refusal("check", DECK, sets={"checkpoint.file": "absent/a.nc"})
    FOLDER.touch()
    assert "no folder" in refusal("run", DECK)


def test_a_deck_may_come_through_a_pipe():
    deck = write_ensemble().read_text().replace("members.csv", str(Path("members.csv").resolve()))
    words = command("run", "/dev/stdin", "-o", "set.nc")
    subprocess.run(words, input=deck, text=True, env=environment(), check=True)
    assert set(of_members("status").values()) == {"done"}


def test_check_loads_every_member_and_writes_nothing():
    assert icestream("check", write_ensemble(), threads=2).stdout.count(": valid") == 3
    done = icestream("check", write_ensemble(THREE + "a,,100 - x\nb,,50 - x\n"), ranks=2, status=2)
    assert "member b has failed: members.csv: row 6, column 3" in done.stderr
    assert "error: 2 of 5 members failed; member a" in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["members.csv", "set.yaml"]


@pytest.mark.parametrize("words", [["bench"], ["convert", "mesh.nc"]])
def test_other_commands_need_one_model(refusal, words):
    arguments = [words[0], write_ensemble(), *words[1:]]
    assert "set.yaml:9: this is an ensemble" in refusal(*arguments)
    icestream(*arguments, sets=ALONE)
