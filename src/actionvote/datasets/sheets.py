"""CSV, TSV and xlsx files as rows of text, within stated limits."""

import csv
import datetime
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from actionvote.errors import InputError

MAX_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 256 << 20
MAX_ROWS = 1 << 20
MAX_CELLS = 10_000_000

DELIMITERS = ",;\t|"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_CELL_REFERENCE = re.compile(rb"""\br\s*=\s*["']([A-Za-z]*)(\d+)["']""")


@dataclass(frozen=True)
class Sheet:
    """One way to see a file as a grid: a worksheet, or text split at one delimiter."""

    rows: Iterator[list[str]]
    name: str = ""
    delimiter: str = ""


def read_text(path: Path) -> str:
    """Read a file of at most `MAX_BYTES` that is UTF-8 or has a byte-order mark."""
    content = _read_bytes(path)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            path, f'line {line} is not UTF-8 text; save the table as "CSV UTF-8" or xlsx'
        ) from error


def read_lines(path: Path) -> list[str]:
    """Read a text file as its lines, without the blanks around each."""
    return [line.strip() for line in io.StringIO(_read_grid_text(path), newline=None)]


def read_sheets(path: Path) -> Iterator[Sheet]:
    """Yield the visible worksheets of a workbook, or a text file split at each delimiter."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        yield from _worksheets(path)
    elif path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(path, "this kind of spreadsheet is not read; save it as xlsx or CSV")
    else:
        text = _read_grid_text(path)
        for delimiter in DELIMITERS:
            yield Sheet(_split(path, text, delimiter), delimiter=delimiter)


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(path, f"is larger than the limit of {MAX_BYTES >> 20} MiB for a table")
    return content


def _read_grid_text(path: Path) -> str:
    text = read_text(path)
    _check_size(path, max(map(text.count, "\r\n")), max(map(text.count, DELIMITERS)))
    return text


def _check_size(path: Path, rows: int, cells: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(path, f"has more than the limit of {MAX_ROWS:,} rows")
    if cells > MAX_CELLS:
        raise InputError(path, f"has more than the limit of {MAX_CELLS:,} cells")


def _split(path: Path, text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(
            path, f"line {reader.line_num} cannot be split into cells: {error}"
        ) from error


def _worksheets(path: Path) -> Iterator[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = io.BytesIO(_read_bytes(path))
    try:
        _check_workbook_size(path, content)
        content.seek(0)
        workbook = CalamineWorkbook.from_filelike(content)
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
            yield Sheet(iter(rows), name=about.name)
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise InputError(path, f"is not a readable xlsx workbook: {error}") from error


def _check_workbook_size(path: Path, content: io.BytesIO) -> None:
    """Measure a workbook before calamine, which allocates every cell up to the farthest one."""
    with zipfile.ZipFile(content) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                path, f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB"
            )
        for part in archive.infolist():
            rows = columns = 0
            for reference in _CELL_REFERENCE.finditer(archive.read(part)):
                if reference[1]:
                    rows = max(rows, int(reference[2]))
                    columns = max(columns, _column_number(reference[1]))
                    _check_size(path, rows, rows * columns)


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
