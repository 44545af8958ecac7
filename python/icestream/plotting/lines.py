"""The lines on a map, traced on the mesh. Each is an array of (segment, end, x or y) [km]."""

import numpy as np

from ..arrays import Flags, Indices, Reals
from .result import Result

SIDES = [[0, 1], [1, 2], [2, 0]]


def positions(result: Result, nodes: Indices) -> Reals:
    return np.stack([result.x[nodes], result.y[nodes]], axis=-1)


def faces_with(result: Result, marked: Flags, counts: range, among: Flags | None = None) -> Indices:
    """The corners of the faces whose number of marked nodes is one of `counts`."""
    found = []
    for faces, corners in result.triangles():
        marks = marked.view(np.uint8).take(corners)
        count = marks[:, 0] + marks[:, 1] + marks[:, 2]
        chosen = (count >= counts.start) & (count < counts.stop)
        found.append(corners[chosen if among is None else chosen & among[faces]])
    return np.concatenate(found)


def sides_of(corners: Indices) -> Indices:
    return corners[:, SIDES].reshape(-1, 2)


def edge_keys(result: Result, edges: Indices) -> Indices:
    """A number for each edge, whichever way it runs."""
    a, b = edges.T
    return np.asarray(np.minimum(a, b).astype(np.int64) * len(result.x) + np.maximum(a, b))


def edges_of(result: Result, keys: Indices) -> Indices:
    return np.column_stack(np.divmod(keys, len(result.x)))


def unpaired(keys: Indices) -> Indices:
    keys = np.sort(keys, kind="stable")  # it gains from the order that most meshes have
    changes = np.ones(len(keys) + 1, bool)
    changes[1:-1] = keys[1:] != keys[:-1]
    return np.asarray(keys[changes[:-1] & changes[1:]])


def rim_of_ice(result: Result) -> Indices:
    """The edges with ice on one side only. Most others pair off within their own run of faces."""
    left = [
        unpaired(edge_keys(result, sides_of(corners[result.is_ice[faces]])))
        for faces, corners in result.triangles()
    ]
    return edges_of(result, unpaired(np.concatenate(left)))


def conditioned(result: Result, *types: str) -> Indices:
    """The keys of the edges on boundaries of these types."""
    edges = [
        result.file["boundaries"][name][...]
        for name, condition in result.deck.get("boundaries", {}).items()
        if condition["type"] in types
    ]
    return edge_keys(result, np.concatenate([np.empty((0, 2), int), *edges]))


def beside_ice(result: Result, keys: Indices) -> Indices:
    """Those of these edges that belong to a face with ice."""
    if not len(keys):
        return keys
    is_end = np.zeros(len(result.x), bool)
    is_end[edges_of(result, keys)] = True
    sides = sides_of(faces_with(result, is_end, range(2, 4), result.is_ice))
    return np.intersect1d(keys, edge_keys(result, sides))


def front(result: Result) -> Reals:
    """Where the ice ends freely: not at a wall, nor where its velocity is prescribed."""
    if not result.has_boundaries:
        print(
            f"{result.path} has lost its boundaries, as xarray drops groups, so no front is drawn"
        )
        return np.empty((0, 2, 2))
    if "ice_levelset" in result.datasets:
        bare = result.read("ice_levelset") >= 0
        edges = sides_of(faces_with(result, bare, range(2, 3), result.is_ice))
        edges = edges[bare[edges].all(axis=1)]
    else:
        edges = rim_of_ice(result)
    held = conditioned(result, "velocity", "free_slip", "stress_free")
    keys = np.setdiff1d(edge_keys(result, edges), held)
    edges = edges_of(result, np.union1d(keys, beside_ice(result, conditioned(result, "front"))))
    if "fixed_vx" in result.datasets and "fixed_vy" in result.datasets:
        free = np.isnan(result.read("fixed_vx")[edges]) | np.isnan(result.read("fixed_vy")[edges])
        edges = edges[free.any(axis=1)]
    return positions(result, edges)


def grounding_line(result: Result) -> Reals:
    if "ocean_levelset" not in result.datasets:
        return np.empty((0, 2, 2))
    level = result.read("ocean_levelset")
    grounded = level > 0
    sides = sides_of(faces_with(result, grounded, range(1, 3), result.is_ice))
    a, b = sides[grounded[sides[:, 0]] != grounded[sides[:, 1]]].T  # two of each face
    share = (level[a] / (level[a] - level[b]))[:, None]
    crossings = (1 - share) * positions(result, a) + share * positions(result, b)
    return np.asarray(crossings).reshape(-1, 2, 2)
