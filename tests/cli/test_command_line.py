"""Commands, options, and the names of what they write."""

import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import QUICKSTART, attribute, command, icestream, read

COMMANDS = ["run", "check", "convert", "compare", "verify", "bench", "keys"]


@pytest.mark.parametrize("word", ["--help", "-h", "help"])
def test_help_lists_every_command(word):
    done = icestream(word)
    assert set(COMMANDS) <= set(re.findall(r"^  icestream (\w+)", done.stdout, re.MULTILINE))
    assert done.stderr == ""


@pytest.mark.parametrize("words", [("compare", "--help"), ("help", "compare")])
def test_help_for_one_command_shows_only_its_options(words):
    text = icestream(*words).stdout
    assert "--rtol" in text
    assert "--set" not in text


def test_version_is_the_one_in_results(shelf):
    icestream("convert", shelf, "mesh.nc")
    version = re.fullmatch(r"icestream (\d+\.\d+\.\d+)\n", icestream("--version").stdout)[1]
    assert attribute("mesh.nc", "version") == version


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no command was given"),
        ("rnu shelf.yaml", "did you mean 'run'?"),
        ("RUN shelf.yaml", "did you mean 'run'?"),
        ("frobnicate", "is no command; 'icestream --help'"),
        ("shelf.yaml", "icestream run shelf.yaml"),
        ("--backend cpu run shelf.yaml", "the command must come first"),
        ("run", "missing from: icestream run INPUT"),
        ("convert shelf.yaml", "missing from: icestream convert INPUT FILE"),
        ("run shelf.yaml out.nc", "'out.nc' is one argument too many"),
        ("keys shelf.yaml", "one argument too many"),
        ("run shelf.yaml mesh.refine=1", "put --set before"),
        ("run shelf.yaml --outpt out.nc", "run has no option --outpt"),
        ("check shelf.yaml -o out.nc", "check has no option -o"),
        ("run shelf.yaml -o", "-o needs a value"),
        ("run shelf.yaml -o --set mesh.refine=1", "-o needs a value"),
        ("run shelf.yaml --set mesh.refine", "write KEY=VALUE"),
        ("run shelf.yaml --set refine=1", "did you mean 'mesh.refine'?"),
        ("run shelf.yaml --backend gpu", "use --backend cuda"),
        ("run shelf.yaml --backend fpga", "auto, cuda, cpu or reference"),
        ("run shelf.yaml --restart absent.nc", "absent.nc: cannot open it"),
        ("bench shelf.yaml --sweeps-only=yes", "takes no value"),
        ("compare a.nc b.nc --rtol tight", "--rtol is 'tight'"),
        ("compare shelf.yaml shelf.yaml", "not a result"),
        ("run absent.yaml", "absent.yaml: cannot open it"),
        ("run .", "this is a folder"),
        ("run shelf.yaml -o absent/out.nc", "its folder does not exist"),
        ("check shelf.yaml --set output.file=absent/out.nc", "its folder does not exist"),
        ("check shelf.yaml --set checkpoint.file=absent/out.nc", "its folder does not exist"),
        ("run shelf.yaml -o ./shelf.yaml", "this is an input"),
        ("run shelf.yaml -o ./out.nc --set output.summary=out.nc", "have the same name"),
        ("run shelf.yaml -o out.nc --set checkpoint.file=./out.nc", "have the same name"),
        ("run shelf.yaml -o model.bin", "does not write them"),
        ("convert shelf.yaml other.yaml", "does not write them"),
        ("convert shelf.yaml mesh.outbin", "end the name in .nc"),
    ],
)
def test_bad_command_line_is_refused(shelf, refusal, line, message):
    assert message in refusal(*line.split())


def test_a_number_at_the_end_of_a_name_is_no_extension(shelf):
    icestream("run", shelf.rename("melt0.5"))
    icestream("run", QUICKSTART, "-o", "melt0.7", "--set=checkpoint.wall_limit=1e-6 s", status=75)
    icestream("run", QUICKSTART, "-o", "melt0.9")
    icestream("run", QUICKSTART, "-o", "melt0.9", "--set=solver.max_iterations=1", status=3)
    endings = sorted(path.name.removeprefix("melt0") for path in Path().glob("melt0*"))
    assert endings == [".5", ".5.result.nc", ".7.checkpoint.nc", ".9", ".9.kept-1"]


def test_result_is_named_after_the_input_in_the_working_directory(shelf):
    Path("decks").mkdir()
    deck = shelf.rename("decks/ross.v2.yaml")
    assert "Wrote ross.v2.result.nc" in icestream("run", deck).stdout
    assert attribute("ross.v2.result.nc", "converged") == 1


