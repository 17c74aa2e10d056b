"""The reason for an answer: the taught clips and times that are most like it."""

import numpy as np

from actionvote.classify.voted import votes_of
from actionvote.features.points import STEP
from actionvote.model.model import Model
from actionvote.results.types import Evidence
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.score.scores import Scores
from actionvote.video.frames import RATE

MOST_CLIPS = 3
CORE = (0.1, 0.9)
"""The times given hold this middle part of a clip's votes, so that stray ones do not widen them."""


def find_evidence(
    model: Model, points: Records, scores: Scores | None, winner: int
) -> tuple[Evidence, ...]:
    """Name the taught clips that gave the class `winner` most of its support, the strongest first.

    Points vote through their nearest taught points. Where an actor mostly holds still, or no point
    speaks for the class, its steps vote in the same way through the heads' nearest landmarks.
    """
    clips, frames, weights = _of_points(model, points, winner)
    if model.scorer.heads and scores and (len(clips) == 0 or scores.paused.mean() > 0.5):
        clips, frames, weights = _of_steps(model, scores, winner) or (clips, frames, weights)
    numbers, slots = np.unique(clips, return_inverse=True)
    shares = np.bincount(slots, weights / weights.sum())
    evidence = []
    for slot in np.argsort(-shares, kind="stable")[:MOST_CLIPS]:
        own = slots == slot
        first, last = np.quantile(frames[own], CORE, weights=weights[own], method="inverted_cdf")
        start, end = float(first) / RATE, float(max(last + 1, first + STEP)) / RATE
        evidence.append(Evidence(model.clips[numbers[slot]].video, start, end, float(shares[slot])))
    return tuple(evidence)


def _of_points(model: Model, points: Records, winner: int) -> tuple[Ints, Ints, Floats]:
    votes = votes_of(points)
    chosen = votes.supporters(winner)
    if not chosen.any():  # The heads chose it, so the points' second choices have to do.
        chosen = votes.support[:, winner] > 0
    chosen &= votes.source[:, winner] >= 0
    rows = votes.source[chosen, winner]
    clips = np.searchsorted(model.offsets, rows, side="right") - 1
    return clips, model.points["frame"][rows], votes.support[chosen, winner].astype(np.float64)


def _of_steps(model: Model, scores: Scores, winner: int) -> tuple[Ints, Ints, Floats] | None:
    head = model.scorer.heads[-1]
    activities = np.flatnonzero(model.scorer.states.members[:, winner])
    own = np.flatnonzero(np.isin(head.origins["activity"], activities))
    if len(own) == 0:
        return None
    similar = head.similarities(scores.contexts)[:, own]
    nearest = head.origins[own[similar.argmax(axis=1)]]
    return nearest["clip"], nearest["frame"], similar.max(axis=1).astype(np.float64)
