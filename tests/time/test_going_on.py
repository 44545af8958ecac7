"""Restarts, numbers of ranks, and results that start new experiments."""

import signal
from pathlib import Path

import numpy as np
import pytest
from data.grids import plane, source, write_raster
from evolving import STREAM, evolve
from parallel.jobs import AT_ONCE, ENDLESS, assert_same_bits, running
from support import icestream, read, relative_difference

RESTART = ["--restart", "out.checkpoint.nc"]

# Everything that a step carries over: a front that advances into open water, a band that melts
# through, a minimum thickness, and fields that read the time and the velocity.
EVENTFUL = {
    "mesh.rectangle.x": "[0, 200 km]",
    "geometry.thickness": "x < 101e3 ? 700 - 0.004 * x : 0",
    "forcing.basal_melt": "0.01 * thickness + vx / 1000 + (t > 9 && abs(x - 80e3) < 13e3) * 300",
    "friction.coefficient": "2e6 * (1 + 0.1 * sin(t)) * (1 - vx / 1e5)",
    "time.min_thickness": 0.01,
    "time.max_step": 0.5,
    "output.times": "[3, 7, 15]",
    "solver.tile_size": 16,
    "solver.tolerance": 1e-5,
}


@pytest.fixture
def sets(backend, method):
    return EVENTFUL | {"run.backend": backend, "solver.method": method}


def test_twenty_years_are_seven_and_thirteen(sets):
    whole = evolve(STREAM, sets, output="whole.nc")
    assert whole.gained("loose_ice")[-1] < 0
    evolve(STREAM, sets | {"time.end": 7, "checkpoint.file": "out.checkpoint.nc"}, ranks=2)
    evolve(STREAM, sets, *RESTART, threads=2)
    assert_same_bits("out.nc", "whole.nc")


def test_a_run_stopped_at_every_chance_keeps_its_bits(backend):
    """On one rank, as several that share a processor may be cut off in mid-batch."""
    sets = EVENTFUL | {"run.backend": backend}
    evolve(STREAM, sets, output="whole.nc")
    stopping = ["run", "deck.yaml", "-o", "out.nc"]
    turns, status = 0, 75
    while status == 75:
        done = icestream(*stopping, *(RESTART if turns else []), sets=sets | AT_ONCE, status=None)
        turns, status = turns + 1, done.returncode
        assert "in mid-batch" not in done.stderr, "the machine is too busy for this test"
    assert status == 0, done.stderr
    assert turns > 5
    assert_same_bits("out.nc", "whole.nc")


def test_a_stop_says_if_it_broke_a_batch_off(shelf):
    done = icestream("run", shelf, sets=ENDLESS | AT_ONCE | {"time.end": 1}, status=75)
    assert "Stopped by checkpoint.wall_limit in mid-batch" in done.stderr


def test_a_signal_stops_a_run_that_then_keeps_its_bits(backend):
    sets = {"run.backend": backend, "output.every": 1}
    Path("deck.yaml").write_text(STREAM)
    with running("run", "deck.yaml", "-o", "out.nc", ranks=2, sets=sets | {"time.end": 1e4}) as job:
        job.wait_until(Path("out.nc").exists)
        job.signal(signal.SIGUSR1, ranks=[1])
        assert job.status() == 75
    sets["time.end"] = np.ceil(read("out.checkpoint.nc", "year")[-1]) + 3
    evolve(STREAM, sets, *RESTART)
    evolve(STREAM, sets, output="whole.nc")
    assert_same_bits("out.nc", "whole.nc")


def test_the_start_year_makes_no_difference(backend):
    sets = {"run.backend": backend, "output.every": 7}
    present = evolve(STREAM, sets, output="present.nc")
    past = sets | {"time.start": -325000, "checkpoint.file": "out.checkpoint.nc"}
    evolve(STREAM, past | {"time.end": -324993})
    run = evolve(STREAM, past | {"time.end": -324980}, *RESTART)
    assert list(run.year) == [-325000, -324993, -324986, -324980]
    np.testing.assert_array_equal([run.thickness, run.vx], [present.thickness, present.vx])


@pytest.mark.parametrize(
    "change",
    [
        {"forcing.surface_mass_balance": "0.2 * t"},
        {"forcing.surface_mass_balance": "0.1 * sin(t)"},
        {"forcing.grounded_melt": 0.1},
        {"grounding_line.melt": "full"},
        {"time.start": -1},
    ],
)
def test_a_checkpoint_of_another_experiment_is_refused(refusal, change):
    sets = {"forcing.surface_mass_balance": "0.1 * t", "checkpoint.file": "out.checkpoint.nc"}
    evolve(STREAM, sets | {"time.end": 0.2})
    assert "out.checkpoint.nc" in refusal(
        "run", "deck.yaml", "-o", "out.nc", *RESTART, sets=sets | change
    )


def test_a_checkpoint_knows_rasters_by_name_in_any_order(refusal):
    write_raster(plane() / 1e5)
    first, second = {"define.a": source()}, {"define.b": source()}
    sets = {"forcing.basal_melt": "a * t - b * t", "time.end": 0.2}
    sets["checkpoint.file"] = "out.checkpoint.nc"
    evolve(STREAM, first | second | sets)
    assert evolve(STREAM, second | first | sets | {"time.end": 0.4}, *RESTART).year[-1] == 0.4
    other = second | first | sets | {"forcing.basal_melt": "b * t - a * t", "time.end": 0.6}
    assert "another problem" in refusal("run", "deck.yaml", "-o", "out.nc", *RESTART, sets=other)


def test_numbers_of_ranks_keep_the_bits(sets):
    sets |= {"mesh.rectangle.x": "[0, 400 km]", "time.start": 8, "time.end": 11.5}
    sets["solver.tolerance"] = 1e-3
    alone = evolve(STREAM, sets, output="alone.nc")
    assert alone.grounded_area[-1] < 0.99 * alone.grounded_area[0]
    assert alone.loose_ice_flux[-1] < 0
    for ranks in (2, 3):
        evolve(STREAM, sets, ranks=ranks)
        assert_same_bits("out.nc", "alone.nc")
    run = evolve(STREAM, sets | {"output.decomposition": "on"}, ranks=7)
    assert set(run.rank) - set(run.rank[run.thickness.any(axis=0)]), "every rank has ice"
    for name, expected in vars(alone).items():
        if name != "log":
            np.testing.assert_array_equal(getattr(run, name), expected, name)


@pytest.mark.parametrize("refine", [0, 1])
def test_a_result_starts_a_new_experiment(backend, refine):
    sets = {"run.backend": backend, "time.tolerance": 1e-6, "output.every": 5}
    whole = evolve(STREAM, sets | {"time.end": 10}, output="whole.nc")
    first = evolve(STREAM, sets | {"time.end": 5}, output="first.nc")
    deck = """\
mesh: {file: first.nc}
forcing: {basal_melt: 0.01 * thickness}
time: {start: 5, end: 10}
"""
    run = evolve(deck, sets | {"mesh.refine": refine})
    old = slice(len(first.x))
    assert len(run.triangles) == 4**refine * len(first.triangles)
    np.testing.assert_array_equal(run.thickness[0, old], first.thickness[-1])
    assert run.ice_volume[0] == pytest.approx(first.ice_volume[-1], rel=1e-13)
    change, expected = (r.thickness[-1, old] - first.thickness[-1] for r in (run, whole))
    assert relative_difference(change, expected) < (0.2 if refine else 3e-5)
