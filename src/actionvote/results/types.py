"""What users get back: times in seconds, places in source pixels."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal, Protocol

import numpy as np

from actionvote.results.notebook import prediction_html
from actionvote.runtime.arrays import Floats, Records
from actionvote.video.frames import Box

VOTER = np.dtype([("time", np.float64), ("x", np.float32), ("y", np.float32)])
"""A point that voted for the answer."""


class LabelledRange(Protocol):
    """What an `Event` shares with a search's match and with a true range."""

    @property
    def video(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...


@dataclass(frozen=True, slots=True)
class FrameBox:
    """Where the action is in one source frame."""

    frame: int
    time: float
    box: Box
    centre: tuple[float, float]
    """The cross-hair. Under the paper's rule it need not be the middle of the box."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """A stretch of a taught video that supplied winning votes, or shows the nearest pose."""

    video: str
    start: float
    end: float
    share: float
    """Its part of the winning votes, from 0 to 1."""


@dataclass(frozen=True)
class Prediction:
    """What happens in a clip. `boxes` and `voters` are filled on request."""

    video: str
    label: str | None
    confidence: float
    scores: dict[str, float]
    probabilities: dict[str, float]
    top: str | None
    """The best-scoring label, even when it was refused."""
    evidence: tuple[Evidence, ...] = ()
    boxes: tuple[FrameBox, ...] = field(default=(), repr=False)
    voters: Records = field(default_factory=lambda: np.zeros(0, VOTER), repr=False, compare=False)
    warnings: tuple[str, ...] = ()

    def _repr_html_(self) -> str:
        return prediction_html(self)


@dataclass(frozen=True)
class Event:
    """One actor doing one action over ``[start, end)``. `boxes` and `voters` come on request."""

    video: str
    label: str
    start: float
    end: float
    confidence: float
    track: int
    box: Box
    """The part of the picture that the actor covers during the event."""
    evidence: tuple[Evidence, ...] = ()
    boxes: tuple[FrameBox, ...] = field(default=(), repr=False)
    voters: Records = field(default_factory=lambda: np.zeros(0, VOTER), repr=False, compare=False)
    zone: str | None = None
    state: Literal["start", "end", "cancel"] = "end"
    """Among updates, a ``start`` is under way, and a ``cancel`` takes one back."""
    id: int | None = None
    """Among updates, what a ``start`` shares with its ``end`` or ``cancel``."""
    at: float | None = None
    """Among updates, the second up to which the source had been read when this was decided."""
    started_at: datetime | None = field(default=None, compare=False)
    """For a live source, the `start` by this machine's clock."""

    @property
    def ended_at(self) -> datetime | None:
        return self.started_at and self.started_at + timedelta(seconds=self.end - self.start)


@dataclass(frozen=True, eq=False)
class Curves:
    """How likely each action is over time, in one zone or in the whole picture."""

    zone: str | None
    step: float
    """Seconds. Row ``i`` of `probabilities` holds from ``i * step``."""
    probabilities: Floats = field(repr=False)
    """``(steps, actions)``. Of several actors, the likeliest counts."""


@dataclass(frozen=True)
class Unnamed:
    """A source's movement that gave no event. If there is none and no event, nothing moved."""

    stretches: int = 0
    seconds: float = 0.0
    """How many stretches were refused, and how long they are together."""
    brief: int = 0
    """How many more were under the minimum duration."""
    nearest: str | None = None
    start: float = 0.0
    confidence: float = 0.0
    """The action, second and confidence of the stretch that came nearest to being an event."""

    def __add__(self, other: "Unnamed") -> "Unnamed":
        return replace(
            max(self, other, key=lambda each: (each.nearest is not None, each.confidence)),
            stretches=self.stretches + other.stretches,
            seconds=round(self.seconds + other.seconds, 6),
            brief=self.brief + other.brief,
        )


@dataclass(frozen=True)
class Finished:
    """Follows the last event of a source that was read to its end."""

    video: str
    duration: float
    """Seconds."""
    warnings: tuple[str, ...] = ()
    unnamed: Unnamed = Unnamed()
    actions: tuple[str, ...] = ()
    """All that could have been found."""
    zones: tuple[str, ...] = ()
    curves: tuple[Curves, ...] = ()
    """On request: one for each zone, with a column for each of `actions`."""
