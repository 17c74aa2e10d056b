"""From second moments at half resolution to the Harris3D response's maxima at every pixel."""

import numpy as np

from actionvote.features.stip.lanes import (
    LANES,
    Lanes,
    any_above,
    if_above,
    larger,
    load,
    spread,
    store,
    weave_high,
    weave_low,
)
from actionvote.features.stip.planes import Window
from actionvote.runtime.arrays import Floats, Ints
from actionvote.runtime.kernels import subkernel

K = 0.0005
THRESHOLD = 1e-9
BORDER = 5

# The kernels work in grey levels, where small products stay clear of slow denormal numbers.
MIN_RESPONSE = THRESHOLD * 255.0**6
MIN_MTT = (432 * K**2 * MIN_RESPONSE) ** (1 / 3)
"""Below this ``Mtt``, no response reaches the threshold."""

EXPANSION_VARIANCE = 1.5
XX, XY, XT, YY, YT, TT = range(6)
"""The planes of the moments."""


@subkernel
def _expand(before: Lanes, at: Lanes, after: Lanes, beyond: Lanes) -> tuple[Lanes, Lanes]:
    """Turn four samples into the pixel at the second, and the pixel that follows it."""
    return (
        20 / 32 * at + 6 / 32 * (before + after),
        15 / 32 * (at + after) + 1 / 32 * (before + beyond),
    )


@subkernel
def _expand_rows(moments: Floats, moment: int, y: int, x: int) -> tuple[Lanes, Lanes]:
    return _expand(
        load(moments, (moment, y - 1, x)),
        load(moments, (moment, y, x)),
        load(moments, (moment, y + 1, x)),
        load(moments, (moment, y + 2, x)),
    )


@subkernel
def respond(moments: Floats, window: Window, responses: Floats, plane: int) -> None:
    """Write the response of the 2x2 pixels of each sample in a window, where it could matter."""
    top, bottom, left, right = window
    tile = np.empty((6, 2, 2 * LANES), np.float32)
    for y in range(top, bottom):
        for x in range(left, right, LANES):
            peak = spread(0)
            for moment in range(TT, -1, -1):
                before = _expand_rows(moments, moment, y, x - 1)
                at = _expand_rows(moments, moment, y, x)
                after = _expand_rows(moments, moment, y, x + 1)
                beyond = _expand_rows(moments, moment, y, x + 2)
                for row in range(2):
                    even, odd = _expand(before[row], at[row], after[row], beyond[row])
                    store(tile, (moment, row, 0), weave_low(even, odd))
                    store(tile, (moment, row, LANES), weave_high(even, odd))
                    peak = larger(peak, larger(even, odd))
                if not any_above(peak, MIN_MTT):
                    break
            else:
                _respond_in_tile(tile, responses, plane, 2 * y, 2 * x)


@subkernel
def _respond_in_tile(tile: Floats, responses: Floats, plane: int, top: int, left: int) -> None:
    for y in range(2):
        for x in range(0, 2 * LANES, LANES):
            xx, xy, xt = load(tile, (XX, y, x)), load(tile, (XY, y, x)), load(tile, (XT, y, x))
            yy, yt, tt = load(tile, (YY, y, x)), load(tile, (YT, y, x)), load(tile, (TT, y, x))
            det = xx * (yy * tt - yt * yt) - xy * (xy * tt - yt * xt) + xt * (xy * yt - yy * xt)
            trace = xx + yy + tt
            response = det - K * trace * trace * trace
            # This also silences lanes past the window, whose other moments are stale.
            store(responses, (plane, top + y, left + x), if_above(tt, MIN_MTT, response))


@subkernel
def clear(responses: Floats, plane: int, windows: Ints) -> None:
    """Zero a plane, whose row of `windows` says where it is not zero."""
    for y in range(windows[plane, 0], windows[plane, 1]):
        for x in range(windows[plane, 2], windows[plane, 3], LANES):
            store(responses, (plane, y, x), 0)
    for side in range(4):
        windows[plane, side] = 0


@subkernel
def find_maxima(
    responses: Floats, t: int, windows: Ints, height: int, width: int, found: Ints, count: int
) -> int:
    """Add frame `t`'s points to the `count` in `found`, and return how many there are now."""
    plane = t % 3
    left, right = max(windows[plane, 2], BORDER), min(windows[plane, 3], width - BORDER)
    margins = np.empty((1, 1, LANES), np.float32)
    for y in range(max(windows[plane, 0], BORDER), min(windows[plane, 1], height - BORDER)):
        for x in range(left, right, LANES):
            centre, rival = load(responses, (plane, y, x)), spread(MIN_RESPONSE)
            for step in range(3):
                if not any_above(centre, rival):
                    break
                for dy in range(-1, 2):
                    for dx in range(-1, 2):
                        if step != 0 or dy != 0 or dx != 0:
                            other = load(responses, ((t + step) % 3, y + dy, x + dx))
                            rival = larger(rival, other)
            if any_above(centre, rival):
                store(margins, (0, 0, 0), centre - rival)
                for lane in range(min(LANES, right - x)):
                    if margins[0, 0, lane] > 0:
                        found[count, 0], found[count, 1], found[count, 2] = t, y, x + lane
                        count += 1
    return count
