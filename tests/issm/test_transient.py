"""Runs in time of ISSM's models. docs/verification.md explains the differences."""

import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
from evolving import evolve_file
from issm.test_answers import read_outbin
from support import icestream, read, shared_file

YEAR = 31536000  # of these models [s]


def model(case):
    return shared_file(f"cases/issm/transient-{case}.bin")


def issms_change(case):
    """In the volume of the triangles that have ice [m3]."""
    icestream("convert", model(case), "start.nc")
    x, y, triangles = (read("start.nc", name) for name in ["x", "y", "triangles"])
    icy = triangles[(read("start.nc", "ice_levelset")[triangles] < 0).any(axis=1)]
    dx, dy = np.diff(x[icy]), np.diff(y[icy])
    area = abs(dx[:, 0] * dy[:, 1] - dx[:, 1] * dy[:, 0]) / 2
    last = read_outbin(model(case).with_suffix(".outbin"))["Thickness"]
    return area @ (last - read("start.nc", "thickness"))[icy].mean(axis=1)


def our_change(path, sets, output="out.nc"):
    volume = evolve_file(path, sets, output=output).ice_volume
    return volume[-1] - volume[0]


@pytest.mark.parametrize(
    ("case", "end"), [("shelf", 4), ("streamline-upwind", 0.45), ("thinning-front", 0.45)]
)
def test_change_in_volume_is_issms(case, end, backend):
    ours = our_change(model(case), {"time.end": end, "run.backend": backend})
    assert ours == pytest.approx(issms_change(case), rel=0.05)


def test_pine_island_is_issms_if_its_stored_mask_lasts_as_long():
    """ISSM keeps the stored mask, under which less ice melts, through the first of four steps."""
    first = {"time.end": 0.25, "grounding_line.moves": "off"}
    rest = {"time.start": 0.25, "time.end": 1, "grounding_line.moves": "on"}
    ours = our_change(model("pine-island"), first, "first.nc") + our_change("first.nc", rest)
    assert ours == pytest.approx(issms_change("pine-island"), rel=0.05)


def record(name, value):
    if isinstance(value, int):
        payload = struct.pack("<ii", 2, value)
    elif isinstance(value, float):
        payload = struct.pack("<id", 3, value)
    else:
        payload = struct.pack("<4i", 7, 1, *np.shape(value)) + np.asarray(value, "<f8").tobytes()
    return (
        struct.pack(f"<i{len(name) + 3}sq", len(name) + 3, f"md.{name}".encode(), len(payload))
        + payload
    )


def altered(case, records):
    """The model, with other records. Of two that share a name, the first counts."""
    first = b"".join(record(name, value) for name, value in records.items())
    Path("model.bin").write_bytes(first + model(case).read_bytes())
    return "model.bin"


@pytest.mark.parametrize(("interpolates", "metres"), [(1, 1 + 2 * 2 + 3), (0, 3 * 1 + 3)])
def test_a_uniform_series_acts_from_the_models_start(interpolates, metres):
    records = {
        "timestepping.start_time": 2000.0 * YEAR,
        "timestepping.interp_forcing": interpolates,
        "smb.mass_balance": [[1 / YEAR, 3 / YEAR], [2001 * YEAR, 2003 * YEAR]],
    }
    sets = {"time.end": 2004, "mesh.refine": 1}
    evolve_file(altered("shelf", records), sets, ranks=2)
    assert read("out.nc", "year").tolist() == [2000, 2004]
    gained = 4 * read("out.nc", "surface_mass_balance_flux")[-1] * 1e12 / 917
    assert gained == pytest.approx(metres * read("out.nc", "area").sum(), rel=1e-12)


def test_friction_changes_by_its_root_and_a_fixed_thickness_comes_and_goes():
    n, times = 470, [0, 0.02 * YEAR, 0.04 * YEAR]
    fixed = np.full((n + 1, 3), np.nan)
    fixed[200], fixed[n] = [np.nan, 900, 920], times
    records = {"friction.coefficient": [[40, 60, 80], times], "masstransport.spcthickness": fixed}
    sets = {"time.end": 0.04, "output.every": 0.01, "output.fields": "[friction_coefficient]"}
    evolve_file(altered("supg", records), sets)
    with h5py.File("out.nc") as file:
        np.testing.assert_allclose(file["friction_coefficient"][:, 0], np.arange(40, 81, 10) ** 2)
        np.testing.assert_allclose(file["thickness"][2:, 200], [900, 910, 920])
        assert abs(file["thickness"][1, 200] - file["thickness"][0, 200]) < 5


def test_a_converted_model_evolves_alike():
    assert icestream("convert", model("shelf"), "mesh.nc").stderr == ""
    direct = our_change(model("shelf"), {"time.end": 4})
    assert our_change("mesh.nc", {"time.end": 4}) == pytest.approx(direct, rel=1e-9)


def test_damage_is_refused_only_in_time(refusal):
    path = altered("shelf", {"transient.isdamageevolution": 1})
    assert "md.transient.isdamageevolution is 1" in refusal("run", path, sets={"time.end": 1})
    assert icestream("run", path, "-o", "out.nc").stderr == ""
