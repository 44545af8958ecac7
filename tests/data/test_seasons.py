"""No month stands for whole years, times mean what they spell, and a derived bed stays put."""

import numpy as np
import pytest
from data import test_periods
from data.grids import source
from data.test_periods import MONTHS, NOLEAP, RUN, SMB, STARTS, assert_close, gains, write
from evolving import evolve_file
from support import icestream

still = test_periods.still
JULY = 12.0 * (np.arange(12) == 6)


@pytest.mark.parametrize(("form", "ranks"), [("raster", 3), ("uniform", 1), ("mesh", 1)])
def test_the_months_of_year_0_repeat(still, form, ranks):
    write(JULY, np.arange(12), form, axis={"units": "months since 0000-01-01"})
    assert_close(gains(still, {"time.end": 3, "output.every": 1}, ranks), [1, 1, 1])


@pytest.mark.parametrize("start", [0, 2015])
def test_the_monthly_means_of_year_1_repeat(still, start):
    bounds = np.column_stack([MONTHS[:-1], MONTHS[1:]])
    write(JULY, MONTHS[:-1] + 15, axis={**NOLEAP, "units": "days since 1-1-1"}, bounds=bounds)
    run = {"time.start": start, "time.end": start + 3, "output.every": 1}
    assert_close(gains(still, run), 12 * 31 / 365)


@pytest.mark.parametrize(("start", "end", "held"), [(2015, 2019, "last"), (2014, 2016, "first")])
def test_a_season_is_not_held(still, refusal, start, end, held):
    write(np.ones(24), np.arange(24) + 0.5, axis={"units": "months since 2015-01-01"})
    sets = {SMB: source(), "time.start": start, "time.end": end}
    assert f"hold the {held} of them" in refusal("check", still, sets=sets)
    icestream("check", still, sets={**sets, "time.start": 2015, "time.end": 2017})


def test_years_are_held(still):
    write(np.arange(20), np.arange(1980, 2000))
    assert_close(gains(still, RUN), 19)


@pytest.mark.parametrize("first", [0, 1])
def test_twelve_bare_times_could_be_months(still, refusal, first):
    sets = {SMB: source(), "time.end": 30}
    write(JULY, first + np.arange(12))
    assert "months or years" in refusal("check", still, sets=sets)
    icestream("check", still, sets={**sets, "time.end": 12})
    write(JULY, first + np.arange(12), axis={"units": "years"})
    icestream("check", still, sets=sets)


def test_months_in_digits(still):
    write(JULY, 201501 + np.arange(12))
    assert_close(gains(still, {**RUN, "time.end": 2016, "output.every": 0.5}), [0, 1])


@pytest.mark.parametrize("axis", [{}, {"units": "day as %Y%m%d.%f"}])
def test_days_in_digits(still, axis):
    write([0, 0, 2, 0], np.array([20150101, 20160101, 20170702.5, 20190101]), axis=axis)
    assert_close(gains(still, RUN), [0, 2 / 3, 5 / 3, 2 / 3])


@pytest.mark.parametrize(
    "axis", [{"units": "years BP"}, {"units": "ka", "long_name": "age"}, {"long_name": "years ago"}]
)
def test_ages_do_not_run_forwards(still, refusal, axis):
    write([1, 1, 0], np.arange(3), axis=axis)
    assert "is an age" in refusal("check", still, sets={**RUN, SMB: source()})


def test_negative_times_before_present_do(still):
    write([2, 0], np.array([-2, 0]), axis={"units": "yr", "long_name": "time before present"})
    assert_close(gains(still, {"time.start": -2, "time.end": 0, "output.every": 1}), [1.5, 0.5])


def test_a_bed_does_not_follow_the_data_of_the_ice(still, refusal):
    write([1000, 900, 800, 700], STARTS, axis=NOLEAP, units="m")
    sets = {**RUN, "time.end": 2017, "define.h": source(), "geometry.thickness": "h"}
    for thickness in "h", source():
        wrong = {**sets, "geometry.thickness": thickness, "geometry.bed": "1100 - h"}
        assert "in terms of 'thickness'" in refusal("check", still, sets=wrong)
    assert_close(evolve_file(still, {**sets, "geometry.bed": "1100 - thickness"}).bed, 100)
    sinking = {**sets, "geometry.thickness": "1500 - h", "geometry.bed": "h - 10"}
    assert_close(evolve_file(still, sinking).bed[:, 0], [990, 890, 790])
