"""The reason for an answer: the taught clips and times that supplied the winning votes."""

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.locate.results import Evidence
from actionvote.recognizer.model import Model
from actionvote.video.frames import RATE

MOST_CLIPS = 3
CORE = (0.1, 0.9)
"""The times given hold this middle part of a clip's votes, so that stray ones do not widen them."""


def find_evidence(model: Model, votes: Votes, class_index: int) -> tuple[Evidence, ...]:
    """Name the taught clips that gave a class most of its support, the strongest first.

    Parameters
    ----------
    votes
        Those of a clip, or of one event.
    class_index
        The winner's place in the classifier's ``classes_``.
    """
    chosen = votes.supporters(class_index) & (votes.source[:, class_index] >= 0)
    rows = votes.source[chosen, class_index]
    weights = votes.support[chosen, class_index].astype(np.float64)
    clips = np.searchsorted(model.offsets, rows, side="right") - 1
    numbers, slots = np.unique(clips, return_inverse=True)
    shares = np.bincount(slots, weights) / weights.sum()
    evidence = []
    for slot in np.argsort(-shares, kind="stable")[:MOST_CLIPS]:
        own = slots == slot
        frames = model.points["frame"][rows[own]]
        first, last = np.quantile(frames, CORE, weights=weights[own], method="inverted_cdf")
        video = model.clips[numbers[slot]].video
        start, end = float(first) / RATE, float(last + 1) / RATE
        evidence.append(Evidence(video, start, end, float(shares[slot])))
    return tuple(evidence)
