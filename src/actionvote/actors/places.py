"""What taught points know of their actor, and how they vote for where it is.

A point that matches a taught one expects its actor to lie round it as that one's did: scaled by
the ratio of their sizes, and flipped if it was the mirror image that matched (Leibe 2004).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from actionvote.actors.detections import extents
from actionvote.actors.rectangles import Rectangle
from actionvote.classify.votes import Votes
from actionvote.runtime.arrays import Floats, Ints, Records

_REACH = 6  # frames on either side, whose points make up the movement round a point
_ROWS = 24  # and the most points on either side that are consulted
_SPREADS = 1.8  # an even spread ends this many standard deviations from its mean
_USUAL, _UTMOST = 0.9, 0.99  # quantiles of the size of all that moves in a taught frame
_SLACK, _SCENE_SLACK = 1.0, 1.25
_MOST_ZOOM = 1.5


@dataclass(frozen=True)
class TaughtPlaces:
    """Casts votes for boxes and sizes from a model's ``TAUGHT_POINT`` records."""

    points: Records
    offsets: Ints
    """The first row of each clip, and after them the number of rows."""
    classes: Ints
    """Each clip's."""
    whole_scenes: bool = False
    """Whether the labels were given to whole pictures of a scene, whatever moved in them."""

    def regardless_of_size(self) -> "TaughtPlaces":
        """Give what is left to go by when the user has said that a scene holds several actors."""
        return replace(self, whole_scenes=False)

    def could_be_one(self, box: Rectangle) -> bool:
        """Whether one actor's movement has been so large."""
        return bool((np.subtract(box[2:], box[:2]) <= self._sizes.max(axis=0)).all())

    def sizes(self, points: Records, votes: Votes, classes: Ints) -> Floats:
        """Vote for the most that one body's points spread in a frame: ``(points, 2)``."""
        taught = self.points["sigma2"][votes.source[np.arange(len(points)), classes]]
        zoom = np.minimum(np.sqrt(points["sigma2"] / taught), _MOST_ZOOM)[:, None]
        return np.asarray(self._sizes[classes] * (1 if self.whole_scenes else zoom))

    @cached_property
    def _sizes(self) -> Floats:
        clip = np.repeat(np.arange(len(self.classes)), np.diff(self.offsets))
        firsts = np.flatnonzero(
            np.diff(self.points["frame"], prepend=-1) | np.diff(clip, prepend=-1)
        )
        boxes, classes = extents(self.points, firsts), self.classes[clip[firsts]]
        found, sizes = boxes[:, 2:] - boxes[:, :2], np.zeros((self.classes.max() + 1, 2))
        for number in np.unique(classes):
            sizes[number] = _SLACK * np.quantile(found[classes == number], _USUAL, axis=0)
        if self.whole_scenes and len(found):
            sizes[:] = _SCENE_SLACK * np.quantile(found, _UTMOST, axis=0)
        return sizes

    @cached_property
    def has_actors(self) -> bool:
        """Whether any taught point came with its actor's box."""
        return bool(np.isfinite(self.points["actor"][:, 0]).any())

    def actors(self, points: Records, votes: Votes, classes: Ints) -> Floats:
        """Vote for the whole actor: ``(points, 4)`` working pixels, NaN where it is not known.

        Each point votes through its nearest taught point of the class that `classes` gives it.
        """
        rows = votes.source[np.arange(len(points)), classes]
        return self._cast(self.points["actor"][rows], points, votes, classes)

    def movements(self, points: Records, votes: Votes, classes: Ints) -> Floats:
        """Vote likewise for all that moves in the action, which needs no taught boxes."""
        rows = votes.source[np.arange(len(points)), classes, None]
        # Clips lie end to end, each in order of frame: a point's companions are in the rows by it.
        sides = np.arange(-_ROWS, _ROWS + 1)
        near = (rows + sides).clip(0, len(self.points) - 1)
        later = self.points["frame"][near] - self.points["frame"][rows]
        weight = (near == rows + sides) & (abs(later) <= _REACH) & (later * sides >= 0)
        weight = weight / np.maximum(weight.sum(axis=1, keepdims=True), 1)
        places = np.stack([self.points[axis][near] for axis in "xy"])
        mean = (places * weight).sum(axis=2)
        reach = _SPREADS * np.sqrt(((places - mean[..., None]) ** 2 * weight).sum(axis=2))
        return self._cast(np.vstack([mean - reach, mean + reach]).T, points, votes, classes)

    def _cast(self, boxes: Floats, points: Records, votes: Votes, classes: Ints) -> Floats:
        each = np.arange(len(points))
        rows, mirrored = votes.source[each, classes], votes.mirrored[each, classes]
        taught = self.points[rows]
        offsets = boxes - _corners(taught)
        offsets[mirrored, ::2] = -offsets[mirrored, 2::-2]
        scale = np.where(rows >= 0, np.sqrt(points["sigma2"] / taught["sigma2"]), np.nan)
        return np.asarray(_corners(points) + offsets * scale[:, None])


def _corners(points: Records) -> Floats:
    """Each point as a box of no size."""
    return np.column_stack([points["x"], points["y"]] * 2)
