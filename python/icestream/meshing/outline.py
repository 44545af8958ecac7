"""The outline of a domain: closed rings, which may nest, and meet at corners, but not cross."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from ..arrays import Flags, Indices, Reals, expand_ranges
from ..errors import BadInput


@dataclass(frozen=True)
class Stretch:
    """A line of (x, y) [m], open or closed. Without a name, it is named for the ring it is in."""

    points: Reals
    name: str = ""
    has_ice_on_left: bool = False  # known of a polygon's ring, but not of a mere line


def join_into_rings(stretches: list[Stretch], widest_gap: float, path: Path) -> list[list[Stretch]]:
    """Goes on from each end to the nearest other, turning stretches round where that is needed."""
    ends = np.array([stretch.points[[0, -1]] for stretch in stretches])
    is_free = np.ones(len(stretches), bool)
    rings = []
    while is_free.any():
        ring = [stretches[is_free.argmax()]]
        is_free[is_free.argmax()] = False
        while True:
            end = ring[-1].points[-1]
            gaps = np.where(is_free[:, None], np.linalg.norm(ends - end, axis=-1), np.inf)
            closing_gap = float(np.linalg.norm(ring[0].points[0] - end))
            if min(closing_gap, gaps.min()) > widest_gap:
                raise BadInput(
                    f"{path}: a line ends at x = {end[0]:.8g}, y = {end[1]:.8g}, and none goes on "
                    f"within {widest_gap:g} m; close the outline there"
                )
            if closing_gap <= gaps.min():
                break
            by_its_end, nearest = divmod(int(gaps.T.argmin()), len(gaps))  # a start wins a tie
            found, is_free[nearest] = stretches[nearest], False
            ring.append(Stretch(found.points[::-1], found.name) if by_its_end else found)
        rings.append(ring)
    return rings


def without_seams(stretches: list[Stretch]) -> list[Stretch]:
    """Leaves out each segment that also runs the other way, as where two polygons adjoin."""
    segments = [list(pairwise(map(tuple, stretch.points.tolist()))) for stretch in stretches]
    backwards = {(end, start) for line in segments for start, end in line if start != end}
    left = []
    for stretch, line in zip(stretches, segments, strict=True):
        seams = np.flatnonzero([segment in backwards for segment in line])
        pieces = np.split(stretch.points, seams + 1)
        left += [replace(stretch, points=piece) for piece in pieces if np.ptp(piece, axis=0).any()]
    return left


def simple_loops(corners: Reals) -> Iterator[list[int]]:
    """Splits a ring wherever it comes back to one of its corners, which Gmsh cannot follow."""
    trail: dict[tuple[float, ...], int] = {}
    for index, corner in enumerate(map(tuple, corners.tolist())):
        loop = []
        while corner in trail:
            loop.append(trail.popitem()[1])
        if loop:
            yield loop[::-1]
        trail[corner] = index
    yield list(trail.values())


def side_of(start: Reals, end: Reals, point: Reals) -> Reals:
    """1 if the point is left of the line, -1 if it is right, and 0 if it is on it."""
    along, to = end - start, point - start
    return np.asarray(np.sign(along[:, 0] * to[:, 1] - along[:, 1] * to[:, 0]))


class Rings:
    """Segment i runs from points[i] to points[following[i]], and belongs to the ring ring_of[i]."""

    def __init__(self, points: Reals, counts: Indices) -> None:
        self.points = points
        self.ring_starts: Indices = np.cumsum(counts) - counts
        self.ring_of: Indices = np.repeat(np.arange(len(counts)), counts)
        self.following: Indices = np.arange(len(points)) + 1
        self.following[self.ring_starts + counts - 1] = self.ring_starts
        self.ends: Reals = points[self.following]
        self.lengths: Reals = np.linalg.norm(self.ends - points, axis=1)

    @cached_property
    def first_at_place(self) -> Indices:
        """For each point, the first that has the same coordinates."""
        _, first, place = np.unique(self.points, axis=0, return_index=True, return_inverse=True)
        return np.asarray(first[place.ravel()])

    def parted(self) -> "Rings":
        """With the tips cut off the corners that meet. All are cut at one distance, so that the
        cuts cross only where the rings do."""
        meets = np.bincount(self.first_at_place)[self.first_at_place] > 1
        steps = (self.ends - self.points) * (1e-3 * self.lengths.min() / self.lengths[:, None])
        before = self.points - steps[np.argsort(self.following)]
        after = self.points + meets[:, None] * steps
        kept = np.column_stack([meets, np.ones_like(meets)])
        counts = np.add.reduceat(1 + meets, self.ring_starts)
        return Rings(np.stack([before, after], axis=1)[kept], counts)

    def check_crossings(self, path: Path) -> None:
        """Tests only the pairs of segments whose boxes overlap."""
        low, high = np.minimum(self.points, self.ends), np.maximum(self.points, self.ends)
        order = np.argsort(low[:, 0])
        reach = np.searchsorted(low[order, 0], high[order, 0], side="right")
        for some in np.array_split(np.arange(len(order)), len(order) // 1000 + 1):
            first, second = expand_ranges(some + 1, reach[some])
            i, j = order[some[first]], order[second]
            near = (low[i, 1] <= high[j, 1]) & (low[j, 1] <= high[i, 1])
            near &= (self.following[i] != j) & (self.following[j] != i)
            i, j = i[near], j[near]
            meeting = i[self._straddles(i, j) & self._straddles(j, i)]
            if len(meeting):
                (x0, y0), (x1, y1) = self.points[meeting[0]], self.ends[meeting[0]]
                raise BadInput(
                    f"{path}: the outline crosses or touches itself between x = {x0:.8g}, "
                    f"y = {y0:.8g} and x = {x1:.8g}, y = {y1:.8g}; move its points apart"
                )

    def _straddles(self, i: Indices, j: Indices) -> Flags:
        line = self.points[i], self.ends[i]
        return side_of(*line, self.points[j]) * side_of(*line, self.ends[j]) <= 0

    def enclosing(self) -> list[Indices]:
        """For each ring, those around it: the ones that a ray to the east crosses an odd time."""
        rises = np.sign(self.ends[:, 1] - self.points[:, 1])
        found = []
        for ring, point in enumerate(self.points[self.ring_starts]):
            level = np.flatnonzero((self.points[:, 1] > point[1]) != (self.ends[:, 1] > point[1]))
            crossed = level[side_of(self.points[level], self.ends[level], point) == rises[level]]
            odd = np.flatnonzero(np.bincount(self.ring_of[crossed]) % 2)
            found.append(odd[odd != ring])
        return found

    def areas(self) -> Reals:
        """Of each ring, positive if it runs anticlockwise [m²]."""
        origins = self.points[self.ring_starts[self.ring_of]]
        (x0, y0), (x1, y1) = (self.points - origins).T, (self.ends - origins).T
        return np.asarray(np.bincount(self.ring_of, x0 * y1 - x1 * y0) / 2)

    def bounding_ice(self, around: list[Indices], has_ice_on_left: list[bool], path: Path) -> Flags:
        """Which rings have ice on one side only. Polygons may cover one another, so this counts
        the layers within each ring. A ring of mere lines parts ice from none, wherever it is."""
        layers = np.zeros(len(around), int)
        bounds = np.zeros(len(around), bool)
        is_anticlockwise = self.areas() > 0
        for ring in sorted(range(len(around)), key=lambda ring: len(around[ring])):
            outside = layers[innermost(around, ring)] if len(around[ring]) else 0
            if not has_ice_on_left[ring]:
                layers[ring] = not outside
            elif is_anticlockwise[ring]:
                layers[ring] = outside + 1
            elif len(around[ring]):
                layers[ring] = abs(outside - 1)  # a hole in a hole is an island
            else:
                x, y = self.points[self.ring_starts[ring]]
                raise BadInput(
                    f"{path}: the hole at x = {x:.8g}, y = {y:.8g} is outside its polygon; put the "
                    "outer ring first, and give each separate piece a polygon of its own"
                )
            bounds[ring] = bool(layers[ring]) != bool(outside)
        return bounds


def innermost(around: list[Indices], ring: int) -> int:
    """Of the rings around this one."""
    return int(max(around[ring], key=lambda other: len(around[other])))


class Outline(Rings):
    def __init__(self, stretches: list[Stretch], size: float, path: Path) -> None:
        """Gaps of up to `size` are bridged, and points within a millionth of it are one."""
        points, names, has_ice_on_left = [], [], []
        for ring in join_into_rings(stretches, size, path):
            corners = np.concatenate([stretch.points for stretch in ring])
            labels = np.concatenate([[stretch.name] * len(stretch.points) for stretch in ring])
            kept = np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1) > 1e-6 * size
            for loop in simple_loops(corners[kept]):
                if len(loop) < 3:
                    x, y = corners[kept][loop[0]] if loop else corners[0]
                    raise BadInput(
                        f"{path}: the ring or spike at x = {x:.8g}, y = {y:.8g} has fewer than "
                        "three corners; remove it"
                    )
                points.append(corners[kept][loop])
                names.append(labels[kept][loop])
                has_ice_on_left.append(all(stretch.has_ice_on_left for stretch in ring))
        counts = np.array([len(ring) for ring in points])
        rings = Rings(np.concatenate(points), counts)
        parted = rings.parted()
        parted.check_crossings(path)
        around = parted.enclosing()
        bounds = rings.bounding_ice(around, has_ice_on_left, path)

        super().__init__(rings.points[bounds[rings.ring_of]], counts[bounds])
        numbers = np.cumsum(bounds) - 1
        self.around: list[Indices] = [
            numbers[others[bounds[others]]] for others in compress(around, bounds)
        ]
        self.is_hole: Flags = np.array([len(rings) % 2 == 1 for rings in self.around])

        given = np.concatenate(names)[bounds[rings.ring_of]]
        by_ring = np.where(self.is_hole[self.ring_of], "holes", "outline")
        self.names: list[str] = np.where(given == "", by_ring, given).tolist()

    def surfaces(self) -> list[list[int]]:
        """The rings of each separate piece: its outer one, and then its holes."""
        pieces = {ring: [ring] for ring, is_hole in enumerate(self.is_hole) if not is_hole}
        for hole in np.flatnonzero(self.is_hole):
            pieces[innermost(self.around, int(hole))].append(int(hole))
        return list(pieces.values())

    def area(self) -> float:
        """[m²]"""
        of_ring = abs(self.areas())
        return float(np.where(self.is_hole, -of_ring, of_ring).sum())
