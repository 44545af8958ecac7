"""The moving fronts and calving laws of ISSM's models."""

import numpy as np
import pytest
from issm.test_own_models import YEAR, model
from support import grid, icestream, outbin_records, read

MESH = grid(21, 3)
X = MESH["x"]
END = {"time.end": 10, "time.max_step": 0.1}


def geometry(thickness):
    return {
        "geometry.thickness": thickness,
        "geometry.base": -0.9 * thickness,
        "geometry.surface": 0.1 * thickness,
    }


def series(first, last):
    return np.vstack([np.column_stack([first + 0 * X, last + 0 * X]), [0, 10 * YEAR]])


# A shelf that is carried east at 1000 m/yr. Its front starts at 52 km, and does not calve.
CARRIED = geometry(400 + 0 * X) | {
    "mesh.numberofvertices": X.size,
    "mesh.numberofelements": len(MESH["triangles"]),
    "mesh.x": X,
    "mesh.y": MESH["y"],
    "mesh.elements": MESH["triangles"] + 1,
    "mask.ice_levelset": X - 52e3,
    "stressbalance.spcvx": [1000 / YEAR],
    "masstransport.spcthickness": np.where(X == 0, 400, np.nan),
    "transient.ismovingfront": 1,
    "levelset.spclevelset": np.nan * X,
    "levelset.migration_max": 1e12 / YEAR,
    "levelset.kill_icebergs": 1,
    "frontalforcings.parameterization": 1,
    "frontalforcings.meltingrate": 0 * X,
    "calving.law": 1,
    "calving.calvingrate": 0 * X,
}

# One that thins to the east, and stretches both ways.
SPREADING = geometry(400 - 0.004 * X) | {
    "stressbalance.spcvx": (1000 + 0.01 * X) / YEAR,
    "stressbalance.spcvy": 0.002 * (MESH["y"] - 10e3) / YEAR,
}
THRESHOLDS = {
    "calving.law": 2,
    "calving.stress_threshold_groundedice": [1e6],
    "calving.stress_threshold_floatingice": [2e5],
    "calving.min_thickness": 0.0,
}
CREVASSES = {
    "calving.law": 6,
    "calving.crevasse_opening_stress": 1,
    "calving.crevasse_threshold": 1.0,
    "calving.water_height": 0 * X,
}
BY_THICKNESS = {"calving.law": 4, "calving.min_thickness": 100.0}
CALVING_MIP = {"calving.law": 12, "calving.min_thickness": 0.0}
LAND = {"geometry.bed": np.where(X < 90e3, -2000, 100)}


def shelf(changes=None):
    return model(CARRIED | (changes or {}))


def front_after(path, sets=None, **options):
    """Where the front crosses the middle row of vertices, after ten years [km]."""
    icestream("run", path, "-o", "out.nc", sets=END | (sets or {}), **options)
    middle = read("out.nc", "y") == 10e3
    x, level = read("out.nc", "x")[middle], read("out.nc", "ice_levelset")[middle]
    last = np.argmax(level >= 0) - 1
    return np.interp(0, level[last : last + 2], x[last : last + 2]) / 1e3


@pytest.mark.parametrize(
    ("records", "front"),
    [
        ({}, 62),
        ({"calving.calvingrate": [300 / YEAR]}, 59),
        ({"calving.calvingrate": 1900 / YEAR + 0 * X}, 43),
        ({"calving.calvingrate": series(0, 800 / YEAR)}, 58),
        ({"calving.calvingrate": series(300 / YEAR, 0), "timestepping.interp_forcing": 0}, 59),
        (BY_THICKNESS | {"frontalforcings.meltingrate": series(0, 800 / YEAR)}, 58),
        ({"levelset.spclevelset": np.where(X >= 55e3, 1, np.nan)}, 55),
        ({"levelset.spclevelset": np.where(X >= 55e3, 0, np.nan)}, 55),
        ({"levelset.spclevelset": np.where(X == 0, -1, np.nan)}, 62),
        (LAND | {"calving.calvingrate": np.where(X < 90e3, 300 / YEAR, 0)}, 59),
    ],
)
def test_front_ends_where_it_must(records, front):
    assert front_after(shelf(records)) == pytest.approx(front, abs=0.01)


def test_floating_ice_calves_by_its_own_threshold():
    """With u = a + e x and a rate of k u, the front obeys dx/dt = (1 - k) u."""
    stress = np.sqrt(3) * 2e8 * ((0.01**2 + 0.002**2) / 2 / YEAR**2) ** (1 / 6)
    front = (100 + 52) * np.exp(0.01 * 10 * (1 - stress / 2e5)) - 100
    assert front_after(shelf(SPREADING | THRESHOLDS)) == pytest.approx(front, abs=0.01)


