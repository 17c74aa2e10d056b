"""Approximate search in inverted lists, which tunes itself as it is built.

k-means sorts the vectors into lists. A query is compared with all the centres, then exactly with
the vectors of the nearest few lists.

How many lists is measured. Some stored vectors act as queries, their true neighbours are found,
and the index probes as many lists as hold `RECALL` of those. Real queries come from videos that
were never stored, whereas a stored vector's nearest neighbours are mostly from its own clip, and
easy to find. Vectors are therefore taken to be in order of clip, and the trial ignores the
stretch of rows round each query.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionvote.runtime.arrays import Array, Bytes, Ints
from actionvote.search.clusters import k_means
from actionvote.search.exact import ExactIndex
from actionvote.search.interface import Index, Metric, saved_array, split_keys
from actionvote.search.lists import Lists

RECALL = 0.96
NEIGHBOURS = 16
"""The trial finds `RECALL` of this many nearest. The very nearest is found more often."""

_LISTS_PER_ROOT = 2
_SAMPLE_PER_LIST = 64
_ROUNDS = 8
_TRIAL_QUERIES = 1000
_IGNORED_SHARE = 0.05
"""Of the rows, on each side of a trial query."""
_MOST_PROBED = 0.25
"""Past this share of the lists, the exact scan is about as fast."""


@dataclass(frozen=True)
class InvertedIndex(Index):
    """Lists of vectors, and an exact index of the lists' centres."""

    code = 2
    centres: ExactIndex
    lists: Lists
    probes: int
    """How many lists a query visits."""

    @classmethod
    def build(cls, vectors: Bytes, metric: Metric, *, seed: int = 0) -> Self:
        """Cluster and tune on ``(vectors, dimension)`` bytes: many thousands, in order of clip."""
        rng = np.random.default_rng(seed)
        count = int(_LISTS_PER_ROOT * len(vectors) ** 0.5)
        drawn = rng.permutation(len(vectors))[: _TRIAL_QUERIES + count * _SAMPLE_PER_LIST]
        # Copies of one vector would waste centres, and pass for easy queries.
        whole = vectors.take(drawn, axis=0).view(f"V{vectors.shape[1]}")
        drawn = drawn[np.sort(np.unique(whole, return_index=True)[1])]
        held = min(_TRIAL_QUERIES, len(drawn) // 2)
        trial, sample = drawn[: max(held, 1)], vectors[drawn[held:]]
        found = k_means(sample, count, rng=rng, metric=metric, rounds=_ROUNDS).centres
        centres = ExactIndex.build(found, metric)
        members = centres.search(vectors, 1)[0][:, 0]

        ranks = np.full((len(trial), len(found)), len(found), np.int32)
        order, _ = centres.search(vectors[trial], int(_MOST_PROBED * len(found)) + 1)
        np.put_along_axis(ranks, order, np.arange(1, order.shape[1] + 1), axis=1)
        needed = np.take_along_axis(ranks, members[_distant_neighbours(vectors, trial, metric)], 1)
        probes = int(np.quantile(needed, RECALL, method="higher"))
        return cls(centres, Lists.pack(vectors, members, len(found), metric), probes)

    @classmethod
    def restore(cls, state: Mapping[str, Array]) -> Self:
        centres, lists = Lists.restore(state, "centre_"), Lists.restore(state)
        probes = saved_array(state, "probes", np.int64, 1).item()
        if centres.size != len(lists) or centres.dimension != lists.dimension:
            raise ValueError("the index's centres do not fit its lists")
        if not 1 <= probes <= len(lists):
            raise ValueError(f"expected from 1 to {len(lists)} probes, got {probes}")
        return cls(ExactIndex(centres), lists, probes)

    def __len__(self) -> int:
        return self.lists.size

    @property
    def dimension(self) -> int:
        return self.lists.dimension

    @property
    def saves_work(self) -> bool:
        """Whether the vectors cluster well enough for the lists to beat an exact scan."""
        return self.probes <= _MOST_PROBED * len(self.lists)

    def _arrays(self) -> dict[str, Array]:
        centres = self.centres.blocks.arrays("centre_")
        return {"probes": np.array([self.probes]), **centres, **self.lists.arrays()}

    def _nearest(self, queries: Bytes, k: int) -> Ints:
        probes, _ = self.centres.search(queries, self.probes)
        return self.lists.scan(queries, probes, k)


def _distant_neighbours(vectors: Bytes, trial: Ints, metric: Metric) -> Ints:
    """Find the true neighbours of ``vectors[trial]`` among the rows that are far from theirs."""
    blocks = ExactIndex.build(vectors, metric).blocks
    firsts = blocks.rows[blocks.starts[:-1], 0]
    lasts = np.append(firsts[1:], len(vectors)) - 1
    gaps = np.maximum(firsts - trial[:, None], trial[:, None] - lasts)
    probes = np.where(gaps > _IGNORED_SHARE * len(vectors), np.arange(len(blocks)), -1)
    return split_keys(blocks.scan(vectors[trial], probes, NEIGHBOURS)[:, :NEIGHBOURS])[0]
