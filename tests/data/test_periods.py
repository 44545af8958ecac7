"""Means hold over their bounds, climatologies repeat, and the state is read at the start."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from data.grids import X, Y, sampled, source, write_raster
from evolving import evolve_file
from support import grid, icestream, read, write_mesh

SMB = "forcing.surface_mass_balance"
NOLEAP = {"units": "days since 2015-01-01", "calendar": "noleap"}
STARTS = 365.0 * np.arange(4)
YEARLY = np.column_stack([STARTS, STARTS + 365])
MONTHS = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
FORMS = {"raster": {"y": Y, "x": X}, "uniform": {}, "mesh": {"node": len(grid()["x"])}}
RUN = {"time.start": 2015, "time.end": 2019, "output.every": 1}


@pytest.fixture
def still(empty_folder):
    write_mesh("mesh.h5", grid())
    Path("still.yaml").write_text("""\
mesh.file: mesh.h5
geometry: {bed: 0, thickness: 100}
rheology.hardness: 1.9e8
friction.coefficient: 1e6
fixed: {vx: 0, vy: 0}
""")
    return "still.yaml"


def write(values, times, form="raster", name="time", axis=None, bounds=None, **attributes):
    """r.nc, in which each of `values` holds everywhere. `axis` has the coordinate's attributes."""
    column = np.reshape(values, (-1,) + (1,) * len(FORMS[form]))
    shape = [len(v) if np.ndim(v) else v for v in FORMS[form].values()]
    write_raster(column * np.ones(shape), {name: times, **FORMS[form]}, **attributes)
    with netCDF4.Dataset("r.nc", "a") as file:
        if axis:
            file[name].setncatts(axis)
        if bounds is not None:
            file.createDimension("end", 2)
            file.createVariable("ends", "f8", (name, "end"))[:] = bounds
            if "climatology" not in axis:
                file[name].bounds = "ends"


def gains(deck, sets, ranks=1):
    """Between one output and the next [m]."""
    return np.diff(evolve_file(deck, {SMB: source(), **sets}, ranks=ranks).thickness.mean(axis=1))


def assert_close(values, expected):
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize(("form", "ranks"), [("raster", 3), ("uniform", 1), ("mesh", 1)])
@pytest.mark.parametrize("methods", ["area: time: mean", ""])
def test_means_hold_over_their_bounds(still, form, ranks, methods):
    write([1, 0, 4, 2], STARTS + 365, form, axis=NOLEAP, bounds=YEARLY, cell_methods=methods)
    assert_close(gains(still, RUN, ranks), [1, 0, 4, 2])


def test_points_ignore_their_bounds(still):
    write([1, 0, 4, 2], STARTS, axis=NOLEAP, bounds=YEARLY, cell_methods="area: mean time: point")
    assert_close(gains(still, RUN), [0.5, 2, 3, 2])


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        (YEARLY[[0, 2, 3]], [1, 2.5, 4, 2]),
        (YEARLY[:3] - [0, 1], [1, 4, 2, 2]),
        (YEARLY[:3, :1] + [-400, 400], [2.5, 3, 2, 2]),
    ],
    ids=["a year is missing", "the last day is named", "running means"],
)
def test_bounds_that_do_not_meet(still, bounds, expected):
    write([1, 4, 2], bounds.mean(axis=1), axis=NOLEAP, bounds=bounds)
    assert_close(gains(still, RUN), expected)


def test_a_restart_among_means_keeps_the_bits(still):
    write([1, 0, 4, 2], STARTS + 100, axis=NOLEAP, bounds=YEARLY)
    sets = {**RUN, SMB: source()}
    whole = evolve_file(still, sets, output="whole.nc")
    evolve_file(still, {**sets, "time.end": 2017, "checkpoint.file": "stop.nc"})
    assert np.array_equal(
        evolve_file(still, sets, "--restart", "stop.nc").thickness, whole.thickness
    )


