"""Smooth boxes for one actor, from its blobs and from the votes of its points.

What moves is only a part of an actor, and another part in each step. So each edge is taken from
the steps round it, after allowing for the actor's travel, and leans outwards. Where the taught
clips had actor boxes, the points vote for the whole actor, still parts included, and a blob's edge
only refines a voted edge that it agrees with. Harris3D points have no blobs, and without taught
boxes they follow the paper's rule.
"""

from collections.abc import Sequence

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.features.motion.layout import STEP
from actionvote.locate.moments import Moment
from actionvote.locate.paper import paper_corners
from actionvote.locate.results import FrameBox
from actionvote.locate.taught import TaughtPlaces
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.video.frames import RATE, Geometry

CONTEXT = 14
"""A box depends on about this many moments on either side."""

_TRAVEL_REACH = 6  # moments on either side
_EDGE_REACH = 5
_OUTWARD = 0.75  # the quantile of an edge over those moments
_VOTE_REACH = 8  # points on either side
_AGREEING = 0.12  # of the box's longer side


def steady_boxes(
    moments: Sequence[Moment], points: Records, votes: Votes, winner: int, taught: TaughtPlaces
) -> Floats:
    """Box one actor in each of its `moments`, whose `points` and `votes` these are.

    Returns
    -------
    ndarray
        ``(moments, 4)`` in working pixels.
    """
    frames = np.array([moment.frame for moment in moments])
    seen = np.array([moment.box for moment in moments])
    supporters, has_blobs = votes.supporters(winner), moments[0].area > 0
    if taught.has_actors:
        voted = taught.actors(points, votes, np.full(len(points), winner))
        if (known := supporters & np.isfinite(voted[:, 0])).any():
            whole = _whole_actor(
                frames, _course(frames, seen), points["frame"][known], voted[known]
            )
            if not has_blobs:
                return whole
            apart = _smoothed(frames, seen, _OUTWARD) - whole
            size = (whole[:, 2:] - whole[:, :2]).max(axis=1, keepdims=True)
            agreement = np.maximum(1 - (apart / (_AGREEING * size + 1)) ** 2, 0)
            return np.asarray(whole + apart * agreement * 0.7)
    if not has_blobs:
        boxed, corners, _ = paper_corners(points[supporters])
        if len(boxed):
            return _between(frames, boxed, corners)
    return _smoothed(frames, seen, _OUTWARD)


def frame_boxes(
    frames: Floats | Ints, boxes: Floats, shown: Records, geometry: Geometry
) -> tuple[FrameBox, ...]:
    """Box every `shown` source frame, from the working `boxes` of some working `frames`."""
    corners = in_source(_between(shown["time"] * RATE, frames, boxes), geometry)
    centres = (corners[:, :2] + corners[:, 2:]) / 2
    return tuple(
        FrameBox(frame, time, tuple(box), tuple(centre))
        for (frame, time), box, centre in zip(
            shown.tolist(), corners.tolist(), centres.tolist(), strict=True
        )
    )


def in_source(boxes: Floats, geometry: Geometry) -> Floats:
    """Bring ``(..., 4)`` working boxes to source pixels: inside the picture, and never empty."""
    size = np.array([geometry.width, geometry.height])
    low = boxes[..., :2].clip(0, size - 1)
    corners = np.concatenate([low, boxes[..., 2:].clip(low + 1, size)], axis=-1)
    return np.round(geometry.to_source(corners), 2)


def _whole_actor(frames: Ints, course: Floats, when: Ints, voted: Floats) -> Floats:
    """Take the median of the boxes that were voted for at about each frame."""
    middles = np.searchsorted(when, frames - 0.5) + np.searchsorted(when, frames + 0.5)
    near = _around(middles // 2, _VOTE_REACH, len(when))
    offsets = voted - _between(when, frames, course)
    return _smoothed(frames, course + np.median(offsets[near], axis=1), 0.5)


def _smoothed(frames: Ints, boxes: Floats, outward: float) -> Floats:
    course, each = _course(frames, boxes), np.arange(len(frames))
    near = np.sort((boxes - course)[_around(each, _EDGE_REACH, len(each))], axis=1)
    rank = round(outward * 2 * _EDGE_REACH)
    edges = np.hstack([near[:, -1 - rank, :2], near[:, rank, 2:]])
    return np.asarray(course + edges[_around(each, 1, len(each))].mean(axis=1))


def _course(frames: Ints, boxes: Floats) -> Floats:
    """Fit a line to the centres round each frame. Return its place there, as a box of no size."""
    near = _around(np.arange(len(frames)), _TRAVEL_REACH, len(frames))
    ahead = frames[near] - frames[:, None]
    weight = np.maximum(1 - (ahead / (STEP * (_TRAVEL_REACH + 1))) ** 2, 0)
    weight /= weight.sum(axis=1, keepdims=True)
    mean = (weight * ahead).sum(axis=1, keepdims=True)
    variance = (weight * (ahead - mean) ** 2).sum(axis=1, keepdims=True) + 1e-6
    weight *= 1 - mean * (ahead - mean) / variance
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    return np.tile((weight[..., None] * centres[near]).sum(axis=1), 2)


def _around(rows: Ints, reach: int, count: int) -> Ints:
    """The rows within `reach` of each, reflected at the ends: ``(rows, 2 * reach + 1)``."""
    near = (rows[:, None] + np.arange(-reach, reach + 1)) % (2 * count)
    return np.asarray(np.minimum(near, 2 * count - 1 - near))


def _between(wanted: Floats | Ints, frames: Floats | Ints, boxes: Floats) -> Floats:
    """Interpolate boxes in time, holding the first and the last."""
    return np.column_stack([np.interp(wanted, frames, edge) for edge in boxes.T])
