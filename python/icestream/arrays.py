"""Names for the kinds of array, and a loop that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def expand_ranges(starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
    """Every pair (i, k) with starts[i] <= k < ends[i], as an array of i and one of k."""
    counts = np.maximum(ends - starts, 0)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (starts + counts - np.cumsum(counts))[owner]
