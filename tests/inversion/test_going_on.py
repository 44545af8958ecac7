"""From a fit to what follows it: other ranks, a restart, a run in time, and another law."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from inversion.twin import fit, make_truth
from parallel.jobs import AT_ONCE
from support import attribute, icestream, read, relative_difference, velocity

TILES = {"solver.tile_size": 32}
IN_TIME = {"time.end": 4, "output.every": 2, "forcing.basal_melt": 5}
CHECKPOINT = "fit.checkpoint.nc"


@pytest.fixture(autouse=True)
def truth(empty_folder):
    make_truth()


def assert_same_fit(path, expected):
    for name in ("friction_coefficient", "hardness", "misfit", "vx", "vy", "thickness"):
        np.testing.assert_array_equal(read(path, name), read(expected, name), name)
    for name in ("cost", "mean_misfit", "smoothing"):
        np.testing.assert_array_equal(*(read(p, f"inversion/{name}") for p in (path, expected)))
    for name in ("inversion_steps", "linear_solves", "iterations", "linear_iterations"):
        assert attribute(path, name) == attribute(expected, name), name


def test_same_bits_on_any_ranks(backend):
    sets = TILES | {"run.backend": backend, "inversion.max_steps": 4}
    fit(output="alone.nc", sets=sets)
    for ranks, threads in [(1, 2), (2, 1), (3, 1), (7, 1)]:
        fit(ranks=ranks, threads=threads, sets=sets)
        assert_same_fit("fit.nc", "alone.nc")


@pytest.mark.parametrize("then", [{}, IN_TIME], ids=["solve", "time"])
def test_same_bits_with_a_restart_at_every_chance(then, backend):
    sets = TILES | then | {"run.backend": backend, "inversion.max_steps": 4}
    fit(output="alone.nc", sets=sets)
    stopped = fit(sets=sets | AT_ONCE, status=75)
    assert "after 0 steps of the fit" in stopped.stderr
    assert not Path("fit.nc").exists()
    for restarts in range(20):
        # Ranks that share a GPU are so slow that a first batch in time could be cut short.
        ranks = 2 if restarts in (0, 2) else 1
        done = fit("--restart", CHECKPOINT, ranks=ranks, sets=sets | AT_ONCE, status=None)
        if done.returncode != 75:
            break
    assert done.returncode == 0, done.stderr
    assert restarts >= (6 if then else 4)
    assert_same_fit("fit.nc", "alone.nc")


def test_restart_may_allow_more_steps():
    fit(output="alone.nc")
    fit(sets={"inversion.max_steps": 2, "checkpoint.wall_interval": "1e-6 s"})
    fit("--restart", CHECKPOINT)
    assert_same_fit("fit.nc", "alone.nc")


@pytest.mark.parametrize(
    "change", [{"inversion.error_floor": 6}, {"inversion.vy": "vy"}, {"inversion": "off"}]
)
def test_checkpoint_of_another_fit_is_refused(change):
    fit(sets=AT_ONCE, status=75)
    assert "another problem" in fit("--restart", CHECKPOINT, sets=change, status=2).stderr


def test_run_in_time_starts_from_the_fitted_velocity():
    fit(output="alone.nc")
    fit(sets=IN_TIME | {"output.fields": "[vx]"})
    with h5py.File("fit.nc") as file:
        first = np.column_stack([file["vx"][0], file["vy"][0]])
        assert file["friction_coefficient"].ndim == file["misfit"].ndim == 1
    assert relative_difference(first, velocity("alone.nc")) < 1e-6
    assert relative_difference(velocity("fit.nc"), first) > 0.01

    icestream("run", "alone.nc", "-o", "two-runs.nc", sets=IN_TIME)
    assert relative_difference(read("two-runs.nc", "thickness"), read("fit.nc", "thickness")) < 1e-5


def test_first_guess_that_reads_the_ice_does_not_follow_it():
    fit(sets=IN_TIME | {"friction.coefficient": "5e3 * thickness"})
    icestream("run", "fit.nc", "-o", "later.nc", sets={"time.start": 4, "time.end": 6})
    np.testing.assert_array_equal(
        *(read(p, "friction_coefficient") for p in ("later.nc", "fit.nc"))
    )
    assert np.std(read("fit.nc", "friction_coefficient") / read("truth.nc", "thickness")) > 500


def test_forced_friction_of_the_mesh_file_is_no_first_guess():
    forced = {"friction.coefficient": "8e6 * (1 - 0.1 * t)", "time.end": 0.01}
    icestream("run", "truth.nc", "-o", "forced.nc", sets=forced)
    sets = {"mesh.file": "forced.nc", "time.start": 0.01}
    fit(output="alone.nc", sets=sets)
    fit(sets=sets | {"time.end": 0.02})
    expected = read("alone.nc", "friction_coefficient")
    assert read("fit.nc", "friction_coefficient") == pytest.approx(expected, rel=1e-3)


def test_state_of_a_fit_without_its_fields_is_warned_of():
    fit(sets=IN_TIME)
    start = {"start_from": {"file": "fit.nc", "year": 2}}
    assert "but not its fitted friction" in icestream("check", "truth.nc", sets=start).stderr
    assert icestream("check", "fit.nc", sets=start).stderr == ""


def test_result_serves_as_a_mesh():
    fit()
    assert "Fitted" not in icestream("run", "fit.nc", "-o", "again.nc").stdout
    assert relative_difference(velocity("again.nc"), velocity("fit.nc")) < 1e-7
    icestream("run", "fit.nc", "-o", "fine.nc", sets={"mesh.refine": 1})
    coarse = velocity("fit.nc")
    assert relative_difference(velocity("fine.nc")[: len(coarse)], coarse) < 0.15


@pytest.mark.parametrize(
    "friction",
    [
        {"exponent": 1},
        {"law": "budd", "exponent": 1, "pressure_limit": 0.02},
        {"law": "schoof", "coulomb": 3, "pressure_limit": 0.05},
        {"law": "tsai", "coulomb": 3, "pressure_limit": 0.05},
        {"law": "regularized_coulomb", "threshold_speed": 300},
        {"law": "regularized_coulomb_pressure", "threshold_factor": 1e-8, "pressure_limit": 0.05},
    ],
    ids=lambda friction: friction.get("law", "linear"),
)
def test_another_law_keeps_the_velocity(friction):
    make_truth({"mesh.rectangle.spacing": "2 km"})
    key = "coulomb" if "threshold_factor" in friction else "coefficient"
    done = icestream("run", "truth.nc", "-o", "out.nc", sets={"friction": friction | {key: "auto"}})
    assert done.stderr == ""
    assert relative_difference(velocity("out.nc"), velocity("truth.nc")) < 0.01
    assert read("out.nc", f"friction_{key}").min() > 0


def test_bare_land_keeps_a_friction_for_the_ice_to_come():
    Path("cap.yaml").write_text("""
        mesh: {rectangle: {x: [0, 40 km], y: [0, 12 km], spacing: 2 km}}
        geometry: {bed: 500, thickness: "500 * sqrt(max(1 - x / 20e3, 0))"}
        rheology: {hardness: 1e8}
        friction: {coefficient: 2e6}
        boundaries: {west: &wall {type: free_slip}, south: *wall, north: *wall}""")
    icestream("run", "cap.yaml", "-o", "cap.nc")
    schoof = {"friction": {"law": "schoof", "coulomb": 5, "coefficient": "auto"}}
    icestream("convert", "cap.nc", "out.nc", sets=schoof)
    assert read("out.nc", "friction_coefficient") == pytest.approx(2e6, rel=0.01)


def test_conversion_is_the_same_on_ranks_and_refined():
    sets = TILES | {"friction.exponent": 1, "friction.coefficient": "auto", "mesh.refine": 1}
    icestream("convert", "truth.nc", "alone.nc", sets=sets)
    icestream("convert", "truth.nc", "ranks.nc", sets=sets, ranks=3)
    np.testing.assert_array_equal(
        *(read(p, "friction_coefficient") for p in ("alone.nc", "ranks.nc"))
    )


def test_law_that_cannot_bear_the_drag_is_warned_of_and_fitted_on():
    weak = {"friction": {"law": "schoof", "coulomb": 0.1, "coefficient": "auto"}}
    done = icestream("run", "truth.nc", "-o", "converted.nc", sets=weak)
    assert "this friction.law cannot bear the drag of truth.nc" in done.stderr
    fit(sets=weak)
    before, after = (
        relative_difference(velocity(path), velocity("truth.nc"))
        for path in ("converted.nc", "fit.nc")
    )
    assert after < before / 3


def test_conversions_that_cannot_be(refusal):
    assert "to 'auto' to convert" in refusal("run", "truth.nc", sets={"friction.exponent": 1})
    auto = {"friction.coefficient": "auto"}
    assert "and there is none" in refusal("check", "truth.yaml", sets=auto)
    assert "only friction.coefficient can be auto" in refusal(
        "check", "truth.nc", sets={"friction.law": "schoof", "friction.coulomb": "auto"}
    )
    icestream("convert", "truth.yaml", "unsolved.nc")
    assert "lacks a friction or a velocity" in refusal("check", "unsolved.nc", sets=auto)
