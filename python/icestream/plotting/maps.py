"""Maps of a field, or of its difference between two runs."""

from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import (
    Colormap,
    LinearSegmentedColormap,
    ListedColormap,
    LogNorm,
    Normalize,
    SymLogNorm,
)
from matplotlib.image import AxesImage
from matplotlib.patheffects import withStroke
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from ..arrays import Reals
from ..errors import BadInput
from . import lines
from .canvas import Canvas
from .pixels import Pixels
from .result import SPEEDS, Result, Variable
from .style import INK, with_units

ALSO_WITHOUT_ICE = {"bed", "sea_level", "surface_mass_balance", "ice_levelset", "calving_mask",
                    "is_ice", "area", "tile", "rank"}  # fmt: skip
LOGARITHMIC = {*SPEEDS, "misfit", "viscosity"}
SIGNED = {*(name for pair in SPEEDS.values() for name in pair), "ice_levelset", "ocean_levelset"}
WITH_GAPS = {"observed_speed", "observed_vx", "observed_vy", "observed_error", "misfit"}
DECADES = 3  # of a log scale, as a rule
BARE_GROUND, FRONT = "#e9ecef", "#12b5cb"
PALE = LinearSegmentedColormap.from_list("pale", ["#8fb3c7", "#d3e3e6", "#fbf7e9"])


@dataclass(frozen=True)
class Scale:
    """What the user asks of the colours. None leaves it to the data."""

    is_log: bool | None
    limits: tuple[float, float] | None


def log_limits(positive: Reals) -> tuple[float, float]:
    """Neither still ice beside a boundary, nor a few racing slivers, should use up the colours."""
    nearly_least, median, nearly_most = np.percentile(positive, [2, 50, 99.9])
    high = min(positive.max(), 3 * nearly_most)
    return float(max(nearly_least, min(high / 10**DECADES, median / 3))), float(high)


def choose_norm(values: Reals, scale: Scale, is_signed: bool, prefers_log: bool) -> Normalize:
    low, high = scale.limits or ((values.min(), values.max()) if len(values) else (0, 1))
    if is_signed and not scale.limits:
        high = max(-low, high) or 1
        low = -high
    if scale.is_log and low < 0:
        return SymLogNorm(max(-low, high) / 10**DECADES, vmin=low, vmax=high)
    if scale.is_log and scale.limits and low == 0:
        raise BadInput("--range: a log scale cannot start at 0; start above it")
    if high > 0 and (scale.is_log or (scale.is_log is None and prefers_log)):
        if not scale.limits and (values > 0).any():
            low, high = log_limits(values[values > 0])
        if 0 < low < high:
            return LogNorm(low, high)
    if low == high == 0:  # as for the speed of a frozen base
        return Normalize(0, 1)
    return Normalize(low, high) if low < high else Normalize(low - 1, high + 1)


def colours_of(name: str) -> str:
    return "magma" if name in SPEEDS else "viridis"


def image_of(result: Result, pixels: Pixels, name: str) -> tuple[Reals, Variable]:
    field = result.field(name)
    has_gaps = name in WITH_GAPS and field.location == "node" and np.isnan(field.values).any()
    image = pixels.sample_with_gaps(field.values) if has_gaps else pixels.sample(field)
    if name not in ALSO_WITHOUT_ICE:
        image[pixels.image(result.is_ice[pixels.face]) == 0] = np.nan
        if result.sharp_levelset is not None:
            image[pixels.sample(Variable(result.sharp_levelset, "node", "", "")) > 0] = np.nan
    return image, field


def difference(canvas: Canvas, image: Reals, pixels: Pixels, other: Result, name: str) -> Reals:
    """It is taken pixel by pixel, so the meshes may differ."""
    other_pixels = canvas.pixels(other)
    other_image = image_of(other, other_pixels, name)[0]
    if name == "thickness":  # which is 0 where only the other run has ice
        has_ice = np.isfinite(image) | np.isfinite(other_image)
        image = np.where(has_ice & np.isnan(image), pixels.uniform(0), image)
        other_image = np.where(np.isnan(other_image), other_pixels.uniform(0), other_image)
    return np.asarray(image - other_image)


