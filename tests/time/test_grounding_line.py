"""Flotation, and melt on the triangles that the grounding line crosses."""

import numpy as np
import pytest
from evolving import CARRIED, STREAM, evolve, rough_mesh

RATIO = 917 / 1028


def floating_thirds(run, level, scheme):
    """The area of each cell that melts as floating ice does, by counting points in triangles."""
    n = 300
    a, b = ((part.ravel() + 1 / 3) / n for part in np.mgrid[:n, :n])
    a, b = a[a + b < 1], b[a + b < 1]
    upside_down = a + b + 2 / (3 * n) < 1
    a, b = (np.append(part, part[upside_down] + 1 / (3 * n)) for part in (a, b))
    points = np.column_stack([1 - a - b, a, b])
    areas = np.zeros(len(run.x))
    for face, corners in enumerate(run.triangles):
        afloat = points @ level[corners] < 0
        share = {
            "none": (level[corners] < 0).all(),
            "full": (level[corners] < 0).any(),
            "subelement_1": afloat.mean(),
            "subelement_2": 3 * (afloat @ points) / len(points),
        }[scheme]
        areas[corners] += share * run.cell_areas([face])[corners]
    return areas


@pytest.mark.parametrize("scheme", ["none", "full", "subelement_1", "subelement_2"])
def test_melt_schemes(backend, scheme):
    """Still ice, under an oblique grounding line that has no time to move."""
    sets = {"run.backend": backend, "mesh.file": rough_mesh("rough.h5", 11, 4), "time.end": 1e-4,
            "geometry.bed": "-100 - (x + y) / 250", "grounding_line.melt": scheme,
            "forcing.basal_melt": 7, "forcing.grounded_melt": 2}  # fmt: skip
    run = evolve(CARRIED, sets)
    floating, cells = floating_thirds(run, 400 + run.bed / RATIO, scheme), run.cell_areas()
    assert ((floating > 0.1 * cells) & (floating < 0.9 * cells)).sum() >= 3
    np.testing.assert_allclose(1e4 * (400 - run.thickness[1]), 2 + 5 * floating / cells, atol=0.005)
    assert -1e4 * run.gained("basal_melt")[1] == pytest.approx(7 * floating.sum(), rel=1e-3)
    assert -1e4 * run.gained("grounded_melt")[1] == pytest.approx(
        2 * (2e9 - floating.sum()), rel=1e-3
    )


@pytest.mark.parametrize("balance", [-10, 10])
def test_the_line_moves_by_flotation(backend, balance):
    sets = {"run.backend": backend, "geometry.bed": "-100 - x / 250", "output.every": 2,
            "forcing.surface_mass_balance": balance}  # fmt: skip
    run = evolve(CARRIED, sets)
    line = 250 * (RATIO * (400 + balance * run.year) - 100)
    np.testing.assert_allclose(run.grounded_area, line * 20e3, rtol=1e-12)
    np.testing.assert_allclose(run.base, np.maximum(run.bed, -RATIO * run.thickness), rtol=1e-13)
    np.testing.assert_allclose(run.surface, run.base + run.thickness, rtol=1e-13)


def test_a_rising_sea_and_a_sinking_bed_lift_ice_off(backend):
    sets = {"run.backend": backend, "geometry.bed": "-100 - x / 250 - 3 * t", "output.every": 5,
            "geometry.sea_level": "2 * t", "time.max_step": 1}  # fmt: skip
    run = evolve(CARRIED, sets)
    line = 250 * (RATIO * 400 - 100 - 5 * run.year)
    np.testing.assert_allclose(run.grounded_area, line * 20e3, rtol=1e-12)
    np.testing.assert_allclose(run.base[:, -1], 2 * run.year - RATIO * 400, rtol=1e-13)


def test_a_line_that_may_not_move(backend):
    run = evolve(STREAM, {"run.backend": backend, "grounding_line.moves": "off"})
    grounded = run.ocean_levelset > 0
    assert run.grounded_area[-1] == run.grounded_area[0]
    assert (run.thickness[-1] + run.bed / RATIO < 0)[grounded].any()  # it would have lifted off
    np.testing.assert_allclose(
        run.base[-1], np.where(grounded, run.bed, -RATIO * run.thickness[-1])
    )


def test_ice_behind_a_fixed_line_rides_on_a_moving_bed(backend):
    sets = {"run.backend": backend, "grounding_line.moves": "off", "time.max_step": 1}
    run = evolve(CARRIED, sets | {"geometry.bed": "100 - 2 * t"})
    np.testing.assert_allclose(run.surface[-1], 480)


def test_a_moving_line_needs_a_bed(refusal, shelf):
    shelf.write_text(shelf.read_text().replace("bed: -2000", "base: -400 * 917 / 1028"))
    assert "grounding_line.moves" in refusal("run", shelf, sets={"time.end": 1})
    run = evolve(shelf.read_text(), {"time.end": 1, "grounding_line.moves": "off"})
    assert not run.grounded_area.any()
