"""The result of a run in time: what it holds, what it survives, and who can read it."""

import os
import random
import re
import shutil
import signal
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from evolving import DENSITY, Run, evolve_file
from parallel.jobs import AT_ONCE, assert_same_bits, running
from support import attribute, icestream, outbin_records, read, tool

from icestream.plotting import charts
from icestream.plotting.result import Result

KILL_TRIALS = int(os.environ.get("ICESTREAM_KILL_TRIALS", "4"))
RUN = ["run", "stream.yaml", "-o", "out.nc"]
RESTART = ["--restart", "out.checkpoint.nc"]
SAVED = {"checkpoint.file": "out.checkpoint.nc"}

STREAM = """\
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 5 km}}
geometry: {bed: -200 - 0.005 * x, thickness: 700 - 0.004 * x}
rheology: {hardness: 1.9e8}
friction: {law: weertman, coefficient: 2e6}
forcing: {surface_mass_balance: 0.3, basal_melt: 0.001 * thickness}
boundaries:
  west: {type: velocity, vx: 0, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}
time: {end: 4}
output: {every: 1}
run: {backend: cpu}
"""


@pytest.fixture(autouse=True)
def deck(empty_folder):
    Path("stream.yaml").write_text(STREAM)


def stream(*arguments, sets=None, **options):
    return evolve_file("stream.yaml", sets, *arguments, **options)


def check_budget_if_stored(path):
    """An .outbin has no fluxes."""
    if Path(path).suffix == ".nc":
        Run(path).check_budget()


def over_time(path):
    """Each variable that has a time axis, with all its steps."""
    with h5py.File(path) as file:
        return {
            name: item[...]
            for name, item in file.items()
            if isinstance(item, h5py.Dataset) and item.ndim and "time" in item.dims[0].keys()  # noqa: SIM118
        }


def assert_same_steps(found, expected, count):
    assert set(found) == set(expected)
    for name, values in expected.items():
        assert found[name][:count].tobytes() == values[:count].tobytes(), name


def finished(path):
    return np.count_nonzero(read(path, "step_done")) if Path(path).exists() else 0


def test_listed_times_join_the_regular_ones():
    stream(sets={"output.every": 3, "output.times": "[9, 0.25, 3]"})
    steps = over_time("out.nc")
    assert steps["year"].tolist() == [0, 0.25, 3, 4]
    assert steps["step_done"].all()
    assert {"base", "surface", "ocean_levelset", "basal_melt", "viscosity"} < steps.keys()
    assert "bed" not in steps
    assert np.all(np.diff(steps["thickness"], axis=0).any(axis=1))


@pytest.mark.parametrize("end", [3, 4])
def test_any_choice_of_fields_can_start_the_next_run(end):
    stream(sets={"time.end": end, "output.fields": "[surface]"})
    stream(output="all.nc", sets={"time.end": end})
    fields = {name for name, values in over_time("out.nc").items() if values.ndim == 2}
    assert fields == {"thickness", "ice_levelset", "vx", "vy", "surface"}
    assert "basal_melt" in icestream("compare", "out.nc", "all.nc", "--rtol", 0).stdout
    for name in ("out", "all"):
        evolve_file(f"{name}.nc", {"time.end": 1}, output=f"{name}-next.nc")
    assert_same_bits("out-next.nc", "all-next.nc")
    assert np.array_equal(over_time("out-next.nc")["thickness"][0], read("all.nc", "thickness"))


def lying_still(start, span, outputs):
    """The settings of a run in which nothing happens."""
    return {"geometry.bed": 0, "geometry.thickness": 100, "boundaries.east.type": "free_slip",
            "forcing.surface_mass_balance": 0, "time.max_step": span, "time.start": start,
            "time.end": start + span, "output.every": span / outputs}  # fmt: skip


