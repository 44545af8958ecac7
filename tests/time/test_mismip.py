"""The decks of the community's benchmarks, on coarse meshes and for short times."""

import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from evolving import Run
from support import ROOT, icestream


def run(deck, **sets):
    said = icestream("run", deck, sets={"solver.tolerance": 1e-4, **sets}).stdout
    Run(said.split("Wrote ")[-1].strip()).check_budget()


def series(path, name):
    with h5py.File(path) as file:
        return file[name][:]


def report():
    words = [sys.executable, ROOT / "scripts/mismip-report", "."]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def test_mismip_plus_retreats_under_melt_and_readvances_without():
    shutil.copytree(ROOT / "inputs/mismip-plus", ".", dirs_exist_ok=True)
    near_steady = "x < 450e3 ? max(900 * sqrt(1 - x / 450e3) + 100, 150) - bed : 250"
    run(
        "spin-up.yaml",
        **{
            "mesh.rectangle.spacing": 8000,
            "time.end": 300,
            "geometry.thickness": f"'{near_steady}'",
        },
    )
    run("relax-2km.yaml", **{"mesh.refine": 0, "time.end": 10})
    run("relax-1km.yaml", **{"mesh.refine": 0, "time.end": 1100})
    for name in ("ice0", "ice1r", "ice1ra", "ice2r"):
        run(f"{name}.yaml")

    control = series("ice0.nc", "grounded_area")[-1]
    retreat, recovery = (series(name, "grounded_area") for name in ("ice1r.nc", "ice1ra.nc"))
    assert 1500e6 < control - retreat[-1] < 5000e6
    assert recovery[0] == pytest.approx(retreat[-1])
    assert recovery[-1] > recovery[0] + 200e6
    assert control - series("ice2r.nc", "grounded_area")[-1] > 500e6
    assert not series("ice1ra.nc", "basal_melt_flux")[1:].any()
    with h5py.File("ice2r.nc") as file:
        beyond = (file["x"][:] > 520e3) & (file["y"][:] == 40e3)
        assert file["thickness"][-1][beyond].max() < 1

    assert "ice1ra, year 200: line at" in report()
    assert Path("mismip-plus.png").stat().st_size > 10000


def test_mismip3d_bulges_where_the_bed_is_slippery():
    shutil.copytree(ROOT / "inputs/mismip3d", ".", dirs_exist_ok=True)
    near_steady = "x < 610e3 ? 790 + 2900 * (1 - (x / 610e3)^1.33)^0.43 : 330"
    run(
        "standard.yaml",
        **{
            "mesh.rectangle.spacing": 10e3,
            "time.end": 500,
            "geometry.thickness": f"'{near_steady}'",
        },
    )
    run("perturb.yaml")
    run("restore.yaml", **{"time.end": 600})
    lines = [
        [float(word) for word in line.split() if word[0].isdigit()]
        for line in report().splitlines()
    ]
    before, perturbed, after = (middle - wall for middle, wall in lines)
    assert perturbed > 3 + max(abs(before), abs(after))


def test_mismip_stiffens_its_ice_by_stages():
    sets = {"define.stage": "max(ceil(t / 10), 1)", "time.end": 30, "output.every": 10}
    run(ROOT / "inputs/mismip.yaml", **sets)
    softness = series("mismip.result.nc", "hardness")[:, 0] ** -3.0
    assert softness == pytest.approx([4.6416e-24, 4.6416e-24, 2.1544e-24, 1e-24], rel=1e-4, abs=0)
