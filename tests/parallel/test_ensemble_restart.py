"""An ensemble that is stopped, changed and run again."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from ensembles import (
    DECK,
    FOLDER,
    SETS,
    THREE,
    have_run,
    of_members,
    overview,
    result,
    write_ensemble,
)
from parallel.jobs import AT_ONCE, ENDLESS, contents, running
from support import icestream, read

IN_TIME = "time: {end: 2}\noutput: {every: 1}\n"


def test_a_second_launch_skips_all_and_touches_no_result():
    icestream("run", write_ensemble())
    before = {path: path.stat().st_mtime_ns for path in FOLDER.iterdir()}
    assert "Skipping 3 of them" in icestream("run", DECK, ranks=2, sets=AT_ONCE).stdout
    assert {path: path.stat().st_mtime_ns for path in FOLDER.iterdir()} == before


def test_only_members_that_have_changed_run_again():
    icestream("run", write_ensemble())
    write_ensemble(THREE.replace("1.5e8", "1.50E+08").replace("300.5", "301") + "new,,\n")
    icestream("run", DECK)
    assert have_run() == ["thin", "new"]
    assert (read(result("thin"), "thickness") == 301).all()

    DECK.write_text("# A comment\n" + DECK.read_text().replace("1.9e8", "2e8"))
    icestream("run", DECK)
    assert have_run() == ["Ø 2", "new"]

    result("007").unlink()
    result("thin").write_bytes(result("new").read_bytes())
    (FOLDER / ".new.record").write_text("")
    icestream("run", DECK)
    assert have_run() == ["007", "thin", "new"]

    icestream("run", DECK, sets={"solver.tolerance": 1e-9})
    assert len(have_run()) == 4


def test_the_result_of_a_removed_row_stays_with_a_warning():
    assert icestream("run", write_ensemble(THREE + "old,,\n")).stderr == ""
    assert "also holds 1 result that no row" in icestream("run", write_ensemble()).stderr
    assert result("old").exists()


def test_a_member_runs_again_when_its_input_is_replaced():
    write_ensemble("name,geometry.thickness.file\nread,h.nc\nplain,\n")
    for thickness in (300, 320):
        sets = {"ensemble": "off", "geometry.thickness": f"{thickness} + x / 1e5"}
        icestream("convert", DECK, "h.nc", sets=sets)
        os.utime("h.nc", (0, 0))
        icestream("run", DECK)
        assert read(result("read"), "thickness").min() == thickness
    assert have_run() == ["read"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_turns_that_end_at_the_wall_limit_add_up_to_the_same_bits(ranks):
    icestream("run", write_ensemble(more=IN_TIME), "-o", "whole.nc", "--backend", "cpu")
    arguments = ["run", DECK, "--backend", "cpu"]
    done = icestream(*arguments, ranks=ranks, sets=AT_ONCE, status=75)
    assert "Stopped by checkpoint.wall_limit with 0 of 3 members done" in done.stderr
    assert list(of_members("status").values()) == ["stopped"] * ranks + ["waiting"] * (3 - ranks)
    for _ in range(60):
        if icestream(*arguments, sets=AT_ONCE, status=None).returncode != 75:
            break
    assert overview()["status"] == "done"
    assert "Going on from" in (FOLDER / "007.log").read_text()
    for name in SETS:
        assert contents(result(name)) == contents(f"whole.members/{name}.result.nc")


def test_a_changed_member_does_not_take_its_old_checkpoint():
    write_ensemble("solver.method\npt\n")
    icestream("run", DECK, sets=AT_ONCE, status=75)
    old = contents(FOLDER / "001.result.checkpoint.nc")
    with running("run", DECK, sets=ENDLESS) as job:
        job.wait_until(lambda: "8,002 vertices" in (FOLDER / "001.log").read_text())
        job.signal(signal.SIGKILL)
        job.status()
    assert overview()["status"] == "running"
    assert contents(FOLDER / "001.result.checkpoint.kept-1.nc") == old
    icestream("run", DECK, sets=ENDLESS | AT_ONCE, status=75)
    assert "Going on from" not in (FOLDER / "001.log").read_text()


@pytest.mark.parametrize(
    ("other", "sets"),
    [("coarse", {"time.max_step": 0.5}), ("copy/set", {}), ("copy/set", {"time.end": 3})],
)
def test_ensembles_that_share_a_checkpoint_file_keep_apart(other, sets):
    Path("copy").mkdir()
    icestream(
        "run", write_ensemble("title\na\n", IN_TIME + "run: {backend: cpu}\n"), "-o", "whole.nc"
    )
    shared = {"checkpoint.file": "scratch.nc"}
    icestream("run", DECK, sets=shared | AT_ONCE, status=75)
    (own,) = Path("scratch.members").iterdir()
    saved = own.read_bytes()
    shutil.copytree(FOLDER, f"{other}.members")
    icestream("run", DECK, "-o", f"{other}.nc", sets=shared | sets | AT_ONCE, status=75)
    icestream("run", DECK, "-o", f"{other}.nc", sets=shared | sets)
    assert own.read_bytes() == saved
    icestream("run", DECK, sets=shared)
    assert f"Going on from {own}" in (FOLDER / "001.log").read_text()
    assert contents(result("001")) == contents("whole.members/001.result.nc")
    assert list(Path("scratch.members").iterdir()) == []


@pytest.mark.parametrize(
    "places", [({}, {"checkpoint.file": "a.nc"}), ({"checkpoint.file": "a.nc"}, {})]
)
def test_no_old_checkpoint_is_taken_on_returning_to_its_folder(places):
    write_ensemble("title\na\n", IN_TIME)
    changed = {"time.max_step": 0.5}
    for sets in (places[0], places[1] | changed, places[0] | changed):
        icestream("run", DECK, sets=sets | AT_ONCE, status=75)
    assert "Going on from" not in (FOLDER / "001.log").read_text()


def link_input(target):
    Path("h.nc").unlink(missing_ok=True)
    Path("h.nc").symlink_to(target)


def test_an_input_that_changes_during_a_launch_is_noticed():
    write_ensemble("member\nfirst\nsecond\n")
    for thickness in (300, 320):
        sets = {"ensemble": "off", "geometry.thickness": f"{thickness} + x / 1e5"}
        icestream("convert", DECK, f"{thickness}.nc", sets=sets)
    link_input("300.nc")
    sets = {"geometry.thickness.file": "h.nc"}
    FOLDER.mkdir()
    os.mkfifo(FOLDER / "second.log")  # which holds that member up until it is opened
    with running("run", DECK, sets=sets) as job:
        job.wait_until(lambda: "Member first: done" in job.output)
        link_input("320.nc")
        assert "an input file has changed since" in (FOLDER / "second.log").read_text()
        assert job.status() == 2
    (FOLDER / "second.log").unlink()
    link_input("300.nc")
    icestream("run", DECK, sets=sets)
    assert have_run() == ["second"]
    assert read(result("second"), "thickness").min() == 300


def test_so_is_one_that_changes_while_its_member_runs():
    write_ensemble("title\na\n")
    icestream(
        "convert",
        DECK,
        "a.nc",
        sets=ENDLESS | {"ensemble": "off", "geometry.thickness": "300 + x / 1e6"},
    )
    shutil.copy("a.nc", "b.nc")
    link_input("a.nc")
    sets = ENDLESS | {"geometry.thickness.file": "h.nc"}
    with running("run", DECK, sets=sets | {"checkpoint.wall_interval": "0.01 s"}) as job:
        job.wait_until((FOLDER / "001.result.checkpoint.nc").exists)
        link_input("b.nc")
        job.signal(signal.SIGUSR1)
        assert job.status() == 75
    assert "has changed while this member ran" in job.output
    link_input("a.nc")
    icestream("run", DECK, sets=sets | AT_ONCE, status=75)
    assert "Going on from" not in (FOLDER / "001.log").read_text()


def test_a_member_whose_input_changed_while_it_ran_is_not_done():
    write_ensemble("title\na\n")
    sets = {"time.end": 80, "time.max_step": 0.02, "run.backend": "cpu"}
    icestream("convert", DECK, "a.nc", sets=sets | {"ensemble": "off"})
    shutil.copy("a.nc", "b.nc")
    link_input("a.nc")
    sets |= {"geometry.thickness.file": "h.nc", "checkpoint.wall_interval": "0.01 s"}
    with running("run", DECK, sets=sets) as job:
        job.wait_until((FOLDER / "001.result.checkpoint.nc").exists)
        link_input("b.nc")
        assert job.status() == 2
    assert "has changed while this member ran" in job.output


def has_begun(name):
    log = FOLDER / f"{name}.log"
    return log.exists() and "Back end:" in log.read_text()


def test_a_killed_job_goes_on_from_its_checkpoints():
    write_ensemble("title\na\n")
    with running("run", DECK, sets=ENDLESS | {"checkpoint.wall_interval": "0.01 s"}) as job:
        job.wait_until((FOLDER / "001.result.checkpoint.nc").exists)
        job.signal(signal.SIGKILL)
        job.status()
    icestream("run", DECK, sets=ENDLESS | AT_ONCE, status=75)
    assert "Going on from" in (FOLDER / "001.log").read_text()


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_signal_to_one_rank_saves_the_members_of_all(ranks):
    with running("run", write_ensemble(), ranks=ranks, sets=ENDLESS) as job:
        job.wait_until(lambda: all(map(has_begun, list(SETS)[:ranks])))
        assert "another job is writing" in icestream("run", DECK, status=2).stderr
        job.signal(signal.SIGUSR1, [ranks - 1])
        assert job.status() == 75
    assert "Stopped by SIGUSR1 with 0 of 3 members done" in job.output
    assert list(of_members("status").values()) == ["stopped"] * ranks + ["waiting"] * (3 - ranks)
    assert len(list(FOLDER.glob("*.checkpoint.nc"))) == ranks


def test_a_single_solve_leaves_no_checkpoint_once_it_is_done():
    icestream("run", write_ensemble("solver.method\npt\n"), sets=AT_ONCE, status=75)
    assert (FOLDER / "001.result.checkpoint.nc").exists()
    icestream("run", DECK)
    assert list(FOLDER.glob("*checkpoint*")) == []


def test_restart_is_refused_with_the_way_to_go_on(refusal):
    assert "leave out --restart" in refusal("run", write_ensemble(), "--restart", "a.nc")
