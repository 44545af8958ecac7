"""What a run may replace, and what it keeps."""

import shutil
import signal
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from evolving import STILL, STREAM, Run, evolve, uniform_series
from parallel.jobs import AT_ONCE, assert_same_bits, running
from support import attribute, grid, icestream, outbin_records, read, write_mesh

SAVED = {"checkpoint.file": "end.nc"}
SNOW = "forcing.surface_mass_balance"
FAILING = {SNOW: "t < 15 ? 2 : nan", "time.max_step": 10}
either_format = pytest.mark.parametrize("name", ["out.nc", "out.outbin"])


@pytest.fixture(autouse=True)
def deck(empty_folder):
    Path("deck.yaml").write_text(STILL)


def run(*arguments, name="out.nc", **options):
    return icestream("run", "deck.yaml", "-o", name, *arguments, **options).stdout


def files():
    return sorted(path.name for path in Path().iterdir() if path.name != "deck.yaml")


def kept(name, number=1):
    return Path(name).with_suffix(f".kept-{number}{Path(name).suffix}")


@either_format
def test_a_run_to_the_end_replaces_the_result_and_its_checkpoint(name):
    run(name=name, sets=SAVED)
    before = Path(name).read_bytes()
    run(name=name, sets=SAVED | {SNOW: 2})
    assert files() == ["end.nc", name]
    assert Path(name).read_bytes() != before
    assert read("end.nc", "thickness") == pytest.approx(1200)


@either_format
@pytest.mark.parametrize(("sets", "status"), [(FAILING, 3), (AT_ONCE, 75), ({"time.end": 50}, 0)])
def test_a_run_that_gets_less_far_keeps_the_earlier_result(name, sets, status):
    run(name=name)
    before = Path(name).read_bytes()
    assert f"stays as {kept(name)}" in run(name=name, sets=sets, status=status, ranks=2)
    assert kept(name).read_bytes() == before


def test_each_earlier_result_gets_a_name_of_its_own():
    run()
    for snow in (3, 4):
        run(sets=FAILING | {SNOW: f"t < 25 ? {snow} : nan"}, status=3)
    assert Run(kept("out.nc", 1)).thickness[-1] == pytest.approx(1100)
    assert Run(kept("out.nc", 2)).thickness[1] == pytest.approx(1030)


def test_one_solve_keeps_a_converged_result_only_if_it_fails(shelf):
    for _ in range(2):
        icestream("run", shelf, "-o", "out.nc")
    for _ in range(2):
        icestream("run", shelf, "-o", "out.nc", sets={"solver.max_iterations": 1}, status=3)
    assert files() == ["out.kept-1.nc", "out.nc", "shelf.yaml"]
    assert attribute("out.kept-1.nc", "converged") == 1


def test_one_solve_keeps_the_result_of_a_run_in_time(shelf):
    run()
    icestream("run", shelf, "-o", "out.nc")
    assert len(Run("out.kept-1.nc").year) == 11


def test_a_forgotten_restart_keeps_the_steps_and_the_checkpoint():
    run(sets=SAVED | {"time.end": 50})
    run(sets=SAVED | AT_ONCE, status=75)
    assert read("end.kept-1.nc", "year") == 50
    run("--restart", "end.kept-1.nc", name="out.kept-1.nc")
    assert Run("out.kept-1.nc").thickness[:, 0] == pytest.approx(np.arange(1000, 1101, 10))


@either_format
def test_a_restart_from_an_older_checkpoint_keeps_what_came_after(name):
    run(name=name, sets=SAVED)
    shutil.copy("end.nc", "old.nc")
    run("--restart", "end.nc", name=name, sets=SAVED | {"time.end": 300})
    assert files() == ["end.nc", "old.nc", name]
    before = Path(name).read_bytes()
    run("--restart", "old.nc", name=name, sets=SAVED | {"time.end": 200})
    assert kept(name).read_bytes() == before
    assert [read(path, "year") for path in ("end.nc", "end.kept-1.nc")] == [200, 300]


@either_format
def test_steps_that_a_restart_has_computed_again_are_not_kept_twice(name):
    run(name=name, sets=SAVED | {"time.end": 50})
    run("--restart", "end.nc", name=name)
    run("--restart", "end.nc", name=name)
    assert files() == ["end.nc", name]
    if name == "out.outbin":
        assert len([r for r in outbin_records(name) if r[0] == "IceVolume"]) == 11


