"""Ice that nothing holds against some rigid motion is found, named, and removed or refused."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from support import grid, icestream, read, velocity, write_mesh

FLOATING = "geometry: {bed: -2000, thickness: 400}\nrheology: {hardness: 1.9e8}\n"


def cells(picture, pins=(), turn=0.0):
    """A mesh with a square of 5 km for each # of the picture, held at the corners `pins`."""
    rows = picture.split()[::-1]
    keep = np.array([sign == "#" for row in rows for sign in row] * 2)
    width, height = len(rows[0]), len(rows)
    whole = grid(width + 1, height + 1, 5e3 * width, 5e3 * height)
    used, triangles = np.unique(whole["triangles"][keep], return_inverse=True)
    x, y = whole["x"][used], whole["y"][used]
    pinned = [(i / 5e3, j / 5e3) in pins for i, j in zip(x, y, strict=True)]
    fixed = np.where(pinned, 0, np.nan)
    turned = (x + 1j * y) * np.exp(1j * turn)
    mesh = {"x": turned.real, "y": turned.imag, "triangles": triangles.reshape(-1, 3)}
    return mesh | {"fixed_vx": fixed, "fixed_vy": fixed}


def deck_for(mesh, more=""):
    Path("deck.yaml").write_text(f"mesh.file: {write_mesh('mesh.h5', mesh)}\n{FLOATING}{more}")
    return "deck.yaml"


def loose_area(done):
    """All that a run has reported [km2]."""
    found = re.search(r"loose ice.*?([\d.]+) km2", done.stderr)
    return float(found[1]) if found else 0


def loose_area_of(deck, sets=None):
    """As `check` finds it [km2], on a mesh that is loose as a whole or not at all."""
    done = icestream("check", deck, sets=sets, status=None)
    assert done.returncode == (2 if loose_area(done) else 0)
    return loose_area(done)


def shelf_with_iceberg(berg_points=4):
    shelf, berg = grid(21, 5), grid(berg_points, berg_points, 5e3, 5e3)
    return shelf | {
        "x": np.append(shelf["x"], berg["x"] + 110e3),
        "y": np.append(shelf["y"], berg["y"] + 5e3),
        "triangles": np.vstack([shelf["triangles"], berg["triangles"] + len(shelf["x"])]),
    }


def test_an_iceberg_is_removed(shelf, backend):
    sets = {"run.backend": backend, "mesh.file": write_mesh("alone.h5", grid(21, 5))}
    assert "loose" not in icestream("run", shelf, "-o", "alone.nc", sets=sets).stderr
    sets |= {"mesh.file": write_mesh("both.h5", shelf_with_iceberg()), "output.summary": "s.json"}
    done = icestream("run", shelf, "-o", "both.nc", sets=sets)
    assert re.search(
        r"warning: .* 10 km3 of loose .*25 km2 around x = 112500, y = 7500", done.stderr
    )
    assert json.loads(Path("s.json").read_text())["loose_ice_volume"] == pytest.approx(1e10)
    np.testing.assert_allclose(velocity("both.nc")[:105], velocity("alone.nc"), atol=1e-3)
    assert not velocity("both.nc")[105:].any()
    assert np.ravel(read("both.nc", "is_ice")).tolist() == [1] * 160 + [0] * 18


def test_an_iceberg_split_across_ranks(shelf):
    mesh = write_mesh("both.h5", shelf_with_iceberg(berg_points=9))
    sets = {"mesh.file": mesh, "solver.tile_size": 8, "solver.tolerance": 0.01}
    one = icestream("run", shelf, "-o", "one.nc", sets=sets)
    sets |= {"output.decomposition": "on"}
    many = icestream("run", shelf, "-o", "many.nc", ranks=3, sets=sets)
    assert len(set(read("many.nc", "rank")[read("many.nc", "x") > 105e3])) > 1
    assert loose_area(many) == 25 and many.stderr.endswith(one.stderr)
    assert np.array_equal(velocity("many.nc"), velocity("one.nc"))


@pytest.mark.parametrize("command", ["run", "check"])
def test_the_deck_can_refuse_it(shelf, refusal, command):
    sets = {"mesh.file": write_mesh("both.h5", shelf_with_iceberg()), "loose_ice": "refuse"}
    assert "25 km2 around x = 112500, y = 7500" in refusal(command, shelf, sets=sets)


def test_the_deck_can_keep_it(shelf):
    sets = {"mesh.file": write_mesh("both.h5", shelf_with_iceberg()), "loose_ice": "keep"}
    assert "loose" not in icestream("run", shelf, "-o", "out.nc", sets=sets).stderr
    assert read("out.nc", "is_ice").all()
    assert np.abs(velocity("out.nc")[105:]).max() > 1


@pytest.mark.parametrize(
    "band",
    [
        {"geometry.thickness": "abs(x - 61e3) < 4e3 ? 0 : 400"},
        {"geometry.ice_levelset": "abs(x - 61e3) < 4e3 ? 1 : -1"},
    ],
)
def test_walls_alone_do_not_hold_what_a_band_cuts_off(shelf, band):
    first = icestream("run", shelf, "-o", "one.nc", sets=band | {"solver.tile_size": 16})
    assert "720 km2 around x = 82000, y = 10000" in first.stderr
    for ranks, threads in [(1, 2), (3, 1), (7, 1)]:
        sets = band | {"solver.tile_size": 16}
        done = icestream("run", shelf, "-o", "many.nc", ranks=ranks, threads=threads, sets=sets)
        assert done.stderr.endswith(first.stderr)  # ranks may be warned that they share a GPU
        assert np.array_equal(velocity("many.nc"), velocity("one.nc"))


