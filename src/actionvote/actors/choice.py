"""Who is meant in a taught clip, and where that actor stands."""

from dataclasses import replace

import numpy as np

from actionvote.actors.rectangles import overlap
from actionvote.actors.tracks import Tracker
from actionvote.features.points import Features
from actionvote.features.stream import Snippet
from actionvote.runtime.arrays import Floats, Ints, Mask, Records
from actionvote.video.frames import RATE, Box

MOSTLY_INSIDE = 0.5
FITTING = 0.85
"""One actor has this share of its points in its box, in the frames in which it has any there."""
FILLING = 0.5
"""The IoU of a box with all of a track's points, from which the box was drawn round that track."""
AWAY = 1.5
"""In radii of an actor's points: its own parts lie nearer to its centre."""


def keep_actor(snippet: Snippet, box: Box, *, dense: bool) -> Snippet:
    """Keep of a whole clip the actor whom a box, in source pixels, singles out."""
    features = Tracker().link(snippet.features) if dense else snippet.features
    working = snippet.geometry.to_working(np.array(box, np.float64))
    features = features.where(points_of_actor(features, working, tracked=dense))
    blobs = features.blobs[np.isin(features.blobs["track"], features.points["track"])]
    return replace(snippet, features=replace(features, blobs=blobs))


def points_of_actor(features: Features, box: Floats, *, tracked: bool) -> Mask:
    """Mark the points of the actor whom a box, in working pixels, singles out.

    With tracks, an actor keeps its points when it reaches out of the box, and a passer-by loses
    those inside. An actor is then every track that lies mostly in the box, or else the one that
    has most points there, as when the box shows only where a walk begins. A track that spills far
    out of the box while it is there has joined two actors, and keeps only the points inside.

    The box round a whole walk may hold other actors too. So where one track fills the box, those
    that move at a distance from it are left out.
    """
    points = features.points
    x, y = points["x"], points["y"]
    inside: Mask = (box[0] <= x) & (x < box[2]) & (box[1] <= y) & (y < box[3])
    if not tracked or not inside.any():
        return inside
    tracks, track = np.unique(points["track"], return_inverse=True)
    counts = np.bincount(track, inside)
    meant = counts >= MOSTLY_INSIDE * np.bincount(track)
    if counts[meant].sum() < MOSTLY_INSIDE * counts.sum():
        meant[counts.argmax()] = True
    meant &= ~_bystanders(points, track, meant, box)
    moments = points["frame"].astype(np.int64) * len(tracks) + track
    present = np.isin(moments, moments[inside])
    one_actor = counts >= FITTING * np.bincount(track, present)
    return np.where(tracks[track] < 0, inside, meant[track] & (inside | one_actor[track]))


def _bystanders(points: Records, track: Ints, meant: Mask, box: Floats) -> Mask:
    """Mark the `meant` tracks that keep away from one that fills the box, if there is such."""
    own = {number: points[track == number] for number in np.flatnonzero(meant)}
    fills = {
        number: overlap((p["x"].min(), p["y"].min(), p["x"].max(), p["y"].max()), box.tolist())
        for number, p in own.items()
    }
    main = max(fills, key=lambda number: fills[number] * len(own[number]) ** 0.25)
    marks = np.zeros(len(meant), bool)
    if fills[main] < FILLING:
        return marks
    frames, slots = np.unique(own[main]["frame"], return_inverse=True)
    places = np.column_stack([own[main]["x"], own[main]["y"]])
    centres = np.column_stack([np.bincount(slots, axis) / np.bincount(slots) for axis in places.T])
    radius = np.sqrt(np.square(places - centres[slots]).sum(axis=1).mean())
    for number, other in own.items():
        together = other[np.isin(other["frame"], frames)]
        if number != main and 2 * len(together) > len(other):
            x, y = centres[np.searchsorted(frames, together["frame"])].T
            marks[number] = (
                np.median(np.hypot(together["x"] - x, together["y"] - y)) > AWAY * radius
            )
    return marks


def boxes_of_points(snippet: Snippet, annotated: Records) -> Floats:
    """Give each point its actor's box in its frame: ``(points, 4)`` working pixels, or NaN.

    Parameters
    ----------
    annotated
        The video's `ACTOR_BOX` records. Of several in one frame, a point takes the nearest.
    """
    points, shown = snippet.features.points, snippet.shown
    boxes = np.full((len(points), 4), np.nan, np.float32)
    if len(shown) == 0:
        return boxes
    halfway = (shown["time"][1:] + shown["time"][:-1]) / 2
    frames = shown["frame"][np.searchsorted(halfway, points["frame"] / RATE)]
    first, stop = (np.searchsorted(annotated["frame"], frames, side) for side in ("left", "right"))
    candidates = snippet.geometry.to_working(annotated["box"])
    places = np.column_stack([points["x"], points["y"]])
    nearest = np.full(len(points), np.inf)
    for rank in range((stop - first).max(initial=0)):
        box = candidates[np.minimum(first + rank, len(candidates) - 1)]
        # In half sizes of the box, so that a box that holds the point beats any that does not.
        distance = (abs(2 * places - box[:, :2] - box[:, 2:]) / (box[:, 2:] - box[:, :2])).max(1)
        better = (first + rank < stop) & (distance < nearest)
        boxes[better], nearest[better] = box[better], distance[better]
    return boxes
