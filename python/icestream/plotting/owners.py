"""Maps of how a run shared out its mesh: among ranks, and among tiles."""

from collections import defaultdict

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from ..arrays import Indices, Reals
from ..errors import BadInput
from . import lines
from .canvas import Canvas, window_around
from .pixels import Window
from .result import Result
from .style import ACCENT, INK

PASTELS = ["#a5c8e4", "#b7ddb0", "#f9e29c", "#cdbde6", "#9edbd5", "#f5bfa8", "#d5d8dc", "#ecc3dc"]
OWN_FACE, SHARED_FACE, OWNED = "#4c9be8", "#ffc14d", "#0b3d75"
MOST_NUMBERED = 150


def read_owners(result: Result, kind: str) -> Reals:
    """`kind` is "tile" or "rank"."""
    if kind not in result.file:
        fix = (
            "the reference back end has none, so run on another"
            if "rank" in result.file
            else "run again with --set output.decomposition=on"
        )
        raise BadInput(f"{result.path}: it does not record its {kind}s; {fix}")
    return result.read(kind)


def colour_apart(image: Reals) -> Reals:
    """Replaces each owner by a colour that none of its neighbours has, if there is one."""
    count = int(np.nanmax(image)) + 1
    earlier = defaultdict(list)
    for a, b in [(image[1:], image[:-1]), (image[:, 1:], image[:, :-1])]:
        border = abs(a - b) > 0
        for pair in np.unique(np.maximum(a, b)[border] * count + np.minimum(a, b)[border]):
            earlier[int(pair) // count].append(int(pair) % count)
    colours = np.full(count + 1, np.nan)  # the last is for pixels off the mesh
    for owner in range(count):
        taken = {colours[neighbour] for neighbour in earlier[owner]}
        choices = [(owner + shift) % len(PASTELS) for shift in range(len(PASTELS))]
        colours[owner] = next((c for c in choices if c not in taken), choices[0])
    return np.asarray(colours[np.nan_to_num(image, nan=count).astype(int)])


def write_numbers(canvas: Canvas, image: Reals, but: int | None) -> None:
    """Each goes on the pixel of its owner that is nearest to the middle of them all."""
    rows, columns = np.nonzero(np.isfinite(image[::4, ::4]))
    owners = image[::4, ::4][rows, columns].astype(int)
    present, sizes = np.unique(owners, return_counts=True)
    if len(present) > MOST_NUMBERED:
        return
    for owner in present[(present != but) & (sizes > np.median(sizes) / 3)]:
        u, v = 4 * columns[owners == owner], 4 * rows[owners == owner]
        at = np.hypot(u - u.mean(), v - v.mean()).argmin()
        canvas.axes.annotate(
            str(owner),
            (u[at] / canvas.grid.columns, v[at] / canvas.grid.rows),
            xycoords="axes fraction",
            ha="center",
            va="center",
            size=7 if len(present) > 30 else 10,
            path_effects=[withStroke(linewidth=2, foreground="white")],
        )


def draw_owners(canvas: Canvas, result: Result, kind: str, picked: int | None = None) -> None:
    owners = read_owners(result, kind)
    image = canvas.pixels(result).sample_nearest(owners)
    norm = Normalize(-0.5, len(PASTELS) - 0.5)
    painted = canvas.paint(colour_apart(image), ListedColormap(PASTELS), norm)
    write_numbers(canvas, image, picked)
    if picked is None:
        counts = np.bincount(owners.astype(int))
        summary = f"{len(counts):,} {kind}{'s' * (len(counts) > 1)}"
        canvas.legend([Patch(visible=False, label=f"{summary} of up to {counts.max():,} vertices")])
    else:
        painted.set_alpha(0.45)


class Tile:
    """It owns some vertices, lists every element that touches them, and reads their halo."""

    def __init__(self, result: Result, number: int) -> None:
        tiles = read_owners(result, "tile")
        self.result, self.number, self.owns = result, number, tiles == number
        if not self.owns.any():
            raise BadInput(f"{result.path}: it has no tile {number}; choose 0 to {tiles.max()}")
        self.elements: Indices = lines.faces_with(result, self.owns, range(1, 4))
        self.nodes = np.unique(self.elements)

    def surroundings(self) -> Window:
        x, y = self.result.x[self.nodes], self.result.y[self.nodes]
        reach = max(np.ptp(x), np.ptp(y)) * np.array([-1, 1])
        return window_around(x.mean() + 1.4 * reach, y.mean() + 0.85 * reach, margin=0)

    def draw(self, canvas: Canvas) -> None:
        draw_owners(canvas, self.result, "tile", self.number)
        canvas.trace_mesh(self.result, INK, opacity=0.3)
        is_own = self.owns[self.elements].all(axis=1)
        is_owned = self.owns[self.nodes]
        canvas.legend(
            [
                self._dots(canvas, self.nodes[is_owned], OWNED, OWNED, "owned vertices"),
                self._dots(canvas, self.nodes[~is_owned], "white", ACCENT, "halo vertices"),
                self._fill(canvas, self.elements[is_own], OWN_FACE, "elements in this tile alone"),
                self._fill(canvas, self.elements[~is_own], SHARED_FACE, "also in a neighbour"),
            ]
        )

    def _fill(self, canvas: Canvas, corners: Indices, colour: str, what: str) -> Patch:
        shapes = lines.positions(self.result, corners)
        canvas.axes.add_collection(
            PolyCollection(list(shapes), fc=colour, ec="none"), autolim=False
        )
        return Patch(fc=colour, ec=INK, lw=0.3, label=f"{len(corners):,} {what}")

    def _dots(self, canvas: Canvas, nodes: Indices, face: str, rim: str, what: str) -> Line2D:
        x, y = lines.positions(self.result, nodes).T
        size = min(5, 55 / np.sqrt(len(self.nodes)))
        label = f"{len(nodes):,} {what}"
        return canvas.axes.plot(x, y, "o", ms=size, mew=size / 4, mfc=face, mec=rim, label=label)[0]
