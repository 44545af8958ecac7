"""`icestream verify`: it passes, and it notices when the answers are wrong."""

import re

import numpy as np
import pytest
from support import QUICKSTART, icestream

CASES = [
    "plastic-stream",
    "channel",
    "shelf",
    "accumulating-shelf",
    "linear-shelf",
    "weertman-stream",
    "bodvarsson",
    "spiral",
]
IN_TIME = ["lasting-shelf", "lasting-bodvarsson", "settling-shelf"]
WITH_FRONTS = ["advancing-shelf", "returning-circle", "carried-disc"]


def tables(done):
    """For each case, rows of the triangles, the relative error and the largest error."""
    found = {}
    for block in done.stdout.split("\n\n")[1:]:
        rows = re.findall(r"^ +([\d,]+) +(\S+) +(\S+)", block, re.MULTILINE)
        if rows:
            found[block.split(":")[0]] = np.char.replace(rows, ",", "").astype(float)
    return found


def front_errors(done):
    """Of a single case, the front's root mean square and largest error on each mesh [m]."""
    rows = re.findall(r"^ +[\d,]+ .*", done.stdout, re.MULTILINE)
    return np.array([re.findall(r"\S+e[-+]\d+", row)[2:] for row in rows], float)


def test_every_case_converges(backend):
    done = icestream("verify", "--backend", backend)
    assert f"Back end: {backend}" in done.stdout
    assert "regularising speed of 0.01 m/yr" in done.stdout
    found = tables(done)
    assert set(CASES) <= set(found)
    for case in CASES:
        triangles, errors, _ = found[case].T
        assert len(errors) == 4
        assert (triangles[1:] == 4 * triangles[:-1]).all()
        assert (np.log2(errors[:-1] / errors[1:]) >= 1.8).all(), case
        assert errors[-1] < 2e-3, case

    for case in ("lasting-shelf", "lasting-bodvarsson"):
        errors = found[case][:, 1]
        assert np.log2(errors[1] / errors[3]) / 2 >= 1.7, case
        assert errors[-1] < 1e-3, case
    assert found["settling-shelf"][0, 1] < 0.01
    assert all(len(found[case]) == 4 for case in [*WITH_FRONTS, "halfar"])
    assert found["shearing-slab"][0, 1] < 1e-6


@pytest.mark.parametrize("case", IN_TIME)
def test_too_much_snow_is_a_miss(case):
    exact = "3 * rate * (H - 2000)" if "bodvarsson" in case else "M"
    sets = {"forcing.surface_mass_balance": f"{exact} + 0.03", "solver.tolerance": 1e-5}
    assert "MISSED" in icestream("verify", case, sets=sets, status=1).stdout


@pytest.mark.parametrize(("case", "factor"), [("shearing-slab", 1.00001), ("halfar", 1.3)])
def test_too_much_shear_is_a_miss(case, factor):
    done = icestream("verify", case, sets={"rheology.shear_enhancement": factor}, status=1)
    assert "MISSED" in done.stdout


def test_the_settling_shelf_starts_far_from_its_answer():
    done = icestream("verify", "settling-shelf", sets={"time.end": 1}, status=1)
    assert tables(done)["settling-shelf"][0, 1] > 0.5


@pytest.mark.parametrize(
    "case, sets",
    [
        ("advancing-shelf", {"rheology.hardness": "1.002 * B"}),
        ("returning-circle", {"forcing.frontal_melt": 1}),
        ("carried-disc", {"fixed.vx": "1.01 * exact_vx", "fixed.vy": "1.01 * exact_vy"}),
    ],
)
def test_a_front_that_moves_a_little_too_fast_or_slowly_is_a_miss(case, sets):
    assert "MISSED: front" in icestream("verify", case, sets=sets, status=1).stdout


def test_a_front_that_never_leaves_does_not_count_as_returning():
    done = icestream("verify", "returning-circle", sets={"calving.rate": "rate * r"}, status=1)
    assert front_errors(done)[-1] == pytest.approx([30e3, 30e3], rel=0.01)


def test_a_front_that_vanishes_is_a_miss():
    done = icestream("verify", "carried-disc", sets={"calving.rate": 1000}, status=1)
    assert "inf m off" in done.stdout


def test_the_thickness_behind_a_front_counts_too():
    sets = {"forcing.surface_mass_balance": "2.01 * rate * H"}
    assert "MISSED" in icestream("verify", "returning-circle", sets=sets, status=1).stdout


def test_ranks_change_no_error_of_a_front():
    alone, shared = (front_errors(icestream("verify", "carried-disc", ranks=n)) for n in (1, 3))
    assert alone.shape == (4, 2)
    np.testing.assert_array_equal(shared, alone)


@pytest.mark.parametrize("case", CASES)
def test_ice_that_is_two_percent_too_hard_is_a_miss(case):
    exact = "T / (2 * H * cbrt(rate / year))" if case == "bodvarsson" else "B"
    done = icestream("verify", case, sets={"rheology.hardness": f"1.02 * {exact}"}, status=1)
    assert "MISSED" in done.stdout
    assert case in done.stderr


def test_a_solve_that_stops_early_is_a_miss():
    icestream("verify", "linear-shelf", sets={"solver.tolerance": 0.01}, status=1)


def test_the_other_cases_go_on_after_one_that_does_not_converge():
    done = icestream("verify", sets={"solver.max_iterations": 1}, status=1)
    for case in CASES:
        assert f"MISSED: {case}: not converged" in done.stdout
    for case in IN_TIME:
        assert f"of {case}: not converged" in done.stdout


def test_ranks_and_tiles_change_nothing():
    alone = tables(icestream("verify", "weertman-stream"))
    shared = tables(icestream("verify", "weertman-stream", ranks=3, sets={"solver.tile_size": 20}))
    assert list(alone) == list(shared) == ["weertman-stream"]
    np.testing.assert_allclose(shared["weertman-stream"], alone["weertman-stream"], rtol=2e-3)


def test_refine_starts_from_a_finer_mesh():
    usual = tables(icestream("verify", "bodvarsson"))["bodvarsson"]
    finer = tables(icestream("verify", "bodvarsson", sets={"mesh.refine": 1}))["bodvarsson"]
    np.testing.assert_array_equal(finer[:-1], usual[1:])


def test_an_unknown_case_is_refused_with_the_list():
    done = icestream("verify", "shelves", status=2)
    assert "'shelves'" in done.stderr
    assert all(case in done.stderr for case in CASES + IN_TIME + WITH_FRONTS)


def test_bad_settings_are_refused():
    done = icestream("verify", sets={"solver.tolerence": 1}, status=2)
    assert "solver.tolerance" in done.stderr
    icestream("convert", QUICKSTART, "mesh.nc")
    done = icestream("verify", sets={"mesh.file": "mesh.nc"}, status=2)
    assert "leave out mesh.file" in done.stderr
