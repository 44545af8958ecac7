"""What an inversion finds, and what its result says."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from inversion.twin import COARSE, EXACT, areas, fit, grounded, log_error, make_truth
from support import ROOT, attribute, icestream, read, relative_difference, shared_file, velocity


def test_twin_recovers_its_fields(backend):
    make_truth({})
    assert fit("--backend", backend).stderr == ""
    assert log_error("friction_coefficient", grounded()) < 0.08
    assert log_error("hardness", ~grounded()) < 0.05
    assert relative_difference(velocity("fit.nc"), velocity("truth.nc")) < 0.008
    assert attribute("fit.nc", "linear_solves") < 200


def test_result_holds_the_fit():
    make_truth()
    fit(sets={"output.summary": "fit.json"})
    observed = np.column_stack([read("fit.nc", f"observed_v{axis}") for axis in "xy"])
    distance = np.hypot(*(velocity("fit.nc") - observed).T)
    distance[~np.isnan(read("fit.nc", "fixed_vx"))] = np.nan
    assert np.isnan(observed).sum() > 10
    assert read("fit.nc", "misfit") == pytest.approx(distance, rel=1e-9, nan_ok=True)

    seen = ~np.isnan(distance)
    mean, square = (np.average(distance[seen] ** k, weights=areas("fit.nc")[seen]) for k in (1, 2))
    steps, cost = attribute("fit.nc", "inversion_steps"), read("fit.nc", "inversion/cost")
    assert list(read("fit.nc", "inversion/step")) == list(range(steps + 1))
    assert cost[-1] < 0.3 * cost[0]
    assert read("fit.nc", "inversion/mean_misfit")[-1] == pytest.approx(mean)
    assert read("fit.nc", "inversion/rms_misfit")[-1] == pytest.approx(np.sqrt(square))
    summary = json.loads(Path("fit.json").read_text())
    assert summary["mean_misfit"] == pytest.approx(mean)
    assert summary["linear_solves"] == attribute("fit.nc", "linear_solves") > 21 * steps


def test_cost_is_that_of_the_manual():
    """Of the friction alone, whose control a known first guess gives back."""
    make_truth()
    settings = {
        "hardness": "none",
        "error": "2 + x / 1e4",
        "error_floor": 4,
        "relative_error": 0.02,
    }
    fit(sets={"inversion": settings | {"smoothing": 3000}, "friction.coefficient": 5e6})
    x, y, triangles, thickness = (read("fit.nc", n) for n in ("x", "y", "triangles", "thickness"))
    a, misfit = areas("fit.nc"), read("fit.nc", "misfit")
    speed = np.hypot(read("fit.nc", "observed_vx"), read("fit.nc", "observed_vy"))
    z = misfit / np.sqrt((2 + x / 1e4) ** 2 + 4**2 + (0.02 * speed) ** 2)

    p = np.log(read("fit.nc", "friction_coefficient") / 5e6)
    sides, rises = (v[triangles[:, 1:]] - v[triangles[:, :1]] for v in (np.c_[x, y], p[:, None]))
    slopes = np.linalg.solve(sides, rises)[..., 0]
    reach = 30 * np.average(thickness, weights=a)
    roughness = read("fit.nc", "area") @ (slopes**2).sum(axis=1) + a @ p**2 / reach**2
    total = np.nansum(4 * a * (np.sqrt(1 + z**2 / 4) - 1)) + 3000**2 * roughness / 2
    assert read("fit.nc", "inversion/cost")[-1] == pytest.approx(
        total / a[~np.isnan(z)].sum(), 1e-4
    )
    assert np.all(read("fit.nc", "hardness") == 2e8)


def test_solves_do_not_grow_with_refinement():
    solves = []
    for spacing in (4000, 500):
        make_truth({"mesh.rectangle.spacing": spacing})
        fit(sets=EXACT)
        solves.append(attribute("fit.nc", "linear_solves"))
    assert solves[1] < 1.3 * solves[0]


@pytest.mark.parametrize(
    "friction",
    [
        {"law": "weertman", "exponent": 1, "interpolate": "sqrt"},
        {"law": "budd", "pressure_limit": 0.02},
        {"law": "budd_coulomb", "coulomb": 0.8, "pressure_limit": 0.05},
        {"law": "tsai", "coulomb": 0.8, "pressure_limit": 0.05},
        {"law": "schoof", "coulomb": 0.8, "pressure_limit": 0.05},
        {"law": "regularized_coulomb", "threshold_speed": 300},
        {"law": "regularized_coulomb_pressure", "threshold_factor": 1e-8, "pressure_limit": 0.05},
    ],
    ids=lambda friction: friction["law"],
)
def test_every_law_is_fitted_from_its_own_first_guess(friction):
    make_truth()
    fit(sets=EXACT | {"friction": friction, "grounding_line.friction": "subelement_2"})
    assert relative_difference(velocity("fit.nc"), velocity("truth.nc")) < 0.03
    assert attribute("fit.nc", "linear_solves") < 400


def test_first_guess_balances_the_driving_stress():
    """So a slab needs no step at all, and keeps its friction across a gap."""
    c = 917 * 9.81 * 1000 * 0.002 / (200 / 31556926) ** (1 / 3)
    Path("slab.yaml").write_text("""
        mesh: {rectangle: {x: [0, 60 km], y: [0, 20 km], spacing: 2 km}}
        geometry: {bed: 1000 - 0.002 * x, thickness: 1000}
        rheology: {hardness: 2e8}
        boundaries:
          west: &end {type: velocity, vx: 200, vy: 0}
          east: *end
          south: {type: free_slip}
          north: {type: free_slip}
        inversion: {vx: "abs(x - 30e3) < 9e3 ? nan : 200", vy: 0}""")
    icestream("run", "slab.yaml", "-o", "out.nc")
    assert read("out.nc", "inversion/mean_misfit")[0] < 0.2
    assert read("out.nc", "friction_coefficient") == pytest.approx(c, rel=1e-3)


def test_only_what_is_asked_for_is_fitted():
    make_truth(COARSE | {"rheology.hardness": "2e8 * (x < 100e3 ? 1 : 0.7)"})
    fit(sets=EXACT | {"inversion.friction": "off", "inversion.hardness": "floating"})
    assert log_error("friction_coefficient", grounded()) == 0
    assert np.all(read("fit.nc", "hardness")[grounded()] == 2e8)
    assert np.median(read("fit.nc", "hardness")[read("fit.nc", "x") > 104e3]) < 1.6e8


def test_hardness_keeps_to_its_bound_and_says_so():
    make_truth(COARSE | {"rheology.hardness": 1.4e8})
    done = fit(sets=EXACT | {"inversion.hardness_factor": 1.1})
    assert 1 / 1.1 <= read("fit.nc", "hardness").min() / 2e8 < 1 / 1.09
    assert "the hardness is near the bound that inversion.hardness_factor sets" in done.stderr


def test_bed_that_bears_nothing_is_warned_of():
    make_truth()
    pressure = "abs(x - 30e3) < 5e3 ? 0 : 1e6"
    done = fit(sets={"friction": {"law": "budd", "effective_pressure": pressure}})
    assert "of the observed bed friction.coefficient has no effect" in done.stderr


def test_fit_that_is_cut_short_is_warned_of():
    make_truth()
    assert "still changing after inversion.max_steps" in fit(sets={"inversion.max_steps": 2}).stderr
    assert attribute("fit.nc", "inversion_steps") == 2
    assert attribute("fit.nc", "relative_residual") < 1e-8


BAY = """\
mesh: {rectangle: {x: [0, 200 km], y: [0, 80 km], spacing: 2.5 km}}
define:
  stream: exp(-((y - 40e3 - 6e3 * sin(x / 25e3)) / 14e3)^2)
  rise: exp(-(hypot(x - 150e3, y - 30e3) / 7e3)^2)
