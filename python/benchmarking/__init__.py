"""The steps of scripts/benchmark.

Between them lies a JSON file with a list of `solves` and one of `sweeps`, which have a record for
each run of icestream. A solve's record holds that run's summary (see docs/clusters.md).
"""

from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent

Record = dict[str, Any]
