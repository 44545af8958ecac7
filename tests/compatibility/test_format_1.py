"""Files of format version 1, as its first release made them. docs/architecture.md has the promise.

They were made on one machine, so no test here asks for the bits of a solve.
"""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import attribute, icestream, read, relative_difference, velocity

STORED = Path(__file__).with_name("format-1")
FILES = sorted(path.name for path in STORED.glob("*.nc"))

# What `convert` leaves out of a result or a checkpoint.
OF_A_RUN = {"viscosity", "area", "is_ice", "time", "year"}
# Attributes that tell of the machine, the release or the solver, or that only HDF5 can follow.
TIME_TOLERANCE = 0.003  # the default of time.tolerance
MAY_CHANGE = {"version", "deck", "backend", "method", "relative_residual", "iterations"}
MAY_CHANGE |= {"linear_iterations", "solve_seconds", "setup_seconds"}
MAY_CHANGE |= {"DIMENSION_LIST", "REFERENCE_LIST"}

# Another maths library would give some fields other last bits.
OTHER_BITS = {
    "stream": {"define.trough": "exp(-((y - 5e3) / 6e3)^2) * (1 + 1e-15)"},
    "thinning": {
        "geometry.bed": "bed * (1 + 1e-15)",
        "rheology.hardness": "hardness * (1 - 1e-15)",
    },
}


@pytest.fixture(autouse=True)
def copies(empty_folder):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def contents(path):
    """Every variable and group by its path, and the root as "/": its values and its attributes."""
    found = {}

    def note(name, item):
        found[name] = (item[...] if isinstance(item, h5py.Dataset) else None, dict(item.attrs))

    with h5py.File(path) as file:
        note("/", file)
        file.visititems(note)
    return found


def assert_close(values, expected, name, tolerance):
    assert values.shape == expected.shape, name
    limit = tolerance * np.abs(np.nan_to_num(expected)).max()
    np.testing.assert_allclose(values, expected, rtol=0, atol=limit, err_msg=name)


def assert_holds_all_of(path, stored, tolerance):
    """A later release may add variables and attributes, but must keep these."""
    made, wanted = contents(path), contents(STORED / stored)
    for name, (expected, attributes) in wanted.items():
        values, now = made[name]
        assert attributes.keys() <= now.keys(), name
        for key in attributes.keys() - MAY_CHANGE:
            assert np.array_equal(now[key], attributes[key]), (name, key)
        if name == "budget_error":  # it is only rounding
            assert np.abs(values).max() < 1e-12 * wanted["ice_volume"][0].max()
        elif name == "grounding_line_flux":  # as the changelog says, it is now transport's own
            assert_close(values, expected, name, 0.15)
        elif expected is not None and not name.startswith("convergence/"):
            assert values.dtype == expected.dtype, name
            assert_close(values, expected, name, tolerance)


def test_every_kind_of_file_is_kept():
    assert len(FILES) == 6
    assert {attribute(name, "format_version") for name in FILES} == {1}


@pytest.mark.parametrize("name", FILES)
def test_every_field_is_read_back(name):
    assert icestream("convert", name, "copy.nc").stderr == ""
    copy, stored = contents("copy.nc"), contents(name)
    latest = "latest_odd/" if len(stored["time"][0]) % 2 == 0 else "latest_even/"
    checked = set()
    for path, (values, attributes) in stored.items():
        field = path.removeprefix(latest)
        on_mesh = "mesh" in attributes and "/" not in field and field not in OF_A_RUN
        if on_mesh or field in ("x", "y", "triangles") or field.startswith("boundaries/"):
            in_time = values.ndim == 2 and on_mesh
            assert_close(read("copy.nc", field), values[-1] if in_time else values, field, 1e-14)
            assert copy[field][1].get("derived") == attributes.get("derived"), field
            checked.add(field)
    assert {"thickness", "surface", "friction_coulomb", "fixed_vx", "boundaries/west"} < checked


