"""The multilevel method: how few iterations it needs, from any guess and on any mesh."""

import json
from pathlib import Path

import numpy as np
import pytest
from parallel.jobs import AT_ONCE, assert_same_bits
from support import (
    QUICKSTART,
    SANITIZED,
    attribute,
    grid,
    icestream,
    read,
    relative_difference,
    shared_file,
    velocity,
    write_mesh,
)

COARSE = {"mesh.rectangle.spacing": "4 km"}


def solve(source, sets, output="out.nc"):
    """Returns the Newton steps and the linear iterations. By name, the method has no fallback."""
    sets = {"solver.method": "multilevel", "output.summary": "summary.json", **sets}
    assert icestream("run", source, "-o", output, sets=sets).stderr == ""
    summary = json.loads(Path("summary.json").read_text())
    return summary["iterations"], summary["linear_iterations"]


def assert_agrees_with_pt(source, sets):
    icestream("run", source, "-o", "pt.nc", sets={**sets, "solver.method": "pt"})
    assert relative_difference(velocity("out.nc"), velocity("pt.nc")) < 1e-6


def test_it_is_the_default():
    assert "Newton steps" in icestream("run", QUICKSTART, sets=COARSE).stdout


@pytest.mark.parametrize(
    "guess", ["0", "1e-20", "-1e4", "1e9", "5000 * sin(x * y)", "x < 50e3 ? 1e6 : 0"]
)
def test_any_guess_leads_to_the_same_answer(guess):
    steps, _ = solve(QUICKSTART, COARSE | {"initial.vx": guess, "initial.vy": f"-({guess}) / 2"})
    assert steps <= 25
    assert_agrees_with_pt(QUICKSTART, COARSE)


@pytest.mark.parametrize("spacing", ["7 km", "5 km", "4.5 km", "2.5 km"])
def test_a_guess_that_slides_the_ice_as_one_stiff_plate(spacing):
    """In single precision, rounding in the plate's stiffness outweighs all that holds it back."""
    assert solve(QUICKSTART, {"mesh.rectangle.spacing": spacing, "initial.vx": 1e9})[0] <= 25


def test_the_answer_as_a_guess_needs_no_step():
    solve(QUICKSTART, COARSE | {"solver.tolerance": 1e-10}, "answer.nc")
    assert solve("answer.nc", {"solver.tolerance": 1e-8}) == (0, 0)


@pytest.mark.parametrize(
    "laws",
    [
        {"rheology.glen_exponent": 1, "rheology.hardness": 1e14},
        {"rheology.glen_exponent": 6, "rheology.hardness": 4e6},
        {"friction.exponent": 1, "friction.coefficient": 1e10},
        {"friction.exponent": 10, "friction.coefficient": 3e5},
        {"friction.law": "tsai", "friction.coulomb": 0.05},
        {"friction.law": "schoof", "friction.coulomb": 0.05},
    ],
    ids=lambda laws: "-".join(map(str, laws.values())),
)
def test_from_rest_under_other_laws(laws):
    steps, linear_iterations = solve(QUICKSTART, COARSE | laws)
    assert steps <= 25
    assert linear_iterations <= 80
    assert_agrees_with_pt(QUICKSTART, COARSE | laws)


def test_counts_hardly_grow_over_a_64_fold_refinement():
    sets = {"mesh.rectangle.spacing": "5 km"}
    counts = np.array([solve(QUICKSTART, sets | {"mesh.refine": level}) for level in (0, 3)])
    assert (counts <= (14, 80)).all()
    assert (counts[1] <= 2.5 * counts[0]).all()


@pytest.mark.parametrize(
    ("case", "level", "most_steps"),
    [("pine-island-uniform", 0, 14), ("jakobshavn", 2, 25), ("friction-schoof-stagnant", 2, 25)],
)
def test_counts_on_issm_models(case, level, most_steps):
    model = shared_file(f"cases/issm/{case}.bin")
    steps, linear_iterations = solve(model, {"mesh.refine": level})
    assert steps <= most_steps
    assert linear_iterations <= 80


STREAM = """\
mesh: {file: mesh.h5}
define:
  along: x * cos(angle) + y * sin(angle)
  across: y * cos(angle) - x * sin(angle)
geometry: {bed: -300 - 0.003 * along, thickness: 1200 - 0.007 * along}
rheology: {hardness: 1.9e8}
friction: {law: weertman, exponent: 3, coefficient: "abs(across - 20e3) < 10e3 ? 5e5 : 2e7"}
boundaries:
  west: {type: velocity, vx: 0, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
"""


