"""The tutorial's deck and commands, as printed, on small files with the real ones' layout."""

import re
import shlex
from pathlib import Path

import numpy as np
from data.bedmachine import ice_sheet, write_both
from support import ROOT, attribute, icestream, read, tool, velocity


def test_tutorial():
    write_both(stride=20)
    page = (ROOT / "docs/tutorial.md").read_text()
    Path("basin.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "icestream":
            icestream(*arguments)
        else:
            tool(program.removeprefix("icestream-"), *arguments)

    assert attribute("basin.nc", "converged") == 1
    x, y = read("basin.nc", "x"), read("basin.nc", "y")
    inland = np.hypot(x, y) < 1.64e6
    expected = ice_sheet(x, y)["thickness"]
    np.testing.assert_allclose(read("basin.nc", "thickness")[inland], expected[inland], atol=10)
    assert np.linalg.norm(velocity("soft.nc")) > np.linalg.norm(velocity("basin.nc"))
    for picture in ("basin.png", "change.png"):
        assert Path(picture).read_bytes().startswith(b"\x89PNG")