@pytest.mark.parametrize("name", FILES)
def test_stored_settings_give_the_stored_velocity(name):
    sets = {"initial.vx": 0, "initial.vy": 0, "solver.tolerance": 1e-10}
    icestream("run", name, "-o", "out.nc", sets=sets)
    answer = name if name.startswith("thinning") else "stream.result.nc"
    assert relative_difference(velocity("out.nc"), velocity(answer)) < 1e-7
    icestream("compare", "out.nc", answer)
    assert attribute("out.nc", "title") == attribute(name, "title")


def test_deck_gives_the_stored_mesh():
    icestream("convert", "stream.yaml", "out.nc")
    assert_holds_all_of("out.nc", "stream.mesh.nc", 1e-13)


@pytest.mark.parametrize("deck", ["stream", "thinning"])
def test_deck_gives_the_stored_result(deck, backend):
    assert icestream("run", f"{deck}.yaml", "-o", "out.nc", "--backend", backend).stderr == ""
    tolerance = TIME_TOLERANCE if deck == "thinning" else 1e-6
    assert_holds_all_of("out.nc", f"{deck}.result.nc", tolerance)
    compared = icestream("compare", "out.nc", f"{deck}.result.nc", "--rtol", tolerance,
                         status=int(deck == "thinning"))  # fmt: skip
    changed = "0.003 in ice_levelset, grounding_line_flux\n"  # as the changelog says
    assert compared.stderr.endswith(changed if deck == "thinning" else "")


@pytest.mark.parametrize("sets", [{}, OTHER_BITS["stream"]], ids=["same bits", "other bits"])
def test_checkpoint_of_a_solve_goes_on_to_the_stored_result(method, backend, sets):
    checkpoint = f"stream.{method}.checkpoint.nc"
    assert relative_difference(velocity(checkpoint), velocity("stream.result.nc")) > 1e-5
    sets = sets | {"run.backend": backend}
    icestream("run", "stream.yaml", "--restart", checkpoint, "-o", "out.nc", sets=sets)
    assert_holds_all_of("out.nc", "stream.result.nc", 1e-6)

    assert attribute("out.nc", "method") == method
    before, after = (read(path, "convergence/residual") for path in (checkpoint, "out.nc"))
    assert after[: len(before)] == pytest.approx(before, rel=1e-6)
    assert after[len(before)] < 2 * before[-1]


@pytest.mark.parametrize(("sets", "ranks"), [({}, 1), (OTHER_BITS["thinning"], 2)])
def test_checkpoint_in_time_goes_on_in_the_stored_result(sets, ranks):
    result, checkpoint = "thinning.result.nc", "thinning.checkpoint.nc"
    kept = read(result, "year") <= read(checkpoint, "year")
    with h5py.File(result, "r+") as file:  # so that the later steps cannot pass as they are
        file["thickness"][kept.sum() :] = 0
    done = icestream("run", "thinning.yaml", "--restart", checkpoint, sets=sets, ranks=ranks)
    assert "Going on from" in done.stdout
    assert done.stderr.count("warning") == done.stderr.count("ranks share one GPU")
    assert_holds_all_of(result, result, TIME_TOLERANCE)
    assert np.array_equal(*(contents(path)["vx"][0][kept] for path in (result, STORED / result)))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("stream.mesh.nc", "run stream.mesh.nc"),
        ("stream.mesh.nc", "check thinning.yaml"),
        ("stream.result.nc", "compare stream.mesh.nc stream.result.nc"),
        ("stream.result.nc", "check stream.yaml --set geometry.bed={file:stream.result.nc}"),
        ("stream.pt.checkpoint.nc", "run stream.yaml --restart stream.pt.checkpoint.nc"),
        ("thinning.checkpoint.nc", "run thinning.yaml --restart thinning.checkpoint.nc"),
        ("thinning.result.nc", "run thinning.yaml --restart thinning.checkpoint.nc"),
    ],
)
def test_later_format_is_refused(refusal, name, line):
    with h5py.File(name, "r+") as file:
        file.attrs["format_version"] = 99
    message = refusal(*(word.replace(":", ": ") for word in line.split()))
    assert f"{name}: format_version is 99, but this icestream reads up to" in message
    assert "use a newer one" in message
