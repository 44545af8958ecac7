"""Steps that control their own error: sources, seasons, the velocity, and substeps."""

from pathlib import Path

import numpy as np
import pytest
from evolving import CARRIED, STILL, STREAM, evolve, steps_of, uniform_series
from support import attribute, grid, icestream, write_mesh

RARELY = {"output.every": 1000}
SEASON = "mod(t, 1) > {0} && mod(t, 1) < {0} + 15 / 365"


def thickness_after(years, snow, sets=None):
    sets = RARELY | {"time.end": years, "forcing.surface_mass_balance": snow} | (sets or {})
    return evolve(STILL, sets).thickness[-1]


def loss(run):
    return run.volume_above_flotation[0] - run.volume_above_flotation[-1]


@pytest.mark.parametrize(
    ("years", "snow", "exact"),
    [
        (2, "1010 - thickness", 1010 - 10 * np.exp(-2)),
        (100, "1010 - thickness", 1010),
        (300, "0.01 * (thickness - 990)", 990 + 10 * np.exp(3)),
        (30, "0.02 * (surface - 1150)", 1050 - 50 * np.exp(0.6)),
        (5, "0.01 * (1020 - thickness)^3", 1020 - 20 / np.sqrt(1 + 0.02 * 400 * 5)),
        (15, "sqrt(1100 - thickness)", 1100 - (10 - 7.5) ** 2),
        (40, "sqrt(max(1100 - thickness, 0))", 1100),
        (50, "thickness < 1010 ? 1 : 0.2", 1018),
    ],
)
def test_a_source_that_reads_the_ice(backend, years, snow, exact):
    reached = thickness_after(years, snow, {"run.backend": backend})
    assert reached - 1000 == pytest.approx(exact - 1000, rel=0.003)


@pytest.mark.parametrize(("years", "where"), [(10, "1"), (100, "1"), (100, "x + y < 1")])
def test_a_source_with_a_narrow_feature_in_thickness(years, where):
    """It stops the thinning where it balances the melt."""
    snow = f"({where}) * (-2 + 3 * exp(-(thickness - 993)^2))"
    reached = thickness_after(years, snow, {"fixed": "{vx: 0, vy: 0}"})
    assert reached.min() - 1000 == pytest.approx(np.sqrt(np.log(1.5)) - 7, rel=0.003)


@pytest.mark.parametrize(
    ("snow", "gain"),
    [
        ("thickness > 950 ? -5 : 1", -50),
        ("surface > 1050 ? -50 : 2", -50),
        ("(x > -1 ? thickness : 0) > 950 ? -5 : 1", -50),
        ("(x < -1 ? 0 : thickness) > 950 ? -5 : 1", -50),
        ("max(thickness - 950, 0) ? -5 : 1", -50),
        ("x > -1 && max(thickness - 950, 0) ? -5 : 1", -50),
        ("thickness < 1000 + 0.5 * t ? 2 : -2", 50),
        ("surface > 1100 - 0.1 * t ? -30 : 1", -10),
        ("thickness > 950 ? -5 - thickness / 1000 : 1 + sin(t) / 2", -50),
        ("abs(thickness - 1000 - 3 * t) < 5 ? -1 : 0", -1.25),
    ],
)
def test_ice_stays_on_a_threshold_in_long_steps(backend, snow, gain):
    run = evolve(STILL, RARELY | {"forcing.surface_mass_balance": snow, "run.backend": backend})
    assert run.thickness[-1] - 1000 == pytest.approx(gain, rel=0.003)
    assert steps_of(run) < 1000


def test_a_threshold_in_a_field_that_follows_the_thickness():
    sets = {
        "friction.effective_pressure": "1e4 * thickness",
        "forcing.surface_mass_balance": "effective_pressure > 950e4 ? -5 : 1",
    }
    run = evolve(STILL, RARELY | sets)
    assert run.thickness[-1] - 1000 == pytest.approx(-50, rel=0.003)
    assert steps_of(run) < 1000