@pytest.mark.parametrize("end", [100, 120])
def test_a_restart_takes_no_steps_of_a_run_under_other_data(end):
    """The two runs differ in nothing but the later values of a series."""
    mine = {SNOW: uniform_series("mine.h5", [0, 200], [0, 0])}
    run(name="first.nc", sets=mine | SAVED)
    run(sets={SNOW: uniform_series("other.h5", [0, 200], [0, 4])})
    run("--restart", "end.nc", sets=mine | {"time.end": end})
    assert Run("out.nc").year[-1] == end
    assert Run("out.nc").thickness == pytest.approx(1000)
    assert Run("out.kept-1.nc").thickness[-1] == pytest.approx(1100)


def test_a_restart_takes_over_the_step_at_which_its_run_failed():
    sets = {SNOW: uniform_series("s.h5", [0, 50, 100], [1, 1, 1]), "time.end": 40}
    run(sets=sets | SAVED)
    uniform_series("s.h5", [0, 40, 100], [1, 1, np.nan])
    run("--restart", "end.nc", sets=sets | {"time.end": 100}, status=3)
    uniform_series("s.h5", [0, 40, 100], [1, 1, 1])
    run("--restart", "end.nc", sets=sets | {"time.end": 100})
    assert Run("out.nc").year.tolist() == list(range(0, 101, 10))


def test_a_step_stays_finished_when_the_run_fails_just_after_it():
    sets = {SNOW: uniform_series("s.h5", [0, 40, 100], [1, 1, np.nan])}
    run(sets=sets, name="first.nc", status=3)
    assert evolve(STILL, {"start_from": "{file: first.nc, year: 40}"}).thickness[
        -1
    ] == pytest.approx(1100)


def test_the_checkpoint_of_another_scenario_is_kept():
    for name, last in [("low", 0), ("high", 4)]:
        run(
            name=f"{name}.nc",
            sets=SAVED | {SNOW: uniform_series(f"{name}.h5", [0, 100], [0, last])},
        )
    assert read("end.kept-1.nc", "thickness") == pytest.approx(1000)


def test_a_restart_knows_its_result_when_all_ice_is_gone():
    sets = {"geometry.thickness": 0, SNOW: "t < 20 ? 0.37 : -1", "time.max_step": 1}
    run(sets=sets | SAVED | {"time.end": 50})
    run("--restart", "end.nc", sets=sets)
    assert len(Run("out.nc").year) == 11


def foreign_files():
    Path("notes.txt").write_text("field notes\n")
    write_mesh("bare.h5", grid())
    run(name="result.nc", sets={"checkpoint.file": "saved.nc", "output.summary": "summary.json"})
    icestream("convert", "deck.yaml", "mesh.nc")
    Path("cut.nc").write_bytes(Path("result.nc").read_bytes()[:5000])
    return ["notes.txt", "bare.h5", "result.nc", "saved.nc", "summary.json", "mesh.nc", "cut.nc"]


@pytest.mark.parametrize(
    ("key", "own"),
    [
        ("output.file", "result.nc"),
        ("checkpoint.file", "saved.nc"),
        ("output.summary", "summary.json"),
    ],
)
def test_a_file_of_another_kind_is_never_overwritten(refusal, key, own):
    for name in foreign_files():
        if name != own:
            assert f"{name}: this " in refusal("run", "deck.yaml", sets={key: name})
    icestream("run", "deck.yaml", sets={key: own})


def test_a_result_that_a_netcdf_tool_has_saved_is_not_overwritten(refusal):
    xarray = pytest.importorskip("xarray")
    run()
    xarray.load_dataset("out.nc").assign(mine=1).to_netcdf("mine.nc")
    assert "another program has saved" in refusal("run", "deck.yaml", "-o", "mine.nc")


def test_convert_replaces_only_a_mesh_of_its_own(refusal):
    for name in set(foreign_files()) - {"mesh.nc"}:
        assert f"{name}: this " in refusal("convert", "deck.yaml", name)
    icestream("convert", "deck.yaml", "mesh.nc")


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_second_job_is_refused_until_the_first_is_killed(ranks):
    long = {"time.end": 1e5, "output.every": 1e3, "time.max_step": 1e-3} | SAVED
    Path("alias.nc").symlink_to("out.nc")
    with running("run", "deck.yaml", "-o", "out.nc", ranks=ranks, sets=long) as job:
        job.wait_until(Path("out.nc").exists)
        for name, sets in [("alias.nc", {}), ("other.nc", SAVED)]:
            second = icestream("run", "deck.yaml", "-o", name, sets=sets, status=2)
            assert "another job is writing" in second.stderr
        assert job.process.poll() is None
        job.signal(signal.SIGKILL)
        job.status()
    run(sets=SAVED)
    assert not list(Path().glob(".*lock"))


