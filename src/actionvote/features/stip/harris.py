"""Harris3D: corners in space and time (Laptev, "On space-time interest points", IJCV 2005).

From the derivatives of `gradients`, with white being 1::

    M        = the six products of Lx, Ly and Lt, smoothed with variances 2 * s2 and 2 * tau2
    response = det(M) - K * trace(M) ** 3

A point is a response above 1e-9 and above its 26 neighbours, at least 5 pixels inside its level.
``K`` is 0.0005. The constants are those of Laptev's stipdet.

Two things make it fast.

*Half resolution.* The products of smooth derivatives are smooth, so they are formed and
integrated at every second pixel. The last 1.5 of the variance comes from the binomial filter
``[1 6 15 20 15 6 1]`` that brings ``M`` back to every pixel, where the response is taken.

*Skipping what is still.* With ``S = Mxx + Myy``, ``det(M) <= Mtt * S**2 / 4``, so whatever ``S``
is, ``response <= Mtt**3 / (432 * K**2)``. ``Mtt`` is computed first, and the other five moments
only in the window where it is large enough. No point is lost by that.
"""

import math

import numpy as np

from actionvote.features.stip.gradients import LT, LX, LY, RING, time_taps
from actionvote.features.stip.lanes import LANES, any_above, load, spread, store
from actionvote.features.stip.planes import (
    MAX_RADIUS,
    Window,
    blur,
    clamp,
    gaussian,
    new_planes,
    repeat_columns,
)
from actionvote.features.stip.response import (
    EXPANSION_VARIANCE,
    MIN_MTT,
    TT,
    XT,
    XX,
    XY,
    YT,
    YY,
    clear,
    find_maxima,
    respond,
)
from actionvote.features.stip.scales import DELAY, STEP, Scale
from actionvote.runtime.arrays import Floats, Ints
from actionvote.runtime.kernels import kernel, subkernel


class HarrisDetector:
    """Finds the points of one scale in its ring of gradients, on a level of that `shape`."""

    def __init__(self, scale: Scale, gradients: Floats, shape: tuple[int, int]) -> None:
        half = gradients.shape[1:]
        variance = (2 * scale.s2 - EXPANSION_VARIANCE) / 4
        self._gradients, self._shape = gradients, shape
        self._shifts = np.array([0, scale.level, scale.level])
        self._space_taps = gaussian(variance, round(3.7 * math.sqrt(variance)))
        self._time_taps = time_taps(2 * scale.tau2)
        self._moments = new_planes(6, *half, spare_rows=2)
        self._scratch = new_planes(2, *half, spare_rows=MAX_RADIUS)
        self._responses = new_planes(3, 2 * half[0], 2 * half[1] + LANES)
        self._windows = np.zeros((3, 4), np.int64)
        # No two maxima touch, so a cube of 2x2x2 holds one at most.
        self._found = np.empty((math.ceil(STEP / 2) * half[0] * half[1], 3), np.int64)

    def advance(self, before: int, now: int, last: int) -> Ints:
        """Follow the clock, and return the ``(frame, row, column)`` that are `DELAY` behind it.

        Rows and columns are those of the full picture. `last` is the newest frame.
        """
        count = _detect(
            self._gradients,
            self._shape,
            self._space_taps,
            self._time_taps,
            self._moments,
            self._scratch,
            self._responses,
            self._windows,
            (before - DELAY, now - DELAY, last),
            self._found,
        )
        places: Ints = self._found[:count] << self._shifts
        return places


