"""What a deck's values mean: YAML's spellings, rounding, the units of laws, and definitions."""

import h5py
import numpy as np
import pytest
from support import attribute, grid, icestream, read, write_mesh


def converted(source, sets, name):
    assert icestream("convert", source, "out.nc", sets=sets).stderr == ""
    return read("out.nc", name)


@pytest.mark.parametrize(
    ("word", "meaning"), [("no", "off"), ("No", "off"), ("OFF", "off"), ("n", "off"), ("YES", "on")]
)
def test_yamls_booleans_are_switches(shelf, word, meaning):
    icestream("convert", shelf, "out.nc", sets={"grounding_line.moves": word})
    assert f"moves: {meaning}\n" in attribute("out.nc", "deck")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (".nan", np.nan),
        (".NaN", np.nan),
        ("1_000", 1000),
        ("1_000.5e1 m/yr", 10005),
        ("-1_0 + 2_0", 10),
        ("0x10", 16),
        ("0o17", 15),
        ("0b101", 5),
        ("min(.inf, 3) + max(-.INF, 1)", 4),
        ("yes", 1),
    ],
)
def test_yamls_numbers_are_read(shelf, text, value):
    fixed = converted(shelf, {"define.a": text, "fixed.vx": "a"}, "fixed_vx")
    assert fixed[-1] == pytest.approx(value, nan_ok=True)


def test_infinity_is_refused_as_such(shelf, refusal):
    assert "the value is infinite" in refusal("check", shelf, sets={"geometry.bed": "-.inf"})


@pytest.mark.parametrize(
    ("key", "text", "name"),
    [
        ("geometry.thickness", "x < 35e3 ? 100 : -2e-11", "thickness"),
        ("geometry.thickness", "x < 35e3 ? 100 : -2e-4", "thickness"),
        ("fixed.thickness", "0.3 - 0.1 - 0.2", "fixed_thickness"),
        ("boundaries.west.thickness", "y - 1e-11", "fixed_thickness"),
        ("friction.coefficient", "1e6 * (1 - x / 100e3) - 1e-9", "friction_coefficient"),
    ],
)
def test_value_below_zero_by_rounding_is_zero(shelf, key, text, name):
    assert np.nanmin(converted(shelf, {key: text}, name)) == 0


def test_stored_thickness_below_zero_is_zero_or_refused(refusal):
    mesh = grid() | {"bed": -2000, "hardness": 2e8}
    write_mesh("a.h5", mesh | {"thickness": np.where(mesh["x"] > 0, 400, -1e-9)})
    assert converted("a.h5", {}, "thickness").min() == 0
    write_mesh("a.h5", mesh | {"thickness": np.where(mesh["x"] > 0, 400, -0.01)})
    assert "thickness is -0.01" in refusal("check", "a.h5")


LINEAR = "100 Pa (m/yr)^(-1)"
HELD = {"fixed_vx": 0, "fixed_vy": 0}
WITH_K = {"friction.law": "regularized_coulomb_pressure", "friction.coulomb": 0.5}


@pytest.mark.parametrize(
    "sets",
    [
        {"friction.coefficient": LINEAR},
        {"friction.coefficient": "1e5 Pa"},
        {"friction.coefficient": "2e6 Pa m^(-1/3) s^(1/3)", "friction.exponent": 1},
        {"friction.coefficient": "2e6 Pa m^(-1/3) s^(1/3)", "friction.law": "budd"},
        {"friction.coefficient": "c", "define.c": LINEAR},
        {"friction.coefficient": "d * exp(-(y / 5e3)^2)", "define.d": "2 * c", "define.c": LINEAR},
        {"rheology.hardness": "0.6 MPa yr^(1/3)", "rheology.glen_exponent": 4},
        {"rheology.hardness": "0.6 MPa yr^(1/3)", "rheology.glen_exponent": "3 + (x > 5e4)"},
        {"rheology.hardness": "1e14 Pa s"},
        {"friction.threshold_factor": "1e-8 Pa^-1 (m/s)"} | WITH_K,
    ],
)
def test_unit_of_another_law_is_refused(shelf, refusal, sets):
    assert "is that of another law" in refusal("check", shelf, sets=sets)


