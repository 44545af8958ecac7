"""The twin experiment of inputs/twin, in the folder of a test."""

import shutil

import numpy as np
from support import ROOT, icestream, read

COARSE = {"mesh.rectangle.spacing": "4 km"}
EXACT = {"inversion.vx": "vx", "inversion.vy": "vy"}


def make_truth(sets=COARSE):
    """Writes truth.nc."""
    for name in ("truth.yaml", "fit.yaml"):
        shutil.copy(ROOT / "inputs" / "twin" / name, name)
    icestream("run", "truth.yaml", sets=sets)


def fit(*arguments, output="fit.nc", **options):
    return icestream("run", "fit.yaml", "-o", output, *arguments, **options)


def log_error(name, where, path="fit.nc"):
    """The root mean square of the logarithm of a field over its true values."""
    return np.sqrt(np.mean(np.log(read(path, name) / read("truth.nc", name))[where] ** 2))


def grounded():
    return read("truth.nc", "ocean_levelset") > 0


def areas(path):
    """A third of each triangle at each vertex."""
    return np.bincount(read(path, "triangles").ravel(), np.repeat(read(path, "area") / 3, 3))
