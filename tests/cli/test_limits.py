"""Input beyond the stated limits, and files that claim more than they hold."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from support import SHELF, grid, icestream, read, write_mesh

SLAB = {**grid(), "bed": -2000, "thickness": 400, "hardness": 1.9e8}
LAYOUTS = {"plain": {}, "chunked": {"chunks": True}, "compressed": {"compression": "gzip"}}
MASKED = """\
mesh.raster.mask: {file: mask.nc, variable: mask}
geometry: {bed: -2000, thickness: 400}
rheology.hardness: 1.9e8
"""


def test_deck_may_be_one_mebibyte(refusal):
    Path("deck.yaml").write_text(SHELF.ljust(1 << 20, "#"))
    icestream("check", "deck.yaml")
    Path("deck.yaml").write_text(SHELF.ljust((1 << 20) + 1, "#"))
    assert "over 1 MiB" in refusal("check", "deck.yaml")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["x", "triangles", "boundaries/west"])
def test_mesh_must_hold_what_it_claims(refusal, name, layout):
    with h5py.File(write_mesh("mesh.h5", SLAB), "a") as file:
        values = file.pop(name)[...]
        shape = (10**9, *values.shape[1:])
        claim = file.create_dataset(name, shape, values.dtype, **LAYOUTS[layout])
        if claim.chunks:
            claim[: len(values)] = values
    assert f"mesh.h5: {name} claims {np.prod(shape):,} values" in refusal("check", "mesh.h5")


def test_mesh_may_be_compressed_or_virtual():
    with h5py.File(write_mesh("mesh.h5", SLAB), "a") as file:
        file.create_dataset("stored_x", data=file.pop("x"), chunks=(7,), compression="gzip")
        file.create_dataset("triangles", data=file.pop("triangles"), chunks=(9, 2), shuffle=True)
        view = h5py.VirtualLayout(file["stored_x"].shape, float)
        view[:] = h5py.VirtualSource(".", "stored_x", view.shape)
        file.create_virtual_dataset("x", view)
    held = {"boundaries.west": "{type: velocity, vx: 0, vy: 0}"}
    assert "The input is valid." in icestream("check", "mesh.h5", sets=held).stdout


@pytest.mark.parametrize(
    ("lines", "written", "message"),
    [(10**10, False, "claims 10,000,000,000 values"), (10**5, True, "has 1e+10 points")],
)
def test_raster_must_hold_what_it_claims(refusal, lines, written, message):
    with h5py.File("mask.nc", "w") as file:
        for axis, count in {"x": lines, "y": 10**5}.items():
            file.create_dataset(axis, (count,), float, chunks=True)
        file["y"][:] = np.arange(10**5)
        if written:
            file["x"][:] = np.arange(lines)
        file.create_dataset("mask", (10**5, lines), "i1", chunks=(8, 8))[:8, :8] = 1
    Path("deck.yaml").write_text(MASKED)
    assert message in refusal("check", "deck.yaml")


def test_boundaries_are_counted(refusal):
    with h5py.File(write_mesh("mesh.h5", SLAB), "a") as file:
        for number in range(10_000):
            file[f"boundaries/{number}"] = h5py.SoftLink("/boundaries/west")
    lines = "".join(f"{group} 1 1 {group} 1 2\n" for group in range(1, 10_002))
    Path("mesh.msh").write_text(
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n3\n1 0 0 0\n2 1 0 0\n3 0 1 0\n$EndNodes\n"
        f"$Elements\n10002\n{lines}10002 2 0 1 2 3\n$EndElements\n"
    )
    for mesh in ("mesh.h5", "mesh.msh"):
        assert "names over 10,000 boundaries" in refusal("check", mesh)


def test_a_thousand_boundaries_each_get_their_own_edge():
    strip = grid(columns=1001, rows=2, length=1e6, width=1e3)
    write_mesh("mesh.h5", {name: strip[name] for name in ["x", "y", "triangles"]})
    walls = "".join(
        f"  b{i}: {{where: y == 0 && x >= {i}e3 && x <= {i + 1}e3, type: free_slip}}\n"
        for i in range(1000)
    )
    rest = "geometry: {bed: -2000, thickness: 400}\nrheology.hardness: 1.9e8\n"
    Path("deck.yaml").write_text(f"mesh.file: mesh.h5\n{rest}boundaries:\n{walls}")
    icestream("convert", "deck.yaml", "out.nc")
    with h5py.File("out.nc") as file:
        x = file["x"][...]
        middles = [x[file[f"boundaries/b{i}"][...]].mean(axis=1).tolist() for i in range(1000)]
    assert middles == [[1000 * i + 500] for i in range(1000)]


def test_four_thousand_definitions_may_build_on_each_other():
    chain = "".join(f"  a{i + 1}: a{i} + 1\n" for i in range(4000))
    Path("deck.yaml").write_text(f"{SHELF}initial.vx: a4000\ndefine:\n  a0: x / 1000\n{chain}")
    icestream("convert", "deck.yaml", "out.nc")
    np.testing.assert_allclose(read("out.nc", "vx"), read("out.nc", "x") / 1000 + 4000)
