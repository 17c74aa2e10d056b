"""The image pyramid, and the video smoothed at each of the twelve scales.

Each level is the one before, blurred by ``[1 2 1] / 4`` on both axes, rounded to whole grey
values and halved. Time is never subsampled. On each of three levels the video is smoothed with
the spatial variances 4 and 8 and the temporal variances 2 and 4. Edges repeat, in space and in
time. Values are grey levels, 0 to 255.
"""

import math
from typing import NamedTuple

import numpy as np

from actionvote.features.stip.lanes import LANES, evens, floor, load, spread, store
from actionvote.features.stip.planes import (
    MAX_RADIUS,
    blur,
    clamp,
    convolve,
    gaussian,
    new_planes,
    repeat_columns,
    repeat_rows,
)
from actionvote.runtime.arrays import Bytes, Floats, Mask, Records
from actionvote.runtime.kernels import kernel

LEVELS = 3
SPATIAL_VARIANCES = (4, 8)
TEMPORAL_VARIANCES = (2, 4)

STEP = 16
"""The most frames that pass through a stage at once."""
SMOOTHING_LAG = 6
"""How many later frames the smoothing needs."""
DELAY = 16
"""How many later frames a point needs: 6 to smooth, 1 for Lt, 8 to integrate, 1 to compare."""
PATCH_RADIUS = 8
"""How many frames HOG and HOF reach to either side of a point."""


class Scale(NamedTuple):
    """A pyramid level, and variances in its pixels and in frames."""

    level: int
    s2: int
    tau2: int

    @property
    def sigma2(self) -> int:
        """The spatial variance in pixels of the full picture."""
        return self.s2 << 2 * self.level

    def holds(self, points: Records) -> Mask:
        """Mark the points that are of this scale."""
        marked: Mask = (points["sigma2"] == self.sigma2) & (points["tau2"] == self.tau2)
        return marked


SCALES = tuple(
    Scale(level, s2, tau2)
    for level in range(LEVELS)
    for s2 in SPATIAL_VARIANCES
    for tau2 in TEMPORAL_VARIANCES
)


def time_taps(variance: float) -> Floats:
    """Make a Gaussian over frames, cut off where stipdet does."""
    return gaussian(variance, int(3 * math.sqrt(variance)))


_SPACE_TAPS = {s2: gaussian(s2, math.ceil(4 * math.sqrt(s2))) for s2 in SPATIAL_VARIANCES}
_TIME_TAPS = {tau2: time_taps(tau2) for tau2 in TEMPORAL_VARIANCES}


class Pyramid:
    """The newest frames at every level, and at one more, on which the flow starts."""

    def __init__(self, height: int, width: int) -> None:
        self.levels = [
            new_planes(STEP + 1, max(height >> n, 1), max(width >> n, 1), spare_rows=MAX_RADIUS)
            for n in range(LEVELS + 1)
        ]
        self.start = self.stop = 0
        """The frames that came last, counted from the first."""

    def push(self, pixels: Bytes) -> None:
        """Take up to `STEP` frames: none, once the video has ended."""
        self.start, self.stop = self.stop, self.stop + len(pixels)
        full = self.levels[0]
        slot = self.start % len(full)
        before_end = pixels[: len(full) - slot]
        full[slot : slot + len(before_end)] = before_end
        full[: len(pixels) - len(before_end)] = pixels[len(before_end) :]
        _reduce(tuple(self.levels), self.start, self.stop)


class ScaleSpace:
    """A ring of smoothed frames for each scale asked for, long enough for a point's patch."""

    def __init__(self, pyramid: Pyramid, scales: list[Scale]) -> None:
        self._pyramid = pyramid
        self._blurred: dict[tuple[int, int], Floats] = {}
        self._scratch: dict[int, Floats] = {}
        self.smooth: dict[Scale, Floats] = {}
        for scale in scales:
            shape = pyramid.levels[scale.level].shape[1:]
            if scale[:2] not in self._blurred:
                self._blurred[scale[:2]] = new_planes(STEP + 2 * SMOOTHING_LAG, *shape)
            if scale.level not in self._scratch:
                self._scratch[scale.level] = new_planes(2, *shape, spare_rows=MAX_RADIUS)
            length = STEP + DELAY - SMOOTHING_LAG + PATCH_RADIUS
            self.smooth[scale] = new_planes(length, *shape, spare_rows=1)

    def advance(self, before: int, now: int) -> None:
        """Follow the clock, which counts frames and runs on past the video's end."""
        pyramid = self._pyramid
        for (level, s2), blurred in self._blurred.items():
            grey, scratch = pyramid.levels[level], self._scratch[level]
            _smooth_space(grey, _SPACE_TAPS[s2], blurred, pyramid.start, pyramid.stop, scratch)
        start, stop = max(before - SMOOTHING_LAG, 0), min(now - SMOOTHING_LAG, pyramid.stop)
        for scale, smooth in self.smooth.items():
            blurred, taps = self._blurred[scale[:2]], _TIME_TAPS[scale.tau2]
            _smooth_time(blurred, taps, smooth, start, stop, pyramid.stop - 1)


@kernel
def _reduce(levels: tuple[Floats, ...], start: int, stop: int) -> None:
    for t in range(start, stop):
        for level in range(len(levels)):
            grey = levels[level]
            slot = t % len(grey)
            height, width = grey.shape[1:]
            if level > 0:
                finer = levels[level - 1]
                for y in range(height):
                    for x in range(0, width, LANES):
                        low = high = spread(0)
                        for dy in range(-1, 2):
                            for dx in range(-1, 2):
                                weight = (2 - abs(dy)) * (2 - abs(dx))
                                low += weight * load(finer, (slot, 2 * y + dy, 2 * x + dx))
                                high += weight * load(finer, (slot, 2 * y + dy, 2 * x + dx + LANES))
                        store(grey, (slot, y, x), floor((evens(low, high) + 8) * 0.0625))
            repeat_columns(grey, slot, 0, height)
            repeat_rows(grey, slot, MAX_RADIUS, -LANES, width + LANES)


@kernel
def _smooth_space(
    grey: Floats, taps: Floats, blurred: Floats, start: int, stop: int, scratch: Floats
) -> None:
    whole = 0, grey.shape[1], 0, grey.shape[2]
    for t in range(start, stop):
        blur(grey, t % len(grey), taps, blurred, t % len(blurred), whole, scratch)


@kernel
def _smooth_time(
    blurred: Floats, taps: Floats, smooth: Floats, start: int, stop: int, last: int
) -> None:
    height, width = smooth.shape[1:]
    offsets = np.empty((max(stop - start, 0), len(taps)), np.int64)
    for t in range(start, stop):
        for k in range(len(taps)):
            slot = clamp(t + k - len(taps) // 2, 0, last) % len(blurred)
            offsets[t - start, k] = slot * blurred.strides[0] // 4
    # Strip by strip, so that a frame is still in the cache when the next one needs it.
    for top in range(0, height, 4):
        strip = top, min(top + 4, height), 0, width
        for t in range(start, stop):
            convolve(blurred, offsets[t - start], taps, smooth, t % len(smooth), strip)
    for t in range(start, stop):
        repeat_columns(smooth, t % len(smooth), 0, height)
        repeat_rows(smooth, t % len(smooth), 1, -LANES, width + 1)
