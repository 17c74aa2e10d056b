"""Taught ranges laid out along the footage that they come from."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actionvote.features.points import STEP
from actionvote.features.stream import Snippet
from actionvote.runtime.arrays import Ints, Mask
from actionvote.video.frames import RATE

MARGIN = round(10 * RATE)
"""Frames that are kept on either side of a taught range, as its context and as unlabelled time."""

_REAL_OVERLAP = RATE  # frames; less is two boundaries that were meant to be one


class Range(NamedTuple):
    """The working frames ``[start, stop)`` of a model's clip."""

    clip: int
    start: int
    stop: int


@dataclass(frozen=True)
class Timeline:
    """Unbroken footage of one video, and the clips that lie in it."""

    footage: Snippet
    ranges: tuple[Range, ...]

    @property
    def is_recording(self) -> bool:
        """Whether it shows an action begin or end, as a trimmed clip does not."""
        features = self.footage.features
        return any((r.start, r.stop) != (features.start, features.stop) for r in self.ranges)

    def paint(self, frames: Ints, classes: Ints, count: int) -> tuple[Mask, Ints]:
        """Give the steps at `frames` their ``(steps, count)`` classes, and their nearest clip."""
        features, painted = self.footage.features, np.zeros((len(frames), count), bool)
        # The footage may begin or end within a step.
        middles = (frames + STEP / 2).clip(features.start, features.stop - 0.5)
        nearest, distance = np.zeros(len(frames), np.int64), np.full(len(frames), np.inf)
        ordered = sorted(self.ranges, key=lambda r: (r.start, r.stop))
        for number, (clip, start, stop) in enumerate(ordered):
            for later in ordered[number + 1 :]:
                if later.start >= stop:
                    break
                if later.stop > stop and stop - later.start < min(
                    _REAL_OVERLAP, (stop - start) / 2
                ):
                    stop = later.start
            away = np.maximum(start - middles, middles - stop + 0.5).clip(0)
            painted[away == away.min(), classes[clip]] = True
            nearest[away < distance], distance = clip, np.minimum(away, distance)
        return painted, nearest


def with_margin(footage: Snippet, start: int, stop: int, margin: int = MARGIN) -> Snippet:
    """Keep the frames ``[start, stop)``, and whole steps as far as the margin on either side."""
    return footage.between(*widened(start, stop, margin))


def widened(start: int, stop: int, margin: int = MARGIN) -> tuple[int, int]:
    return max(start - margin, 0) // STEP * STEP, -((-stop - margin) // STEP) * STEP


def stitch(
    footage: Sequence[Snippet], ranges: Sequence[Range], videos: Sequence[Hashable]
) -> list[Timeline]:
    """Join the clips whose `videos` are equal, and whose footage overlaps and is the same there.

    A model knows its videos by little more than their names, so the footage itself has to tell.
    """
    joined: list[tuple[list[Snippet], list[Range]]] = []
    open_ones: dict[Hashable, list[tuple[Snippet, int]]] = {}
    for number in sorted(range(len(footage)), key=lambda number: footage[number].features.start):
        own, start = footage[number], footage[number].features.start
        candidates = [c for c in open_ones.get(videos[number], []) if c[0].features.stop > start]
        farthest, place = next((c for c in candidates if _agree(c[0], own)), (None, len(joined)))
        if farthest is None:
            joined.append(([own], []))
        elif own.features.stop > farthest.features.stop:
            joined[place][0].append(own.between(farthest.features.stop, own.features.stop))
        else:
            own = farthest
        joined[place][1].append(ranges[number])
        open_ones[videos[number]] = [*(c for c in candidates if c[1] != place), (own, place)]
    return [
        Timeline(parts[0] if len(parts) == 1 else Snippet.join(parts), tuple(own_ranges))
        for parts, own_ranges in joined
    ]


def _agree(earlier: Snippet, later: Snippet) -> bool:
    shared = later.features.start, min(earlier.features.stop, later.features.stop)
    one, other = earlier.features.between(*shared), later.features.between(*shared)
    tables = ("edges", "points", "descriptors")
    sizes = {(each.geometry.width, each.geometry.height) for each in (earlier, later)}
    return len(sizes) == 1 and all(
        np.array_equal(getattr(one, t), getattr(other, t)) for t in tables
    )
