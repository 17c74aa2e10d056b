"""The short vectors in which the index holds ``motion`` descriptors.

A model's projection is fitted to its clips. An index grows file by file and serves any example, so
its own is fixed: as JPEG does with pixels, it keeps the histograms' lowest frequencies, along time,
rows and columns and round the circle of directions. A mirror only changes the signs of those.
"""

from functools import reduce

import numpy as np

from actionvote.features.motion import layout
from actionvote.runtime.arrays import Array, Bytes, Floats

COMPONENTS = 184
"""Of the histograms, the most telling first. The point's place on its actor follows them."""
PLACES = layout.PLACE_VALUES - 2  # A descriptor has two of them with both signs.
DIMENSION = COMPONENTS + PLACES

# About how much each frequency lowers the logarithm of a component's variance.
_CELL_COSTS = 0, 0.7, 0.9
_HARMONIC_COSTS = (  # a row for each channel
    (0, 1.3, 1.7, 3.2, 3.4),
    (0.3, 0.6, 1.3, 2.2, 2.8),
    (0.4, 1.6, 3, 3.9, 4),
    (0.4, 1.6, 3, 3.9, 4),
    (0.2, 2.4, 2.1, 4, 3.1),
)
_HARMONICS = np.array([0, 1, 1, 2, 2, 3, 3, 4])
_SINES = np.array([0, 0, 1, 0, 1, 0, 1, 0])
_WEIGHT = 1024  # Whole weights keep float32 sums exact, so no BLAS changes a result.


def _basis() -> Floats:
    cells = np.cos(np.outer(np.arange(layout.SIDE), np.arange(layout.SIDE) + 0.5) * np.pi / 3)
    angles = np.outer(_HARMONICS, np.arange(layout.DIRECTIONS)) * 2 * np.pi / layout.DIRECTIONS
    circle = np.cos(angles - _SINES[:, None] * np.pi / 2)
    waves = reduce(np.kron, [cells, cells, cells, np.eye(layout.CHANNELS), circle])
    costs = np.add.outer(sum(np.ix_(*[_CELL_COSTS] * 3)), np.take(_HARMONIC_COSTS, _HARMONICS, 1))
    kept = np.argsort(np.round(costs, 3).ravel(), kind="stable")[:COMPONENTS]
    basis = np.zeros((DIMENSION, layout.VALUES))
    basis[:COMPONENTS, : layout.HISTOGRAM_VALUES] = waves[kept]
    places = basis[COMPONENTS:, layout.HISTOGRAM_VALUES :]
    places[0, :2] = places[1, 2:4] = 1, -1
    places[2:, 4:] = np.eye(PLACES - 2)
    return np.asarray(np.rint(basis.T / np.linalg.norm(basis, axis=1) * _WEIGHT), np.float32)


_BASIS = _basis()
MIRROR = np.sign((_BASIS * _BASIS[layout.MIRROR]).sum(axis=0))
"""``vectors * MIRROR`` describes the left-right mirror image."""

_BITS = 3  # for a component; a place has a byte
_REACH = 2.35  # standard deviations: the best for eight even levels and a normal distribution
_HEADER = 2 * DIMENSION * np.dtype(np.float16).itemsize
_LEVELS = np.array([2**_BITS] * COMPONENTS + [256] * PLACES, np.float32)
POINT_BYTES = COMPONENTS * _BITS // 8 + PLACES


def shorten(descriptors: Bytes) -> Floats:
    """Map ``(points, VALUES)`` descriptors to ``(points, DIMENSION)`` vectors."""
    return np.asarray(descriptors.astype(np.float32) @ _BASIS / np.float32(_WEIGHT))


def pack(vectors: Floats) -> bytes:
    """Round one or more vectors to `POINT_BYTES` each, on scales that suit them."""
    mean, reach = vectors.mean(axis=0), _REACH * vectors.std(axis=0)
    reach[COMPONENTS:] = abs(vectors - mean)[:, COMPONENTS:].max(axis=0)
    scales = np.array([mean - reach, np.maximum(2 * reach / _LEVELS, 1e-3)], np.float16)
    codes = ((vectors - scales[0]) / scales[1]).clip(0, _LEVELS - 1).astype(np.uint8)
    planes = [np.packbits(codes[:, :COMPONENTS] & 1 << bit, axis=1) for bit in range(_BITS)]
    return scales.tobytes() + np.hstack([*planes, codes[:, COMPONENTS:]]).tobytes()


def unpack(packed: bytes, rows: slice | Array = slice(None)) -> Floats:
    """Give some of the vectors back."""
    low, width = np.frombuffer(packed[:_HEADER], np.float16).astype(np.float32).reshape(2, -1)
    points = np.frombuffer(packed, np.uint8, offset=_HEADER).reshape(-1, POINT_BYTES)[rows]
    planes = np.unpackbits(points[:, :-PLACES], axis=1).reshape(len(points), _BITS, COMPONENTS)
    components = sum(planes[:, bit] * np.uint8(1 << bit) for bit in range(_BITS))
    codes = np.hstack([components, points[:, -PLACES:]])
    return np.asarray(low + (codes + np.float32(0.5)) * width)
