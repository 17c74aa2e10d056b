"""BORIS exports: aggregated events (a row for each bout) and tabular ones (START and STOP rows)."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from actionvote.datasets.bouts import EDGES, Moment, pair
from actionvote.datasets.cells import parse_seconds
from actionvote.datasets.columns import Row, Table, TableLayout
from actionvote.datasets.example import Example
from actionvote.datasets.notes import Notes, choose
from actionvote.datasets.tools.boris import LENGTH_SLACK, Medium, Observation, place_bouts
from actionvote.errors import InputError

_OF_OBSERVATION = {
    "observation": ("observation id",),
    "source": ("source",),
    "offset": ("time offset",),
    "lengths": ("media duration",),
    "total": ("total length",),
}
_OF_EVENT = {
    "behavior": ("behavior",),
    "subject": ("subject",),
    "type": ("status", "behavior type"),
    "media": ("media file name", "media file", "media file path"),
}
_NO_MEDIA = ("", "NA", "Not found")
_NO_SUBJECT = ("", "No focal subject")
_MODIFIER = re.compile(r"modifiers?( \d+)?")
_NEXT_PLAYER = re.compile(r"(?i)[|\s]player\s#\d+:")
_NEXT_FILE = re.compile(r"(?<=\.\w{2});|(?<=\.\w{3});|(?<=\.\w{4});")


class _Layout(TableLayout):
    """The user's variables may have any name. They lie between the two kinds of column."""

    def fits(self, names: Sequence[str]) -> bool:
        ours = any(self.candidates(column, names) for column in ("observation", "source", "media"))
        return ours and super().fits(names)

    def candidates(self, column: str, names: Sequence[str]) -> list[int]:
        places = [place for place, name in enumerate(names) if name in self.columns[column]]
        if column == "source" and places and "total length" in names[: places[0]]:
            return []  # The older layouts have none of their own.
        if column == "start" and places and _is_tabular(names[places[-1] :]):
            return []
        return places[:1] if column in _OF_OBSERVATION else places[-1:]


def _is_tabular(names: Sequence[str]) -> bool:
    return "behavior type" in names and "time" in names[names.index("behavior type") :]


AGGREGATED = _Layout(
    {**_OF_OBSERVATION, **_OF_EVENT, "start": ("start",), "stop": ("stop",)},
    required=("observation", "behavior", "start", "stop"),
)
TABULAR = _Layout(
    {**_OF_OBSERVATION, **_OF_EVENT, "time": ("time",)},
    required=("subject", "behavior", "type", "time"),
)
LAYOUTS = (AGGREGATED, TABULAR)


def parse_export(table: Table, part: str, notes: Notes) -> list[Example]:
    """Turn an `AGGREGATED` or `TABULAR` table, or the observations in `part`, into examples."""
    if table.layout is TABULAR:
        _mend_header(table)
    rows: dict[str, list[Row]] = defaultdict(list)
    for name, row in table.parse(lambda row: (row.text("observation"), row), notes.problems):
        rows[name].append(row)
    observations = []
    for name in choose(table.path, part, list(rows), "observation"):
        if table.layout is TABULAR:
            bouts = pair(table.parse(_moment, notes.problems, rows[name]), notes.problems)
        else:
            bouts = list(table.parse(_bout, notes.problems, rows[name]))
        try:
            observations.append(Observation(_playlist(rows[name]), _offset(rows[name][0]), bouts))
        except InputError as error:
            notes.problems.append(str(error))
    return place_bouts(table.path, observations, table.videos, notes)


def _mend_header(table: Table) -> None:
    """BORIS drops its own heading ``Subject`` or ``Time`` if a variable has that very name."""
    places, headings = table.places, list(table.headings)
    if table.names[places["type"]] != "behavior type" or not table.rows:
        return
    if places["time"] < places["behavior"] and not headings[-1]:
        headings.insert(places["type"] + 1, "Time")
    kinds = [table.rows[0].cell(places["type"] + shift).lower() for shift in (0, 1)]
    if kinds[0] not in EDGES and kinds[1] in EDGES:
        headings.insert(places["behavior"], "Subject")
    table.rename(headings)


def _event(row: Row, column: str) -> Example:
    if (time := row.seconds(column)) is None:
        raise row.error("the event lacks a time")
    label, subject = row.name("behavior", required=True), row.name("subject")
    group = None if subject in _NO_SUBJECT else subject
    return Example(Path(), label, time, group=group, origin=row.origin)


def _bout(row: Row) -> Example:
    event = _event(row, "start")
    if row.text("type").upper() == "POINT":
        return event
    return replace(event, end=_event(row, "stop").start)


def _moment(row: Row) -> Moment:
    if (edge := EDGES.get(row.text("type").lower())) is None:
        raise row.error(f"the event is {row.text('type')!r}, not START, STOP or POINT")
    names, first = row.table.names, row.table.places["behavior"]
    modifiers = [row.cell(n) for n in range(first, len(names)) if _MODIFIER.fullmatch(names[n])]
    return Moment(edge, _event(row, "time"), tuple(modifiers))


def _offset(row: Row) -> float:
    stated = next(iter(_titles(row.table, "time offset")), "0")
    if (offset := parse_seconds(stated)) is None:
        raise InputError(row.table.path, f"the time offset {stated!r} is not in seconds")
    return row.seconds("offset") or offset


def _titles(table: Table, name: str) -> list[str]:
    """Read the values of one name in the preamble of an older tabular export."""
    rows = (row for row in table.titles if len(row) > 1 and row[1].strip())
    return [row[1].strip() for row in rows if row[0].strip().lower().startswith(name)]


def _files(cell: str) -> list[str]:
    """List the first player's files in ``player #1:a.mp4;b.mp4|player #2:c.mp4``."""
    first = re.sub(r"(?i)^player\s#\d+:", "", _NEXT_PLAYER.split(cell)[0])
    return [name.strip() for name in _NEXT_FILE.split(first) if name.strip() not in _NO_MEDIA]


def _playlist(rows: list[Row]) -> list[Medium]:
    # An event's own media file is no guide: BORIS names it without regard to the offset.
    row = rows[0]
    table, names = row.table, _files(row.text("source")) or _titles(row.table, "player #1")
    if not names:
        return _implied_playlist(rows)
    lengths = [parse_seconds(cell) for cell in row.text("lengths").partition("|")[0].split(";")]
    if len(lengths) != len(names):
        lengths = [None] * len(names)
    paths = (table.videos.find(name, row.origin, moved=True) for name in names)
    return list(map(Medium, paths, lengths))


def _implied_playlist(rows: list[Row]) -> list[Medium]:
    """Piece a playlist together from the files that have events, if those are all of it."""
    first, videos = rows[0], rows[0].table.videos
    column = first.table.places.get("start", first.table.places.get("time"))
    ordered = sorted(rows, key=lambda row: parse_seconds(row.cell(column)) or 0)
    names = dict.fromkeys(name for row in ordered for name in _files(row.text("media")))
    if not names:
        raise first.error("names no media file")
    paths = [videos.find(name, first.origin, moved=True) for name in names]
    probed, total = [videos.peek(path) for path in paths], first.seconds("total")
    length = sum(video.container_duration for video in probed if video)
    if all(probed) and (total > length + LENGTH_SLACK if total else len(paths) > 1):
        raise first.error(
            f"the observation has more files than {', '.join(names)}, or may have, and this "
            "export does not list them; give the BORIS project, or a new export"
        )
    return list(map(Medium, paths))