def write_stretched_stream(angle):
    """Cells are 5 km long, and narrow to 10 m at the margins of a stream that is 20 km wide."""
    widths = 10 * 1.4 ** np.arange(18)
    away = np.cumsum([0, *widths]) * 10e3 / widths.sum()
    rows = np.unique([margin + side * away for margin in (10e3, 30e3) for side in (-1, 1)])
    mesh = grid(columns=21, rows=len(rows))
    along, across = mesh["x"], np.repeat(rows, 21)
    assert along[1] / np.diff(rows).min() >= 500
    mesh["x"] = along * np.cos(angle) - across * np.sin(angle)
    mesh["y"] = along * np.sin(angle) + across * np.cos(angle)
    write_mesh("mesh.h5", mesh)
    Path("stream.yaml").write_text(STREAM.replace("angle", str(angle)))
    return along, across


@pytest.mark.parametrize(("angle", "level"), [(0, 1), (0.5, 3)])
def test_triangles_stretched_500_to_1_along_shear_margins(angle, level):
    along, across = write_stretched_stream(angle)
    _, coarse = solve("stream.yaml", {})
    speed = np.hypot(*velocity("out.nc")[along == 30e3].T)
    off_centre = abs(across[along == 30e3] - 20e3)
    assert speed[off_centre < 5e3].min() > 10 * speed[off_centre > 15e3].max()

    _, fine = solve("stream.yaml", {"mesh.refine": level})
    assert max(coarse, fine) <= 200
    assert fine <= 2.5 * coarse


