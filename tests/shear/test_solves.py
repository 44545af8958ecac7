"""Velocities with vertical shear: slabs against the shallow-ice approximation, and ISMIP-HOM."""

import h5py
import numpy as np
import pytest
from cli.test_friction_laws import laws
from parallel.jobs import assert_same_bits
from shear.decks import LEVELS, ON, OUTLET, SLAB, WEIGHT, YEAR, solve, velocity_at
from support import ROOT, SHELF, attribute, icestream, read, relative_difference, velocity


def assert_slab(sliding, shear, n=3):
    """`shear` is the mean speed that it adds [m/yr]."""
    speeds = {"basal_vx": 0, "vx": shear, "surface_vx": shear * (n + 2) / (n + 1)}
    for name, speed in speeds.items():
        assert read("out.nc", name) == pytest.approx(sliding + speed, rel=1e-6, abs=0), name


@pytest.mark.parametrize(
    ("friction", "sliding"), [({"frozen": 1}, 0), ({"coefficient": 1e7}, 22.450493)]
)
def test_slab(friction, sliding, backend, method):
    solve(SLAB, {"friction": friction, "solver.method": method}, "--backend", backend)
    assert_slab(sliding, 28.457136)


@pytest.mark.parametrize("law", laws(1))
def test_slab_under_each_law(law, backend):
    """Its slope is such that the law slides at a chosen speed, and its hardness such that it shears
    at another. These exponents reach each way of splitting the two."""
    for n, m, sliding, shear in [(3, 3, 100, 5), (3, 1, 200, 40), (4, 2.5, 20, 3), (1, 3, 50, 9)]:
        keys, drag = laws(m)[law]
        stress, enhancement = drag(sliding / YEAR), 2.5
        hardness = stress * (2 * enhancement * 1000 * YEAR / ((n + 2) * shear)) ** (1 / n)
        sets = {
            "friction": {"law": law, "exponent": m} | keys,
            "geometry.bed": f"1000 - {stress / (WEIGHT * 1000)} * x",
            "rheology.glen_exponent": n,
            "rheology.hardness": hardness,
            "rheology.shear_enhancement": enhancement,
            "solver.tolerance": 1e-10,
        }
        solve(SLAB, sets, "--backend", backend)
        assert_slab(sliding, shear, n)


@pytest.mark.parametrize("law", laws(1))
def test_no_law_lets_a_frozen_bed_slide(law, backend):
    for m in (1, 3, 1.1, 8):
        friction = {"law": law, "exponent": m, "frozen": "x > -1"} | laws(m)[law][0]
        solve(SLAB, {"friction": friction}, "--backend", backend)
        assert_slab(0, 28.457136)


@pytest.mark.parametrize("m", [1, 3, 2.5])
def test_a_bed_that_yields_takes_what_shear_leaves(m, backend):
    """The ends set the mean speed, and the Coulomb limit the stress."""
    end = {"type": "velocity", "vx": 500, "vy": 0}
    friction = {"law": "tsai", "exponent": m, "coefficient": 1e5 * YEAR ** (1 / m), "coulomb": 0.1}
    sets = {
        "friction": friction | {"effective_pressure": 100 * WEIGHT},
        "boundaries.west": end,
        "boundaries.east": end,
    }
    solve(SLAB, sets, "--backend", backend)
    assert_slab(500 - 28.457136, 28.457136)


def test_floating_ice_is_unchanged(backend):
    solve(SHELF, {}, "--backend", backend, output="without.nc")
    solve(SHELF, ON, "--backend", backend)
    assert relative_difference(velocity("out.nc"), velocity("without.nc")) < 1e-8
    for level in ("surface", "basal"):
        np.testing.assert_array_equal(velocity_at(level), velocity("out.nc"))
    with h5py.File("without.nc") as file:
        assert not set(LEVELS) & set(file)


# The greatest surface speed on y = L/4 [m/yr], by L [km], from a separate program for these
# equations that has direct solves. docs/shear.md sets them beside the published ones.
ISMIP_HOM = {
    "a": {160: 103.54, 80: 90.31, 40: 70.55, 20: 48.31, 10: 32.49, 5: 25.03},
    "c": {160: 143.09, 80: 60.26, 40: 28.72, 20: 18.83, 10: 16.35, 5: 16.19},
}


@pytest.mark.parametrize("experiment", ISMIP_HOM)
def test_ismip_hom(experiment, backend):
    deck = ROOT / "inputs" / "ismip-hom" / f"{experiment}.yaml"
    for length, expected in ISMIP_HOM[experiment].items():
        icestream(
            "run", deck, "-o", "out.nc", "--backend", backend, sets={"define.L": 1e3 * length}
        )
        on_line = np.isclose(read("out.nc", "y"), 250 * length)
        assert read("out.nc", "surface_vx")[on_line].max() == pytest.approx(expected, rel=1e-3)
        assert attribute("out.nc", "iterations") <= 15


@pytest.mark.parametrize(
    "sets",
    [
        {},
        {"grounding_line.friction": "subelement_2", "friction.law": "regularized_coulomb",
         "friction.threshold_speed": 300},
        {"rheology.glen_exponent": 4, "rheology.hardness": 2.3e7},
    ],
    ids=["usual", "pieces", "n4"],
)  # fmt: skip
def test_back_ends_and_solvers_agree(sets, backend, method):
    solve(OUTLET, sets, "--backend", "reference", output="reference.nc")
    solve(OUTLET, sets | {"solver.method": method}, "--backend", backend)
    for level in ("surface", "basal"):
        assert relative_difference(velocity_at(level), velocity_at(level, "reference.nc")) < 1e-6


def test_the_base_is_at_rest_where_frozen_and_keeps_up_where_afloat():
    solve(OUTLET)
    x, y = read("out.nc", "x"), read("out.nc", "y")
    basal, mean, surface = (
        np.hypot(*u.T) for u in (velocity_at("basal"), velocity("out.nc"), velocity_at("surface"))
    )
    frozen, afloat = (x + y < 25e3) & (x > 0) & (y > 0), read("out.nc", "ocean_levelset") < -150
    assert frozen.any()
    assert afloat.any()
    assert not basal[frozen].any()
    assert np.all(surface[frozen] > 1.25 * mean[frozen])
    assert np.all((basal <= mean) & (mean <= surface) & (surface <= 1.5 * mean))
    np.testing.assert_array_equal(basal[afloat], surface[afloat])


def test_same_bits_on_any_ranks(backend, method):
    sets = {"run.backend": backend, "solver.method": method, "solver.tolerance": 1e-3}
    solve(OUTLET, sets, output="alone.nc")
    for ranks, threads in [(1, 2), (3, 1)]:
        solve(OUTLET, sets, ranks=ranks, threads=threads)
        assert_same_bits("out.nc", "alone.nc")


def test_a_result_keeps_its_shear_as_the_mesh_of_another_run():
    solve(OUTLET)
    assert icestream("run", "out.nc", "-o", "again.nc", sets={"initial.vx": 0}).stderr == ""
    assert relative_difference(velocity_at("surface", "again.nc"), velocity_at("surface")) < 1e-6
