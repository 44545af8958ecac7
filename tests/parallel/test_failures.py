"""A failure on any rank ends them all, with one message, and spares the last checkpoint."""

import os
import random
import shutil
import signal
import time
from pathlib import Path

import h5py
import pytest
from parallel.jobs import AT_ONCE, COARSE, ENDLESS, assert_same_bits, running, wait_until
from support import QUICKSTART, attribute, icestream, limits_memory

KILL_TRIALS = int(os.environ.get("ICESTREAM_KILL_TRIALS", "4"))


def assert_fails(*arguments, status, cause, **options):
    with running(*arguments, ranks=3, **options) as job:
        assert job.status() == status, job.output
    assert len(job.errors) == 1, job.output
    assert cause in job.errors[0]
    assert list(Path().rglob("*.partial-*")) == []


@pytest.mark.parametrize(
    ("variable", "value"), [("thickness", float("nan")), ("triangles", 10**6), ("triangles", 7)]
)
def test_bad_value_that_only_the_last_rank_reads(shelf, variable, value):
    icestream("convert", shelf, "mesh.nc", sets={"geometry.thickness": "400 - x / 1e3"})
    with h5py.File("mesh.nc", "r+") as mesh:
        values = mesh[variable][...]
        values.flat[-2:] = value
        mesh[variable][...] = values
    alone = icestream("run", "mesh.nc", status=2)
    assert_fails("run", "mesh.nc", status=2, cause=alone.stderr.strip())


def test_input_that_one_rank_cannot_see(shelf):
    Path("elsewhere").mkdir()
    prelude = "((rank == 1)) && cd elsewhere"
    assert_fails("run", shelf, prelude=prelude, status=2, cause="shelf.yaml")


def test_output_folder_that_one_rank_cannot_see():
    Path("elsewhere").mkdir()
    prelude = "((rank == 2)) && cd elsewhere"
    assert_fails("run", QUICKSTART, prelude=prelude, status=2, cause="that all nodes share")


def test_checkpoint_that_one_rank_cannot_see():
    Path("elsewhere").mkdir()
    arguments = ["run", QUICKSTART, "-o", Path("out.nc").resolve()]
    icestream(*arguments, sets=COARSE | AT_ONCE, status=75)
    arguments += ["--restart", "out.checkpoint.nc"]
    prelude = "((rank == 1)) && cd elsewhere"
    assert_fails(*arguments, sets=COARSE, prelude=prelude, status=2, cause="out.checkpoint.nc")


@limits_memory
def test_one_rank_short_of_memory():
    sets = {"mesh.refine": 4, "run.backend": "cpu"}
    prelude = "((rank == 1)) && ulimit -d 300000"
    assert_fails("run", QUICKSTART, sets=sets, prelude=prelude, status=4, cause="memory")


@pytest.mark.parametrize(
    ("output", "mpi_io"), [("out.nc", "ompio"), ("out.nc", "^ompio"), ("out.outbin", "ompio")]
)
def test_one_rank_cannot_write_its_part(shelf, output, mpi_io, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_io", mpi_io)  # Open MPI has ROMIO too, as MPICH does
    icestream("run", shelf, "-o", output)
    earlier = Path(output).read_bytes()
    sets = ENDLESS | {"solver.max_iterations": 1, "mesh.refine": 2}
    monkeypatch.setenv("OMPI_MCA_btl_sm_segment_size", str(4 << 20))  # a file under the limit too
    prelude = "((rank == 2)) && ulimit -f 4200"
    assert_fails(
        "run", shelf, "-o", output, sets=sets, prelude=prelude, status=4, cause="writing failed"
    )
    assert Path(output).read_bytes() == earlier
    assert not list(Path().glob("*kept*"))


def test_death_of_one_rank_ends_the_job(shelf):
    with running("run", shelf, ranks=3, sets=ENDLESS) as job:
        job.wait_for_set_up()
        job.signal(signal.SIGKILL, [1])
        assert job.status() not in (0, 75)


def is_writing(job):
    return any(Path().glob(f"*.partial-{job.pid(0)}"))


def test_kill_at_random_moments_spares_the_checkpoint(shelf):
    """Each trial goes on from the one before. Writing is brief, so every other one waits for it."""
    arguments = ["run", shelf, "-o", "out.nc", "--restart", "out.checkpoint.nc"]
    icestream(*arguments[:4], sets=ENDLESS | AT_ONCE, status=75)
    while_writing = 0
    for trial in range(KILL_TRIALS):
        sets = ENDLESS | {"checkpoint.wall_interval": "1e-6 s"}
        with running(*arguments, ranks=1 + trial % 3, sets=sets) as job:
            job.wait_until(lambda: "Going on from" in job.output)
            time.sleep(random.uniform(0, 0.2))
            if trial % 2:
                wait_until(lambda: is_writing(job), pause=0)
                time.sleep(random.uniform(0, 0.005))
            job.signal(signal.SIGKILL)
            job.status()
        while_writing += is_writing(job)
    print(f"{while_writing} of {KILL_TRIALS} kills came while a checkpoint was being written")

    # A killed process lingers until it is reaped, and so long its draft counts as in use.
    drafts = Path().glob("*.partial-*")
    orphans = [d for d in drafts if not Path("/proc", d.name.split("partial-")[1]).exists()]
    icestream(*arguments, sets=ENDLESS | AT_ONCE, status=75)
    assert [orphan for orphan in orphans if orphan.exists()] == []
    sets = ENDLESS | {"solver.max_iterations": attribute("out.checkpoint.nc", "iterations") + 1}
    icestream(*arguments, sets=sets, status=3)
    icestream("run", shelf, "-o", "left-alone.nc", sets=sets, status=3)
    assert_same_bits("out.nc", "left-alone.nc")


@pytest.mark.parametrize(("ranks", "room"), [(1, 0), (1, 0.1), (3, 0.9)])
def test_full_disk_spares_the_checkpoint(small_disk, ranks, room):
    """`room` is the share of a second checkpoint that would fit."""
    checkpoint = small_disk / "out.checkpoint.nc"
    arguments = ["run", QUICKSTART, "-o", small_disk / "out.nc"]
    icestream(*arguments, sets=COARSE | AT_ONCE, status=75)
    before = checkpoint.read_bytes()
    filler = small_disk / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - int(room * len(before))))

    arguments += ["--restart", checkpoint]
    failed = icestream(*arguments, ranks=ranks, sets=COARSE | AT_ONCE, status=4)
    assert failed.stderr.count("error: ") == 1
    assert "No space left" in failed.stderr
    assert sorted(small_disk.iterdir()) == [filler, checkpoint]
    assert checkpoint.read_bytes() == before
    filler.unlink()
    icestream(*arguments, sets=COARSE)


def test_limit_on_file_size_spares_the_checkpoint():
    arguments = ["run", QUICKSTART, "-o", "out.nc"]
    icestream(*arguments, sets=COARSE | AT_ONCE, status=75)
    arguments += ["--restart", "out.checkpoint.nc"]
    with running(*arguments, sets=COARSE | AT_ONCE, prelude="ulimit -f 50") as job:
        assert job.status() == 4, job.output
    assert "File too large" in job.errors[0]
    icestream(*arguments, sets=COARSE)
