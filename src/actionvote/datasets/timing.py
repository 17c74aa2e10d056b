"""The columns in which a table may tell the time, and the range that a row gives in them."""

import re
from collections.abc import Sequence

from actionvote.datasets.clocks import frame_time
from actionvote.datasets.columns import Row, Table, TableLayout

_UNITS = {
    "": ("",),
    " ms": ("ms", "msec", "in ms", "milliseconds"),
    " frame": ("frame", "frames", "in frames", "frame number", "frame index", "frame idx"),
}
STARTS = ("start", "start time", "starttime", "time start", "t start", "begin", "onset")
ENDS = ("end", "end time", "endtime", "time end", "t end", "stop", "stop time", "offset")
_TIMES = (
    "time",
    "timestamp",
    "time stamp",
    "video time",
    "frame time",
    "recording time",
    "trial time",
    "t",
)
_FRAMES = ("frame", *(f"frame {word}" for word in ("number", "index", "idx", "no", "num", "id")))
_DURATIONS = ("duration", "bout duration", "bout time", "bout length", "dur", "length")


def _in_units(
    column: str, names: Sequence[str], frames: Sequence[str] = ()
) -> dict[str, tuple[str, ...]]:
    """Spell a column in each unit: ``start``, ``start ms``, ``startframe``, and as `frames`."""
    spellings = {
        column + unit: tuple(
            f"{name}{gap}{word}".strip() for name in names for word in words for gap in (" ", "")
        )
        for unit, words in _UNITS.items()
    }
    spellings[f"{column} frame"] += tuple(frames)
    return spellings


TIME_COLUMNS = {
    **_in_units(
        "start",
        (*STARTS, "begin time", "onset time", "from", "in"),
        ("frame start", "frame begin", "first frame"),
    ),
    **_in_units(
        "end", (*ENDS, "offset time", "to", "out"), ("frame end", "frame stop", "last frame")
    ),
    **_in_units("duration", _DURATIONS),
    **_in_units("time", _TIMES, _FRAMES),
}
"""The headings of ``start``, ``start ms``, ``start frame`` and so on, the likeliest first."""

_LOOKS_LIKE = {
    "start": re.compile(r"\b(start|begin|onset)(frame|sec|ms)?\b(?! date)"),
    "end": re.compile(r"\b(end|stop)(frame|sec|ms)?\b(?! date)"),
}
_ONLY_BESIDE = {"offset": "onset", "in": "out", "out": "in", "from": "to", "to": "from"}


class TimedLayout(TableLayout):
    """A layout with `TIME_COLUMNS`, of which some are everyday words unless they come in pairs."""

    def candidates(self, column: str, names: Sequence[str]) -> list[int]:
        words = [name.partition(" ")[0] for name in names]
        places = super().candidates(column, names)
        return [p for p in places if _ONLY_BESIDE.get(words[p], words[p]) in words]


def units(table: Table, column: str) -> list[str]:
    """List the units in which a table has ``start``, ``end``, ``duration`` or ``time``."""
    return [unit for unit in _UNITS if column + unit in table.places]


def start_column(table: Table) -> str | None:
    """Name the column that starts a row's range. A time does so only beside an end or a length."""
    if units(table, "start"):
        return "start"
    closed = units(table, "end") or units(table, "duration")
    return "time" if closed and units(table, "time") else None


def end_column(table: Table) -> str | None:
    """Name the column that ends a row's range. Without a start, a duration is the video's."""
    if units(table, "end"):
        return "end"
    return "duration" if start_column(table) and units(table, "duration") else None


def is_in_seconds(table: Table) -> bool:
    """Tell whether the columns ``start`` and ``end``, if it has them, say all about its ranges."""
    sides = {"start": start_column(table), "end": end_column(table)}
    return all(not used or (used == side and side in table.places) for side, used in sides.items())


def check_time_columns(table: Table) -> None:
    """Refuse headings that tell the time in other terms, or that could mean something else."""
    start, end = start_column(table), end_column(table)
    for side, column in (("start", start), ("end", end)):
        if not column and (name := next(filter(_LOOKS_LIKE[side].search, table.names), "")):
            raise table.error(f"the column {name!r} is not understood; give {side!r} in seconds")
    if not end and "offset" in table.names:
        raise table.error("the column 'offset' is an end only beside 'onset'; rename it")
    if start and end == "duration" and not set(units(table, start)) & set(units(table, end)):
        raise table.error("the start and the duration must have one unit; give 'end' instead")


def read_time(row: Row, column: str) -> float | None:
    """Read a column in the first unit that the row fills. An end frame is within its range."""
    given = (_read(row, column, unit) for unit in units(row.table, column))
    return next((time for time in given if time is not None), None)


def read_range(row: Row, start_in: str | None, end_in: str | None) -> tuple[float | None, ...]:
    """Read the start and the end from the columns that `start_column` and `end_column` name."""
    start = read_time(row, start_in) if start_in else None
    if end_in != "duration":
        return start, read_time(row, end_in) if end_in else None
    assert start_in is not None
    unit = next(unit for unit in units(row.table, start_in) if unit in units(row.table, end_in))
    if unit == " frame":
        first, count = row.number(start_in + unit), row.number(end_in + unit)
        end = None if first is None or count is None else _frame(row, first + count)
    else:
        length = _read(row, end_in, unit)
        end = None if length is None else round((start or 0) + length, 9)
    if start is not None and end is None:
        raise row.error("the duration is empty")
    return start, end


def _read(row: Row, column: str, unit: str) -> float | None:
    if not unit:
        return row.seconds(column)
    if (value := row.number(column + unit)) is None:
        return None
    return value / 1000 if unit == " ms" else _frame(row, value, after=column == "end")


def _frame(row: Row, frame: float, *, after: bool = False) -> float:
    return frame_time(row.table.videos.open(row.video()), frame, row.origin, after=after)
