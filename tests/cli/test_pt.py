"""The pseudo-transient method: how few sweeps it needs."""

from support import QUICKSTART, attribute, icestream


def sweeps(source, sets):
    icestream("run", source, "-o", "out.nc", sets={"solver.method": "pt"} | sets)
    return attribute("out.nc", "iterations")


def test_sweeps_grow_only_as_the_spacing_falls():
    assert sweeps(QUICKSTART, {"mesh.rectangle.spacing": "4 km"}) <= 600
    assert sweeps(QUICKSTART, {"mesh.rectangle.spacing": "2 km"}) <= 1200


def test_looking_ahead_damps_the_chatter_of_ice_that_hardly_strains(shelf):
    """A long, flat strip takes about 2,600 sweeps, and 3,500 or more without."""
    sets = {
        "mesh.rectangle": "{x: [0, 100 km], y: [0, 1 km], spacing: 500}",
        "geometry.bed": 0,
        "rheology": {"glen_exponent": 5, "hardness": 8e6},
        "friction": {"law": "weertman", "exponent": 3, "coefficient": 1e5},
    }
    assert sweeps(shelf, sets) <= 3050
