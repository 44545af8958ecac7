"""Observations as users have them, and those that cannot be right."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from inversion.twin import COARSE, EXACT, fit, make_truth
from support import attribute, icestream, read


@pytest.fixture(autouse=True)
def truth(empty_folder):
    make_truth()


def write_map(path, gap, per_year=1, units="m/yr"):
    """The true velocity as a raster, with `gap` in a patch of fast ice."""
    x, y = (np.unique(read("truth.nc", axis)) for axis in "xy")
    order = np.lexsort((read("truth.nc", "x"), read("truth.nc", "y")))
    with h5py.File(path, "w") as file:
        file["x"], file["y"] = x, y
        for name in ("vx", "vy"):
            values = read("truth.nc", name)[order].reshape(y.size, x.size) / per_year
            values[6:9, 20:23] = gap
            file[name] = values
            file[name].attrs["units"] = units
    return {f"inversion.{name}": {"file": path, "variable": name} for name in ("vx", "vy")}


def test_gaps_and_units_of_a_map_change_nothing():
    fit(output="plain.nc", sets=write_map("plain.h5", np.nan))
    assert np.isnan(read("plain.nc", "observed_vx")).sum() == 9
    sets = write_map("daily.h5", 0, 31556926 / 86400, "m/day")
    fit(sets={key: raster | {"missing": 0} for key, raster in sets.items()})
    assert read("fit.nc", "misfit") == pytest.approx(
        read("plain.nc", "misfit"), abs=0.1, nan_ok=True
    )


def test_gaps_in_a_stored_velocity_do_not_smear_on_refinement():
    with h5py.File("truth.nc", "r+") as file:
        gap = np.argmin(np.hypot(file["x"][:] - 100e3, file["y"][:] - 32e3))
        around = file["vx"][0, gap]
        file["vx"][0, gap] = file["vy"][0, gap] = 0
    sets = {"inversion.vx": "speed == 0 ? nan : vx", "inversion.vy": "vy", "inversion.max_steps": 1}
    fit(sets=sets | {"mesh.refine": 2})
    near = np.hypot(read("fit.nc", "x") - 100e3, read("fit.nc", "y") - 32e3) < 4e3
    assert not np.any(read("fit.nc", "observed_vx")[near] < 0.7 * around)


@pytest.mark.parametrize(
    ("vx", "vy", "words"),
    [
        ("nan", "vy", "have no values on ice that is free to move"),
        ("x == 0 ? 0 : nan", "vy", "have no values on ice that is free to move"),
        ("vx / year", "vy / year", "which is less than its error"),
        ("vx / 365", "vy / 365", "state the units of inversion.vx"),
        ("vx * 1000", "vy * 1000", "which no glacier does"),
        ("x > 110e3 ? 0 : vx", "x > 110e3 ? 0 : vy", "exactly 0, which stands for a gap"),
        ("x < 9e3 ? 0 : vx / 20", "x < 9e3 ? 0 : vy / 20", "exactly 0,"),
        ("x > 110e3 ? 0 : round(vx)", "x > 110e3 ? 0 : round(vy)", "exactly 0,"),
        ("x > 110e3 ? -1 : vx", "x > 110e3 ? -1 : vy", "add 'missing: -1'"),
        ("x > 110e3 ? -9999 : vx", "x > 110e3 ? -9999 : vy", "add 'missing: -9999'"),
    ],
)
def test_check_refuses(vx, vy, words, refusal):
    assert words in refusal("check", "fit.yaml", sets={"inversion.vx": vx, "inversion.vy": vy})


@pytest.mark.parametrize(
    ("sets", "words"),
    [
        ({"inversion.vx": "-vx"}, "inversion.vx points against the flow"),
        ({"inversion.vx": "vx / 12", "inversion.vy": "vy / 12", "inversion.friction": "off",
          "inversion.hardness_factor": 1.2}, "check its unit"),
        ({"inversion.vx": "vy", "inversion.vy": "vx"}, "its axes"),
        ({"friction.coefficient": 3e8}, "leave out the first guess of the friction"),
        ({"friction.coefficient": 0}, "leave out the first guess of the friction"),
        ({"rheology.hardness": 2e10}, "check its unit and its axes, rheology.hardness"),
        ({"inversion.friction": "off", "inversion.hardness": "floating", "geometry.bed": 0},
         "there is nothing to fit"),
        ({"inversion.vx": "x > 110e3 ? vx : nan"}, "nothing tells its friction"),
        ({"inversion.friction": "off", "inversion.hardness": "none"}, "there is nothing to fit"),
        ({"inversion.friction": "off", "friction.coefficient": "hardness / 50"},
         "hardness is fitted, but the expression of a field that is not fitted reads it"),
        ({"rheology.hardness": "2e8 + 1e6 * t", "time.end": 5}, "hardness changes in time"),
    ],
)  # fmt: skip
def test_run_refuses(sets, words, refusal):
    assert words in refusal("run", "fit.yaml", sets=EXACT | sets)


def test_true_zeros_of_a_rounded_map_are_observations():
    make_truth(COARSE | {"friction.coefficient": "8e6 * (1 + 9 * exp(-(x / 25e3)^2))"})
    fit(sets={"inversion.vx": "round(vx)", "inversion.vy": "round(vy)"})
    zeros = (read("fit.nc", "observed_vx") == 0) & (read("fit.nc", "observed_vy") == 0)
    assert np.any(read("fit.nc", "misfit")[zeros] < 2)


def test_lone_zero_is_only_an_outlier():
    lone = "x == 60e3 && y == 32e3 ? 0 : "
    fit(sets={"inversion.vx": lone + "vx", "inversion.vy": lone + "vy"})
    assert np.nanmax(read("fit.nc", "misfit")) > 100
    assert np.nanmedian(read("fit.nc", "misfit")) < 3


def test_stored_errors_go_with_the_stored_observations():
    fit(output="loose.nc", sets={"inversion.error": 50})
    icestream("run", "loose.nc", "-o", "kept.nc", sets={"inversion": "on"})
    assert np.all(read("kept.nc", "observed_error") == 50)
    icestream("run", "loose.nc", "-o", "new.nc", sets=EXACT)
    with h5py.File("new.nc") as file:
        assert "observed_error" not in file


def test_deck_without_a_fit_may_define_their_names():
    Path("own.yaml").write_text("mesh: {file: truth.nc}\ndefine: {observed_vx: 1}")
    icestream("check", "own.yaml")


def test_map_that_cannot_serve(refusal):
    sets = write_map("map.h5", 0)
    assert "add 'missing: 0' to the rasters" in refusal("run", "fit.yaml", sets=sets)
    filled = sets | {"inversion.vx.fill": "nearest"}
    assert "inversion.vx.fill would pass for an observation" in refusal(
        "run", "fit.yaml", sets=filled
    )
    with h5py.File("map.h5", "r+") as file:
        file["x"][:] += 1e6
    assert "where the mesh has no vertex" in refusal("run", "fit.yaml", sets=sets)


def test_what_cannot_go_with_a_fit(refusal):
    assert "would lose the fields" in refusal("run", "fit.yaml", "-o", "fit.outbin")
    assert "bench times one solve" in refusal("bench", "fit.yaml")


@pytest.mark.parametrize("line", ["inversion: on", "inversion: {}", "inversion:"])
def test_name_alone_asks_for_a_fit(line, refusal):
    Path("again.yaml").write_text(f"mesh: {{file: truth.nc}}\n{line}\n")
    assert "an inversion needs the observed velocity" in refusal("run", "again.yaml")
    fit(output="forward.nc", sets={"inversion": "off"})
    with h5py.File("forward.nc") as file:
        assert "misfit" not in file
        assert "inversion" not in attribute("forward.nc", "deck")
    fit()
    icestream("run", "again.yaml", "-o", "again.nc", sets={"mesh.file": "forward.nc"})
    np.testing.assert_allclose(read("again.nc", "vx"), read("fit.nc", "vx"), atol=5)
