"""A stored hardness or coefficient does not pass unnoticed into a law that has another unit."""

from pathlib import Path

import pytest
from support import icestream, read

STREAM = """\
mesh: {rectangle: {x: [0, 100 km], y: [0, 10 km], spacing: 10 km}}
geometry: {bed: -200 - 0.005 * x, thickness: 700 - 0.004 * x}
rheology: {hardness: 1.9e8}
friction: {coefficient: 2e6}
boundaries: {west: {type: velocity, vx: 50, vy: 0}}
"""
BUDD = {"friction.law": "budd"}
WITH_K = {
    "friction.law": "regularized_coulomb_pressure",
    "friction.coulomb": 0.5,
    "friction.threshold_factor": 1e-8,
}
FIELDS = {
    "rheology.hardness": "hardness",
    "friction.coefficient": "friction_coefficient",
    "friction.threshold_factor": "friction_threshold_factor",
}


def stored(sets):
    Path("deck.yaml").write_text(STREAM)
    icestream("convert", "deck.yaml", "model.nc", sets=sets)
    return "model.nc"


@pytest.mark.parametrize(
    ("before", "change", "key"),
    [
        ({}, {"rheology.glen_exponent": 4}, "rheology.hardness"),
        ({}, {"friction.exponent": 1}, "friction.coefficient"),
        ({}, {"friction.exponent": "2 * friction_exponent"}, "friction.coefficient"),
        ({}, BUDD, "friction.coefficient"),
        (BUDD, {"friction.law": "weertman"}, "friction.coefficient"),
        (BUDD, {"friction.pressure_exponent": 0.5}, "friction.coefficient"),
        (WITH_K, {"friction.exponent": 5}, "friction.threshold_factor"),
    ],
)
def test_new_unit_needs_the_field_again(refusal, before, change, key):
    name = FIELDS[key]
    message = refusal("check", stored(before), sets=change)
    assert f"{next(iter(change))} changes the unit of {name}" in message
    icestream("convert", "model.nc", "out.nc", sets=change | {key: name})
    assert read("out.nc", name) == pytest.approx(read("model.nc", name))


def test_change_in_one_ranks_share_is_refused_on_all():
    sets = {"friction.exponent": "x < 5e3 ? 1 : 3", "mesh.refine": 1}
    assert "changes the unit" in icestream("check", stored({}), sets=sets, ranks=3, status=2).stderr


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({}, {"friction.exponent": 3, "rheology.glen_exponent": 3, "mesh.refine": 1}),
        ({}, {"friction.law": "schoof", "friction.coulomb": 0.5}),
        ({}, BUDD | {"friction.pressure_exponent": 0}),
        ({}, WITH_K | {"friction.exponent": 5}),
        (BUDD, {"friction.law": "budd_coulomb", "friction.coulomb": 0.5}),
        ({"geometry.bed": -2000}, {"friction.exponent": 1}),
    ],
)
def test_same_unit_or_a_field_that_nothing_reads_is_accepted(before, change):
    assert icestream("check", stored(before), sets=change).stderr == ""


def test_shelf_that_may_ground_needs_the_coefficient_again(refusal):
    sets = {"friction.exponent": 1, "time.end": 1}
    assert "changes the unit" in refusal("check", stored({"geometry.bed": -2000}), sets=sets)