@pytest.mark.parametrize(
    "sets",
    [
        {"friction.coefficient": LINEAR, "friction.exponent": 1},
        {"friction.coefficient": "2e6 Pa m^(-1/m) s^(1/m)", "friction.exponent": 5},
        {"friction.coefficient": "2e6 SI", "rheology.hardness": "2e8 Pa s^0.333"},
        {"friction.coefficient": "1e3 s/m", "friction.law": "budd", "friction.exponent": 1},
        {"friction.coefficient": "c * (100 / year)^(2/3)", "define.c": LINEAR},
        {"friction.coefficient": "C^2", "define.C": "1e3 Pa^(1/2) (m/s)^(-1/6)"},
        {"friction.coefficient": "tau / 0.0147", "define.tau": "50 kPa"},
        {"rheology.hardness": "3e7 Pa s^(1/n)", "rheology.glen_exponent": 4},
        {"friction.threshold_factor": "1e-8 Pa^-1 (m/s)^(1/3)"} | WITH_K,
    ],
)
def test_unit_that_fits_or_is_converted_is_accepted(shelf, sets):
    assert icestream("check", shelf, sets=sets).stderr == ""


def test_unit_in_a_file_must_fit_the_law(shelf, refusal):
    write_mesh("a.h5", grid() | {"bed": -2000, "thickness": 400, "hardness": 0.6} | HELD)
    write_mesh("b.h5", {"x": [0, 1e5], "y": [0, 2e4], "hardness": np.full((2, 2), 0.6)})
    for path in ["a.h5", "b.h5"]:
        with h5py.File(path, "r+") as file:
            file["hardness"].attrs["units"] = "MPa yr^(1/3)"
    for source, sets in [
        ("a.h5", {}),
        ("a.h5", {"rheology.hardness": "0.9 * hardness"}),
        (shelf, {"rheology.hardness": "{file: a.h5}"}),
        (shelf, {"rheology.hardness": "{file: b.h5}"}),
        (shelf, {"rheology.hardness": "2 * B", "define.B": "{file: b.h5, variable: hardness}"}),
    ]:
        icestream("check", source, sets=sets)
        message = refusal("check", source, sets=sets | {"rheology.glen_exponent": 4})
        assert "rheology.hardness is in Pa s^(1/4)" in message


def test_definition_may_read_the_data_of_the_field_of_its_name(shelf, refusal):
    values = {"thickness": np.full((2, 2), 400.0), "other": np.full((2, 2), 300.0)}
    write_mesh("data.h5", {"x": [0, 1e5], "y": [0, 2e4]} | values)
    sets = {"geometry.thickness": "{file: data.h5}", "geometry.bed": "-5 * thickness"}
    icestream("convert", shelf, "out.nc", sets=sets | {"define.thickness": "{file: data.h5}"})
    with h5py.File("out.nc") as file:
        assert file["bed"][()] == pytest.approx(-2000)
    sets["define.thickness"] = "{file: data.h5, variable: other}"
    assert "does not set geometry.thickness" in refusal("check", shelf, sets=sets)


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ({"define.ice_density": 900}, "does not set constants.ice_density"),
        ({"define.gravity": 3.7, "geometry.bed": "-500 * gravity"}, "not set constants.gravity"),
        ({"define.thickness": 300, "geometry.bed": "-thickness"}, "not set geometry.thickness"),
        ({"define.sea_level": 20}, "does not set geometry.sea_level"),
        ({"define.glen_exponent": 4, "initial.vx": "glen_exponent"}, "rheology.glen_exponent"),
        ({"define.t": 5, "forcing.basal_melt": "t", "time.end": 9}, "does not set the time"),
        (
            {"define.thickness": 400, "geometry.thickness": "thickness", "time.end": 1}
            | {"define.rate": "thickness / 100", "forcing.basal_melt": "rate"},
            "from seeing the ice evolve",
        ),
    ],
)
def test_definition_that_only_seems_to_set_something_is_refused(shelf, refusal, sets, message):
    assert message in refusal("check", shelf, sets=sets)


@pytest.mark.parametrize(
    "sets",
    [
        {"define.thickness": 300, "geometry.thickness": "thickness", "time.end": 1},
        {"define.surface": 40, "geometry.thickness": "surface + 260"},
        {"define.gravity": 9.81, "geometry.thickness": "300 * gravity / 9.81"},
        {"define.t": 300, "geometry.thickness": "t"},
    ],
)
def test_definition_may_be_named_after_what_it_holds(shelf, sets):
    assert converted(shelf, sets, "thickness") == pytest.approx(300)


def test_long_chain_of_definitions_keeps_its_branches(shelf):
    chain = "".join(f"  a{i + 1}: a{i} + 0.25\n" for i in range(3000))
    start = "  a0: 'x < 50e3 ? b : c'\n  b: 'y > 0 ? 1 + y / y : 7'\n  c: x / x\n"
    shelf.write_text(f"{shelf.read_text()}define:\n{start}{chain}")
    thickness = converted(shelf, {"geometry.thickness": "x > 0 ? a3000 : b"}, "thickness")
    x, y = read("out.nc", "x"), read("out.nc", "y")
    b = np.where(y > 0, 2, 7)
    assert np.array_equal(thickness, np.where(x > 0, 750 + np.where(x < 50e3, b, 1), b))
