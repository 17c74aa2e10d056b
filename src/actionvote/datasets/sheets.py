"""CSV, TSV and xlsx files as rows of text, and JSON as its values, within stated limits."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from actionvote.datasets.limits import MAX_CELLS, check_size, read_bytes
from actionvote.datasets.workbook import read_worksheets
from actionvote.errors import InputError

DELIMITERS = ",;\t|"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


@dataclass(frozen=True)
class Sheet:
    """One way to see a file as a grid: a worksheet, or text split at one delimiter."""

    rows: Iterator[list[str]]
    name: str = ""
    delimiter: str = ""


def read_text(path: Path) -> str:
    """Read a file that is UTF-8 or has a byte-order mark."""
    content = read_bytes(path)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            path, f'line {line} is not UTF-8 text; save the table as "CSV UTF-8" or xlsx'
        ) from error


def read_json(path: Path) -> Any:
    """Read a JSON file."""
    text = read_text(path)
    if sum(map(text.count, ",[{")) > MAX_CELLS:
        raise InputError(path, f"has more than the limit of {MAX_CELLS:,} values")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"is not valid JSON: {error}") from error


def read_lines(path: Path) -> list[str]:
    """Read a text file as its lines, without the blanks around each."""
    return [line.strip() for line in io.StringIO(_read_grid_text(path), newline=None)]


def read_sheets(path: Path) -> Iterator[Sheet]:
    """Yield the visible worksheets of a workbook, or a text file split at each delimiter."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        for name, rows in read_worksheets(path):
            yield Sheet(iter(rows), name=name)
    elif path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(path, "this kind of spreadsheet is not read; save it as xlsx or CSV")
    else:
        text = _read_grid_text(path)
        for delimiter in DELIMITERS:
            yield Sheet(_split(path, text, delimiter), delimiter=delimiter)


def read_opening(path: Path) -> str:
    """Give the start of any file, good only for finding a tool's signs in ASCII."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return "\n".join(",".join(row) for _, rows in read_worksheets(path) for row in rows[:50])
    return read_bytes(path)[:4096].replace(b"\0", b"").decode("latin-1")


def _read_grid_text(path: Path) -> str:
    text = read_text(path)
    check_size(path, max(map(text.count, "\r\n")), max(map(text.count, DELIMITERS)))
    return text


def _split(path: Path, text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(
            path, f"line {reader.line_num} cannot be split into cells: {error}"
        ) from error
