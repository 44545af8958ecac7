"""Tables as spreadsheets, pandas and R save them."""

from pathlib import Path

import pytest
from ensembles import DECK, SETS, THREE, of_members, result, write_ensemble
from support import attribute, icestream, read

ROWS = [
    ["member", "rheology.hardness", "geometry.thickness"],
    ["007", "1.5e8", ""],
    ["thin", "1.7e8", "300.5"],
    ["Ø 2", "", "max(350, 450 - x / 500)"],
]


def joined(separator, rows=ROWS, end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def quoted(rows):
    return [[f'"{cell}"' for cell in row] for row in rows]


def indexed(heading, first):
    return [[heading, *ROWS[0]], *([str(i), *row] for i, row in enumerate(ROWS[1:], first))]


GERMAN = joined(";").replace("1.5", "1,5").replace("1.7", "1,7").replace("300.5", "300,5")
SAVED = {
    "Excel, CSV UTF-8": "\ufeff" + THREE.replace("\n", "\r\n"),
    "Excel for Macintosh": THREE.replace("\n", "\r").rstrip(),
    "Excel, Unicode text": ("\ufeff" + joined("\t", end="\r\n")).encode("utf-16-le"),
    "big-endian": ("\ufeff" + THREE).encode("utf-16-be"),
    "Excel in German": GERMAN,
    "with Excel's hint": "sep=;\r\n" + GERMAN,
    "LibreOffice in German": THREE.replace("300.5", '"300,5"').replace("1.5e8", '"1,5e8"'),
    "semicolons and points": joined(";"),
    "blank margins": ",,,,,\n" + joined(",", [["", *r, "", ""] for r in quoted(ROWS)]) + ",,\n\n",
    "spaces": joined(" , ", quoted(ROWS)).replace("007", "\xa0007\xa0"),
    "pandas": joined(",", quoted(indexed("", 0))),
    "pandas, twice": joined("\t", [[str(i - 1) * bool(i), *row]
                                   for i, row in enumerate(indexed("Unnamed: 0", 0))]),
    "R": joined(",", quoted(indexed("", 1))),
}  # fmt: skip


@pytest.mark.parametrize("table", SAVED.values(), ids=SAVED)
def test_a_saved_table_is_the_clean_one(table):
    icestream("run", write_ensemble(table))
    assert of_members("settings") == SETS
    assert (read(result("thin"), "thickness") == 300.5).all()


@pytest.mark.parametrize(
    ("table", "thickness"),
    [
        ("geometry.thickness\n300,5\n", 300.5),
        ("geometry.thickness\nmax(300, 5)\n", 300),
        ("geometry.thickness\n300,5\n400\n", 300.5),
        ("geometry.thickness\n300,5\n300,7\n", 300.5),
        ('geometry.thickness\n"300,5"\n"400,5"\n', 300.5),
        ("geometry.thickness\n300.125\n300.5\n", 300.125),
        ("geometry.thickness,title\n300.125,a\n", 300.125),
        ("geometry.thickness;title\n300,125;a\n", 300.125),
        ("geometry.thickness;title\n0,5 km;a\n", 500),
        ("geometry.thickness\ttitle\n300,125\ta\n300,5\tb\n", 300.125),
        ('geometry\n"{thickness: 320, bed: -3000}"\n', 320),
    ],
)
def test_numbers(table, thickness):
    icestream("run", write_ensemble(table))
    assert (read(result("001"), "thickness") == thickness).all()


@pytest.mark.parametrize("title", ["007", "1,5", "[draft] a", '"a" b', "null", "1/2/2024", "a\nb"])
def test_text_stays_text(title):
    cell = title.replace('"', '""')
    icestream("run", write_ensemble(f'member;title\n1,50;"{cell}"\n'))
    assert attribute(result("1,50"), "title") == title


def test_the_index_of_a_filtered_frame_is_ignored_with_a_warning():
    done = icestream("run", write_ensemble(",geometry.thickness\n2,300\n0,400\n"))
    assert "column 1 has no heading, so it is taken for an index" in done.stderr
    assert [read(result(name), "thickness").max() for name in ("001", "002")] == [300, 400]


@pytest.mark.parametrize("ranks", [1, 2])
def test_it_is_enough_that_one_member_uses_a_definition(ranks):
    table = "member,define.h,geometry.thickness\na,300,350\nb,300,h\n"
    icestream("run", write_ensemble(table), ranks=ranks)
    assert [read(result(name), "thickness").max() for name in "ab"] == [350, 300]


def test_paths_start_at_the_table():
    Path("tables").mkdir()
    icestream("convert", write_ensemble(), "tables/m.nc", "--set", "ensemble=off")
    Path("tables/a.csv").write_text("mesh.file\nm.nc\n")
    icestream("run", DECK, sets={"ensemble.table": "tables/a.csv"})
    assert of_members("status") == {"001": "done"}


REFUSED = [
    ("", "there are no members"),
    ("title\n\n", "there are no members"),
    (b"PK\3\4\0", "this is a workbook"),
    ("title\na\n".encode("utf-16-le"), "an encoding that cannot be read"),
    ("title\nJökull\n".encode("cp1252"), "row 2, column 1: this is not UTF-8"),
    ('title,name\na,"b\nc,d\n', "row 2, column 2: a quote opens"),
    ('title,name\na,"', "row 2, column 2: a quote opens"),
    ("title,rheology.hardnes\na,\n", "row 1, column 2: unknown key 'rheology.hardnes'; did you"),
    ("My runs\ntitle\na\n", "row 1, column 1: the first row must hold keys"),
    ("title,title\na,b\n", "row 1, column 2: 'title' repeats column 1"),
    ("title,name\na,b\nc\n", "row 3 ends after 1 of the 2 columns"),
    ("title,geometry.thickness\na,300,5\n", "row 2, column 3: '5' lies beyond the last heading"),
    (",title\n0.5,a\n0.7,b\n", "row 2, column 1: '0.5' has no heading"),
    ("geometry.thickness\n0,300\n1,400\n", "row 2, column 1: in '0,300', the ',' may follow an"),
    ('"geometry.thickness"\n3,2\n1,5\n', "row 2, column 1: in '3,2', the ',' may follow an"),
    ("geometry.thickness\n800\n1.500\n", "row 3, column 1: in '1.500', the '.'"),
    ("title\tgeometry.thickness\na\t2.000\n", "row 2, column 2: in '2.000', the '.'"),
    ('geometry.thickness\n""\n300\n', "row 2 is empty, and may be meant as a control run"),
    ("geometry.thickness\n300\n\n400\n", "row 3 is empty"),
    ("geometry.thickness,title\n300,a\n400,b\n,\n", "row 4 is empty"),
    ("geometry.thickness\n90%\n", "write a fraction"),
    ("geometry.thickness\n900 % 500\n", "write mod(a, b)"),
    ('title,geometry.thickness\na,"1,200"\n', "row 2, column 2: in '1,200', the ','"),
    ("title;geometry.thickness\na;1.200\n", "row 2, column 2: in '1.200', the '.'"),
    ("time.end\n2020-01-01\n", "row 2, column 1: '2020-01-01' looks like a date"),
    ("geometry.bed\n(2500)\n", "row 2, column 1: '(2500)' may be a negative number"),
    ("name,title\na,b\n,c\n", "row 3, column 1: the member has no name"),
    ("name\na\nA\n", "row 3, column 1: row 2 has the name 'A' too"),
    ("name\n../a\n", "row 2, column 1: '../a' cannot name"),
    ("output.file\na.nc\n", "row 1, column 1: output.file: this is the same for the whole"),
    ("run\n{backend: cpu}\n", "row 2, column 1: run.backend: this is the same for the whole"),
    ("title,mesh.refine\na,1\n\nb,-1\n", "row 4, column 2: mesh.refine: -1 is out of range"),
    ("title,rheology.hardness\na,1e8\nb,NA\n", "row 3, column 2: 'NA' is a missing value"),
    ("title,define.typo\na,\nb,1\n", "row 3, column 2: no expression uses define.typo"),
    ("geometry.bed.file\nabsent.nc\n", "row 2, column 1: geometry.bed.file: absent.nc cannot be"),
    ("constants.ice_density\n900\n1100\n", "row 3: set.yaml: constants.ice_density is 1100"),
]


@pytest.mark.parametrize(("table", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_bad_table_is_refused_before_anything_runs(refusal, table, message):
    line = refusal("run", write_ensemble(table))
    assert line.startswith("error: members.csv: ")
    assert message in line


def test_ranks_name_the_first_bad_row():
    done = icestream("run", write_ensemble("mesh.refine\n0\n-1\n0\n-2\n"), ranks=2, status=2)
    assert done.stderr.count("error: ") == done.stderr.count("error: members.csv: row 3,") == 1
