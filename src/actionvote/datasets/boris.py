"""BORIS exports: aggregated events (a row for each bout) and tabular ones (START and STOP rows).

BORIS counts time along a whole observation. That is a video's own clock only for the first file
of the first player, and only without a time offset. Other rows are refused, not guessed at.
"""

import re
import warnings
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from actionvote.datasets.cells import parse_seconds
from actionvote.datasets.check import known_duration
from actionvote.datasets.columns import Row, Table, TableLayout
from actionvote.datasets.example import Example
from actionvote.errors import ActionVoteWarning

_SHARED = {
    "behavior": ("behavior",),
    "observation": ("observation id",),
    "subject": ("subject",),
    "type": ("status", "behavior type"),
    "media": ("media file name", "media file", "media file path"),
    "source": ("source",),
    "offset": ("time offset",),
    "length": ("total length",),
}
AGGREGATED = TableLayout(
    {**_SHARED, "start": ("start",), "stop": ("stop",)},
    required=("observation", "behavior", "start", "stop"),
)
TABULAR = TableLayout(
    {**_SHARED, "time": ("time",)}, required=("subject", "behavior", "type", "time")
)

_NO_MEDIA = ("", "NA", "Not found")
_NO_SUBJECT = ("", "No focal subject")
_OTHER_CLOCK = "so its times are not that video's own; list it in a video,label,start,end table"


@dataclass(frozen=True)
class _Mark:
    """One row: a whole bout, either end of one, or a point event."""

    kind: str
    observation: str
    length: float | None
    example: Example


def parse_boris(table: Table, problems: list[str]) -> list[Example]:
    """Turn an `AGGREGATED` or `TABULAR` table into examples, adding faults to `problems`."""
    marks = list(table.parse(_mark, problems))
    problems += _joined_observations(marks)
    if table.layout is TABULAR:
        examples = _pair(marks, problems)
    else:
        examples = [mark.example for mark in marks if mark.kind != "POINT"]
    for doubt in _doubts(marks):
        warnings.warn(f"{table.path}: {doubt}", ActionVoteWarning, stacklevel=2)
    # Subjects who share a video cannot be kept on different sides of a split.
    pairs = {(str(example.video), example.group) for example in examples}
    if len(pairs) > len(dict(pairs)):
        return [replace(example, group=None) for example in examples]
    return examples


def _mark(row: Row) -> _Mark:
    tabular = row.table.layout is TABULAR
    kind = row.text("type").upper()
    if tabular and kind not in ("START", "STOP", "POINT"):
        raise row.error(f"the event is {kind!r}, not START, STOP or POINT")
    start, stop = (row.seconds(c) for c in (("time", "time") if tabular else ("start", "stop")))
    if start is None or (stop is None and kind != "POINT"):
        raise row.error("the event lacks a time")
    subject = row.text("subject")
    example = Example(
        _video(row),
        row.required("behavior"),
        start=start,
        end=stop,
        group=None if subject in _NO_SUBJECT else subject,
        origin=row.origin,
    )
    return _Mark(kind, row.text("observation"), row.seconds("length"), example)


def _video(row: Row) -> Path:
    """Find a row's video, provided that the row's times are that video's own."""
    first_player = row.text("source").partition("|")[0]
    playlist = re.sub(r"(?i)^player #\d+:", "", first_player).split(";")
    first = playlist[0].strip() or _title(row.table, "player #1")
    media = row.text("media")
    if media in _NO_MEDIA and len(playlist) == 1:
        media = first
    if media in _NO_MEDIA:
        raise row.error("names no media file")
    if first not in _NO_MEDIA and PureWindowsPath(first).name != PureWindowsPath(media).name:
        raise row.error(f"{media} is not the first file of its observation, {_OTHER_CLOCK}")
    if offset := row.seconds("offset") or parse_seconds(_title(row.table, "time offset")):
        raise row.error(f"{media} was coded with a time offset of {offset:g} s, {_OTHER_CLOCK}")
    return row.table.videos.find(media, row.origin, moved=True)


def _title(table: Table, name: str) -> str:
    """Read a value from the preamble of an older tabular export."""
    rows = (row for row in table.titles if len(row) > 1)
    return next((row[1].strip() for row in rows if row[0].strip().lower().startswith(name)), "")


def _joined_observations(marks: list[_Mark]) -> Iterator[str]:
    """Find playlists in the older layouts, which do not list an observation's files."""
    videos: dict[str, set[str]] = defaultdict(set)
    for mark in marks:
        seen, video = videos[mark.observation], str(mark.example.video)
        if seen and video not in seen:
            yield f"{mark.example.origin}: {video} shares its observation, {_OTHER_CLOCK}"
        seen.add(video)


def _doubts(marks: list[_Mark]) -> Iterator[str]:
    if points := [mark.example.label for mark in marks if mark.kind == "POINT"]:
        names = ", ".join(sorted(set(points)))
        yield f"left out point events, which have no duration ({len(points)} of {names})"
    for video, mark in {str(mark.example.video): mark for mark in marks if mark.length}.items():
        duration = known_duration(mark.example)
        if mark.length and duration and mark.length > duration + 1:
            yield (
                f"the observation lasts {mark.length:g} s but {video} only {duration:g} s; "
                "its times are right only if that video was played first"
            )


def _pair(marks: list[_Mark], problems: list[str]) -> list[Example]:
    """Join each START to the next STOP of the same subject and behaviour."""
    running: dict[tuple[str, str | None, str], deque[Example]] = defaultdict(deque)
    bouts = []
    for mark in marks:
        example = mark.example
        started = running[mark.observation, example.group, example.label]
        if mark.kind == "START":
            started.append(example)
        elif mark.kind == "STOP" and started:
            bouts.append(replace(started.popleft(), end=example.end))
        elif mark.kind == "STOP":
            problems.append(f"{example.origin}: {example.label!r} stops but never started")
    for started in running.values():
        problems += [f"{e.origin}: {e.label!r} starts but never stops" for e in started]
    return bouts
