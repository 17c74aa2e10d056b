"""Blocks of histograms that travel with their actor.

A block's size is a multiple of the actor's. Each channel is scaled to sum to 1 and square-rooted,
so that the L2 distance between descriptors is the Hellinger distance between histograms.
"""

from collections.abc import Sequence

import numpy as np

from actionvote.features.motion.areas import Area
from actionvote.features.motion.layout import (
    BINS,
    CHANNELS,
    DEPTH,
    DIRECTIONS,
    HISTOGRAM_VALUES,
    SIDE,
)
from actionvote.runtime.arrays import Bytes, Floats, Records
from actionvote.runtime.kernels import kernel

SHAPES = np.array([(0.27, 2), (0.41, 2), (0.59, 3), (0.82, 4)])
"""The block sizes that points take in turn: a cell's side in actor radii, and its strides."""

SPAN = DEPTH * int(SHAPES[:, 1].max())
"""The strides that the longest block covers."""
BEHIND = SPAN // 2
AHEAD = SPAN - BEHIND - 1

BLOCK = np.dtype(
    [
        ("first", np.int64),  # the first stride that it covers
        ("strides", np.int64),  # strides to a cell
        ("cell", np.float64),  # the side of a cell
        ("path", np.float64, (SPAN, 2)),  # its middle at each of those strides
    ]
)

_BYTE_GAIN = 500  # a root above 0.51 is clipped: that takes a quarter of a channel in one bin


def describe_blocks(blocks: Records, areas: Sequence[Area]) -> Bytes:
    """Return ``(blocks, HISTOGRAM_VALUES)`` bytes from the areas of all the strides they cover."""
    sums = np.zeros((len(blocks), DEPTH, SIDE, SIDE, BINS), np.float32)
    for area in areas:
        _add_area(sums, blocks, area.stride, area.integral, area.placement)
    histograms = np.empty((len(blocks), HISTOGRAM_VALUES), np.uint8)
    _normalise(sums.reshape(len(blocks), DEPTH * SIDE * SIDE, BINS), histograms)
    return histograms


@kernel
def _add_area(
    sums: Floats, blocks: Records, stride: int, integral: Floats, placement: Floats
) -> None:
    rows, columns = integral.shape[0] - 1, integral.shape[1] - 1
    corners = np.empty((SIDE + 1, SIDE + 1, BINS), np.float32)
    for index in range(len(blocks)):
        block = blocks[index]
        age = stride - block["first"]
        if not 0 <= age < DEPTH * block["strides"]:
            continue
        width, height = block["cell"] / placement[2], block["cell"] / placement[3]
        left = (block["path"][age, 0] - placement[0]) / placement[2] - SIDE / 2 * width
        top = (block["path"][age, 1] - placement[1]) / placement[3] - SIDE / 2 * height
        if left >= columns or top >= rows or left + SIDE * width <= 0 or top + SIDE * height <= 0:
            continue
        # Interpolating the integral gives exact sums over boxes with fractional edges.
        for row in range(SIDE + 1):
            y = min(max(top + row * height, 0.0), rows)
            y0 = min(int(y), rows - 1)
            down = np.float32(y - y0)
            for column in range(SIDE + 1):
                x = min(max(left + column * width, 0.0), columns)
                x0 = min(int(x), columns - 1)
                right = np.float32(x - x0)
                a, b = integral[y0, x0], integral[y0, x0 + 1]
                c, d = integral[y0 + 1, x0], integral[y0 + 1, x0 + 1]
                corner = corners[row, column]
                for i in range(BINS):
                    upper, lower = a[i] + right * (b[i] - a[i]), c[i] + right * (d[i] - c[i])
                    corner[i] = upper + down * (lower - upper)
        for row in range(SIDE):
            for column in range(SIDE):
                cell = sums[index, age // block["strides"], row, column]
                a, b = corners[row, column], corners[row, column + 1]
                c, d = corners[row + 1, column], corners[row + 1, column + 1]
                for i in range(BINS):
                    cell[i] += max(a[i] - b[i] - c[i] + d[i], np.float32(0))


@kernel
def _normalise(sums: Floats, out: Bytes) -> None:
    totals = np.empty(BINS, np.float32)
    for index in range(len(sums)):
        for i in range(BINS):
            totals[i] = 0
        for cell in sums[index]:
            for i in range(BINS):
                totals[i] += cell[i]
        for channel in range(CHANNELS):
            total = np.float32(1e-9)
            for i in range(DIRECTIONS):
                total += totals[channel * DIRECTIONS + i]
            for i in range(DIRECTIONS):
                totals[channel * DIRECTIONS + i] = np.float32(_BYTE_GAIN**2) / total
        for number in range(sums.shape[1]):
            cell, values = sums[index, number], out[index, number * BINS :]
            for i in range(BINS):
                root = np.sqrt(cell[i] * totals[i]) + np.float32(0.5)
                values[i] = np.int32(min(root, np.float32(255)))
