"""What the tests of ensembles share."""

import json
from pathlib import Path

from support import SHELF

DECK, TABLE, FOLDER = Path("set.yaml"), Path("members.csv"), Path("set.members")

THREE = """\
member,rheology.hardness,geometry.thickness
007,1.5e8,
thin,1.7e8,300.5
Ø 2,,"max(350, 450 - x / 500)"
"""
SETS = {
    "007": {"rheology.hardness": "1.5e8"},
    "thin": {"rheology.hardness": "1.7e8", "geometry.thickness": "300.5"},
    "Ø 2": {"geometry.thickness": "max(350, 450 - x / 500)"},
}


def write_ensemble(table=THREE, more=""):
    """The floating slab of `shelf`, coarser, with a table."""
    DECK.write_text(SHELF.replace("2 km}", "5 km}") + f"ensemble: {{table: {TABLE}}}\n{more}")
    TABLE.write_bytes(table.encode() if isinstance(table, str) else table)
    return DECK


def overview(path="set.members.json"):
    return json.loads(Path(path).read_text())


def of_members(field, path="set.members.json"):
    return {member["name"]: member[field] for member in overview(path)["members"]}


def have_run():
    return [name for name, skipped in of_members("skipped").items() if not skipped]


def result(name):
    return FOLDER / f"{name}.result.nc"
