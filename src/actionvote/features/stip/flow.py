"""Coarse optical flow, reduced to the five bins of HOF.

Lucas-Kanade with an 11x11 window and Scharr derivatives, at the centre of every 5x5 block, from
the frame before to this one. It runs once down the pyramid, one step a level: each block starts
from twice the flow of the coarser level, so the three levels of the detector share all their work.

Bin 0 is a flow under 0.4 pixels of its level. Bins 1 to 4 are the quadrants of ``atan2(dy, dx)``
from 0 degrees, with y pointing down.
"""

import math

import numpy as np

from actionvote.features.stip.lanes import LANES, load, spread, store, total
from actionvote.features.stip.planes import clamp, differences, new_planes
from actionvote.features.stip.scales import DELAY, PATCH_RADIUS, STEP, Pyramid
from actionvote.runtime.arrays import Bytes, Floats
from actionvote.runtime.kernels import kernel, subkernel

BLOCK = 5
RADIUS = 5
STILL = 0.4

_SIDE = 2 * RADIUS + 1
_MIN_EIGENVALUE = 0.1 * _SIDE**2
"""A window with less contrast in some direction keeps the coarser flow. The value is OpenCV's."""
_WINDOW = (np.arange(LANES) < _SIDE).astype(np.float32).reshape(1, 1, LANES)


class FlowBins:
    """A ring of each block's bin for every level, long enough for a point's patch."""

    def __init__(self, pyramid: Pyramid) -> None:
        self._pyramid = pyramid
        shapes = [level.shape[1:] for level in pyramid.levels]
        grids = [(max(height // BLOCK, 1), max(width // BLOCK, 1)) for height, width in shapes]
        self._slopes = tuple(new_planes(2, *shape, spare_rows=RADIUS) for shape in shapes)
        self._flows = tuple(np.zeros((*grid, 2), np.float32) for grid in grids)
        length = STEP + DELAY + PATCH_RADIUS
        self.levels = tuple(np.zeros((length, *grid), np.uint8) for grid in grids)

    def advance(self) -> None:
        """Take the pyramid's newest frames. The very first has no flow."""
        pyramid = self._pyramid
        if pyramid.start == 0:
            for ring in self.levels:
                ring[0] = 0
        start, stop = max(pyramid.start, 1), pyramid.stop
        _track(tuple(pyramid.levels), self._slopes, self._flows, self.levels, start, stop, _WINDOW)


@kernel
def _track(
    greys: tuple[Floats, ...],
    slopes: tuple[Floats, ...],
    flows: tuple[Floats, ...],
    bins: tuple[Bytes, ...],
    start: int,
    stop: int,
    window: Floats,
) -> None:
    coarsest = len(greys) - 1
    for t in range(start, stop):
        for level in range(coarsest, -1, -1):
            grey, flow, ring = greys[level], flows[level], bins[level]
            if level == coarsest:
                flow.fill(0)
            else:
                _inherit(flows[level + 1], flow)
            _differentiate(grey, (t - 1) % len(grey), slopes[level])
            _refine(grey, t, slopes[level], flow, window)
            for row in range(flow.shape[0]):
                for column in range(flow.shape[1]):
                    dx, dy = flow[row, column, 0], flow[row, column, 1]
                    quadrant = 1 + 2 * (dy < 0) + ((dx < 0) != (dy < 0))
                    ring[t % len(ring), row, column] = quadrant * (dx * dx + dy * dy >= STILL**2)


@subkernel
def _inherit(coarse: Floats, flow: Floats) -> None:
    """Start from twice the coarser level's flow, interpolated between its four nearest blocks."""
    rows, columns, _ = coarse.shape
    for row in range(flow.shape[0]):
        near_y, far_y = min(row // 2, rows - 1), clamp(row // 2 + row % 2 * 2 - 1, 0, rows - 1)
        for column in range(flow.shape[1]):
            near_x = min(column // 2, columns - 1)
            far_x = clamp(column // 2 + column % 2 * 2 - 1, 0, columns - 1)
            for axis in range(2):
                near = 3 * coarse[near_y, near_x, axis] + coarse[near_y, far_x, axis]
                far = 3 * coarse[far_y, near_x, axis] + coarse[far_y, far_x, axis]
                flow[row, column, axis] = (3 * near + far) / 8


@subkernel
def _differentiate(grey: Floats, slot: int, slopes: Floats) -> None:
    """Write Scharr's derivatives. They stay zero outside the picture, which so has no say."""
    height, width = grey.shape[1:]
    for y in range(height):
        for x in range(0, width, LANES):
            x_middle, x_corners, y_middle, y_corners = differences(grey, slot, y, x)
            store(slopes, (0, y, x), 10 / 32 * x_middle + 3 / 32 * x_corners)
            store(slopes, (1, y, x), 10 / 32 * y_middle + 3 / 32 * y_corners)
        store(slopes, (0, y, width), 0)
        store(slopes, (1, y, width), 0)


@subkernel
def _refine(grey: Floats, t: int, slopes: Floats, flow: Floats, window: Floats) -> None:
    """Take one Lucas-Kanade step at every block."""
    height, width = grey.shape[1:]
    before, now = (t - 1) % len(grey), t % len(grey)
    inside = load(window, (0, 0, 0))
    for row in range(flow.shape[0]):
        top = min(row * BLOCK + BLOCK // 2, height - 1) - RADIUS
        for column in range(flow.shape[1]):
            left = min(column * BLOCK + BLOCK // 2, width - 1) - RADIUS
            dx, dy = flow[row, column, 0], flow[row, column, 1]
            whole_x, whole_y = math.floor(dx), math.floor(dy)
            x, y = left + whole_x, top + whole_y
            if not (-_SIDE <= x < width and -_SIDE <= y < height):
                continue
            part_x, part_y = spread(dx - whole_x), spread(dy - whole_y)

            xx = xy = yy = xt = yt = above = spread(0)
            for i in range(-1, _SIDE):
                pixel = load(grey, (now, y + i + 1, x))
                below = pixel + part_x * (load(grey, (now, y + i + 1, x + 1)) - pixel)
                if i >= 0:
                    change = above + part_y * (below - above) - load(grey, (before, top + i, left))
                    gx, gy = load(slopes, (0, top + i, left)), load(slopes, (1, top + i, left))
                    xx += gx * gx
                    xy += gx * gy
                    yy += gy * gy
                    xt += gx * change
                    yt += gy * change
                above = below

            a, b, c = total(xx * inside), total(xy * inside), total(yy * inside)
            p, q = total(xt * inside), total(yt * inside)
            if a > _MIN_EIGENVALUE and (a - _MIN_EIGENVALUE) * (c - _MIN_EIGENVALUE) > b * b:
                det = a * c - b * b
                flow[row, column, 0] = dx + (b * q - c * p) / det
                flow[row, column, 1] = dy + (b * p - a * q) / det
