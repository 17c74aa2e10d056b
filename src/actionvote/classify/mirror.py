"""Which classes must not be mirrored, because the mirror image of one is the other.

Mirroring doubles what a clip teaches: walking left also teaches walking right. But the mirror
image of "swipe left" is "swipe right", and storing it would make the two one class. Such a pair
shows itself in the data: one class's mirror image is about as near to the other as that class's
own clips are to each other, and nearer than it is without mirroring.
"""

import re
from collections.abc import Sequence

import numpy as np

from actionvote.runtime.arrays import Bytes, Floats, Ints, Mask
from actionvote.search.index import Metric, build_index

_QUERIES, _STORED = 96, 1500  # points sampled from each class
_AS_NEAR = 1.1  # against the distance between a class's own clips
_NEARER = 0.93  # against the distance without mirroring
# The same, where single clips leave nothing else to compare with, by the number of classes. With
# more, the projection knows more of movement, and more look-alikes have the chance to pass.
_FAR_NEARER = (2, 4, 10), (0.655, 0.6, 0.46)


def directed_classes(
    names: Sequence[str], plain: Bytes, flipped: Bytes, classes: Ints, clip: Ints, metric: Metric
) -> Mask:
    """Mark the classes whose direction is their meaning.

    Parameters
    ----------
    names
        The classes. Two that differ only by the words "left" and "right" are a pair.
    plain, flipped
        The taught points' vectors, and those of their mirror images.
    classes, clip
        The class and the clip of each point.
    """
    members = [np.flatnonzero(classes == number) for number in range(len(names))]
    present = np.flatnonzero([len(rows) for rows in members])
    members = [members[number] for number in present]
    asked = [_spread(rows, _QUERIES) for rows in members]
    queries = np.concatenate([vectors[rows] for vectors in (plain, flipped) for rows in asked])
    sizes = np.array([len(rows) for rows in asked] * 2)
    starts = np.cumsum(sizes) - sizes
    table = np.column_stack(
        [np.add.reduceat(_nearest(plain, rows, queries, metric), starts) for rows in members]
    )
    direct, crossed = np.split(table / sizes[:, None], 2)
    direct, crossed = direct + direct.T, crossed + crossed.T
    within = np.array([_between_clips(plain, rows, clip, metric) for rows in members])
    within = 2 * np.fmax(within[:, None], within)
    limit = np.where(
        np.isnan(within), np.interp(len(members), *_FAR_NEARER) * direct, _AS_NEAR * within
    )
    paired = (crossed < limit) & (crossed < _NEARER * direct)

    directed = _named_as_pairs(names)
    directed[present] |= paired.any(axis=1)
    return directed


def _named_as_pairs(names: Sequence[str]) -> Mask:
    lower = [name.lower() for name in names]
    other = {"left": "right", "right": "left"}
    swapped = [re.sub("left|right", lambda word: other[word[0]], name) for name in lower]
    return np.array([a != b and b in lower for a, b in zip(lower, swapped, strict=True)])


def _between_clips(vectors: Bytes, rows: Ints, clip: Ints, metric: Metric) -> float:
    """The mean distance from half of a class's clips to the other half; NaN with one clip."""
    odd = np.unique(clip[rows], return_inverse=True)[1] % 2 == 1
    if not odd.any():
        return np.nan
    return float(
        _nearest(vectors, rows[~odd], vectors[_spread(rows[odd], _QUERIES)], metric).mean()
    )


def _nearest(vectors: Bytes, rows: Ints, queries: Bytes, metric: Metric) -> Floats:
    """Each query's squared distance to a sample of the given rows."""
    index = build_index(vectors[_spread(rows, _STORED)], metric=metric, kind="exact")
    distances = index.search(queries, 1)[1][:, 0].astype(np.float64)
    return distances if metric == "l2" else distances**2


def _spread(rows: Ints, most: int) -> Ints:
    return rows.take(np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.intp))
