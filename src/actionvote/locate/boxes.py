"""Smooth boxes for one actor, from its blobs and from the votes of its points.

What moves is only a part of an actor, and another part in each step. So each edge is taken from
the steps round it, after allowing for the actor's travel, and leans outwards. Where the taught
clips had actor boxes, the points also vote for the whole actor, still parts included.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from actionvote.classify.votes import Votes
from actionvote.features.motion.layout import STEP
from actionvote.locate.moments import Moment
from actionvote.locate.results import FrameBox
from actionvote.locate.taught import TaughtPlaces
from actionvote.runtime.arrays import Floats, Records
from actionvote.video.frames import RATE, Geometry

_TRAVEL_REACH = 6  # steps on either side
_EDGE_REACH = 5
_OUTWARD = 0.75
_VOTE_REACH = 4
_AGREEING = 0.12


def steady_boxes(
    moments: Sequence[Moment], points: Records, votes: Votes, winner: int, taught: TaughtPlaces
) -> Floats:
    """Box one actor in each of its `moments`, whose `points` and `votes` these are.

    Returns
    -------
    ndarray
        ``(moments, 4)`` in working pixels.
    """
    seen = np.array([moment.box for moment in moments])
    frames = np.array([moment.frame for moment in moments])
    course = _course(frames, seen)
    near = np.sort(_windows(seen - course, _EDGE_REACH), axis=2)
    rank = round(_OUTWARD * 2 * _EDGE_REACH)
    boxes = np.hstack([near[:, :2, -1 - rank], near[:, 2:, rank]])
    if taught.has_actors:
        owner = np.repeat(np.arange(len(moments)), [len(moment.rows) for moment in moments])
        voted = taught.actors(points, votes, np.full(len(points), winner)) - course[owner]
        known = np.isfinite(voted[:, 0]) & votes.supporters(winner)
        if known.any():
            middles = np.searchsorted(owner[known], np.arange(len(moments)) + 0.5) - 4
            whole = np.median(_windows(voted[known], 32)[middles.clip(0)], axis=2)
            size = np.tile(whole[:, 2:] - whole[:, :2], 2)
            boxes = whole + (boxes - whole) * 0.5 * (
                abs(boxes - whole) < _AGREEING * size.max(1)[:, None]
            )
    return np.asarray(course + _windows(boxes, 1).mean(axis=2))


def frame_boxes(
    frames: Floats, boxes: Floats, shown: Records, geometry: Geometry
) -> tuple[FrameBox, ...]:
    """Box every `shown` source frame, between the working `boxes` of the steps at `frames`."""
    times = (frames + STEP / 2) / RATE
    corners = np.column_stack([np.interp(shown["time"], times, edge) for edge in boxes.T])
    corners = in_source(corners, geometry)
    centres = (corners[:, :2] + corners[:, 2:]) / 2
    columns = shown["frame"].tolist(), shown["time"].tolist()
    return tuple(
        map(FrameBox, *columns, map(tuple, corners.tolist()), map(tuple, centres.tolist()))
    )


def in_source(boxes: Floats, geometry: Geometry) -> Floats:
    """Bring ``(..., 4)`` working boxes to source pixels: inside the picture, and never empty."""
    size = np.array([geometry.width, geometry.height])
    low = boxes[..., :2].clip(0, size - 1)
    return geometry.to_source(np.concatenate([low, boxes[..., 2:].clip(low + 1, size)], axis=-1))


def _course(frames: Floats, boxes: Floats) -> Floats:
    """Fit a line to the centres round each step. Return its place there, as a box of no size."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    near = np.arange(len(frames))[:, None] + np.arange(-_TRAVEL_REACH, _TRAVEL_REACH + 1)
    inside = (near >= 0) & (near < len(frames))
    near = near.clip(0, len(frames) - 1)
    ahead = frames[near] - frames[:, None]
    weight = inside * np.maximum(1 - (ahead / (STEP * (_TRAVEL_REACH + 1))) ** 2, 0)
    weight /= weight.sum(axis=1, keepdims=True)
    mean = (weight * ahead).sum(axis=1, keepdims=True)
    variance = (weight * (ahead - mean) ** 2).sum(axis=1, keepdims=True) + 1e-6
    weight *= 1 - mean * (ahead - mean) / variance
    return np.tile(np.einsum("sn,snc->sc", weight, centres[near]), 2)


def _windows(values: Floats, reach: int) -> Floats:
    """Each row with `reach` rows on either side: ``(rows, columns, 2 * reach + 1)``."""
    padded = np.pad(values, ((reach, reach), (0, 0)), mode="symmetric")
    return sliding_window_view(padded, 2 * reach + 1, axis=0)
