"""HOG3D: histograms of space-time gradients (Klaser, Marszalek and Schmid, BMVC 2008).

A box round the point, on the unsmoothed video at full resolution, is cut into cells and those
into sub-blocks, whose edges are rounded to whole pixels and frames. A sub-block's gradient is the
sum of its forward differences, white being 1. It votes its length into orientation bins, and each
cell is divided by its L2 norm plus 0.02 for each sub-block. Cells are ordered x, y, t, and the bin
runs fastest. The part of a box that lies outside the video has no gradient.

Forward differences telescope: summed over a sub-block they are the grey of one face less that of
the opposite face. So one integral video of the grey values serves all three components. It is held
in 32-bit integers that wrap round, which keeps differences exact however long the video is.
"""

import math
from typing import NamedTuple

import numpy as np

from actionvote.features.stip.lanes import LANES, if_above, larger, load, spread, store, total
from actionvote.features.stip.planes import clamp
from actionvote.features.stip.scales import DELAY, STEP, Scale
from actionvote.runtime.arrays import Bytes, Floats, Ints
from actionvote.runtime.kernels import kernel, subkernel

_P = (1 + math.sqrt(5)) / 2
AXES = np.array(
    [
        *[(1, 1, 1), (-1, -1, 1), (-1, 1, 1), (1, -1, 1)],
        *[(0, 1 / _P, _P), (0, -1 / _P, _P), (1 / _P, _P, 0), (1 / _P, -_P, 0)],
        *[(_P, 0, 1 / _P), (-_P, 0, 1 / _P)],
    ]
) / math.sqrt(3)
"""The ``(x, y, t)`` normals of an icosahedron's faces, one of each opposite pair."""

_NEIGHBOUR_COSINE = math.sqrt(5) / 3
"""Between neighbouring faces. Taken off each projection, so that a normal votes for itself only."""
_AXIS_LANES = np.pad(AXES.T, ((0, 0), (0, LANES - len(AXES))))[None].astype(np.float32, order="C")
_AZIMUTHS, _ELEVATIONS = 5, 3
_FACE_PAIRS, _FACES, _POLAR = 10, 20, _AZIMUTHS * _ELEVATIONS
_MAX_REACH = 13
"""How many frames of the integral video the longest box needs to either side."""


class Hog3dLayout(NamedTuple):
    """The shape of the descriptor."""

    cells: tuple[int, int, int]
    """Along x, y and t."""
    sub_blocks: int
    """Along each side of a cell."""
    sigmas: int
    """The box's width and height, in spatial standard deviations."""
    taus: int
    """Its length, in temporal standard deviations."""
    bins: int
    """10 pairs of an icosahedron's faces, its 20 faces, or 5 azimuths by 3 elevations."""

    def mirror(self) -> Ints:
        """Find the permutation for a video that is mirrored left to right."""
        if self.bins == _POLAR:
            bins = np.arange(_POLAR).reshape(_AZIMUTHS, -1)[-np.arange(_AZIMUTHS), ::-1].ravel()
        else:
            faces = np.concatenate([AXES, -AXES])
            bins = (faces[: self.bins] * (-1, 1, 1) @ faces.T).argmax(axis=1) % self.bins
        order = np.arange(math.prod(self.cells) * self.bins).reshape(*self.cells, -1)
        return order[::-1, ..., bins].ravel()


LAYOUTS = {
    "kth": Hog3dLayout((5, 5, 4), 4, 16, 4, _FACE_PAIRS),
    "default": Hog3dLayout((2, 2, 5), 4, 24, 12, _POLAR),
    "wang": Hog3dLayout((4, 4, 3), 3, 8, 6, _FACES),
}


class IntegralVideo:
    """A ring in which ``[t, y, x]`` is the sum of all grey values before, above and to the left."""

    def __init__(self, shape: tuple[int, int], layout: Hog3dLayout) -> None:
        self._layout = layout
        self._sums = np.zeros((STEP + DELAY + _MAX_REACH, shape[0] + 1, shape[1] + 1), np.int32)

    def push(self, pixels: Bytes, start: int) -> None:
        """Take up to `STEP` frames, of which the first is number `start`."""
        _accumulate(np.array(pixels, order="C"), self._sums, start)

    def describe(self, scale: Scale, places: Ints, count: int) -> Floats:
        """Compute HOG3D at ``(frame, row, column)`` of the full picture, `count` frames on."""
        cells, sub_blocks, sigmas, taus, bins = self._layout
        side = _edges(sigmas * math.sqrt(scale.sigma2), cells[0] * sub_blocks)
        length = _edges(taus * math.sqrt(scale.tau2), cells[2] * sub_blocks)
        out = np.zeros((len(places), *cells, bins), np.float32)
        _describe(self._sums, count, places, side, length, _AXIS_LANES, out)
        return out.reshape(len(places), math.prod(cells) * bins)


def _edges(extent: float, count: int) -> Ints:
    """Place the edges of `count` sub-blocks round 0, at least one pixel or frame apart."""
    extent = max(extent, count)
    return np.floor(np.linspace(-extent / 2, extent / 2, count + 1) + 0.5 + 1e-9).astype(np.int64)


