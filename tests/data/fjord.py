"""An ice shelf between rock walls, as rasters, for the tests of meshes from a mask."""

from pathlib import Path

import h5py
import numpy as np
from data.grids import source, write_raster
from support import icestream, read

# The shelf fills the cells from the west limit to x = FRONT, and between y = -WALL and WALL.
FRONT, WALL = 12500, 3000
X, Y = np.arange(0, 20001, 1e3), np.arange(-7500, 7501, 1e3)
THICKNESS, SEA_BED, ROCK = 300, -600, 250
FREEBOARD = THICKNESS * (1 - 917 / 1028)

DECK = f"""\
define:
  H: {source("H.nc")}
  b: {source("b.nc")}
  s: {source("s.nc")}
mesh.raster.mask: {source("ice.nc")}
geometry: {{bed: b, thickness: H}}
rheology.hardness: 1.9e8
friction.coefficient: 1e6
boundaries:
  west: {{type: velocity, vx: 100, vy: 0}}
"""


def maps(x=X, y=Y):
    is_rock = np.tile(abs(y[:, None]) > WALL, len(x))
    is_ice = ~is_rock & (x < FRONT)
    return {
        "ice": 1.0 * is_ice,
        "H": THICKNESS * is_ice,
        "b": np.where(is_rock, ROCK, SEA_BED),
        "s": np.where(is_rock, ROCK, FREEBOARD * is_ice),
    }


def write_map(name, values, x=X, y=Y):
    return source(write_raster(values, {"y": y, "x": x}, f"{name}.nc"))


def write_fjord(x=X, y=Y):
    """The mask is always on X and Y."""
    for name, values in maps(x, y).items():
        write_map(name, values, x, y)
    write_map("ice", maps()["ice"])
    Path("fjord.yaml").write_text(DECK)
    return "fjord.yaml"


def convert(sets=None, deck="fjord.yaml", to="m.nc", ranks=1):
    """Also checks that there is no warning."""
    assert icestream("convert", deck, to, sets=sets, ranks=ranks).stderr == ""
    return to


def middles(path, name):
    """The (x, y) of each edge of a boundary, sorted."""
    with h5py.File(path) as file:
        edges = (
            file["boundaries"][name][...] if name in file["boundaries"] else np.empty((0, 2), int)
        )
    return sorted(zip(*(read(path, axis)[edges].mean(axis=1) for axis in "xy"), strict=True))
