"""Rewrites the marked tables and plots of a page from saved figures."""

import argparse
import json
import re
import statistics
from collections.abc import Callable
from pathlib import Path

from . import ROOT, Record

# As in <!-- benchmark solves input=quickstart backend=cuda -->, where the filters are optional.
MARKED = re.compile(
    r"(?P<opening><!-- benchmark (?P<kind>solves|sweeps|plot)(?P<filters>(?: \w+=\S+)*) -->\n)"
    r"(?:(?!<!-- benchmark).)*?(?=<!-- end -->)",
    re.DOTALL,
)

Columns = dict[str, Callable[[Record], str]]


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("figures", nargs="+", type=Path, metavar="JSON", help="from the measure step")
    add("--page", type=Path, default=ROOT / "docs/performance.md", help="docs/performance.md")
    add(
        "--peer",
        nargs=4,
        action="append",
        default=[],
        metavar=("INPUT", "LABEL", "VERTICES", "SECONDS"),
        help="another program's solve, for the plot of INPUT, which is named without its extension",
    )


def rounded(value: float) -> str:
    """To three significant digits, and never with an exponent."""
    return f"{value:,.{max(0, 2 - int(f'{value:.2e}'.partition('e')[2]))}f}"


def processor(run: Record) -> str:
    device = run["device"] if run["ranks"] == 1 else f"{run['ranks']} ranks of {run['device']}"
    return f"{run['backend']}, {device}"


def memory_per_vertex(run: Record) -> str:
    peak = run["peak_gpu_bytes"] or run["peak_host_bytes"]
    return f"{peak * run['ranks'] / run['vertices']:,.0f}"


SETTING: Columns = {
    "Input": lambda run: run["input"],
    "Back end": processor,
    "Method": lambda run: run.get("method", ""),
}
SIZE: Columns = {
    "`refine`": lambda run: f"{run['refine']}{', shuffled' if run.get('shuffled') else ''}",
    "Vertices": lambda run: f"{run['vertices']:,.0f}",
}
FIGURES: dict[str, Columns] = {
    "solves": {
        "Steps": lambda run: f"{run['iterations']:,.0f}",
        "Linear iterations": lambda run: f"{run['linear_iterations']:,.0f}",
        "Solve (s)": lambda run: rounded(run["solve_seconds"]) if run["converged"] else "failed",
        "Process (s)": lambda run: rounded(run["process_seconds"]),
        "Bytes per vertex": memory_per_vertex,
    },
    "sweeps": {
        "Sweep (ms)": lambda run: rounded(run["milliseconds"]),
        "Bytes per vertex": lambda run: f"{run['bytes_per_vertex']:.0f}",
        "GB/s": lambda run: rounded(run["traffic_gb_per_s"]),
        "Copy (GB/s)": lambda run: rounded(run["copy_gb_per_s"]),
        "Share": lambda run: f"{run['traffic_gb_per_s'] / run['copy_gb_per_s']:.0%}",
    },
}


def merge_repeats(runs: list[Record]) -> list[Record]:
    """One record for each setting and size, with the median of each figure."""
    groups: dict[tuple[object, ...], list[Record]] = {}
    for run in runs:
        setting = (*(text(run) for text in SETTING.values()), run["host"])
        key = (*setting, run["refine"], run.get("shuffled"), run["vertices"], run.get("converged"))
        groups.setdefault(key, []).append(run)
    return [
        {
            name: statistics.median(run[name] for run in group) if type(value) is float else value
            for name, value in group[0].items()
            if all(run.get(name) is not None for run in group)
        }
        for _, group in sorted(groups.items())
    ]


def table(kind: str, runs: list[Record]) -> str:
    """What all rows have in common is said once, below them."""
    merged = merge_repeats(runs)
    varying = {name: text for name, text in SETTING.items() if len(set(map(text, merged))) > 1}
    columns = varying | SIZE | FIGURES[kind]
    rows = [list(columns), *([text(run) for text in columns.values()] for run in merged)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|" + "".join("---|" if name in varying else "--:|" for name in columns))
    machines = dict.fromkeys(f"{processor(run)}; host {run['host']}" for run in runs)
    commands = dict.fromkeys(run["command"] for run in runs)
    return "\n".join([*lines, "", f"On {'. On '.join(machines)}:", "", "```sh", *commands, "```"])


def plot(runs: list[Record], peers: list[list[str]], folder: Path) -> str:
    from .plot import draw  # only this needs Matplotlib

    links = []
    for source in dict.fromkeys(run["input"] for run in runs):
        ours: dict[str, list[tuple[float, float]]] = {}
        for run in merge_repeats([run for run in runs if run["input"] == source]):
            if run["converged"] and not run["shuffled"]:
                point = (run["vertices"], run["solve_seconds"])
                ours.setdefault(f"{run['method']}: {processor(run)}", []).append(point)
        theirs: dict[str, list[tuple[float, float]]] = {}
        for _, label, vertices, seconds in (peer for peer in peers if peer[0] == source):
            theirs.setdefault(label, []).append((float(vertices), float(seconds)))
        name = f"performance-{source}.png"
        draw(source, ours, theirs).savefig(folder / name)
        links.append(f"![The time of a solve against the number of vertices, for {source}]({name})")
    return "\n\n".join(links)


def load(paths: list[Path]) -> dict[str, list[Record]]:
    figures: dict[str, list[Record]] = {kind: [] for kind in FIGURES}
    for path in paths:
        try:
            saved = json.loads(path.read_bytes())
            for kind, runs in figures.items():
                runs.extend(saved[kind])
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{path} is not from `benchmark measure`") from None
    return figures


def main(options: argparse.Namespace) -> int:
    figures = load(options.figures)
    for source, *_ in options.peer:
        if all(run["input"] != source for run in figures["solves"]):
            raise ValueError(f"--peer names the input {source}, of which there are no solves")

    def rewrite(marked: re.Match[str]) -> str:
        kind, filters = marked["kind"], [f.split("=", 1) for f in marked["filters"].split()]
        runs = [
            run
            for run in figures["solves" if kind == "plot" else kind]
            if all(str(run.get(name)) == value for name, value in filters)
        ]
        print(f"{kind}{marked['filters']}: {f'{len(runs)} runs' if runs else 'left as it was'}")
        if not runs:
            return marked[0]
        text = (
            plot(runs, options.peer, options.page.parent) if kind == "plot" else table(kind, runs)
        )
        return f"{marked['opening']}\n{text}\n\n"

    page, count = MARKED.subn(rewrite, options.page.read_text(encoding="utf-8"))
    if not count:
        raise ValueError(f"{options.page} has no <!-- benchmark KIND --> with an <!-- end -->")
    options.page.write_text(page, encoding="utf-8")
    return 0
