"""Each calving law against its formula, in ice whose flow is prescribed."""

from pathlib import Path

import numpy as np
import pytest
from evolving import evolve, evolve_file, rough_mesh, steps_of

YEAR, RHO, RHO_W, G, HARDNESS = 31556926, 917, 1028, 9.81, 1.9e8

# It stretches at 0.004 a year along x, and is at rest at x = 0.
SLAB = """\
mesh: {file: rough.h5}
define: {along: 0.004, across: 0}
geometry: {bed: -2000, thickness: 300, ice_levelset: x - 72e3}
rheology: {hardness: 1.9e8}
friction: {coefficient: 1e6}
fixed: {vx: along * x, vy: across * (y - 10e3)}
boundaries: {south: {type: stress_free}, north: {type: stress_free}, west: {type: free_slip}}
time: {end: 0.1}
"""
SPEED = 0.004 * 72e3


@pytest.fixture(autouse=True)
def mesh(empty_folder):
    rough_mesh("rough.h5", 21, 5)


def calving_rate(run):
    """That which the front's motion shows [m/yr]."""
    return SPEED - (run.on_front(run.x).mean() - 72e3) / run.year[-1]


@pytest.mark.parametrize(
    ("sets", "limit"),
    [
        ({}, 150e3),
        ({"geometry.bed": -100}, 1e6),
        ({"calving.max_stress": "400 kPa"}, 4e5),
        ({"calving.max_stress": 4e5, "calving.max_stress_afloat": 2e5}, 2e5),
        ({"calving.max_stress": 4e5, "calving.max_stress_afloat": 2e5, "geometry.bed": -100}, 4e5),
    ],
)
def test_von_mises(sets, limit, backend):
    sets = sets | {"calving.law": "von_mises", "define.across": -0.001, "run.backend": backend}
    stress = 3**0.5 * HARDNESS * (0.004 / YEAR / 2**0.5) ** (1 / 3)
    assert calving_rate(evolve(SLAB, sets)) == pytest.approx(SPEED * stress / limit, rel=0.01)


@pytest.mark.parametrize("across", [0.001, -0.001])
def test_eigencalving_needs_both_directions_to_stretch(across):
    sets = {"calving.law": "eigen", "calving.eigen_factor": 1e15, "define.across": across}
    expected = 1e15 * 0.004 * max(across, 0) / YEAR
    assert calving_rate(evolve(SLAB, sets)) == pytest.approx(expected, rel=0.01, abs=0.1)


def test_rate_is_added_to_the_law_and_their_sum_is_capped():
    sets = {"calving.law": "eigen", "calving.eigen_factor": 1e15, "define.across": 0.001}
    sets["calving.rate"] = "0.5 * speed"
    assert calving_rate(evolve(SLAB, sets)) == pytest.approx(4e9 / YEAR + SPEED / 2, rel=0.01)
    assert calving_rate(evolve(SLAB, sets | {"calving.max_rate": 90})) == pytest.approx(
        90, rel=0.01
    )


@pytest.mark.parametrize(
    ("key", "rate", "front"),
    [
        ("calving.rate", "0.03 * x", 72e3 * np.exp(-0.026 * 40)),
        ("calving.rate", "4 * thickness", 72e3 * np.exp(0.16) - 3e5 * np.sinh(0.16)),
        ("forcing.frontal_melt", "-4 * base * 1028 / 917",
         72e3 * np.exp(0.16) - 3e5 * np.sinh(0.16)),
    ],
)  # fmt: skip
def test_a_rate_that_changes_as_the_front_moves(key, rate, front, backend):
    """The rates of the start of each step would put it 0.4 to 2% too far back."""
    run = evolve(SLAB, {key: rate, "time.end": 40, "run.backend": backend})
    assert 72e3 - run.on_front(run.x).mean() == pytest.approx(72e3 - front, rel=0.001)


def test_melt_and_calving_add_up_at_a_grounded_front(backend):
    sets = {"geometry.bed": -200, "define.along": 0, "time.end": 40, "run.backend": backend}
    run = evolve(SLAB, sets | {"forcing.frontal_melt": 900, "calving.rate": 100})
    assert 72e3 - run.on_front(run.x).mean() == pytest.approx(40e3, rel=0.002)


