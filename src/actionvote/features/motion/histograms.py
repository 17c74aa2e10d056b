"""An area's five channels of direction histograms, as an integral image of small cells.

A pixel counts in proportion to how surely it moves, so the scene behind the actor is left out.
"""

import numpy as np

from actionvote.features.motion.layout import BINS, DIRECTIONS
from actionvote.runtime.arrays import Bytes, Floats
from actionvote.runtime.kernels import kernel, subkernel

CELL = 3
"""The side of a cell, in the area's own pixels."""

_HALF_SURE = np.float32(0.15)  # pixels a frame, at which a changed pixel counts by half
_UNCHANGED = np.float32(0.5)  # flow has boundaries inside plain clothes too, where nothing changes


@kernel
def integrate(grey: Bytes, changed: Floats, flow: Floats, travel: float, scale: float) -> Floats:
    """Return ``(rows + 1, columns + 1, BINS)`` sums of the cells above and to the left.

    `changed` runs from 0 to 1, `travel` is the area's mean sideways flow, and `scale` is how many
    working pixels one pixel stands for.
    """
    rows, columns = grey.shape
    shape = (rows + CELL - 1) // CELL + 1, (columns + CELL - 1) // CELL + 1, BINS
    integral = np.zeros(shape, np.float32)
    sideways, area = np.float32(travel), np.float32(scale)
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            left, right = changed[y, x - 1], changed[y, x + 1]
            up, down = changed[y - 1, x], changed[y + 1, x]
            cell = integral[y // CELL + 1, x // CELL + 1]
            u, v = flow[y, x, 0], flow[y, x, 1]
            speed = np.sqrt(u * u + v * v)
            sure = area * changed[y, x] * speed / (speed + _HALF_SURE)
            near = area * (_UNCHANGED + changed[y, x])
            across = np.float32(grey[y, x + 1]) - np.float32(grey[y, x - 1])
            along = np.float32(grey[y + 1, x]) - np.float32(grey[y - 1, x])
            _add_direction(cell, 0, across, along, sure)
            _add_direction(cell, 1, u - sideways, v, sure)
            for part in range(2):
                across = flow[y, x + 1, part] - flow[y, x - 1, part]
                along = flow[y + 1, x, part] - flow[y - 1, x, part]
                _add_direction(cell, 2 + part, across, along, near)
            _add_direction(cell, 4, right - left, down - up, area)
    for y in range(1, shape[0]):
        running = np.zeros(BINS, np.float32)
        for x in range(1, shape[1]):
            for i in range(BINS):
                running[i] += integral[y, x, i]
                integral[y, x, i] = running[i] + integral[y - 1, x, i]
    return integral


@subkernel
def _add_direction(
    cell: Floats, channel: int, x: np.float32, y: np.float32, weight: np.float32
) -> None:
    """Split a vector between the axis and the diagonal on either side of it, with no angle."""
    wide, tall = abs(x), abs(y)
    left, up = np.int32(x < 0), np.int32(y < 0)
    axis = 4 * left if wide > tall else 2 + 4 * up
    diagonal = 1 + 2 * (left ^ up) + 4 * up
    cell[np.uint32(channel * DIRECTIONS + axis)] += weight * abs(wide - tall)
    cell[np.uint32(channel * DIRECTIONS + diagonal)] += (
        weight * np.float32(2**0.5) * min(wide, tall)
    )
