"""icestream-plot on an inversion: what each panel shows, and when that picture is chosen."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.colors import LogNorm, to_hex
from matplotlib.figure import Figure
from matplotlib.image import imread
from support import icestream, read, tool

from icestream.plotting import fit, plot
from icestream.plotting.result import Result

# Afloat beyond 42 km. No ice could flow as observed, across the walls, so the misfit is not small.
DECK = """\
title: A stream
mesh: {rectangle: {x: [0, 60 km], y: [0, 20 km], spacing: 2 km}}
define: {draught: 400 * ice_density / water_density}
geometry: {bed: -draught - (x - 42e3) / 1000, thickness: 400 + (42e3 - x) / 500}
rheology: {hardness: 2e8}
boundaries:
  west: {type: velocity, vx: 120, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}
inversion:
  vx: 0.96 * (100 + x / 100)
  vy: "abs(x - 20e3) < 5e3 ? nan : 0.28 * (100 + x / 100)"
"""
SPEEDS = ["Observed speed", "Modelled speed", "Misfit"]
EVERYTHING = [*SPEEDS, "Fitted friction", "Fitted hardness", "Cost"]


def fitted(sets=None, folder=Path()):
    (folder / "fit.yaml").write_text(DECK)
    icestream("run", folder / "fit.yaml", "-o", folder / "fit.nc", sets=sets)
    return folder / "fit.nc"


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    return fitted(folder=tmp_path_factory.mktemp("fit"))


@pytest.fixture
def drawn(monkeypatch):
    """Runs the command. Returns the axes that have titles, by those up to any colon."""
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, path, **_: keep(figure, path))

    def keep(figure, path):
        figures.append(figure)
        Path(path).touch()

    def draw(*arguments):
        plot.run(plot.make_parser().parse_args([*map(str, arguments), "-o", "out.png"]))
        titles = {axes.get_title("left").split(":")[0]: axes for axes in figures[-1].axes}
        return {title: axes for title, axes in titles.items() if title}

    return draw


def shown(axes, x, y, layer=-1):
    """The values of a map at these points [km]."""
    image = axes.images[layer]
    values = image.get_array().filled(np.nan)
    west, east, south, north = image.get_extent()
    row = (np.asarray(y) - south) / (north - south) * values.shape[0]
    column = (np.asarray(x) - west) / (east - west) * values.shape[1]
    return values[row.astype(int), column.astype(int)]


def check_map(axes, path, values):
    """At the inner nodes, against the values there, as far as the colours reach."""
    x, y = read(path, "x") / 1000, read(path, "y") / 1000
    inner = (x > 0) & (x < 60) & (y > 0) & (y < 20) & (abs(x - 42) > 1)
    expected = values[inner].clip(*axes.images[-1].get_clim())
    spread = np.nanmax(values) - np.nanmin(values)
    assert np.nanmax(expected) - np.nanmin(expected) > 0.3 * spread > 0
    np.testing.assert_allclose(shown(axes, x[inner], y[inner]), expected, atol=0.015 * spread)


def test_each_panel_shows_its_values(stream, drawn):
    panels = drawn(stream)
    assert list(panels) == ["A stream", *EVERYTHING]
    x, vx, vy = (read(stream, name) for name in ("x", "vx", "vy"))
    observed = np.where(abs(x - 20e3) < 5e3, np.nan, 100 + x / 100)
    friction = np.where(x < 42e3, read(stream, "friction_coefficient"), np.nan)
    check_map(panels["Observed speed"], stream, observed)
    check_map(panels["Modelled speed"], stream, np.hypot(vx, vy))
    check_map(panels["Misfit"], stream, np.hypot(vx - 0.96 * observed, vy - 0.28 * observed))
    check_map(panels["Fitted friction"], stream, friction)
    check_map(panels["Fitted hardness"], stream, read(stream, "hardness"))
    cost = read(stream, "inversion/cost")
    assert panels["Cost"].lines[0].get_xydata().tolist() == [list(p) for p in enumerate(cost)]


def test_with_shear_the_modelled_speed_is_that_of_the_surface(drawn):
    path = fitted({"rheology.vertical_shear": "on", "rheology.shear_enhancement": 1e4})
    speeds = {
        level: np.hypot(read(path, f"{level}vx"), read(path, f"{level}vy"))
        for level in ("surface_", "", "basal_")
    }
    assert (speeds["surface_"] - speeds[""]).max() > 0.03 * np.ptp(speeds[""])
    check_map(drawn(path)["Modelled speed"], path, speeds["surface_"])
    assert np.array_equal(Result(path).field("basal_speed").values, speeds["basal_"])


def test_the_misfit_is_stated(stream, drawn):
    words = drawn(stream)["Misfit"].get_title("left").replace(",", "").split()
    for word, name in [("mean", "mean_misfit"), ("RMS", "rms_misfit")]:
        stated = float(words[words.index(word) + 1])
        assert stated == pytest.approx(read(stream, f"inversion/{name}")[-1], rel=0.005)


def test_a_gap_has_its_own_colour_and_ends_halfway_between_nodes(stream, drawn):
    panels, x = drawn(stream), [14.7, 15.3, 20, 24.7, 25.3]
    for title in ["Observed speed", "Misfit"]:
        assert to_hex(panels[title].images[1].cmap(0)) == fit.GAP
        in_gap = np.isfinite(shown(panels[title], x, [9] * 5, layer=1))
        assert in_gap.tolist() == [False, True, True, True, False]
        assert np.array_equal(np.isnan(shown(panels[title], x, [9] * 5)), in_gap)
    on_inflow = [np.isnan(shown(panels["Misfit"], 0.3, 9, layer)) for layer in (1, 2)]
    assert all(on_inflow)  # observed, but fixed


def test_the_speeds_share_the_scale_that_is_asked_for(stream, drawn):
    observed, modelled, _ = (drawn(stream)[title].images[-1].norm for title in SPEEDS)
    assert isinstance(observed, LogNorm)
    assert (observed.vmin, observed.vmax) == (modelled.vmin, modelled.vmax)
    panels = drawn(stream, "--range", 0, 900, "--scale", "linear")
    limits = [panels[title].images[-1].get_clim() for title in SPEEDS]
    assert limits[0] == limits[1] == (0, 900) != limits[2]


@pytest.mark.parametrize("window", [(0, 40, 9, 11), (29, 31, 0, 20), (30, 50, 0, 20)])
def test_panels_of_any_shape_keep_apart(stream, drawn, window):
    panels = drawn(stream, "--window", *window, "--mesh", "--title", "Mine")
    for title in EVERYTHING[:-1]:
        assert (*panels[title].get_xlim(), *panels[title].get_ylim()) == window
        assert len(panels[title].lines) == 3  # the grounding line, the front and the mesh
    boxes = [axes.get_tightbbox() for axes in panels["Mine"].figure.axes]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_a_run_in_time_shows_its_fit_only_if_asked_and_at_its_first_step(drawn):
    path = fitted({"time.end": 20, "output.every": 10, "forcing.surface_mass_balance": 5})
    assert list(drawn(path)) == ["A stream, year 20"]
    panels = drawn(path, "--fit")
    assert list(panels) == ["A stream, as fitted in year 0", *EVERYTHING]
    with h5py.File(path) as file:
        speed = np.hypot(file["vx"], file["vy"])
    assert abs(speed[-1] - speed[0]).max() > 50
    check_map(panels["Modelled speed"], path, speed[0])


@pytest.mark.parametrize(
    "sets, absent",
    [
        ({"geometry.bed": -2000}, "Fitted friction"),
        ({"inversion.friction": "off", "friction.coefficient": 1e6}, "Fitted friction"),
        ({"inversion.hardness": "none"}, "Fitted hardness"),
    ],
)
def test_what_was_not_fitted_is_left_out(drawn, sets, absent):
    assert list(drawn(fitted(sets)))[1:] == [title for title in EVERYTHING if title != absent]


def test_a_law_without_a_coefficient_shows_its_own_field(drawn):
    path = fitted(
        {"friction.law": "regularized_coulomb_pressure", "friction.threshold_factor": 1e-7}
    )
    friction = np.where(read(path, "x") < 42e3, read(path, "friction_coulomb"), np.nan)
    check_map(drawn(path)["Fitted friction"], path, friction)


def test_a_uniform_observation_is_drawn(drawn):
    panels = drawn(fitted({"inversion.vx": 120, "inversion.vy": 50}), "--range", 1, 1000)
    np.testing.assert_allclose(shown(panels["Observed speed"], [5, 20, 55], [9] * 3), 130)


@pytest.mark.parametrize("name", ["misfit", "observed_vx", "hardness"])
def test_a_named_field_is_a_single_map(stream, drawn, name):
    (axes,) = drawn(stream, "--field", name).values()
    check_map(axes, stream, read(stream, name))


@pytest.mark.parametrize("arguments", [["--minus", "same.nc"], ["--step", 0], ["--convergence"]])
def test_other_pictures_stay_as_they_are(stream, drawn, arguments):
    shutil.copy(stream, "same.nc")
    assert len(drawn(stream, *arguments)) == 1


def without(path, name):
    shutil.copy(path, "less.nc")
    with h5py.File("less.nc", "r+") as file:
        del file[name]
    return "less.nc"


def test_a_file_without_the_history_keeps_its_maps(stream, drawn):
    assert list(drawn(without(stream, "inversion")))[1:] == EVERYTHING[:-1]


def test_observations_alone_are_no_fit(stream, drawn):
    assert list(drawn(without(stream, "misfit"))) == ["A stream"]
    assert "records no fit" in tool("plot", "less.nc", "--fit", status=2).stderr


def test_a_fit_has_no_other_step(stream):
    assert "--step does not apply" in tool("plot", stream, "--fit", "--step", 0, status=2).stderr


def test_the_saved_picture_holds_the_panels_beside_the_first(stream):
    tool("plot", stream, "--dpi", 60, "-o", "fit.png")
    gap = np.frombuffer(bytes.fromhex(fit.GAP[1:]), np.uint8) / 255
    is_gap = abs(imread("fit.png")[..., :3] - gap).max(axis=-1) < 0.005
    first, second, third = (part.sum() for part in np.array_split(is_gap, 3, axis=1))
    assert min(first, third) > 1000 > 5 * second
