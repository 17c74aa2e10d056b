"""One track in one frame: the unit that is dealt out to actors."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import dist, inf

import numpy as np

from actionvote.actors.rectangles import Rectangle, gap, longest, overlap, shifted, union
from actionvote.actors.tracks import COAST
from actionvote.features.points import BLOB, STEP
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.video.frames import Geometry

EDGE = 4
"""Working pixels. A box that comes so near to the picture's edge touches it."""

_POOLED = 6  # frames on either side, whose movement describes a point
_CLOSE = 0.3  # of the longest side: closer blobs are described as one actor
_ALIKE = 0.25  # IoU of one box with the next
_FAINT = 0.08  # of the largest recent area
_FADING = 0.985  # a frame, for that area
_FORGOTTEN = 250  # frames


@dataclass(slots=True)
class Detection:
    """What moves of one track, or of one body, in one working frame."""

    frame: int
    box: Rectangle
    flow: Sequence[float]
    area: float
    track: int
    blobs: list[int]
    """The rows of the blobs that it is made of."""
    steady: bool = True
    """False for a flicker, a glint, or a first sight that nothing has borne out."""
    room: float = inf
    """How far off the nearest other actor keeps. Under 1, the votes speak of both."""

    def absorb(self, other: "Detection") -> None:
        """Take in another part of the same body."""
        share = other.area / (self.area + other.area)
        self.flow = [a + share * (b - a) for a, b in zip(self.flow, other.flow, strict=True)]
        self.box, self.area = union(self.box, other.box), self.area + other.area
        self.blobs = self.blobs + other.blobs

    def room_to(self, other: "Detection") -> float:
        closest = gap(self.box, other.box) - _POOLED * dist(self.flow, other.flow)
        return closest / (_CLOSE * max(longest(self.box), longest(other.box), 1))


def blobs_of_points(points: Records) -> Records:
    """Make one blob of each frame's points, for features that come with none."""
    frames, firsts, counts = np.unique(points["frame"], return_index=True, return_counts=True)
    blobs = np.zeros(len(frames), BLOB)
    blobs["frame"], blobs["area"], blobs["box"] = frames, counts, extents(points, firsts)
    return blobs


def extents(points: Records, firsts: Ints) -> Floats:
    """Return the box round each run of points, which begin at the rows `firsts`."""
    places = np.column_stack([points["x"], points["y"]])
    return np.hstack([end.reduceat(places, firsts) for end in (np.minimum, np.maximum)])


class FlickerFilter:
    """Tells steady movement from noise, glints and the edges of shadows.

    Those leap about from frame to frame, or are tiny beside what the same track has just shown.
    """

    def __init__(self) -> None:
        self._pasts: dict[int, tuple[Detection, float]] = {}

    def is_steady(self, now: Detection) -> bool:
        """Judge a detection. It also bears out the one before it, if that is in the same step."""
        if now.track not in self._pasts:
            since = now.frame - _FORGOTTEN
            self._pasts = {t: past for t, past in self._pasts.items() if past[0].frame > since}
            self._pasts[now.track] = now, now.area
            return False
        last, peak = self._pasts[now.track]
        ahead = now.frame - last.frame
        peak *= _FADING**ahead
        if now.area < _FAINT * peak:
            return False
        # A single outsize blob, as at a cut, must not make all that comes after it look faint.
        self._pasts[now.track] = now, max(peak, min(now.area, last.area))
        carried = shifted(last.box, now.flow[0] * ahead, now.flow[1] * ahead)
        alike = max(overlap(last.box, now.box), overlap(carried, now.box))
        steady = ahead <= COAST and alike > _ALIKE
        last.steady |= steady and last.frame // STEP == now.frame // STEP
        return steady


def touches_edge(box: Rectangle, geometry: Geometry) -> bool:
    return min(box[0], box[1], geometry.width - box[2], geometry.height - box[3]) < EDGE


def has_left(boxes: Sequence[Rectangle], geometry: Geometry) -> bool:
    """Whether an actor's last boxes show it passing out over an edge of the picture.

    Given its first ones in reverse, they tell whether it came in over one.
    """
    first, last = boxes[0], boxes[-1]
    for axis, size in enumerate((geometry.width, geometry.height)):
        usual = max(box[2 + axis] - box[axis] for box in boxes)
        if last[2 + axis] - last[axis] > 0.6 * usual:
            continue
        # The trailing edge has followed the leading one out.
        if last[axis] < EDGE and first[2 + axis] - last[2 + axis] > usual / 2:
            return True
        if last[2 + axis] > size - EDGE and last[axis] - first[axis] > usual / 2:
            return True
    return False
