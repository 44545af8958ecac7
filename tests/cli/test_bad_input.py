"""Bad input gets one message with the place and the cause, and leaves an earlier result whole."""

import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import SHELF, command, environment, grid, icestream, limits_memory, write_mesh


@pytest.fixture(autouse=True)
def earlier_result(empty_folder):
    Path("out.nc").write_text("an earlier result")


@pytest.fixture(params=["run", "check", "convert", "bench"])
def refusal_of(request, refusal):
    """As `refusal`, for an input under each command that takes one."""
    output = {"run": ["-o", "out.nc"], "convert": ["out.nc"]}.get(request.param, [])
    return lambda path, **options: refusal(request.param, path, *output, **options)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("thickness", "thikness", r":2: unknown key .* did you mean 'geometry.thickness'"),
        ("rheology:", "geometry:", r":3: .*geometry"),
        ("400}", "400", r":[23]: "),
        ("400", "-400", r":2: geometry.thickness: -400 is out of range"),
        ("400", "nan", r":2: geometry.thickness: the value is NaN"),
        ("400", "400 m/yr", r":2: geometry.thickness: .*m/yr"),
        ("400", "400 - x / 100", r":2: thickness is -20 at vertex 21 .*x = 42000, y = 0.* 330 "),
        ("400", "sqrt(x - 5)", r":2: thickness is NaN at vertex 0 "),
        ("400", "400 + z", r":2: .*'z'"),
        ("400", "2 * thickness", r":2: the expression reads thickness, which has no value"),
        ("400", "9 * surface", r":2: .*thickness.* are each worked out from the other"),
        ("-2000, thickness: 400", "-thickness, thickness: -bed", r":2: .*each worked out"),
        ("bed: -2000, ", "", r": geometry.bed is missing"),
        (", thickness: 400", "", r": geometry.thickness is missing"),
        ("rheology: {hardness: 1.9e8}", "", r": rheology.hardness is missing"),
        ("-2000", "-100", r": some ice is grounded.* needs friction.coefficient"),
        ("rheology:", "constants: {ice_density: 1100}\nrheology:", r": .*no ice could float"),
        ("west", "wets", r":5: .*no such boundary; did you mean 'west'"),
        ("vx: 300", "vx: 300 / y", r":5: boundaries.west.vx is not finite at x = 0, y = 0"),
        ("rheology:", "time: {start: 2015-01-01}\nrheology:", r":3: .*there is a date; write a "),
        ("400", "'t > 2015-06-30 ? 1 : 2'", r":2: .*there is a date"),
        ("rheology:", "fixed.thickness: -5\nrheology:", r":3: fixed.thickness: -5 is out of range"),
        ("rheology:", "fixed.thickness: -x\nrheology:", r":3: fixed_thickness is -2000 at "),
        ("type: front", "type: frnot", r":8: .*did you mean 'front'"),
    ],
)
def test_bad_deck_is_refused(refusal_of, old, new, message):
    Path("deck.yaml").write_text(SHELF.replace(old, new))
    assert re.match(r"error: deck\.yaml" + message, refusal_of("deck.yaml"))


def slab():
    return {**grid(), "bed": -2000, "thickness": np.full(55, 400.0), "hardness": 1.9e8}


@pytest.mark.parametrize(
    ("name", "index", "value", "message"),
    [
        ("thickness", 17, np.nan, "thickness is NaN at vertex 17 "),
        ("thickness", 17, -3, "thickness is -3 at vertex 17 "),
        ("thickness", 17, np.inf, "thickness is inf at vertex 17 "),
        ("x", 17, np.nan, "vertex 17 (counting from 0) is at x = nan"),
        ("triangles", 9, [0, 1, 55], "triangles[9]: vertex 55 is out of range"),
        ("triangles", 9, [0, 1, -1], "triangles[9]: vertex -1 is out of range"),
        ("triangles", 9, [0, 1, 2], "triangle 9 (counting from 0) has no area"),
        ("triangles", 14, [13, 2, 1], "a triangle at vertex 1 (counting from 0; x = 10000, y = 0)"),
        ("boundaries/west", 2, [0, 99], "boundaries/west[2]: vertex 99 is out of range"),
        ("boundaries/west", 2, [0, 54], "row 2 of boundaries/west"),
    ],
)
def test_bad_value_in_a_mesh_is_refused(refusal_of, name, index, value, message):
    mesh = slab()
    mesh[name][index] = value
    assert refusal_of(write_mesh("mesh.h5", mesh)).startswith(f"error: mesh.h5: {message}")


def test_repeated_triangle_is_found_across_ranks():
    mesh = slab()
    mesh["triangles"][14] = mesh["triangles"][-1]
    done = icestream("check", write_mesh("mesh.h5", mesh), ranks=3, status=2)
    assert done.stderr.count("a triangle at vertex 42 ") == 1


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("name", "index", "value"), [("triangles", 14, [15, 16, 28]), ("x", 27, 65e3)]
)
def test_overlapping_triangles_are_refused(name, index, value, ranks):
    mesh = slab()
    mesh[name][index] = value
    done = icestream("run", write_mesh("mesh.h5", mesh), "-o", "out.nc", ranks=ranks, status=2)
    assert done.stderr.count("error: mesh.h5: two triangles overlap along the edge from ") == 1
    assert Path("out.nc").read_text() == "an earlier result"


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_truncated_mesh_is_refused(refusal_of, share):
    path = write_mesh(Path("mesh.h5"), slab())
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    assert re.match(r"error: mesh\.h5: .*(truncated|empty)", refusal_of(path))


def test_result_may_not_replace_its_own_mesh(refusal):
    write_mesh("mesh.h5", slab())
    Path("link.h5").symlink_to("mesh.h5")
    assert "this is an input" in refusal("run", "mesh.h5", "-o", "link.h5")


@pytest.mark.parametrize("option", ["--output=c.nc", "--set=output.summary=c.nc"])
def test_output_may_not_replace_the_checkpoint_that_it_goes_on_from(shelf, refusal, option):
    icestream("run", shelf, sets={"time.end": 1, "checkpoint.file": "c.nc"})
    assert "this is an input" in refusal("run", shelf, "--restart=c.nc", option, "--set=time.end=2")


def test_checkpoint_on_a_signal_may_not_replace_the_mesh(refusal):
    write_mesh("out.checkpoint.nc", slab())
    assert "a checkpoint would destroy" in refusal("run", "out.checkpoint.nc", "-o", "out.nc")


@pytest.mark.parametrize("sets", [{"mesh.refine": 15}, {"mesh.rectangle.spacing": 0.01}])
def test_problem_too_large_for_memory_is_refused_with_the_numbers(shelf, refusal_of, sets):
    message = refusal_of(shelf, sets=sets, status=4)
    assert re.search(r"e\+1\d triangles need about [\d.]+ [TP]B .* but [\d.]+ [MGT]B is", message)


@limits_memory
def test_limit_on_the_process_counts_as_the_memory_there_is(shelf):
    done = subprocess.run(
        command("run", shelf, "--backend", "cpu", sets={"mesh.refine": 7}),
        env=environment(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 4
    assert re.search(r"need about [\d.]+ GB of memory in this process", done.stderr)
