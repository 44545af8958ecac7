"""Thickness, bed, base, surface and the grounding line agree, whatever a deck gives or changes."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support import grid, icestream, read, write_mesh

MESH = grid(21, 3)
X = MESH["x"]
BED, THICKNESS = -200 - 0.005 * X, 700 - 0.004 * X
DECK = """\
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 5 km}}
define:
  B: -200 - 0.005 * x
  H: 700 - 0.004 * x
  S: H + max(B, -H * ice_density / water_density)
rheology: {hardness: 1.9e8}
friction: {coefficient: 2e6}
"""
MODEL = """\
constants: {ice_density: 917, water_density: 1028}
friction: {law: weertman}
grounding_line: {friction: subelement_1}
"""
GEOMETRY = ["thickness", "base", "surface", "ocean_levelset"]


def in_balance(thickness=THICKNESS, bed=BED, ratio=917 / 1028, sea=0):
    base = np.maximum(bed, sea - ratio * thickness)
    above = thickness + (bed - sea) / ratio
    return dict(zip(GEOMETRY, [thickness, base, base + thickness, above], strict=True))


def stored(fields, settings=None):
    write_mesh("mesh.h5", MESH | {"hardness": 1.9e8, "friction_coefficient": 2e6} | fields)
    if settings:
        with h5py.File("mesh.h5", "r+") as file:
            file.attrs["deck"] = settings
    return "mesh.h5"


def masked():
    """As in an ISSM model, nothing is marked as derived, and the mask is 1 or -1."""
    fields = in_balance()
    return fields | {"bed": BED, "ocean_levelset": np.sign(fields["ocean_levelset"])}


def geometry(source, sets=None, ranks=1, warning=None):
    said = icestream("convert", source, "out.nc", sets=sets, ranks=ranks).stderr
    assert (warning in said and said.count("\n") == 1) if warning else said == ""
    return {name: read("out.nc", name) for name in GEOMETRY}


def assert_same(found, expected, names=GEOMETRY, within=1e-9):
    for name in names:
        np.testing.assert_allclose(found[name], expected[name], rtol=0, atol=within, err_msg=name)


@pytest.fixture
def deck():
    Path("deck.yaml").write_text(DECK)
    return "deck.yaml"


def given(**fields):
    return {f"geometry.{name}": value for name, value in fields.items()}


@pytest.mark.parametrize("settings", [None, MODEL], ids=["bare", "model"])
@pytest.mark.parametrize(
    ("sets", "change"),
    [
        (given(thickness="0.8 * thickness"), {"thickness": 0.8 * THICKNESS}),
        (given(thickness=500), {"thickness": 500 + 0 * X}),
        (
            given(thickness="ocean_levelset < 0 ? thickness / 2 : thickness"),
            {"thickness": np.where(masked()["ocean_levelset"] < 0, 0.5, 1) * THICKNESS},
        ),
        (given(bed="bed + 100"), {"bed": BED + 100}),
        (given(sea_level=60), {"sea": 60}),
        ({"constants.ice_density": 850}, {"ratio": 850 / 1028}),
        ({"constants.water_density": 1000}, {"ratio": 0.917}),
    ],
)
def test_what_depends_on_a_change_follows(settings, sets, change):
    assert_same(geometry(stored(masked(), settings), sets), in_balance(**change))


def test_change_in_one_ranks_share_is_followed_on_all():
    sets = given(thickness="x == 0 && y == 0 ? 800 : thickness") | {"mesh.refine": 1}
    warning = "rebuilds all of it"  # new vertices beside the grounding line are off flotation
    alone = geometry(stored(masked(), MODEL), sets, warning=warning)
    assert alone["surface"][0] == 600
    assert_same(geometry("mesh.h5", sets, ranks=3, warning=warning), alone, within=0)


@pytest.mark.parametrize("refine", [0, 1])
@pytest.mark.parametrize(
    "sets",
    [
        {"constants.year": "365 d", "constants.gravity": 9.8},
        {"constants.ice_density": 917},
        given(sea_level=0),
        given(thickness="thickness", bed="-200 - 0.005 * x"),
        given(ocean_levelset="ocean_levelset"),
    ],
)
def test_model_stays_as_it_is_unless_a_value_changes(sets, refine):
    fields = masked()
    fields |= {name: fields[name] + 7 for name in ["base", "surface"]}
    untouched = geometry(stored(fields, MODEL), {"mesh.refine": refine})
    assert_same({name: values[: X.size] for name, values in untouched.items()}, fields, within=0)
    assert_same(geometry("mesh.h5", sets | {"mesh.refine": refine}), untouched)


def test_densities_that_a_bare_mesh_was_made_for_keep_its_mask():
    fields = in_balance(ratio=0.9) | {"bed": BED, "ocean_levelset": np.where(X < 52e3, 1, -1)}
    sets = {"constants.ice_density": 900, "constants.water_density": 1000}
    assert_same(geometry(stored(fields), sets), fields)


@pytest.mark.parametrize("factor", [0.8, 1.2])
def test_without_a_bed_grounded_ice_keeps_its_base_and_shelves_float(factor):
    fields = masked()
    del fields["bed"]
    found = geometry(stored(fields, MODEL), given(thickness=f"{factor} * thickness"))
    expected = in_balance(factor * THICKNESS, np.where(fields["ocean_levelset"] > 0, BED, -1e4))
    assert_same(found, expected, ["base", "surface"])
    assert np.array_equal(found["ocean_levelset"] > 0, expected["ocean_levelset"] > 0)


def off_flotation(has_bed):
    """A model whose shelf stands 7 m too high."""
    fields = masked()
    for name in ["base", "surface"]:
        fields[name] = fields[name] + 7 * (fields["ocean_levelset"] < 0)
    if not has_bed:
        del fields["bed"]
    return stored(fields, MODEL)


@pytest.mark.parametrize("has_bed", [True, False])
@pytest.mark.parametrize(
    "change",
    [
        given(sea_level=1e-3),
        given(thickness="thickness + 1e-3"),
        {"constants.ice_density": 917.001},
    ],
)
def test_rebuilding_that_moves_a_model_is_reported_with_its_control(has_bed, change):
    rebuilt = given(base="auto", surface="auto", ocean_levelset="auto")
    found = geometry(off_flotation(has_bed), change, warning="up to 7 m from where it would float")
    assert_same(found, geometry("mesh.h5", change | rebuilt), within=0)
    assert_same(found, geometry("mesh.h5", rebuilt), within=0.01)
    assert_same(found, in_balance(), ["base", "surface"], within=0.01)


def test_new_grounding_line_reports_the_misfit_too():
    sets = given(ocean_levelset="x < 42e3 ? 1 : -1")
    geometry(off_flotation(True), sets, warning="set geometry.base and geometry.surface to auto")


@pytest.mark.parametrize("has_bed", [True, False])
def test_surface_cannot_change_over_a_thickness_that_it_does_not_give(has_bed, refusal):
    sets = given(surface="surface + 1e-3")
    assert "thickness is up to 64.83 m" in refusal("check", off_flotation(has_bed), sets=sets)
    found = geometry("mesh.h5", sets | given(thickness="auto"))
    assert found["thickness"][-1] == pytest.approx(300 + 7.001 / (1 - 917 / 1028))
    assert_same(geometry(stored(masked(), MODEL), sets), in_balance(), ["thickness"], within=0.01)


def test_derived_thickness_is_kept_where_the_surface_is_to_be_derived(deck):
    icestream("convert", deck, "first.nc", sets=given(bed="B", surface="S"))
    found = geometry("first.nc", given(sea_level=10, surface="auto"))
    x = read("out.nc", "x")
    assert_same(found, in_balance(700 - 0.004 * x, -200 - 0.005 * x, sea=10))


def test_base_cannot_change_alone(refusal):
    message = refusal("check", stored(masked(), MODEL), sets=given(base="base - 10"))
    assert "its base cannot change alone" in message


def test_model_whose_thickness_was_edited_is_refused(refusal):
    path = stored(masked() | {"thickness": 0.8 * THICKNESS}, MODEL)
    assert "differs from thickness by up to 140 m" in refusal("check", path)
    found = geometry(path, given(base="auto", surface="auto", ocean_levelset="auto"))
    assert_same(found, in_balance(0.8 * THICKNESS))


@pytest.mark.parametrize("surface", ["round(S)", "S + 15", "S + 12 + 8 * sin(x / 9e3)", "S - 3"])
def test_thickness_and_bed_overrule_a_surveyed_surface(deck, surface):
    found = geometry(deck, given(bed="B", thickness="H", surface=surface))
    x = read("out.nc", "x")
    assert_same(found, in_balance(700 - 0.004 * x, -200 - 0.005 * x), within=0.005)


def test_firn_in_a_bare_mesh_is_taken_off():
    fields = {"bed": BED, "thickness": THICKNESS, "surface": in_balance()["surface"] + 15}
    assert_same(geometry(stored(fields), ranks=3), in_balance())


@pytest.mark.parametrize(
    "more", [{"surface": "round(S)"}, {"surface": "S + 15", "ocean_levelset": "H * 917 / 1028 + B"}]
)
def test_shelf_floats_without_a_bed(deck, more):
    found = geometry(deck, given(thickness="H", **more))
    x = read("out.nc", "x")
    expected = in_balance(700 - 0.004 * x, -200 - 0.005 * x)
    floats = expected["ocean_levelset"] < 0
    assert np.array_equal(found["ocean_levelset"] < 0, floats)
    assert found["surface"][floats] == pytest.approx(expected["surface"][floats], abs=0.005)


def test_shelf_without_bed_or_friction_floats_despite_its_firn(shelf):
    shelf.write_text(shelf.read_text().replace("bed: -2000", "surface: 58.2"))
    assert geometry(shelf)["base"] == pytest.approx(-400 * 917 / 1028)


def test_firn_that_could_be_a_bed_is_refused(deck, refusal):
    assert "may be firn" in refusal("check", deck, sets=given(thickness="H", surface="S + 15"))


@pytest.mark.parametrize(
    ("thickness", "surface"),
    [
        (400, "43.2 + (x > 70e3 ? 10 : 0)"),
        (400, "43.2 + 1.2 * sin(x / 7e3)"),
        ("H", "S + max(x - 80e3, 0) / 2e3"),
        ("H", "S + (x < 67e3 ? 10 : 0)"),
    ],
)
def test_firn_on_part_of_a_shelf_is_refused(deck, refusal, thickness, surface):
    sets = given(thickness=thickness, surface=surface)
    assert "may be firn" in refusal("check", deck, sets=sets)


def test_firn_on_part_of_a_shelf_without_friction_is_taken_off(shelf):
    shelf.write_text(shelf.read_text().replace("bed: -2000", 'surface: "43.2 + 10 * (x > 70e3)"'))
    assert geometry(shelf)["base"] == pytest.approx(-400 * 917 / 1028)


@pytest.mark.parametrize("ranks", [1, 3])
def test_ice_rise_without_a_bed_is_grounded_with_its_fringe(deck, ranks):
    rise = "43.19 + 90 * exp(-((x - 50e3)^2 + (y - 10e3)^2) / 6e3^2)"
    sets = given(thickness=400, surface=rise) | {"mesh.refine": 2}
    grounded = geometry(deck, sets, ranks)["ocean_levelset"] > 0
    radius = np.hypot(read("out.nc", "x") - 50e3, read("out.nc", "y") - 10e3)
    assert np.array_equal(grounded, 90 * np.exp(-((radius / 6e3) ** 2)) > 1)
    sets["geometry.surface"] += " + max(x - 90e3, 0) / 1e3"
    assert "at 136 vertices" in icestream("check", deck, sets=sets, ranks=ranks, status=2).stderr


def test_surface_of_ice_on_land_is_used_as_it_is(deck):
    found = geometry(deck, given(bed=100, thickness=300, surface="410 - x / 5e3"))
    assert found["surface"] == pytest.approx(410 - read("out.nc", "x") / 5e3)


@pytest.mark.parametrize("more", [{"surface": "S + 200"}, {"base": -2030}])
def test_geometry_that_contradicts_itself_is_refused(deck, refusal, more):
    sets = given(bed="B", thickness="H", **more)
    assert "the geometry contradicts itself" in refusal("check", deck, sets=sets)


FRONT_SPEED = 300 + 1e5 * (917 * 9.81 * 400 * (1 - 917 / 1028) / (4 * 1.9e8)) ** 3 * 31556926


def fastest(source, sets=None, output="out.nc"):
    icestream("run", source, "-o", output, sets=sets)
    return read(output, "vx").max()


@pytest.mark.parametrize("time", [{}, {"time.end": 1e-3}], ids=["solve", "time"])
def test_level_set_leaves_the_front_at_the_edge_of_the_mesh(shelf, time):
    shelf.write_text(shelf.read_text().replace("  east: {type: front}\n", ""))
    right = pytest.approx(FRONT_SPEED, rel=1e-4)
    assert fastest(shelf, given(ice_levelset=-1) | time, "first.nc") == right
    assert fastest("first.nc", output="second.nc") == right
    assert fastest("second.nc", {"mesh.refine": 1}) == right
    assert fastest(shelf, given(ice_levelset=-1, front="levelset") | time) == pytest.approx(300)


def test_level_set_of_a_model_keeps_issms_rule():
    fields = in_balance(400 + 0 * X, -2000) | {"bed": -2000, "ice_levelset": -1}
    sets = {"boundaries.west": "{type: velocity, vx: 300, vy: 0}"}
    sets |= {f"boundaries.{side}.type": "free_slip" for side in ["south", "north"]}
    assert fastest(stored(fields), sets) == pytest.approx(FRONT_SPEED)
    assert fastest(stored(fields, MODEL), sets, "first.nc") == pytest.approx(300)
    assert fastest("first.nc", given(ice_levelset="2 * ice_levelset")) == pytest.approx(300)
    assert fastest("first.nc", given(ice_levelset=-1)) == pytest.approx(FRONT_SPEED)
