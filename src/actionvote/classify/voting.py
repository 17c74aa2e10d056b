"""Points vote through their nearest taught neighbours."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from actionvote.classify.interface import Classifier, Lesson, Verdict, as_bytes
from actionvote.classify.votes import Votes
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints
from actionvote.search.index import build_index, restore_index


class VotingClassifier(Classifier):
    """Vote-1NN and its relatives."""

    def __init__(
        self,
        *,
        rule: str = "vote",
        neighbors: int | None = None,
        index: str = "exact",
        project: bool = False,
        mirror: Ints | None = None,
        balance: bool = False,
        reject: bool = False,
        seed: int = 0,
    ) -> None:
        self.rule, self.index, self.seed = rule, index, seed
        self.neighbors = neighbors or (16 if rule == "local-nbnn" else 1)
        self.project, self.mirror, self.balance, self.reject = project, mirror, balance, reject
        self.held_out_: tuple[str | None, ...] = ()

    def _learn(self, lesson: Lesson) -> None:
        self._classes = lesson.classes[lesson.clip].astype(np.int32)
        self._indexes = [
            build_index(lesson.descriptors[rows], metric="l1", kind=self.index, seed=self.seed)
            for rows in self._parts()
        ]

    def _parts(self) -> list[Ints]:
        if self.rule == "nbnn":
            return [np.flatnonzero(self._classes == c) for c in np.unique(self._classes)]
        return [np.arange(len(self._classes))]

    def vote(self, descriptors: Array) -> Votes:
        """Search once for each point."""
        queries = as_bytes(descriptors)
        k = 1 if self.rule == "nbnn" else self.neighbors
        found = [index.search(queries, k) for index in self._indexes]
        parts = self._parts()
        rows = np.hstack(
            [np.where(r < 0, -1, p[r]) for p, (r, _) in zip(parts, found, strict=True)]
        )
        distances = np.hstack([d for _, d in found]).astype(np.float32)
        shape = len(queries), len(self.classes_)
        source = np.full(shape, -1, np.int32)
        nearest = np.full(shape, np.inf, np.float32)
        count = np.zeros(shape)
        for rank in reversed(range(rows.shape[1])):
            point = np.flatnonzero(rows[:, rank] >= 0)
            label = self._classes[rows[point, rank]]
            source[point, label] = rows[point, rank]
            nearest[point, label] = distances[point, rank]
            count[point, label] = np.floor(count[point, label]) + 1 + 0.5 / (rank + 1)
        if self.rule == "vote":
            support = np.eye(shape[1], dtype=np.float32)[count.argmax(axis=1)]
        else:
            support = np.maximum(np.where(rows < 0, 0, distances).max(axis=1)[:, None] - nearest, 0)
        return Votes(support, source, np.zeros(shape, bool), nearest.min(axis=1))

    def judge(self, votes: Votes) -> Verdict:
        """Label the points that cast these votes."""
        if len(votes) == 0:
            return self._no_verdict()
        totals: Floats = votes.support.sum(axis=0, dtype=np.float64)
        shares = totals / totals.sum() if totals.any() else np.full(len(totals), 1 / len(totals))
        tied = np.flatnonzero(totals == totals.max())
        best = min(tied, key=lambda c: float(votes.support[:, c] @ votes.distance))
        label = self.classes_[best]
        return Verdict(label, float(shares[best]), shares, shares, label)

    def _decide(self, descriptors: Bytes) -> Verdict:
        return self.judge(self.vote(descriptors))

    def state(self) -> dict[str, Array]:
        arrays = {"classes": self._classes}
        for number, index in enumerate(self._indexes):
            arrays |= {f"index{number}.{name}": array for name, array in index.state().items()}
        return arrays

    def restore(self, classes: Sequence[str], state: Mapping[str, Array]) -> Self:
        self.classes_ = tuple(classes)
        self._classes = state["classes"]
        self._indexes = [
            restore_index(
                {k.partition(".")[2]: v for k, v in state.items() if k.startswith(f"index{n}.")}
            )
            for n in range(len(self._parts()))
        ]
        return self
