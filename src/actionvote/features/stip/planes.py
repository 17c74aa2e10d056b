"""Stacks of float32 pictures with margins, and the filters that run over them.

A stack is a ``(plane, row, column)`` view into a larger buffer. Its rows have spare columns,
so a loop needs no special case at an edge or for a row's last few pixels.
Most stacks are rings: frame ``t`` lives in plane ``t % len(ring)``.
"""

import math

import numpy as np

from actionvote.features.stip.lanes import LANES, Lanes, load, spread, store
from actionvote.runtime.arrays import Floats, Ints
from actionvote.runtime.kernels import subkernel

Window = tuple[int, int, int, int]
"""``(top, bottom, left, right)``, the ends excluded."""

MAX_RADIUS = LANES
"""The widest filter that the margins allow."""


def new_planes(count: int, height: int, width: int, *, spare_rows: int = 0) -> Floats:
    """Allocate a stack for filters over space, with margins on both sides of each row."""
    padded = _aligned_zeros(count, height + 2 * spare_rows, width + 2 * LANES)
    return padded[:, spare_rows : spare_rows + height, LANES : LANES + width]


def new_history(count: int, height: int, width: int) -> Floats:
    """Allocate a stack for filters over time, in which the same row of all planes lies together.

    It has no margins, only room for a `store` at the last column.
    """
    return _aligned_zeros(height, count, width + LANES - 1).swapaxes(0, 1)[:, :, :width]


def _aligned_zeros(blocks: int, rows: int, columns: int) -> Floats:
    """Start every row on a cache line, and let a `load` near the last one stay in the buffer."""
    shape = blocks, rows, math.ceil(columns / LANES) * LANES
    buffer = np.zeros(math.prod(shape) + 8 * LANES, np.float32)
    start = -buffer.ctypes.data // buffer.itemsize % LANES
    return buffer[start : start + math.prod(shape)].reshape(shape)


def gaussian(variance: float, radius: int) -> Floats:
    """Sample a Gaussian at ``-radius`` to ``radius``. The taps sum to 1."""
    taps = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * variance))
    normalised: Floats = (taps / taps.sum()).astype(np.float32)
    return normalised


@subkernel
def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


@subkernel
def repeat_columns(planes: Floats, plane: int, top: int, bottom: int) -> None:
    """Fill both margins of some rows with the edge's value."""
    width = planes.shape[2]
    for y in range(top, bottom):
        store(planes, (plane, y, -LANES), planes[plane, y, 0])
        store(planes, (plane, y, width), planes[plane, y, width - 1])


@subkernel
def repeat_rows(planes: Floats, plane: int, count: int, left: int, right: int) -> None:
    """Fill `count` spare rows above and below with the edge's values."""
    last = planes.shape[1] - 1
    for x in range(left, right, LANES):
        first_row, last_row = load(planes, (plane, 0, x)), load(planes, (plane, last, x))
        for step in range(1, count + 1):
            store(planes, (plane, -step, x), first_row)
            store(planes, (plane, last + step, x), last_row)


@subkernel
def differences(planes: Floats, plane: int, y: int, x: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Split the 3x3 derivatives along x and y into their middle and their corner terms."""
    falling = load(planes, (plane, y + 1, x + 1)) - load(planes, (plane, y - 1, x - 1))
    rising = load(planes, (plane, y - 1, x + 1)) - load(planes, (plane, y + 1, x - 1))
    across = load(planes, (plane, y, x + 1)) - load(planes, (plane, y, x - 1))
    down = load(planes, (plane, y + 1, x)) - load(planes, (plane, y - 1, x))
    return across, falling + rising, down, falling - rising


@subkernel
def convolve(
    source: Floats, offsets: Ints, taps: Floats, out: Floats, plane: int, window: Window
) -> None:
    """Filter along any axis: tap ``k`` weighs the value ``offsets[k]`` floats on in memory."""
    top, bottom, left, right = window
    # Four rows at a time: a single sum would wait for its own last addition at every tap.
    for y0 in range(top, bottom, 4):
        y1, y2, y3 = min(y0 + 1, bottom - 1), min(y0 + 2, bottom - 1), min(y0 + 3, bottom - 1)
        for x in range(left, right, LANES):
            sum0 = sum1 = sum2 = sum3 = spread(0)
            for k in range(len(taps)):
                tap, at = spread(taps[k]), x + offsets[k]
                sum0 += tap * load(source, (0, y0, at))
                sum1 += tap * load(source, (0, y1, at))
                sum2 += tap * load(source, (0, y2, at))
                sum3 += tap * load(source, (0, y3, at))
            store(out, (plane, y0, x), sum0)
            store(out, (plane, y1, x), sum1)
            store(out, (plane, y2, x), sum2)
            store(out, (plane, y3, x), sum3)


@subkernel
def blur(
    source: Floats,
    source_plane: int,
    taps: Floats,
    out: Floats,
    plane: int,
    window: Window,
    scratch: Floats,
) -> None:
    """Filter a window along rows and columns, edges repeated. `out` may be the source.

    `scratch` is of the source's size, with `MAX_RADIUS` spare rows.
    """
    top, bottom, left, right = window
    radius = len(taps) // 2
    first, stop = max(top - radius, 0), min(bottom + radius, source.shape[1])
    offsets = np.empty(len(taps), np.int64)

    repeat_columns(source, source_plane, first, stop)
    for k in range(len(taps)):
        offsets[k] = source_plane * source.strides[0] // 4 + k - radius
    convolve(source, offsets, taps, scratch, 0, (first, stop, left, right))

    repeat_rows(scratch, 0, radius, left, right)
    for k in range(len(taps)):
        offsets[k] = (k - radius) * scratch.strides[1] // 4
    convolve(scratch, offsets, taps, out, plane, window)
