"""Ice that shears, as it spreads, grows and melts away."""

from functools import partial

import h5py
import numpy as np
import pytest
from evolving import evolve, evolve_file, steps_of
from shear.decks import LEVELS, OUTLET, SLAB, VALLEY

DOME = """\
mesh: {rectangle: {x: [0, 1000 km], y: [0, 1000 km], spacing: 25 km}}
constants: {ice_density: 910, gravity: 9.81}
geometry:
  bed: 100
  thickness: 3600 * max(1 - (hypot(x, y) / 750e3)^(4 / 3), 0)^(3 / 7)
rheology: {hardness: (1e-16 / year)^(-1 / 3), vertical_shear: on}
friction: {frozen: 1}
boundaries: {west: {type: free_slip}, south: {type: free_slip}}
time: {end: 1000}
"""


def test_halfars_dome(backend):
    """Without the damping of ripples, its inner error is ten times as large."""
    run = evolve(DOME, {"run.backend": backend})
    radius, theta = np.hypot(run.x, run.y), 422.45 / 1422.45
    reach = theta ** (1 / 18) * radius / 750e3
    exact = 3600 * theta ** (1 / 9) * np.maximum(1 - reach ** (4 / 3), 0) ** (3 / 7)
    error = abs(run.thickness[-1] - exact)
    assert error.sum() < 0.005 * exact.sum()
    assert error[radius < 600e3].max() < 8
    assert steps_of(run) <= 300
    assert run.ice_volume[-1] == pytest.approx(run.ice_volume[0], rel=1e-12)


def test_a_valley_glacier_grows_from_bare_rock_and_melts_away(backend):
    run = evolve_file(VALLEY, {"mesh.rectangle.spacing": 200, "run.backend": backend})
    assert "warning" not in run.log
    assert run.ice_volume[0] == run.ice_volume[-1] == 0
    assert not run.min_thickness_flux[1:].any()
    largest = run.year == 200
    tongue = run.thickness[largest][0] > 10
    assert run.surface[largest][0][tongue].min() < 2900 - 300  # far below the snowline
    assert 20 < np.hypot(run.surface_vx, run.surface_vy)[largest].max() < 200


@pytest.mark.parametrize("slope", [0.1, 0.5])
def test_a_bump_on_a_thin_steep_slab_does_not_grow(slope, backend):
    """Across a cell the bed falls by one to five times the thickness."""
    end = {"type": "velocity", "vy": 0, "thickness": 20, "pins": "on"}
    sets = {
        "mesh.rectangle": {"x": [0, 12e3], "y": [0, 2e3], "spacing": 200},
        "geometry.bed": f"7000 - {slope} * x",
        "geometry.thickness": "20 + exp(-(hypot(x - 2e3, y - 1e3) / 300)^2)",
        "rheology.shear_enhancement": 10 / slope**3,
        "friction.frozen": 1,
        "boundaries.west": end,
        "boundaries.east": {"type": "stress_free"},
        "time.end": 300,
        "output.every": 30,
        "run.backend": backend,
    }
    bump = abs(evolve(SLAB, sets).thickness - 20).max(axis=1)
    assert bump[1:].max() < 0.7
    assert bump[-1] < 0.02


FLOW_LINE = """\
mesh: {rectangle: {x: [0, 20 km], y: [0, 200], spacing: 200}}
geometry: {bed: 3400 - 0.1 * x, thickness: 0}
rheology: {hardness: 7.5e7, vertical_shear: on}
friction: {frozen: 1}
boundaries: {west: &wall {type: free_slip}, south: *wall, north: *wall}
forcing: {surface_mass_balance: 0.004 * (surface - 3000)}
time: {end: 1000}
"""
SLIDING = {"rheology.vertical_shear": "off", "friction": {"coefficient": 1.5e7, "frozen": 0}}
HELD = {f"boundaries.{side}": {"type": "velocity", "vy": 0} for side in ("south", "north")}


@pytest.mark.parametrize("sets", [{}, SLIDING, HELD], ids=["shearing", "sliding", "held sides"])
def test_a_strip_one_cell_wide_is_one_glacier(sets, backend):
    """Were nothing to level them, one row would get thrice as thick as the other."""
    sets = sets | {"run.backend": backend}
    strip = evolve(FLOW_LINE, sets)
    wide = evolve(FLOW_LINE, sets | {"mesh.rectangle.y": [0, 800]})
    expected = wide.thickness[-1][(wide.y == 400) & (wide.x < 10e3)]
    for y in (0, 200):
        row = strip.thickness[-1][(strip.y == y) & (strip.x < 10e3)]
        assert row == pytest.approx(expected, rel=0.03)


EVOLVING = {"forcing.surface_mass_balance": 0.4, "time.end": 20, "output.every": 5}


def assert_same(run, expected):
    for name in ["thickness", "vx", "vy", *filter(partial(hasattr, expected), LEVELS)]:
        np.testing.assert_array_equal(getattr(run, name), getattr(expected, name), name)


@pytest.mark.parametrize(
    ("deck", "sets"),
    [
        (OUTLET, EVOLVING | {"friction.frozen": "x + y < 31e3 - 1e3 * t"}),
        (
            VALLEY.read_text(),
            {"mesh.rectangle.spacing": 250, "time.end": 80, "output.every": 20},
        ),
        (FLOW_LINE, SLIDING | {"time.end": 200, "output.every": 50}),
    ],
    ids=["thawing outlet", "valley", "strip"],
)
def test_same_bits_on_any_ranks_and_across_a_restart(deck, sets, backend):
    sets = sets | {"run.backend": backend, "solver.tile_size": 32}
    whole = evolve(deck, sets, output="whole.nc")
    evolve(deck, sets | {"time.end": sets["time.end"] / 2, "checkpoint.file": "half.nc"}, ranks=3)
    assert_same(evolve(deck, sets, "--restart", "half.nc", ranks=2), whole)


def test_a_restart_cannot_change_the_model(refusal):
    sets = {"friction.coefficient": 1e7, "time.end": 1, "checkpoint.file": "half.nc"}
    evolve(SLAB, sets)
    sets |= {"time.end": 2, "rheology.vertical_shear": "off"}
    assert "half.nc" in refusal("run", "deck.yaml", "--restart", "half.nc", sets=sets)


def test_a_bed_that_thaws_begins_to_slide():
    sets = {"friction": {"coefficient": 1e7, "frozen": "t < 0.5"}, "time.end": 1, "output.every": 1}
    run = evolve(SLAB, sets)
    assert run.vx[0] == pytest.approx(28.457136, rel=1e-6)
    assert run.basal_vx[1] == pytest.approx(22.450493, rel=1e-6)


def test_levels_are_chosen_like_other_fields():
    evolve(OUTLET, EVOLVING | {"output.fields": "thickness vx vy surface_vx"})
    with h5py.File("out.nc") as file:
        assert set(LEVELS) & set(file) == {"surface_vx"}
        assert file["surface_vx"].shape == file["vx"].shape