geometry:
  bed: -300 - x / 400 - 150 * stream + 800 * rise
  thickness: max(350, 1700 - x / 110) * (1 - 0.5 * rise)
  ice_levelset: x - 181e3 - 7e3 * cos(y / 9e3)
rheology: {hardness: 1.7e8}
friction: {coefficient: 7e6 * exp(-1.3 * stream)}
boundaries:
  west: &wall {type: velocity, vx: 0, vy: 0}
  north: *wall
  south: {type: free_slip}
"""


@pytest.mark.parametrize("edge", [115e3, 135e3, 150e3])
def test_fit_to_little_more_than_a_shelf(edge, backend):
    """The speed of the whole shelf outweighs all else, which misleads rough solves."""
    Path("bay.yaml").write_text(BAY)
    icestream("run", "bay.yaml", "-o", "truth.nc")
    sets = {"inversion.vx": f"x < {edge} ? nan : vx", "inversion.vy": "vy", "run.backend": backend}
    done = icestream("run", "truth.nc", "-o", "fit.nc", sets=sets)
    assert read("fit.nc", "inversion/mean_misfit")[-1] < 10
    assert "% of the ice is observed" in done.stderr
    assert "stalled" not in done.stderr


def test_shelf_needs_no_friction(shelf):
    icestream("run", shelf, "-o", "truth.nc", sets={"rheology.hardness": 1.5e8})
    observed = {f"inversion.v{axis}": {"file": "truth.nc", "variable": f"v{axis}"} for axis in "xy"}
    icestream("run", shelf, "-o", "fit.nc", sets=observed)
    assert np.median(read("fit.nc", "hardness")) == pytest.approx(1.5e8, rel=0.01)
    with h5py.File("fit.nc") as file:
        assert "friction_coefficient" not in file


def test_pt_gives_the_same_fit():
    make_truth()
    fit(sets=EXACT)
    fit(output="pt.nc", sets=EXACT | {"solver.method": "pt"})
    assert relative_difference(velocity("pt.nc"), velocity("fit.nc")) < 0.003


@pytest.mark.parametrize(
    ("case", "mean", "rms"),
    [
        ("pine-island", 18, 60),
        ("pine-island-uniform", 15, 45),
        ("jakobshavn", 105, np.inf),
        ("seventy-nine-north", 205, np.inf),
    ],
)
def test_real_glacier(case, mean, rms):
    sets = {"inversion.vx": "speed == 0 ? nan : vx", "inversion.vy": "vy"}
    icestream("run", shared_file(f"cases/issm/{case}.bin"), "-o", "fit.nc", sets=sets)
    assert read("fit.nc", "inversion/mean_misfit")[-1] < mean
    assert read("fit.nc", "inversion/rms_misfit")[-1] < rms
    assert attribute("fit.nc", "linear_solves") < 350


def test_antarctica():
    shutil.copy(ROOT / "inputs/rasters/antarctica-32km-fit.yaml", "deck.yaml")
    for name in ("topography.nc", "velocity.nc"):
        Path(name).symlink_to(shared_file(f"cases/data/antarctica-32km/{name}"))
    icestream("run", "deck.yaml", "-o", "fit.nc")
    assert read("fit.nc", "inversion/mean_misfit")[-1] < 15
    assert read("fit.nc", "inversion/rms_misfit")[-1] < 52
    assert attribute("fit.nc", "linear_solves") < 500


def test_issm_model_is_fitted_only_on_request():
    model = shared_file("cases/issm/jakobshavn-2021.bin")
    assert "solves forward" in icestream("run", model, "-o", "forward.nc").stderr
    shutil.copy("forward.nc", "bare.nc")
    with h5py.File("bare.nc", "r+") as file:
        assert "misfit" not in file
        del file["observed_vx"], file["observed_vy"]
    icestream("compare", "forward.nc", "bare.nc")
    assert (
        "iscontrol" not in icestream("run", model, "-o", "fit.nc", "--set", "inversion=on").stderr
    )
    assert read("fit.nc", "inversion/mean_misfit")[-1] < 105
