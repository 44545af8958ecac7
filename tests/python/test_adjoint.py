"""Gradients against differences of the cost itself.

The glacier has all that makes a gradient hard: uneven triangles, rock walls, a free-slip wall at an
angle, and a grounding line and a front that cut through triangles."""

import re

import numpy as np
import pytest
from support import ROOT, grid, relative_difference, write_mesh

import icestream
from icestream import Model

FJORD = {
    "mesh": {"file": "fjord.h5"},
    "define": {"rock": "y > 24e3 || hypot(x - 30e3, y - 12e3) < 2e3"},
    "geometry": {
        "bed": "rock ? 900 : -300 - 0.005 * x",
        "thickness": "rock ? 0 : 900 - 0.008 * x",
        "ice_levelset": "x - 68e3 - 0.2 * y",
    },
    "rheology": {"hardness": "1.6e8 * (1 + 0.2 * sin(x / 9e3))"},
    "boundaries": {
        "west": {"type": "velocity", "vx": 100, "vy": 0},
        "south": {"type": "free_slip"},
    },
    "solver": {"tolerance": 1e-13, "tile_size": 32},
}

C, RIPPLE = "3e6 * (1 + 0.5 * cos(x / 7e3))", "(1 + 0.3 * sin(y / 5e3))"
# It falls below its limit towards the grounding line.
PRESSURE = {"effective_pressure": "1.6e6 - 35 * x", "pressure_limit": 0.02}
COULOMB = {"coulomb": f"0.1 * {RIPPLE}"} | PRESSURE
BUDD = {"coefficient": f"{C} / 1e4", "pressure_exponent": 0.7} | PRESSURE
LAWS = {
    "weertman": {"coefficient": C},
    "budd": BUDD,
    "budd_coulomb": BUDD | COULOMB,
    "tsai": {"coefficient": C} | COULOMB,
    "schoof": {"coefficient": C} | COULOMB,
    "regularized_coulomb": {"coefficient": C, "threshold_speed": f"300 * {RIPPLE}"},
    "regularized_coulomb_pressure": {"threshold_factor": f"2e-8 * {RIPPLE}"} | COULOMB,
}
SHEAR = {
    "rheology.vertical_shear": "on",
    "rheology.shear_enhancement": f"20 * {RIPPLE}",
    "friction.frozen": "hypot(x - 10e3, y - 20e3) < 6e3",
}
SETTINGS = {
    "usual": {},
    "pieces and roots": {
        "grounding_line.friction": "subelement_2",
        "friction.interpolate": "sqrt",
        "friction.exponent": 2.5,
    },
    "shear": SHEAR,
    "shear on pieces": SHEAR
    | {"grounding_line.friction": "subelement_2", "friction.exponent": 2.5},
}


@pytest.fixture(autouse=True)
def fjord_mesh(empty_folder):
    mesh = grid(28, 12, 80e3, 27e3)
    x, y = mesh["x"], mesh["y"]
    inside = (x > 0) & (x < x.max()) & (y > 0) & (y < y.max())
    shift = np.random.default_rng(1).uniform(-500, 500, (2, x.size)) * inside
    bent = y + shift[1] + 0.05 * x * (1 - y / y.max())
    write_mesh("fjord.h5", mesh | {"x": x + shift[0], "y": bent})


def fjord(law="weertman", options=None, backend="cpu"):
    return Model(FJORD | {"friction": {"law": law} | LAWS[law]}, options, backend=backend)


def cost(model):
    """With its derivatives by vx and vy."""
    weight = 1 + np.sin(model.x / 11e3) ** 2
    dx, dy = model["vx"] - 200, model["vy"] - model.x / 1e3
    return np.sum(weight * (dx**2 + dy**2)) / 2, weight * dx, weight * dy


def fields_of(law):
    keys = set(LAWS[law]) - {"pressure_exponent", "pressure_limit"}
    return ["hardness", *sorted(f"friction.{key}" for key in keys)]


def check_gradient(model, name):
    base = model[name]
    model[name] = base
    at_base, by_vx, by_vy = cost(model)
    model.solve_adjoint(by_vx, by_vy)
    change = base * np.random.default_rng(2).uniform(-0.5, 1, base.size)
    slope = model.gradient(name) @ change

    def cost_at(step):
        model[name] = base + step * change
        return cost(model)[0]

    steps = 2e-4 / 2 ** np.arange(3)
    remainders = np.abs([cost_at(step) - at_base - step * slope for step in steps])
    assert np.log2(remainders[:-1] / remainders[1:]) == pytest.approx(2, abs=0.05), name
    assert (cost_at(1e-5) - cost_at(-1e-5)) / 2e-5 == pytest.approx(slope, rel=1e-6), name
    model[name] = base


def test_every_law_is_here():
    with pytest.raises(icestream.BadInput, match="it takes") as refusal:
        fjord(options={"friction.law": "none"})
    listed = str(refusal.value).split("it takes ")[1].rstrip(")").replace(" or ", ", ")
    assert set(listed.split(", ")) == set(LAWS)


