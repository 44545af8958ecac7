"""Pictures that are not maps: the time series, and the convergence history."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from .command import BadInput
from .result import Result, text_of
from .style import ACCENT, FAINT, with_units

ITERATIONS_ARE = {"pt": "Sweeps", "multilevel": "Newton steps"}


def marker_for(count: int) -> str:
    return "o" if count <= 40 else ""


def series(result: Result, names: list[str], dpi: int) -> Figure:
    """A panel for each name; without names, for every series of the file."""
    names = names or result.series_names()
    if not names:
        raise BadInput(f"{result.path}: it has no time series; only a run through time writes them")
    columns = 1 if len(names) <= 3 else 2
    rows = -(-len(names) // columns)
    figure = Figure(figsize=(5 + 2.5 * columns, 1 + 2 * rows), dpi=dpi, layout="constrained")
    for index, name in enumerate(names):
        variable = result.series(name)
        axes = figure.add_subplot(rows, columns, index + 1)
        axes.plot(
            result.years, variable.values, c=ACCENT, marker=marker_for(len(result.years)), ms=3
        )
        axes.set_ylabel(with_units(variable.label, variable.units))
        axes.set_xlabel("Year" if index >= len(names) - columns else "")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid()
    return figure


def convergence(result: Result, dpi: int) -> Figure:
    if result.is_in_time:
        raise BadInput(f"{result.path}: a run in time keeps no history of its solves; try --series")
    if "convergence" not in result.file:
        raise BadInput(f"{result.path}: it records no solve; name a result of icestream run")
    iteration, residual = (result.file["convergence"][n][...] for n in ("iteration", "residual"))
    tolerance = float(result.deck["solver"]["tolerance"])
    figure = Figure(figsize=(7, 4), dpi=dpi, layout="constrained")
    axes = figure.add_subplot(yscale="log", ylabel="Residual, relative to the load")
    axes.axhline(tolerance, c=FAINT, lw=1, ls="--", label="Tolerance")
    shown = np.where(residual > 0, residual, np.nan)
    axes.plot(iteration, shown, c=ACCENT, marker=marker_for(len(iteration)), ms=3)
    axes.set_xlabel(ITERATIONS_ARE.get(text_of(result.file, "method"), "Iterations"))
    axes.set_xlim(0, 1.02 * max(iteration[-1], 1))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper right")
    axes.grid()
    return figure