@kernel
def _accumulate(pixels: Bytes, sums: Ints, start: int) -> None:
    frames, height, width = pixels.shape
    above = np.empty(width, np.int64)
    for t in range(frames):
        before, now = (start + t) % len(sums), (start + t + 1) % len(sums)
        above.fill(0)
        for y in range(height):
            left = 0
            for x in range(width):
                left += pixels[t, y, x]
                above[x] += left
                sums[now, y + 1, x + 1] = sums[before, y + 1, x + 1] + above[x]


@kernel
def _describe(
    sums: Ints, count: int, places: Ints, side: Ints, length: Ints, axes: Floats, out: Floats
) -> None:
    _, across, down, along, bins = out.shape
    size = (len(side) - 1) // across
    corners = np.empty((len(length), len(side), len(side), 3), np.int32)
    gradients = np.empty((size**3, 3), np.float32)
    votes = np.empty((1, 1, 2 * LANES), np.float32)
    for point in range(len(places)):
        _look_up(sums, count, places[point], side, length, corners)
        for ix in range(across):
            for iy in range(down):
                for it in range(along):
                    _sum_sub_blocks(corners, it * size, iy * size, ix * size, size, gradients)
                    if bins == _POLAR:
                        _vote_polar(gradients, votes)
                    else:
                        _vote_faces(gradients, axes, bins == _FACES, votes)
                    square = 0.0
                    for index in range(bins):
                        square += votes[0, 0, index] ** 2
                    norm = math.sqrt(square) + 0.02 * 255 * size**3
                    for index in range(bins):
                        out[point, ix, iy, it, index] = votes[0, 0, index] / norm


@subkernel
def _look_up(sums: Ints, count: int, place: Ints, side: Ints, length: Ints, corners: Ints) -> None:
    """Read the integrals of the x, y and t faces that start at each corner of a sub-block."""
    ring, height, width = len(sums), sums.shape[1] - 1, sums.shape[2] - 1
    for i in range(len(length)):
        t = clamp(place[0] + length[i], 0, count)
        now, face_t = t % ring, min(t, count - 1) % ring
        after = (face_t + 1) % ring
        for j in range(len(side)):
            y = clamp(place[1] + side[j], 0, height)
            face_y = min(y, height - 1)
            for k in range(len(side)):
                x = clamp(place[2] + side[k], 0, width)
                face_x = min(x, width - 1)
                corners[i, j, k, 0] = sums[now, y, face_x + 1] - sums[now, y, face_x]
                corners[i, j, k, 1] = sums[now, face_y + 1, x] - sums[now, face_y, x]
                corners[i, j, k, 2] = sums[after, y, x] - sums[face_t, y, x]


@subkernel
def _sum_sub_blocks(
    corners: Ints, first: int, top: int, left: int, size: int, gradients: Floats
) -> None:
    """Find the gradients of one cell's sub-blocks, in grey levels."""
    for axis in range(3):
        block = 0
        for t in range(first, first + size):
            for y in range(top, top + size):
                before = 0
                for x in range(left, left + size + 1):
                    late = corners[t + 1, y + 1, x, axis] - corners[t + 1, y, x, axis]
                    now = late - corners[t, y + 1, x, axis] + corners[t, y, x, axis]
                    if x > left:
                        gradients[block, axis] = np.int32(now - before)
                        block += 1
                    before = now


@subkernel
def _vote_faces(gradients: Floats, axes: Floats, signed: bool, votes: Floats) -> None:
    """Share each gradient's length among the icosahedron's faces that it points at."""
    on_x, on_y, on_t = load(axes, (0, 0, 0)), load(axes, (0, 1, 0)), load(axes, (0, 2, 0))
    every = opposed = spread(0)
    for block in range(len(gradients)):
        gx, gy, gt = gradients[block, 0], gradients[block, 1], gradients[block, 2]
        length = np.sqrt(gx * gx + gy * gy + gt * gt)
        if length > 0:
            projection = gx * on_x + gy * on_y + gt * on_t
            shares = larger(larger(projection, 0 - projection) - _NEIGHBOUR_COSINE * length, 0)
            shares = shares * (length / total(shares))
            every += shares
            if signed:
                opposed += if_above(spread(0), projection, shares)
    store(votes, (0, 0, 0), larger(every - opposed, 0))
    store(votes, (0, 0, _FACE_PAIRS), opposed)


@subkernel
def _vote_polar(gradients: Floats, votes: Floats) -> None:
    """Share each gradient's length between two azimuths and two elevations."""
    votes.fill(0)
    for block in range(len(gradients)):
        gx, gy, gt = gradients[block, 0], gradients[block, 1], gradients[block, 2]
        length = math.sqrt(gx * gx + gy * gy + gt * gt)
        if length > 0:
            if gx < 0 or (gx == 0 and gy < 0):
                gx, gy, gt = -gx, -gy, -gt
            azimuth = math.atan2(abs(gx), gy) * _AZIMUTHS / math.pi
            elevation = math.atan2(math.sqrt(gx * gx + gy * gy), gt) * _ELEVATIONS / math.pi - 0.5
            elevation = min(max(elevation, 0.0), _ELEVATIONS - 1.0)
            column, row = int(azimuth), min(int(elevation), _ELEVATIONS - 2)
            for step in range(2):
                share = length * abs(1 - step - (azimuth - column))
                first = (column + step) % _AZIMUTHS * _ELEVATIONS + row
                votes[0, 0, first] += share * (row + 1 - elevation)
                votes[0, 0, first + 1] += share * (elevation - row)
