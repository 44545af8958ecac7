"""The numbers of ranks and threads change no bit of a result."""

import h5py
import numpy as np
import pytest
from parallel.jobs import COARSE, assert_same_bits
from support import QUICKSTART, icestream, read, shared_file

# As (ranks, threads). Where there is one GPU, the ranks share it.
LAYOUTS = {
    "cpu": [(1, 3), (2, 1), (3, 2), (7, 1)],
    "cuda": [(1, 3), (2, 1), (4, 2)],
    "reference": [(3, 1)],
}

# Enough for pt to retune its damping from the sums twice, and cheap on 7 ranks that share 2 cores.
FEW_ITERATIONS = {"pt": 70}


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


def test_refined_issm_model(assert_first_iterations_agree):
    assert_first_iterations_agree(shared_file("cases/issm/pine-island.bin"), {"mesh.refine": 1})


def test_refined_hdf5_mesh_in_random_order(assert_first_iterations_agree):
    icestream("convert", QUICKSTART, "ordered.nc", sets=COARSE)
    random = np.random.default_rng(1)
    with h5py.File("ordered.nc") as ordered, h5py.File("shuffled.h5", "w") as shuffled:
        old = random.permutation(len(ordered["x"]))
        new = np.argsort(old)
        for name in ("x", "y", "bed", "thickness", "hardness", "friction_coefficient"):
            shuffled[name] = read("ordered.nc", name)[old]
        triangles = random.permutation(new[ordered["triangles"][...]])
        shuffled["triangles"] = random.permuted(triangles, axis=1)  # so some run clockwise
        shuffled["glen_exponent"] = random.uniform(2.95, 3, len(triangles))
        for name, edges in ordered["boundaries"].items():
            shuffled[f"boundaries/{name}"] = new[edges[...]]
    sets = {
        "mesh.refine": 1,
        "solver.tile_size": 64,
        "boundaries.west": "{type: velocity, vx: 0, vy: 0}",
        "boundaries.south.type": "free_slip",
    }
    assert_first_iterations_agree("shuffled.h5", sets)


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


def test_outbin():
    for ranks in (1, 3):
        sets = COARSE | {"solver.method": "pt", "solver.max_iterations": 5}
        icestream("run", QUICKSTART, "-o", f"{ranks}.outbin", ranks=ranks, sets=sets, status=3)
    with open("1.outbin", "rb") as alone, open("3.outbin", "rb") as together:
        assert together.read() == alone.read()


def test_halos_through_cuda_aware_mpi(gpu, method):
    sets = COARSE | {"run.backend": "cuda", "solver.method": method}
    asked = icestream("check", QUICKSTART, ranks=2, sets=sets | {"run.cuda_aware_mpi": "auto"})
    if "through CUDA-aware MPI" not in asked.stdout:
        pytest.skip("this MPI is not CUDA-aware")
    assert_layouts_agree(QUICKSTART, sets | {"run.cuda_aware_mpi": "on"}, [(2, 1), (4, 1)], 0)