def test_a_front_that_land_has_stopped_takes_long_steps():
    sets = {"geometry.bed": "x < 41e3 ? 50 : -100", "calving.rate": 1e6, "time.end": 10}
    run = evolve(SLAB, sets)
    assert (run.level()[run.x > 41e3] > 0).all()
    assert steps_of(run) < 200


def test_nothing_calves_on_land():
    sets = {"geometry.bed": "x < 41e3 ? 50 : -100", "calving.rate": 2000, "define.along": 0}
    run = evolve(SLAB, sets | {"time.end": 50})
    assert (run.level()[run.x < 41e3] < 0).all()
    assert (run.level()[run.x > 41e3] > 0).all()
    assert run.thickness[-1][run.x < 33e3] == pytest.approx(300, rel=0.01)


WEDGE = {"geometry.thickness": "500 - 0.004 * x", "define.along": 0}


@pytest.mark.parametrize(
    ("sets", "front"),
    [
        ({"calving.min_thickness": 290}, 52.5e3),
        ({"calving.flotation_fraction": 0.15, "geometry.bed": -250},
         (500 - 1.15 * 250 * RHO_W / RHO) / 0.004),
        ({"calving.mask": "x - 60e3 + 1e5 * t"}, 50e3),
    ],
)  # fmt: skip
def test_cut_puts_the_front_where_its_criterion_is_met(sets, front, backend):
    run = evolve(SLAB, WEDGE | sets | {"run.backend": backend})
    assert run.on_front(run.x) == pytest.approx(front, abs=1)
    assert run.ice_volume[-1] == pytest.approx(20e3 * front * (500 - 0.002 * front), rel=1e-6)
    assert not run.frontal_melt_flux[-1]


SPREADING = """\
mesh.rectangle: {x: [0, 32 km], y: [0, 3 km], spacing: 250}
geometry: {bed: -1000, thickness: "x < 24e3 ? 400 - 0.006 * x : 0"}
rheology: {hardness: 1.9e8}
friction: {coefficient: 2e6}
boundaries:
  west: {type: velocity, vx: 300, vy: 0, thickness: 400}
  south: {type: free_slip}
  north: {type: free_slip}
time: {end: 16}
"""


@pytest.mark.parametrize("calving", ["{min_thickness: 260}", "{rate: 'thickness < 260 ? 3e3 : 0'}"])
def test_a_front_follows_a_thickness_that_moves_with_the_ice(backend, calving):
    """A free shelf thins by Weertman's law, so each column calves in its own time.

    A ragged front that thinned its own bays would fall ten cells behind."""
    run = evolve(SPREADING, {"run.backend": backend, "calving": calving})
    stretching = (RHO * G * (1 - RHO / RHO_W) / (4 * HARDNESS)) ** 3 * YEAR
    last_to_stay = (400 - (260**-3 - 3 * stretching * 16) ** (-1 / 3)) / 0.006
    section = last_to_stay * (400 - 0.003 * last_to_stay) + 300 * 400 * 16
    one_cell = 250 * 260
    assert run.ice_volume[-1] / 3e3 == pytest.approx(section, abs=one_cell)


def test_mask_of_zeros_and_ones_puts_the_front_halfway():
    sets = {"mesh": "{rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 5 km}}"}
    sets |= {"calving.mask": "t > 0.25 && x > 41e3", "time.end": 0.4, "output.every": 0.2}
    run = evolve(SLAB, WEDGE | sets)
    assert run.on_front(run.x, 1) == pytest.approx(72e3)
    assert run.on_front(run.x, 2) == pytest.approx(42.5e3)


def dry_crevasse_depth(rate):
    return 2 * HARDNESS * (rate / YEAR) ** (1 / 3) / (RHO * G)


