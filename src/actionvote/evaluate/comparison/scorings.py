"""One side of a comparison, from a label table or from what ``detect`` gave."""

import io
import json
import os
import re
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from actionvote.datasets.columns import TableLayout, find_table
from actionvote.datasets.dataframes import read_data_frame
from actionvote.datasets.example import BACKGROUND, STILL, DataFrame, Example, composed
from actionvote.datasets.limits import read_bytes
from actionvote.datasets.paths import VideoFinder, exists
from actionvote.datasets.read import read_examples
from actionvote.datasets.sheets import read_text
from actionvote.datasets.table import LABELS, parse_labels
from actionvote.datasets.zones import ZONE_NAMES
from actionvote.errors import ActionVoteWarning, DataError, InputError, UsageError
from actionvote.evaluate.events import Timed
from actionvote.recognizer.detection import Recording
from actionvote.runtime.files import StrPath

Scored = StrPath | DataFrame | Iterable[Example | Timed | Recording]
"""Any DATA, a file of ``detect``'s JSON Lines, a DataFrame, or results."""

_JSON_LINE = re.compile(rb'\W*\{[^{\n]*"video"\s*:')
_ZONED = (
    TableLayout({**LABELS.columns, "zone": ZONE_NAMES}, ("label", "zone"), LABELS.fallbacks),
    TableLayout({"zone": ("zone",), BACKGROUND: (BACKGROUND,)}, ("zone", BACKGROUND)),
)


@dataclass(frozen=True)
class _InZone(Example):
    zone: str | None = None


def zone_of(row: Example) -> str | None:
    """Give the zone in which a scorer saw something, if it was noted."""
    return row.zone if isinstance(row, _InZone) else None


def _in_zone(row: Example, zone: object) -> Example:
    return _InZone(**vars(row), zone=composed(str(zone or "")).strip() or None)


@dataclass
class Scoring:
    """What one scorer saw. A ``background`` row only says that its video was watched."""

    name: str
    rows: list[Example]
    lengths: dict[Path, float] = field(default_factory=dict)
    """Seconds, for the videos of which the scorer tells them."""


def read_scoring(scored: Scored, name: str) -> Scoring:
    """Read one side, which may have no events. `name` serves where it is not a file."""
    if isinstance(scored, str | os.PathLike):
        return Scoring(os.fspath(scored), _read_file(Path(scored)))
    scoring = Scoring(name, [])
    for item in _read_data_frame(scored) if isinstance(scored, DataFrame) else scored:
        if isinstance(item, Recording):
            scoring.lengths[Path(item.video)] = item.duration
            watched = Example(Path(item.video), BACKGROUND)
            scoring.rows += [_in_zone(watched, zone) for zone in item.zones or [None]]
            scoring.rows += map(_row, item.events)
        else:
            scoring.rows.append(item if isinstance(item, Example) else _row(item))
    if not all(isinstance(row.video, Path) for row in scoring.rows):
        raise UsageError("expected videos by their paths: arrays cannot be told apart")
    return scoring


def _row(event: Timed) -> Example:
    row = Example(Path(event.video), event.label, event.start, event.end)
    return _in_zone(row, getattr(event, "zone", None))


def _read_data_frame(frame: Any) -> list[Example]:
    if "zone" not in frame.columns:
        return read_data_frame(frame)
    parts = frame.groupby(frame["zone"].astype("string").fillna(""), sort=False)
    return [_in_zone(row, zone) for zone, part in parts for row in read_data_frame(part)]


def _with_zones(rows: list[Example], path: Path) -> list[Example]:
    table = find_table(path, _ZONED) if path.is_file() and _is_table(path) else None
    # In a frame table, the columns after background are actions, whatever their names.
    if not table or table.places["zone"] > table.places.get(BACKGROUND, len(table.names)):
        return rows
    zones = {row.origin: row.text("zone") for row in table.rows}
    return [_in_zone(row, zones.get(row.origin)) for row in rows]


def _read_file(path: Path) -> list[Example]:
    if path.is_file() and _is_json_lines(path):
        return _read_json_lines(path)
    try:
        rows = read_examples(path)
    except InputError:
        # A header alone teaches nothing, but it is what finding no events leaves.
        table = find_table(path, [LABELS]) if path.is_file() and _is_table(path) else None
        if table is None or parse_labels(table, []):
            raise
        return []
    return _with_zones(rows, path)


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", ".xlsx")


def _is_json_lines(path: Path) -> bool:
    """``detect --json`` prints them, so they are saved under any name. No events are no bytes."""
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return True
    head = read_bytes(path)[:1024].replace(b"\0", b"")  # Windows PowerShell saves UTF-16.
    return bool(_JSON_LINE.match(head)) or (not head and not _is_table(path))


def _read_json_lines(path: Path) -> list[Example]:
    rows, problems, rests = [], [], 0
    beside = VideoFinder(path.parent)
    for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
        origin = f"{path}, line {number}"
        try:
            record = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError):
            problems.append(f"{origin}: is not valid JSON")
            continue
        match record:
            case None | {"state": "start" | "cancel"}:
                continue
            case {"video": str(video), "label": label, "confidence": 1, "evidence": []} if (
                label == STILL
            ):
                rests += 1
                label, start, end = BACKGROUND, None, None
            case {
                "video": str(video),
                "label": str(label),
                "start": int() | float() as start,
                "end": int() | float() as end,
            } if label.strip():
                label = unicodedata.normalize("NFC", label).strip()
            case _:
                problems.append(f"{origin}: expected an event with video, label, start and end")
                continue
        # These paths are as the command line gave them, not relative to the file.
        file = beside.find(video, origin)
        file = Path(video) if exists(Path(video)) else file
        rows.append(_in_zone(Example(file, label, start, end, origin=origin), record.get("zone")))
    if problems:
        raise DataError(problems)
    if rests:
        doubt = (
            f"{path}: {rests} of the lines are rests that detect --still found, and are passed over"
        )
        warnings.warn(doubt, ActionVoteWarning, stacklevel=4)
    return rows
