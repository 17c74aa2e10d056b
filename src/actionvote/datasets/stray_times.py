"""Times in columns that are not read. Passed over, they would have whole videos taught.

No list of headings covers every lab and language, so the cells are looked at too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from actionvote.datasets.cells import parse_seconds
from actionvote.datasets.check import END_SLACK
from actionvote.datasets.columns import CORNERS, Row, Table
from actionvote.datasets.timing import end_column, start_column
from actionvote.errors import InputError
from actionvote.video.source import Video

_ROWS_PROBED = 20
_SHORTEST = 0.2
_GIVE = "give the ranges as 'start' and 'end' in seconds, or take out what is not a time"

_TIME = re.compile(
    r"(?i)(?!\d{4}-\d\d-\d\d)[\[(]?\d(?:[\d\s.,:;'\"\-\u2013hmsf]|to|min|sec)*[\])]?"
)
_RANGE = re.compile(r"[\[(]?([\d.,:]*\d)s?(?:\s*(?:-|\u2013|to|;)\s*|,?\s+)([\d.,:]+)\s?s?[\])]?")
_MOMENT = re.compile(
    r"\b(time|timestamp|timecode|t|tc|frame|second|sec|ms|min|minute|when|moment|onset)\b"
    r"|^(in|out|from|to)$"
)
_LENGTH = re.compile(r"\b(duration|length)\b|^(seconds|frames)$")
_OTHER_NUMBERS = re.compile(
    r"\b(x|y|id|index|unnamed 0|row|count|num|n|total|class|label|code|confidence|score|probability"
    r"|track|actor|rater|annotator|coder|observer|fps|rate|width|height|size|age|weight|date|year"
    r"|day|trial|session|take|camera|cage|dose)\b"
)


def check_stray_times(table: Table) -> None:
    """Refuse a table that lacks a start or an end, if its other cells seem to hold one."""
    start, end = start_column(table), end_column(table)
    if start and end:
        return
    read = {table.places.get(column) for column in ("video", "label", "group", "entry", *CORNERS)}
    timed = [
        place
        for place, name in enumerate(table.names)
        # A first column without a heading is pandas' index.
        if place not in read and (place or name) and _may_be_times(name, table.column(place))
    ]
    label, sides = table.places.get("label"), ("start", "end")
    known = {place for column, place in table.places.items() if column.startswith(sides)}
    for place in timed:
        name = table.names[place]
        if place in known:
            if label is not None and all(_varies_in_a_video(table, p) for p in (place, label)):
                lacking = "start" if end else "end"
                raise table.error(f"a video's actions would overlap; give each its {lacking!r}")
        elif _varies_in_a_video(table, place):
            raise table.error(f"a video's rows differ in {name!r}, but give no ranges; {_GIVE}")
        elif _holds_ranges(table, place) or _holds_moments(table, place):
            raise table.error(f"the column {name!r} seems to hold times; {_GIVE}")
    for left, right in pairwise(timed):
        if right != left + 1 or _LENGTH.search(table.names[left]):  # A length starts nothing.
            continue
        if _are_ranges(table, table.column(left), table.column(right)):
            names = f"{table.names[left]!r} and {table.names[right]!r}"
            raise table.error(f"the columns {names} seem to hold times; {_GIVE}")


def _may_be_times(name: str, cells: Sequence[str]) -> bool:
    if _OTHER_NUMBERS.search(name) and not re.search(r"\btime\b|^frame (index|id|num)$", name):
        return False
    filled = list(filter(None, cells))
    return 2 * sum(bool(_TIME.fullmatch(cell)) for cell in filled) > len(filled)


def _varies_in_a_video(table: Table, place: int) -> bool:
    # Several actors in one video, each in a box, are several whole clips.
    clip = [table.places[column] for column in ("video", "entry") if column in table.places]
    if not _MOMENT.search(table.names[place]):
        clip += [table.places[corner] for corner in CORNERS if corner in table.places]
    seen: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for row in table.rows:
        seen[tuple(map(row.cell, clip))].add(row.cell(place))
    return any(len(cells - {""}) > 1 for cells in seen.values())


def _holds_moments(table: Table, place: int) -> bool:
    """Tell a moment in the video from the time of day at which it was made, and from its length."""
    if not _MOMENT.search(table.names[place]):
        return False
    for row, video in _probed(table):
        time = parse_seconds(row.cell(place))
        if time is None or not video:
            if row.cell(place).count(":") == 3:  # A timecode, which ends in frames.
                return True
        elif any(time / scale < video.duration - END_SLACK for scale in _scales(table, video)):
            return True
    return False


def _scales(table: Table, video: Video) -> Iterator[float]:
    yield 1
    if "time frame" in table.places:
        yield video.fps
    if "time ms" in table.places:
        yield 1000


def _holds_ranges(table: Table, place: int) -> bool:
    matches = [_RANGE.fullmatch(cell) for cell in table.column(place)]
    starts, ends = ([match[side] if match else "" for match in matches] for side in (1, 2))
    return _are_ranges(table, starts, ends)


def _are_ranges(table: Table, starts: Sequence[str], ends: Sequence[str]) -> bool:
    """Tell whether all pairs rise, and would fit their videos as seconds, frames or ms."""
    pairs = zip(map(parse_seconds, starts), map(parse_seconds, ends), strict=True)
    ranges = {n: (a, b) for n, (a, b) in enumerate(pairs) if a is not None and b is not None}
    if not ranges or any(start >= end for start, end in ranges.values()):
        return False
    return all(
        video is None or _fits(video, *ranges[number])
        for number, (_, video) in enumerate(_probed(table))
        if number in ranges
    )


def _fits(video: Video, start: float, end: float) -> bool:
    return any(
        end - start >= _SHORTEST * scale and end <= (video.duration + END_SLACK) * scale
        for scale in (1, video.fps, 1000)
    )


def _probed(table: Table) -> Iterator[tuple[Row, Video | None]]:
    for row in table.rows[:_ROWS_PROBED]:
        try:
            yield row, table.videos.open(row.video())
        except InputError:
            yield row, None  # The row's own reading reports it.