def test_fjord_has_its_difficulties():
    with fjord() as model:
        for name in ("ocean_levelset", "ice_levelset"):
            corners = model[name][model.triangles][model["is_ice"] > 0]
            assert np.any((corners.min(axis=1) < 0) & (corners.max(axis=1) > 0))
        on_wall = (np.abs(model.y - 0.05 * model.x) < 1) & (model["vx"] > 101)
        assert model["vy"][on_wall] == pytest.approx(0.05 * model["vx"][on_wall])
        assert on_wall.sum() > 10


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("law", LAWS)
def test_taylor_remainder_is_of_second_order(law, settings, backend):
    with fjord(law, SETTINGS[settings], backend) as model:
        for name in fields_of(law):
            check_gradient(model, name)


@pytest.mark.parametrize("name", ["hardness", "friction_coefficient"])
def test_field_on_the_faces(name, backend):
    with fjord(options={"friction.interpolate": "sqrt"}, backend=backend) as model:
        model[name] = model[name][model.triangles].mean(axis=1)
        check_gradient(model, name)


def test_other_exponents_and_whole_triangles():
    options = {"rheology": {"glen_exponent": 4, "hardness": 2e7}, "front.elements": "whole"}
    with fjord(options=options) as model:
        check_gradient(model, "hardness")


def test_pressure_at_its_limit_has_no_gradient():
    pressure = {"effective_pressure": "max(1.6e6 - 45 * x, 0)", "pressure_limit": 0}
    with fjord("budd", {"friction": pressure}) as model:
        model.solve_adjoint(1, 0)
        by_pressure = model.gradient("effective_pressure")
        assert np.all(np.isfinite(by_pressure))
        assert not by_pressure[model.x > 40e3].any()
        assert by_pressure.min() < 0


def gradients(model, law):
    model.solve_adjoint(*cost(model)[1:])
    return [model.gradient(name) for name in fields_of(law)]


@pytest.mark.parametrize("method", ["multilevel", "pt"])
def test_back_ends_agree_with_the_reference(backend, method):
    options = {"solver.method": method, "solver.tolerance": 1e-11}
    with fjord("schoof", backend="reference") as reference, fjord("schoof", options, backend) as it:
        for found, right in zip(
            gradients(it, "schoof"), gradients(reference, "schoof"), strict=True
        ):
            assert relative_difference(found, right) < 1e-7


def test_same_bits_on_ranks(script, backend):
    pytest.importorskip("mpi4py")
    deck = FJORD | {"friction": LAWS["weertman"]}
    code = f"""
import hashlib, numpy as np, icestream
from mpi4py import MPI
world = MPI.COMM_WORLD
with icestream.Model({deck!r}, comm=world, backend={backend!r}) as m:
    m["hardness"] = icestream.OnFaces(np.full(m.faces.stop - m.faces.start, 1.5e8))
    m.solve_adjoint(m["vx"] - 200, m["vy"])
    for name in ("hardness", "friction_coefficient"):
        whole = np.concatenate(world.allgather(m.gradient(name)))
        if world.rank == 0:
            print(np.count_nonzero(whole) > 50, hashlib.sha256(whole.tobytes()).hexdigest())
"""
    alone = script(code)
    assert alone.count("True") == 2
    assert script(code, ranks=3) == alone


def test_gradient_leaves_the_run_alone():
    options = {"time.end": 2, "solver.tolerance": "auto"}
    with fjord(options=options) as plain, fjord(options=options) as asked:
        for year in (1, 2):
            plain.solve()
            gradients(asked, "weertman")
            plain.advance(year)
            asked.advance(year)
        np.testing.assert_array_equal(asked["thickness"], plain["thickness"])


def test_cost_that_ignores_the_velocity_has_no_gradient():
    with fjord() as model:
        model.solve_adjoint(0, 0)
        assert not model.gradient("hardness").any()


@pytest.mark.parametrize("change", ["none", "set", "advance"])
def test_gradient_needs_the_adjoint_of_the_present(change):
    with fjord(options={"time.end": 1, "solver.tolerance": "auto"}) as model:
        if change != "none":
            model.solve_adjoint(1, 0)
        if change == "set":
            model["hardness"] = 2e8
        if change == "advance":
            model.advance(0.5)
        with pytest.raises(icestream.BadInput, match="needs the adjoint of the present state"):
            model.gradient("hardness")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("thickness", "no gradient by thickness; ask for the hardness"),
        ("friction_exponent", "other than an exponent"),
        ("friction_frozen", "no gradient by friction_frozen"),
        ("viscosity", "no gradient by viscosity"),
        ("friction_coulomb", "the model does not use it"),
        ("hardness", "would leave out the expression in the deck that reads it"),
    ],
)
def test_gradients_that_would_be_wrong_are_refused(name, words):
    with fjord(options={"friction.coefficient": "hardness / 50"}) as model:
        model.solve_adjoint(1, 0)
        with pytest.raises(icestream.BadInput, match=words):
            model.gradient(name)


def test_gap_in_the_derivatives_is_refused():
    with fjord() as model, pytest.raises(icestream.BadInput, match="make them 0 where"):
        model.solve_adjoint(np.where(model.x > 0, 1, np.nan), 0)


def test_example_of_the_manual(script):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/inversion.md").read_text(), re.DOTALL)[1]
    assert float(script(code + "print(by_c.sum())")) < 0
