"""The velocities of the surface and of the base, and the fields of shear, through the library."""

from pathlib import Path

import pytest
from shear.decks import SLAB

import icestream


def test_levels_follow_the_fields_that_are_set(backend):
    Path("slab.yaml").write_text(SLAB + "friction: {coefficient: 1e7}")
    with icestream.Model("slab.yaml", backend=backend) as model:
        assert model["surface_vx"] == pytest.approx(22.450493 + 35.571420, rel=1e-6)
        assert model["basal_vx"] == pytest.approx(22.450493, rel=1e-6)
        model["friction_frozen"] = 1 - model["friction_frozen"]
        model["shear_enhancement"] = 2 * model["shear_enhancement"]
        assert not model["basal_vx"].any()
        assert model["surface_vx"] == pytest.approx(2 * 35.571420, rel=1e-6)


def test_without_shear_every_level_moves_alike(model):
    assert (model["surface_vx"] == model["vx"]).all()
    assert (model["basal_vy"] == model["vy"]).all()
    with pytest.raises(icestream.BadInput, match="needs vertical shear"):
        model["friction_frozen"] = 1
