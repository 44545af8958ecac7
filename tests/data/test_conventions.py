"""Labels, water and map projections mean what their files say."""

import netCDF4
import numpy as np
import pytest
from data.grids import X, Y, plane, sampled, sampled_bed, source, write_raster
from support import icestream, read

BASINS = np.where(plane() < 50e3, 3, 19)
ONES = np.ones(BASINS.shape)
SMB, FIELD = "forcing.surface_mass_balance", "surface_mass_balance"


@pytest.mark.parametrize(
    ("stored", "expression"),
    [
        ({"kind": "i4"}, "b"),
        ({"kind": "u2", "units": "1"}, "b"),
        ({"kind": "i8", "units": "-"}, "b"),
        ({"kind": "f4"}, "b == 11 ? -1 : b"),
    ],
)
def test_labels_are_not_blended(stored, expression):
    write_raster(BASINS, **stored)
    assert set(sampled(expression, SMB, FIELD, **{"define.b": source()})[2].round(9)) == {3, 19}


@pytest.mark.parametrize(
    ("stored", "options"),
    [
        ({"kind": "i2", "units": "m"}, {}),
        ({"kind": "u1", "units": "m"}, {}),
        ({"kind": "i2", "units": "K"}, {}),
        ({"kind": "i2"}, {"units": "m"}),
        ({"kind": "i2"}, {"interpolate": "bilinear"}),
        ({"kind": "i2", "add_offset": 1.0}, {}),
    ],
)
def test_whole_numbers_that_measure_something_are_blended(stored, options):
    write_raster(np.tile(np.arange(len(X)), (len(Y), 1)), **stored)
    x, _, values = sampled("b", SMB, FIELD, **{"define.b": source(**options)})
    np.testing.assert_allclose(values, x / 3500 + 1 + stored.get("add_offset", 0))


def test_a_field_lends_its_unit_to_whole_numbers():
    x, y, bed = sampled_bed(write_raster(plane(), kind="i4"))
    np.testing.assert_allclose(bed, x + 2 * y)


LWE = "land_ice_lwe_surface_specific_mass_balance_rate"
ICE = "land_ice_surface_specific_mass_balance_rate"


@pytest.mark.parametrize("place", ["raster", "define", "mesh"])
@pytest.mark.parametrize(
    ("value", "stated"),
    [
        (0.917, {"units": "m/yr", "standard_name": LWE}),
        (0.917, {"standard_name": LWE}),
        (0.917, {"units": "m w.e./yr", "standard_name": LWE}),
        (917, {"units": "kg m-2 yr-1", "standard_name": LWE}),
        (917, {"units": "mm/yr", "standard_name": "precipitation_flux"}),
        (917, {"units": "mm/yr", "long_name": "SMB in water equivalent"}),
        (1000, {"units": "mm/yr", "standard_name": ICE}),
        (1000, {"units": "mm ice/yr"}),
    ],
)
def test_water_is_turned_into_ice(place, value, stated):
    if place == "mesh":
        write_raster(value, {"node": 51 * 11}, **stated)
    else:
        write_raster(value * ONES, **stated)
    named = {"define.a": source()} if place == "define" else {}
    np.testing.assert_allclose(sampled("a" if named else source(), SMB, FIELD, **named)[2], 1)


@pytest.mark.parametrize(
    "stated",
    [
        {"units": "mm/yr"},
        {"units": "m/yr", "standard_name": "land_ice_surface_specific_mass_balance_flux"},
    ],
)
def test_a_depth_that_could_be_either_needs_its_unit(shelf, refusal, stated):
    write_raster(1000 * ONES, **stated)
    assert "could be ice or water" in refusal("check", shelf, sets={SMB: source()})
    np.testing.assert_allclose(sampled(source(units="mm/yr"), SMB, FIELD)[2], 1)


SOUTH = {
    "grid_mapping_name": "polar_stereographic",
    "latitude_of_projection_origin": -90.0,
    "standard_parallel": -71.0,
    "straight_vertical_longitude_from_pole": 0.0,
}


def mapped(path, mapping):
    with netCDF4.Dataset(write_raster(ONES, path=path, grid_mapping="map"), "a") as file:
        file.createVariable("map", "i4").setncatts(mapping)
    return source(path)


@pytest.mark.parametrize(
    ("mapping", "difference"),
    [
        (SOUTH | {"latitude_of_projection_origin": 90.0, "standard_parallel": 71.0}, "pole"),
        (SOUTH | {"straight_vertical_longitude_from_pole": -45.0}, "central meridian"),
        (SOUTH | {"standard_parallel": -70.0}, "true latitude"),
        ({"grid_mapping_name": "lambert_azimuthal_equal_area"}, "kind"),
        ({"proj4text": "+proj=stere +lat_0=90 +lat_ts=70 +lon_0=-45"}, "pole"),
        (
            {"crs_wkt": 'PROJCS["N",GEOGCS[AUTHORITY["EPSG","4326"]],AUTHORITY["EPSG","3413"]]'},
            "pole",
        ),
    ],
)
def test_two_projections_are_refused(shelf, refusal, mapping, difference):
    first, second = {"initial.vx": mapped("a.nc", SOUTH)}, {"initial.vy": mapped("b.nc", mapping)}
    assert f"b.nc: the {difference} of" in refusal("check", shelf, sets=first | second)
    icestream("convert", shelf, "m.nc", sets=first)
    assert "but in m.nc it is" in refusal("check", "m.nc", sets=second)


@pytest.mark.parametrize(
    "mapping",
    [
        SOUTH | {"standard_parallel": 71.0, "straight_vertical_longitude_from_pole": 360.0},
        {
            "grid_mapping_name": "stereographic",
            "latitude_of_projection_origin": -90.0,
            "scale_factor_at_projection_origin": 1.0,
        },
        {"epsg_code": "EPSG:3031"},
        {"comment": "unknown"},
    ],
)
def test_one_projection_in_other_words(shelf, mapping):
    sets = {"initial.vx": mapped("a.nc", SOUTH), "initial.vy": mapped("b.nc", mapping)}
    icestream("convert", shelf, "m.nc", sets=sets)
    np.testing.assert_allclose(read("m.nc", "vy"), 1)
