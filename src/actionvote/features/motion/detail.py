"""Looking closer at what is small.

An actor a tenth as tall as the picture is a dozen working pixels: too few for flow, and a waving
hand does not show at all. So where the source has more pixels, change is also looked for in those,
and whatever is small is measured there. What is large is measured as if there were no detail.
"""

import numpy as np

from actionvote.features.motion.change import MOST_AREAS, Change, find_steady_change
from actionvote.features.motion.pairs import Pair
from actionvote.runtime.arrays import Array, Ints, Mask

_LARGE = 36  # working pixels, for the longer side of an area with its margin
_BUSY = 0.25  # of the picture: beside so much movement, small areas would get no points
_NEGLIGIBLE = 0.02  # of the largest area


def choose_areas(change: Change, pair: Pair) -> list[tuple[Change, Ints]]:
    """Give each changed area's box, with the change at the resolution that suits it."""
    boxes = change.areas()
    large = boxes[(boxes[:, 2:] - boxes[:, :2]).max(axis=1, initial=0) >= _LARGE]
    before, after = pair.before.detail, pair.after.detail
    if before is None or after is None or change.camera.any():
        return [(change, box) for box in boxes]
    if _sizes(large).sum() > _BUSY * change.before.size:
        return [(change, box) for box in boxes]
    closer = find_steady_change(before, after)
    found = closer.areas()
    placed = found * (len(change.before) / len(before))
    notable = _sizes(placed) > _NEGLIGIBLE * _sizes(large).max(initial=0)
    small = notable & ~_holds(large, placed).any(axis=0)
    # Noise is stronger in detail, and may hide there what the working frame shows.
    unseen = boxes[~_holds(boxes, placed[small]).any(axis=1) | _holds(large, boxes).any(axis=0)]
    chosen = [(change, box) for box in unseen] + [(closer, box) for box in found[small]]
    return chosen[:MOST_AREAS]


def _sizes(boxes: Array) -> Array:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))


def _holds(outer: Array, inner: Array) -> Mask:
    """Mark ``(outer, inner)`` where one box holds the middle of the other."""
    middles = (inner[:, :2] + inner[:, 2:]) / 2
    return np.asarray(((outer[:, None, :2] <= middles) & (middles <= outer[:, None, 2:])).all(2))