def test_a_mask_of_the_place_is_no_threshold():
    masks = ["x > 15e3 ? 2 : 0", "1 + tanh(x - 15e3)"]
    masked, smooth = (
        evolve(STILL, {"forcing.surface_mass_balance": f"({mask}) * (1100 - thickness) / 50"})
        for mask in masks
    )
    np.testing.assert_array_equal(masked.thickness, smooth.thickness)


def test_melt_below_a_depth_holds_a_shelf_there(backend):
    sets = {"forcing.basal_melt": "base < -330 ? 20 : -1", "run.backend": backend}
    run, exact = evolve(STREAM, sets), evolve(STREAM, sets | {"time.tolerance": 3e-5})
    assert run.gained("basal_melt")[-1] == pytest.approx(exact.gained("basal_melt")[-1], rel=0.003)
    assert steps_of(run) < 1000
    assert np.array_equal(run.thickness, evolve(STREAM, sets, ranks=3).thickness)


def test_a_bare_hollow_that_the_sea_floods():
    sets = {"geometry": "{thickness: 0, sea_level: 2 * t}",
            "geometry.bed": "-100 + 0.03 * hypot(x - 10e3, y - 10e3)",
            "mesh.rectangle.spacing": 1000, "time.end": 5,
            "forcing": "{basal_melt: 1, surface_mass_balance: 0}"}  # fmt: skip
    run = evolve(STILL, sets)
    assert not run.thickness.any() and steps_of(run) < 1000


def test_a_stiff_source_takes_long_steps(backend):
    """Steps that were stable only within twice its time would number 500,000."""
    sets = RARELY | {"forcing.surface_mass_balance": "(1010 - thickness) / 1e-4"}
    run = evolve(STILL, sets | {"run.backend": backend})
    assert run.thickness[-1] == pytest.approx(1010, abs=1e-6)
    assert steps_of(run) < 200


def test_a_stiff_source_follows_a_target_that_moves():
    reached = thickness_after(10, "(1000 + 2 * t - thickness) / 0.01")
    assert reached - 1000 == pytest.approx(20 - 0.02, rel=0.003)


def test_the_error_of_a_source_follows_the_tolerance():
    exact = 990 + 10 * np.exp(3)
    coarse, fine = (
        abs(thickness_after(300, "0.01 * (thickness - 990)", {"time.tolerance": tolerance}) - exact)
        for tolerance in (3e-3, 3e-5)
    )
    assert 50 < coarse[0] / fine[0] < 200


@pytest.mark.parametrize(
    ("snow", "gain"),
    [
        (SEASON.format(0.5) + " ? -36.5 : 0", -150),
        (SEASON.format(0.53) + " ? -36.5 : 0", -150),
        ("mod(t, 1) >= 5/12 && mod(t, 1) < 8/12 ? -4 : 0", -100),
        ("t - floor(t) < 1 / 8760 ? 8760 : 0", 100),
        ("abs(t - 61.37) < 0.002 ? 1000 : 0", 4),
        ("x > -1 ? (t < 33.3 ? 1 : -1) : 0", -33.4),
        ("sign(sin(2 * pi * t) - 0.5)", -100 / 3),
        ("floor(t / 7)", 7 * 91 + 2 * 14),
    ],
)
def test_steps_land_on_jumps(backend, snow, gain):
    reached = thickness_after(100, snow, {"run.backend": backend})
    assert reached - 1000 == pytest.approx(gain, rel=1e-6)


