"""What is refused, and what is said, where shear is missing or misused."""

import re
from pathlib import Path

import pytest
from shear.decks import ON, SLAB, VALLEY, solve
from support import QUICKSTART, icestream

UNNAMED = SLAB.replace(", vertical_shear: on", "")
SLIDING = {"friction.coefficient": 1e7}


@pytest.mark.parametrize(
    ("deck", "sets", "expected"),
    [
        (UNNAMED, SLIDING | {"friction.frozen": "x < 5e3"}, "moves only by shear"),
        (UNNAMED, SLIDING | {"friction.frozen": "t > 5", "time.end": 9}, "moves only by shear"),
        (UNNAMED, SLIDING | {"rheology.shear_enhancement": 3}, "no effect without shear"),
        (SLAB, SLIDING | {"rheology.shear_enhancement": 0}, "shear_enhancement"),
        (SLAB, SLIDING | {"rheology.glen_exponent": 0.9, "rheology.hardness": 1e15}, "not 1/n"),
        (SLAB, {"friction.frozen": "x < 5e3"}, "needs friction.coefficient"),
        (SLAB, {"friction.frozen": "yes"}, "did you mean '1'?"),
    ],
    ids=["frozen", "frozen later", "enhanced", "no enhancement", "n", "partly frozen", "a switch"],
)
def test_refusals(deck, sets, expected, refusal):
    Path("deck.yaml").write_text(deck)
    assert expected in refusal("run", "deck.yaml", sets=sets)


def test_one_deck_may_serve_both_models():
    sets = SLIDING | {"rheology.shear_enhancement": 3, "rheology.vertical_shear": "off"}
    assert "has no effect while" in solve(SLAB, sets).stderr


@pytest.mark.parametrize(
    ("first", "then", "flow"), [("off", "on", "faster"), ("on", "off", "more")]
)
def test_a_stored_friction_belongs_to_its_model(first, then, flow):
    solve(SLAB, SLIDING | {"rheology.vertical_shear": first})
    sets = {"rheology.vertical_shear": then}
    assert f"will flow {flow}" in icestream("check", "out.nc", sets=sets).stderr
    assert icestream("check", "out.nc", sets=sets | {"friction.coefficient": 2e7}).stderr == ""
    from_file = {"friction.coefficient": {"file": "out.nc"}}
    assert f"will flow {flow}" in icestream("check", "deck.yaml", sets=sets | from_file).stderr
    as_stored = from_file | {"rheology.vertical_shear": first}
    assert icestream("check", "deck.yaml", sets=as_stored).stderr == ""


def test_the_mean_velocity_of_another_result_is_no_observation(refusal):
    solve(SLAB, SLIDING)
    observed = {axis: {"file": "out.nc", "variable": axis} for axis in ("vx", "vy")}
    assert "variable: surface_vx" in refusal("check", "deck.yaml", sets={"inversion": observed})


@pytest.mark.parametrize("command", ["check", "run"])
def test_neglected_shear_is_reported_with_its_place(command, backend):
    """The slab shears at 28 m/yr. It slides at 22 m/yr in the east, and at 31 elsewhere."""
    Path("deck.yaml").write_text(UNNAMED)
    sets = {"friction.coefficient": "x > 14e3 ? 1e7 : 9e6", "mesh.rectangle.spacing": 250}
    done = icestream(command, "deck.yaml", "--backend", backend, sets=sets)
    pattern = r"Shear would outrun sliding on (\d+)% .* x = (\d+), y = (\d+)"
    share, x, y = map(int, re.search(pattern, done.stdout).groups())
    assert share == pytest.approx(30, abs=2)
    assert (x, y) == pytest.approx((17e3, 5e3), abs=300)
    assert "Shear would" not in icestream(command, "deck.yaml", sets=sets | ON).stdout


def test_ice_that_grows_later_is_reported_once():
    sets = {"rheology.vertical_shear": "off", "friction.coefficient": 4e7, "time.end": 150}
    done = icestream("run", VALLEY, "-o", "out.nc", sets=sets | {"mesh.rectangle.spacing": 400})
    assert done.stdout.count("Shear would outrun") == 1


def test_an_ice_stream_gets_no_such_report():
    assert "Shear" not in icestream("check", QUICKSTART).stdout
