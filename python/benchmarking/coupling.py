"""Times a deck that Python drives, with a field set each year, against the command."""

import argparse
import math
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import icestream

from . import ROOT


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.ArgumentDefaultsHelpFormatter
    add = parser.add_argument
    add("deck", type=Path)
    add("--end", type=int, default=100, metavar="YEAR", help="time.end")
    add(
        "--fields",
        nargs="+",
        default=["surface_mass_balance", "friction_coefficient"],
        metavar="NAME",
        help="each is set to its own values, in a run of its own",
    )
    add("--device", action="store_true", help="keep the values on the GPU; needs CuPy")
    add("--backend", default="auto", help="as for run")
    add("--repeat", type=int, default=3, metavar="N", help="runs of each, for their median")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="for every run")
    add(
        "--program",
        type=Path,
        default=os.environ.get("ICESTREAM", ROOT / "build/icestream"),
        help="icestream itself; the library is beside it, unless ICESTREAM_LIBRARY names it",
    )


def settings(options: argparse.Namespace) -> list[str]:
    return [f"time.end={options.end}", "time.max_step=1", *options.set]


def time_command(options: argparse.Namespace, result: Path) -> float:
    words = [options.program, "run", options.deck, "--backend", options.backend, "-o", result]
    words += [word for setting in settings(options) for word in ("--set", setting)]
    began = time.monotonic()
    if subprocess.run(words, stdout=subprocess.DEVNULL, check=False).returncode:
        raise ValueError("the command failed")
    return time.monotonic() - began


def drive(options: argparse.Namespace, field: str, result: Path) -> float:
    """From loading the library to freeing the model. Imports are left out."""
    import yaml

    model_type = icestream.Model
    if options.device:
        import cupy  # noqa: F401
    pairs = (setting.partition("=") for setting in settings(options))
    sets = {key: yaml.safe_load(v) if v.startswith(("[", "{")) else v for key, _, v in pairs}
    began = time.monotonic()
    with model_type(options.deck, sets, backend=options.backend) as model:
        values = model.get(field, device=options.device)
        for year in range(math.floor(model.time) + 1, options.end + 1):
            model[field] = values
            model.advance(year)
        model.write(result)
    return time.monotonic() - began


def time_python(options: argparse.Namespace, field: str, result: Path) -> float:
    """In a new process, which starts CUDA as the command must."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(drive, options, field, result).result()


def median_time(options: argparse.Namespace, field: str | None) -> float:
    times = []
    for _ in range(options.repeat):
        with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
            out = Path(scratch, "result.nc")
            times.append(time_python(options, field, out) if field else time_command(options, out))
    return statistics.median(times)


def main(options: argparse.Namespace) -> int:
    library = options.program.resolve().with_name("libicestream.so")
    os.environ.setdefault("ICESTREAM_LIBRARY", str(library))
    command = median_time(options, None)
    print(f"The command, with yearly steps: {command:.3f} s", flush=True)
    for field in options.fields:
        seconds = median_time(options, field)
        print(f"Python, setting {field}: {seconds:.3f} s, {seconds / command:.2f} times as long")
    return 0
