"""A mesh from a mask takes its values from the mask's cells."""

import numpy as np
import pytest
from data.fjord import FRONT, SEA_BED, THICKNESS, WALL, X, Y, convert, maps, write_fjord, write_map
from data.grids import source, write_raster
from evolving import Run
from support import icestream, read

GRIDS = {
    "same": (X, Y),
    "finer": (np.arange(-125, 20200, 250.0), np.arange(-7625, 7700, 250.0)),
    "shifted": (X - 300, Y + 300),
    "on the outline": (X - 500, Y + 500),
    "coarser": (np.arange(-1000, 23000, 2e3), np.arange(-8000, 9000, 2e3)),
    "three times coarser": (np.arange(-1000, 23000, 3e3), np.arange(-10000, 9000, 3e3)),
}


def assert_is_all_shelf(path):
    assert np.all(read(path, "thickness") == THICKNESS)
    assert np.all(read(path, "bed") == SEA_BED)


@pytest.mark.parametrize("refine", [0, 2])
@pytest.mark.parametrize("grid", GRIDS)
def test_rock_and_sea_stay_out_of_the_ice(grid, refine):
    write_fjord(*GRIDS[grid])
    assert_is_all_shelf(convert({"mesh.refine": refine}))


@pytest.mark.parametrize("grid", ["same", "finer"])
@pytest.mark.parametrize("spacing", [2000, 3000])
def test_nor_do_they_enter_wider_cells(grid, spacing):
    write_fjord(*GRIDS[grid])
    assert_is_all_shelf(convert({"mesh.raster.spacing": spacing, "mesh.refine": 1}))


@pytest.mark.parametrize("grid", ["same", "shifted", "coarser"])
@pytest.mark.parametrize("interpolate", ["bilinear", "nearest"])
def test_gaps_outside_the_mask_need_no_fill(grid, interpolate):
    x, y = GRIDS[grid]
    write_fjord()
    write_map("H", np.where(maps(x, y)["ice"], THICKNESS, np.nan), x, y)
    assert_is_all_shelf(convert({"define.H.interpolate": interpolate, "mesh.refine": 1}))


def test_a_gap_inside_it_is_refused(refusal):
    deck, thickness = write_fjord(), maps()["H"].astype(float)
    thickness[Y == 2500, X == 5000] = np.nan
    write_map("H", thickness)
    assert "has no data for 4 of the vertices" in refusal("check", deck)


def test_a_vertex_has_the_mean_of_its_cells():
    random = np.random.default_rng(5)
    thickness = random.uniform(100, 300, (len(Y), len(X))) * (random.random((len(Y), len(X))) < 0.6)
    write_fjord()
    write_map("H", thickness)
    sets = {"mesh.raster.mask": "H > 0"}
    x, y, found = (read(convert(sets), name) for name in ("x", "y", "thickness"))
    touches = (abs(y[:, None] - Y) < 501)[:, :, None] & (abs(x[:, None] - X) < 501)[:, None, :]
    cells = touches & (thickness > 0)
    np.testing.assert_allclose(found, (cells * thickness).sum((1, 2)) / cells.sum((1, 2)))


@pytest.mark.parametrize("grid", ["same", "shifted"])
def test_the_same_bits_on_any_ranks(grid):
    x, y = GRIDS[grid]
    write_fjord()
    write_map("H", np.random.default_rng(6).uniform(100, 300, (len(y), len(x))), x, y)
    one, many = (convert({"mesh.refine": 1}, to=f"{n}.nc", ranks=n) for n in (1, 3))
    for name in ("thickness", "fixed_vx"):
        assert np.array_equal(read(one, name), read(many, name), equal_nan=True)


@pytest.mark.parametrize("mask", ["H > 0", "H >= 0"])
def test_away_from_the_margin_a_raster_is_sampled_as_on_any_mesh(mask):
    x, y = GRIDS["finer"]
    write_fjord()
    noise = write_map("noise", np.random.default_rng(7).random((len(y), len(x))), x, y)
    convert({"mesh.raster.mask": mask, "mesh.refine": 1, "initial.vx": noise})
    convert({"initial.vx": noise}, "m.nc", "plain.nc")
    x, y = read("m.nc", "x"), read("m.nc", "y")
    inner = (x <= FRONT - 500) & (abs(y) <= WALL - 500) | (mask == "H >= 0")
    assert np.array_equal(read("m.nc", "vx")[inner], read("plain.nc", "vx")[inner])


def test_a_much_coarser_raster_stays_smooth():
    x, y = np.arange(-5e3, 26e3, 10e3), np.arange(-19e3, 22e3, 10e3)
    write_fjord()
    convert({"initial.vx": write_map("ramp", np.tile(y[:, None], len(x)), x, y)})
    of_cells = read("m.nc", "y").clip(500 - WALL, WALL - 500)
    np.testing.assert_allclose(read("m.nc", "vx"), of_cells, atol=1e-6)


def test_labels_are_those_of_the_ice():
    write_fjord()
    basins = maps()["ice"] * np.where(X < 6000, 3, 7)
    convert({"initial.vx": source(write_raster(basins, {"y": Y, "x": X}, kind="i1"))})
    np.testing.assert_allclose(read("m.nc", "vx"), np.where(read("m.nc", "x") < 6000, 3, 7))


def test_a_series_falls_on_all_of_the_ice():
    """Snow that grows from 1 to 3 m/yr, and is known only on the ice."""
    snow = np.where(maps()["ice"], 1, np.nan) * np.array([1.0, 3.0])[:, None, None]
    write_raster(snow, {"year": np.array([0.0, 10.0]), "y": Y, "x": X})
    sets = {"forcing.surface_mass_balance": source(), "time.end": 10, "boundaries.west.vx": 0}
    icestream("run", write_fjord(), "-o", "out.nc", sets=sets | {"fixed": "{vx: 0, vy: 0}"})
    volume = Run("out.nc").ice_volume[[0, -1]]
    np.testing.assert_allclose(volume / (2 * WALL * FRONT), [THICKNESS, THICKNESS + 20])
