"""The tutorial's decks and commands, as printed, on small files with the real ones' layout."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from data.bedmachine import ice_sheet, write_both
from support import ROOT, icestream, read, tool, velocity

FROM_MASK, FROM_OUTLINE = (ROOT / "docs/tutorial.md").read_text().split("## Use an outline")


def blocks(language, text):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def follow(text):
    write_both(stride=20)
    for line in "".join(blocks("sh", text)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "icestream":
            icestream(*arguments)
        else:
            tool(program.removeprefix("icestream-"), *arguments)


def assert_has_the_data(result):
    x, y = read(result, "x"), read(result, "y")
    inland = np.hypot(x, y) < 1.64e6
    expected = ice_sheet(x, y)["thickness"]
    np.testing.assert_allclose(read(result, "thickness")[inland], expected[inland], atol=10)
    assert Path(result).with_suffix(".png").read_bytes().startswith(b"\x89PNG")


def test_from_the_mask():
    Path("basin.yaml").write_text(blocks("yaml", FROM_MASK)[0])
    follow(FROM_MASK)
    assert_has_the_data("basin.nc")
    assert np.nanmean(read("basin.nc", "misfit")) < 0.1 * np.hypot(*velocity("basin.nc").T).mean()
    assert read("melt.nc", "thickness").sum() < read("basin.nc", "thickness").sum()
    assert np.linalg.norm(velocity("soft.nc")) > np.linalg.norm(velocity("basin.nc"))


@pytest.mark.skipif(not shutil.which("gmsh"), reason="gmsh is not installed")
def test_from_an_outline():
    """The outline runs out to sea, beyond the front."""
    deck, changes = (yaml.safe_load(blocks("yaml", text)[0]) for text in (FROM_MASK, FROM_OUTLINE))
    Path("outline.yaml").write_text(yaml.safe_dump(deck | changes, sort_keys=False))
    ring = "-1740e3 -250e3\n-1550e3 -250e3\n-1550e3 -150e3\n-1740e3 -150e3\n-1740e3 -250e3\n"
    Path("outline.exp").write_text(f"## Name:basin\n# Points Count Value\n5 1\n{ring}")
    follow(FROM_OUTLINE)
    assert_has_the_data("outline.nc")
    seaward = velocity("outline.nc")[:, 0].argmin()
    assert read("outline.nc", "ocean_levelset")[seaward] < 0
