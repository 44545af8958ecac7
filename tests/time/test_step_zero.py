"""A single solve is step 0 of a run in time."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from evolving import STREAM
from support import icestream, read, relative_difference, velocity

SINGLE = (
    STREAM.split("forcing:")[0] + "boundaries:" + STREAM.split("boundaries:")[1].split("time:")[0]
)
STRAIN_RATE = (917 * 9.81 * (1 - 917 / 1028) * 400 / (4 * 1.9e8)) ** 3 * 31556926  # of a shelf


def first_step(path):
    with h5py.File(path) as file:
        return np.column_stack([file["vx"][0], file["vy"][0]]), file["is_ice"][0]


@pytest.mark.parametrize(
    "sets",
    [
        {},
        {"geometry.thickness": "x < 70e3 ? 700 - 0.004 * x : 0.05"},
        {"geometry.thickness": "x > 70e3 && x < 82e3 ? 0.01 : 700 - 0.004 * x"},
        {"geometry.ice_levelset": "x - 81e3"},
        {"geometry.ice_levelset": "7e3 - abs(x - 80e3)"},
        {"boundaries.west.thickness": 900, "friction.coefficient": "3000 * thickness"},
        {"fixed.thickness": "x > 90e3 ? 100 : nan"},
    ],
    ids=str,
)
def test_same_velocity_and_mask(backend, sets):
    Path("deck.yaml").write_text(SINGLE)
    icestream("run", "deck.yaml", "--backend", backend, "-o", "once.nc", sets=sets)
    icestream("run", "deck.yaml", "--backend", backend, "-o", "run.nc", sets=sets | {"time.end": 0})
    stepped, mask = first_step("run.nc")
    assert relative_difference(velocity("once.nc"), stepped) < 1e-7
    assert np.array_equal(np.ravel(read("once.nc", "is_ice")), mask)


def test_a_thin_fringe_lies_still_and_holds_nothing_back(shelf):
    icestream("run", shelf, "-o", "out.nc", sets={"geometry.thickness": "x <= 60e3 ? 400 : 0.05"})
    x, vx = read("out.nc", "x"), read("out.nc", "vx")
    assert not vx[x > 63e3].any()
    assert relative_difference(vx[x < 50e3], 300 + STRAIN_RATE * x[x < 50e3]) < 1e-3


def test_a_fixed_thickness_is_in_the_result(shelf):
    inlet = {"boundaries.west.thickness": 500}
    icestream("run", shelf, "-o", "out.nc", sets=inlet)
    assert np.all(read("out.nc", "thickness") == 400)
    icestream("run", shelf, "-o", "out.nc", sets=inlet | {"boundaries.west.pins": "on"})
    x = read("out.nc", "x")
    assert np.array_equal(read("out.nc", "thickness"), np.where(x == 0, 500, 400))
    assert np.allclose(read("out.nc", "base"), -917 / 1028 * read("out.nc", "thickness"))


def test_ice_that_is_all_too_thin_to_flow_is_refused(shelf, refusal):
    message = refusal("run", shelf, sets={"geometry.thickness": 0.04})
    assert "at most 0.04 m thick" in message


def test_a_tank_of_syrup_thins_in_time(shelf):
    """Between walls a linear shelf thins as H / (1 + rate * t), away from its inflow."""
    sets = {
        "mesh.rectangle": {"x": [0, 1], "y": [0, 0.2], "spacing": 0.02},
        "geometry": {"bed": -0.02, "thickness": 0.004},
        "rheology": {"glen_exponent": 1, "hardness": "1e7 Pa s"},
        "boundaries.west.vx": 0,
        "time": {"end": 0.1, "max_step": 0.001},
    }
    icestream("run", shelf, "-o", "out.nc", sets=sets)
    rate = 917 * (1 - 917 / 1028) * 9.81 * 0.004 / 4e7 * 31556926
    assert (
        relative_difference(read("out.nc", "thickness"), np.full(561, 0.004 / (1 + rate * 0.1)))
        < 2e-3
    )


@pytest.mark.parametrize("end", [{"boundaries.west.thickness": 900}, {"time.end": 5}], ids=str)
def test_a_grounding_line_that_stayed_stays_when_the_result_is_the_mesh(end):
    Path("deck.yaml").write_text(SINGLE)
    sets = end | {"grounding_line.moves": "off"}
    icestream("run", "deck.yaml", "-o", "first.nc", sets=sets)
    assert icestream("run", "first.nc", "-o", "again.nc").stderr == ""
    assert relative_difference(velocity("again.nc"), velocity("first.nc")) < 1e-6


def test_a_checkpoint_in_which_thin_ice_flows_brings_it_to_rest(shelf, method):
    """Version 0.1.0 wrote such checkpoints."""
    sets = {"geometry.thickness": "x <= 60e3 ? 400 : 0.05", "solver.method": method}
    stop = {"checkpoint.wall_limit": "1e-3 s"}
    icestream("run", shelf, "-o", "out.nc", sets=sets | stop, status=75)
    with h5py.File("out.checkpoint.nc", "r+") as file:
        for name in {"velocity_x", "next_x", "before_x"} & set(file["restart"]):
            file["restart"][name][...] += 1e-5 * (file["x"][...] > 63e3)
    icestream("run", shelf, "-o", "out.nc", "--restart", "out.checkpoint.nc", sets=sets)
    assert not read("out.nc", "vx")[read("out.nc", "x") > 63e3].any()
