"""Where a mesh from a mask ends against land, the ice is held and does not calve."""

from pathlib import Path

import numpy as np
import pytest
from data.fjord import (
    DECK,
    FRONT,
    ROCK,
    SEA_BED,
    WALL,
    X,
    Y,
    convert,
    maps,
    middles,
    write_fjord,
    write_map,
)
from data.grids import source, write_raster
from evolving import Run, uniform_series
from support import attribute, icestream, read, velocity

ALONG = [250, *np.arange(1000, FRONT, 1000)]
SOUTH, NORTH = ([(x, y) for x in ALONG] for y in (-WALL, WALL))
WALLS = sorted(SOUTH + NORTH)
BY_HAND = {
    "boundaries.walls": f"{{where: abs(y) >= {WALL}, type: velocity, vx: 0, vy: 0}}",
    "boundaries.inflow": "{where: x == 0, type: velocity, vx: 100, vy: 0}",
}


@pytest.fixture(autouse=True)
def deck(empty_folder):
    return write_fjord()


def land(sets=None, **options):
    return middles(convert(sets, **options), "land_margin")


def solve(deck, sets=None, to="out.nc", ranks=1):
    icestream("run", deck, "-o", to, sets=sets, ranks=ranks)
    return velocity(to)


def test_rock_holds_a_shelf_as_a_condition_would(deck):
    held = solve(deck)
    assert middles("out.nc", "land_margin") == WALLS
    assert np.array_equal(held, solve(deck, BY_HAND))
    assert np.array_equal(held, solve(deck, ranks=3))
    x, y = read("out.nc", "x"), read("out.nc", "y")
    assert np.all(held[(abs(y) == WALL) & (x > 0)] == 0)
    assert np.all(held[(abs(y) < WALL) & (x == FRONT), 0] > 0)
    np.testing.assert_allclose(held[x == 0, 0], 100)


def test_check_shows_it(deck):
    done = icestream("check", deck)
    assert f"Boundary land_margin: {len(WALLS)} edges, no slip by default" in done.stdout
    assert done.stderr == ""


@pytest.mark.parametrize(
    "geometry",
    [
        f"{{bed: {source('b.nc')}, thickness: H}}",
        "{bed: 2 * b - b, thickness: H}",
        f'{{bed: "abs(y) > {WALL + 100} ? 0 : {SEA_BED}", thickness: H}}',
        "{bed: s - H, thickness: H}",
        "{surface: s, bed: surface - thickness, thickness: H}",
        "{surface: s, thickness: H}",
        "{base: s - H, thickness: H}",
        "{surface: s, bed: b}",
        f"{{bed: b - {ROCK + 50}, sea_level: -50, thickness: H}}",
    ],
)
def test_the_ground_may_be_given_in_any_way(deck, geometry):
    Path(deck).write_text(DECK.replace("{bed: b, thickness: H}", geometry))
    assert land() == WALLS


@pytest.mark.parametrize("sets", [{"geometry.bed": -600}, {"geometry.sea_level": ROCK + 1}])
def test_without_land_there_is_no_trace_of_it(deck, sets):
    assert "land_margin" not in icestream("check", deck, sets=sets).stdout
    assert "land_margin" not in attribute(convert(sets), "deck")


def test_a_cliff_on_the_shore_is_a_front():
    write_map("b", np.where(X > FRONT, -20, 30) * np.ones((len(Y), 1)))
    assert land() == WALLS


@pytest.mark.parametrize(
    ("x", "y"), [(X - 300, Y + 300), (np.arange(-1e3, 23e3, 2e3), np.arange(-8e3, 9e3, 2e3))]
)
def test_a_bed_on_another_grid(x, y):
    write_map("b", np.where(abs(y[:, None]) > WALL, 10, SEA_BED) * np.ones(len(x)), x, y)
    assert land() == WALLS


@pytest.mark.parametrize("sets", [{"mesh.refine": 2}, {"mesh.raster.spacing": 2000}])
def test_on_finer_and_coarser_meshes(sets):
    found = land(sets)
    front = read("m.nc", "x").max()
    assert found == [(x, y) for x, y in middles("m.nc", "margin") if x < front]


@pytest.mark.parametrize("sets", [{}, {"define.b.fill": 0}, {"define.b.fill": "nearest"}])
def test_without_data_beyond_the_bed_under_the_ice_decides(sets):
    write_map("b", np.where(maps()["ice"], 5200 - X, np.nan))
    assert land(sets) == [(x, y) for x, y in WALLS if x < 5200]


