"""The time of a solve against the size of its mesh."""

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from icestream.plotting import style

Series = dict[str, list[tuple[float, float]]]  # vertices and seconds, by label

COLOURS = [style.ACCENT, "#1971c2", "#e8890c", "#2f9e44", "#7048e8", "#0c8599"]
PEER_MARKERS = "sD^vP"


def draw(title: str, ours: Series, theirs: Series) -> Figure:
    style.apply()
    figure = Figure(figsize=(8.5, 4.2), dpi=130, layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="Vertices", ylabel="Solve (s)")
    for i, (label, points) in enumerate(ours.items()):
        colour = COLOURS[i % len(COLOURS)]
        axes.plot(*zip(*sorted(points), strict=True), "o-", c=colour, ms=4, label=label)
    for i, (label, points) in enumerate(theirs.items()):
        marker = PEER_MARKERS[i % len(PEER_MARKERS)]
        axes.plot(
            *zip(*sorted(points), strict=True), f"{marker}:", c=style.INK, mfc="w", label=label
        )
    axes.set_title(style.verbatim(title))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
