"""How a mesh is divided among ranks, and what `check` says of it."""

import re

import numpy as np
import pytest
from support import icestream, read

RANKS = 4
SETS = {"mesh.refine": 1, "solver.tile_size": 16, "run.backend": "cpu", "solver.method": "pt"}


def owners(shelf, sets):
    """The rank and the tile of each vertex."""
    sets = sets | {"output.decomposition": "on", "solver.max_iterations": 1}
    icestream("run", shelf, "-o", "out.nc", ranks=RANKS, sets=sets, status=3)
    return read("out.nc", "rank"), read("out.nc", "tile")


def test_check_reports_the_ghosts_and_the_balance_of_a_run(shelf):
    rank, tile = owners(shelf, SETS)
    triangles = read("out.nc", "triangles")
    owned, ghosts, work = np.bincount(rank), np.zeros(RANKS), np.zeros(RANKS)
    for r in range(RANKS):
        ghosts[r] = len(np.unique(triangles[(rank[triangles] == r).any(axis=1)])) - owned[r]
        work[r] = sum((tile[triangles] == t).any(axis=1).sum() for t in set(tile[rank == r]))
    expected = [ghosts.sum() / owned.sum(), max(ghosts / owned), work.max() / work.mean() - 1]

    line = re.search("Ranks: .*", icestream("check", shelf, ranks=RANKS, sets=SETS).stdout)[0]
    reported = [float(figure) / 100 for figure in re.findall(r"([\d.]+)%", line)]
    assert reported == pytest.approx(expected, abs=1e-4)


def test_vertex_without_ice_weighs_a_quarter(shelf):
    rank, _ = owners(shelf, SETS | {"geometry.thickness": "x < 40e3 ? 400 : 0"})
    weights = np.bincount(rank, np.where(read("out.nc", "thickness") > 0, 1, 0.25))
    assert weights == pytest.approx(np.full(RANKS, weights.mean()), rel=0.04)
    assert np.bincount(rank).max() > 2 * np.bincount(rank).min()
