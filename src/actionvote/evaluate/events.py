"""Scorers for recordings: were the right events found, at the right time and place?

Times are seconds and ranges are ``[start, end)``. A found event can only match a true one of the
same video and label. Matching is ActivityNet's: found events take turns from the most confident
down, and each takes the free true event that it overlaps most, if that reaches the threshold.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from actionvote.errors import UsageError
from actionvote.evaluate.frames import FrameCounts, stretches
from actionvote.results.types import LabelledRange
from actionvote.runtime.arrays import Floats, Ints
from actionvote.video.frames import Box

ACTIVITYNET_THRESHOLDS = tuple(percent / 100 for percent in range(50, 100, 5))

Key = TypeVar("Key", bound=Hashable)


class Timed(LabelledRange, Protocol):
    """What the scorers read of an event. Both `Span` and `Event` have it."""

    @property
    def confidence(self) -> float: ...


@dataclass(frozen=True)
class Span:
    """An event known only by its label and times, such as a true one."""

    video: str
    label: str
    start: float
    end: float
    confidence: float = 1.0


@dataclass(frozen=True)
class EventScores:
    """Counts of events or of frames, and the ratios between them. A ratio of nothing is 0."""

    matched: int
    found: int
    true: int

    @property
    def precision(self) -> float:
        return self.matched / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.matched / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(self.found + self.true, 1)


def iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union of ranges ``(..., 2)`` or of boxes ``(..., 4)``, broadcast.

    Examples
    --------
    >>> float(iou(np.array([0, 3]), np.array([1, 4])))
    0.5
    """
    half = first.shape[-1] // 2
    (low1, high1), (low2, high2) = ((own[..., :half], own[..., half:]) for own in (first, second))
    shared = np.maximum(np.minimum(high1, high2) - np.maximum(low1, low2), 0).prod(axis=-1)
    union = (high1 - low1).prod(axis=-1) + (high2 - low2).prod(axis=-1) - shared
    return np.asarray(shared / np.where(union > 0, union, 1))


def match_events(found: Sequence[Timed], truth: Sequence[Timed], *, threshold: float = 0.5) -> Ints:
    """Return, for each found event, its true event's place in `truth`, or -1."""
    if not 0 < threshold <= 1:
        raise UsageError(f"expected a temporal IoU above 0 and at most 1, got {threshold}")
    free = defaultdict(list)
    for number, event in enumerate(truth):
        free[event.video, event.label].append(number)
    ranges = np.array([(event.start, event.end) for event in truth])
    matches = np.full(len(found), -1)
    for number in _most_confident_first(found):
        event = found[number]
        if candidates := free[event.video, event.label]:
            overlaps = iou(np.array([event.start, event.end]), ranges[candidates])
            # Times on a grid of frames often overlap by exactly the threshold, less a rounding.
            if overlaps.max() >= threshold - 1e-9:
                matches[number] = candidates.pop(overlaps.argmax())
    return matches


def score_events(
    found: Sequence[Timed], truth: Sequence[Timed], *, threshold: float = 0.5
) -> EventScores:
    """Count the events that match at a temporal IoU of `threshold` or more."""
    matches = match_events(found, truth, threshold=threshold)
    return EventScores(int((matches >= 0).sum()), len(found), len(truth))


def average_precisions(
    found: Sequence[Timed], truth: Sequence[Timed], *, threshold: float = 0.5
) -> dict[str, float]:
    """Return the area under each true label's interpolated precision-recall curve."""
    order = _most_confident_first(found)
    hits = match_events(found, truth, threshold=threshold)[order] >= 0
    labels = np.array([found[number].label for number in order], dtype=object)
    areas = {}
    for label in sorted({event.label for event in truth}):
        own = hits[labels == label]
        precision = own.cumsum() / np.arange(1, len(own) + 1)
        envelope = np.maximum.accumulate(precision[::-1])[::-1]
        areas[label] = float(envelope[own].sum()) / sum(event.label == label for event in truth)
    return areas


def mean_average_precision(
    found: Sequence[Timed],
    truth: Sequence[Timed],
    *,
    thresholds: Sequence[float] = ACTIVITYNET_THRESHOLDS,
) -> float:
    """Average `average_precisions` over the true labels and the `thresholds`."""
    return _mean(
        [
            area
            for threshold in thresholds
            for area in average_precisions(found, truth, threshold=threshold).values()
        ]
    )


def frame_accuracy(
    found: Sequence[Timed], truth: Sequence[Timed], durations: Mapping[str, float]
) -> float:
    """Return the share of working frames that have just the true labels, none when idle.

    `durations` names the videos to score, with their lengths in seconds.
    """
    founds, truths = by_video(found), by_video(truth)
    parts = (stretches(founds[video], truths[video], time) for video, time in durations.items())
    return FrameCounts.of(chain.from_iterable(parts)).accuracy


def by_video(events: Sequence[Timed]) -> defaultdict[str, list[Timed]]:
    """Gather each video's events."""
    gathered = defaultdict(list)
    for event in events:
        gathered[event.video].append(event)
    return gathered


def mean_box_iou(found: Mapping[Key, Box], truth: Mapping[Key, Box]) -> float:
    """Average the IoU over the frames that have a true box. A frame with none found counts 0.

    Keys name the frames: their numbers for one video, or pairs of video and number for several.
    """
    pairs = np.reshape([(found.get(key, (0,) * 4), box) for key, box in truth.items()], (-1, 2, 4))
    return _mean(iou(pairs[:, 0], pairs[:, 1]).tolist())


def _most_confident_first(events: Sequence[Timed]) -> list[int]:
    return sorted(range(len(events)), key=lambda number: -events[number].confidence)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)
