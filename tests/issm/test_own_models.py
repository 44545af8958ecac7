"""ISSM models that the tests write themselves."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, grid, icestream, outbin_records, read

YEAR = 31536000
MESH = grid(6, 3)
X = MESH["x"]
SHELF = {
    "mesh.domain_type": "Domain2Dhorizontal",
    "mesh.elementtype": "Tria",
    "flowequation.fe_SSA": "P1",
    "mesh.numberofvertices": X.size,
    "mesh.numberofelements": len(MESH["triangles"]),
    "mesh.x": X,
    "mesh.y": MESH["y"],
    "mesh.elements": MESH["triangles"] + 1,
    "geometry.bed": [-2000],
    "geometry.thickness": [400],
    "geometry.base": [-350],
    "geometry.surface": [50],
    "mask.ice_levelset": np.where(X < 100e3, -1, 0),
    "mask.ocean_levelset": [-1],
    "materials.rheology_B": [2e8],
    "materials.rheology_n": [3],
    "materials.rho_ice": 900.0,
    "materials.rho_water": 1000.0,
    "constants.g": 9.81,
    "constants.yts": float(YEAR),
    "friction.law": 2,
    "friction.C": [1000],
    "friction.Cmax": [0.5],
    "friction.m": [3],
    "stressbalance.spcvx": np.where(X == 0, 0, np.nan),
    "stressbalance.spcvy": [0],
    "groundingline.migration": "None",
    "groundingline.melt_interpolation": "SubelementMelt1",
    "transient.isgroundingline": 0,
    "masstransport.min_thickness": 1.0,
    "timestepping.start_time": 0.0,
}


def payload(value):
    if isinstance(value, str):
        return struct.pack("<ii", 4, len(value)) + value.encode()
    if isinstance(value, int | float):
        return struct.pack("<ii", 2, value) if type(value) is int else struct.pack("<id", 3, value)
    matrix = np.asarray(value, "<f8").reshape(len(value), -1)
    return struct.pack("<4i", 7, 1, *matrix.shape) + matrix.tobytes()


def model(changes=None):
    """The shelf, with other records, or without those that are None."""
    with Path("model.bin").open("wb") as file:
        for name, value in (SHELF | (changes or {}) | {"EOF": 1}).items():
            if value is not None:
                head = f"<i{len(name) + 3}sq"
                file.write(
                    struct.pack(head, len(name) + 3, b"md." + name.encode(), len(payload(value)))
                )
                file.write(payload(value))
    return "model.bin"


def series(first, last):
    return np.vstack([np.column_stack([first + 0 * X, last + 0 * X]), [0, 10 * YEAR]])


def test_model_is_used_as_stored_until_its_geometry_changes():
    icestream("convert", model(), "converted.nc")
    for source in ["model.bin", "converted.nc"]:
        for sets, surface in [
            ({"constants.ice_density": 900, "mesh.refine": 1}, 50),
            ({"geometry.thickness": "thickness / 2"}, 20),
            ({"constants.ice_density": 800}, 80),
        ]:
            icestream("convert", source, "out.nc", sets=sets)
            assert read("out.nc", "surface") == pytest.approx(surface)


@pytest.mark.parametrize("law", [2, 11])
def test_law_whose_convention_cannot_be_told_is_refused(refusal, law):
    old = {"mask.ocean_levelset": None, "mask.groundedice_levelset": [-1], "friction.law": law}
    assert "an old ISSM wrote this file" in refusal("check", model(old))


@pytest.mark.parametrize("mask", ["ice_levelset", "ocean_levelset"])
def test_mask_that_changes_is_refused_in_time(refusal, mask):
    path = model({f"mask.{mask}": series(-1, 1)})
    assert f"md.mask.{mask} is a series" in refusal("check", path, sets={"time.end": 10})
    icestream("check", path)
    icestream("check", path, sets={"time.end": 10, f"geometry.{mask}": -1})
    icestream("check", model({f"mask.{mask}": series(-1, -1)}), sets={"time.end": 10})


@pytest.mark.parametrize(
    ("records", "lost", "remedy"),
    [
        ({"smb.mass_balance": series(0, 1e-7)}, "forcing.surface_mass_balance", None),
        ({"smb.mass_balance": np.where(X > 0, 0, np.nan)}, "forcing.surface_mass_balance", None),
        ({"basalforcings.model": 4}, "forcing.basal_melt", None),
        ({"transient.isdebris": 1}, "md.transient.isdebris", {"time.needs": "''"}),
    ],
)
def test_converted_model_is_refused_in_time_for_what_it_lost(refusal, records, lost, remedy):
    icestream("convert", model(records), "a.nc")
    assert icestream("convert", "a.nc", "b.nc").stderr == ""
    assert f"could not keep {lost} " in refusal("check", "b.nc", sets={"time.end": 1})
    icestream("check", "b.nc", sets={"time.end": 1} | (remedy or {lost: 0}))


def test_mask_is_read_at_the_decks_start():
    icestream(
        "convert", model({"mask.ocean_levelset": series(-1, -3)}), "a.nc", sets={"time.start": 5}
    )
    assert read("a.nc", "ocean_levelset") == pytest.approx(-2)


def test_series_stays_alive_in_what_is_made_of_the_model(refusal):
    """Ice that is held still gains the integral of 0.2 t metres a year."""
    still = {"stressbalance.spcvx": [0], "smb.mass_balance": series(0, 2 / YEAR)}
    icestream("run", model(still), "-o", "half.nc", sets={"time.end": 5})
    icestream("convert", "model.bin", "timed.nc", sets={"time.end": 10})
    icestream("convert", "model.bin", "plain.nc")
    named = {"forcing.surface_mass_balance": "{file: model.bin}"}
    for source, sets in [("half.nc", {"time.start": 5}), ("timed.nc", {}), ("plain.nc", named)]:
        icestream("run", source, "-o", "out.nc", ranks=2, sets=sets | {"time.end": 10})
        assert read("out.nc", "thickness") == pytest.approx(410)


def test_model_of_another_mesh_gives_no_field(shelf, refusal):
    sets = {"rheology.hardness": f"{{file: {model()}}}"}
    assert "is for another mesh" in refusal("check", shelf, sets=sets)


def test_result_of_one_solve_is_refused_in_time_for_the_forcing_that_it_left(refusal):
    path = model({"smb.mass_balance": np.full(len(X), 1e-7)})
    icestream("run", path, "-o", "a.nc")
    key = "forcing.surface_mass_balance"
    assert f"could not keep {key} " in refusal("check", "a.nc", sets={"time.end": 1})
    sets = {"time.end": 1, key: f"{{file: {path}}}"}
    icestream("run", "a.nc", "-o", "b.nc", sets=sets)
    icestream("run", path, "-o", "direct.nc", sets={"time.end": 1})
    assert read("b.nc", "thickness") == pytest.approx(read("direct.nc", "thickness"), rel=1e-7)


def test_the_manuals_matlab_lines_pass_their_files_on():
    """MATLAB itself is not run."""
    page = (ROOT / "docs" / "migrating.md").read_text()
    written, line, loaded = (
        re.search(rf"^{call}'(.*?)'\);", page, re.MULTILINE)[1]
        for call in [r"marshall\(md, ", r"system\(", r"md = loadresultsfromdisk\(md, "]
    )
    Path(model()).rename(written)
    icestream(*line.split()[1:])
    assert "Vel" in [name for name, *_ in outbin_records(loaded)]
