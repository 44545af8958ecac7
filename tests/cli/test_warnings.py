"""Input that can be solved, but was probably not meant, draws one warning."""

import pytest
from support import icestream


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