@pytest.mark.parametrize(
    ("snow", "gain"),
    [
        ("100 * exp(-((t - 13.4) / 0.01)^2)", np.sqrt(np.pi)),
        ("-100 * exp(-((mod(t, 1) - 0.57) / 0.02)^2)", -40 * np.sqrt(np.pi)),
        ("100 * max(cos(2 * pi * t) - 0.98, 0)",
         2000 / np.pi * (np.sqrt(1 - 0.98**2) - 0.98 * np.arccos(0.98))),
        ("0.1 + 5 * sin(2 * pi * t)^2", 52),
        ("0.003 * t^2", 8),
        ("100 * exp(-(t - 3.3) * (t - 3.3) / 1e-3)", np.sqrt(10 * np.pi)),
        ("floor(t - x / 1e9) == 3 ? 5 : 0", 5),
        ("abs(t - 3.3) < 0.001 ? (1050 - thickness) * 1000 : 0", 50 * (1 - np.exp(-2))),
    ],
)  # fmt: skip
def test_steps_follow_a_smooth_pulse(backend, snow, gain):
    reached = thickness_after(20, snow, {"run.backend": backend})
    assert reached - 1000 == pytest.approx(gain, rel=0.003)


def test_a_season_that_begins_at_another_time_in_each_place(backend):
    snow = SEASON.format("(0.2 + x / 100e3)") + " ? -36.5 : 0"
    reached = thickness_after(5, snow, {"run.backend": backend, "fixed": "{vx: 0, vy: 0}"})
    assert reached - 1000 == pytest.approx(-7.5, rel=0.01)
    assert reached.mean() - 1000 == pytest.approx(-7.5, rel=0.003)


def test_a_ramp_costs_few_steps():
    run = evolve(STILL, RARELY | {"forcing.surface_mass_balance": "0.01 * t"})
    assert run.thickness[-1] == pytest.approx(1050, abs=1e-9)
    assert steps_of(run) < 60


@pytest.mark.parametrize(
    ("snow", "gain"), [("a > 0.5 ? -4 : 0", -10), ("-10 * max(a - 0.8, 0)", -1), ("a^2", 10 / 3)]
)
def test_steps_follow_an_expression_of_a_series(backend, snow, gain):
    sets = {"run.backend": backend, "define.a": uniform_series("a.h5", [0, 10], [-1, 1])}
    assert thickness_after(10, snow, sets) - 1000 == pytest.approx(gain, rel=0.003)


@pytest.mark.parametrize("is_series", [False, True])
def test_melt_on_bare_ground_takes_none_of_the_snow_that_follows(backend, is_series):
    snow = uniform_series("snow.h5", [0, 10], [-4, 6]) if is_series else "t - 4"
    reached = thickness_after(10, snow, {"run.backend": backend, "geometry.thickness": 0})
    assert reached == pytest.approx(18, rel=0.003)


def test_a_source_sees_the_bed_move(backend):
    sets = {"run.backend": backend, "geometry.bed": "100 + t"}
    for snow in "0.1 * (surface - 1100)", "0.1 * (thickness + bed - 1100)":
        reached = thickness_after(10, snow, sets)
        assert reached - 1000 == pytest.approx(10 * (np.e - 2), rel=0.003)


FLOATING_DEPTH = 917 / 1028  # as a share of the thickness


@pytest.mark.parametrize(
    ("geometry", "melt", "snow", "lost"),
    [
        ("{bed: -100, thickness: 120, sea_level: t}", 10, 0,
         10 * (110 - 120 * FLOATING_DEPTH)),
        ("{bed: -100 + 3 * t, thickness: 100}", 1, 0,
         100 * (1 - FLOATING_DEPTH) / (3 - FLOATING_DEPTH)),
        ("{bed: -100, thickness: 120}", 10, "t - 5",
         10 * (5 + np.sqrt(25 - 2 * (120 - 100 / FLOATING_DEPTH)))),
    ],
)  # fmt: skip
def test_ice_that_floats_for_a_part_of_a_long_step(backend, geometry, melt, snow, lost):
    sets = RARELY | {"run.backend": backend, "geometry": geometry, "forcing.basal_melt": melt,
                     "forcing.surface_mass_balance": snow,
                     "boundaries": "{rim: {where: 1, type: front}}", "time.end": 10,
                     "fixed": "{vx: 0, vy: 0}"}  # fmt: skip
    thickness = evolve(STILL, sets).thickness
    assert thickness[0] - thickness[-1] == pytest.approx(lost, rel=0.003)


