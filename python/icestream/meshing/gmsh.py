"""Running the Gmsh program.

Its scripts can run commands, so they get numbers only. Names are added to the mesh afterwards.
"""

import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import SystemFault
from .outline import Outline
from .sizes import Sizes

SETTINGS = """\
Geometry.AutoCoherence = 0;
Mesh.Algorithm = 6; // frontal Delaunay
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
Mesh.LcIntegrationPrecision = 1e-4;
Field[1] = Structured;
Field[1].FileName = "sizes.bin";
Field[1].TextFormat = 0;
Background Field = 1;
"""


def tags(indices: list[int]) -> str:
    return "{" + ", ".join(str(index + 1) for index in indices) + "}"


def script(outline: Outline, groups: list[list[int]]) -> Iterator[str]:
    yield SETTINGS
    corners = outline.first_at_place.tolist()
    for point, (x, y) in enumerate(outline.points.tolist()):
        if corners[point] == point:
            yield f"Point({point + 1}) = {{{x!r}, {y!r}, 0}};"
    for segment, following in enumerate(outline.following.tolist()):
        yield f"Line({segment + 1}) = {tags([corners[segment], corners[following]])};"
    ends = [*outline.ring_starts[1:], len(outline.points)]
    for ring, (start, end) in enumerate(zip(outline.ring_starts, ends, strict=True), 1):
        yield f"Curve Loop({ring}) = {{{start + 1}:{end}}};"
    surfaces = outline.surfaces()
    for surface, rings in enumerate(surfaces, 1):
        yield f"Plane Surface({surface}) = {tags(rings)};"
    yield f"Physical Surface(1) = {{1:{len(surfaces)}}};"
    for group, segments in enumerate(groups, 1):
        yield f"Physical Curve({group}) = {tags(segments)};"


def write_sizes(sizes: Sizes, path: Path) -> None:
    """Gmsh's structured field: the origin, the spacing and the shape, then the values."""
    box = np.array([sizes.x[0], sizes.y[0], 0, sizes.spacing, sizes.spacing, 1], float)
    shape = np.array([*sizes.values.shape, 1], np.int32)
    path.write_bytes(box.tobytes() + shape.tobytes() + sizes.values.tobytes())


def run(folder: Path) -> None:
    words = ["gmsh", "-2", "-format", "msh41", "-v", "2", "outline.geo", "-o", "mesh.msh"]
    try:
        done = subprocess.run(words, cwd=folder, capture_output=True, errors="replace", check=False)
    except FileNotFoundError:
        raise SystemFault("the gmsh program is not on PATH; install it") from None
    said = (done.stderr + done.stdout).splitlines()
    faults = [line for line in said if re.match(r"Error|Warning.*No elements", line)]
    if done.returncode or faults:
        cause = (faults or said or [f"status {done.returncode}"])[0]
        raise SystemFault(f"Gmsh failed: {cause}")


def storable(name: str) -> str:
    """As one line between quotes, of the length that Gmsh allows."""
    return (
        re.sub(r'[\x00-\x1f"/]', "_", name).encode(errors="replace")[:127].decode(errors="ignore")
    )


def make_mesh(outline: Outline, sizes: Sizes, folder: Path, output: Path) -> list[str]:
    """Works in `folder`. Returns the names of the boundaries."""
    groups = defaultdict(list)
    for segment, name in enumerate(outline.names):
        groups[storable(name)].append(segment)
    (folder / "outline.geo").write_text("\n".join(script(outline, list(groups.values()))) + "\n")
    write_sizes(sizes, folder / "sizes.bin")
    run(folder)

    rows = "".join(f'1 {group} "{name}"\n' for group, name in enumerate(groups, 1))
    with (folder / "mesh.msh").open("rb") as plain, output.open("wb") as named:
        named.writelines(plain.readline() for _ in range(3))  # $MeshFormat
        named.write(f"$PhysicalNames\n{len(groups)}\n{rows}$EndPhysicalNames\n".encode())
        shutil.copyfileobj(plain, named)
    return list(groups)