@kernel
def _detect(
    gradients: Floats,
    shape: tuple[int, int],
    space_taps: Floats,
    time_taps: Floats,
    moments: Floats,
    scratch: Floats,
    responses: Floats,
    windows: Ints,
    frames: tuple[int, int, int],
    found: Ints,
) -> int:
    start, stop, last = frames
    radius = len(time_taps) // 2
    height, width = shape
    slots = np.empty(len(time_taps), np.int64)
    count = 0
    # A frame's maxima are known once the next frame has its response.
    for t in range(start + 1, min(stop, last + 1) + 1):
        clear(responses, t % 3, windows)
        if 0 <= t <= last:
            for k in range(len(slots)):
                slots[k] = clamp(t + k - radius, 0, last) % RING
            _integrate_change(gradients, slots, time_taps, moments)
            whole = 0, moments.shape[1], 0, moments.shape[2]
            blur(moments, TT, space_taps, moments, TT, whole, scratch)
            active = _find_active(moments)
            if active[0] < active[1]:
                # A pixel comes from samples up to 2 away, so the window grows twice by that.
                answered, needed = _grow(active, 2, moments), _grow(active, 4, moments)
                reached = _grow(needed, len(space_taps) // 2, moments)
                _integrate_others(gradients, slots, time_taps, moments, reached)
                for moment in range(TT):
                    blur(moments, moment, space_taps, moments, moment, needed, scratch)
                respond(moments, answered, responses, t % 3)
                for side in range(4):
                    windows[t % 3, side] = 2 * answered[side]
        if t > 0:
            count = find_maxima(responses, t - 1, windows, height, width, found, count)
    return count


@subkernel
def _integrate_change(gradients: Floats, slots: Ints, taps: Floats, moments: Floats) -> None:
    """Smooth Lt squared over time."""
    rows, columns = moments.shape[1:]
    for y0 in range(0, rows, 3):  # several sums at a time, as in `convolve`
        y1, y2 = min(y0 + 1, rows - 1), min(y0 + 2, rows - 1)
        for x in range(0, columns, LANES):
            sum0 = sum1 = sum2 = spread(0)
            for k in range(len(taps)):
                lt0 = load(gradients, (LT + slots[k], y0, x))
                lt1 = load(gradients, (LT + slots[k], y1, x))
                lt2 = load(gradients, (LT + slots[k], y2, x))
                sum0 += taps[k] * lt0 * lt0
                sum1 += taps[k] * lt1 * lt1
                sum2 += taps[k] * lt2 * lt2
            store(moments, (TT, y0, x), sum0)
            store(moments, (TT, y1, x), sum1)
            store(moments, (TT, y2, x), sum2)


@subkernel
def _integrate_others(
    gradients: Floats, slots: Ints, taps: Floats, moments: Floats, window: Window
) -> None:
    """Smooth the other five products over time."""
    top, bottom, left, right = window
    for y in range(top, bottom):
        for x in range(left - left % LANES, right, LANES):
            xx = xy = xt = yy = yt = spread(0)
            for k in range(len(taps)):
                lx = load(gradients, (LX + slots[k], y, x))
                ly = load(gradients, (LY + slots[k], y, x))
                lt = load(gradients, (LT + slots[k], y, x))
                weighted_x, weighted_y = taps[k] * lx, taps[k] * ly
                xx += weighted_x * lx
                xy += weighted_x * ly
                xt += weighted_x * lt
                yy += weighted_y * ly
                yt += weighted_y * lt
            store(moments, (XX, y, x), xx)
            store(moments, (XY, y, x), xy)
            store(moments, (XT, y, x), xt)
            store(moments, (YY, y, x), yy)
            store(moments, (YT, y, x), yt)


@subkernel
def _find_active(moments: Floats) -> Window:
    """Find the window outside which Mtt is too small for a point. It may be empty."""
    rows, columns = moments.shape[1:]
    top, bottom, left, right = rows, 0, columns, 0
    repeat_columns(moments, TT, 0, rows)
    for y in range(rows):
        for first in range(0, columns, LANES):
            if any_above(load(moments, (TT, y, first)), MIN_MTT):
                top, bottom = min(top, y), y + 1
                if first < left or first + LANES > right:
                    for x in range(first, min(first + LANES, columns)):
                        if moments[TT, y, x] > MIN_MTT:
                            left, right = min(left, x), max(right, x + 1)
    return top, bottom, left, right


@subkernel
def _grow(window: Window, margin: int, planes: Floats) -> Window:
    top, bottom, left, right = window
    bottom, right = min(bottom + margin, planes.shape[1]), min(right + margin, planes.shape[2])
    return max(top - margin, 0), bottom, max(left - margin, 0), right
