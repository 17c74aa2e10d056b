"""What taught points know of their actor, and how they vote for where it is.

A point that matches a taught one expects its actor to lie round it as that one's did: scaled by
the ratio of their sizes, and flipped if it was the mirror image that matched (Leibe 2004).
"""

from functools import cached_property

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.runtime.arrays import Floats, Ints, Records

_REACH = 6  # frames on either side, whose points make up the movement round a point
_ROWS = 24  # and the most points on either side that are consulted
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
        """Vote for the whole actor: ``(points, 4)`` working pixels, NaN where it is not known.

        Each point votes through its nearest taught point of the class that `classes` gives it.
        """
        rows = votes.source[np.arange(len(points)), classes]
        return self._cast(self._points["actor"][rows], points, votes, classes)

    def movements(self, points: Records, votes: Votes, classes: Ints) -> Floats:
        """Vote likewise for all that moves in the action, which needs no taught boxes."""
        rows = votes.source[np.arange(len(points)), classes, None]
        # Clips lie end to end, each in order of frame: a point's companions are in the rows by it.
        sides = np.arange(-_ROWS, _ROWS + 1)
        near = (rows + sides).clip(0, len(self._points) - 1)
        later = self._points["frame"][near] - self._points["frame"][rows]
        weight = (near == rows + sides) & (abs(later) <= _REACH) & (later * sides >= 0)
        weight = weight / np.maximum(weight.sum(axis=1, keepdims=True), 1)
        places = np.stack([self._points[axis][near] for axis in "xy"])
        mean = (places * weight).sum(axis=2)
        reach = _SPREADS * np.sqrt(((places - mean[..., None]) ** 2 * weight).sum(axis=2))
        return self._cast(np.vstack([mean - reach, mean + reach]).T, points, votes, classes)

    def _cast(self, boxes: Floats, points: Records, votes: Votes, classes: Ints) -> Floats:
        each = np.arange(len(points))
        rows, mirrored = votes.source[each, classes], votes.mirrored[each, classes]
        taught = self._points[rows]
        offsets = boxes - _corners(taught)
        offsets[mirrored, ::2] = -offsets[mirrored, 2::-2]
        scale = np.where(rows >= 0, np.sqrt(points["sigma2"] / taught["sigma2"]), np.nan)
        return np.asarray(_corners(points) + offsets * scale[:, None])


def _corners(points: Records) -> Floats:
    """Each point as a box of no size."""
    return np.column_stack([points["x"], points["y"]] * 2)
