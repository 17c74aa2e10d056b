"""HOG and HOF: histograms in the 3x3x2 cells of a patch (Laptev et al., CVPR 2008).

The patch lies on the point's own pyramid level, and reaches ``9 * sqrt(s2)`` pixels and
``4 * sqrt(tau2)`` frames to each side. Cell edges are rounded down, and a cell includes both of
its edges. Outside the video its edge repeats. Each cell sums to 1; one without any gradient is
even. A value's index is ``((ix * 3 + iy) * 2 + it) * bins + bin``.

HOG has four unsigned directions: 0, 45, 90 and 135 degrees, with y pointing down. Each pixel of
the smoothed video goes to the direction on which its gradient projects most, and weighs that
projection. Gradients are known at every second pixel, and a pixel in between votes as half of
each neighbour. HOF counts the pixels in each of the five bins of `flow`.
"""

import math

import numpy as np

from actionvote.features.stip.gradients import LX, LY, RING
from actionvote.features.stip.lanes import LANES, if_above, larger, load, magnitude, spread, store
from actionvote.features.stip.planes import clamp
from actionvote.features.stip.scales import Scale
from actionvote.runtime.arrays import Bytes, Floats, Ints
from actionvote.runtime.kernels import kernel, subkernel

CELLS = 3, 3, 2
HOG_BINS, HOF_BINS = 4, 5


def mirror_cells(bins: list[int]) -> Ints:
    """Find the permutation for a mirrored video, given where each bin comes from."""
    return np.arange(math.prod(CELLS) * len(bins)).reshape(*CELLS, -1)[::-1, ..., bins].ravel()


HOG_MIRROR = mirror_cells([0, 3, 2, 1])
HOF_MIRROR = mirror_cells([0, 2, 1, 4, 3])


def describe_gradients(
    gradients: Floats, shape: tuple[int, int], scale: Scale, places: Ints, last: int
) -> Floats:
    """Compute HOG at ``(frame, row, column)`` of the full picture.

    `gradients` is the scale's ring, `shape` that of its level, and `last` the newest frame.
    """
    cells = np.zeros((len(places), *CELLS, HOG_BINS), np.float32)
    _hog(gradients, *shape, _on_level(places, scale), *_reach(scale), last, cells)
    return cells.reshape(len(places), len(HOG_MIRROR))


def describe_flow(
    bins: Bytes, shape: tuple[int, int], scale: Scale, places: Ints, last: int
) -> Floats:
    """Compute HOF likewise, from the ring of flow bins of a level of that `shape`."""
    cells = np.zeros((len(places), *CELLS, HOF_BINS), np.float32)
    _hof(bins, *shape, _on_level(places, scale), *_reach(scale), last, cells)
    return cells.reshape(len(places), len(HOF_MIRROR))


def _on_level(places: Ints, scale: Scale) -> Ints:
    shifted: Ints = places >> np.array([0, scale.level, scale.level])
    return shifted


def _reach(scale: Scale) -> tuple[float, float]:
    return 9 * math.sqrt(scale.s2), 4 * math.sqrt(scale.tau2)


@subkernel
def _cell(centre: int, reach: float, index: int, count: int) -> tuple[int, int]:
    """Find a cell's first position, and the one after its last."""
    # The nudge keeps an edge that is a whole number from being rounded to the one below.
    first = math.floor(reach * (2 * index - count) / count + 1e-6)
    last = math.floor(reach * (2 * index + 2 - count) / count + 1e-6)
    return centre + first, centre + last + 1


@subkernel
def _normalise(cell: Floats) -> None:
    weight = 0.0
    for value in cell:
        weight += value
    for index in range(len(cell)):
        cell[index] = cell[index] / weight if weight > 0 else 1 / len(cell)