@pytest.mark.parametrize("east", ["front", "free_slip"])
def test_ice_that_comes_afloat_in_mid_step(backend, east):
    """It melts from then on, unless walls keep the ocean out."""
    sets = RARELY | {"run.backend": backend, "geometry": "{bed: -500, thickness: 600}",
                     "boundaries": f"{{rim: {{where: 1, type: {east}}}}}", "time.end": 49,
                     "forcing": "{surface_mass_balance: -1, basal_melt: 20}",
                     "fixed": "{vx: 0, vy: 0}"}  # fmt: skip
    lost = 49 + 20 * (49 - (600 - 500 * 1028 / 917)) * (east == "front")
    assert 600 - evolve(STILL, sets).thickness[-1] == pytest.approx(lost, rel=0.003)


@pytest.mark.parametrize(
    ("speed", "distance"),
    [
        (SEASON.format(0.4) + " ? 3650 : 0", 1500),
        ("t < 3.21 ? 100 : 500", 321 + 500 * 6.79),
        ("20 * t", 1000),
        ("1e4 * exp(-((t - 6.1) / 0.05)^2)", 500 * np.sqrt(np.pi)),
    ],
)
def test_solves_follow_a_forcing_of_the_flow(backend, speed, distance):
    """What leaves a slab across its front tells how far it has moved."""
    run = evolve(
        CARRIED, {"run.backend": backend, "fixed.vx": speed, "boundaries.east.type": "front"}
    )
    assert -run.gained("front")[-1] == pytest.approx(400 * 20e3 * distance, rel=0.003)


def test_solves_follow_a_series_of_the_flow():
    speed = uniform_series("speed.h5", [0, 4, 4.05, 4.1, 10], [0, 0, 2e4, 0, 0])
    run = evolve(CARRIED, {"fixed.vx": speed, "boundaries.east.type": "front"})
    assert -run.gained("front")[-1] == pytest.approx(400 * 20e3 * 1000, rel=0.003)


@pytest.mark.parametrize(
    "sets",
    [
        {},
        {"solver.method": "pt"},
        {"forcing.basal_melt": "0.01 * thickness * (1 + sin(2 * pi * t))"},
        {"friction.coefficient": "mod(t, 1) < 0.1 ? 1e6 : 2e6", "time.end": 5},
        {"friction.coefficient": "2e6 * (1 + hypot(vx, vy) / 500)^-0.3"},
    ],
)
def test_a_stream_is_within_the_tolerance(backend, sets):
    sets = sets | {"run.backend": backend}
    exact = evolve(STREAM, sets | {"time.tolerance": 3e-5, "solver.method": "multilevel"})
    assert loss(evolve(STREAM, sets)) == pytest.approx(loss(exact), rel=0.003)


MOUNTAIN = """\
mesh: {rectangle: {x: [0, 10 km], y: [0, 2 km], spacing: 500}}
geometry: {bed: 3000 - 0.1 * x, thickness: 0}
rheology: {hardness: 1e8}
friction: {coefficient: 5e6}
boundaries: {west: {type: free_slip}, south: {type: free_slip}, north: {type: free_slip}}
time: {end: 100}
"""


@pytest.mark.parametrize(
    ("snow", "years"),
    [
        ("min(2, 0.007 * (surface - 2700))", 100),
        ("min(2, 0.007 * (bed - 2600))", 100),
        ("0.007 * (surface - 3100 + 20 * t)", 20),
    ],
)
def test_a_glacier_that_grows_from_bare_rock(snow, years):
    sets = {"forcing.surface_mass_balance": snow, "time.end": years}
    usual, exact = (evolve(MOUNTAIN, sets | more) for more in ({}, {"time.tolerance": 3e-5}))
    assert usual.ice_volume[-1] == pytest.approx(exact.ice_volume[-1], rel=0.003)


