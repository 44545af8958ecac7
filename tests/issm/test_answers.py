"""icestream against the answers that ISSM saved for the same models."""

from pathlib import Path

import numpy as np
import pytest
from support import (
    SHARED,
    attribute,
    icestream,
    outbin_records,
    read,
    relative_difference,
    shared_file,
    velocity,
)

# Without the folder, one case stays to be reported as skipped.
STEADY_CASES = sorted(
    path.stem
    for path in SHARED.glob("cases/issm/*.outbin")
    if not path.stem.startswith("transient")
) or ["square-shelf"]


def read_outbin(path):
    """The records by name, each at its last step."""
    return {name: value for name, _, _, value in outbin_records(path)}


def solve(case, *options, output="result.nc", **sets):
    model = shared_file(f"cases/issm/{case}.bin")
    settings = {"solver.tolerance": 1e-10, **sets}
    return icestream("run", model, "-o", output, *options, sets=settings)


def distance_from_issm(case):
    issm = read_outbin(shared_file(f"cases/issm/{case}.outbin"))
    expected = np.column_stack([issm["Vx"], issm["Vy"]])
    year = attribute("result.nc", "seconds_per_year")
    return relative_difference(velocity("result.nc") / year, expected)


@pytest.mark.parametrize("case", STEADY_CASES)
def test_steady_case_has_issms_answer(case, backend, method):
    done = solve(case, "--backend", backend, **{"solver.method": method})
    assert done.stderr == "" or "rounding keeps" in done.stderr
    assert attribute("result.nc", "backend") == backend
    assert attribute("result.nc", "method") == method
    assert distance_from_issm(case) < 1e-6


@pytest.mark.parametrize("case", ["pine-island", "jakobshavn"])
def test_file_of_2021_has_the_same_answer(case, method):
    done = solve(f"{case}-2021", **{"solver.method": method})
    assert ("inversion.iscontrol" in done.stderr) == (case == "jakobshavn")
    assert distance_from_issm(case) < 1e-6


def test_stagnant_ice_converges_under_schoofs_law(backend, method):
    solve("friction-schoof-stagnant", "--backend", backend, **{"solver.method": method})
    assert attribute("result.nc", "converged") == 1
    assert attribute("result.nc", "relative_residual") <= 1e-10


def test_refined_pine_island_has_issms_top_speed(method):
    solve("pine-island-uniform", **{"solver.method": method, "mesh.refine": 1})
    top_speed = np.hypot(read("result.nc", "vx"), read("result.nc", "vy")).max()
    assert top_speed == pytest.approx(4164.907, abs=1e-3)


def test_outbin_has_the_records_of_issms_own():
    solve("pine-island-coarse", output="ours.outbin")
    theirs = shared_file("cases/issm/pine-island-coarse.outbin")
    ours, issm = read_outbin("ours.outbin"), read_outbin(theirs)
    assert list(ours) == list(issm)
    assert ours["SolutionType"] == issm["SolutionType"]
    for name in ["Vx", "Vy", "Vel", "Pressure"]:
        assert relative_difference(ours[name], issm[name]) < 1e-6
    icestream("compare", "ours.outbin", theirs)


def test_compare_tells_one_grounding_scheme_from_another():
    solve("grounding-subelement-1")
    icestream("compare", "result.nc", shared_file("cases/issm/grounding-subelement-1.outbin"))
    other = shared_file("cases/issm/grounding-subelement-2.outbin")
    icestream("compare", "result.nc", other, status=1)


@pytest.mark.parametrize("case", ["calving-front-levelset", "friction-budd-coulomb", "glen-n4"])
def test_converted_model_keeps_its_laws_and_its_answer(case):
    icestream("convert", shared_file(f"cases/issm/{case}.bin"), "mesh.nc")
    icestream("run", "mesh.nc", "-o", "result.nc", sets={"solver.tolerance": 1e-10})
    assert distance_from_issm(case) < 1e-6


@pytest.mark.parametrize("share", [0.001, 0.5, 0.99999])
def test_truncated_model_is_refused(share):
    whole = shared_file("cases/issm/square-shelf.bin").read_bytes()
    Path("cut.bin").write_bytes(whole[: int(share * len(whole))])
    assert "error: cut.bin: truncated" in icestream("run", "cut.bin", status=2).stderr
