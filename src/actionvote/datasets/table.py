"""The label table: ``video,label`` and optionally a range, a box and ``group``."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from actionvote.datasets import timing
from actionvote.datasets.cells import format_number, parse_number, protect
from actionvote.datasets.columns import (
    CORNER_NAMES,
    CORNERS,
    VIDEO_NAMES,
    Row,
    Table,
)
from actionvote.datasets.example import STILL, Example
from actionvote.datasets.paths import path_cell
from actionvote.datasets.stray_times import check_stray_times
from actionvote.errors import UsageError

LABELS = timing.TimedLayout(
    {
        "video": VIDEO_NAMES,
        "label": ("label", "labels", "action", "class", "behavior", "behaviour", "activity"),
        "start": timing.STARTS,
        "end": timing.ENDS,
        **CORNER_NAMES,
        "group": ("group", "subject", "fold"),
        "entry": ("entry",),
    },
    required=("video", "label"),
    fallbacks={"label": ("event", "classifier"), **timing.TIME_COLUMNS},
)
NO_HEADER = "has no header row with the columns video and label"
NEARLY_CERTAIN = 0.9999
"""The most confidence that a found action has in a table, where 1 tells a rest from an action."""

_JSON = re.compile(r"""(?s)[\[{]\s*(?:\{\s*)?["'].*[\]}]|\[\d+(?:, ?\d+)+\]""")


def parse_labels(table: Table, problems: list[str]) -> list[Example]:
    """Turn each row of a `LABELS` table into an example, adding what is wrong to `problems`."""
    timing.check_time_columns(table)
    names = set(table.names)
    if "x1" not in table.places and names >= {"x", "y"} and names & {"w", "width"}:
        raise table.error("a box as x,y,width,height is not understood; give x1,y1,x2,y2")
    check_stray_times(table)
    parse_row = partial(_example, timing.start_column(table), timing.end_column(table))
    return list(filter(None, table.parse(parse_row, problems)))


def untimed_example(row: Row) -> Example:
    """Read all that a row says, but for its times."""
    video = row.video()
    label = row.name("label", required=True) if "label" in row.table.layout.required else ""
    if _JSON.fullmatch(label):
        raise row.error("the label is JSON or a list, not a name; give each action a row")
    group, entry = row.name("group") or None, row.text("entry") or None
    return Example(
        video, label, box=row.box(), group=group, entry=entry, origin=row.origin, zone=row.zone()
    )


def count_rests(table: Table) -> int:
    """Count the rows that `parse_labels` leaves out: a rest is found without being taught."""
    return sum(table.parse(_is_rest, []))


def _is_rest(row: Row) -> bool:
    """Tell a row of ``detect --still`` from an action that the user calls so."""
    cells = dict(zip(row.table.names, row.values, strict=False))
    certain = parse_number(cells.get("confidence", "")) == 1
    return row.text("label") == STILL and certain and bool(cells.get("track"))


def _example(start_in: str | None, end_in: str | None, row: Row) -> Example | None:
    if _is_rest(row):
        return None
    example = untimed_example(row)
    start, end = timing.read_range(row, start_in, end_in)
    return replace(example, start=start, end=end)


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
