"""How long the edges of a mesh should be, on a grid that covers its outline."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import h5py
import numpy as np

from ..arrays import Reals
from ..errors import BadInput, SystemFault
from .outline import Outline

GROWTH = 0.25  # the most that the size changes, for each metre along x or y
MOST_GRID_POINTS = 1e6


class Sizes:
    """`values` has a row for each of `x`, and a column for each of `y`. All are in metres."""

    def __init__(self, outline: Outline, coarsest: float, finest: float) -> None:
        low, extent = outline.points.min(axis=0), np.ptp(outline.points, axis=0)
        self.coarsest, self.finest = coarsest, finest
        detail = min(finest, float(np.median(outline.lengths)))
        self.spacing = max(detail / 2, float(np.sqrt(extent.prod() / MOST_GRID_POINTS)))
        self.x, self.y = (
            start + self.spacing * np.arange(-1, length // self.spacing + 3)
            for start, length in zip(low, extent, strict=True)
        )
        self.values = np.full((len(self.x), len(self.y)), coarsest)

    def follow_raster(self, magnitude: Reals, limits: tuple[float, float]) -> None:
        """From the coarsest at the lower limit to the finest at the upper, as a power law."""
        share = np.log(magnitude.clip(*limits) / limits[0]) / np.log(limits[1] / limits[0])
        self.values = self.coarsest * (self.finest / self.coarsest) ** share

    def follow_outline(self, outline: Outline) -> None:
        """Every point of the outline is kept, so short segments need small triangles by them."""
        nearest = np.rint((outline.points - [self.x[0], self.y[0]]) / self.spacing).astype(int)
        np.minimum.at(self.values, tuple(nearest.T), np.maximum(outline.lengths, self.spacing / 2))

    def limit_growth(self) -> None:
        for _ in range(4):  # once in each direction
            allowance = GROWTH * self.spacing * np.arange(self.values.shape[1])
            self.values = np.rot90(np.minimum.accumulate(self.values - allowance, 1) + allowance)

    def triangles_within(self, outline: Outline) -> float:
        """Roughly."""
        return float(outline.area() * np.mean(4 / np.sqrt(3) / self.values**2))


def sample_magnitude(raster: Path, variables: list[str], sizes: Sizes, folder: Path) -> Reals:
    """Has icestream read the raster, so that it means here what it means in a deck."""
    folders = [str(Path(sys.argv[0]).parent), sysconfig.get_path("scripts"), *os.get_exec_path()]
    if not (program := shutil.which("icestream", path=os.pathsep.join(folders))):
        raise SystemFault("icestream is needed to read the raster; put it on PATH")
    source = {"units": "1", "fill": 0}
    rectangle = {"x": [sizes.x[0], sizes.x[-1]], "y": [sizes.y[0], sizes.y[-1]]}
    deck = {
        "mesh": {"rectangle": {**rectangle, "spacing": sizes.spacing * (1 + 1e-7)}},
        "define": {f"v{i}": {**source, "variable": name} for i, name in enumerate(variables)},
        "fixed": {"vx": "hypot(v0, v1)" if len(variables) == 2 else "abs(v0)", "vy": 0},
        "geometry": {"bed": -1000, "thickness": 100},  # any valid ice will do
        "rheology": {"hardness": 1e8},
    }
    (folder / "sample.yaml").write_text(json.dumps(deck, ensure_ascii=False), encoding="utf-8")
    words = [os.path.abspath(program), "convert", "sample.yaml", "sample.nc"]
    for i in range(len(variables)):  # YAML cannot hold every path
        words += ["--set", f"define.v{i}.file={raster.absolute()}"]
    done = subprocess.run(words, cwd=folder, capture_output=True, errors="replace", check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("error: ")[2]
        raise BadInput(cause) if done.returncode == BadInput.status else SystemFault(cause)
    with h5py.File(folder / "sample.nc") as file:
        return np.asarray(file["fixed_vx"]).reshape(len(sizes.y), len(sizes.x)).T
