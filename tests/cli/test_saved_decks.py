"""Decks as editors save them and as people type them give one answer."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import SHELF, attribute, grid, icestream, velocity, write_mesh

TITLE = "Tête Rousse – Jökulsárlón"  # noqa: RUF001
DECK = f"title: {TITLE}\n{SHELF}solver: {{tolerance: 1e-8}}\n"

SAVED = {
    "CRLF": DECK.replace("\n", "\r\n").encode(),
    "byte-order mark": DECK.encode("utf-8-sig"),
    "UTF-16": DECK.encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + DECK).encode("utf-16-be"),
    "no last newline": DECK.rstrip().encode(),
    "capital exponent": DECK.replace("1e-8", "1E-8").replace("1.9e8", "1.9E+08").encode(),
    "unit without a space": DECK.replace(" km", "km").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_any_spelling_gives_the_same_bits(shelf, form):
    Path("saved.txt").write_bytes(SAVED[form])
    icestream("run", shelf, "-o", "expected.nc")
    icestream("run", "saved.txt", "-o", "out.nc")
    assert np.array_equal(velocity("out.nc"), velocity("expected.nc"))
    assert attribute("out.nc", "title") == TITLE


def test_a_no_break_space_anywhere_is_harmless_or_named(shelf):
    """Text that is copied from a web page has them, and YAML takes them for letters."""
    icestream("run", shelf, "-o", "expected.nc")
    deck = f"title: A shelf\n{SHELF}"
    for gap in re.finditer(r"^ +|(?<=\S) |$", deck, re.MULTILINE):
        typed = deck[: gap.start()] + "\xa0" * max(1, len(gap[0])) + deck[gap.end() :]
        Path("typed.yaml").write_text(typed, encoding="utf-8")
        done = icestream("run", "typed.yaml", "-o", "out.nc", status=None)
        if done.returncode:
            assert re.search(r"typed.yaml:\d+: .*U\+00A0", done.stderr), typed
        else:
            assert np.array_equal(velocity("out.nc"), velocity("expected.nc"))


@pytest.mark.parametrize("ranks", [1, 2])
def test_paths_with_spaces_and_accents(ranks):
    folder = Path("mes données")
    folder.mkdir()
    write_mesh(folder / "la côte.h5", grid())
    write_mesh(folder / "氷 厚.h5", {"x": [0, 1e5], "y": [0, 2e4], "thickness": [[400] * 2] * 2})
    deck = SHELF.split("\n", 1)[1].replace("400", "{file: 氷 厚.h5}")
    deck += "mesh: {file: la côte.h5}\noutput: {file: résultat 1.nc}\n"
    (folder / "mon modèle.yaml").write_text(deck, encoding="utf-8")
    icestream("run", folder / "mon modèle.yaml", ranks=ranks)
    assert velocity(folder / "résultat 1.nc")[:, 0].min() == 300
