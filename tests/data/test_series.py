"""A series gives a field its value at time.start, or is refused."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from data.grids import X, Y, plane, sampled, source, write_raster
from support import SHELF, grid, icestream, read, write_mesh

YEARS = np.array([2000.0, 2001, 2005])
SCALES = np.array([1.0, 3, 11])
KEY, FIELD = "forcing.surface_mass_balance", "surface_mass_balance"


def write_series(times=YEARS, name="time", **attributes):
    write_raster(SCALES[:, None, None] * plane(), {name: times, "y": Y, "x": X})
    if attributes:
        with netCDF4.Dataset("r.nc", "a") as file:
            file[name].setncatts(attributes)


def assert_scale(scale, value, start, **sets):
    x, y, values = sampled(value, KEY, FIELD, **{"time.start": start, **sets})
    np.testing.assert_allclose(values, scale * (x + 2 * y), rtol=1e-11, atol=1e-7)


@pytest.mark.parametrize(("start", "scale"), [(1999.5, 1), (2001, 3), (2002, 5), (2007, 11)])
def test_a_raster_is_interpolated_and_held_beyond_its_ends(start, scale):
    write_series()
    assert_scale(scale, source(), start)
    assert_scale(2 * scale, "2 * a", start, **{"define.a": source()})


@pytest.mark.parametrize(
    ("times", "attributes"),
    [
        ([0, 366, 1827], {"units": "days since 2000-01-01"}),
        ([3600, 3960, 5400], {"units": "days since 1990-1-1", "calendar": "360_day"}),
        ([0, 1, 5], {"units": "years since 2000-01-01"}),
        ([0, 2, 10], {"scale_factor": 0.5, "add_offset": 2000}),
    ],
)
def test_times_come_from_a_cf_coordinate(times, attributes):
    write_series(np.array(times), **attributes)
    assert_scale(5, source(), 2002)


@pytest.mark.parametrize(("years", "scale"), [(YEARS - 1, 7), ([2000, 2000, 2005], 5)])
def test_a_year_variable_comes_first_if_it_rises(years, scale):
    write_series()
    with netCDF4.Dataset("r.nc", "a") as file:
        file.createVariable("year", "f8", "time")[:] = years
    assert_scale(scale, source(), 2002)


def test_a_chosen_step_and_the_state_need_no_times():
    write_series(3)
    assert_scale(3, source(step=1), 2002)
    x, y, first_guess = sampled(source(), **{"time.start": 2000})
    np.testing.assert_allclose(first_guess, 11 * (x + 2 * y), atol=1e-7)


@pytest.mark.parametrize(
    ("times", "attributes", "message"),
    [
        (3, {}, "r.nc: v has shape (time = 3, y = 17, x = 32), but no times"),
        (YEARS[::-1], {}, "r.nc: time[1] is the year 2001, after 2005"),
        (np.array([1, np.nan, 3]), {}, "r.nc: time[1] is missing"),
        (YEARS, {"units": "days since 0-1-1", "calendar": "lunar"}, "the calendar 'lunar'"),
    ],
)
def test_bad_times_are_refused(shelf, refusal, times, attributes, message):
    write_series(times, **attributes)
    assert message in refusal("check", shelf, sets={KEY: source(), "time.end": 1})


@pytest.mark.parametrize(
    ("start", "end", "warns"), [(1999.5, 2008, False), (0, 10, True), (2000, 2020, True)]
)
def test_a_run_far_beyond_its_series_draws_one_warning(shelf, start, end, warns):
    write_series()
    sets = {KEY: source(), "forcing.basal_melt": source(), "time.start": start, "time.end": end}
    lines = icestream("check", shelf, sets=sets).stderr.splitlines()
    assert len(lines) == warns
    assert not warns or "forcing.basal_melt (2000 to 2005)" in lines[0]


@pytest.fixture
def bare():
    """The deck of a bare mesh that has series, and its x."""
    mesh = grid()
    series = SCALES[:, None] * (mesh["x"] + 100)
    write_mesh("mesh.h5", {**mesh, "year": YEARS, FIELD: series, "vx": series})
    Path("deck.yaml").write_text("mesh.file: mesh.h5\n" + SHELF.split("\n", 1)[1])
    return "deck.yaml"


@pytest.mark.parametrize(
    ("sets", "scale"),
    [
        ({}, 11),
        ({"time.start": 2002}, 5),
        ({"time.start": 2002, "mesh.refine": 1, KEY: f"2 * {FIELD}"}, 10),
        ({"time.start": 2002, KEY: "{file: mesh.h5, variable: vx}"}, 5),
        ({"time.start": 2002, KEY: "{file: mesh.h5, step: 1}"}, 3),
    ],
)
def test_a_variable_over_the_mesh_is_a_series(bare, sets, scale):
    icestream("convert", bare, "m.nc", sets=sets)
    x = read("m.nc", "x")
    np.testing.assert_allclose(read("m.nc", FIELD), scale * (x + 100))
    np.testing.assert_allclose(read("m.nc", "vx"), (5 if sets else 11) * (x + 100))


def test_a_variable_over_the_mesh_needs_times_or_a_step(bare, refusal):
    assert "no such step" in refusal("check", bare, sets={KEY: "{file: mesh.h5, step: 3}"})
    with h5py.File("mesh.h5", "a") as file:
        del file["year"]
    assert "but no times" in refusal("check", bare, sets={"time.end": 1})
