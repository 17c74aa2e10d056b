"""A row of the label table, as the studio sees it."""

from dataclasses import dataclass, field
from math import floor, inf

from actionvote.datasets.example import is_background
from actionvote.video.frames import Box

Span = tuple[float, float]
"""``[start, end)`` in seconds."""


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
    """The event that this row is the verdict on, as it was detected."""

    @property
    def span(self) -> Span:
        return self.start or 0.0, inf if self.end is None else self.end

    @property
    def is_background(self) -> bool:
        return is_background(self.label)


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
