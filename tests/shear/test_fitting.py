"""With shear, an inversion fits the velocity of the surface, and a friction is that of sliding."""

import numpy as np
import pytest
from inversion.twin import COARSE, fit, grounded, log_error, make_truth
from shear.decks import ON, OUTLET, SLAB, solve, velocity_at
from support import attribute, icestream, read, relative_difference, velocity

SOFT = ON | {"rheology.shear_enhancement": 30}
SURFACE = {f"inversion.v{c}": {"file": "truth.nc", "variable": f"surface_v{c}"} for c in "xy"}


def test_twin(backend):
    make_truth(SOFT | {"mesh.rectangle.spacing": "2 km"})
    assert fit("--backend", backend, sets=SURFACE).stderr == ""
    observed, on_bed = velocity_at("surface", "truth.nc"), grounded()
    apart = relative_difference(velocity("truth.nc")[on_bed], observed[on_bed])
    fitted = velocity_at("surface", "fit.nc")
    assert relative_difference(fitted[on_bed], observed[on_bed]) < apart / 4
    sliding = np.hypot(*velocity_at("basal", "truth.nc").T) > 0.7 * np.hypot(*observed.T)
    assert log_error("friction_coefficient", on_bed & sliding) < 0.12
    assert attribute("fit.nc", "linear_solves") < 250
    misfit = read("fit.nc", "misfit")
    seen = ~np.isnan(misfit)
    assert misfit[seen] == pytest.approx(np.hypot(*(fitted - observed)[seen].T), abs=1e-6)


def test_a_slab_gives_back_its_friction():
    solve(SLAB, {"inversion": {"vx": 35.571420 + 22.450493, "vy": 0, "hardness": "none"}})
    assert read("out.nc", "friction_coefficient") == pytest.approx(1e7, rel=0.01)


def test_a_frozen_slab_gives_back_its_hardness():
    """Ice that is half as hard shears eight times as fast."""
    solve(SLAB, {"friction.frozen": 1, "inversion": {"vx": 8 * 35.571420, "vy": 0}})
    assert read("out.nc", "hardness") == pytest.approx(0.5 * (31556926 / 1e-16) ** (1 / 3), 0.01)


def test_same_bits_on_any_ranks(backend):
    make_truth(SOFT | COARSE)
    sets = SURFACE | {"solver.tile_size": 32, "run.backend": backend, "inversion.max_steps": 3}
    fit(output="alone.nc", sets=sets)
    fit(ranks=3, sets=sets)
    for name in ("friction_coefficient", "hardness", "misfit", "surface_vx"):
        np.testing.assert_array_equal(read("fit.nc", name), read("alone.nc", name), name)


def test_a_stored_mean_does_not_pass_for_the_surface(refusal):
    make_truth(SOFT | COARSE)
    assert "variable: surface_vx" in refusal("run", "fit.yaml")


def test_a_frozen_bed_leaves_no_friction_to_fit(refusal):
    solve(SLAB, {"friction.frozen": 1})
    sets = {"friction.frozen": 1, "inversion": {"vx": 50, "vy": 0, "hardness": "none"}}
    assert "no ice slides on a bed" in refusal("run", "deck.yaml", sets=sets)


LINEAR = {"friction.exponent": 1, "friction.coefficient": "auto"}


@pytest.mark.parametrize("source", ["out.nc", "converted.nc"])
def test_friction_is_converted_at_the_speed_of_sliding(source):
    solve(SLAB, {"friction.coefficient": 1e7})
    icestream("convert", "out.nc", "converted.nc")
    icestream("run", source, "-o", "linear.nc", sets=LINEAR)
    assert read("linear.nc", "basal_vx") == pytest.approx(22.450493, rel=1e-5)


def test_friction_is_converted_beside_a_frozen_bed():
    solve(OUTLET)
    assert icestream("run", "out.nc", "-o", "linear.nc", sets=LINEAR).stderr == ""
    assert relative_difference(velocity("linear.nc"), velocity("out.nc")) < 0.02
