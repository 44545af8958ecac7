"""The numbers of ranks and threads change no bit of a result."""

import subprocess
import sys

import h5py
import numpy as np
import pytest
from parallel.jobs import COARSE, assert_same_bits
from support import QUICKSTART, ROOT, icestream, read, relative_difference, shared_file, velocity

# As (ranks, threads). Where there is one GPU, the ranks share it.
LAYOUTS = {
    "cpu": [(1, 3), (2, 1), (3, 2), (7, 1)],
    "cuda": [(1, 3), (2, 1), (4, 2)],
    "reference": [(3, 1)],
}

# Enough for pt to retune its damping from the sums twice, and for multilevel to group its levels
# twice, yet cheap on 7 ranks that share 2 cores.
FEW_ITERATIONS = {"pt": 70, "multilevel": 7}


def assert_layouts_agree(source, sets, layouts, status):
    def run(output, ranks, threads):
        done = icestream(
            "run", source, "-o", output, ranks=ranks, threads=threads, sets=sets, status=status
        )
        return [line for line in done.stderr.splitlines() if line.startswith("error: ")]

    message = run("alone.nc", 1, 1)
    assert np.any(read("alone.nc", "vx"))
    for ranks, threads in layouts:
        output = f"{ranks}-ranks-{threads}-threads.nc"
        assert run(output, ranks, threads) == message  # it names the worst vertex
        assert_same_bits(output, "alone.nc")


@pytest.fixture(params=["cpu", "cuda"])
def tiled_backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def assert_first_iterations_agree(tiled_backend, method):
    def check(source, sets):
        sets = sets | {
            "run.backend": tiled_backend,
            "solver.method": method,
            "solver.max_iterations": FEW_ITERATIONS[method],
        }
        assert_layouts_agree(source, sets, LAYOUTS[tiled_backend][-2:], status=3)

    return check


def test_whole_solve(backend, method):
    sets = COARSE | {"run.backend": backend, "solver.method": method}
    assert_layouts_agree(QUICKSTART, sets, LAYOUTS[backend], status=0)


def test_refined_deck_on_default_tiles(assert_first_iterations_agree):
    assert_first_iterations_agree(QUICKSTART, {"mesh.rectangle.spacing": "5 km", "mesh.refine": 2})


def test_coarse_level_that_is_too_large_to_gather(tiled_backend, shelf):
    """These 63,000 vertices make more than the 4,096 aggregates that go to one rank."""
    sets = {
        "mesh.rectangle.spacing": 180,
        "geometry.thickness": "500 - x / 400 + y / 500",
        "run.backend": tiled_backend,
        "solver.method": "multilevel",
        "solver.max_iterations": 2,
    }
    assert_layouts_agree(shelf, sets, LAYOUTS[tiled_backend][-2:], status=3)


def test_coarse_level_that_is_visited_twice(tiled_backend):
    """The third level of these 480,000 vertices has about 6,000 nodes."""
    sets = {
        "mesh.rectangle.spacing": 158,
        "solver.method": "multilevel",
        "solver.max_iterations": 1,
        "run.backend": tiled_backend,
    }
    assert_layouts_agree(QUICKSTART, sets, LAYOUTS[tiled_backend][1:2], status=3)


def test_refined_issm_model(assert_first_iterations_agree):
    assert_first_iterations_agree(shared_file("cases/issm/pine-island.bin"), {"mesh.refine": 1})


@pytest.fixture
def shuffled_mesh(empty_folder):
    """Writes ordered.nc, with a field on the faces, and shuffled.h5."""
    icestream("convert", QUICKSTART, "ordered.nc", sets=COARSE)
    with h5py.File("ordered.nc", "r+") as mesh:
        del mesh["glen_exponent"]
        mesh["glen_exponent"] = np.linspace(2.95, 3, len(mesh["triangles"]))
        mesh["glen_exponent"].attrs["location"] = np.bytes_("face")
    script = ROOT / "scripts" / "shuffle-mesh"
    subprocess.run([sys.executable, script, "ordered.nc", "shuffled.h5"], check=True)


def test_refined_hdf5_mesh_in_random_order(assert_first_iterations_agree, shuffled_mesh):
    assert_first_iterations_agree("shuffled.h5", {"mesh.refine": 1, "solver.tile_size": 64})


def test_shuffled_mesh_is_the_same_problem(shuffled_mesh):
    found = []
    for source in ("ordered.nc", "shuffled.h5"):
        icestream("run", source, "-o", "out.nc", sets={"solver.tolerance": 1e-10})
        order = np.lexsort([read("out.nc", "x"), read("out.nc", "y")])
        found.append(velocity("out.nc")[order])
    assert np.mean(order == np.arange(len(order))) < 0.1
    assert relative_difference(*found) < 1e-7


def test_ranks_without_ice(assert_first_iterations_agree, shelf):
    sets = {"geometry.thickness": "x < 5e3 ? 400 - x / 50 : 0", "solver.tile_size": 16}
    assert_first_iterations_agree(shelf, sets)
    assert read("alone.nc", "is_ice").mean() < 0.07


def test_ranks_without_tiles(assert_first_iterations_agree, shelf):
    assert_first_iterations_agree(shelf, {"solver.tile_size": 300})
    assert 300 < len(read("alone.nc", "x")) <= 600


def test_more_ranks_than_vertices(tiled_backend, method, shelf):
    sets = {
        "mesh.rectangle": "{x: [0, 20 km], y: [0, 20 km], spacing: 20 km}",
        "solver.tile_size": 1,
        "run.backend": tiled_backend,
        "solver.method": method,
    }
    assert_layouts_agree(shelf, sets, [(7, 1)], status=0)


def test_ranks_that_write_in_turn():
    """As they do with serial HDF5, and with any HDF5 for a path too long for Open MPI."""
    sets = COARSE | {"solver.method": "pt", "solver.max_iterations": 5}
    for ranks, output in [(1, "alone.nc"), (3, "x" * 220)]:
        icestream("run", QUICKSTART, "-o", output, ranks=ranks, sets=sets, status=3)
    assert_same_bits(output, "alone.nc")


def test_outbin():
    for ranks in (1, 3):
        sets = COARSE | {"solver.method": "pt", "solver.max_iterations": 5}
        icestream("run", QUICKSTART, "-o", f"{ranks}.outbin", ranks=ranks, sets=sets, status=3)
    with open("1.outbin", "rb") as alone, open("3.outbin", "rb") as together:
        assert together.read() == alone.read()


def test_mpi_whose_cuda_support_is_turned_off(gpu, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_opal_cuda_support", "0")
    sets = COARSE | {"run.backend": "cuda", "run.cuda_aware_mpi": "auto"}
    assert "through pinned memory" in icestream("check", QUICKSTART, ranks=2, sets=sets).stdout


def test_halos_through_cuda_aware_mpi(gpu, method):
    sets = COARSE | {"run.backend": "cuda", "solver.method": method}
    asked = icestream("check", QUICKSTART, ranks=2, sets=sets | {"run.cuda_aware_mpi": "auto"})
    if "through CUDA-aware MPI" not in asked.stdout:
        pytest.skip("this MPI is not CUDA-aware")
    assert_layouts_agree(QUICKSTART, sets | {"run.cuda_aware_mpi": "on"}, [(2, 1), (4, 1)], 0)
