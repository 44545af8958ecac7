"""Calls in awkward orders, with files that change between them."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from evolving import FLUXES, STREAM
from numpy.testing import assert_array_equal
from support import SHELF, grid, read, relative_difference, write_mesh
from support import icestream as command

from icestream import BadInput, InputWarning, Model

TIMELESS = STREAM.replace("time: {end: 20}\n", "")


@pytest.fixture
def stream():
    Path("stream.yaml").write_text(TIMELESS)
    return "stream.yaml"


@pytest.mark.parametrize(("name", "change"), [("bed", 20), ("basal_melt", 1), ("hardness", 1e7)])
def test_a_result_keeps_a_field_that_was_set(stream, name, change):
    with Model(stream, {"time.end": 1}) as m:
        m[name] = m[name] + change
        m.advance(1)
        m.write("first.nc")
        with Model("first.nc", {"time.start": 1, "time.end": 2}) as again:
            assert relative_difference(again[name], m[name]) < 1e-14
            for each in (m, again):
                each.advance(2)
            assert relative_difference(again["vx"], m["vx"]) < 1e-3


@pytest.mark.parametrize("end", [{}, {"time.end": 1}])
def test_a_result_keeps_a_grounding_line_that_stayed(stream, end):
    with Model(stream, {"grounding_line.moves": "off"} | end) as m:
        m["thickness"] = m["thickness"] + 100
        m.write("thick.nc")
        with Model("thick.nc") as again:
            assert relative_difference(again["vx"], m["vx"]) < 1e-7


def test_a_given_grounding_line_follows_a_new_thickness(stream):
    line = {"geometry.ocean_levelset": "thickness + bed * 1028 / 917"}
    with Model(stream, line) as m, Model(stream) as plain:
        for each in (m, plain):
            each["thickness"] = each["thickness"] + 100
        assert relative_difference(m["vx"], plain["vx"]) < 1e-7


def test_without_a_bed_the_geometry_needs_a_fixed_grounding_line():
    Path("deck.yaml").write_text(SHELF.replace("bed: -2000", "surface: 400 * (1 - 917 / 1028)"))
    with Model("deck.yaml") as m, pytest.raises(BadInput, match="without a bed"):
        m["thickness"] = 200
    with Model("deck.yaml", {"grounding_line.moves": "off"}) as m:
        m["thickness"] = 200
        assert m["base"] == pytest.approx(-200 * 917 / 1028)


def test_the_first_advance_keeps_the_deck_as_it_was(stream):
    with Model(stream, {"time.max_step": 0.01}) as m:
        Path(stream).write_text(TIMELESS.replace("1.9e8", "3e8").replace("4 km", "2 km"))
        m.advance(0.1)
        assert set(m["hardness"]) == {1.9e8}
        assert m["steps"] == 10


def test_the_first_advance_refuses_another_mesh_file():
    write_mesh("mesh.h5", grid())
    Path("deck.yaml").write_text("mesh.file: mesh.h5\n" + SHELF.split("\n", 1)[1])
    with Model("deck.yaml") as m:
        write_mesh("mesh.h5", grid(columns=21))
        with pytest.raises(BadInput, match="changed or moved"):
            m.advance(1)
        assert len(m["vx"]) == 55


def test_a_refused_first_advance_leaves_the_fields_that_were_set():
    Path("deck.yaml").write_text(SHELF.replace("bed: -2000", "surface: 400 * (1 - 917 / 1028)"))
    with Model("deck.yaml") as m:
        m["hardness"] = 1e8
        before = m["vx"]
        with pytest.raises(BadInput, match="bed is missing"):
            m.advance(1)
        assert_array_equal(m["vx"], before)


def test_the_first_advance_goes_on_from_the_models_time(stream):
    with Model(stream, {"time.end": 3}) as m:
        m.advance(3)
        m.write("third.nc")
        with Model("third.nc") as again:
            assert again.time == 3
            for each in (m, again):
                each.advance(4)
            assert relative_difference(again["thickness"], m["thickness"]) < 3e-4


def test_a_set_in_another_folder_does_not_lose_the_forcing(shelf):
    axes = {"x": np.array([-1e3, 2e5]), "y": np.array([-1e3, 1e5])}
    write_mesh("a.h5", axes | {"a": np.full((2, 2), 0.5)})
    sets = {"define.a": {"file": "a.h5", "variable": "a"}, "time.end": 1}
    with Model(shelf, sets | {"forcing.surface_mass_balance": "-a * t"}) as m:
        os.chdir("..")
        with pytest.raises(BadInput, match="working directory"):
            m["basal_melt"] = 1
        m.advance(1)
        assert not m["basal_melt"].any()
        assert m["surface_mass_balance"] == pytest.approx(-0.5)


def test_a_source_that_fails_in_the_last_step_fails_the_advance(stream):
    sets = {"forcing.basal_melt": "5 + sqrt(0.92 - t)", "time.end": 2}
    with Model(stream, sets) as m, pytest.raises(BadInput, match="no longer finite"):
        m.advance(1)


def test_mass_that_is_set_counts_in_the_next_fluxes(stream):
    with Model(stream, {"time.end": 2}) as m:
        m.advance(1)
        mass, front = m["ice_mass"], m["front_flux"]
        m["ice_levelset"] = m.x - 81e3
        m["thickness"] = 1.01 * m["thickness"]
        assert m["front_flux"] == front
        m.advance(2)
        gained = sum(m[f"{name}_flux"] for name in FLUXES)
        assert gained == pytest.approx((m["ice_mass"] - mass) / 1e12, rel=1e-9)
        assert m["front_flux"] < 10 * front


def test_stops_at_output_times_change_no_bit(stream):
    sets = {"time.end": 5, "output.every": 1}
    with Model(stream, sets) as m, Model(stream, sets) as through:
        for year in range(1, 6):
            m["hardness"] = m["hardness"]
            m.advance(year)
        through.advance(5)
        assert_array_equal(m["vx"], through["vx"])


@pytest.mark.parametrize("end", [{}, {"time.end": 1}])
def test_a_fixed_grounding_line_starts_from_the_geometry_that_is_set(stream, end):
    sets = {"grounding_line.moves": "off"} | end
    thin = {"geometry.thickness": "500 - 0.003 * x"}
    with Model(stream, sets) as m, Model(stream, sets | thin) as deck:
        m["thickness"] = deck["thickness"]
        for each in (m, deck) if end else ():
            each.advance(1)
        for name in ("ocean_levelset", "vx"):
            assert relative_difference(m[name], deck[name]) < 1e-7


def test_rebuilding_a_stored_geometry_draws_the_commands_warning(shelf):
    with Model(shelf) as m:
        m.write("stored.nc")
    with h5py.File("stored.nc", "r+") as file:
        for name in ("base", "surface"):
            file[name][...] += 30
            del file[name].attrs["derived"]
    with Model("stored.nc") as m, pytest.warns(InputWarning, match="up to 30 m from"):
        m["thickness"] = m["thickness"]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("hardness", 6e5, "far softer"),
        ("basal_melt", -9999, "fill"),
        ("grounded_melt", 1e20, "fill"),
    ],
)
def test_values_in_another_unit_and_fills_are_refused(model, name, value, cause):
    before = model[name]
    with pytest.raises(BadInput, match=cause):
        model[name] = value
    assert_array_equal(model[name], before)


def test_a_soft_margin_is_no_slip_of_units(model):
    model["hardness"] = np.where(model.y == 0, 1e6, 1.9e8)
    assert model["hardness"].min() == 1e6


def test_one_state_does_not_replace_a_finished_run(stream):
    command("run", stream, "-o", "run.nc", sets={"time.end": 2, "output.every": 1})
    with Model(stream, {"time.end": 2, "rheology.hardness": 2e8}) as m:
        for _ in range(2):
            m.write("run.nc")
    assert [path.name for path in Path().glob("run.kept*")] == ["run.kept-1.nc"]
    assert len(read("run.kept-1.nc", "ice_volume")) == 3


def test_a_field_is_no_attribute(model):
    with pytest.raises(AttributeError, match=r"m\['basal_melt'\]"):
        model.basal_melt = 50