def test_eigencalving_has_issms_unit_and_must_be_asked_for(refusal):
    """Its rate is K times 0.01 and 0.002 a year, or 1000 m/yr, which leaves dx/dt = 0.01 x."""
    path = shelf(SPREADING | {"calving.law": 3, "calving.coeff": 5e7 * YEAR + 0 * X})
    front = front_after(path, {"calving.law": "eigen"})
    assert front == pytest.approx(52 * np.exp(0.1), abs=0.01)
    assert "set calving.law to eigen" in refusal("check", path, sets=END)
    assert icestream("check", path).stderr == ""


GROUNDED = {
    "geometry.bed": [-150],
    "geometry.base": [-150],
    "geometry.surface": 250 - 0.004 * X,
    "mask.ocean_levelset": [1],
}
LAWS = {
    "rate": ({"calving.calvingrate": 0.013 * X / YEAR}, {"calving.rate": "0.013 * x"}),
    "von Mises, grounded": (
        GROUNDED | THRESHOLDS | {"calving.stress_threshold_groundedice": series(3e5, 5e5)},
        {"calving.law": "von_mises", "calving.max_stress": "3e5 + 2e4 * t"},
    ),
    "von Mises, thin": (
        THRESHOLDS | {"calving.min_thickness": 220.0},
        {"calving.law": "von_mises", "calving.max_stress": 2e5, "calving.min_thickness": 220},
    ),
    "thickness and melt": (
        BY_THICKNESS | {"calving.min_thickness": 220.0, "frontalforcings.meltingrate": [1e-5]},
        {"calving.min_thickness": 220, "forcing.frontal_melt": 1e-5 * YEAR},
    ),
    "flotation": (
        GROUNDED | {"calving.law": 5, "calving.flotation_fraction": [0.3]},
        {"calving.flotation_fraction": 0.3},
    ),
    "crevasses": (
        CREVASSES
        | GROUNDED
        | {"calving.crevasse_threshold": 0.75, "calving.water_height": 30 + 0 * X},
        {
            "calving.law": "crevasse_depth",
            "calving.crevasse_fraction": 0.75,
            "calving.water_depth": 30,
        },
    ),
}


@pytest.mark.parametrize("law", LAWS)
def test_law_is_that_of_the_same_deck_and_of_the_converted_model(law):
    records, keys = LAWS[law]
    held = shelf(SPREADING | records | {"transient.ismovingfront": 0})
    assert front_after(held) == pytest.approx(52)
    free = front_after(held, {"front.moves": "on"})
    front = front_after(held, keys | {"front.moves": "on"})
    thickness = read("out.nc", "thickness")
    assert 20 < front < free - 1
    icestream("convert", shelf(SPREADING | records), "converted.nc", sets=END)
    for path, ranks in [("model.bin", 2), ("converted.nc", 1)]:
        assert front_after(path, ranks=ranks) == pytest.approx(front, rel=1e-9)
        assert read("out.nc", "thickness") == pytest.approx(thickness, rel=1e-9)


def test_conversion_keeps_a_law_and_a_single_solve_says_that_it_did_not(refusal):
    path = shelf(SPREADING | THRESHOLDS)
    front = front_after(path)
    assert icestream("convert", path, "converted.nc").stderr == ""
    assert front_after("converted.nc") == pytest.approx(front, rel=1e-9)
    icestream("run", path, "-o", "solved.nc")
    keys = ["fixed.thickness", "calving.max_stress", "calving.max_stress_afloat"]
    assert f"could not keep {', '.join(keys)} for" in refusal("check", "solved.nc", sets=END)
    named = dict.fromkeys(keys, "{file: model.bin}")
    assert front_after("solved.nc", named) == pytest.approx(front, rel=1e-6)


def test_conversion_says_that_it_lost_a_series(refusal):
    icestream("convert", shelf({"calving.calvingrate": series(0, 800 / YEAR)}), "a.nc")
    assert "could not keep calving.rate for" in refusal("check", "a.nc", sets=END)
    assert front_after("a.nc", {"calving.rate": "{file: model.bin}"}) == pytest.approx(58, abs=0.01)


@pytest.mark.parametrize(
    ("experiment", "front"),
    [(1, 52), (2, 52 - 150 / np.pi * (1 - np.cos(np.pi / 50))), (3, 52),
     (4, 52 - 375 / np.pi * (1 - np.cos(np.pi / 50)))],
)  # fmt: skip
def test_calving_mip_runs_with_the_rate_that_its_refusal_gives(refusal, experiment, front):
    path = shelf(CALVING_MIP | {"calving.experiment": experiment})
    said = refusal("check", path, sets=END)
    assert f"md.calving.experiment is {experiment}" in said
    rate = said[said.index('"') : said.rindex('"') + 1]
    assert front_after(path, {"calving.rate": rate}) == pytest.approx(front, abs=0.005)


