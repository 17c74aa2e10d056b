"""The label table: ``video,label`` and optionally ``start,end``, a box and ``group``."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from actionvote.datasets.cells import format_number, parse_number, protect
from actionvote.datasets.columns import (
    CORNER_NAMES,
    CORNERS,
    VIDEO_NAMES,
    Layout,
    Row,
    Table,
    find_table,
)
from actionvote.datasets.example import STILL, Example
from actionvote.datasets.paths import path_cell
from actionvote.errors import DataError, InputError, UsageError
from actionvote.runtime.files import StrPath, replacing

LABELS = Layout(
    {
        "video": VIDEO_NAMES,
        "label": ("label", "labels", "action", "class", "behavior", "behaviour", "activity"),
        "start": ("start", "start time", "starttime", "time start", "t start", "begin", "onset"),
        "end": ("end", "end time", "endtime", "time end", "t end", "stop", "stop time", "offset"),
        **CORNER_NAMES,
        "group": ("group", "subject", "fold"),
        "entry": ("entry",),
    },
    required=("video", "label"),
)
NO_HEADER = "has no header row with the columns video and label"
NEARLY_CERTAIN = 0.9999
"""The most confidence that a found action has in a table, where 1 tells a rest from an action."""

_LOOKS_LIKE = {
    "start": re.compile(r"\b((start|begin|onset)(frame|sec|ms)?|first frame|^from$)\b(?! date)"),
    "end": re.compile(r"\b((end|stop)(frame|sec|ms)?|last frame|^to$)\b(?! date)"),
}


def read_table(path: StrPath) -> list[Example]:
    """Read a label table just as it stands: it may be empty, and no groups are filled in.

    The rests that ``detect --still`` writes are no examples, and are left out.

    Raises
    ------
    InputError
        If the file is not a label table.
    DataError
        With every row that cannot be read.
    """
    table = find_table(Path(path), [LABELS])
    if table is None:
        raise InputError(path, NO_HEADER)
    problems: list[str] = []
    examples = parse_labels(table, problems)
    if problems:
        raise DataError(problems)
    return examples


def parse_labels(table: Table, problems: list[str]) -> list[Example]:
    """Turn the rows of a `LABELS` table into examples, adding what is wrong to `problems`."""
    _check_header(table)
    return list(filter(None, table.parse(_example, problems)))


def count_rests(table: Table) -> int:
    """Count the rows that `parse_labels` leaves out: a rest is found without being taught."""
    return sum(table.parse(_is_rest, []))


def _is_rest(row: Row) -> bool:
    """Tell a row of ``detect --still`` from an action that the user calls so."""
    cells = dict(zip(row.table.names, row.values, strict=False))
    certain = parse_number(cells.get("confidence", "")) == 1
    return row.text("label") == STILL and certain and bool(cells.get("track"))


def _check_header(table: Table) -> None:
    """Refuse ranges and boxes in other terms: passing over them would teach the wrong thing."""
    names, places = set(table.names), table.places
    for column, pattern in _LOOKS_LIKE.items():
        if column not in places and (name := next(filter(pattern.search, table.names), "")):
            raise table.error(f"the column {name!r} is not understood; give {column!r} in seconds")
    if "start" in places and "end" not in places and "duration" in names:
        raise table.error("the column 'duration' is not understood; give 'end' in seconds")
    if "end" in places and table.names[places["end"]] == "offset" and "onset" not in names:
        raise table.error("the column 'offset' is an end only beside 'onset'; rename it")
    if "x1" not in places and names >= {"x", "y"} and names & {"w", "width"}:
        raise table.error("a box as x,y,width,height is not understood; give x1,y1,x2,y2")


def _example(row: Row) -> Example | None:
    if _is_rest(row):
        return None
    return Example(
        row.video(),
        row.required("label") if "label" in row.table.layout.required else "",
        start=row.seconds("start"),
        end=row.seconds("end"),
        box=row.box(),
        group=row.text("group") or None,
        entry=row.text("entry") or None,
        origin=row.origin,
    )


def write_table(path: StrPath, examples: Iterable[Example]) -> None:
    """Save examples as a CSV table from which `read_table` gives them back exactly.

    The file is replaced in one step, and its paths are relative to it. Optional columns other
    than ``start`` and ``end`` are written only where some example uses them.

    Raises
    ------
    UsageError
        If an example's video is an array.
    OutputError
        If the file cannot be written. The earlier table is then untouched.
    """
    rows = [example_cells(example, Path(path).parent) for example in examples]
    used = {"video", "label", "start", "end"}.union(*rows)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [column for column in LABELS.columns if column in used])
        writer.writeheader()
        writer.writerows(rows)


def example_cells(example: Example, folder: Path) -> dict[str, str]:
    """Give the filled cells of an example's row in a table that lies in `folder`."""
    if not isinstance(example.video, Path):
        raise UsageError("a table can name files only, not videos given as arrays")
    row = {"video": path_cell(example.video, folder)}
    for column in ("label", "group", "entry"):
        if (text := getattr(example, column)) is not None:
            row[column] = protect(text)
    numbers = zip(
        ("start", "end", *CORNERS), (example.start, example.end, *(example.box or ())), strict=False
    )
    return row | {column: format_number(value) for column, value in numbers if value is not None}
