"""The taught steps of all timelines, end to end: what the heads are fitted to and tried on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from actionvote.actors.finder import ActorFinder
from actionvote.actors.observations import Observations
from actionvote.channels.encoder import CHANNELS, USUAL_CHANNELS, ContextStream, Encoder, observe
from actionvote.classify.hold_out import HoldOut
from actionvote.classify.voted import with_votes
from actionvote.classify.voting import VotingClassifier
from actionvote.datasets.example import is_background
from actionvote.learn.timelines import Timeline
from actionvote.runtime.arrays import Array, Floats, Ints, Mask, Records
from actionvote.score.scores import USUAL_GAP, is_paused, score_votes
from actionvote.score.states import States

UNKNOWN = -1
"""The label of a step that teaches nothing."""

_MOST_QUERIES = 60_000


@dataclass(frozen=True)
class TaughtSteps:
    """Arrays have a row for each step."""

    seen: list[Observations]
    slices: list[slice]
    """The rows of each timeline."""
    steps: Records
    paused: Mask
    members: Mask
    """As in `States`."""
    labels: Ints
    """An activity, or after the last of them ``background``, or `UNKNOWN`."""
    clips: Ints
    """The nearest clip."""
    folds: Ints
    encoder: Encoder
    contexts: Array
    """``(2, steps, taps, components)``: as seen, and in a mirror."""

    @classmethod
    def of(
        cls,
        timelines: Sequence[Timeline],
        classifier: VotingClassifier,
        hold_out: HoldOut,
        *,
        looks: bool = False,
    ) -> Self:
        seen, images, painted, clips = [], [], [], []
        for timeline in timelines:
            descriptors = timeline.footage.features.descriptors
            footage = with_votes(timeline.footage, classifier.embed(descriptors), None)
            (own,) = ActorFinder(footage.geometry, dense=True).feed(footage, last=True)
            seen.append(own)
            images.append(own.mirrored(classifier.embed(descriptors, mirrored=True)))
            found = timeline.paint(
                own.steps["frame"], hold_out.taught.classes, len(classifier.names_)
            )
            painted.append(found[0])
            clips.append(found[1])
        observed = [
            observe(own, len(CHANNELS) if looks else USUAL_CHANNELS) for own in seen + images
        ]
        encoder = Encoder.fit(observed)
        contexts = np.concatenate([ContextStream(encoder).feed(own) for own in observed])
        bounds = np.cumsum([0, *(len(own.steps) for own in seen)]).tolist()
        steps, nearest = np.concatenate([own.steps for own in seen]), np.concatenate(clips)
        return cls(
            seen,
            [slice(*pair) for pair in pairwise(bounds)],
            steps,
            is_paused(steps, USUAL_GAP),
            *_activities(np.concatenate(painted), classifier.names_),
            nearest,
            hold_out.folds[nearest],
            encoder,
            contexts.reshape(2, len(steps), *contexts.shape[1:]),
        )

    @property
    def testable(self) -> Mask:
        """Mark the activities that more than one fold shows."""
        folds = [
            set(self.folds[self.labels == label].tolist()) for label in range(len(self.members))
        ]
        return np.array([len(own) > 1 for own in folds], bool)

    def held_out_votes(
        self, states: States, classifier: VotingClassifier, hold_out: HoldOut
    ) -> Floats:
        """Score each step by its points' votes among those of the other folds."""
        vectors = np.concatenate([own.points["vector"] for own in self.seen])
        rows = [
            own.point_steps + part.start for own, part in zip(self.seen, self.slices, strict=True)
        ]
        folds = self.folds[np.concatenate(rows)]
        # Of very many points some are asked, and stand for those beside them.
        stride = min(len(vectors) // _MOST_QUERIES, 2) * 2 + 1
        votes = classifier.search(vectors[:1])[np.zeros(len(vectors), np.intp)]
        for fold in np.unique(folds):
            own = np.flatnonzero(folds == fold)
            found = hold_out.vote(vectors[own[::stride]], without=fold)[
                np.arange(len(own)) // stride
            ]
            votes.support[own], votes.distance[own] = found.support, found.distance
        scores, stop = [], 0
        for seen in self.seen:
            stop += len(seen.points)
            part = slice(stop - len(seen.points), stop)
            voted = with_votes(seen.snippet, vectors[part, :0], votes[part])
            voted.features.points["room"] = seen.points["room"]
            own_votes = replace(seen, snippet=voted)
            scores.append(score_votes(own_votes, states, classifier.calibration_, 1.0))
        return np.concatenate(scores)


def _activities(painted: Mask, names: Sequence[str]) -> tuple[Mask, Ints]:
    """Number the sets of actions that ``(steps, classes)`` shows, and label the steps by them."""
    actions = np.array([not is_background(name) for name in names])
    # An action that these timelines lack, as after adding to an older model, still has its votes.
    absent = np.eye(len(names), dtype=bool)[actions & ~painted.any(axis=0)]
    rows = np.vstack([np.zeros(len(names), bool), absent, painted & actions])
    members, labels = np.unique(rows, axis=0, return_inverse=True)
    labels = labels.ravel()[-len(painted) :] - 1
    return members[1:], np.where(
        (labels == UNKNOWN) & painted.any(axis=1), len(members) - 1, labels
    )
