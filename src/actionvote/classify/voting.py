"""The classifier whose points vote through their nearest taught neighbours."""

from collections.abc import Mapping, Sequence
from typing import Self, get_args

import numpy as np

from actionvote.classify.calibration import USUAL_NEIGHBORS, Calibration, VoteSums
from actionvote.classify.hold_out import HoldOut
from actionvote.classify.interface import (
    Classifier,
    TrainingSet,
    Verdict,
    as_bytes,
    with_prefix,
    without_prefix,
)
from actionvote.classify.mirror import directed_classes
from actionvote.classify.projection import Projection
from actionvote.classify.store import Rule, Store, Stored, VoteSettings
from actionvote.classify.votes import Votes
from actionvote.datasets.example import is_background
from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array, Bytes, Ints
from actionvote.search.index import Metric
from actionvote.search.kinds import IndexKind


class VotingClassifier(Classifier):
    """Vote-1NN, NBNN and local NBNN. With no arguments it is the paper's Vote-1NN.

    Where classes tie, the one whose voters are nearer to their neighbours wins.

    Parameters
    ----------
    rule
        ``"vote"``, ``"nbnn"`` or ``"local-nbnn"``, as `actionvote.classify.store` defines them.
    neighbors
        K: by default 1 for ``"vote"`` and 32 for ``"local-nbnn"``.
    index
        ``"exact"``, ``"kdforest"`` or ``"auto"``.
    project
        For ``motion`` descriptors: search their `Projection` by L2. Otherwise descriptors are
        compared as they are, by L1.
    mirror
        The extractor's permutation that mirrors a descriptor, to teach mirror images too.
        Classes that are each other's mirror image are found, and left unmirrored.
    balance
        Correct distances for the size of each class.
    reject
        Give no label where nothing taught fits. With this or `balance`, scores and confidence
        are calibrated; otherwise they are the shares of the votes.

    Attributes
    ----------
    held_out_
        After a calibrated fit, each clip's top class with its own group left out, or ``None``
        where no other group has its class.

    Examples
    --------
    >>> low, high = np.uint8([[0, 0], [9, 0]]), np.uint8([[200, 200]])
    >>> classifier = VotingClassifier().fit([low, high], ["low", "high"])
    >>> classifier.predict([np.uint8([[3, 1], [8, 8], [190, 250]])])
    ['low']
    """

    calibration_: Calibration | None
    held_out_: tuple[str | None, ...]
    _projection: Projection | None

    def __init__(
        self,
        *,
        rule: Rule = "vote",
        neighbors: int | None = None,
        index: IndexKind = "exact",
        project: bool = False,
        mirror: Ints | None = None,
        balance: bool = False,
        reject: bool = False,
        seed: int = 0,
    ) -> None:
        self.rule, self.neighbors, self.index, self.project = rule, neighbors, index, project
        self.mirror, self.balance, self.reject, self.seed = mirror, balance, reject, seed

    @property
    def taught_points(self) -> int:
        """How many rows `Votes.source` may point to."""
        return self._store.taught_points

    def learn(self, taught: TrainingSet) -> HoldOut:
        """Do the work of `fit`, and return the folds, from which more can be learned."""
        self._begin()
        self._name_classes(taught.labels)
        if self.project:
            self._projection = Projection.fit(taught.descriptors, self.mirror)
        stored = self._with_mirror_images(taught)
        self._store = Store.build(self._settings, len(self.names_), stored)
        hold_out = HoldOut(self._settings, taught, stored)
        if self._is_calibrated:
            sums = hold_out.sums
            self.calibration_ = Calibration.fit(self._settings, sums, taught)
            self.held_out_ = tuple(
                self.names_[sums[clip].support.argmax()] if clip in sums else None
                for clip in range(len(taught.classes))
            )
        return hold_out

    def vote(self, descriptors: Array) -> Votes:
        """Search once for each of a video's ``(points, values)`` descriptors."""
        return self.search(self.embed(descriptors))

    def embed(self, descriptors: Array, *, mirrored: bool = False) -> Bytes:
        """Return the vectors that are searched for, or those of the video's mirror image."""
        self._require_fit()
        descriptors = as_bytes(descriptors)
        if mirrored and self.mirror is not None:
            parts = np.array_split(descriptors, len(descriptors) // 4096 + 1)
            return np.concatenate([self.embed(part.take(self.mirror, axis=1)) for part in parts])
        return self._projection(descriptors) if self._projection else descriptors

    def scramble(self, vectors: Bytes) -> tuple[Bytes, ...]:
        """Do as `Projection.scramble`."""
        assert self._projection is not None
        return self._projection.scramble(vectors)

    def search(self, vectors: Bytes) -> Votes:
        """Vote with the vectors that `embed` gave."""
        return self._store.vote(vectors)

    def judge(self, votes: Votes) -> Verdict:
        """Label the points that cast these votes: a clip's, or an event's."""
        self._require_fit()
        if len(votes) == 0:
            return self._no_verdict()
        sums = VoteSums.of(votes)
        tied = np.flatnonzero(sums.support == sums.support.max())
        best = int(min(tied, key=lambda tie: float(votes.support[:, tie] @ votes.distance)))
        top = self.names_[best]
        refused = is_background(top)
        if self.calibration_ is None:
            scores, probabilities = sums.shares, sums.shares
            confidence = probabilities[best]
        else:
            scores = self.calibration_.scores(sums)
            probabilities = self.calibration_.probabilities(scores)
            confidence = probabilities[best] * self.calibration_.chance_of_taught(scores[best])
            refused |= self.reject and scores[best] < self.calibration_.level
        if len(tied) > 1:
            for numbers in (scores, probabilities):
                numbers[best] += 1e-12  # so that the highest number names the winner
        return Verdict(None if refused else top, float(confidence), scores, probabilities, top)

    def state(self) -> dict[str, Array]:
        arrays = with_prefix("store", self._store.state())
        if self._projection:
            arrays |= with_prefix("projection", self._projection.state())
        if self.calibration_:
            arrays |= with_prefix("calibration", self.calibration_.state())
        return arrays

    def restore(self, classes: Sequence[str], state: Mapping[str, Array]) -> Self:
        self._begin()
        self._name_classes(np.array(list(classes), str))
        self._store = Store.restore(self._settings, len(classes), without_prefix("store", state))
        if self.project:
            self._projection = Projection.restore(without_prefix("projection", state))
        if self._is_calibrated:
            self.calibration_ = Calibration.restore(without_prefix("calibration", state))
        return self

    @property
    def _is_calibrated(self) -> bool:
        return self.reject or self.balance

    def _begin(self) -> None:
        """Check the parameters, and forget what was learned."""
        rule, neighbors = self.rule, self.neighbors
        if rule not in get_args(Rule):
            raise UsageError(f"expected rule {' or '.join(get_args(Rule))}, got {rule!r}")
        if neighbors is None:
            neighbors = USUAL_NEIGHBORS if rule == "local-nbnn" else 1
        if neighbors < 1:
            raise UsageError(f"expected at least 1 neighbour, got {neighbors}")
        metric: Metric = "l2" if self.project else "l1"
        self._settings = VoteSettings(
            rule, int(neighbors), metric, self.index, self.balance, self.seed
        )
        self.held_out_ = ()
        self._projection = self.calibration_ = None

    def _decide(self, descriptors: Bytes) -> Verdict:
        return self.judge(self.vote(descriptors))

    def _learn(self, taught: TrainingSet) -> None:
        self.learn(taught)

    def _with_mirror_images(self, taught: TrainingSet) -> Stored:
        vectors = self.embed(taught.descriptors)
        classes, source = taught.classes[taught.clip], np.arange(len(vectors))
        if self.mirror is not None and len(vectors):
            flipped = self.embed(taught.descriptors, mirrored=True)
            directed = directed_classes(
                self.names_, vectors, flipped, classes, taught.clip, self._settings.metric
            )
            twins = np.flatnonzero(~directed[classes])
            vectors, source = np.vstack([vectors, flipped[twins]]), np.concatenate([source, twins])
        return Stored(vectors, classes[source], source, np.arange(len(source)) >= len(classes))
