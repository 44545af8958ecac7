"""Times solves and sweeps at several sizes, and saves the figures as JSON."""

import argparse
import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import ROOT, Record

# What `icestream bench` prints, after a line with the size and one with the back end.
SWEEP = re.compile(
    r"Sweep: +(?P<milliseconds>\S+) ms, .* or (?P<bytes_per_vertex>\d+) bytes per vertex\n"
    r"Traffic: (?P<traffic_gb_per_s>\S+) GB/s, .* of the (?P<copy_gb_per_s>\S+) GB/s"
)


def levels(text: str) -> range:
    first, _, last = text.partition("-")
    chosen = range(int(first), int(last or first) + 1)
    if not chosen:
        raise ValueError(text)
    return chosen


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.ArgumentDefaultsHelpFormatter
    add = parser.add_argument
    add("input", nargs="?", type=Path, default=ROOT / "inputs/quickstart.yaml", help="as for run")
    add("-o", "--output", type=Path, default="benchmark.json", help="saved after every run")
    add("--refine", type=levels, default="0-2", metavar="A-B", help="the levels of mesh.refine")
    add(
        "--methods", nargs="+", choices=["multilevel", "pt"], default=["multilevel"], help="to time"
    )
    add(
        "--backends",
        nargs="+",
        choices=["auto", "cuda", "cpu", "reference"],
        default=["auto"],
        help="to time",
    )
    add(
        "--sweeps",
        nargs="*",
        type=int,
        metavar="LEVEL",
        help="where to time one; unless given, at the finest",
    )
    add(
        "--shuffled",
        action="store_true",
        help="also solve the finest mesh in random order, by the first method; needs h5py",
    )
    add("--repeat", type=int, default=1, metavar="N", help="runs of each solve")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="for every run")
    add("--launcher", type=shlex.split, default="", help="such as 'srun -n 4'")
    add("--scratch", type=Path, metavar="FOLDER", help="for results; all nodes must see it")
    add(
        "--program",
        default=os.environ.get("ICESTREAM", ROOT / "build/icestream"),
        help="icestream itself",
    )


def command_of(options: argparse.Namespace) -> str:
    """What repeats these runs on another machine."""
    source = options.input.resolve()
    threads = os.environ.get("OMP_NUM_THREADS")
    words = [f"OMP_NUM_THREADS={threads}"] if threads else []
    words += ["scripts/benchmark", "measure"]
    words += [str(source.relative_to(ROOT)) if source.parent == ROOT / "inputs" else source.name]
    words += ["--refine", f"{options.refine[0]}-{options.refine[-1]}"]
    words += ["--backends", *options.backends, "--methods", *options.methods]
    words += [] if options.sweeps is None else ["--sweeps", *map(str, options.sweeps)]
    words += ["--shuffled"] if options.shuffled else []
    words += ["--repeat", str(options.repeat)] if options.repeat > 1 else []
    words += ["--launcher", shlex.join(options.launcher)] if options.launcher else []
    return shlex.join([*words, *set_options(options.set)])


def set_options(settings: list[str]) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def host_processor() -> str:
    named = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return named[1] if named else platform.machine()


