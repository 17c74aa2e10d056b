"""Smooth boxes for one actor, from its blobs and from the votes of its points.

What moves is only a part of an actor, and another part in each frame. So each edge is taken from
the frames round it, after allowing for the actor's travel, and leans outwards. Where the taught
clips had actor boxes, the points vote for the whole actor, still parts included, and a blob's edge
only refines a voted edge that it agrees with. Harris3D points have no blobs, and without taught
boxes they follow the paper's rule.
"""

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.classify.voted import votes_of
from actionvote.features.points import STEP
from actionvote.model.model import Model
from actionvote.results.paper import paper_corners
from actionvote.results.types import VOTER, FrameBox
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.video.frames import RATE, Geometry

_TRAVEL_FRAMES = 14  # on either side
_TRAVEL_REACH = 6  # blobs on either side
_EDGE_REACH = 5
_OUTWARD = 0.75  # the quantile of an edge over those blobs
_VOTE_REACH = 8  # points on either side
_AGREEING = 0.12  # of the box's longer side


def actor_boxes(seen: Observations, winner: int | None, model: Model) -> tuple[Ints, Floats]:
    """Box an actor who does the class `winner`, or with ``None`` one who holds still.

    Returns
    -------
    frames, boxes
        One or more working frames, and ``(frames, 4)`` in working pixels.
    """
    points, blobs = seen.points, seen.snippet.features.blobs
    if winner is None or len(blobs) == 0:
        return seen.steps["frame"] + STEP // 2, seen.steps["box"].astype(np.float64)
    frames, moving = blobs["frame"].astype(np.int64), blobs["box"].astype(np.float64)
    votes, dense = votes_of(points), model.settings.features.family.dense
    supporters = votes.supporters(winner) & (points["room"] > -np.inf)
    if model.places.has_actors:
        voted = model.places.actors(points, votes, np.full(len(points), winner))
        if (known := supporters & np.isfinite(voted[:, 0])).any():
            whole = _whole_actor(
                frames, _course(frames, moving), points["frame"][known], voted[known]
            )
            if not dense:
                return frames, whole
            apart = _smoothed(frames, moving, _OUTWARD) - whole
            size = (whole[:, 2:] - whole[:, :2]).max(axis=1, keepdims=True)
            agreement = np.maximum(1 - (apart / (_AGREEING * size + 1)) ** 2, 0)
            return frames, whole + apart * agreement * 0.7
    if not dense:
        boxed, corners, _ = paper_corners(points[supporters])
        if len(boxed):
            return frames, _between(frames, boxed, corners)
    # Where the boxes jump, the line through them overshoots all that ever moved.
    low, high = np.tile(moving[:, :2].min(axis=0), 2), np.tile(moving[:, 2:].max(axis=0), 2)
    return frames, _smoothed(frames, moving, _OUTWARD).clip(low, high)


def as_voters(points: Records, geometry: Geometry) -> Records:
    """Give points as `VOTER` records: seconds and source pixels."""
    voters = np.zeros(len(points), VOTER)
    voters["time"] = points["frame"] / RATE
    voters["x"], voters["y"] = geometry.to_source(np.column_stack([points["x"], points["y"]])).T
    return voters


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
    weight = np.maximum(1 - (ahead / _TRAVEL_FRAMES) ** 2, 0)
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
