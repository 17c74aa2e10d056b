"""Harris3D: corners in space and time (Laptev, "On space-time interest points", IJCV 2005).

With ``L`` the smoothed video (white being 1) and ``s2``, ``tau2`` its variances::

    Lx, Ly   = 3x3 Sobel * sqrt(s2) / 2
    Lt       = (L[t + 1] - L[t - 1]) / 2 * sqrt(tau2)
    M        = the six products of those, smoothed with variances 2 * s2 and 2 * tau2
    response = det(M) - K * trace(M) ** 3

A point is a response above 1e-9 and above its 26 neighbours, at least 5 pixels inside its level.
``K`` is 0.0005. Gains and constants are those of Laptev's stipdet.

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

from actionvote.features.stip.lanes import (
    LANES,
    Lanes,
    any_above,
    evens,
    load,
    spread,
    store,
)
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
from actionvote.features.stip.scales import DELAY, STEP, Scale, time_taps
from actionvote.runtime.arrays import Floats, Ints
from actionvote.runtime.kernels import kernel, subkernel


class Detector:
    """Finds the points of one scale in its ring of smoothed frames."""

    def __init__(self, scale: Scale, smooth: Floats) -> None:
        height, width = smooth.shape[1:]
        half = height // 2 + 1, width // 2 + 1
        variance = (2 * scale.s2 - EXPANSION_VARIANCE) / 4
        self._smooth, self._shifts = smooth, np.array([0, scale.level, scale.level])
        self._gains = math.sqrt(scale.s2) / 2, math.sqrt(scale.tau2) / 2
        self._space_taps = gaussian(variance, round(3.7 * math.sqrt(variance)))
        self._time_taps = time_taps(2 * scale.tau2)
        self._gradients = new_planes(3 * len(self._time_taps), *half)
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
            self._smooth,
            self._gains,
            self._space_taps,
            self._time_taps,
            self._gradients,
            self._moments,
            self._scratch,
            self._responses,
            self._windows,
            (before - DELAY, now - DELAY, last),
            self._found,
        )
        return self._found[:count] << self._shifts


@kernel
def _detect(
    smooth: Floats,
    gains: tuple[float, float],
    space_taps: Floats,
    time_taps: Floats,
    gradients: Floats,
    moments: Floats,
    scratch: Floats,
    responses: Floats,
    windows: Ints,
    frames: tuple[int, int, int],
    found: Ints,
) -> int:
    start, stop, last = frames
    radius = len(time_taps) // 2
    height, width = smooth.shape[1:]
    slots = np.empty(len(time_taps), np.int64)
    count = 0
    # A frame's maxima are known once the next frame has its response.
    for t in range(start + 1, min(stop, last + 1) + 1):
        if 0 <= t + radius <= last:
            _differentiate(smooth, t + radius, last, gains, gradients)
        if t < 0:
            continue
        clear(responses, t % 3, windows)
        if t <= last:
            for k in range(len(slots)):
                slots[k] = 3 * (clamp(t + k - radius, 0, last) % len(slots))
            _integrate_change(gradients, slots, time_taps, moments)
            whole = 0, moments.shape[1], 0, moments.shape[2]
            blur(moments, TT, space_taps, moments, TT, whole, scratch)
            active = _find_active(moments)
            if active[0] < active[1]:
                # The samples whose pixels those take part in, and all that these need in turn.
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
def _at_evens(smooth: Floats, slot: int, y: int, x: int) -> Lanes:
    return evens(load(smooth, (slot, y, x)), load(smooth, (slot, y, x + LANES)))


@subkernel
def _differentiate(
    smooth: Floats, t: int, last: int, gains: tuple[float, float], gradients: Floats
) -> None:
    """Put Lx, Ly and Lt of every second pixel, and of the last, in three planes of the ring."""
    height, width = smooth.shape[1:]
    rows, columns = gradients.shape[1:]
    now, plane = t % len(smooth), 3 * t % len(gradients)
    before, after = max(t - 1, 0) % len(smooth), min(t + 1, last) % len(smooth)
    for row in range(rows):
        y = min(2 * row, height - 1)
        for first in range(0, columns - 1 + LANES, LANES):
            column = min(first, columns - 1)
            x = min(2 * column, width - 1)
            falling = _at_evens(smooth, now, y + 1, x + 1) - _at_evens(smooth, now, y - 1, x - 1)
            rising = _at_evens(smooth, now, y - 1, x + 1) - _at_evens(smooth, now, y + 1, x - 1)
            across = _at_evens(smooth, now, y, x + 1) - _at_evens(smooth, now, y, x - 1)
            down = _at_evens(smooth, now, y + 1, x) - _at_evens(smooth, now, y - 1, x)
            change = _at_evens(smooth, after, y, x) - _at_evens(smooth, before, y, x)
            store(gradients, (plane, row, column), gains[0] * (falling + rising + 2 * across))
            store(gradients, (plane + 1, row, column), gains[0] * (falling - rising + 2 * down))
            store(gradients, (plane + 2, row, column), gains[1] * change)


@subkernel
def _integrate_change(gradients: Floats, slots: Ints, taps: Floats, moments: Floats) -> None:
    """Smooth Lt squared over time."""
    for y in range(moments.shape[1]):
        for x in range(0, moments.shape[2], LANES):
            tt = spread(0)
            for k in range(len(taps)):
                lt = load(gradients, (slots[k] + 2, y, x))
                tt += taps[k] * lt * lt
            store(moments, (TT, y, x), tt)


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
                lx = load(gradients, (slots[k], y, x))
                ly = load(gradients, (slots[k] + 1, y, x))
                lt = load(gradients, (slots[k] + 2, y, x))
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