class Runs:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.figures: dict[str, list[Record]] = {"solves": [], "sweeps": []}
        self.common = {
            "input": options.input.stem,
            "host": host_processor(),
            "command": command_of(options),
        }
        self.failed = False

    def call(self, *words: object) -> tuple[str | None, float]:
        """A command's output, or None if it fails, and its wall time."""
        began = time.monotonic()
        done = subprocess.run(
            list(map(str, words)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )
        if done.returncode:
            print(f"ended with status {done.returncode}", flush=True)
            self.failed = True
        return None if done.returncode else done.stdout, time.monotonic() - began

    def icestream(self, *words: object, settings: list[str]) -> tuple[str | None, float]:
        return self.call(
            *self.options.launcher, self.options.program, *words, *set_options(settings)
        )

    def at_level(self, level: int) -> list[str]:
        return [*self.options.set, f"mesh.refine={level}"]

    def save(self, kind: str, record: Record) -> None:
        self.figures[kind].append(record | self.common)
        self.options.output.write_text(json.dumps(self.figures, indent=1) + "\n")

    def solve(self, backend: str, method: str, level: int, shuffled: Path | None = None) -> bool:
        print(
            f"{backend}, {method}, refine {level}{', shuffled' if shuffled else ''}:",
            end=" ",
            flush=True,
        )
        # The shuffled file already holds all the settings that concern the problem.
        settings = (
            [s for s in self.options.set if s.startswith(("solver", "run"))]
            if shuffled
            else self.at_level(level)
        )
        result, summary = self.scratch / "result.nc", self.scratch / "summary.json"
        settings += [
            f"solver.method={method}",
            f"output.summary={summary}",
            f"checkpoint.file={self.scratch / 'checkpoint.nc'}",
        ]
        source = shuffled or self.options.input
        output, seconds = self.icestream(
            "run", source, "--backend", backend, "-o", result, settings=settings
        )
        record = json.loads(summary.read_bytes()) if summary.exists() else {}
        summary.unlink(missing_ok=True)
        result.unlink(missing_ok=True)

        if "backend" in record:  # so one that did not converge is on record too
            for path in ("result", "checkpoint", "message"):
                del record[path]
            self.save(
                "solves",
                record | {"refine": level, "shuffled": bool(shuffled), "process_seconds": seconds},
            )
        if output is not None:
            counts = "{vertices:,} vertices, {iterations:,} steps, {linear_iterations} linear"
            times = f"{record['solve_seconds']:.3g} s to solve, {seconds:.3g} s in all"
            print(f"{counts.format_map(record)}; {times}", flush=True)
        return output is not None

    def solve_repeatedly(
        self, backend: str, method: str, level: int, shuffled: Path | None = None
    ) -> bool:
        return all(self.solve(backend, method, level, shuffled) for _ in range(self.options.repeat))

    def sweep(self, backend: str, level: int) -> None:
        print(f"{backend}, sweep, refine {level}:", end=" ", flush=True)
        settings = [*self.at_level(level), "solver.method=pt"]
        output, _ = self.icestream(
            "bench", self.options.input, "--sweeps-only", "--backend", backend, settings=settings
        )
        if output is None:
            return
        size = re.search(r": ([\d,]+) vertices", output)
        processor = re.search(r"Back end: (\w+)(?: on (\d+) ranks)?, (?:each )?([^;\n]*)", output)
        sweep = SWEEP.search(output)
        if not (size and processor and sweep):
            raise ValueError(f"icestream bench printed no figures, but:\n{output}")
        record: Record = {name: float(value) for name, value in sweep.groupdict().items()}
        record |= {"backend": processor[1], "ranks": int(processor[2] or 1), "device": processor[3]}
        self.save("sweeps", record | {"refine": level, "vertices": int(size[1].replace(",", ""))})
        print(
            "{milliseconds:g} ms, {traffic_gb_per_s:g} of {copy_gb_per_s:g} GB/s".format_map(
                record
            ),
            flush=True,
        )

    def shuffle(self, level: int) -> Path | None:
        print(f"shuffling refine {level}:", end=" ", flush=True)
        ordered, shuffled = self.scratch / "ordered.nc", self.scratch / "shuffled.h5"
        output, converting = self.icestream(
            "convert", self.options.input, ordered, settings=self.at_level(level)
        )
        if output is None:
            return None
        output, shuffling = self.call(
            sys.executable, ROOT / "scripts/shuffle-mesh", ordered, shuffled
        )
        ordered.unlink()
        if output is None:
            return None
        print(f"{converting + shuffling:.3g} s", flush=True)
        return shuffled


def main(options: argparse.Namespace) -> int:
    if not os.access(options.output.parent, os.W_OK):
        raise ValueError(f"cannot write in the folder of {options.output}")
    finest = options.refine[-1]
    with tempfile.TemporaryDirectory(prefix="benchmark-", dir=options.scratch) as scratch:
        runs = Runs(options, Path(scratch).resolve())
        for backend in options.backends:
            for method in options.methods:
                for level in options.refine:
                    if not runs.solve_repeatedly(backend, method, level):
                        break  # a finer mesh would fare no better
            for level in [finest] if options.sweeps is None else options.sweeps:
                runs.sweep(backend, level)
        if options.shuffled and (shuffled := runs.shuffle(finest)):
            for backend in options.backends:
                runs.solve_repeatedly(backend, options.methods[0], finest, shuffled)
    if any(runs.figures.values()):
        print(f"Wrote {options.output}")
    return int(runs.failed)
