"""The outline of a domain: closed rings, which may lie within each other but may not meet."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from .arrays import Flags, Indices, Reals, expand_ranges
from .command import BadInput


@dataclass(frozen=True)
class Stretch:
    """A line of (x, y) [m], open or closed. Without a name, it is named for the ring it is in."""

    points: Reals
    name: str = ""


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
            nearest, by_its_end = divmod(int(gaps.argmin()), 2)
            found, is_free[nearest] = stretches[nearest], False
            ring.append(Stretch(found.points[:: -1 if by_its_end else 1], found.name))
        rings.append(ring)
    return rings


def side_of(start: Reals, end: Reals, point: Reals) -> Reals:
    """1 if the point is left of the line, -1 if it is right, and 0 if it is on it."""
    along, to = end - start, point - start
    return np.asarray(np.sign(along[:, 0] * to[:, 1] - along[:, 1] * to[:, 0]))


class Outline:
    """Segment i runs from points[i] to points[following[i]], and belongs to the ring ring_of[i]."""

    def __init__(self, stretches: list[Stretch], size: float, path: Path) -> None:
        """Gaps of up to `size` are bridged, and points within a millionth of it are one."""
        points, names = [], []
        for ring in join_into_rings(stretches, size, path):
            corners = np.concatenate([stretch.points for stretch in ring])
            labels = np.concatenate([[stretch.name] * len(stretch.points) for stretch in ring])
            kept = np.linalg.norm(np.roll(corners, -1, 0) - corners, axis=1) > 1e-6 * size
            if kept.sum() < 3:
                raise BadInput(
                    f"{path}: the ring at x = {corners[0, 0]:.8g}, y = {corners[0, 1]:.8g} has "
                    "fewer than three corners; remove it"
                )
            points.append(corners[kept])
            names.append(labels[kept])
        counts = np.array([len(ring) for ring in points])
        self.points: Reals = np.concatenate(points)
        self.ring_starts: Indices = np.cumsum(counts) - counts
        self.ring_of: Indices = np.repeat(np.arange(len(counts)), counts)
        self.following: Indices = np.arange(len(self.points)) + 1
        self.following[self.ring_starts + counts - 1] = self.ring_starts
        self.ends: Reals = self.points[self.following]
        self.lengths: Reals = np.linalg.norm(self.ends - self.points, axis=1)
        self._check_crossings(path)

        given = np.concatenate(names)
        by_ring = np.where(self.is_hole[self.ring_of], "holes", "outline")
        self.names: list[str] = np.where(given == "", by_ring, given).tolist()

    def _check_crossings(self, path: Path) -> None:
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

    @cached_property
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

    @cached_property
    def is_hole(self) -> Flags:
        return np.array([len(rings) % 2 == 1 for rings in self.enclosing])

    def surfaces(self) -> list[list[int]]:
        """The rings of each separate piece: its outer one, and then its holes."""
        pieces = {ring: [ring] for ring, is_hole in enumerate(self.is_hole) if not is_hole}
        for hole in np.flatnonzero(self.is_hole):
            innermost = max(self.enclosing[hole], key=lambda ring: len(self.enclosing[ring]))
            pieces[innermost].append(int(hole))
        return list(pieces.values())

    def area(self) -> float:
        """[m²]"""
        (x0, y0), (x1, y1) = (self.points - self.points[0]).T, (self.ends - self.points[0]).T
        of_ring = abs(np.bincount(self.ring_of, x0 * y1 - x1 * y0)) / 2
        return float(np.where(self.is_hole, -of_ring, of_ring).sum())