@pytest.mark.parametrize(
    ("options", "written"),
    [
        ([], "decks/named.nc"),
        (["--set", "output.file=set.nc"], "set.nc"),
        (["-o", "short.nc", "--set", "output.file=set.nc"], "short.nc"),
        (["--output=long.nc"], "long.nc"),
        (["-o", "/dev/null"], None),
    ],
)
def test_option_wins_over_the_decks_name_for_the_result(shelf, options, written):
    Path("decks").mkdir()
    Path("decks/a.yaml").write_text(shelf.read_text() + "output: {file: named.nc}")
    icestream("run", *options, "decks/a.yaml")
    assert [str(path) for path in Path().rglob("*.nc")] == ([written] if written else [])


def test_two_dashes_end_the_options(shelf):
    shelf.rename("-odd.yaml")
    assert "The input is valid." in icestream("check", "--", "-odd.yaml").stdout


def test_backend_option_picks_the_back_end(shelf, backend):
    done = icestream("run", shelf, "-o", "out.nc", "--backend", backend)
    assert f"Back end: {backend}" in done.stdout
    assert attribute("out.nc", "backend") == backend


def test_without_a_gpu_auto_says_so_and_cuda_fails(shelf, refusal, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "Using the CPU, since" in icestream("run", shelf, "-o", "out.nc").stdout
    assert attribute("out.nc", "backend") == "cpu"
    assert "choose cpu or auto" in refusal("run", shelf, "--backend", "cuda", status=4)


def test_check_shows_sizes_ranges_and_memory_and_writes_nothing(shelf):
    text = icestream("check", shelf, sets={"geometry.thickness": "500 - x / 1000"}).stdout
    assert "561 vertices, 1,000 triangles" in text
    assert re.search(r"Memory needed.* about [\d.]+ [kM]B", text)
    assert re.search(r"thickness +400 +500 +m +561 vertices\n", text)
    assert re.search(r"surface .* derived\n", text)
    assert re.search(r"hardness +1.9e\+08 +1.9e\+08 .*uniform\n", text)
    assert re.search(r"fixed_vx +300 +300 .* 11 vertices\n", text)
    assert "pressure_exponent" not in text
    assert list(Path().iterdir()) == [shelf]


def test_convert_writes_the_refined_problem_and_no_solution(shelf):
    icestream("convert", shelf, "coarse.nc")
    icestream("convert", shelf, "fine.nc", sets={"mesh.refine": 1})
    assert read("fine.nc", "triangles").shape == (4000, 3)
    assert np.array_equal(read("fine.nc", "x")[:561], read("coarse.nc", "x"))
    with h5py.File("fine.nc") as file:
        assert "vx" not in file
        assert "converged" not in file.attrs


@pytest.mark.parametrize("name", ["vx", "viscosity", "area"])
def test_compare_finds_a_difference_and_its_place(shelf, name):
    icestream("run", shelf, "-o", "a.nc")
    Path("b.nc").write_bytes(Path("a.nc").read_bytes())
    icestream("compare", "a.nc", "b.nc", "--rtol", 0)
    with h5py.File("b.nc", "r+") as file:
        file[name][..., 123] *= 1.01
    text = icestream("compare", "a.nc", "b.nc", status=1).stdout
    assert re.search(rf"^{name} .* 123 \(x = ", text, re.MULTILINE)
    icestream("compare", "a.nc", "b.nc", "--rtol", 1e-2)


def test_compare_refuses_results_on_different_meshes(shelf, refusal):
    icestream("convert", shelf, "a.nc")
    icestream("convert", shelf, "b.nc", sets={"mesh.refine": 1})
    assert "561" in refusal("compare", "a.nc", "b.nc")


@pytest.mark.parametrize("sweeps_only", [False, True])
def test_bench_reports_each_figure_and_writes_nothing(shelf, sweeps_only):
    text = icestream("bench", shelf, *["--sweeps-only"] * sweeps_only).stdout
    assert re.search(r"Sweep: +[\d.e-]+ ms", text)
    assert re.search(r"Traffic: .* \d+% of the [\d.]+ GB/s", text)
    assert ("Solve:" in text) != sweeps_only
    assert list(Path().iterdir()) == [shelf]


def test_keys_that_cannot_be_written_are_a_failure():
    with open("/dev/full", "w") as full:
        done = subprocess.run(command("keys"), stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 4
