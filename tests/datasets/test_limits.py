import re
import zipfile

import pytest

from actionvote.datasets.limits import MAX_BYTES, MAX_CELLS, MAX_ROWS, MAX_UNPACKED_BYTES
from actionvote.datasets.read import read_examples
from actionvote.errors import InputError
from tests.datasets.files import put, put_workbook

HEADER = [["video", "label"]]


def workbook_with(path, rows, shared_strings=""):
    """A workbook whose sheet holds the given XML."""
    with zipfile.ZipFile(put_workbook(path, HEADER)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = re.sub(
        "<sheetData>.*</sheetData>", f"<sheetData>{rows}</sheetData>", parts[sheet]
    )
    parts["xl/sharedStrings.xml"] = f"<sst>{shared_strings}</sst>"
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.json"])
def test_too_large_a_file(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        read_examples(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "piece", "count", "what"),
    [
        ("t.csv", "\n", MAX_ROWS, "rows"),
        ("t.csv", ";", MAX_CELLS, "cells"),
        ("t.json", "[", MAX_CELLS, "values"),
    ],
)
def test_too_many_parts(tmp_path, name, piece, count, what):
    with pytest.raises(InputError, match=f"limit of {count:,} {what}"):
        read_examples(put(tmp_path / name, piece * (count + 1)))


def test_a_workbook_that_unpacks_to_too_much(tmp_path):
    path = put_workbook(tmp_path / "t.xlsx", HEADER)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet2.xml", "w") as part,
    ):
        part.writelines([bytes(1 << 20)] * (MAX_UNPACKED_BYTES >> 20))
    with pytest.raises(InputError, match="unpacks to more than the limit of 256 MiB"):
        read_examples(path)


@pytest.mark.parametrize(
    "rows",
    [
        '<row r="9000"><c r="XFD9000"><v>1</v></c></row>',
        "<row/>" * 9000 + "<row>" + "<c><v>1</v></c>" * 2000 + "</row>",
    ],
    ids=["by reference", "by position"],
)
def test_a_stray_value_in_a_far_corner(tmp_path, rows):
    with pytest.raises(InputError, match="limit of 10,000,000 cells"):
        read_examples(workbook_with(tmp_path / "t.xlsx", rows))


def test_a_long_string_that_many_cells_share(tmp_path):
    rows = '<row><c t="s"><v>0</v></c></row>' * 300
    path = workbook_with(tmp_path / "t.xlsx", rows, f"<si><t>{'a' * (1 << 20)}</t></si>")
    with pytest.raises(InputError, match="unpacks to more than"):
        read_examples(path)


def test_formatting_in_a_far_corner_does_not_count(tmp_path):
    def change(workbook):
        workbook.active["XFD900000"].number_format = "0.00"

    path = put_workbook(tmp_path / "t.xlsx", [*HEADER, ["a.avi", "walk"]], change)
    assert [example.label for example in read_examples(path)] == ["walk"]
