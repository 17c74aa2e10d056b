"""Which events the labels have settled, and the label that a verdict comes to.

A verdict is a row of the label table and nothing else. So it is saved and undone like any mark,
it teaches the next model, and it still holds for that model's events.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from actionvote.errors import DataError
from actionvote.results.types import Event
from actionvote.runtime.arrays import Floats
from actionvote.studio.findings import Findings
from actionvote.studio.marks import Mark, Span, microseconds
from actionvote.video.frames import RATE, Box

COVERED = 0.5
"""An event is settled when marks cover this much of its time."""
SAME_ACTOR = 0.5
"""Two boxes mean one actor when this much of the smaller lies in the other."""


def settle(findings: Findings, marks: Sequence[Mark]) -> list[Mark | None]:
    """Give each event the mark that speaks for it, or None if it is still to be reviewed."""
    spans = findings.spans
    covered, best = np.zeros((2, len(spans)))
    chosen = np.full(len(spans), -1)
    for number, mark in enumerate(marks if len(spans) else ()):
        start, end = mark.reviewed or mark.span
        shared = (np.minimum(spans[:, 1], end) - np.maximum(spans[:, 0], start)).clip(0)
        near = np.flatnonzero(shared)
        share = shared[near] / (spans[near, 1] - spans[near, 0])
        own = near[(abs(spans[near] - (start, end)) < 1e-5).all(axis=1) & bool(mark.reviewed)]
        if len(own):
            # While the very event is there, its verdict is on no other that crosses its path.
            distances = abs(findings.boxes[own] - (mark.box or 0)).sum(axis=1)
            near, share = own[[distances.argmin()]], np.array([2.0])
        elif mark.box:
            share *= _inside(findings.boxes[near], mark.box) >= SAME_ACTOR
        covered[near] += share
        better = share > best[near]
        best[near[better]], chosen[near[better]] = share[better], number
    return [marks[n] if part >= COVERED else None for n, part in zip(chosen, covered, strict=True)]


def status(event: Event, mark: Mark | None) -> str:
    """Say how an event stands: ``open``, ``accepted``, ``relabelled`` or ``rejected``."""
    if mark is None:
        return "open"
    if mark.is_background:
        return "rejected"
    return "accepted" if mark.label == event.label else "relabelled"


def span_of(event: Event) -> Span:
    """Give an event's range as the table's ``reviewed`` column holds it."""
    return microseconds(event.start), microseconds(event.end)


def spare_actions(rejection: Mark, marks: Sequence[Mark]) -> Mark:
    """Shorten a rejection to its longest part in which that actor has no action marked.

    A rejected event is taught as background, and the same motion must not teach both.
    """
    parts = [rejection.span]
    for mark in marks:
        if mark.is_background or not _same_actor(mark.box, rejection.box):
            continue
        start, end = mark.span
        sides = [side for a, b in parts for side in ((a, min(b, start)), (max(a, end), b))]
        parts = [(a, b) for a, b in sides if b - a >= 1 / RATE - 1e-5]
    if not parts:
        raise DataError(["You have marked an action here. Change or delete that mark instead."])
    start, end = max(parts, key=lambda part: part[1] - part[0])
    return replace(rejection, start=start, end=end)


def _same_actor(one: Box | None, other: Box | None) -> bool:
    return one is None or other is None or bool(_inside(np.array([one]), other)[0] >= SAME_ACTOR)


def _inside(boxes: Floats, box: Box) -> Floats:
    """The share of the smaller box that lies in the other, for each of `boxes`."""
    low, high = np.maximum(boxes[:, :2], box[:2]), np.minimum(boxes[:, 2:], box[2:])
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    smaller = np.minimum(areas, (box[2] - box[0]) * (box[3] - box[1]))
    shares: Floats = (high - low).clip(0).prod(axis=1) / smaller.clip(1e-9)
    return shares
