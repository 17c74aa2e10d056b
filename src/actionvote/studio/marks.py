"""A row of the label table, as the studio sees it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import floor, inf
from typing import Any, Self

from actionvote.actors.rectangles import covered
from actionvote.datasets.example import is_background
from actionvote.video.frames import Box

Span = tuple[float, float]
"""``[start, end)`` in seconds."""

SLACK = 1e-5
"""Seconds by which two spellings of one time may differ."""
SAME_ACTOR = 0.5
"""Two boxes mean one actor when this much of the smaller lies in the other."""


@dataclass(frozen=True)
class Mark:
    """An action in a video. A row has no name of its own: it is known by what it says."""

    video: str
    """The video's key."""
    label: str
    start: float | None = None
    end: float | None = None
    box: Box | None = None
    reviewed: Span | None = None
    """The proposal that this row is the verdict on."""
    filler: bool = False
    """Whether it is background that stands for the unmarked time of a fully scored video."""

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        own: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in fields.items()}
        return cls(**own)

    @property
    def span(self) -> Span:
        return self.start or 0.0, inf if self.end is None else self.end

    @property
    def is_background(self) -> bool:
        return is_background(self.label)

    def is_within(self, duration: float) -> bool:
        """Tell whether it holds any of a video's time, as a mistyped row may not."""
        return 0 <= self.span[0] < min(self.span[1], duration)


@dataclass(frozen=True)
class Change:
    """Adds a row if there is no `before`, deletes one if there is no `after`, or else edits it."""

    before: Mark | None
    after: Mark | None
    place: int | None = None
    """Where a deleted row stood, and all that it held: the user's own columns too."""
    cells: dict[tuple[str, int], str] = field(default_factory=dict)


def microseconds(time: float) -> float:
    """Shorten a frame's time. Rounded up, a range would lose its first frame and gain another."""
    return floor(time * 1e6 + 1e-3) / 1e6


def short_box(box: Box) -> Box:
    """Round a box that was found, as it is to stand in the table."""
    x1, y1, x2, y2 = (round(float(corner), 1) for corner in box)
    return x1, y1, x2, y2


def shared_seconds(one: Span, other: Span) -> float:
    """Give the time in which two ranges overlap, and 0 where they only touch."""
    seconds = min(one[1], other[1]) - max(one[0], other[0])
    return seconds if seconds > SLACK else 0.0


def without(span: Span, cuts: Iterable[Span]) -> list[Span]:
    """Give the parts of a range that lie in none of `cuts`, in order."""
    parts = [span]
    for start, end in (cut for cut in cuts if shared_seconds(cut, span)):
        sides = (side for a, b in parts for side in ((a, min(b, start)), (max(a, end), b)))
        parts = [(a, b) for a, b in sides if b - a > SLACK]
    return parts


def same_actor(one: Box | None, other: Box | None) -> bool:
    """Tell whether two boxes may mean one actor. Without a box, every actor is meant."""
    return not (one and other) or max(covered(one, other), covered(other, one)) >= SAME_ACTOR