@pytest.mark.parametrize(("ground", "front"), [({}, 62), (GROUNDED, 59)])
def test_a_given_rate_melts_grounded_fronts_alone(ground, front):
    path = shelf(ground | {"geometry.surface": [250 if ground else 40]}
                 | {"frontalforcings.meltingrate": [300 / YEAR]})  # fmt: skip
    assert front_after(path, {}) == pytest.approx(front, abs=0.01)
    assert front_after(path, {"front.melts": "all"}) == pytest.approx(59, abs=0.01)


def test_prescribed_front_can_serve_as_a_limit():
    path = shelf({"levelset.spclevelset": series(X - 52e3, X - 43e3)})
    assert front_after(path, {"calving.mask": "{file: model.bin}"}) == pytest.approx(43, abs=0.01)


EAST = np.where(X > 90e3, 1, np.nan)
REFUSED = [
    ({"calving.law": 9}, "calving.law is 9", "calving.law"),
    ({"calving.law": None}, "calving.law is missing", "calving.law"),
    (
        CREVASSES | {"calving.crevasse_opening_stress": 2},
        "calving.crevasse_opening_stress is 2",
        "calving.law",
    ),
    (
        CREVASSES | {"calving.water_height": [5], "materials.rho_freshwater": 990.0},
        "materials.rho_freshwater is 990",
        "calving.water_depth",
    ),
    (CALVING_MIP | {"calving.experiment": 5}, "calving.experiment is 5", "calving.rate"),
    ({"calving.calvingrate": [np.nan]}, "calving.calvingrate, row 1", "calving.rate"),
    ({"calving.calvingrate": series(0, -1e-5)}, "calving.calvingrate, row 1", "calving.rate"),
    (LAND | {"calving.calvingrate": [1e-5]}, "calving.calvingrate is positive on", "calving.rate"),
    (
        THRESHOLDS | {"calving.stress_threshold_floatingice": None},
        "calving.stress_threshold_floatingice is missing",
        "calving.max_stress_afloat",
    ),
    (
        THRESHOLDS | {"calving.stress_threshold_groundedice": [0]},
        "calving.stress_threshold_groundedice, row 1",
        "calving.max_stress",
    ),
    (
        {"frontalforcings.parameterization": 2},
        "frontalforcings.parameterization is 2",
        "forcing.frontal_melt",
    ),
    (
        BY_THICKNESS | LAND | {"frontalforcings.meltingrate": [1e-5]},
        "frontalforcings.meltingrate is positive on",
        "forcing.frontal_melt",
    ),
    ({"levelset.spclevelset": X - 52e3}, "levelset.spclevelset, row 2 ", "calving.mask"),
    (LAND | {"levelset.spclevelset": EAST}, "levelset.spclevelset, row 20 ", "calving.mask"),
    (
        {"levelset.spclevelset": series(np.nan, EAST)},
        "levelset.spclevelset, row 20 ",
        "calving.mask",
    ),
    (
        {"levelset.migration_max": 5000 / YEAR},
        "levelset.migration_max is 5000 m/yr",
        "calving.max_rate",
    ),
    ({"levelset.kill_icebergs": 0}, "levelset.kill_icebergs is 0", "loose_ice"),
]


@pytest.mark.parametrize(("records", "cause", "key"), REFUSED)
def test_setting_is_refused_only_in_time_and_until_the_deck_replaces_it(
    refusal, records, cause, key
):
    remedy = END | {key: {"calving.law": "rate", "loose_ice": "remove"}.get(key, 1)}
    path = shelf(records)
    assert f"md.{cause}" in refusal("check", path, sets=END)
    assert icestream("check", path).stderr == ""
    icestream("convert", path, "a.nc")
    assert f"could not keep {key} for" in refusal("check", "a.nc", sets=END)
    icestream("check", path, sets=remedy)
    icestream("check", "a.nc", sets=remedy)
    held = shelf(records | {"transient.ismovingfront": 0})
    assert icestream("check", held, sets=END).stderr == ""


@pytest.mark.parametrize(("moves", "fronts"), [(1, [52e3, 62e3]), (0, [])])
def test_outbin_has_the_level_set_of_a_front_that_moves(moves, fronts):
    icestream("run", shelf({"transient.ismovingfront": moves}), "-o", "out.outbin", sets=END)
    levels = [
        value for name, *_, value in outbin_records("out.outbin") if name == "MaskIceLevelset"
    ]
    assert [np.interp(0, level[21:42], X[21:42]) for level in levels] == pytest.approx(fronts)
