"""Taught clips voting among the points of other groups: how a model learns what to expect."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from actionvote.classify.calibration import VoteSums
from actionvote.classify.interface import TrainingSet
from actionvote.classify.store import Store, Stored, VoteSettings
from actionvote.classify.votes import Votes
from actionvote.runtime.arrays import Bytes, Ints, Mask

_FOLDS = 5
_QUERIES, _QUERIES_A_CLIP = 8192, (16, 96)
_MOST_KEPT = 300_000  # vectors
_FEW_QUERIES, _EXACT_PAIRS = 3000, 2e9  # under both, a scan is quicker than building an index


@dataclass(frozen=True)
class HoldOut:
    """A training set dealt into folds, with the vectors that were stored for it."""

    settings: VoteSettings
    taught: TrainingSet
    stored: Stored
    """The taught points in order, and after them their mirror images."""
    _indexed: dict[int, Store] = field(default_factory=dict)
    """Clips vote first and steps later, and an index takes longer to build than to ask."""

    @cached_property
    def folds(self) -> Ints:
        """Each clip's fold. Groups are dealt class by class, which spreads each class."""
        groups, classes = self.taught.groups, self.taught.classes
        groups = groups if groups.any() else np.arange(len(groups))
        in_order = dict.fromkeys(groups[np.argsort(classes, kind="stable")].tolist())
        fold_of = {group: place % _FOLDS for place, group in enumerate(in_order)}
        return np.array([fold_of[group] for group in groups.tolist()])

    @cached_property
    def directed(self) -> Mask:
        """Mark the classes whose mirror images were not stored, though they have points."""
        classes, every = self.stored.classes, np.arange(len(self.taught.labels))
        return np.isin(every, classes) & ~np.isin(every, classes[self.stored.mirrored])

    @cached_property
    def sums(self) -> dict[int, VoteSums]:
        """The held-out votes of each clip that has points, and whose class other folds show."""
        clip_of, classes = self.taught.clip, self.taught.classes
        sizes = np.bincount(clip_of, minlength=len(classes))
        starts = np.cumsum(sizes) - sizes
        most = int(np.clip(_QUERIES // len(sizes), *_QUERIES_A_CLIP))
        sums = {}
        for fold in np.unique(self.folds):
            own = self.folds == fold
            clips = np.flatnonzero(
                own & (sizes > 0) & np.isin(classes, classes[~own & (sizes > 0)])
            )
            if len(clips) == 0:
                continue
            # Sampling at random, as an even stride could fall on one block size alone.
            random = np.random.default_rng(self.settings.seed)
            rows = [starts[clip] + random.permutation(sizes[clip])[:most] for clip in clips]
            votes, stop = self.vote(self.stored.vectors[np.concatenate(rows)], without=fold), 0
            for clip, asked in zip(clips.tolist(), rows, strict=True):
                stop += len(asked)
                sums[clip] = VoteSums.of(votes[stop - len(asked) : stop], int(sizes[clip]))
        return sums

    def vote(self, vectors: Bytes, *, without: int) -> Votes:
        """Let any vectors vote among the points of all folds but one."""
        if without in self._indexed:
            return self._indexed[without].vote(vectors)
        rest = self.stored[self.folds[self.taught.clip[self.stored.source]] != without]
        small = len(vectors) < _FEW_QUERIES and len(vectors) * len(rest.classes) < _EXACT_PAIRS
        settings = replace(self.settings, index="exact") if small else self.settings
        store = Store.build(settings, len(self.taught.labels), rest)
        if not small and len(rest.classes) < _MOST_KEPT:
            self._indexed[without] = store
        return store.vote(vectors)
