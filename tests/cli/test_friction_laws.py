"""Each friction law against its formula in docs/physics.md.

A uniform slab on a slope slides as one piece, at the speed at which the drag is the driving stress.
So the slope is set from the formula's drag at one speed, and the solve must find that speed."""

import re
from pathlib import Path

import pytest
from support import icestream, read

YEAR, WEIGHT = 31556926, 917 * 9.81 * 1000  # [s], and of the slab [Pa]
N, F, U0 = 2e6, 0.04, 300 / YEAR  # [Pa], [1], [m/s]

SLAB = """\
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 10 km}}
geometry: {thickness: 1000}
rheology: {glen_exponent: 1, hardness: 1e13}
boundaries:
  south: {type: free_slip}
  north: {type: free_slip}
solver: {tolerance: 1e-10}
"""


def laws(m):
    """The keys of each law, and its drag [Pa] at a speed [m/s]. All bend at about U0."""
    c, k, r = 6e4 / U0 ** (1 / m), U0 ** (1 / m) / N, 0.7

    def w(u):
        return c * u ** (1 / m)

    budd = {"coefficient": c / N**r, "pressure_exponent": r, "effective_pressure": N}
    coulomb = {"coulomb": F, "effective_pressure": N}
    return {
        "weertman": ({"coefficient": c}, w),
        "budd": (budd, w),
        "budd_coulomb": (budd | coulomb, lambda u: min(w(u), F * N)),
        "tsai": ({"coefficient": c} | coulomb, lambda u: min(w(u), F * N)),
        "schoof": (
            {"coefficient": c} | coulomb,
            lambda u: w(u) / (1 + (w(u) / (F * N)) ** m) ** (1 / m),
        ),
        "regularized_coulomb": (
            {"coefficient": c, "threshold_speed": U0 * YEAR},
            lambda u: w(u) / (1 + u / U0) ** (1 / m),
        ),
        "regularized_coulomb_pressure": (
            {"threshold_factor": k} | coulomb,
            lambda u: F * N * (u / (u + (k * N) ** m)) ** (1 / m),
        ),
    }


def test_every_law_has_its_formula_here():
    choices = re.search(r"`friction.law` \((.*?);", icestream("keys").stdout, re.DOTALL)[1]
    assert set(re.findall(r"`(\w+)`", choices)) == set(laws(1))


@pytest.mark.parametrize("law", laws(1))
def test_slab_slides_at_the_speed_of_the_formula(law, backend):
    """Its ends move at that speed too, since a capped drag alone would hold it at any."""
    Path("slab.yaml").write_text(SLAB)
    for m, speed in [(1, 100), (3, 100), (3, 2000), (2.5, 2000)]:
        keys, drag = laws(m)[law]
        end = {"type": "velocity", "vx": speed, "vy": 0}
        sets = {
            "friction": {"law": law, "exponent": m} | keys,
            "geometry.bed": f"30000 - {drag(speed / YEAR) / WEIGHT} * x",
            "boundaries.west": end,
            "boundaries.east": end,
        }
        icestream("run", "slab.yaml", "-o", "out.nc", "--backend", backend, sets=sets)
        assert read("out.nc", "vx") == pytest.approx(speed, rel=1e-6)
