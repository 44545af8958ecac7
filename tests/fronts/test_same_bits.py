"""A front gives the same bits however the mesh is shared out, and across a restart."""

import numpy as np
import pytest
from evolving import FLUXES, evolve, rough_mesh

# The front crosses every rank's part of the mesh, passes an island, and leaves ice on the shores.
FJORD = """\
mesh: {file: rough.h5}
define: {rock: "abs(y - 15e3) > 12e3 || hypot(x - 45e3, y - 12e3) < 3e3"}
geometry:
  bed: "rock ? 300 : -250 - 0.004 * x"
  thickness: "rock || x > 70e3 ? 0 : 620 - 0.004 * x"
rheology: {hardness: 1.6e8}
friction: {coefficient: 2e6}
boundaries:
  west: {type: velocity, vx: 600, vy: 0, thickness: thickness}
  south: {type: free_slip}
  north: {type: free_slip}
forcing: {surface_mass_balance: 0.5, basal_melt: -base / 100, frontal_melt: 200}
solver: {tile_size: 32}
time: {end: 24, max_step: 0.5, tolerance: 0.1}  # long steps also try the budget hardest
output: {every: 6}
"""

LAWS = {
    "rates": {"calving.law": "von_mises", "calving.rate": "0.5 * normal_speed + 800 * (t < 18)"},
    "cuts": {"calving.law": "crevasse_depth", "calving.min_thickness": "200 + 9 * t"},
    "melting through": {
        "forcing.frontal_melt": 0,
        "forcing.basal_melt": "50 * (abs(x - 58e3) < 5e3)",
    },
}


def assert_same(run, expected):
    for name in ["thickness", "ice_levelset", "vx", "vy", "ice_volume", "enclosed_area"]:
        np.testing.assert_array_equal(getattr(run, name), getattr(expected, name), name)
    for name in [*FLUXES, "grounding_line"]:
        np.testing.assert_array_equal(run.gained(name), expected.gained(name), name)


@pytest.fixture(params=LAWS)
def sets(request, backend):
    rough_mesh("rough.h5", 41, 16, 80e3, 30e3)
    return LAWS[request.param] | {"run.backend": backend}


def test_any_number_of_ranks(sets):
    alone = evolve(FJORD, sets)
    area = alone.floating_area + alone.grounded_area
    assert abs(area[-1] - area[0]) > 1e8
    for ranks in (2, 3, 7):
        assert_same(evolve(FJORD, sets, ranks=ranks, output=f"{ranks}.nc"), alone)


def test_restart(sets):
    whole = evolve(FJORD, sets, output="whole.nc")
    evolve(FJORD, sets | {"time.end": 12, "checkpoint.file": "half.nc"})
    assert_same(evolve(FJORD, sets, "--restart", "half.nc", ranks=2), whole)


@pytest.mark.parametrize("stop", [6, 18])
def test_restart_before_and_after_a_shelf_gains_a_front(stop):
    rough_mesh("rough.h5", 41, 16, 80e3, 30e3)
    sets = {"geometry.thickness": "620 - 0.004 * x", "define.rock": 0}
    deck = FJORD.replace(", frontal_melt: 200", "").replace("-base / 100", "30 * (x > 60e3)")
    whole = evolve(deck, sets, output="whole.nc")
    assert whole.level(1).max() < 0 < whole.level(3).max()
    evolve(deck, sets | {"time.end": stop, "checkpoint.file": "half.nc"})
    assert_same(evolve(deck, sets, "--restart", "half.nc"), whole)
