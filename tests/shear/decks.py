"""Ice that shears, for the tests in this folder."""

from pathlib import Path

import numpy as np
from support import ROOT, icestream, read

YEAR, WEIGHT = 31556926, 910 * 9.81  # [s], and of ice [Pa/m]
ON = {"rheology.vertical_shear": "on"}
VALLEY = ROOT / "inputs" / "valley.yaml"
LEVELS = [f"{level}_v{axis}" for level in ("surface", "basal") for axis in "xy"]

# Nothing holds it but its bed, which is left for a test to choose.
SLAB = """\
mesh: {rectangle: {x: [0, 20 km], y: [0, 10 km], spacing: 2 km}}
constants: {ice_density: 910, gravity: 9.81}
geometry: {bed: 1000 - 0.01 * x, thickness: 1000}
rheology: {hardness: (1e-16 / year)^(-1 / 3), vertical_shear: on}
boundaries:
  west: &free_in_x {type: velocity, vy: 0}
  east: *free_in_x
  south: *free_in_x
  north: *free_in_x
"""

# Frozen upstream, then sliding, and then afloat.
OUTLET = """\
mesh: {rectangle: {x: [0, 100 km], y: [0, 30 km], spacing: 2.5 km}}
geometry:
  bed: 200 - 0.009 * x + 80 * cos(y / 5000) * sin(x / 7000)
  thickness: 1400 - 0.011 * x
rheology: {hardness: 1.4e8, vertical_shear: on, shear_enhancement: 2 + y / 3e4}
friction: {law: weertman, coefficient: 1.2e7 - 100 * x, frozen: x + y < 31e3}
boundaries:
  west: {type: free_slip}
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}
solver: {tile_size: 32}
"""


def solve(deck, sets=None, *arguments, output="out.nc", **options):
    Path("deck.yaml").write_text(deck)
    return icestream("run", "deck.yaml", "-o", output, *arguments, sets=sets, **options)


def velocity_at(level, path="out.nc"):
    """At the `surface`, or `basal`."""
    return np.column_stack([read(path, f"{level}_v{axis}") for axis in "xy"])
