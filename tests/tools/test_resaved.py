"""icestream-plot on results that went through xarray."""

from pathlib import Path

import numpy as np
import pytest
from support import ROOT, icestream, read, tool

from icestream.errors import BadInput
from icestream.plotting import lines
from icestream.plotting.result import Result

xarray = pytest.importorskip("xarray")


@pytest.fixture
def result():
    icestream("run", ROOT / "inputs/regression/melt.yaml", "-o", "a.nc")
    return xarray.load_dataset("a.nc")


def saved(dataset, **options):
    dataset.to_netcdf("saved.nc", **options)
    return Result(Path("saved.nc"))


def test_a_copy_a_step_and_an_ensemble_mean_have_the_right_values(result):
    original = Result(Path("a.nc"))
    faster = result.assign(vx=3 * result.vx, vy=3 * result.vy)
    mean = xarray.concat([result, faster], "member").mean("member")
    for dataset, factor in [(result, 1), (result.isel(time=-1), 1), (mean, 2)]:
        copy = saved(dataset)
        assert copy.field("speed").values == pytest.approx(factor * original.field("speed").values)
        assert copy.field("area").location == "face"
        assert lines.grounding_line(copy) == pytest.approx(lines.grounding_line(original))
        assert len(lines.front(copy)) == 0  # rather than one along the walls
        copy.file.close()
    assert "no front is drawn" in tool("plot", "saved.nc", "--mesh", "--dpi", 30).stdout
    tool("plot", "saved.nc", "--series", "--dpi", 30)


def test_packed_values_are_unpacked(result):
    result.thickness[-1, 0] = np.nan
    packing = {"dtype": "int16", "scale_factor": 0.1, "add_offset": 500, "_FillValue": -32768}
    values = saved(result, encoding={"thickness": packing}).field("thickness").values
    assert np.isnan(values[0])
    assert values[1:] == pytest.approx(read("a.nc", "thickness")[1:], abs=0.06)


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("lacks triangles", lambda r: r.drop_vars("triangles")),
        ("not whole numbers", lambda r: r.assign(triangles=r.triangles / 2)),
        ("runs are stacked", lambda r: xarray.concat([r, r], "member")),
        ("an axis that is not time", lambda r: r.assign(vx=r.vx.expand_dims(member=2))),
    ],
)
def test_what_cannot_be_drawn_is_refused_by_its_cause(result, cause, change):
    with pytest.raises(BadInput, match=cause):
        copy = saved(change(result))
        copy.field("speed"), list(copy.triangles())
