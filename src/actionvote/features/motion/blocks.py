"""The descriptor: a block of histograms that travels with its actor, and the point's place.

A block has 3 x 3 cells in space and 3 in time, ordered (time, row, column, channel, direction).
Its size is a multiple of the actor's. Each channel is scaled to sum to 1 and square-rooted, so
that L2 distance between descriptors is Hellinger distance between histograms.
"""

import numpy as np

from actionvote.features.motion.areas import BINS, CHANNELS, DIRECTIONS
from actionvote.runtime.arrays import Bytes, Floats, Ints, Records
from actionvote.runtime.kernels import kernel

SIDE, DEPTH = 3, 3
HISTOGRAM_VALUES = DEPTH * SIDE * SIDE * BINS

SHAPES = np.array([(0.27, 2), (0.41, 2), (0.59, 3), (0.82, 4)])
"""The block sizes that points take in turn: a cell's side in actor radii, and its steps."""

SPAN = DEPTH * int(SHAPES[:, 1].max())
"""The steps that the longest block covers."""

BLOCK = np.dtype(
    [
        ("first", np.int64),  # the first step that it covers
        ("steps", np.int64),  # steps to a cell
        ("cell", np.float64),  # the side of a cell
        ("path", np.float64, (SPAN, 2)),  # its middle at each of those steps
    ]
)

_BYTE_GAIN = 500  # a root above 0.51 is clipped: that takes a quarter of a channel in one bin


@kernel
def add_area(sums: Floats, blocks: Records, step: int, integral: Floats, placement: Floats) -> None:
    """Add one area's histograms to the `sums` ``(blocks, DEPTH, SIDE, SIDE, BINS)`` it touches."""
    rows, columns = integral.shape[0] - 1, integral.shape[1] - 1
    corners = np.empty((SIDE + 1, SIDE + 1, BINS), np.float32)
    for index in range(len(blocks)):
        block = blocks[index]
        age = step - block["first"]
        if not 0 <= age < DEPTH * block["steps"]:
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
                cell = sums[index, age // block["steps"], row, column]
                a, b = corners[row, column], corners[row, column + 1]
                c, d = corners[row + 1, column], corners[row + 1, column + 1]
                for i in range(BINS):
                    cell[i] += max(a[i] - b[i] - c[i] + d[i], np.float32(0))


@kernel
def normalise(sums: Floats, out: Bytes) -> None:
    """Write `sums` ``(blocks, cells, BINS)`` as bytes into the first columns of `out`."""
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


def histogram_mirror() -> Ints:
    """Return the order of histogram values that describes the left-right mirror image."""
    direction = np.arange(DIRECTIONS)
    flip_x, flip_y = (4 - direction) % DIRECTIONS, -direction % DIRECTIONS
    # Mirroring negates the flow's x part as well as x, so only its gradient's y part changes.
    turns = flip_x, flip_x, flip_y, flip_x, flip_x
    bins = np.concatenate([channel * DIRECTIONS + turn for channel, turn in enumerate(turns)])
    return np.arange(HISTOGRAM_VALUES).reshape(DEPTH, SIDE, SIDE, BINS)[:, :, ::-1, bins].ravel()
