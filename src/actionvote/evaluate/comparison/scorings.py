"""One side of a comparison, from a label table or from what ``detect`` gave."""

import io
import json
import os
import re
import unicodedata
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from actionvote.datasets.columns import find_table
from actionvote.datasets.dataframes import read_data_frame
from actionvote.datasets.example import BACKGROUND, STILL, DataFrame, Example, composed
from actionvote.datasets.limits import read_bytes
from actionvote.datasets.paths import VideoFinder, exists
from actionvote.datasets.read import read_examples
from actionvote.datasets.sheets import read_text
from actionvote.datasets.table import LABELS, parse_labels
from actionvote.errors import ActionVoteWarning, DataError, InputError, UsageError
from actionvote.evaluate.events import Timed
from actionvote.recognizer.detection import Recording
from actionvote.runtime.files import StrPath

Scored = StrPath | DataFrame | Iterable[Example | Timed | Recording]
"""Any DATA, a file of ``detect``'s JSON Lines, a DataFrame, or results."""

_JSON_LINE = re.compile(rb'\W*\{[^{\n]*"video"\s*:')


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
    for item in read_data_frame(scored) if isinstance(scored, DataFrame) else scored:
        if isinstance(item, Recording):
            scoring.lengths[Path(item.video)] = item.duration
            watched = Example(Path(item.video), BACKGROUND)
            scoring.rows += [replace(watched, zone=zone) for zone in item.zones or [None]]
            scoring.rows += map(_row, item.events)
        else:
            scoring.rows.append(item if isinstance(item, Example) else _row(item))
    if not all(isinstance(row.video, Path) for row in scoring.rows):
        raise UsageError("expected videos by their paths: arrays cannot be told apart")
    return scoring


def _row(event: Timed) -> Example:
    zone = getattr(event, "zone", None)
    return Example(Path(event.video), event.label, event.start, event.end, zone=zone)


def _read_file(path: Path) -> list[Example]:
    if path.is_file() and _is_json_lines(path):
        return _read_json_lines(path)
    try:
        return read_examples(path)
    except InputError:
        # A header alone teaches nothing, but it is what finding no events leaves.
        table = find_table(path, [LABELS]) if path.is_file() and _is_table(path) else None
        if table is None or parse_labels(table, []):
            raise
        return []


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
        zone = composed(str(record.get("zone") or "")) or None
        rows.append(Example(file, label, start, end, origin=origin, zone=zone))
    if problems:
        raise DataError(problems)
    if rests:
        doubt = (
            f"{path}: {rests} of the lines are rests that detect --still found, and are passed over"
        )
        warnings.warn(doubt, ActionVoteWarning, stacklevel=4)
    return rows
