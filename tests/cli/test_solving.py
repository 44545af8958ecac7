"""How a solve shows its progress, and the ways in which it ends."""

import os
import pty
import re
import select
import subprocess

import numpy as np
import pytest
from support import attribute, command, environment, icestream, read, relative_difference, velocity


def watch_long_solve(deck, ends, until):
    """What a solve writes to one end of a pipe or terminal, as far as `until` matches."""
    ours, theirs = ends
    words = command("run", deck, "--backend", "reference", sets={"mesh.refine": 4})
    text = ""
    with subprocess.Popen(words, stdout=theirs, env=environment()) as process:
        os.close(theirs)
        try:
            while not re.search(until, text, re.DOTALL):
                assert select.select([ours], [], [], 600)[0], text
                piece = os.read(ours, 4096)
                assert piece, text
                text += piece.decode()
        finally:
            process.kill()
            os.close(ours)
    return text


def test_progress_on_a_terminal_is_one_live_line(shelf):
    text = watch_long_solve(shelf, pty.openpty(), until="residual.*residual")
    between = text.split("residual")[1]
    assert "\r" in between
    assert "\n" not in between


def test_progress_in_a_log_is_plain_lines(shelf):
    text = watch_long_solve(shelf, os.pipe(), until="residual.*\n")
    assert re.search(r"\n[\d,]+ [\w ]+: residual \d\.\d+e[-+]\d+, to reach 1e-08.*\n", text)
    assert not set(text) & {"\r", "\x1b"}


def test_result_records_its_solve(shelf, backend, method):
    sets = {"solver.method": method, "solver.tolerance": 1e-5}
    done = icestream("run", shelf, "-o", "out.nc", "--backend", backend, sets=sets)
    residual = attribute("out.nc", "relative_residual")
    assert 0 < residual <= 1e-5
    assert f"Converged to {residual:.2e} in {attribute('out.nc', 'iterations'):,} " in done.stdout
    assert done.stderr == ""
    assert read("out.nc", "area") == pytest.approx(2e6)
    assert read("out.nc", "is_ice").all()


def test_too_few_iterations_leave_a_marked_state_and_name_the_place(shelf, method):
    sets = {"solver.method": method, "solver.max_iterations": 2}
    done = icestream("run", shelf, "-o", "out.nc", sets=sets, status=3)
    vertex, x, y = re.search(r"vertex (\d+) .*x = (\S+), y = (\S+)\)", done.stderr).groups()
    assert read("out.nc", "x")[int(vertex)] == float(x)
    assert read("out.nc", "y")[int(vertex)] == float(y)
    assert "raise solver.max_iterations" in done.stderr
    assert attribute("out.nc", "converged") == 0
    assert attribute("out.nc", "iterations") == 2
    assert np.isfinite(velocity("out.nc")).all()
    icestream("bench", shelf, sets=sets, status=3)


def test_overflow_is_not_taken_for_convergence(shelf, method):
    sets = {"solver.method": method, "rheology.hardness": 1e300}
    assert "check the units" in icestream("run", shelf, "-o", "out.nc", sets=sets, status=3).stderr
    assert attribute("out.nc", "converged") == 0


def test_rounding_floor_counts_as_converged_with_a_warning(shelf, backend, method):
    sets = {"solver.method": method, "solver.tolerance": 1e-20}
    done = icestream("run", shelf, "-o", "out.nc", "--backend", backend, sets=sets)
    assert done.stderr.startswith("warning: rounding keeps the residual")
    assert attribute("out.nc", "converged") == 1
    assert attribute("out.nc", "relative_residual") < 1e-11


# With a level surface and no front, nothing loads the ice.
UNLOADED = {"boundaries.east.type": "stress_free", "solver.tolerance": 1e-10}


@pytest.mark.parametrize("guess", [0, 50])
def test_ice_under_no_load_stays_at_rest(shelf, backend, method, guess):
    sets = {**UNLOADED, "solver.method": method, "boundaries.west.vx": 0, "initial.vx": guess}
    icestream("run", shelf, "-o", "out.nc", "--backend", backend, sets=sets)
    assert not velocity("out.nc").any()
    assert np.isfinite(read("out.nc", "viscosity")).all()


def test_ice_that_only_its_boundaries_move_stretches_evenly(shelf, backend, method):
    sets = {**UNLOADED, "solver.method": method, "boundaries.east": "{type: velocity, vx: 800}"}
    icestream("run", shelf, "-o", "out.nc", "--backend", backend, sets=sets)
    x = read("out.nc", "x")
    expected = np.column_stack([300 + 500 * x / 100e3, 0 * x])
    assert relative_difference(velocity("out.nc"), expected) < 1e-7


STEEP_SLOPE = """\
mesh: {rectangle: {x: [0, 4 km], y: [0, 1 km], spacing: 100}}
geometry: {bed: 3000 - tan(pi / 6) * x}
rheology: {hardness: 1e8}
friction: {coefficient: 1e7}
"""
STEPS = "x < 1000 ? 200 : x < 2000 ? 10 : x < 3000 ? 0.001 : 0"


@pytest.mark.parametrize(
    "thickness",
    [
        STEPS,
        "max(200 - 0.19 * x, 10 - 0.009999 * (x - 1000), 0.001 - 1e-6 * (x - 2000), 0)",
    ],
    ids=["steps", "taper"],
)
def test_thin_ice_on_steep_ground_converges(tmp_path, backend, method, thickness):
    (tmp_path / "slope.yaml").write_text(STEEP_SLOPE)
    sets = {"solver.method": method, "geometry.thickness": thickness}
    done = icestream("run", "slope.yaml", "-o", "out.nc", "--backend", backend, sets=sets)
    assert done.stderr == ""
    x, speed = read("out.nc", "x"), velocity("out.nc")
    assert np.isfinite(speed).all()
    assert np.isfinite(read("out.nc", "viscosity")).all()
    assert speed[x == 500, 0].min() > 1000
    assert not speed[x > 3100].any()


def test_thin_ice_on_steep_ground_converges_on_several_ranks(tmp_path, method):
    (tmp_path / "slope.yaml").write_text(STEEP_SLOPE)
    sets = {"solver.method": method, "solver.tile_size": 32, "geometry.thickness": STEPS}
    icestream("run", "slope.yaml", "-o", "one.nc", sets=sets)
    icestream("run", "slope.yaml", "-o", "many.nc", ranks=3, sets=sets)
    np.testing.assert_allclose(velocity("many.nc"), velocity("one.nc"), rtol=1e-6, atol=1e-3)
