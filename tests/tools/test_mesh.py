"""icestream-mesh: its meshes are read back by icestream, and measured."""

import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import boundary_length, icestream, read, shared_file, tool, write_mesh

pytestmark = pytest.mark.skipif(not shutil.which("gmsh"), reason="gmsh is not installed")

ORIGIN = np.array([-1.6e6, 5.2e6])


def box(west, east, south, north):
    """A closed ring, from km about a far origin to metres."""
    corners = [[west, south], [east, south], [east, north], [west, north], [west, south]]
    return (1e3 * np.array(corners) + ORIGIN).tolist()


def argus(*rings):
    head = "## Name:ring\n## Icon:0\n# Points Count  Value\n{} 1.\n# X pos Y pos\n"
    return "\n".join(head.format(len(r)) + "".join(f"{x} {y}\n" for x, y in r) for r in rings)


def geojson(*features):
    listed = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {"type": kind, "coordinates": at},
        }
        for name, kind, at in features
    ]
    return json.dumps({"type": "FeatureCollection", "features": listed})


def mesh(text, *options):
    """Returns the corners of the triangles [km], and the length of each boundary [km]."""
    Path("my outline").write_text(text, encoding="utf-8")
    tool("mesh", "my outline", *options)
    sets = {"geometry": "{bed: -2000, thickness: 400}", "rheology.hardness": 1e8}
    icestream("convert", "my outline.msh", "mesh.nc", sets=sets | {"fixed": "{vx: 0, vy: 0}"})
    points = (np.column_stack([read("mesh.nc", "x"), read("mesh.nc", "y")]) - ORIGIN) / 1e3
    with h5py.File("mesh.nc") as file:
        lengths = {name: boundary_length("mesh.nc", name) / 1e3 for name in file["boundaries"]}
    return points[read("mesh.nc", "triangles")], lengths


def areas(corners):
    return abs(np.linalg.det(corners[:, 1:] - corners[:, :1])) / 2


def sides(corners):
    return np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)


OUTER, HOLE, ISLAND = box(0, 40, 0, 20), box(10, 20, 5, 15), box(13, 17, 8, 12)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + argus(HOLE, OUTER[::-1], ISLAND[:-1]).replace("\n", "\r\n"),
        geojson((None, "MultiPolygon", [[OUTER, HOLE[::-1]], [ISLAND]])),
    ],
    ids=["argus", "geojson"],
)
def test_holes_and_islands(text):
    corners, lengths = mesh(text, "--size", "1km")
    assert areas(corners).sum() == pytest.approx(800 - 100 + 16)
    assert lengths == pytest.approx({"outline": 120 + 16, "holes": 40})
    assert np.median(sides(corners)) == pytest.approx(1, rel=0.1)


@pytest.mark.parametrize(
    ("polygons", "area", "boundaries"),
    [
        ([[OUTER], [HOLE]], 800, {"0": 120}),
        ([[HOLE[::-1], ISLAND], [OUTER]], 800, {"1": 120}),
        ([[OUTER, ISLAND], [HOLE]], 800, {"0": 120}),
        ([[OUTER, ISLAND], [HOLE, box(12, 18, 7, 13)]], 800 - 16, {"0": 120, "holes": 16}),
        ([[OUTER, HOLE], [ISLAND], [box(14, 16, 9, 11)]], 716, {"0": 120, "holes": 40, "1": 16}),
    ],
    ids=["inside", "with a hole", "over a hole", "holes that overlap", "on an island"],
)
def test_a_polygon_within_another_is_ice(polygons, area, boundaries):
    text = geojson(*[(str(index), "Polygon", rings) for index, rings in enumerate(polygons)])
    corners, lengths = mesh(text, "--size", "2km")
    assert areas(corners).sum() == pytest.approx(area)
    assert lengths == pytest.approx(boundaries)


def test_adjoining_polygons_become_one():
    """An ice rise fills the hole of the shelf, and the basin beside it runs the other way."""
    rise = box(45, 50, 5, 10)
    text = geojson(
        ("basin", "Polygon", [OUTER[::-1]]),
        ("shelf", "Polygon", [box(40, 60, 0, 20), rise]),
        ("rise", "Polygon", [rise]),
    )
    corners, lengths = mesh(text.replace('"name"', '"NAME"'), "--size", "2km")
    assert areas(corners).sum() == pytest.approx(1200)
    assert lengths == pytest.approx({"basin": 100, "shelf": 60})


def test_rings_may_meet_at_corners():
    """As those that are traced around the cells of a mask do. The last ring meets itself."""
    wedge = [OUTER[0], box(4, 0, 1, 0)[0], box(1, 0, 4, 0)[0]]
    bow = box(0, 5, 30, 35)[:3] + box(5, 10, 35, 40)[1:4] + box(0, 5, 30, 35)[2:]
    parts = [[OUTER, HOLE, box(20, 25, 15, 18), wedge], [box(40, 50, 20, 30)], [bow]]
    corners, _ = mesh(geojson((None, "MultiPolygon", parts)), "--size", "2km")
    assert areas(corners).sum() == pytest.approx(800 - 100 - 15 - 7.5 + 100 + 50)


