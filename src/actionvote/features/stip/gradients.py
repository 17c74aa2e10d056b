"""The video's smoothed derivatives at each scale, which the detector and HOG both read.

With ``L`` the video smoothed by Gaussians of variance ``s2`` in space and ``tau2`` in time::

    Lx, Ly = 3x3 Sobel * sqrt(s2) / 2
    Lt     = (L[t + 1] - L[t - 1]) / 2 * sqrt(tau2)

Those are stipdet's gains, under which the spatial derivatives are four times too large. Edges
repeat, in space and in time. Values are in grey levels.

``L`` is smooth enough to be kept at every second pixel: sample ``i`` is pixel ``2 * i``, and the
last sample is the last pixel. The filters commute, so the spatial ones come first, and the two
temporal scales share them.
"""

import math

import numpy as np

from actionvote.features.stip.lanes import LANES, evens, load, store
from actionvote.features.stip.planes import (
    MAX_RADIUS,
    blur,
    clamp,
    convolve,
    differences,
    gaussian,
    new_history,
    new_planes,
    repeat_columns,
    repeat_rows,
)
from actionvote.features.stip.scales import (
    DELAY,
    PATCH_RADIUS,
    SPATIAL_VARIANCES,
    STEP,
    TEMPORAL_VARIANCES,
    Pyramid,
    Scale,
)
from actionvote.runtime.arrays import Floats
from actionvote.runtime.kernels import kernel, subkernel

LAG = 7
"""How many later frames a derivative needs."""

RING = STEP + DELAY - LAG + PATCH_RADIUS
"""A ring of gradients holds frame ``t`` in plane ``t % RING`` of `LX`, `LY` and `LT`."""
LX, LY, LT = 0, RING, 2 * RING

_SPATIAL_RING = STEP + 2 * LAG


def time_taps(variance: float) -> Floats:
    """Make a Gaussian over frames, cut off where stipdet does."""
    return gaussian(variance, int(3 * math.sqrt(variance)))


def _change_taps(variance: float) -> Floats:
    taps = np.convolve(time_taps(variance), [-1, 0, 1]) * math.sqrt(variance) / 2
    return taps.astype(np.float32)


_SPACE_TAPS = {s2: gaussian(s2, math.ceil(4 * math.sqrt(s2))) for s2 in SPATIAL_VARIANCES}
_TIME_TAPS = {tau2: (time_taps(tau2), _change_taps(tau2)) for tau2 in TEMPORAL_VARIANCES}


class Gradients:
    """The derivatives of one level and spatial variance, in a ring for each temporal variance."""

    def __init__(self, pyramid: Pyramid, scales: list[Scale]) -> None:
        level, self._s2, _ = scales[0]
        self._pyramid, self._grey = pyramid, pyramid.levels[level]
        height, width = self._grey.shape[1:]
        half = height // 2 + 1, width // 2 + 1
        self._scratch = new_planes(2, height, width, spare_rows=MAX_RADIUS)
        self._spatial = new_history(3 * _SPATIAL_RING, *half)
        self.rings = {scale: new_history(3 * RING, *half) for scale in scales}

    def advance(self, before: int, now: int) -> None:
        """Follow the clock, `LAG` frames behind it."""
        start, stop = self._pyramid.start, self._pyramid.stop
        taps, gain = _SPACE_TAPS[self._s2], math.sqrt(self._s2) / 2
        _filter_space(self._grey, taps, gain, self._spatial, start, stop, self._scratch)
        frames = max(before - LAG, 0), min(now - LAG, stop)
        for scale, ring in self.rings.items():
            _filter_time(self._spatial, *_TIME_TAPS[scale.tau2], ring, *frames, stop - 1)


@kernel
def _filter_space(
    grey: Floats, taps: Floats, gain: float, spatial: Floats, start: int, stop: int, scratch: Floats
) -> None:
    height, width = grey.shape[1:]
    for t in range(start, stop):
        blur(grey, t % len(grey), taps, scratch, 1, (0, height, 0, width), scratch)
        repeat_columns(scratch, 1, 0, height)
        repeat_rows(scratch, 1, 1, -LANES, width + 1)
        _sample(scratch, 1, gain, spatial, t % _SPATIAL_RING)


@subkernel
def _sample(smooth: Floats, plane: int, gain: float, spatial: Floats, slot: int) -> None:
    """Keep Lx, Ly and L of every second pixel, and of the last."""
    height, width = smooth.shape[1:]
    rows, columns = spatial.shape[1:]
    for row in range(rows):
        y = min(2 * row, height - 1)
        for first in range(0, columns - 1 + LANES, LANES):
            column = min(first, columns - 1)
            x = min(2 * column, width - 1)
            low, high = differences(smooth, plane, y, x), differences(smooth, plane, y, x + LANES)
            lx = evens(2 * low[0] + low[1], 2 * high[0] + high[1])
            ly = evens(2 * low[2] + low[3], 2 * high[2] + high[3])
            value = evens(load(smooth, (plane, y, x)), load(smooth, (plane, y, x + LANES)))
            store(spatial, (slot, row, column), gain * lx)
            store(spatial, (_SPATIAL_RING + slot, row, column), gain * ly)
            store(spatial, (2 * _SPATIAL_RING + slot, row, column), value)


@kernel
def _filter_time(
    spatial: Floats,
    smoothing: Floats,
    change: Floats,
    ring: Floats,
    start: int,
    stop: int,
    last: int,
) -> None:
    rows, columns = ring.shape[1:]
    offsets = np.empty(STEP + 2 * LAG, np.int64)
    for component in range(3):
        taps = change if component == 2 else smoothing
        for k in range(len(offsets)):
            slot = clamp(start + k - len(taps) // 2, 0, last) % _SPATIAL_RING
            offsets[k] = (component * _SPATIAL_RING + slot) * spatial.strides[0] // 4
        # Strip by strip, so that a frame is still in the cache when the next one needs it.
        for top in range(0, rows, 4):
            strip = top, min(top + 4, rows), 0, columns
            for t in range(start, stop):
                plane = component * RING + t % RING
                convolve(spatial, offsets[t - start :], taps, ring, plane, strip)