@pytest.mark.parametrize(("start", "span"), [(2015, 85), (-285000, 285000)])
def test_xarray_decodes_the_times(start, span):
    xarray = pytest.importorskip("xarray")
    stream(sets=lying_still(start, span, 5))
    with xarray.open_dataset("out.nc") as seen:
        assert seen.time.dt.year.values.tolist() == [start + i * span // 5 for i in range(6)]
        assert np.array_equal(seen.year, seen.time.dt.year)
        assert seen.thickness.dims == ("time", "node") and seen.ice_mass.dims == ("time",)
        assert seen.ice_mass.standard_name == "land_ice_mass" and seen.ice_mass.ismip6_name == "lim"


def test_xarray_gives_no_wrong_date_for_a_run_too_long_for_it():
    xarray = pytest.importorskip("xarray")
    stream(sets=lying_still(-325000, 325000, 1))
    with pytest.raises(ValueError, match="decode_times=False"):
        xarray.open_dataset("out.nc")
    with xarray.open_dataset("out.nc", decode_times=False) as seen:
        assert seen.year.values.tolist() == [-325000, 0]


@pytest.mark.parametrize(("ranks", "fields"), [(1, {}), (2, {"output.fields": "base"})])
def test_a_killed_run_keeps_its_finished_steps(ranks, fields):
    """Every time step is written, and a checkpoint follows every few."""
    every = 1 / 64
    sets = {"time.end": 30, "output.every": every} | fields
    counts = []
    for trial in range(KILL_TRIALS):
        before = counts[-1] if trial else 0
        arguments = [*RUN, *RESTART] if trial else RUN
        often = {"checkpoint.wall_interval": "0.01 s"}
        with running(*arguments, ranks=ranks, sets=sets | often) as job:
            job.wait_until(lambda: finished("out.nc") > before and Path(RESTART[1]).exists())  # noqa: B023
            time.sleep(random.uniform(0, 0.02))
            job.signal(signal.SIGKILL)
            job.status()
        counts.append(finished("out.nc"))
        Run("out.nc").check_budget()
        steps = over_time("out.nc")
        assert steps["step_done"][: counts[-1]].all()
        assert np.isnan(steps["thickness"][counts[-1] + 1 :]).all()
        np.savez(f"{trial}.npz", **{name: values[: counts[-1]] for name, values in steps.items()})
        icestream("convert", "out.nc", "last.nc")
        assert np.array_equal(read("last.nc", "base"), Result(Path("out.nc")).read("base"))
        assert np.array_equal(read("last.nc", "thickness"), steps["thickness"][counts[-1] - 1])

    sets["time.end"] = (counts[-1] + 2) * every
    stream(*RESTART, ranks=ranks, sets=sets)
    stream(output="whole.nc", ranks=ranks, sets=sets)
    assert_same_bits("out.nc", "whole.nc")
    for trial, count in enumerate(counts):
        assert_same_steps(np.load(f"{trial}.npz"), over_time("whole.nc"), count)


def test_other_programs_pass_over_unfinished_steps():
    xarray = pytest.importorskip("xarray")
    stream(sets=AT_ONCE, status=75)
    with xarray.open_dataset("out.nc") as seen:
        assert seen.step_done.values.tolist() == [1, 0, 0, 0, 0]
        unfinished = seen.isel(time=seen.step_done == 0)
        assert all(unfinished[name].isnull().all() for name in ("vx", "is_ice", "ice_volume"))
    assert "year 0 (later steps are unfinished)" in icestream("compare", *["out.nc"] * 2).stdout
    assert Result(Path("out.nc"), year=4).step == 0
    tool("plot", "out.nc", "--series", "--dpi", 30)
    assert "no finished step 1" in tool("plot", "out.nc", "--step", 1, status=2).stderr


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_longer_run_goes_on_from_a_shorter_one(ranks):
    stream(ranks=ranks, sets=SAVED | {"time.end": 2})
    stream(*RESTART, ranks=ranks)
    stream(output="whole.nc", ranks=ranks)
    assert_same_bits("out.nc", "whole.nc")


@pytest.mark.parametrize("stop", [1, 2, 3])
def test_a_restart_renews_the_coarse_levels_when_the_whole_run_does(stop):
    sets = {"solver.tolerance": 3e-6, "output.every": 1, "time.end": 6}
    stream(sets=sets | SAVED | {"time.end": stop})
    stream(*RESTART, sets=sets)
    stream(output="whole.nc", sets=sets)
    assert_same_bits("out.nc", "whole.nc")


@pytest.mark.parametrize("name", ["out.nc", "deep/" * 45 + "out.nc"], ids=["together", "in turn"])
def test_other_times_and_ranks_keep_the_earlier_steps(name):
    """Ranks write in turn where the path is long, as they do with serial HDF5."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    stream(output=name, ranks=2, sets=SAVED | {"time.end": 2.5})
    before = over_time(name)
    later = {"time.end": 8, "output.every": 4}
    stream(*RESTART, output=name, ranks=3, sets=later)
    steps = over_time(name)
    assert_same_steps(steps, before, 4)
    assert steps["year"].tolist() == [0, 1, 2, 2.5, 4, 8] and steps["step_done"].all()
    assert steps["ice_mass"] == pytest.approx(DENSITY * steps["ice_volume"], rel=1e-14)


@pytest.mark.parametrize(("name", "ranks"), [("out.nc", 1), ("out.nc", 2), ("out.outbin", 2)])
def test_a_failed_run_ends_on_its_last_state(name, ranks):
    sets = {"forcing.surface_mass_balance": "t < 1.5 ? 0 : nan", "output.fields": "[]"}
    icestream("run", "stream.yaml", "-o", name, ranks=ranks, sets=sets, status=3)
    check_budget_if_stored(name)
    said = icestream("compare", name, name, status=None).stdout
    assert "unfinished" not in said and 1.3 < float(re.search(r"year ([\d.]+)", said)[1]) < 1.7


def test_a_restart_takes_no_steps_of_another_run():
    stream(sets=SAVED | {"time.end": 2})
    stream(sets={"forcing.surface_mass_balance": 1})
    assert "holds no earlier steps" in stream(*RESTART).log
    assert read("out.nc", "year").tolist() == [3, 4]


@pytest.mark.parametrize("name", ["out.nc", "out.outbin"])
def test_a_full_disk_is_found_at_the_start_and_only_then(small_disk, name):
    result = small_disk / name
    arguments = ["run", "stream.yaml", "-o", result]
    icestream(*arguments, sets=SAVED)
    before = result.read_bytes()
    failed = icestream(*arguments, *RESTART, sets={"time.end": 1000}, status=4)
    assert "No space left" in failed.stderr
    assert list(small_disk.iterdir()) == [result] and result.read_bytes() == before

    result.unlink()
    sets = {"time.end": 60, "time.max_step": 0.2}
    with running(*arguments, sets=sets) as job:
        job.wait_until(result.exists)
        job.signal(signal.SIGSTOP)
        (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free))
        job.signal(signal.SIGCONT)
        assert job.status() == 0, job.output
    check_budget_if_stored(result)
    assert ", year 60" in icestream("compare", result, result).stdout


def test_an_outbin_has_the_same_steps():
    stream(ranks=2)
    arguments = ["run", "stream.yaml", "-o", "out.outbin"]
    icestream(*arguments, ranks=2, sets=SAVED | {"time.end": 2})
    icestream(*arguments, *RESTART, ranks=2)
    ours, year = over_time("out.nc"), attribute("out.nc", "seconds_per_year")
    steps = {}
    for name, seconds, step, value in outbin_records("out.outbin"):
        steps.setdefault(step, {"time": seconds})[name] = value
    assert steps.pop(-9999)["SolutionType"] == "TransientSolution"
    assert list(steps) == [1, 2, 3, 4, 5]
    for index, step in enumerate(steps.values()):
        assert step["time"] == index * year
        assert np.array_equal(step["Vx"] / (1 / year), ours["vx"][index])
        assert np.array_equal(step["Thickness"], ours["thickness"][index])
        assert np.array_equal(step["MaskOceanLevelset"], ours["ocean_levelset"][index])
        assert step["SmbMassBalance"] * year == pytest.approx(0.3)
        assert step["IceVolume"] == ours["ice_volume"][index]
    assert "thickness" in icestream("compare", "out.outbin", "out.nc", "--rtol", 1e-14).stdout


def test_dev_null_takes_a_run_and_its_restart():
    arguments = ["run", "stream.yaml", "-o", "/dev/null"]
    icestream(*arguments, sets=SAVED | AT_ONCE, status=75)
    assert icestream(*arguments, *RESTART).stderr == ""
    assert sorted(os.listdir()) == ["out.checkpoint.nc", "stream.yaml"]


def test_pictures_show_the_series_and_any_step():
    stream(sets={"output.fields": "[]"})
    steps = over_time("out.nc")
    volume, *_, fluxes = charts.series(Result(Path("out.nc")), [], 50).axes
    assert np.array_equal(volume.lines[0].get_xydata().T, [steps["year"], steps["ice_volume"]])
    drawn = {patch.get_label(): patch.get_data().values for patch in fluxes.patches}
    assert np.array_equal(drawn["Calving"], steps["front_flux"][1:]) and "Loose ice" not in drawn

    for choice, step in [({}, 4), ({"year": 1.3}, 1), ({"step": -2}, 3)]:
        thickness = Result(Path("out.nc"), **choice).field("thickness").values
        assert np.array_equal(thickness, steps["thickness"][step])
    tool("plot", "out.nc", "--step", 1, "--dpi", 30)
    tool("plot", "out.nc", "--field", "base", "--dpi", 30)
    refusal = tool("plot", "out.nc", "--field", "base", "--year", 1, status=2).stderr
    assert "add it to output.fields" in refusal