def test_lines_are_joined_and_their_names_stay_text():
    name = 'côte"); Abort; $x'
    parts = [(name, OUTER[:2]), (None, OUTER[2:4]), ("a", OUTER[2:0:-1]), ("a", OUTER[3:])]
    corners, lengths = mesh(geojson(*[(n, "LineString", at) for n, at in parts]), "--size", 4e3)
    assert areas(corners).sum() == pytest.approx(800)
    assert lengths == pytest.approx({name.replace('"', "_"): 40, "2": 40, "a": 40})


def test_sizes_follow_a_raster():
    """The speed is 1000 m/yr in the north-east and 10 elsewhere, but for a gap; y descends."""
    x, y = np.arange(-5, 45, 0.5), np.arange(25, -5, -0.5)
    speed = np.where((x > 30) & (y[:, None] > 10), 1000.0, 10)
    speed[:, :20] = np.nan
    axes = {"x": 1e3 * x + ORIGIN[0], "y": 1e3 * y + ORIGIN[1]}
    write_mesh("a: 'é'.h5", axes | {"U": 0.6 * speed, "V": -0.8 * speed})
    grading = ["--raster", "a: 'é'.h5", "--variable", "U", "V", "--finest", "400 m"]
    corners, _ = mesh(argus(OUTER), "--size", "2km", *grading)
    (x, y), size = corners.mean(axis=1).T, sides(corners).mean(axis=1)
    assert np.median(size[(x > 31) & (y > 11)]) == pytest.approx(0.4, rel=0.1)
    assert np.median(size[x < 20]) == pytest.approx(2, rel=0.15)
    assert (areas(corners) / sides(corners).max(axis=1) ** 2).min() > 0.15  # equilateral: 0.43

    grading[3] = "absent"
    assert "absent" in tool("mesh", "my outline", "--size", "2km", *grading, status=2).stderr


def test_a_finely_drawn_outline_leaves_the_middle_coarse():
    angle = np.linspace(0, 2 * np.pi, 600)
    circle = 20e3 * np.column_stack([np.cos(angle), np.sin(angle)]) + ORIGIN
    corners, _ = mesh(argus(circle.tolist()), "--size", "2km")
    middle = np.linalg.norm(corners.mean(axis=1), axis=1) < 8
    assert np.median(sides(corners[middle])) == pytest.approx(2, rel=0.15)
    assert (areas(corners) / sides(corners).max(axis=1) ** 2).min() > 0.15


def test_pine_island_loads():
    text = shared_file("cases/data/Pig.exp").read_text()
    x, y = np.loadtxt(text.splitlines()[5:]).T / 1e3
    corners, _ = mesh(text, "--size", "5km")
    assert areas(corners).sum() == pytest.approx(abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2)


BAD_OUTLINES = {
    "claims 5 points": argus(OUTER).rsplit("\n", 2)[0],
    "bad:6: a point is expected": argus(OUTER).replace(".0 ", ",0 "),
    "crosses or touches": argus(OUTER, box(30, 50, 5, 15)),
    "touches itself": geojson(*[("", "Polygon", [ring]) for ring in (OUTER, HOLE, HOLE)]),
    "outside its polygon": geojson(("", "Polygon", [HOLE, OUTER])),
    "outline crosses": argus(OUTER, [OUTER[0], HOLE[0], OUTER[1], box(20, 0, -5, 0)[0]]),
    "degrees or km": argus([[-1700, -300], [-1500, -300], [-1500, -100]]),
    "fewer than three corners": argus(OUTER[:2]),
    "close the outline": geojson(("", "LineString", OUTER[:4])),
    "in degrees": geojson(("", "Polygon", [[[-101, -75], [-100, -75], [-100, -74]]])),
    "feature 2": geojson(("", "Polygon", [OUTER]), ("", "Polygon", [1, 2])),
    "not JSON": geojson(("", "Polygon", [OUTER]))[:-9],
    "no lines or polygons": geojson(("", "Point", [1, 2])),
    "a bare size is in metres": argus(box(0, 4e3, 0, 4e3)),
}


def test_only_a_mesh_is_replaced():
    Path("a.exp").write_text(argus(OUTER))
    for _ in range(2):
        tool("mesh", "a.exp", "--size", "10km")
    before = Path(write_mesh("result.nc", {"x": [1]})).read_bytes()
    done = tool("mesh", "a.exp", "--size", "10km", "-o", "result.nc", status=2)
    assert "not a Gmsh mesh" in done.stderr
    assert Path("result.nc").read_bytes() == before


def test_a_file_named_as_json_is_judged_as_json():
    Path("a.geojson").write_text("// a remark\n" + geojson(("", "Polygon", [OUTER])))
    assert (
        "a.geojson:1: this is not JSON" in tool("mesh", "a.geojson", "--size", 500, status=2).stderr
    )


@pytest.mark.parametrize("cause", BAD_OUTLINES)
def test_bad_outlines_are_refused_in_one_line(cause):
    Path("bad").write_text(BAD_OUTLINES[cause])
    refusal = tool("mesh", "bad", "--size", 500, status=2).stderr
    assert cause in refusal and refusal.count("\n") == 1
    assert list(Path().iterdir()) == [Path("bad")]
