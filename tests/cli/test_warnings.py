"""Slips are refused. A setting that merely has no effect draws one warning."""

import h5py
import numpy as np
import pytest
from support import grid, icestream, read, write_mesh


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ({"friction.coulomb": 0.5}, "friction.coulomb has no effect with the default law"),
        ({"friction.pressure_exponent": 1}, "friction.pressure_exponent has no effect"),
        ({"friction.effective_pressure": 1e5}, "friction.effective_pressure has no effect"),
        ({"friction.pressure_limit": 0.1}, "friction.pressure_limit has no effect"),
        ({"friction.exponent": "1 / 3"}, "its inverse; give 3"),
        ({"define.inflow": 500}, "no expression uses define.inflow"),
        ({"rheology.hardness": 2.4e-24}, "far softer than ice"),
        ({"rheology.hardness": 6e5}, "far softer than ice"),
        ({"mesh.rectangle": "{x: [0, 100], y: [0, 20], spacing: 2}"}, "spans only 100 m"),
        ({"geometry.ice_levelset": 1}, "no ice, since geometry.ice_levelset"),
    ],
)
def test_slip_is_refused(shelf, refusal, sets, message):
    assert message in refusal("check", shelf, sets=sets)


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ({"friction.law": "weertman", "friction.coulomb": 0.5}, "friction.coulomb has no effect"),
        (
            {"friction.law": "regularized_coulomb_pressure", "friction.coefficient": 1e6},
            "friction.coefficient has no effect",
        ),
        ({"geometry.thickness": 0}, "no ice, since the thickness is 0"),
        ({"boundaries.end": "{where: x > 99999, type: front}"}, "east has no edges left"),
        ({"forcing.basal_melt": 1}, "no use of forcing.basal_melt; add time.end"),
        ({"time.start": 2000, "output.every": 1}, "no use of time.start, output.every; add"),
        ({"time.max_step": 1}, "no use of time.max_step"),
    ],
)
def test_idle_setting_draws_a_warning(shelf, sets, message):
    (line,) = icestream("check", shelf, sets=sets).stderr.splitlines()
    assert line.startswith("warning: shelf.yaml: ")
    assert message in line


@pytest.mark.parametrize(
    "sets",
    [
        {"friction.law": "schoof", "friction.coulomb": 0.5, "friction.pressure_limit": 0.1},
        {"friction.effective_pressure": 1e5, "friction.coefficient": "10 * effective_pressure"},
        {"define.inflow": 500, "boundaries.west.vx": "2*inflow"},
        {"rheology.hardness": "0.6 MPa yr^(1/3)"},
        {"forcing.basal_melt": 1, "time.start": 2000, "time.end": 2001, "output.every": 1},
        {"fixed.thickness": "nan"},
        {"geometry.bed": "-2000-10-100"},
        {"time.start": 2000, "boundaries.west.vx": "t / 10"},
        {"rheology.glen_exponent": 1, "rheology.hardness": 1e14},
        {"rheology.glen_exponent": 4, "rheology.hardness": 3e7},
        {"rheology.hardness": "6e5 Pa s^(1/3)"},
        {"friction.exponent": 0.5, "friction.coefficient": "1e15 Pa (m/s)^-2"},
    ],
)
def test_ordinary_input_draws_none(shelf, sets):
    assert icestream("check", shelf, sets=sets).stderr == ""


@pytest.mark.parametrize("refine", [0, 1])
def test_fixed_velocity_leaves_an_inherited_condition_in_force(shelf, refusal, refine):
    icestream("convert", shelf, "mesh.nc")
    sets = {"fixed.vx": "x == 50e3 ? 0 : nan", "mesh.refine": refine}
    assert icestream("convert", "mesh.nc", "a.nc", sets=sets).stderr == ""
    icestream("convert", shelf, "b.nc", sets=sets)
    np.testing.assert_allclose(read("a.nc", "fixed_vx"), read("b.nc", "fixed_vx"))
    varying = {"fixed.vx": "x == 50e3 ? t : nan", "time.end": 1}
    assert "prescribes on the boundary west" in refusal("check", "mesh.nc", sets=varying)


def test_stored_forcing_draws_no_warning(shelf):
    assert icestream("convert", shelf, "a.nc", sets={"forcing.basal_melt": 1}).stderr == ""
    icestream("convert", "a.nc", "b.nc", sets={"time.end": 5, "output.every": 1})
    assert icestream("check", "b.nc").stderr == ""


def test_derived_fields_follow_an_edit_of_the_mesh_with_a_warning(shelf):
    icestream("convert", shelf, "a.nc", sets={"friction.coefficient": 1e6})
    with h5py.File("a.nc", "r+") as file:
        file["bed"][:] = -100
    assert "a.nc: base is marked as derived" in icestream("convert", "a.nc", "b.nc").stderr
    assert set(read("b.nc", "surface")) == {300}
    assert read("b.nc", "ocean_levelset").min() > 0


def test_derived_field_that_is_edited_and_unmarked_is_kept(shelf):
    icestream("convert", shelf, "a.nc")
    with h5py.File("a.nc", "r+") as file:
        file["ocean_levelset"][:] = -1
        del file["ocean_levelset"].attrs["derived"]
    assert icestream("convert", "a.nc", "b.nc", sets={"mesh.refine": 1}).stderr == ""
    assert set(read("b.nc", "ocean_levelset")) == {-1}


def test_condition_on_a_boundary_without_edges_is_refused(refusal):
    fields = {"bed": -2000, "thickness": 400, "hardness": 2e8}
    write_mesh("a.h5", grid() | fields | {"boundaries/inlet": np.zeros((0, 2), int)})
    sets = {"boundaries.inlet": "{type: velocity, vx: 1}"}
    assert "inlet: the mesh's boundary has no edges" in refusal("check", "a.h5", sets=sets)
