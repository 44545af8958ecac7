"""Input that can be solved, but was probably not meant, draws one warning."""

import h5py
import numpy as np
import pytest
from support import icestream, read


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ({"friction.coulomb": 0.5}, "friction.coulomb has no effect"),
        ({"friction.pressure_exponent": 1}, "friction.pressure_exponent has no effect"),
        ({"friction.effective_pressure": 1e5}, "friction.effective_pressure has no effect"),
        ({"friction.pressure_limit": 0.1}, "friction.pressure_limit has no effect"),
        (
            {"friction.law": "regularized_coulomb_pressure", "friction.coefficient": 1e6},
            "friction.coefficient has no effect",
        ),
        ({"friction.exponent": "1 / 3"}, "did you mean 3?"),
        ({"define.inflow": 500}, "no expression uses define.inflow"),
        ({"rheology.hardness": 2.4e-24}, "far softer than ice"),
        ({"rheology.hardness": 6e5}, "far softer than ice"),
        ({"mesh.rectangle": "{x: [0, 100], y: [0, 20], spacing: 2}"}, "spans only 100 m"),
        ({"geometry.thickness": 0}, "no ice, since the thickness is 0"),
        ({"geometry.ice_levelset": 1}, "no ice, since geometry.ice_levelset"),
        ({"geometry.base": -350, "geometry.surface": 60}, "differs from thickness by up to 10 m"),
        ({"geometry.base": -2030}, "up to 30 m below the bed"),
        (
            {"geometry.bed": -100, "geometry.surface": 320, "friction.coefficient": 1e6},
            "grounded ice lies up to 20 m above the bed",
        ),
        ({"forcing.basal_melt": 1}, "no use of forcing.basal_melt; add time.end"),
        ({"time.start": 2000, "output.every": 1}, "no use of time.start, output.every; add"),
        ({"time.max_step": 1}, "no use of time.max_step"),
    ],
)
def test_doubtful_input_draws_a_warning(shelf, sets, message):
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
    ],
)
def test_ordinary_input_draws_none(shelf, sets):
    assert icestream("check", shelf, sets=sets).stderr == ""


def test_fixed_velocity_that_drops_an_inherited_condition_draws_a_warning(shelf):
    icestream("convert", shelf, "mesh.nc")
    done = icestream("check", "mesh.nc", sets={"fixed.vx": "x == 50e3 ? 0 : nan"})
    assert "replaces what the mesh file prescribes on the boundary west" in done.stderr
    assert icestream("check", "mesh.nc", sets={"fixed.vx": "x == 50e3 ? 0 : fixed_vx"}).stderr == ""


def test_stored_forcing_draws_no_warning(shelf):
    assert icestream("convert", shelf, "a.nc", sets={"forcing.basal_melt": 1}).stderr == ""
    icestream("convert", "a.nc", "b.nc", sets={"time.end": 5, "output.every": 1})
    assert icestream("check", "b.nc").stderr == ""


@pytest.mark.parametrize(
    ("sets", "names"),
    [
        ({"forcing.basal_melt": "t > 5 ? 20 : 0"}, "basal_melt"),
        ({"forcing.basal_melt": "-base / 99", "boundaries.west.vx": "t"}, "basal_melt, fixed_vx"),
    ],
)
def test_forcing_that_a_mesh_cannot_hold_draws_a_warning(shelf, sets, names):
    done = icestream("convert", shelf, "mesh.nc", sets=sets | {"time.end": 10})
    assert f"mesh.nc: it holds only the first values of {names};" in done.stderr


def test_run_from_a_result_that_could_mean_to_go_on_draws_a_warning(shelf):
    icestream("run", shelf, "-o", "a.nc", sets={"time.start": 2000, "time.end": 2002})
    assert "the state of year 2002;" in icestream("check", "a.nc", sets={"time.end": 2010}).stderr
    assert icestream("check", "a.nc", sets={"time.start": 0, "time.end": 2010}).stderr == ""
    assert icestream("check", "a.nc", sets={"time.end": 100}).stderr == ""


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


@pytest.mark.parametrize(("name", "gap"), [("bed", -9999), ("bed", -3.4e38), ("vx", -32768)])
def test_undeclared_gap_in_a_stored_field_draws_a_warning(shelf, name, gap):
    with h5py.File("field.h5", "w") as file:
        file[name] = np.where(np.arange(51 * 11) == 7, gap, -2000)
    key = {"bed": "geometry.bed", "vx": "initial.vx"}[name]
    done = icestream("check", shelf, sets={key: "{file: field.h5}"})
    assert f"field.h5: {name} has the value {gap:g}," in done.stderr


def test_condition_on_a_boundary_without_edges_draws_a_warning(shelf):
    icestream("convert", shelf, "a.nc")
    with h5py.File("a.nc", "r+") as file:
        file["boundaries/inlet"] = np.zeros((0, 2), int)
    done = icestream("check", "a.nc", sets={"boundaries.inlet": "{type: velocity, vx: 1}"})
    assert "boundary inlet has no edges" in done.stderr