@pytest.mark.parametrize(
    ("picture", "pins", "n_loose"),
    [
        pytest.param("##", [(0, 0)], 2, id="one pin"),
        pytest.param("##", [(0, 0), (0, 1)], 0, id="two pins"),
        pytest.param(".# #.", [(0, 0), (0, 1)], 1, id="a hinge"),
        pytest.param(".# #.", [(0, 0), (0, 1), (2, 1)], 0, id="a hinge and a pin"),
        pytest.param(".#. #.#", [(0, 0), (0, 1), (3, 0), (3, 1)], 0, id="two hinges"),
        pytest.param(".# #.", [(0, 1), (2, 2)], 0, id="an arch"),
        pytest.param(".# #.", [(0, 0), (2, 2)], 2, id="a straight arch"),
        pytest.param("..# .#. #..", [(0, 1), (1, 2)], 1, id="a flap on an arch"),
        pytest.param(".#. #.# .#.", [(1, 0), (2, 0)], 3, id="four bars"),
    ],
)
def test_hinges_and_pins(picture, pins, n_loose):
    is_refused = 2 * n_loose > picture.count("#")
    deck = deck_for(cells(picture, pins, turn=0.4))
    done = icestream("run", deck, "-o", "out.nc", status=2 if is_refused else 0)
    assert loose_area(done) == 25 * n_loose
    assert is_refused or (read("out.nc", "is_ice") == 0).sum() == 2 * n_loose


def test_a_hinged_piece_leaves_no_trace_on_the_rest():
    pins = [(0, 0), (0, 1)]
    icestream("run", deck_for(cells("... ##.", pins)), "-o", "alone.nc")
    icestream("run", deck_for(cells("..# ##.", pins)), "-o", "both.nc")
    np.testing.assert_allclose(velocity("both.nc")[:6], velocity("alone.nc"), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    ("walls", "area"), [("south north", 2000), ("south", 2000), ("south west", 0)]
)
def test_oblique_walls(walls, area):
    mesh = grid()
    turned = (mesh["x"] + 1j * mesh["y"]) * np.exp(0.7j) + 2e6
    more = "".join(f"boundaries.{name}.type: free_slip\n" for name in walls.split())
    deck = deck_for(mesh | {"x": turned.real, "y": turned.imag}, more)
    assert loose_area_of(deck) == area


@pytest.mark.parametrize(
    ("friction", "area"),
    [
        ("{coefficient: 1e6}", 0),
        ("{coefficient: 0}", 2000),
        ("{coefficient: 'x + y < 1 ? 1e6 : 0'}", 0),
        ("{law: budd, coefficient: 1, effective_pressure: 0}", 2000),
        ("{law: tsai, coefficient: 1e6, coulomb: 0}", 2000),
        ("{law: tsai, coefficient: 1e6, coulomb: 0.5}", 0),
    ],
)
def test_only_a_bed_that_drags_holds(friction, area):
    sets = {"geometry.bed": 0, "friction": friction}
    assert loose_area_of(deck_for(grid()), sets) == area


@pytest.mark.parametrize(
    ("scheme", "area"), [("subelement_1", 0), ("subelement_2", 0), ("whole_elements", 2000)]
)
def test_one_grounded_vertex_holds_if_the_scheme_gives_it_drag(scheme, area):
    sets = {
        "geometry.bed": "hypot(x - 50e3, y - 10e3) < 1 ? -300 : -2000",
        "friction.coefficient": 1e6,
        "grounding_line.friction": scheme,
    }
    assert loose_area_of(deck_for(grid()), sets) == area


def can_move(mesh, present):
    """Which triangles move in some motion that strains none of those present."""
    points, triangles = np.column_stack([mesh["x"], mesh["y"]]) / 5e3, mesh["triangles"]
    rows = list(np.eye(2 * len(points))[np.repeat(mesh["fixed_vx"] == 0, 2)])
    for a, b in np.dstack([triangles, np.roll(triangles, 1, axis=1)])[present].reshape(-1, 2):
        row = np.zeros_like(points)
        row[a], row[b] = points[a] - points[b], points[b] - points[a]
        rows.append(row.ravel())
    strains, motions = np.linalg.eigh(np.transpose(rows) @ np.array(rows))
    moves = (motions[:, strains < 1e-10] ** 2).sum(axis=1).reshape(-1, 2).sum(axis=1) > 1e-12
    return present & moves[triangles].any(axis=1)


@pytest.mark.parametrize("seed", range(12))
def test_random_floes_against_the_null_space(seed):
    random = np.random.default_rng(seed)
    picture = " ".join("".join(random.choice(["#", "."], 14, p=[0.45, 0.55])) for _ in range(12))
    mesh = cells(picture, [tuple(pin) for pin in random.integers(0, 14, (14, 2))], turn=seed)
    held = np.ones(len(mesh["triangles"]), bool)
    while (moving := can_move(mesh, held)).any():
        held &= ~moving
    sets = {"solver.tile_size": 8, "solver.tolerance": 1}
    is_refused = held.mean() < 0.5
    arguments = ["run", deck_for(mesh), "-o", "out.nc"]
    done = icestream(*arguments, ranks=1 + seed % 3, sets=sets, status=2 if is_refused else 0)
    assert is_refused or np.array_equal(np.ravel(read("out.nc", "is_ice")), held)
    assert loose_area(done) == 12.5 * (~held).sum()
