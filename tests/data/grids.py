"""Small rasters for the tests, and the shelf that they are sampled on."""

from pathlib import Path

import netCDF4
import numpy as np
from support import SHELF, icestream, read

# Around the shelf, on lines that its vertices mostly miss.
X, Y = np.arange(-3500.0, 106e3, 3500), np.arange(-1500.0, 23e3, 1500)


def plane(x=X, y=Y):
    """x + 2y, as (y, x)."""
    return x[None, :] + 2 * y[:, None]


def write_raster(values, axes=None, path="r.nc", form="NETCDF4", kind="f8", **attributes):
    """Writes the variable v as given, with a coordinate for each of `axes` that is not a count."""
    with netCDF4.Dataset(path, "w", format=form) as file:
        for name, lines in (axes or {"y": Y, "x": X}).items():
            file.createDimension(name, lines if np.isscalar(lines) else len(lines))
            if not np.isscalar(lines):
                file.createVariable(name, lines.dtype, name)[:] = lines
        fill = attributes.pop("_FillValue", None)
        variable = file.createVariable("v", kind, tuple(file.dimensions), fill_value=fill)
        variable.set_auto_maskandscale(False)
        variable.setncatts(attributes)
        variable[:] = values
    return path


def source(path="r.nc", **options):
    words = "".join(f", {key}: {value}" for key, value in options.items())
    return f"{{file: {path}, variable: v{words}}}"


def sampled(value, key="initial.vx", field="vx", ranks=1, threads=1, **sets):
    """The x, y and `field` of the shelf, once `key` is set to `value`."""
    Path("shelf.yaml").write_text(SHELF)
    icestream(
        "convert", "shelf.yaml", "m.nc", ranks=ranks, threads=threads, sets={key: value, **sets}
    )
    return read("m.nc", "x"), read("m.nc", "y"), read("m.nc", field)


def sampled_bed(path="r.nc", ranks=1, sets=None, **options):
    more = {"friction.coefficient": 1e6, **(sets or {})}
    return sampled(source(path, **options), "geometry.bed", "bed", ranks, **more)