# A restart is the same experiment.


@pytest.mark.parametrize(
    ("years", "values", "gain"),
    [
        ([0, 50, 100, 200], [0, 2, 2, 4], 450),  # longer
        ([0, 25, 50, 150], [0, 1, 2, 2], 350),  # the same past, in other pieces
        ([0, 50, 100, 200], [0, 2, 2.000001, 2], None),
        ([0, 50, 200], [0, 2, 3], None),
        ([0, 50, 100, 200], [0, 2.5, 1, 1], None),  # as much snow in all
        ([0, 51, 200], [0, 2, 2], None),
    ],
)
def test_only_the_future_of_a_series_may_change(refusal, years, values, gain):
    sets = {SNOW: uniform_series("s.h5", [0, 50, 100], [0, 2, 2])}
    run(sets=sets | SAVED, ranks=2)
    uniform_series("s.h5", years, values)
    sets["time.end"] = 200
    if gain:
        run("--restart", "end.nc", sets=sets)
        assert Run("out.nc").thickness[-1] == pytest.approx(1000 + gain)
    else:
        message = refusal("run", "deck.yaml", "-o", "out.nc", "--restart", "end.nc", sets=sets)
        assert (
            f"the data behind {SNOW} are not those that this run has used up to year 100" in message
        )


def test_a_checkpoint_without_signatures_is_checked_in_its_own_year(refusal):
    sets = {SNOW: uniform_series("s.h5", [0, 200], [1, 3])}
    run(sets=sets | SAVED)
    with h5py.File("end.nc", "r+") as file:  # as version 0.1.0 wrote it
        del file["restart/data_of_surface_mass_balance"]
    run("--restart", "end.nc", sets=sets)
    uniform_series("s.h5", [0, 200], [1, 4])
    assert "the data behind" in refusal("run", "deck.yaml", "--restart", "end.nc", sets=sets)


def test_a_gap_that_becomes_a_zero_is_noticed(refusal):
    uniform_series("s.h5", [0, 50, 100], [np.nan] * 3)
    sets = {"fixed.thickness": "{file: s.h5, variable: v, fill: nan}"}
    run(sets=sets | SAVED)
    uniform_series("s.h5", [0, 50, 100], [np.nan, 0, 0])
    assert "the data behind" in refusal("run", "deck.yaml", "--restart", "end.nc", sets=sets)


def test_a_record_that_begins_at_the_checkpoint_takes_effect_there():
    def write_means(values):
        with netCDF4.Dataset("b.nc", "w") as file:
            file.createDimension("time", len(values))
            file.createDimension("nv", 2)
            years = np.arange(len(values))
            file.createVariable("time", "f8", "time")[:] = years + 0.5
            file["time"].bounds = "bounds"
            file.createVariable("bounds", "f8", ("time", "nv"))[:] = np.c_[years, years + 1]
            file.createVariable("hardness", "f8", "time")[:] = values

    sets = {"rheology.hardness": "{file: b.nc}", "output.every": 1, "time.end": 2}
    write_means([1.9e8, 1.9e8])
    evolve(STREAM, sets | SAVED)
    write_means([1.9e8, 1.9e8, 1.2e8])
    went_on = evolve(STREAM, sets | {"time.end": 3}, "--restart", "end.nc")
    whole = evolve(STREAM, sets | {"time.end": 3}, output="whole.nc")
    assert went_on.vx == pytest.approx(whole.vx, rel=1e-6, abs=1e-3)
    assert went_on.front_flux[1:] == pytest.approx(whole.front_flux[1:], rel=1e-6)


def change(path, name, index):
    with h5py.File(path, "r+") as file:
        file[name][index] += 1e-3