def paint_flat(canvas: Canvas, image: Reals, colour: str) -> None:
    """Wherever the image has a value."""
    canvas.paint(image, ListedColormap([colour]), Normalize(0, 1))


def paint_clipped(
    canvas: Canvas, image: Reals, colours: Colormap | str, norm: Normalize
) -> AxesImage:
    low, high = np.array([norm.vmin, norm.vmax], float)
    return canvas.paint(image.clip(low, high), colours, norm)


def draw_bar(painted: AxesImage, values: Reals, axes: Axes, label: str, is_upright: bool) -> None:
    """An end is pointed if some of the values lie beyond it."""
    norm = painted.norm
    low, high = np.array([norm.vmin, norm.vmax], float)
    below, above = bool((values < low).any()), bool((values > high).any())
    ends = [["neither", "max"], ["min", "both"]][below][above]
    orientation = "vertical" if is_upright else "horizontal"
    bar = axes.figure.colorbar(painted, axes, label=label, extend=ends, orientation=orientation)
    axis = axes.yaxis if is_upright else axes.xaxis
    bar.outline.set_visible(False)
    if isinstance(norm, LogNorm) and high < 1e6:
        plain = StrMethodFormatter("{x:g}")
        axis.set_major_formatter(plain)
        if 10 * low <= high < 200 * low:  # too few powers of ten to read a value by
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_minor_formatter(plain if high < 10 * low else NullFormatter())


def note_missing_lines(result: Result) -> None:
    if not result.has_boundaries:
        where = "" if result.sharp_levelset is None else " on the edge of the mesh"
        print(
            f"{result.path} has lost its boundaries, as xarray drops groups, so no front is drawn"
            + where
        )
    if result.was_left_out("ocean_levelset"):
        print(
            f"{result.path}: output.fields left out ocean_levelset, so no earlier grounding line "
            "is drawn"
        )


def trace_lines(
    canvas: Canvas, grounding_line: Reals, front: Reals, weight: float = 1
) -> list[Artist]:
    """Returns those that there are, for a legend."""
    handles: list[Artist] = []
    for segments, colour, width, label in [
        (grounding_line, "white", 0.9, "Grounding line"),
        (front, FRONT, 1.8, "Ice front"),
    ]:
        if len(segments):
            line = canvas.trace(segments, colour, weight * width, label)
            if colour == "white":
                line.set_path_effects(
                    [withStroke(linewidth=weight * (width + 0.9), foreground=INK)]
                )
            handles.append(line)
    return handles


def trace_margins(canvas: Canvas, result: Result) -> None:
    note_missing_lines(result)
    canvas.legend(trace_lines(canvas, lines.grounding_line(result), lines.front(result)))


def draw_field(
    canvas: Canvas, result: Result, name: str, other: Result | None, scale: Scale, is_pale: bool
) -> None:
    """With `other`, the difference. A pale field is a background for coloured lines."""
    pixels = canvas.pixels(result)
    image, field = image_of(result, pixels, name)
    label = field.label
    if other:
        image = difference(canvas, image, pixels, other, name)
        label = f"difference in {label}"
    is_signed = other is not None or name in SIGNED
    prefers_log = other is None and name in LOGARITHMIC
    norm = choose_norm(image[np.isfinite(image)], scale, is_signed, prefers_log)
    unsigned = PALE if is_pale else colours_of(name)
    colours = "RdBu_r" if is_signed else unsigned

    paint_flat(canvas, pixels.uniform(1), BARE_GROUND)
    painted = paint_clipped(canvas, image, colours, norm)
    label = with_units(label, field.units)
    draw_bar(painted, image, canvas.colour_bar_axes(), label, is_upright=True)
