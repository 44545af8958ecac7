"""Meshes that are made from a raster's ice mask."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from data.grids import X, Y, source, write_raster
from support import icestream, read, velocity

MASK = np.random.default_rng(3).integers(0, 4, (len(Y), len(X)))


@pytest.fixture
def deck(empty_folder):
    write_raster(MASK[::-1], {"y": Y[::-1], "x": X}, kind="i1")
    Path("deck.yaml").write_text(f"""\
define.mask: {source()}
mesh.raster.mask: mask >= 2
geometry: {{bed: 0, thickness: 100}}
rheology.hardness: 1.9e8
friction.coefficient: 1e6
""")
    return "deck.yaml"


def contents(path):
    with h5py.File(path) as file:
        sides = {name: edges[...].tolist() for name, edges in file["boundaries"].items()}
        return {name: file[name][...].tolist() for name in ("x", "y", "triangles")} | sides


def test_the_mesh_covers_the_cells_of_the_mask(deck):
    icestream("convert", deck, "m.nc")
    x, y, triangles = (read("m.nc", name) for name in ("x", "y", "triangles"))
    row = abs(y[triangles].mean(axis=1)[:, None] - Y).argmin(axis=1)
    column = abs(x[triangles].mean(axis=1)[:, None] - X).argmin(axis=1)
    counts = np.zeros_like(MASK)
    np.add.at(counts, (row, column), 1)
    assert np.array_equal(counts, 2 * (MASK >= 2))
    assert len(np.unique(triangles)) == len(x) == len(set(zip(x, y, strict=True)))
    assert set(x) == {X[0], *(X[1:] + X[:-1]) / 2, X[-1]}


def test_every_edge_of_the_rim_has_one_name(deck):
    icestream("convert", deck, "m.nc")
    mesh = contents("m.nc")
    assert mesh.pop("land_margin") == mesh["margin"]
    x, y, triangles = (np.array(mesh.pop(name)) for name in ("x", "y", "triangles"))
    sides = np.sort(np.dstack([triangles, np.roll(triangles, 1, axis=1)]).reshape(-1, 2))
    edges, counts = np.unique(sides, axis=0, return_counts=True)
    assert (
        sorted(sorted(e) for named in mesh.values() for e in named) == edges[counts == 1].tolist()
    )
    on = {"west": x == X[0], "east": x == X[-1], "south": y == Y[0], "north": y == Y[-1]}
    for name, is_on in on.items():
        assert is_on[mesh[name]].all()
        assert not is_on[mesh["margin"]].all(axis=1).any()


@pytest.mark.parametrize(("ranks", "sets"), [(3, {}), (5, {"mesh.raster.y": "[0, 3 km]"})])
def test_the_same_on_any_ranks(deck, ranks, sets):
    icestream("convert", deck, "one.nc", sets=sets)
    icestream("convert", deck, "many.nc", ranks=ranks, sets=sets)
    assert contents("one.nc") == contents("many.nc")


def test_limits_and_spacing(deck):
    sets = {"mesh.raster": "{mask: mask >= 0, x: [0, 22 km], y: [0, 6 km], spacing: 6.5 km}"}
    icestream("convert", deck, "m.nc", sets=sets)
    assert sorted(set(read("m.nc", "x"))) == [0, 3500, 10500, 17500, 21000]
    assert sorted(set(read("m.nc", "y"))) == [0, 3000, 6000]


def test_the_shelf_from_a_mask_spreads_as_it_should(shelf):
    """Gaps count as no ice, and the margin is a front."""
    x, y = np.arange(0, 121e3, 4e3), np.arange(0, 21e3, 4e3)
    write_raster(np.tile(np.where(x < 100e3, 400, -9999), (len(y), 1)), {"y": y, "x": x})
    shelf.write_text(shelf.read_text().replace("  east: {type: front}\n", ""))
    icestream("run", shelf, "-o", "out.nc", sets={"mesh.raster.mask": source()})
    rate = (917 * 9.81 * 400 * (1 - 917 / 1028) / (4 * 1.9e8)) ** 3 * 31556926
    assert read("out.nc", "x").max() == 98e3
    np.testing.assert_allclose(
        velocity("out.nc")[:, 0], 300 + rate * read("out.nc", "x"), rtol=1e-5
    )


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ({"mesh.raster.mask": "mask > 9"}, "positive nowhere"),
        ({"mesh.raster.mask": "x > 0"}, "must be a raster"),
        ({"mesh.raster.mask": "mask * thickness"}, "and no field"),
        ({"mesh.raster.x": "[200 km, 300 km]"}, "which spans x = -3500 to 105000"),
        ({"define.mask.variable": "ice"}, "there is no variable 'ice'; the file holds y, x, v"),
    ],
)
def test_refusals(deck, refusal, sets, message):
    assert message in refusal("check", deck, sets=sets)
