"""scripts/mismip-report gives no figure for a year that a run has not reached."""

import shutil
import subprocess
import sys

import h5py
from support import ROOT, icestream


def report():
    words = [sys.executable, ROOT / "scripts/mismip-report", "."]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def test_an_unfinished_run_is_refused():
    icestream("run", ROOT / "inputs/regression/melt.yaml", "-o", "standard.nc")
    for name in ("perturb.nc", "restore.nc"):
        shutil.copyfile("standard.nc", name)
    assert report().returncode == 0
    with h5py.File("restore.nc", "r+") as file:
        file["step_done"][-1] = 0
    done = report()
    assert done.returncode == 2
    assert "restore.nc: its run has not reached its end" in done.stderr