def wheel(spokes):
    """A round shelf whose middle vertex has a triangle for each spoke: its mesh, and settings."""
    rings = 3
    angle, radius = np.meshgrid(np.arange(spokes) * 2 * np.pi / spokes, np.arange(1, rings + 1))
    here = 1 + np.arange(spokes * rings).reshape(rings, spokes)
    ahead = np.roll(here, -1, axis=1)
    corners = [
        (0 * here[0], here[0], ahead[0]),
        (here[1:], ahead[1:], ahead[:-1]),
        (here[1:], ahead[:-1], here[:-1]),
    ]
    mesh = {
        "x": np.append(0, 5e3 * radius * np.cos(angle)),
        "y": np.append(0, 5e3 * radius * np.sin(angle)),
        "triangles": np.vstack([np.reshape(fan, (3, -1)).T for fan in corners]),
        "boundaries/coast": np.column_stack([here[-1], ahead[-1]])[: spokes // 4],
    }
    sets = {"geometry": "{bed: -2000, thickness: 400}", "rheology.hardness": 1.9e8,
            "boundaries.coast": "{type: velocity, vx: 0, vy: 0}"}  # fmt: skip
    return write_mesh("wheel.h5", mesh), sets


def test_a_vertex_with_100_triangles(backend):
    mesh, sets = wheel(100)
    sets |= {"run.backend": backend, "run.shared_memory_limit": 49152}
    assert solve(mesh, sets)[1] <= 80


def test_a_vertex_with_2000_triangles():
    mesh, sets = wheel(2000)
    assert solve(mesh, sets | {"run.backend": "cpu"})[1] <= 80


@pytest.mark.usefixtures("gpu")
def test_a_vertex_too_busy_for_shared_memory_is_sent_to_the_cpu(refusal):
    mesh, sets = wheel(2000)
    assert "use the cpu back end" in refusal("run", mesh, "--backend", "cuda", sets=sets)


def test_a_bed_so_firm_that_no_coarse_level_is_needed():
    sets = COARSE | {"geometry.bed": 0, "friction.coefficient": 1e10}
    assert solve(QUICKSTART, sets)[1] <= 40
    assert_agrees_with_pt(QUICKSTART, sets)


def test_a_shelf_that_is_fixed_everywhere(shelf):
    assert solve(shelf, {"fixed.vx": 300, "fixed.vy": 0}) == (0, 0)
    assert read("out.nc", "vx") == pytest.approx(300)


@pytest.mark.parametrize(("length", "hardness"), [(1e-5, 20), (1, 1e14), (100, 1e18)])
def test_single_precision_bears_a_tank_of_syrup_and_a_planet(shelf, length, hardness):
    """A linear shelf between walls spreads at a rate that is known."""
    thickness = 400 * length
    sets = {
        "mesh.rectangle": {
            "x": [0, 100e3 * length],
            "y": [0, 20e3 * length],
            "spacing": 2e3 * length,
        },
        "geometry": {"bed": -5 * thickness, "thickness": thickness},
        "rheology": {"glen_exponent": 1, "hardness": f"{hardness} Pa s"},
        "solver.method": "multilevel",
    }
    icestream("run", shelf, "-o", "out.nc", sets=sets)
    rate = 917 * (1 - 917 / 1028) * 9.81 * thickness / (4 * hardness) * 31556926
    assert relative_difference(read("out.nc", "vx") - 300, rate * read("out.nc", "x")) < 1e-6


@pytest.mark.skipif(SANITIZED, reason="it needs a large mesh")
def test_a_second_visit_to_a_coarse_level_saves_iterations(shelf):
    """With ice on a fifth of the mesh, the first two coarse levels are both cheap and large enough
    for it. This takes 22 iterations, and 27 without."""
    sets = {
        "mesh.rectangle.spacing": 100,
        "geometry.thickness": "x < 20e3 ? 400 : 0",
        "rheology": {"glen_exponent": 1, "hardness": 1e14},
        "solver.tolerance": 1e-10,
        "run.backend": "cpu",
    }
    assert solve(shelf, sets, "/dev/null")[1] <= 23


@pytest.mark.skipif(SANITIZED, reason="it needs a thousand iterations")
@pytest.mark.parametrize("hardness", [7e9, 1e10, 1.2e10])
def test_nearly_rigid_blocks_in_a_shelf_converge_with_the_same_bits_on_any_ranks(shelf, hardness):
    """Their viscosity is a million times the rest's, so single precision leaves the Jacobian
    indefinite. Linear solves then break down, or lead uphill."""
    sets = {
        "mesh.rectangle.spacing": 1000,
        "geometry.thickness": "500 - 3e-3 * x",
        "rheology.hardness": f"sin(x / 5e3) * sin(y / 2e3 + 1) > 0.3 ? {hardness} : 1e8",
        "solver": {"method": "multilevel", "tile_size": 256},
        "run.backend": "cpu",
    }
    for ranks in (1, 2):
        icestream("run", shelf, "-o", f"{ranks}.nc", sets=sets, ranks=ranks)
    assert np.array_equal(velocity("1.nc"), velocity("2.nc"))


@pytest.fixture
def tongue(empty_folder):
    Path("tongue.yaml").write_text(
        "mesh.rectangle: {x: [0, 100 km], y: [0, 200], spacing: 100}\n"
        "geometry: {bed: -2000, thickness: 500 - 3e-3 * x}\n"
        "rheology.hardness: 1.9e8\n"
        "boundaries.west: {type: velocity, vx: 100, vy: 0}\n"
        "run.backend: cpu\n"
    )
    return "tongue.yaml"


NOISY_TONGUE = {"mesh.rectangle.spacing": 200, "geometry.thickness": "619 - 3e-3 * x",
                "initial.vx": "9463 * sin(x * y)", "initial.vy": "4030 * sin(x * y)"}  # fmt: skip


@pytest.mark.parametrize(
    "sets",
    [
        {},
        NOISY_TONGUE,  # its last linear solves are quick
        {"geometry.thickness": "400 - 3e-3 * x", "initial.vx": 100},  # they hardly gain
        {"mesh.rectangle.y": "[0, 400]", "mesh.rectangle.spacing": 400}  # none is slow
        | dict.fromkeys(["initial.vx", "initial.vy"], "x / 899"),
    ],
)
def test_a_thin_tongue_goes_on_until_its_swing_has_settled(tongue, sets):
    """At a residual of 1e-8 alone, these are about 1% off."""
    solve(tongue, sets)
    tight = {"solver.tolerance": 1e-10, "initial.vx": 0, "initial.vy": 0}
    icestream("run", tongue, "-o", "tight.nc", sets=sets | tight)
    assert relative_difference(velocity("out.nc"), velocity("tight.nc")) < 3e-4


def test_a_restart_knows_that_a_small_residual_is_not_enough(tongue):
    solve(tongue, NOISY_TONGUE, "left-alone.nc")
    run, checkpoint = ["run", tongue, "-o", "out.nc"], "out.checkpoint.nc"
    icestream(*run, sets=NOISY_TONGUE | AT_ONCE, status=75)
    run += ["--restart", checkpoint]
    icestream(*run, sets=NOISY_TONGUE | AT_ONCE, status=75)
    met = {"solver.tolerance": 2 * attribute(checkpoint, "relative_residual")}
    icestream(*run, sets=NOISY_TONGUE | met)
    assert attribute("out.nc", "iterations") > attribute(checkpoint, "iterations")
    icestream(*run, sets=NOISY_TONGUE)
    assert_same_bits("out.nc", "left-alone.nc")


def test_a_swing_that_cannot_be_found_is_not_left_to_pt(tongue):
    sets = {"mesh.rectangle": "{x: [0, 300 km], y: [0, 1], spacing: 500}"}
    sets |= {"geometry.thickness": 400, "initial.vy": "x / 899"}
    assert "bends too easily" in icestream("run", tongue, sets=sets, status=3).stderr