def test_so_it_does_for_a_bed_that_is_stored_on_the_mesh():
    convert({"geometry.bed": "5200 - x"}, to="stored.nc")
    assert land({"geometry.bed": "{file: stored.nc}"}) == [(x, y) for x, y in WALLS if x < 5200]


def test_at_the_limits_only_land_outside_the_mask_holds():
    """The north limit runs along the rock, the south one through ice, and the data end at west."""
    sets = {"mesh.raster.y": "[-1500, 2500]", "geometry.bed": 50, "boundaries.west.type": "front"}
    assert land(sets) == sorted(middles("m.nc", "north") + middles("m.nc", "margin"))
    assert land(sets | {"boundaries.north.type": "free_slip"}) == middles("m.nc", "margin")


def test_a_glacier_on_land_keeps_its_ice(deck):
    write_map("H", np.where((np.hypot(X - 9e3, Y[:, None]) < 4200), 150, 0))
    Path(deck).write_text(Path(deck).read_text().split("boundaries")[0])
    sets = {"mesh.raster.mask": "H > 0", "geometry.bed": "2000 - 0.05 * x", "time.end": 5}
    assert solve(deck, sets)[:, 0].max() > 1
    volume = Run("out.nc").ice_volume
    assert volume[0] == pytest.approx(150e6 * (np.hypot(X - 9e3, Y[:, None]) < 4200).sum())
    assert volume[-1] == pytest.approx(volume[0], rel=1e-12)


OVERRIDES = {
    "none": ({}, WALLS),
    "margin": ({"boundaries.margin.type": "front"}, []),
    "where": ({"boundaries.smooth": f"{{where: y == {WALL}, type: free_slip}}"}, SOUTH),
    "itself": ({"boundaries.land_margin.type": "free_slip"}, WALLS),
}


@pytest.mark.parametrize("case", OVERRIDES)
def test_it_yields_to_the_deck_also_from_a_file(deck, case):
    sets, left = OVERRIDES[case]
    assert land(sets) == left
    x, y, fixed = (read("m.nc", name) for name in ("x", "y", "fixed_vx"))
    held = [] if case == "itself" else sorted({y for _, y in left})
    assert np.array_equal(np.isnan(fixed), (x > 0) & ~np.isin(y, held))

    direct = solve(deck, sets)
    solve(deck, to="result.nc")
    for mesh in (convert(to="mesh.nc"), "result.nc"):
        assert land(sets, deck=mesh) == left
        assert np.array_equal(read("m.nc", "fixed_vx"), fixed, equal_nan=True)
        np.testing.assert_allclose(solve(mesh, sets), direct, atol=1e-3 * abs(direct).max())


def test_it_yields_to_fixed_velocities():
    convert({"fixed.vx": '"y > 0 && x > 0 ? 7 : nan"', "fixed.vy": 0})
    x, y, fixed = (read("m.nc", name) for name in ("x", "y", "fixed_vx"))
    np.testing.assert_allclose(fixed[(y == WALL) & (x > 0)], 7)
    assert np.all(fixed[(y == -WALL) & (x > 0)] == 0)


@pytest.mark.parametrize("form", ["uniform", "raster"])
def test_it_holds_while_another_boundary_changes(deck, form):
    speeds = np.array([100.0, 200.0])
    write_raster(speeds[:, None, None] + 0 * maps()["H"], {"year": speeds / 50 - 2, "y": Y, "x": X})
    inflow = source() if form == "raster" else uniform_series("u.nc", [0, 2], speeds)
    first = solve(deck, {"boundaries.west.vx": inflow, "time.end": 1}, to="first.nc")
    second = solve("first.nc", {"time.start": 1, "time.end": 2})
    x, y = read("out.nc", "x"), read("out.nc", "y")
    for found, speed in ((first, 150), (second, 200)):
        np.testing.assert_allclose(found[x == 0, 0], speed)
        assert np.all(found[(abs(y) == WALL) & (x > 0)] == 0)


def test_the_stored_deck_gives_the_same_run(deck):
    first = solve(deck, OVERRIDES["where"][0])
    Path("stored.yaml").write_text(attribute("out.nc", "deck"))
    assert np.array_equal(solve("stored.yaml", to="again.nc"), first)
