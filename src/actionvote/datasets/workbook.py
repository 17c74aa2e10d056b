"""An xlsx workbook's sheets as rows of text."""

import datetime
import io
import re
import zipfile
import zlib
from pathlib import Path

from actionvote.datasets.limits import check_size, check_unpacked_size, read_bytes
from actionvote.errors import InputError

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
"""What `zipfile` raises for a damaged, encrypted or oddly packed archive."""

UNCALCULATED = "#UNCALCULATED!"
"""What a formula reads as if the workbook holds no result for it."""

_FORMULA = re.compile(
    rb"<(?P<prefix>\w+:|)c\b(?P<attributes>[^<>]*)>\s*<(?P=prefix)f\b[^<>]*>"
    rb"(?:[^<]*</(?P=prefix)f>)?\s*(?:<(?P=prefix)v\s*/?>(?:(?P<value>[^<]*)</(?P=prefix)v>)?\s*)?"
    rb"</(?P=prefix)c>"
)
_TYPE = re.compile(rb"""\bt\s*=\s*["'](\w*)["']""")
_AWAITS_CALCULATION = re.compile(rb"""fullCalcOnLoad\s*=\s*["'](1|true)""")
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?(row|c)\b([^<>]*)>(?:\s*<(?:\w+:)?v>(\d{1,9})<)?")
_REFERENCE = re.compile(rb"""\br\s*=\s*["']([A-Za-z]*)(\d+)""")
_IS_SHARED = re.compile(rb"""\bt\s*=\s*["']s["']""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si\b")


def read_worksheets(path: Path) -> list[tuple[str, list[list[str]]]]:
    """Give the name and rows of each visible worksheet, counting rows from the sheet's first."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = read_bytes(path)
    sheets = []
    try:
        _measure(path, content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(_mark_uncalculated(content)))
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=True)
            cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [[_as_text(cell) for cell in row] for row in cells]
            for (top, left), (bottom, _) in sheet.merged_cell_ranges:
                # A name merged down over several rows belongs to each of them.
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            sheets.append((about.name, rows))
    except (CalamineError, OSError, OverflowError, *ZIP_ERRORS) as error:
        raise InputError(path, f"is not a readable xlsx workbook: {error}") from error
    return sheets


def _mark_uncalculated(content: bytes) -> bytes:
    """Put `UNCALCULATED` in the formulas that a script wrote, which calamine reads as empty."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {part.filename: archive.read(part) for part in archive.infolist()}
    books = (xml for name, xml in parts.items() if name.lower().endswith("workbook.xml"))
    stale = any(map(_AWAITS_CALCULATION.search, books))

    def mark(cell: re.Match[bytes]) -> bytes:
        prefix, attributes, value = cell["prefix"], cell["attributes"], cell["value"] or b""
        is_text = b"str" in _TYPE.findall(attributes)
        # Text may well come out empty. XlsxWriter stores 0, and asks for a calculation.
        if (value or is_text) and not (stale and value in (b"", b"0")):
            return cell[0]
        inside = b"<%sv>%s</%sv>" % (prefix, UNCALCULATED.encode(), prefix)
        return b'<%sc%s t="str">%s</%sc>' % (prefix, _TYPE.sub(b"", attributes), inside, prefix)

    marked = {name: _FORMULA.sub(mark, xml) for name, xml in parts.items()}
    if marked == parts:
        return content
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, xml in marked.items():
            archive.writestr(name, xml)
    return packed.getvalue()


def _measure(path: Path, content: bytes) -> None:
    """Apply the limits before calamine reads, since running out of memory there ends the process.

    It allocates every cell up to the farthest one, and copies a shared string for each use.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_unpacked_size(path, sum(part.file_size for part in archive.infolist()))
        parts = {part.filename.lower(): part for part in archive.infolist()}
        if not any(name.endswith("workbook.xml") for name in parts):
            raise ValueError("it has no workbook.xml")
        strings = [part for name, part in parts.items() if name.endswith("sharedstrings.xml")]
        shared = b"".join(map(archive.read, strings))
        lengths = [len(string) for string in _SHARED_STRING.split(shared)[1:]]
        cells = 0
        for part in archive.infolist():
            cells += _measure_sheet(path, archive.read(part), lengths)
            check_size(path, 0, cells)


def _measure_sheet(path: Path, xml: bytes, shared_lengths: list[int]) -> int:
    """Count the cells of the rectangle that holds all of a sheet's values."""
    row = column = rows = columns = text = 0
    for tag in _ROW_OR_CELL.finditer(xml):
        name, attributes, value = tag.groups()
        reference = _REFERENCE.search(attributes)
        if name == b"row":
            row, column = int(reference[2]) if reference else row + 1, 0
            continue
        column = _column_number(reference[1]) if reference else column + 1
        if attributes.endswith(b"/"):
            continue  # Only formatted, as whole columns often are.
        rows = max(rows, int(reference[2]) if reference else row)
        columns = max(columns, column)
        check_size(path, rows, rows * columns)
        if value and _IS_SHARED.search(attributes) and int(value) < len(shared_lengths):
            text += shared_lengths[int(value)]
            check_unpacked_size(path, text)
    return rows * columns


def _column_number(letters: bytes) -> int:
    """Count columns as a spreadsheet names them: A is 1 and AA is 27."""
    return sum((code - 64) * 26**place for place, code in enumerate(letters.upper()[:-9:-1]))


def _as_text(cell: object) -> str:
    """Write a typed cell as a text table would hold it."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.timedelta):
        return f"{cell.total_seconds():f}"
    # An error such as #N/A keeps its text as `value`.
    return str(getattr(cell, "value", cell))