@pytest.mark.parametrize("units", ["kg m-2", "mm w.e./month"])
@pytest.mark.parametrize("sets", [{}, {"define.a": source(), SMB: "a"}])
def test_sums_are_spread_over_their_periods(still, sets, units):
    bounds = np.column_stack([MONTHS[:-1], MONTHS[1:]])
    sums = {"units": units, "cell_methods": "time: sum"}
    write(917.0 * np.arange(12), bounds.mean(axis=1), axis=NOLEAP, bounds=bounds, **sums)
    assert_close(gains(still, {"time.start": 2015, "time.end": 2016, **sets}), [66])


@pytest.mark.parametrize(("units", "bounds"), [("m/d", YEARLY), ("kg m-2", None)])
def test_a_sum_without_a_clear_period_needs_its_unit(still, refusal, units, bounds):
    write([1, 1, 1, 1], STARTS, axis=NOLEAP, bounds=bounds, units=units, cell_methods="time: sum")
    assert "is a sum over time" in refusal("check", still, sets={**RUN, SMB: source()})
    assert_close(gains(still, {**RUN, SMB: source(units="m/yr")}), 1)


@pytest.mark.parametrize(
    ("form", "months", "start"),
    [
        ("raster", np.arange(1, 13), 0),
        ("uniform", np.arange(12.0), -21),
        ("mesh", np.roll(np.arange(1, 13), 3), 2015),
        ("raster", 12, 1850),
    ],
)
def test_months_repeat_each_year(still, form, months, start):
    rates = months - months.min() if np.ndim(months) else np.arange(12)
    write(12 * rates, months, form, "month")
    sets = {"time.start": start + 0.5, "time.end": start + 2.5, "output.every": "1 month"}
    assert_close(gains(still, sets), (6 + np.arange(24)) % 12)


def test_a_cf_climatology_repeats_and_keeps_its_mean(still):
    seasons = MONTHS[[11, 2, 5, 8]] - [365, 0, 0, 0], MONTHS[[2, 5, 8, 11]] + 29 * 365
    axis = {**NOLEAP, "climatology": "ends"}
    write([4, 0, 0, 1], seasons[0] + 45.0, axis=axis, bounds=np.column_stack(seasons))
    run = {"time.start": 1900, "time.end": 1903, "output.every": 1}
    assert_close(gains(still, run), (4 * 90 + 91) / 365)


@pytest.mark.parametrize("name", ["time", "month"])
def test_a_climatology_need_not_call_itself_one(still, name):
    """As CDO leaves it, or with the dates of one year along `month`."""
    starts = 30.0 * np.arange(12)
    bounds = np.column_stack([starts, starts + 30 + 9 * 360]) if name == "time" else None
    axis = {**NOLEAP, "calendar": "360_day"}
    write(np.arange(12), starts + 15, name=name, axis=axis, bounds=bounds)
    assert_close(gains(still, {"time.end": 2, "output.every": 1}), 5.5)


def test_what_is_no_single_year_is_refused(still, refusal):
    write(np.ones(24), np.arange(1, 25), name="month")
    assert "once through a whole year" in refusal("check", still, sets={**RUN, SMB: source()})
    januaries = [[0, 31 + 365], [730, 761 + 365]]
    write([1, 2], STARTS[:2], axis={**NOLEAP, "climatology": "ends"}, bounds=januaries)
    assert "several records for one part" in refusal("check", still, sets={**RUN, SMB: source()})


@pytest.mark.parametrize("form", ["raster", "mesh"])
@pytest.mark.parametrize("sets", [{}, RUN])
@pytest.mark.parametrize("band", [np.arange(1, 4), 3])
def test_an_axis_that_is_not_time_needs_a_step(still, refusal, form, sets, band):
    write([-1, -2, -3], band, form, "band")
    assert "band is time" in refusal("check", still, sets={**sets, "geometry.bed": source()})
    icestream("convert", still, "m.nc", sets={**sets, "geometry.bed": source(step=1)})
    assert set(read("m.nc", "bed")) == {-2}


