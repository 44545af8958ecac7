"""A solve has converged only if its forces balance."""

import json
import re
from pathlib import Path

import pytest
from data.test_loose_ice import cells
from support import attribute, icestream, velocity, write_mesh

# A slab on land, whose bed bears at most `coulomb` times its weight against a slope of 0.6.
SLOPE = """\
mesh: {rectangle: {x: [0, 2 km], y: [0, 1 km], spacing: 200}}
geometry: {bed: 3000 - 0.6 * x, thickness: 50}
rheology: {hardness: 1e8}
friction: {law: schoof, coefficient: 1e6, coulomb: 0.5}
"""
WALLS = {"boundaries": "{south: {type: free_slip}, north: {type: free_slip}}"}
WEIGHT = 917 * 9.81 * 50  # [Pa]


def run(sets, status=3, **options):
    Path("deck.yaml").write_text(SLOPE)
    return icestream("run", "deck.yaml", "-o", "out.nc", sets=sets, status=status, **options).stderr


def share_borne(message):
    return float(re.search(r"bears at most ([\d.]+)%", message)[1])


def test_a_bed_that_is_too_weak_is_named_with_its_place(backend, method):
    message = run({"run.backend": backend, "solver.method": method})
    assert "the bed cannot hold the ice around x = 1000, y = 500" in message
    assert share_borne(message) == pytest.approx(100 * 0.5 / 0.6, abs=0.1)
    assert attribute("out.nc", "converged") == 0
    assert attribute("out.nc", "iterations") < (2100 if method == "pt" else 40)


@pytest.mark.parametrize(
    "friction",
    [
        "{law: tsai, coulomb: 0.3}",
        "{law: budd_coulomb, coulomb: 0.3}",
        "{law: regularized_coulomb_pressure, coulomb: 0.3, threshold_factor: 1e-8}",
        f"{{law: regularized_coulomb, coefficient: {30 * WEIGHT}, threshold_speed: 1e-6 m/s}}",
    ],
)
def test_every_law_with_a_limit_can_be_too_weak(friction):
    assert share_borne(run({"friction": friction} | WALLS, ranks=2)) == pytest.approx(50, abs=0.1)


def test_a_bed_that_barely_holds_gives_the_speed_of_its_law(method):
    sides = {"boundaries": "{all: {where: 1, type: stress_free}}"}
    run(
        sides
        | {"friction.coulomb": 0.61, "solver.method": method, "rheology.strain_rate_floor": 1},
        0,
    )
    speed = (0.6 * WEIGHT / 1e6) ** 3 / (1 - (0.6 / 0.61) ** 3) * 31556926
    assert velocity("out.nc")[:, 0] == pytest.approx(speed, rel=1e-4)


def test_ice_can_turn_about_the_one_place_that_holds_it():
    """The bed could bear the load twice over, but not its moment."""
    coulomb = {"friction.coulomb": "y < 1 && x < 1 ? 200 : 0.01", "friction.law": "tsai"}
    assert share_borne(run(coulomb | {"friction.coefficient": 1e12})) < 100


def test_a_small_weak_body_is_found_beside_a_large_sound_one():
    sets = {
        "mesh.rectangle.x": "[0, 40 km]",
        "geometry.bed": "x < 3e3 ? 3000 - 0.6 * x : 1200",
        "geometry.thickness": "x > 5e3 ? 1000 : x < 500 ? 1 : 0",
        "friction.coefficient": 1e7,
    }
    assert "the bed cannot hold the ice around x = 300, y = 500" in run(sets)


def test_hinged_bodies_can_give_way_together():
    mesh = write_mesh("mesh.h5", cells(".#. #.# .#."))
    sets = {"mesh.file": mesh, "geometry.bed": "1e4 - 0.6 * x"}
    assert "the bed cannot hold the ice around" in run(sets)


def test_a_bed_that_weakens_ends_the_run_in_that_year(backend):
    sets = {"geometry.bed": "3000 - 0.01 * x", "friction.coulomb": "t < 0.95 ? 0.5 : 0.005"}
    message = run(sets | {"friction.coefficient": 1e8, "time.end": 2, "run.backend": backend})
    assert re.search(r"in year (0\.9\d*|1[.\d]*) of .*the bed cannot hold", message)


@pytest.mark.parametrize("method", ["auto", "pt"])
def test_rounding_excuses_no_large_residual(method):
    """The answer is 6e14 m/yr, at which a rigid slab's forces are lost in rounding."""
    sets = {"friction": "{law: weertman, coefficient: 1e3}", "solver.method": method}
    sides = {"boundaries": "{all: {where: 1, type: stress_free}}", "initial.vx": 3e14}
    Path("deck.yaml").write_text(SLOPE.replace(", coulomb: 0.5", ""))
    done = icestream("run", "deck.yaml", "-o", "out.nc", sets=sets | sides, status=3)
    assert "rounding hides the forces" in done.stderr
    assert attribute("out.nc", "converged") == 0


once_and_in_time = pytest.mark.parametrize("end", [{}, {"time.end": 1}], ids=["once", "in time"])


@once_and_in_time
def test_ice_that_is_all_loose_is_refused(shelf, refusal, end):
    shelf.write_text(shelf.read_text().replace(", vy: 0", "").replace("free_slip", "front"))
    assert "100% of the volume is loose ice" in refusal("run", shelf, sets=end)


@once_and_in_time
def test_ice_that_is_mostly_loose_is_refused(shelf, refusal, end):
    band = {"geometry.thickness": "abs(x - 31e3) < 2e3 ? 0 : 400"}
    assert re.search("(69|70)% of the volume is loose ice", refusal("run", shelf, sets=band | end))


def test_the_summary_has_the_loose_volume_that_is_announced():
    """In time, the vertex on which a piece hangs keeps its ice."""
    mesh = write_mesh("mesh.h5", cells("..# ##.", pins=[(0, 0), (0, 1)]))
    sets = {"mesh.file": mesh, "geometry": "{bed: -2000, thickness: 400}", "time.end": 0}
    said = run(sets | {"output.summary": "s.json"}, status=0)
    removed = float(re.search(r"removed ([\d.]+) km3", said)[1]) * 1e9
    assert json.loads(Path("s.json").read_text())["loose_ice_volume"] == pytest.approx(
        removed, 1e-5
    )


def test_loose_ice_of_fixed_thickness_is_refused(shelf):
    band = {"geometry.thickness": "abs(x - 81e3) < 2e3 ? 0 : 400", "time.end": 1}
    done = icestream("run", shelf, sets=band | {"boundaries.east.thickness": 400}, status=2)
    assert "is loose, but its thickness is fixed" in done.stderr
