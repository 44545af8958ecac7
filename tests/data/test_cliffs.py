"""Where the sea is part of the mesh, a raster's ice keeps its cliff, its area and its volume."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from data.fjord import FRONT, THICKNESS, WALL, X, Y, convert, maps, write_fjord, write_map
from data.grids import source
from evolving import evolve_file
from support import icestream, read, velocity

LINES = np.arange(-20e3, 20001, 1e3)
IS_ICE = np.hypot(LINES[None, :] - 200, LINES[:, None] + 300) < 14e3
AREA, FREEBOARD = IS_ICE.sum() * 1e6, 300 * (1 - 917 / 1028)

DISC = f"""\
define:
  H: {source("H.nc")}
  s: {source("s.nc")}
  b: {source("b.nc")}
constants: {{ice_density: 917, water_density: 1028}}
rheology.hardness: 1.9e8
friction.coefficient: 1e6
fixed: {{vx: 0, vy: 0}}
"""


def square(west, spacing):
    limits = f"[{west}, {west + 36e3}]"
    return {"mesh.rectangle": f"{{x: {limits}, y: {limits}, spacing: {spacing}}}"}


CORNERS = {"mesh.raster.mask": "b < 0"}
MESHES = {
    "corners": CORNERS,
    "refined": CORNERS | {"mesh.refine": 2},
    "centres": square(-18e3, 1000),
    "offset": square(-17.7e3, 1000),
    "finer": square(-17.9e3, 300),
    "coarser": square(-17.7e3, 1800),
}
PLAIN = {"geometry.thickness": "H", "geometry.bed": "b"}
GEOMETRIES = {
    "raster": PLAIN | {"geometry.thickness": source("H.nc")},
    "expression": PLAIN | {"geometry.thickness": '"max(H, 0)"'},
    "gaps": PLAIN | {"geometry.thickness": source("gaps.nc", fill=0)},
    "surface and bed": {"geometry.surface": "s", "geometry.bed": "b"},
    "all three": PLAIN | {"geometry.surface": "s"},
    "no bed": {"geometry.thickness": "H", "geometry.surface": "s"},
    "surface and base": {"geometry.surface": "s", "geometry.base": "s - H"},
}


@pytest.fixture
def disc():
    """A floating disc, 300 m thick, which is held still."""
    write_map("H", 300 * IS_ICE, LINES, LINES)
    write_map("gaps", np.where(IS_ICE, 300, np.nan), LINES, LINES)
    write_map("s", FREEBOARD * IS_ICE, LINES, LINES)
    write_map("b", np.full(IS_ICE.shape, -600), LINES, LINES)
    Path("disc.yaml").write_text(DISC)
    return "disc.yaml"


def assert_is_the_disc(run, tolerance=0.01):
    assert run.floating_area == pytest.approx(AREA, rel=tolerance)
    assert run.ice_volume == pytest.approx(300 * run.floating_area, rel=1e-9)


@pytest.mark.parametrize("mesh", MESHES)
def test_a_shelf_keeps_its_area_and_its_thickness(disc, mesh):
    assert_is_the_disc(evolve_file(disc, MESHES[mesh] | PLAIN | {"time.end": 1}))


@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_however_its_geometry_is_given(disc, geometry):
    sets = MESHES["offset"] | GEOMETRIES[geometry]
    assert_is_the_disc(evolve_file(disc, sets | {"time.end": 1, "grounding_line.moves": "off"}))
    path = convert(sets, disc)
    has_ice = read(path, "thickness") > 0
    assert read(path, "surface") == pytest.approx(FREEBOARD * has_ice)
    assert read(path, "base") == pytest.approx((FREEBOARD - 300) * has_ice)


def test_on_a_mesh_file_that_has_the_bed(disc):
    convert(MESHES["offset"] | {"geometry.thickness": 100, "geometry.bed": -600}, disc)
    sets = {"mesh.file": "m.nc", "geometry.thickness": "H", "time.end": 1}
    assert_is_the_disc(evolve_file(disc, sets))


@pytest.mark.parametrize("mesh", ["corners", "finer", "coarser"])
def test_a_converted_mesh_carries_a_front_that_retreats_at_its_rate(disc, mesh):
    path = convert(MESHES[mesh] | PLAIN, disc)
    run = evolve_file(path, {"time.end": 10, "calving.rate": 200})
    radius = np.sqrt(run.floating_area / np.pi)
    assert radius[0] == pytest.approx(np.sqrt(AREA / np.pi), abs=70)
    assert radius[0] - radius[-1] == pytest.approx(2000, rel=0.1)


def test_ranks_do_not_matter(disc):
    sets = MESHES["offset"] | PLAIN | {"geometry.thickness": "H * (1 + x / 1e5)"}
    one, three = (convert(sets, disc, f"{ranks}.nc", ranks) for ranks in (1, 3))
    for name in ("ice_levelset", "thickness", "surface"):
        assert np.array_equal(read(one, name), read(three, name))


@pytest.mark.parametrize("sets", [{"geometry.ice_levelset": -1}, {"geometry.bed": 100}])
def test_a_given_level_set_or_land_leaves_the_interpolation(disc, sets):
    path = convert(CORNERS | PLAIN | sets, disc)
    assert set(read(path, "thickness")) == {0, 75, 150, 225, 300}
    with h5py.File(path) as file:
        assert ("ice_levelset" in file) == ("geometry.ice_levelset" in sets)


def test_start_from_brings_its_own_outline(disc):
    sets = MESHES["offset"] | PLAIN | {"time.end": 1}
    evolve_file(disc, sets | {"geometry.thickness": 300}, output="full.nc")
    run = evolve_file(disc, sets | {"start_from.file": "full.nc", "time.end": 2})
    assert run.floating_area == pytest.approx(36e3**2)


def test_a_shelf_still_reaches_its_walls():
    path = convert({"mesh.raster.mask": "b < 1e9", "mesh.refine": 1}, write_fjord())
    x, y, thickness, level = (read(path, name) for name in ("x", "y", "thickness", "ice_levelset"))
    behind = x < FRONT - 500
    assert np.all(level[behind] < 0)
    taper = np.interp(abs(y), [WALL - 500, WALL + 500], [THICKNESS, 0])
    assert thickness[behind] == pytest.approx(taper[behind])
    at_front = (x == FRONT) & (abs(y) < WALL)
    assert np.all(level[at_front] == 0)
    assert np.all(thickness[at_front] == THICKNESS)
    assert np.all(level[read(path, "bed") >= 0] < 0)
    assert np.all(thickness[x > FRONT + 500] == 0)


@pytest.mark.parametrize("spacing", [500, 400, 1200])
def test_a_grounded_cliff_flows_as_at_the_edge_of_a_mesh(spacing):
    write_map("H", THICKNESS * np.tile(X < FRONT, (len(Y), 1)))
    write_map("b", np.full(maps()["b"].shape, -150))
    Path("cliff.yaml").write_text(f"""\
geometry: {{thickness: {source("H.nc")}, bed: {source("b.nc")}}}
rheology.hardness: 1.9e8
friction.coefficient: 1e6
boundaries:
  west: {{type: velocity, vx: 0, vy: 0}}
  south: {{type: free_slip}}
  north: {{type: free_slip}}
""")

    def speed(east, **sets):
        sets["mesh.rectangle"] = f"{{x: [500, {east}], y: [0, 6000], spacing: {spacing}}}"
        icestream("run", "cliff.yaml", "-o", "out.nc", sets=sets)
        return velocity("out.nc")[read("out.nc", "x") == 6500, 0].mean()

    at_edge = speed(FRONT, **{"geometry.thickness": THICKNESS})
    assert at_edge > 10
    assert speed(FRONT + 6000) == pytest.approx(at_edge, rel=0.01)