def test_outputs_do_not_steer():
    rare, often = (loss(evolve(STREAM, {"output.every": every})) for every in (20, 0.1))
    assert rare == pytest.approx(often, rel=0.003)


def test_written_velocities_are_converged(backend):
    run = evolve(STREAM, {"run.backend": backend, "output.every": 7})
    for step, year in enumerate(run.year):
        start = {"start_from": f"{{file: out.nc, year: {year}}}", "run.backend": backend}
        again = evolve(STREAM, start | {"time.end": year + 1e-3, "solver.tolerance": 1e-11},
                       output="again.nc")  # fmt: skip
        assert abs(again.vx[0] - run.vx[step]).max() < 1e-6 * abs(run.vx[step]).max()


def test_a_given_solver_tolerance_holds_for_every_solve():
    def newton_steps(tolerance):
        evolve(STREAM, {"solver.tolerance": tolerance})
        return attribute("out.nc", "iterations")

    assert newton_steps(1e-8) > 1.5 * newton_steps("auto")


def test_a_loose_solver_tolerance_does_not_shorten_the_steps():
    usual, loose = (evolve(STREAM, {"solver.tolerance": value}) for value in ("auto", 0.01))
    assert steps_of(loose) < 1.3 * steps_of(usual)


def squeezed_mesh(path):
    """The columns of cells about x = 50 km are fifty times narrower than the rest."""
    mesh = grid(106, 6, 105.0, 10e3)
    mesh["x"] = np.interp(mesh["x"], [0, 50, 55, 105], [0, 50e3, 50.1e3, 100.1e3])
    return write_mesh(path, mesh)


SQUEEZED = """\
mesh.file: squeezed.h5
geometry: {bed: -5000, thickness: 400 + 100 * exp(-((x - 35e3) / 8e3)^2)}
rheology: {hardness: 1e10}
friction: {coefficient: 1e7}
fixed: {vx: 1000, vy: 0}
boundaries.west: {where: x < 1, type: velocity, vx: 1000, vy: 0, thickness: 400}
solver.tile_size: 16
time: {end: 30}
"""


def test_small_cells_take_substeps(backend):
    squeezed_mesh("squeezed.h5")
    run = evolve(SQUEEZED, {"run.backend": backend})
    short = evolve(SQUEEZED, {"run.backend": backend, "time.max_step": 0.01})
    exact = 400 + 100 * np.exp(-(((run.x - 65e3) / 8e3) ** 2))
    assert steps_of(run) < 0.1 * 30 * 1000 / 20
    assert abs(run.thickness[-1] - exact).max() < 1.3 * abs(short.thickness[-1] - exact).max() < 12


def test_substeps_keep_their_bits_on_any_number_of_ranks(backend):
    squeezed_mesh("squeezed.h5")
    one, three = (
        evolve(SQUEEZED, {"run.backend": backend, "time.end": 10}, ranks=n) for n in (1, 3)
    )
    assert np.array_equal(one.thickness, three.thickness)


def test_a_steady_state_does_not_depend_on_the_substeps():
    """Ice that thickens steeply sends on more than its own thickness."""
    squeezed_mesh("squeezed.h5")
    sets = {"geometry.thickness": 5, "boundaries.west.thickness": 5, "time.end": 200,
            "forcing.surface_mass_balance": "x > 20e3 ? 10 : 0"}  # fmt: skip
    long, short = (evolve(SQUEEZED, sets | {"time.max_step": step}) for step in (10, 0.1))
    assert long.thickness[-1] == pytest.approx(short.thickness[-1], abs=1e-3)


@pytest.mark.parametrize("tolerance", [0, 1, "tight"])
def test_a_tolerance_that_makes_no_sense_is_refused(tolerance):
    Path("deck.yaml").write_text(STILL)
    done = icestream("run", "deck.yaml", sets={"time.tolerance": tolerance}, status=2)
    assert "time.tolerance" in done.stderr
