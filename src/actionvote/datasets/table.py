"""The label table: ``video,label`` and optionally ``start,end``, a box and ``group``."""

import re
from pathlib import Path

from actionvote.datasets.cells import format_number, parse_number, protect
from actionvote.datasets.columns import (
    CORNER_NAMES,
    CORNERS,
    VIDEO_NAMES,
    Row,
    Table,
    TableLayout,
)
from actionvote.datasets.example import STILL, Example
from actionvote.datasets.paths import path_cell
from actionvote.errors import UsageError

LABELS = TableLayout(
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
