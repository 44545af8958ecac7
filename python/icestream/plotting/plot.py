"""Draws a result of icestream: by default its speed, or how well an inversion has fitted that."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

from ..command import check_output, draft_of, number, parse
from ..errors import BadInput
from . import charts, fit, fronts, maps, owners, style
from .canvas import Canvas, window_around
from .result import Result

FORMATS = ["png", "pdf", "svg", "jpg"]
FOR_ONE_FIELD = ["minus", "year", "step", "fronts"]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="icestream-plot", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("result", metavar="RESULT", type=Path, help="a result, checkpoint or converted mesh")
    add("-o", "--output", metavar="FILE", type=Path, help="by default RESULT, ending in .png")
    add("--title", metavar="TEXT", help="in place of the deck's")
    add("--dpi", metavar="N", type=int, default=200, help="pixels to the inch (200)")

    add = parser.add_argument_group("what to draw").add_mutually_exclusive_group().add_argument
    add("--field", metavar="NAME", help="any field of the file (speed)")
    add("--fit", action="store_true", help="an inversion's speeds, misfit, fields and cost")
    add("--series", metavar="NAME", nargs="*", help="these time series, or all")
    add("--convergence", action="store_true", help="the residual against the iterations")
    add("--ranks", action="store_true", help="the vertices of each rank")
    add("--tiles", action="store_true", help="the vertices of each tile")
    add("--tile", metavar="N", type=int, help="one tile, with its elements and halo")

    add = parser.add_argument_group("maps").add_argument
    add("--window", metavar=("X0", "X1", "Y0", "Y1"), nargs=4, type=number, help="in km")
    add("--mesh", action="store_true", help="draw the triangles too")

    add = parser.add_argument_group("maps of a field").add_argument
    add("--minus", metavar="OTHER", type=Path, help="subtract another run's, on any mesh")
    add("--year", type=number, help="the nearest output step, in place of the last")
    add("--step", metavar="N", type=int, help="the step of this number, from 0 or back from -1")
    add("--range", metavar=("LOW", "HIGH"), nargs=2, type=number, help="of the colours")
    add("--scale", choices=["log", "linear"], help="of the colours")
    add(
        "--fronts",
        metavar="YEAR",
        nargs="*",
        type=number,
        help="the fronts and grounding lines of these years, or of a few, over the bed or --field",
    )
    return parser


def is_chart(options: argparse.Namespace) -> bool:
    return options.convergence or options.series is not None


def shows_field(options: argparse.Namespace) -> bool:
    return not (is_chart(options) or options.ranks or options.tiles or options.tile is not None)


def shows_fit_unasked(result: Result, options: argparse.Namespace) -> bool:
    is_plain = all(getattr(options, name) is None for name in ["field", *FOR_ONE_FIELD])
    return is_plain and shows_field(options) and result.has_fit and not result.is_in_time


def scale_of(options: argparse.Namespace) -> maps.Scale:
    return maps.Scale(options.scale and options.scale == "log", options.range)


def check_options(options: argparse.Namespace) -> None:
    unused = [] if shows_field(options) else [*FOR_ONE_FIELD, "range", "scale"]
    unused = FOR_ONE_FIELD if options.fit else unused
    for name in unused + (["window", "mesh"] if is_chart(options) else []):
        if getattr(options, name) is not None and getattr(options, name) is not False:
            raise BadInput(f"--{name} does not apply to this kind of picture; leave it out")
    if options.year is not None and options.step is not None:
        raise BadInput("--year and --step both choose the step; leave one out")
    for name in ("window", "range"):
        ends = getattr(options, name) or []
        if any(low >= high for low, high in zip(ends[::2], ends[1::2], strict=True)):
            raise BadInput(f"--{name} does not ascend; put each lower end before its upper one")
    if not 20 <= options.dpi <= 1200:
        raise BadInput(f"--dpi is {options.dpi}; choose 20 to 1200")


def field_to_show(result: Result, options: argparse.Namespace) -> str:
    if options.field or options.fronts is None:
        return str(options.field or "speed")
    return "bed" if "bed" in result.datasets and not options.minus else "thickness"


def draw_field_map(
    canvas: Canvas, result: Result, other: Result | None, options: argparse.Namespace
) -> None:
    scale = scale_of(options)
    has_years = options.fronts is not None
    maps.draw_field(canvas, result, field_to_show(result, options), other, scale, has_years)
    if has_years:
        fronts.trace_years(canvas, result, options.fronts)
    else:
        maps.trace_margins(canvas, result)


def draw_map(result: Result, other: Result | None, options: argparse.Namespace) -> Figure:
    tile = None if options.tile is None else owners.Tile(result, options.tile)
    window = options.window or (tile.surroundings() if tile else window_around(result.x, result.y))
    canvas = Canvas(window, options.dpi)
    if tile:
        tile.draw(canvas)
    elif shows_field(options):
        draw_field_map(canvas, result, other, options)
    else:
        owners.draw_owners(canvas, result, "rank" if options.ranks else "tile")
    if options.mesh and not tile:
        canvas.trace_mesh(result, style.FAINT, opacity=1)  # shows on dark colours and on light
    return canvas.figure


def draw_fit(result: Result, options: argparse.Namespace) -> Figure:
    window = options.window or window_around(result.x, result.y)
    return fit.draw(result, window, scale_of(options), options.mesh, options.dpi)


def title_of(result: Result, other: Result | None, options: argparse.Namespace) -> str:
    """A state that has not converged says so, whatever title the user gives."""
    title = result.path.name if result.title == "icestream" else result.title
    if other:
        title = f"{result.path} minus {other.path}"
    if shows_field(options):
        years = [f"{r.years[r.step]:.10g}" for r in (result, other) if r and r.is_in_time]
        if years:
            field = field_to_show(result, options).replace("_", " ")
            subject = "" if options.fronts is None else f"fronts over the {field} of "
            subject = "as fitted in " if options.fit else subject
            title += f", {subject}year " + " minus year ".join(dict.fromkeys(years))
    if options.series is not None and len(result.years) < result.n_planned:
        title += f", {len(result.years)} of {result.n_planned} steps"
    if options.tile is not None:
        title += f": tile {options.tile}"
    if options.title is not None:
        title = options.title
    converged = result.converged and (other is None or other.converged)
    return style.verbatim(title) + ("" if converged else " (not converged)")


def picture_name(result: Path) -> Path:
    """The end of melt0.5 is no extension: without it, melt0.7 would get the same name."""
    stem = result.name if result.suffix[1:2].isdigit() else result.stem
    return result.with_name(f"{stem}.png")


def run(options: argparse.Namespace) -> Path:
    check_options(options)
    result = Result(options.result, options.year, 0 if options.fit else options.step)
    other = Result(options.minus, options.year, options.step) if options.minus else None
    output: Path = options.output or picture_name(options.result)
    kind = output.suffix[1:].lower()
    if kind not in FORMATS:
        raise BadInput(f"{output}: its ending is no format; choose .{', .'.join(FORMATS)}")
    check_output(output, [options.result, options.minus])

    style.apply()
    try:
        if options.convergence:
            figure = charts.convergence(result, options.dpi)
        elif options.series is not None:
            figure = charts.series(result, options.series, options.dpi)
        elif options.fit or shows_fit_unasked(result, options):
            figure = draw_fit(result, options)
        else:
            figure = draw_map(result, other, options)
    except OSError as error:
        raise BadInput(f"{result.path}: cannot read it: {error}; copy or write it again") from None
    figure.axes[0].set_title(title_of(result, other, options))
    with draft_of(output) as draft:
        figure.savefig(draft, format=kind)
    return output


def main() -> None:
    print(f"Wrote {run(parse(make_parser()))}")
