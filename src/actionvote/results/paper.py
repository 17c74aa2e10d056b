"""The paper's box rule (its section 4.4).

For each frame, take the points that support the action in the 7 working frames centred on it.
Their mean is the centre. The window's left edge is the mean x of the points left of the centre,
and likewise for the other three. The box is that window enlarged twofold about the centre, and cut
off at the picture's edge. A frame whose points do not lie on all four sides of their centre has
no box.
"""

import numpy as np

from actionvote.results.types import FrameBox
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.video.frames import RATE, Geometry

REACH = 3
"""Working frames on each side of the one that is boxed."""
ENLARGEMENT = 2.0


def paper_boxes(points: Records, shown: Records, geometry: Geometry) -> tuple[FrameBox, ...]:
    """Box the action in every source frame where the rule gives a box.

    Parameters
    ----------
    points
        The `POINT` records that support the action, in working frames and pixels.
    shown
        The `SOURCE_FRAME` records to box. Each takes the box of the nearest working frame.
    """
    frames, corners, centres = paper_corners(points)
    if len(frames) == 0:
        return ()
    boxes = geometry.to_source(corners.clip(0, [geometry.width, geometry.height] * 2))
    centres = geometry.to_source(centres)

    nearest = np.floor(shown["time"] * RATE + 0.5)
    rows = np.searchsorted(frames, nearest).clip(max=len(frames) - 1)
    boxed = (frames[rows] == nearest) & (boxes[rows, :2] < boxes[rows, 2:]).all(axis=1)
    return tuple(
        FrameBox(frame, time, tuple(boxes[row].tolist()), tuple(centres[row].tolist()))
        for (frame, time), row in zip(shown[boxed].tolist(), rows[boxed], strict=True)
    )


def paper_corners(points: Records) -> tuple[Ints, Floats, Floats]:
    """Return the working frames that have a box, with its uncut corners and its centre."""
    near = (points["frame"][:, None] + np.arange(-REACH, REACH + 1)).ravel()
    frames, slots = np.unique(near, return_inverse=True)
    (x, left, right), (y, top, bottom) = (
        _extent(slots, np.repeat(points[axis].astype(np.float64), 2 * REACH + 1)) for axis in "xy"
    )
    corners = np.column_stack([left, top, right, bottom])
    boxed = np.isfinite(corners).all(axis=1)
    return frames[boxed], corners[boxed], np.column_stack([x, y])[boxed]


def _extent(slots: Ints, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Find each slot's centre and both edges along one axis. An empty side's edge is NaN."""
    centre = np.bincount(slots, values) / np.bincount(slots)
    offsets = values - centre[slots]
    with np.errstate(invalid="ignore"):
        low, high = (
            np.bincount(slots, offsets * side) / np.bincount(slots, side)
            for side in (offsets < 0, offsets > 0)
        )
    return centre, centre + ENLARGEMENT * low, centre + ENLARGEMENT * high