def test_a_cf_time_wins_over_a_year_beside_it(still):
    write([0, 1, 2, 3], STARTS + 182.5, axis=NOLEAP)
    with netCDF4.Dataset("r.nc", "a") as file:
        file.createVariable("year", "i4", "time")[:] = 2015 + np.arange(4)
    assert_close(gains(still, RUN)[1:3], [1, 2])


@pytest.mark.parametrize(
    ("years", "end"), [([2015, 2100], 85), ([2015, 2100], 2100), ([90, 95], 85), ([-9, -5], 85)]
)
def test_a_series_that_misses_the_run_needs_a_start(still, refusal, years, end):
    write_mesh("r.nc", {"year": years, "v": [0, 1]})
    sets = {SMB: source(), "time.end": end}
    assert "set time.start" in refusal("check", still, sets=sets)
    icestream("check", still, sets={**sets, "time.start": 0})


@pytest.mark.parametrize("form", [*FORMS, "define"])
def test_a_dated_thickness_is_read_at_the_start(still, refusal, form):
    write([1000, 900, 800, 700], STARTS, "raster" if form == "define" else form, axis=NOLEAP)
    named = {"define.h": source(), "geometry.thickness": "h"}
    sets = named if form == "define" else {"geometry.thickness": source()}
    run = evolve_file(still, {**sets, "time.start": 2016.5, "time.end": 2100})
    assert_close(run.thickness, 850)
    assert "warning" not in run.log
    assert "set time.start" in refusal("check", still, sets={**sets, "time.end": 10})


def test_the_thickness_of_a_result_is_its_last_unless_a_start_is_named(still):
    evolve_file(still, {SMB: 1, "time.end": 4, "output.every": 1}, output="first.nc")
    sets = {"geometry.thickness": "{file: first.nc}", "time.end": 3}
    assert_close(evolve_file(still, sets).thickness[0], 104)
    assert_close(evolve_file(still, {**sets, "time.start": 2}).thickness[0], 102)


def test_dated_masks_are_read_at_the_start_and_not_blended(still):
    ends = np.array([30e3, 60e3, 90e3])[:, None, None]
    masks = np.broadcast_to(ends > X, (3, len(Y), len(X)))
    write_raster(masks, {"year": np.arange(2015, 2018), "y": Y, "x": X}, kind="i4")
    start = {"time.start": 2016.5}
    icestream("convert", still, "m.nc", sets={**start, "mesh.raster.mask": source()})
    assert read("m.nc", "x").max() == 61250
    fed = {"boundaries.fed.where": source(), "boundaries.fed.type": "front"}
    icestream("convert", still, "m.nc", sets={**start, **fed})
    assert read("m.nc", "x")[read("m.nc", "boundaries/fed")].max() == 70e3


def test_a_dated_level_set_in_a_bare_mesh(still):
    x = grid()["x"]
    with h5py.File("mesh.h5", "a") as file:
        file["year"] = [2015, 2016, 2017]
        file["ice_levelset"] = np.where(x < np.array([[35e3], [65e3], [95e3]]), -1, 1)
    run = evolve_file(still, {"time.start": 2016.5, "time.end": 2017})
    assert np.array_equal(run.ice_levelset, np.where(x < 65e3, -1, 1))
    assert "only its start counts" in run.log


def test_a_climatology_in_a_single_solve_is_read_at_its_time():
    write(np.arange(12), np.arange(1, 13), name="month")
    assert set(sampled(source())[2]) == {0}


@pytest.mark.parametrize("step", [1e-300, 1e-9])
def test_endless_steps_are_refused(still, refusal, step):
    assert "steps or more" in refusal("check", still, sets={"time.end": 1, "time.max_step": step})