@pytest.mark.parametrize(
    ("sets", "index"),
    [
        ({"define.a": "{file: a.h5, variable: steady}", SNOW: "t > 5 ? a : 0"}, (2, 2)),
        ({"define.a": "{file: a.h5, variable: dated}", SNOW: "a / 2"}, (1, 2, 2)),
        ({"boundaries.rim.thickness": "{file: a.h5, variable: dated}"}, (1, 0, 2)),
    ],
)
def test_one_changed_value_of_a_raster_is_noticed(refusal, backend, sets, index):
    axis = np.arange(5) * 1e4
    data = {"x": axis, "y": axis, "year": [0.0, 50, 100], "steady": np.ones((5, 5))}
    write_mesh("a.h5", data | {"dated": np.full((3, 5, 5), 1.0 if SNOW in sets else 1000.0)})
    sets = sets | {"run.backend": backend, "time.max_step": 10}
    run(sets=sets | SAVED)
    run("--restart", "end.nc", sets=sets, ranks=2 if backend == "cpu" else 1)
    change("a.h5", "steady" if len(index) == 2 else "dated", index)
    assert "the data behind" in refusal("run", "deck.yaml", "--restart", "end.nc", sets=sets)


# A run stops when told.


@pytest.fixture(params=["cpu", "cuda"])
def slow(request):
    """A shelf so long that pt takes far longer over it than any stop waits."""
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return {
        "run.backend": request.param,
        "mesh.rectangle.x": "[0, 40000 km]",
        "mesh.rectangle.y": "[0, 400 km]" if request.param == "cuda" else "[0, 4 km]",
        "geometry": "{bed: -2000, thickness: 400}",
        "solver": "{method: pt, tolerance: 1e-13, max_iterations: 1e9}",
    }


def test_the_first_solve_of_a_run_stops_and_goes_on(slow):
    sets = slow | {"output.summary": "s.json"}
    Path("deck.yaml").write_text(STREAM)
    with running("run", "deck.yaml", "-o", "out.nc", sets=sets) as job:
        job.wait_for_set_up()
        job.signal(signal.SIGTERM)
        assert job.status() == 75, job.output
    sweeps = attribute("out.checkpoint.nc", "iterations")
    assert attribute("out.checkpoint.nc", "converged") == 0
    assert '"result": null' in Path("s.json").read_text()

    run("--restart", "out.checkpoint.nc", sets=sets | AT_ONCE, status=75)
    assert attribute("out.checkpoint.nc", "iterations") > sweeps > 0

    most = {"solver.max_iterations": attribute("out.checkpoint.nc", "iterations") + 60}
    run("--restart", "out.checkpoint.nc", name="a.nc", sets=sets | most, status=3)
    run(name="b.nc", sets=sets | most, status=3)
    assert_same_bits("a.nc", "b.nc")

    quick = sets | {"solver.method": "multilevel", "solver.tolerance": 1e-9, "time.end": 0.001}
    went_on = evolve(STREAM, quick, "--restart", "out.checkpoint.nc")
    whole = evolve(STREAM, quick, output="whole.nc")
    assert went_on.year.tolist() == [0, 0.001]
    assert went_on.vx == pytest.approx(whole.vx, rel=1e-6)


def test_a_later_solve_stops_with_no_change_to_any_bit(slow):
    """The ice is held at rest at first, and the solve for its release is never to end."""
    sets = slow | {
        "fixed.vx": "t < 0.25 ? 0 : nan",
        "fixed.vy": 0,
        "time.max_step": 0.1,
        "time.end": 1,
    }
    Path("deck.yaml").write_text(STREAM)
    run(sets=sets | {"checkpoint.wall_limit": "3 s"}, status=75)
    assert read("out.checkpoint.nc", "year") == 0  # the stretch was taken back

    short = sets | {"time.end": 0.2}
    evolve(STREAM, short, "--restart", "out.checkpoint.nc")
    evolve(STREAM, short, output="whole.nc")
    assert_same_bits("out.nc", "whole.nc")

    # A process that would gain nothing by that stays in mid-solve.
    run(sets=short | SAVED)
    run("--restart", "end.nc", sets=sets | SAVED | AT_ONCE, status=75)
    assert read("end.nc", "year") == pytest.approx(0.25) and attribute("end.nc", "converged") == 0
    sets |= {"solver.method": "multilevel", "solver.tolerance": 1e-9, "time.end": 0.3}
    went_on = evolve(STREAM, sets, "--restart", "end.nc")
    assert went_on.vx[-1] == pytest.approx(evolve(STREAM, sets, output="whole.nc").vx[-1], rel=1e-6)
