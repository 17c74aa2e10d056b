"""A stretch of video with its votes: all that labels, boxes and events are read from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.classify.voting import VotingClassifier
from actionvote.features.stream import Stretch
from actionvote.locate.results import VOTER
from actionvote.runtime.arrays import Mask, Records
from actionvote.video.frames import RATE, Geometry


@dataclass(frozen=True)
class VotedStretch(Stretch):
    """A stretch whose points have votes in the place of descriptors."""

    votes: Votes

    def where(self, keep: Mask) -> Self:
        """Keep the marked points."""
        return replace(super().where(keep), votes=self.votes[keep])

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Join one or more stretches of a video, given in order."""
        return cls(**vars(Stretch.join(parts)), votes=Votes.join([part.votes for part in parts]))


def vote_on(classifier: VotingClassifier, stretch: Stretch) -> VotedStretch:
    """Search for a stretch's points, and let go of their descriptors."""
    votes = classifier.vote(stretch.features.descriptors)
    features = replace(stretch.features, descriptors=np.zeros((len(votes), 0), np.uint8))
    return VotedStretch(features, stretch.geometry, stretch.shown, stretch.losses, votes)


def as_voters(points: Records, geometry: Geometry) -> Records:
    """Give points as `VOTER` records: seconds and source pixels."""
    voters = np.zeros(len(points), VOTER)
    voters["time"] = points["frame"] / RATE
    voters["x"], voters["y"] = geometry.to_source(np.column_stack([points["x"], points["y"]])).T
    return voters
