"""Looking closer at what is small.

An actor a tenth as tall as the picture is a dozen working pixels: too few for flow, and a waving
hand does not show at all. So where the source has more pixels, change is also looked for in those,
and whatever is small is measured there. What is large is measured as if there were no detail.
"""

import numpy as np

from actionvote.features.motion.change import MOST_AREAS, Change, find_change
from actionvote.features.motion.pairs import Pair
from actionvote.runtime.arrays import Array, Ints, Mask

_LARGE = 36  # working pixels, for the longer side of an area with its margin
_BUSY = 0.25  # of the picture: beside so much movement, small areas would get no points
_NEGLIGIBLE = 0.02  # of the largest area


def choose_areas(change: Change, pair: Pair) -> list[tuple[Change, Ints]]:
    """Give each changed area's box, with the change at the resolution that suits it."""
    boxes, before, after = change.areas(), pair.before.detail, pair.after.detail
    if before is None or after is None:
        return [(change, box) for box in boxes]
    large = boxes[_is_large(boxes)]
    # Undoing a camera's motion twice is dear, and films would pay it for their background's sake.
    if _sizes(large).sum() > (0 if change.camera.any() else _BUSY * change.before.size):
        return [(change, box) for box in boxes]
    zoom = len(before) / len(change.before)
    closer = find_change(before, after, zoom=zoom)
    found = closer.areas()
    placed = found / zoom
    notable = _sizes(placed) > _NEGLIGIBLE * _sizes(large).max(initial=0)
    # What is large only in detail is too faint to be an actor.
    small = notable & ~_is_large(placed) & ~_holds(large, placed).any(axis=0)
    # Noise is stronger in detail, and may hide there what the working frame shows.
    unseen = boxes[~_holds(boxes, placed[small]).any(axis=1) | _holds(large, boxes).any(axis=0)]
    chosen = [(change, box) for box in unseen] + [(closer, box) for box in found[small]]
    return chosen[:MOST_AREAS]


def _is_large(boxes: Array) -> Mask:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).max(axis=1, initial=0) >= _LARGE)


def _sizes(boxes: Array) -> Array:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))


def _holds(outer: Array, inner: Array) -> Mask:
    """Mark ``(outer, inner)`` where one box holds the middle of the other."""
    middles = (inner[:, :2] + inner[:, 2:]) / 2
    return np.asarray(((outer[:, None, :2] <= middles) & (middles <= outer[:, None, 2:])).all(2))
