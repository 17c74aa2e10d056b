"""Which two pictures show the movement of a stride, whatever the source's frame rate."""

from collections import deque
from math import ceil
from typing import NamedTuple

import numpy as np

from actionvote.features.motion.layout import STRIDE
from actionvote.runtime.arrays import Bytes
from actionvote.video.frames import RATE
from actionvote.video.resample import PAUSE

MEMORY = ceil(PAUSE * RATE) + 1
"""Frames before a stride's middle, within which the picture before its own was still shown."""

_FARTHEST = 1.75  # strides: pictures farther apart show two poses, not a movement


class Picture(NamedTuple):
    pixels: Bytes
    detail: Bytes | None
    frame: float
    """When it was taken, in working frames."""


class Pair(NamedTuple):
    """Two pictures. With a `lag`, only `before` is near the stride, and `after` may be earlier."""

    before: Picture
    after: Picture
    lag: float | None = None
    """Frames from `before` to the middle of the stride."""

    @property
    def frames(self) -> float:
        return self.after.frame - self.before.frame


class RecentPictures:
    """Takes each working frame in turn."""

    def __init__(self) -> None:
        self._stride: deque[Picture] = deque(maxlen=STRIDE + 1)
        self._distinct: deque[Picture] = deque(maxlen=2)

    def add(self, pixels: Bytes, detail: Bytes | None, time: float) -> None:
        if not self._distinct or self._distinct[-1].frame != time * RATE:
            kept = None if detail is None else detail.copy()
            self._distinct.append(Picture(pixels.copy(), kept, time * RATE))
        self._stride.append(self._distinct[-1])

    def pair(self, middle_frame: int) -> Pair | None:
        """Choose for the stride that the last three frames make up. None if nothing can be seen."""
        if len(self._stride) <= STRIDE:
            return None
        first, middle, last = self._stride
        # Slow sources repeat pictures, so take the pair that comes nearest to a true stride.
        pairs = Pair(first, last), Pair(first, middle), Pair(middle, last)
        pair = min(pairs, key=lambda pair: _mismatch(pair.frames))
        if 0 < pair.frames <= _FARTHEST * STRIDE:
            return pair
        earlier, later = self._distinct[0], self._distinct[-1]
        gap, lag = later.frame - earlier.frame, middle_frame - later.frame
        # A picture is first shown half a gap early, so this runs that much behind the source.
        if 0 < gap <= PAUSE * RATE and lag <= gap / 2:
            near, far = (later, earlier) if lag >= -0.5 else (earlier, later)
            return Pair(near, far, middle_frame - near.frame)
        return pair if pair.frames > 0 else None


def _mismatch(frames: float) -> float:
    """By what factor a gap between two pictures differs from a stride."""
    return max(frames / STRIDE, STRIDE / frames) if frames > 0 else np.inf