@subkernel
def _weigh_samples(span: tuple[int, int], pixels: int, weights: Floats) -> tuple[int, int]:
    """Weigh the samples of a span, and return their range. An odd pixel has half of two."""
    first = clamp(span[0], 0, pixels - 1) // 2
    stop = (clamp(span[1] - 1, 0, pixels - 1) + 1) // 2 + 1
    for sample in range(first, stop):
        weights[sample] = 0
    for position in range(span[0], span[1]):
        pixel = clamp(position, 0, pixels - 1)
        weights[(pixel + (pixel == pixels - 1)) // 2] += 0.5
        weights[(pixel + 1) // 2] += 0.5
    return first, stop


@kernel
def _hog(
    gradients: Floats,
    height: int,
    width: int,
    places: Ints,
    reach: float,
    duration: float,
    last: int,
    cells: Floats,
) -> None:
    row_weights, column_weights = np.empty(height, np.float32), np.empty(width, np.float32)
    sums = np.empty((1, HOG_BINS, width + LANES), np.float32)
    for point in range(len(places)):
        t, y, x = places[point, 0], places[point, 1], places[point, 2]
        patch = _weigh_samples(_cell(x, reach, 0, 1), width, column_weights)
        for iy in range(CELLS[1]):
            rows = _weigh_samples(_cell(y, reach, iy, CELLS[1]), height, row_weights)
            for it in range(CELLS[2]):
                frames = _cell(t, duration, it, CELLS[2])
                _sum_columns(gradients, frames, last, rows, row_weights, patch, sums)
                for ix in range(CELLS[0]):
                    left, right = _weigh_samples(
                        _cell(x, reach, ix, CELLS[0]), width, column_weights
                    )
                    cell = cells[point, ix, iy, it]
                    for column in range(left, right):
                        for direction in range(HOG_BINS):
                            cell[direction] += column_weights[column] * sums[0, direction, column]
                    _normalise(cell)


@subkernel
def _sum_columns(
    gradients: Floats,
    frames: tuple[int, int],
    last: int,
    rows: tuple[int, int],
    row_weights: Floats,
    columns: tuple[int, int],
    sums: Floats,
) -> None:
    """Make a histogram of gradients for each column, over some rows of some frames."""
    for x in range(columns[0], columns[1], LANES):
        at_0 = at_45 = at_90 = at_135 = spread(0)
        for t in range(frames[0], frames[1]):
            slot = clamp(t, 0, last) % RING
            for y in range(rows[0], rows[1]):
                gx = row_weights[y] * load(gradients, (LX + slot, y, x))
                gy = row_weights[y] * load(gradients, (LY + slot, y, x))
                on_x, on_y = magnitude(gx), magnitude(gy)
                on_axis, on_diagonal = larger(on_x, on_y), math.sqrt(0.5) * (on_x + on_y)
                straight = if_above(on_axis, on_diagonal, on_axis)
                slanted = if_above(on_diagonal, on_axis, on_diagonal)
                at_0 += if_above(on_x, on_y, straight)
                at_90 += if_above(on_y, on_x, straight)
                at_45 += if_above(gx * gy, 0, slanted)
                at_135 += if_above(spread(0), gx * gy, slanted)
        store(sums, (0, 0, x), at_0)
        store(sums, (0, 1, x), at_45)
        store(sums, (0, 2, x), at_90)
        store(sums, (0, 3, x), at_135)


@subkernel
def _share_out(span: tuple[int, int], pixels: int, shares: Ints) -> tuple[int, int]:
    """Count how many of a span's pixels each block has, and return the range of those blocks."""
    blocks = len(shares)
    first = clamp(span[0], 0, pixels - 1) * blocks // pixels
    stop = clamp(span[1] - 1, 0, pixels - 1) * blocks // pixels + 1
    begin = span[0]
    for block in range(first, stop):
        end = span[1] if block == stop - 1 else ((block + 1) * pixels + blocks - 1) // blocks
        shares[block], begin = end - begin, end
    return first, stop


@kernel
def _hof(
    bins: Bytes,
    height: int,
    width: int,
    places: Ints,
    reach: float,
    duration: float,
    last: int,
    cells: Floats,
) -> None:
    row_shares, column_shares = np.empty(bins.shape[1], np.int64), np.empty(bins.shape[2], np.int64)
    for point in range(len(places)):
        t, y, x = places[point, 0], places[point, 1], places[point, 2]
        for ix in range(CELLS[0]):
            left, right = _share_out(_cell(x, reach, ix, CELLS[0]), width, column_shares)
            for iy in range(CELLS[1]):
                top, bottom = _share_out(_cell(y, reach, iy, CELLS[1]), height, row_shares)
                for it in range(CELLS[2]):
                    # Five counters of 12 bits in one register: a cell has 2,916 pixels at most.
                    counts = 0
                    for frame in range(*_cell(t, duration, it, CELLS[2])):
                        slot = clamp(frame, 1, last) % len(bins)
                        for row in range(top, bottom):
                            for column in range(left, right):
                                pixels = row_shares[row] * column_shares[column]
                                counts += pixels << 12 * bins[slot, row, column]
                    cell = cells[point, ix, iy, it]
                    for index in range(HOF_BINS):
                        cell[index] = counts >> 12 * index & 0xFFF
                    _normalise(cell)
