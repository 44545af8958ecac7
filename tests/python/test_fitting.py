"""A model whose deck has an inversion."""

from contextlib import suppress
from itertools import count

import numpy as np
import pytest
from inversion.twin import fit, make_truth
from support import attribute, read, relative_difference

import icestream
from icestream._library import Interrupt


@pytest.fixture(autouse=True)
def truth(empty_folder):
    make_truth()


def test_first_solve_is_the_fit_of_the_command(backend):
    fit("--backend", backend)
    with icestream.Model("fit.yaml", backend=backend) as model:
        np.testing.assert_array_equal(model["hardness"], read("fit.nc", "hardness"))
        model.write("out.nc")
        np.testing.assert_array_equal(read("out.nc", "misfit"), read("fit.nc", "misfit"))

        model["friction_coefficient"] = 2 * model["friction_coefficient"]
        assert model["vx"].max() < 0.9 * read("fit.nc", "vx").max()


@pytest.mark.parametrize("solves_first", [False, True])
def test_time_runs_on_from_the_fit(solves_first):
    fit(sets={"time.end": 3})
    with icestream.Model("fit.yaml") as model:
        if solves_first:
            model.solve()
        model.advance(3)
        assert relative_difference(model["vx"], read("fit.nc", "vx")) < 1e-4
        model.write("out.nc")
    assert attribute("out.nc", "linear_solves") == attribute("fit.nc", "linear_solves")
    np.testing.assert_allclose(read("out.nc", "misfit"), read("fit.nc", "misfit"), atol=1e-3)


def interrupted_at(poll):
    """The outcome, and how often the model has asked whether to break off."""
    polls = count(1)
    with icestream.Model("fit.yaml", {"inversion.max_steps": 2}, backend="cpu") as model:
        is_due = Interrupt(lambda _: next(polls) == poll)
        model._handle.library.icestream_set_interrupt(model._handle.context, is_due, None)
        with suppress(KeyboardInterrupt):
            model.solve()
        return [model[name] for name in ("hardness", "vx", "linear_iterations")], next(polls)


@pytest.mark.filterwarnings("ignore:.*still changing")
def test_interrupt_at_any_moment_keeps_the_bits():
    expected, polls = interrupted_at(None)
    assert polls > 100
    for poll in [*range(1, polls, 7), *range(polls - 12, polls)]:
        np.testing.assert_equal(interrupted_at(poll)[0], expected, f"at {poll}")


def test_field_that_is_set_first_is_the_first_guess():
    fit(sets={"friction.coefficient": 5e6})
    with icestream.Model("fit.yaml") as model:
        model["friction_coefficient"] = 5e6
        np.testing.assert_array_equal(model["vx"], read("fit.nc", "vx"))


def test_observations_come_with_a_mesh_of_arrays():
    with icestream.Model("truth.nc") as truth:
        mesh = truth.x, truth.y, truth.triangles
        fields = {name: truth[name] for name in ("bed", "thickness", "fixed_vx", "fixed_vy")}
        fields |= {"observed_vx": truth["vx"], "observed_vy": truth["vy"]}
    deck = {"rheology": {"hardness": 2e8}, "inversion": True}
    with icestream.Model(deck, mesh=mesh, fields=fields) as model:
        assert relative_difference(model["vx"], fields["observed_vx"]) < 0.02
        with pytest.raises(icestream.BadInput, match="checked at set-up"):
            model["observed_vx"] = 0
