"""Where a clip's action is: a box in each frame in which the actor who does it is in view."""

import numpy as np

from actionvote.actors.actor import GLANCE
from actionvote.actors.detections import has_left
from actionvote.actors.finder import ActorFinder
from actionvote.classify.voted import votes_of
from actionvote.decode.costs import find_runs
from actionvote.features.stream import Snippet
from actionvote.model.model import Model
from actionvote.results.boxes import actor_boxes, as_voters, frame_boxes
from actionvote.results.paper import paper_boxes
from actionvote.results.types import FrameBox
from actionvote.runtime.arrays import Records
from actionvote.video.frames import RATE


def locate_action(clip: Snippet, winner: int, model: Model) -> tuple[tuple[FrameBox, ...], Records]:
    """Return the boxes of the class `winner` in a whole voted clip, and its `VOTER` records."""
    points, dense = clip.features.points, model.settings.features.family.dense
    supporters = points[votes_of(points).supporters(winner)]
    voters = as_voters(supporters, clip.geometry)
    if not (dense or model.places.has_actors):
        return paper_boxes(supporters, clip.shown, clip.geometry), voters

    actors = ActorFinder(clip.geometry, dense=dense, taught=model.places).feed(clip, last=True)
    seen = max(actors, key=lambda actor: float(actor.points["support"][:, winner].sum()))
    boxes: list[FrameBox] = []
    gone, starts, stops = find_runs(seen.steps["gone"].astype(np.int64))
    for start, stop in zip(starts[gone == 0], stops[gone == 0], strict=True):
        visit = seen[start:stop]
        blobs, shown = visit.snippet.features.blobs, visit.snippet.shown
        if len(blobs) and has_left(blobs["box"][:GLANCE][::-1].tolist(), clip.geometry):
            shown = shown[shown["time"] >= (blobs["frame"][0] - 1) / RATE]
        elif start == 0:  # It was there before it moved, and before it was told from others.
            shown = clip.shown[clip.shown["time"] < visit.snippet.features.stop / RATE]
        boxes += frame_boxes(*actor_boxes(visit, winner, model), shown, clip.geometry)
    return tuple(boxes), voters
