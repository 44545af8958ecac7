"""Times a deck that Python drives, with a field set each year, against the command."""

import argparse
import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import icestream

from . import ROOT

Timing = tuple[float, int]  # seconds and time steps

# Python stops at each year. With the first of these, the command takes the very same steps.
COMMANDS = {
    "stopping each year": ["output.every=1", "output.fields=thickness"],
    "running through": [],
}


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
    return [f"time.end={options.end}", *options.set]


def time_command(options: argparse.Namespace, more: list[str], result: Path) -> Timing:
    summary = result.with_suffix(".json")
    sets = [*settings(options), *more, f"output.summary={summary}"]
    words = [options.program, "run", options.deck, "--backend", options.backend, "-o", result]
    words += [word for setting in sets for word in ("--set", setting)]
    began = time.monotonic()
    if subprocess.run(words, stdout=subprocess.DEVNULL, check=False).returncode:
        raise ValueError("the command failed")
    return time.monotonic() - began, json.loads(summary.read_bytes())["steps"]


def drive(options: argparse.Namespace, field: str, result: Path) -> Timing:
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
        steps = int(model["steps"])
    return time.monotonic() - began, steps


def time_python(options: argparse.Namespace, field: str, result: Path) -> Timing:
    """In a new process, which starts CUDA as the command must."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(drive, options, field, result).result()


def median_of(options: argparse.Namespace, run: Callable[[Path], Timing]) -> Timing:
    timings = []
    for _ in range(options.repeat):
        with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
            timings.append(run(Path(scratch, "result.nc")))
    return statistics.median(seconds for seconds, _ in timings), timings[0][1]


def main(options: argparse.Namespace) -> int:
    library = options.program.resolve().with_name("libicestream.so")
    os.environ.setdefault("ICESTREAM_LIBRARY", str(library))
    commands = {}
    for label, more in COMMANDS.items():
        commands[label], steps = median_of(options, partial(time_command, options, more))
        print(f"The command, {label}: {commands[label]:.3f} s, {steps} steps", flush=True)
    for field in options.fields:
        seconds, steps = median_of(options, partial(time_python, options, field))
        print(f"Python, setting {field}: {seconds:.3f} s, {steps} steps", flush=True)
        for label, theirs in commands.items():
            print(f"  {seconds / theirs:.2f} times as long as the command {label}")
    return 0
