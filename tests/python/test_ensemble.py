"""run_ensemble, which is the command's ensemble."""

import logging
import os
import signal
import threading

import pytest
from ensembles import DECK, FOLDER, SETS, TABLE, THREE, of_members, result, write_ensemble
from parallel.jobs import AT_ONCE, contents, wait_until
from support import icestream as command

import icestream

ENDLESS = {"mesh.rectangle": {"x": [0, 2e7], "y": [0, 2e3]}, "solver.method": "pt"}


def test_members_have_the_bits_of_the_command(backend):
    members = icestream.run_ensemble(write_ensemble(), backend=backend)
    assert {member.name: member.settings for member in members} == SETS
    assert {(m.status, m.message, m.skipped) for m in members} == {("done", None, False)}
    command("run", DECK, "-o", "other.nc", "--backend", backend)
    for member in members:
        assert contents(member.result) == contents(f"other.members/{member.name}.result.nc")
        assert f"Back end: {backend}" in member.log.read_text()
    assert all(member.skipped for member in icestream.run_ensemble(DECK, output="other.nc"))


def test_a_failure_is_a_warning_and_messages_stay_on_the_calling_thread(caplog):
    write_ensemble(THREE + "bad,,100 - x\n")
    with caplog.at_level(logging.INFO), pytest.warns(icestream.InputWarning, match="member bad"):
        *good, bad = icestream.run_ensemble(DECK)
    assert [member.status for member in good] == ["done"] * 3
    assert (bad.status, bad.result) == ("bad_input", None)
    assert "row 5, column 3" in bad.message
    assert {record.thread for record in caplog.records} == {threading.get_ident()}


def test_a_deck_as_a_dict():
    TABLE.write_text("rheology.hardness\n1e8\n")
    deck = {
        "mesh.rectangle": {"x": [0, 1e4], "y": [0, 1e4], "spacing": 5e3},
        "geometry": {"bed": -2000, "thickness": 300},
        "rheology.hardness": 2e8,
        "boundaries.west": {"type": "velocity", "vx": 0, "vy": 0},
        "ensemble.table": TABLE,
    }
    with pytest.raises(icestream.BadInput, match="give a name"):
        icestream.run_ensemble(deck)
    (member,) = icestream.run_ensemble(deck, output="set.nc")
    with icestream.Model(member.result) as model:
        assert (model["hardness"] == 1e8).all()


def test_refusals(shelf):
    with pytest.raises(icestream.BadInput, match="this is no ensemble"):
        icestream.run_ensemble(shelf)
    with pytest.raises(icestream.BadInput, match="row 2, column 1: mesh"):
        icestream.run_ensemble(write_ensemble("mesh.refine\n-1\n"))
    with pytest.raises(icestream.BadInput, match="run_ensemble"):
        icestream.Model(DECK)
    icestream.Model(DECK, {"ensemble": False}).close()


def test_the_wall_limit_is_a_warning():
    with pytest.warns(icestream.InputWarning, match="Stopped by checkpoint.wall_limit"):
        members = icestream.run_ensemble(write_ensemble(), ENDLESS | AT_ONCE)
    assert (members[0].status, members[0].result) == ("stopped", None)


def test_ctrl_c_saves_the_members_that_run(handle):
    handle(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it

    def interrupt():
        wait_until((FOLDER / "007.log").exists)
        os.kill(os.getpid(), signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        icestream.run_ensemble(write_ensemble(), ENDLESS)
    thread.join()
    assert of_members("status")["007"] == "stopped"
    assert (FOLDER / "007.result.checkpoint.nc").exists()


def test_every_rank_learns_how_all_members_ended(script):
    pytest.importorskip("mpi4py")
    write_ensemble()
    code = """
from mpi4py import MPI
import icestream
members = icestream.run_ensemble("set.yaml", comm=MPI.COMM_WORLD, backend="cpu")
assert [member.status for member in members] == ["done"] * 3
assert MPI.COMM_WORLD.allgather(members) == [members] * 2
"""
    script(code, ranks=2)
    command("run", DECK, "-o", "one.nc", "--backend", "cpu")
    assert contents(result("thin")) == contents("one.members/thin.result.nc")
