"""Build an index over byte vectors, or take back a saved one."""

from collections.abc import Mapping
from typing import get_args

import numpy as np

from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array, Bytes
from actionvote.search.exact import ExactIndex
from actionvote.search.forest import ForestIndex
from actionvote.search.interface import Index, Metric, saved_array
from actionvote.search.inverted import InvertedIndex
from actionvote.search.kinds import IndexKind

__all__ = ["Index", "Metric", "build_index", "restore_index"]

MAX_DIMENSION = 8192
"""Keeps every sum of squares within 32 bits."""

# Below either, the exact scan costs little beside extracting the descriptors.
_LARGE_COUNT = 16_000
_LARGE_BYTES = 4_000_000


def build_index(
    vectors: Bytes, *, metric: Metric, kind: IndexKind = "auto", seed: int = 0
) -> Index:
    """Prepare vectors for nearest-neighbour search.

    Parameters
    ----------
    vectors
        Bytes, ``(vectors, dimension)``, of which the index keeps a copy. For ``"auto"`` to tune
        itself well, keep those of one clip together.
    metric
        ``"l1"``, or ``"l2"``, whose distances come squared.
    kind
        ``"exact"`` compares with every vector. ``"kdforest"`` is the paper's approximate search.
        ``"auto"`` is exact for small sets, and uses inverted lists where they are faster.
    seed
        The same vectors and seed give the same index.

    Examples
    --------
    >>> stored = np.array([[0, 0], [10, 0], [0, 3]], np.uint8)
    >>> rows, distances = build_index(stored, metric="l1").search(np.uint8([[1, 2]]), 2)
    >>> rows.tolist(), distances.tolist()
    ([[2, 0]], [[2, 3]])
    """
    for name, value, choices in (("metric", metric, Metric), ("index", kind, IndexKind)):
        if value not in get_args(choices):
            raise UsageError(f"expected {name} {' or '.join(get_args(choices))}, got {value!r}")
    if vectors.dtype != np.uint8 or vectors.ndim != 2 or not 0 < vectors.shape[1] <= MAX_DIMENSION:
        raise UsageError(
            f"expected vectors as bytes of shape (n, 1 to {MAX_DIMENSION}), "
            f"got {vectors.dtype} of shape {vectors.shape}"
        )
    if kind == "kdforest":
        return ForestIndex.build(vectors, metric, seed=seed)
    if kind == "auto" and len(vectors) >= _LARGE_COUNT and vectors.nbytes >= _LARGE_BYTES:
        inverted = InvertedIndex.build(vectors, metric, seed=seed)
        if inverted.saves_work:
            return inverted
    return ExactIndex.build(vectors, metric)


def restore_index(state: Mapping[str, Array]) -> Index:
    """Take back the result of `Index.state`, without copying: it may be read-only memory maps.

    Raises
    ------
    ValueError
        If an array is missing, or the arrays do not fit together.
    """
    kinds = {kind.code: kind for kind in (ExactIndex, ForestIndex, InvertedIndex)}
    code = saved_array(state, "kind", np.int64, 1).item()
    if code not in kinds:
        raise ValueError(f"unknown kind of index: {code}")
    return kinds[code].restore(state)