@pytest.mark.parametrize(
    ("sets", "thickness"),
    [
        ({"calving.water_depth": 10},
         (dry_crevasse_depth(0.004) + 1000 / RHO * 10) / (1 - RHO / RHO_W)),
        ({"calving.crevasse_fraction": 0.6},
         dry_crevasse_depth(0.004) * RHO_W / (RHO_W - RHO) / 0.6),
    ],
    ids=["to the water line", "through the ice"],
)  # fmt: skip
def test_crevasses_cut_back_to_the_thickness_that_they_cannot_cross(sets, thickness):
    sets = sets | {"calving.law": "crevasse_depth", "time.end": 1e-4}
    run = evolve(SLAB, sets | {"geometry.thickness": "500 - 0.004 * x"})
    assert run.on_front(run.x) == pytest.approx((500 - thickness) / 0.004, abs=5)


def test_crevasses_spread_only_from_the_front():
    sets = {
        "calving.law": "crevasse_depth",
        "geometry.thickness": "abs(x - 30e3) < 8e3 ? 100 : 400",
    }
    run = evolve(SLAB, sets)
    assert run.on_front(run.x).min() > 72e3


@pytest.mark.parametrize("ranks", [1, 3])
def test_ice_that_a_cut_strands_goes_as_an_iceberg(ranks):
    sets = {
        "fixed.vx": "nan",
        "fixed.vy": "nan",
        "boundaries.west": "{type: velocity, vx: 0, vy: 0}",
        "rheology.hardness": 1e11,
        "calving.mask": "t > 0.15 ? 8e3 - abs(x - 40e3) : -1e5",
        "time.end": 0.3,
    }
    run = evolve(SLAB, sets, ranks=ranks)
    assert run.on_front(run.x) == pytest.approx(32e3, abs=10)
    assert run.gained("front")[-1] == pytest.approx(-16e3 * 20e3 * 300, rel=0.01)
    assert run.gained("loose_ice")[-1] == pytest.approx(-24e3 * 20e3 * 300, rel=0.01)


def test_tongue_whose_neck_calves_through_goes_as_an_iceberg():
    rough_mesh("rough.h5", 51, 21, 100e3, 40e3)
    sets = {
        "fixed.vx": "nan",
        "fixed.vy": "nan",
        "boundaries.west": "{type: velocity, vx: 0, vy: 0}",
        "define.half_width": "5e3 + 0.5 * min(abs(x - 40e3), 2e4)",
        "geometry.ice_levelset": "max(x - 80e3, abs(y - 20e3) - half_width)",
        "rheology.hardness": 1e11,
        "calving.rate": 1000,
        "time.end": 6,
    }
    run = evolve(SLAB, sets)
    assert run.on_front(run.x).max() < 40e3
    assert run.gained("loose_ice")[-1] < -0.2 * run.ice_volume[-1]


def test_result_as_the_mesh_goes_on_calving():
    sets = {"calving.law": "von_mises", "calving.rate": "0.2 * normal_speed", "output.every": 10}
    whole = evolve(SLAB, sets | {"time.end": 20})
    evolve(SLAB, sets | {"time.end": 10}, output="first.nc")
    later = evolve_file("first.nc", {"time.start": 10, "time.end": 20})
    branch = evolve(SLAB, sets | {"time.end": 20, "start_from.file": "first.nc"})
    for run in later, branch:
        assert run.ice_volume == pytest.approx(whole.ice_volume[1:], rel=1e-5)
        assert np.sort(run.on_front(run.x)) == pytest.approx(
            np.sort(whole.on_front(whole.x)), abs=5
        )


@pytest.mark.parametrize(
    ("sets", "words"),
    [
        ({"calving.max_stress": 1e5}, "calving.max_stress has no effect without a law"),
        ({"calving.rate": -5}, "calving.rate is negative"),
        ({"forcing.frontal_melt": "normal_speed"}, "only calving.rate is evaluated on the front"),
        ({"calving.rate": 5, "geometry.ice_levelset": "x - 5e4 - t"}, "give it as calving.mask"),
        ({"calving.law": "vonmises"}, "von_mises"),
    ],
)
def test_senseless_calving_is_refused(refusal, sets, words):
    Path("deck.yaml").write_text(SLAB)
    assert words in refusal("run", "deck.yaml", sets=sets)
