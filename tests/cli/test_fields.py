"""Where fields come from: the deck, a mesh file, other fields, or flotation."""

from pathlib import Path

import numpy as np
import pytest
from support import grid, icestream, read, write_mesh

# Ice that is grounded in the west and afloat in the east, on a sea that stands at 20 m.
THICKNESS = "1000 - 0.007 * x"
BASE = f"max(-500, 20 - 0.9 * ({THICKNESS}))"
GEOMETRY = {"bed": -500, "thickness": THICKNESS, "base": BASE, "surface": f"{BASE} + {THICKNESS}"}
DECK = """\
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 5 km}}
constants: {ice_density: 900, water_density: 1000}
geometry: {sea_level: 20}
rheology: {hardness: 1.9e8}
friction: {coefficient: 1e6}
"""


def convert(source, target, sets=None):
    assert icestream("convert", source, target, sets=sets).stderr == ""
    return lambda name: read(target, name)


@pytest.fixture
def deck():
    Path("deck.yaml").write_text(DECK)
    return "deck.yaml"


@pytest.fixture
def stored(deck):
    """A mesh file in which the bed and the thickness were given, and the rest derived."""
    convert(deck, "stored.nc", {"geometry.bed": -500, "geometry.thickness": THICKNESS})
    return "stored.nc"


@pytest.mark.parametrize(
    "given",
    [
        "thickness bed",
        "thickness base",
        "thickness surface",
        "surface bed",
        "surface base",
        "surface base bed",
        "thickness surface bed",
        "thickness surface base bed",
    ],
)
def test_rest_of_the_geometry_follows_from_what_is_given(deck, given):
    field = convert(deck, "out.nc", {f"geometry.{name}": GEOMETRY[name] for name in given.split()})
    thickness = 1000 - 0.007 * field("x")
    base = np.maximum(-500, 20 - 0.9 * thickness)
    assert field("thickness") == pytest.approx(thickness)
    assert field("base") == pytest.approx(base)
    assert field("surface") == pytest.approx(base + thickness)
    assert np.array_equal(field("ocean_levelset") > 0, base == -500)


def test_surface_below_the_bed_means_no_ice(deck):
    field = convert(deck, "out.nc", {"geometry.bed": 100, "geometry.surface": "300 - x / 250"})
    assert field("thickness") == pytest.approx(np.maximum(200 - field("x") / 250, 0))


def test_expressions_read_fields_in_any_order_and_in_bare_units(deck):
    sets = {
        "geometry.bed": "-thickness / 2",
        "geometry.thickness": "initial_speed + vx",
        "define.initial_speed": "0.1 km/yr",
        "initial.vx": "x / 1000",
        "friction.coefficient": "1e4 * surface",
    }
    field = convert(deck, "out.nc", sets)
    thickness = 100 + field("x") / 1000
    assert field("bed") == pytest.approx(-thickness / 2)
    assert field("friction_coefficient") == pytest.approx(1e4 * thickness / 2)


@pytest.mark.parametrize("refine", [0, 1])
def test_expression_reads_its_own_stored_field_and_the_rest_follows(stored, refine):
    sets = {"geometry.thickness": "0.5 * thickness", "mesh.refine": refine}
    field = convert(stored, "out.nc", sets)
    thickness = 0.5 * (1000 - 0.007 * field("x"))
    assert field("thickness") == pytest.approx(thickness)
    assert field("surface") == pytest.approx(20 + 0.1 * thickness)
    assert (field("ocean_levelset") < 0).all()


def test_expression_reads_its_own_field_where_that_was_derived(stored):
    field = convert(stored, "out.nc", {"geometry.surface": "surface + 10"})
    surface = read(stored, "surface") + 10
    assert field("surface") == pytest.approx(surface)
    assert field("thickness") == pytest.approx(np.minimum(surface + 500, 10 * (surface - 20)))


def test_new_constants_change_what_was_derived(stored):
    field = convert(stored, "out.nc", {"constants.ice_density": 800})
    assert field("base") == pytest.approx(np.maximum(-500, 20 - 0.8 * field("thickness")))


def test_auto_derives_a_field_that_the_mesh_file_has():
    fields = {"bed": -2000, "thickness": 1028, "surface": 0, "base": 0, "hardness": 1.9e8}
    write_mesh("mesh.h5", {**grid(), **fields})
    field = convert("mesh.h5", "out.nc", {"geometry.base": "auto", "geometry.surface": "auto"})
    assert field("surface") == pytest.approx(1028 - 917)


def test_expression_fills_the_gaps_of_its_stored_field():
    mesh = {**grid(), "bed": -2000, "hardness": 1.9e8}
    write_mesh("mesh.h5", {**mesh, "thickness": np.where(mesh["x"] > 50e3, np.nan, 400)})
    field = convert("mesh.h5", "out.nc", {"geometry.thickness": "isnan(thickness) ? 7 : thickness"})
    assert np.array_equal(field("thickness"), np.where(mesh["x"] > 50e3, 7, 400))


def test_expression_of_a_field_on_faces_is_evaluated_at_their_centres():
    mesh = {**grid(), "bed": -2000, "thickness": 400, "hardness": np.linspace(1e8, 2e8, 80)}
    field = convert(write_mesh("mesh.h5", mesh), "out.nc", {"rheology.hardness": "hardness + x"})
    centres = mesh["x"][mesh["triangles"]].mean(axis=1)
    assert field("hardness") == pytest.approx(mesh["hardness"] + centres, rel=1e-12)


def test_field_comes_from_a_variable_of_another_file(stored):
    write_mesh("survey.h5", {"thk": 0.3 + read(stored, "x") / 1e6})
    source = "{file: survey.h5, variable: thk, units: km}"
    field = convert(stored, "out.nc", {"geometry.thickness": source, "mesh.refine": 1})
    assert field("thickness") == pytest.approx(300 + field("x") / 1000)
