"""Bouts from the moments at which they start and stop, and from several files."""

import os
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from actionvote.datasets.example import Example, composed

Edge = Literal["start", "stop", "point"]
EDGES: dict[str, Edge] = {
    **dict.fromkeys(("start", "state start", "begin", "onset", "on"), "start"),
    **dict.fromkeys(("stop", "state stop", "end", "state end", "offset", "off"), "stop"),
    **dict.fromkeys(("point", "point event", "state point"), "point"),
}
"""What tables call each kind of moment."""


@dataclass(frozen=True)
class Moment:
    """Either end of a bout, or a point event."""

    edge: Edge
    example: Example
    """Its `start` is the moment."""
    key: Hashable = None
    """What the two ends of a bout share, besides their video, label and group."""


def pair(moments: Iterable[Moment], problems: list[str]) -> list[Example]:
    """Join each start to its stop, in order of time. A point event stays without an `end`."""
    bouts: list[Example] = []
    running: dict[Hashable, deque[int]] = defaultdict(deque)
    for moment in sorted(moments, key=lambda moment: moment.example.start or 0):
        example = moment.example
        started = running[str(example.video), example.label, example.group, moment.key]
        if moment.edge == "start":
            started.append(len(bouts))
        if moment.edge != "stop":
            bouts.append(example)
        elif started:
            place = started.popleft()
            bouts[place] = replace(bouts[place], end=example.start)
        else:
            problems.append(f"{example.origin}: {example.label!r} stops but never started")
    unended = {place for started in running.values() for place in started}
    for bout in (bouts[place] for place in sorted(unended)):
        problems.append(f"{bout.origin}: {bout.label!r} starts but never stops")
    return [bout for place, bout in enumerate(bouts) if place not in unended]


def join_files(files: Sequence[list[Example]]) -> list[Example]:
    """Take a bout from the first file that has it: a project and its exports say the same."""
    if len(files) == 1:
        return files[0]
    first: dict[Hashable, int] = {}
    real = cache(os.path.realpath)

    def identity(each: Example) -> Hashable:
        times = (round(time or 0, 3) for time in (each.start, each.end))
        return real(each.file), each.entry, composed(each.label), each.box, each.zone, *times

    return [
        example
        for number, examples in enumerate(files)
        for example in examples
        if first.setdefault(identity(example), number) == number
    ]


def without_shared_groups(examples: list[Example]) -> list[Example]:
    """Forget the subjects if any share a video, as they cannot be kept apart in a split."""
    pairs = {(str(example.video), example.group) for example in examples}
    if len(pairs) == len(dict(pairs)):
        return examples
    return [replace(example, group=None) for example in examples]
