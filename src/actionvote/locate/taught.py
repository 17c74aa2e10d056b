"""What taught points know of their actor, and how they vote for where it is.

A point that matches a taught one expects its actor to lie round it as that one's did: scaled by
the ratio of their sizes, and flipped if it was the mirror image that matched (Leibe 2004).
"""

from functools import cached_property

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.runtime.arrays import Floats, Ints, Records

_REACH = 6  # frames on either side, whose points make up the movement round a point
_SPREADS = 1.8  # an even spread ends this many standard deviations from its mean


class TaughtPlaces:
    """Casts votes for boxes from a model's ``TAUGHT_POINT`` records."""

    def __init__(self, points: Records) -> None:
        self._points = points

    @cached_property
    def has_actors(self) -> bool:
        """Whether any taught point came with its actor's box."""
        return bool(np.isfinite(self._points["actor"][:, 0]).any())

    def actors(self, points: Records, votes: Votes, classes: Ints) -> Floats:
        """Vote for the whole actor: ``(points, 4)`` working pixels, NaN where it is not known."""
        return self._cast(self._points["actor"], points, votes, classes)

    def movements(self, points: Records, votes: Votes, classes: Ints) -> Floats:
        """Vote likewise for all that moves in the action, which needs no taught boxes."""
        return self._cast(self._movements, points, votes, classes)

    def _cast(self, boxes: Floats, points: Records, votes: Votes, classes: Ints) -> Floats:
        each = np.arange(len(points))
        rows, mirrored = votes.source[each, classes], votes.mirrored[each, classes]
        taught = self._points[rows]
        offsets = boxes[rows] - _corners(taught)
        offsets[mirrored, ::2] = -offsets[mirrored, 2::-2]
        scale = np.where(rows >= 0, np.sqrt(points["sigma2"] / taught["sigma2"]), np.nan)
        return np.asarray(_corners(points) + offsets * scale[:, None])

    @cached_property
    def _movements(self) -> Floats:
        """For each taught point, the box of its clip's points at about that time."""
        # Clips lie end to end, so time is made to leap forward wherever it turns back.
        steps = np.diff(self._points["frame"], prepend=0)
        clock = np.cumsum(np.where(steps < 0, _REACH + 1, steps))
        first, stop = np.searchsorted(clock, (clock - _REACH, clock + _REACH + 1))
        places = _corners(self._points)[:, :2].astype(np.float64)
        sums = np.pad(np.hstack([places, places**2]).cumsum(axis=0), ((1, 0), (0, 0)))
        mean, square = np.hsplit((sums[stop] - sums[first]) / (stop - first)[:, None], 2)
        reach = _SPREADS * np.sqrt(np.maximum(square - mean**2, 0))
        return np.hstack([mean - reach, mean + reach], dtype=np.float32)


def _corners(points: Records) -> Floats:
    """Each point as a box of no size."""
    return np.column_stack([points["x"], points["y"]] * 2)
