"""Pictures that are not maps: the time series, and the histories of a solve and a fit."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from ..errors import BadInput
from .result import Result, text_of
from .style import ACCENT, FAINT, INK, with_units

ITERATIONS_ARE = {"pt": "Sweeps", "multilevel": "Newton steps"}
REDUNDANT = ["ice_mass", "mass_above_flotation"]  # the volumes again, times the density
COLOURS = [ACCENT, "#1971c2", "#2f9e44", "#f08c00", "#6741d9", "#0c8599", "#8c5a2b", INK, FAINT]
FLUX_LABELS = {"front_flux": "Calving"}  # where the name would not tell it from another


def marker_for(count: int) -> str:
    return "o" if count <= 40 else ""


def is_of_interest(result: Result, name: str) -> bool:
    """Some series are always zero in most runs."""
    if name.endswith("_flux") or name == "enclosed_area":
        return bool(np.nansum(abs(result.series(name).values)))
    return name not in REDUNDANT


def overview(result: Result) -> list[list[str]]:
    """The names in each panel. The fluxes share one."""
    names = [name for name in result.series_names() if is_of_interest(result, name)]
    fluxes = [name for name in names if name.endswith("_flux")]
    return [[name] for name in names if name not in fluxes] + ([fluxes] if fluxes else [])


def draw_fluxes(axes: Axes, result: Result, names: list[str]) -> None:
    """Each is the mean since the step before."""
    for name, colour in zip(names, itertools.cycle(COLOURS)):
        flux = result.series(name)
        label = FLUX_LABELS.get(name, flux.label.removesuffix(" flux").capitalize())
        axes.stairs(flux.values[1:], result.years, baseline=None, color=colour, lw=1.5, zorder=2,
                    label=label)  # fmt: skip
        axes.set_ylabel(with_units(flux.label if len(names) == 1 else "flux", flux.units))
    if len(names) > 1:
        axes.legend(loc="upper left", bbox_to_anchor=(0, -0.3), ncols=4)


def series(result: Result, names: list[str], dpi: int) -> Figure:
    """A panel for each name; without names, an overview."""
    panels = [[name] for name in names] or overview(result)
    if not panels:
        raise BadInput(f"{result.path}: it has no time series; only a run through time writes them")
    columns = 1 if len(panels) <= 3 else 2
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(5 + 2.5 * columns, 1 + 2 * rows), dpi=dpi, layout="constrained")
    for index, panel in enumerate(panels):
        is_last = index == len(panels) - 1
        axes = figure.add_subplot(
            rows,
            columns,
            (index + 1, rows * columns if is_last else index + 1),
            sharex=figure.axes[0] if index else None,
        )
        if panel[0].endswith("_flux"):
            draw_fluxes(axes, result, panel)
        else:
            variable = result.series(panel[0])
            marker = marker_for(len(result.years))
            axes.plot(result.years, variable.values, c=ACCENT, marker=marker, ms=3)
            axes.set_ylabel(with_units(variable.label, variable.units))
        axes.set_xlabel("Year" if index // columns == rows - 1 else "")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid()
    return figure


def draw_cost(axes: Axes, result: Result) -> None:
    """Of an inversion, whose step 0 is the first guess."""
    step, cost = (result.file["inversion"][name][...] for name in ("step", "cost"))
    axes.plot(step, cost, c=ACCENT, marker=marker_for(len(step)), ms=3, clip_on=False)
    if cost.max() > 10 * cost.min() > 0:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    else:
        axes.set_ylim(bottom=0)
    axes.set(xlabel="Step of the fit", xlim=(0, max(step[-1], 1)))
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid()


def convergence(result: Result, dpi: int) -> Figure:
    if result.is_in_time:
        raise BadInput(f"{result.path}: a run in time keeps no history of its solves; try --series")
    if "convergence" not in result.file:
        raise BadInput(
            f"{result.path}: it records no solve, or xarray has dropped that group; name a result "
            "as icestream run wrote it"
        )
    iteration, residual = (result.file["convergence"][n][...] for n in ("iteration", "residual"))
    given = result.deck["solver"]["tolerance"]
    tolerance = 1e-8 if given == "auto" else float(given)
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
