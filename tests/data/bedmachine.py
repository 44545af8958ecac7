"""A made-up ice sheet in files that are laid out like BedMachine Antarctica and MEaSUREs.

As a script it writes both into the working directory at full size, 13,333 points each way.
"""

import netCDF4
import numpy as np

PROJECTION = {
    "grid_mapping_name": "polar_stereographic",
    "latitude_of_projection_origin": -90.0,
    "standard_parallel": -71.0,
    "straight_vertical_longitude_from_pole": 0.0,
}


def ice_sheet(x, y):
    """Round, with a shelf from 1,660 km to 1,720 km out, and rough enough to pack like data."""
    radius = np.hypot(x, y)
    inland = np.sqrt(np.clip(1.66e6 - radius, 0, None) / 1.66e6)
    roughness = np.random.default_rng(1).normal(0, 1, radius.shape)
    is_ice = radius < 1.72e6
    thickness = np.where(is_ice, 400 + 3000 * inland + roughness, 0)
    bed = -360 + 100 * inland - 0.01 * np.clip(radius - 1.66e6, 0, 3e5) + roughness
    mask = np.where(is_ice, np.where(thickness + bed * 1028 / 917 > 0, 2, 3), 0)
    speed = np.where(is_ice, 600 * np.exp(-6 * inland), np.nan) / np.maximum(radius, 1)
    return {"thickness": thickness, "bed": bed, "mask": mask, "VX": speed * x, "VY": speed * y}


def write(path, variables, stride):
    x = np.arange(-3333000, 3333001, 500 * stride, dtype=np.int32)
    y = x[::-1]
    with netCDF4.Dataset(path, "w") as file:
        file.createVariable("mapping", "S1").setncatts(PROJECTION)
        for name, values in {"x": x, "y": y}.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "i4", name)[:] = values
            file[name].units = "meter"
        for name, (kind, fill, attributes) in variables.items():
            variable = file.createVariable(name, kind, ("y", "x"), zlib=True, fill_value=fill)
            variable.setncatts({"grid_mapping": "mapping", **attributes})
        rows = file[next(iter(variables))].chunking()[0]
        for first in range(0, len(y), rows):
            values = ice_sheet(*np.meshgrid(x * 1.0, y[first : first + rows] * 1.0))
            for name in variables:
                file[name][first : first + rows] = values[name]


def write_both(stride):
    """With every `stride`th point of the real grid."""
    length, speed = ("f4", -9999, {"units": "meters"}), ("f4", None, {"units": "meter/year"})
    mask = ("i1", None, {"flag_values": np.arange(5, dtype=np.int8)})
    write("BedMachine.nc", {"bed": length, "thickness": length, "mask": mask}, stride)
    write("velocity.nc", {"VX": speed, "VY": speed}, stride)


if __name__ == "__main__":
    write_both(stride=1)
