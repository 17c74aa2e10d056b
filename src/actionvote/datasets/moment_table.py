"""Label tables with a row for each moment: the starts and stops of bouts, or samples of them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from actionvote.datasets import timing
from actionvote.datasets.bouts import EDGES, Moment, pair
from actionvote.datasets.clocks import around
from actionvote.datasets.columns import NO_VALUE, Row, Table, column_name
from actionvote.datasets.example import Example, is_background
from actionvote.datasets.samples import ACTORS, Samples, actor_of, by_video
from actionvote.datasets.table import untimed_example


def parse_moments(table: Table, problems: list[str]) -> list[Example] | None:
    """Join the rows of a `LABELS` table into bouts, or give None if each is a bout already."""
    if timing.units(table, "start") or not timing.units(table, "time"):
        return None
    if (place := _edge_column(table)) is not None:
        bouts = pair(table.parse(lambda row: _moment(row, place), problems), problems)
        return [bout if bout.end is not None else _point(table, bout) for bout in bouts]
    if timing.start_column(table) or not _repeats_a_video(table):
        return None
    _check_that_rows_count(table)
    return [bout for samples in by_video(table, problems) for bout in _bouts(samples, problems)]


def _edge_column(table: Table) -> int | None:
    """Find the column that says ``start`` and ``stop``, whatever it is called."""
    for place in sorted(set(range(len(table.names))) - set(table.places.values())):
        if 2 * sum(column_name(cell) in EDGES for cell in table.column(place)) > len(table.rows):
            return place
    return None


def _moment(row: Row, place: int) -> Moment:
    edge, time = EDGES.get(column_name(row.cell(place))), timing.read_time(row, "time")
    if edge is None:
        raise row.error(f"the event is {row.cell(place)!r}, not start, stop or point")
    if time is None:
        raise row.error("the event lacks a time")
    return Moment(edge, replace(untimed_example(row), start=time), actor_of(row))


def _point(table: Table, point: Example) -> Example:
    return around(point, table.videos.peek(point.file))


def _repeats_a_video(table: Table) -> bool:
    """Tell samples from whole clips that are listed with the time of day."""
    video, time = (table.places.get(c) for c in ("video", "time" + timing.units(table, "time")[-1]))
    pairs = {(row.cell(video), row.cell(time)) for row in table.rows}
    return len(pairs) > len(dict(pairs))


def _check_that_rows_count(table: Table) -> None:
    """Refuse a row for every action at every moment, of which another column tells the true."""
    for place, name in enumerate(table.names):
        if place in table.places.values() or name in ACTORS:
            continue
        cells = {cell.lower() for cell in table.column(place)}
        if cells in ({"0", "1"}, {"0.0", "1.0"}, {"false", "true"}, {"no", "yes"}):
            raise table.error(
                f"the column {name!r} seems to say which rows count; keep only those, without it"
            )


def _bouts(samples: Samples, problems: list[str]) -> list[Example]:
    table = samples.rows[0].table
    members: dict[tuple[object, ...], list[tuple[int, Example]]] = defaultdict(list)

    def sort(row: Row) -> None:
        if row.text("label").lower() not in NO_VALUE and not is_background(row.text("label")):
            example = untimed_example(row)
            members[example.label, example.group, actor_of(row)].append(
                (numbers[row.place], example)
            )

    numbers = {row.place: number for number, row in enumerate(samples.rows)}
    list(table.parse(sort, problems, samples.rows))
    covered = {frozenset(samples.moments[[n for n, _ in own]]) for own in members.values()}
    if len({key[::2] for key in members}) > len({key[2] for key in members}) and len(covered) == 1:
        raise table.error("every action is listed at every moment; keep only the rows that count")
    bouts = []
    for own in members.values():
        examples = dict(own)
        for run, start, end in samples.runs(np.array(list(examples))):
            corners = np.array([box for number in run if (box := examples[number].box)])
            box = None
            if len(corners):
                (x1, y1), (x2, y2) = corners.min(0)[:2].tolist(), corners.max(0)[2:].tolist()
                box = x1, y1, x2, y2
            bouts.append(replace(examples[run[0]], start=start, end=end, box=box))
    return sorted(bouts, key=lambda bout: bout.start or 0)
