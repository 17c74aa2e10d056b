"""k-means on bytes, for inverted lists and for visual vocabularies.

Lloyd's algorithm from a random sample, with centres rounded to bytes so that the scan kernel
does the assigning. All arithmetic is on integers: the result is the same on every machine.
Many groups of vectors can be clustered at once, each on its own, which grows a whole level of a
tree in one call.
"""

from dataclasses import dataclass

import numpy as np

from actionvote.runtime.arrays import Bytes, Ints
from actionvote.runtime.kernels import kernel
from actionvote.search.interface import Metric, split_keys
from actionvote.search.lists import Lists

_BATCH = 65536
_SETTLED = 0.003
"""The centres stop moving once a smaller share of the vectors changes cluster."""


@dataclass(frozen=True)
class Clusters:
    """Clusters in order of group. None is empty."""

    centres: Bytes
    """``(clusters, dimension)``."""
    groups: Ints
    """``(clusters,)``: the group that each cluster is part of."""
    members: Ints
    """``(vectors,)``: each vector's cluster."""
    distances: Ints
    """``(vectors,)``: from each vector to its centre."""


def k_means(
    vectors: Bytes,
    count: int,
    *,
    rng: np.random.Generator,
    groups: Ints | None = None,
    metric: Metric = "l2",
    rounds: int = 20,
) -> Clusters:
    """Cluster byte vectors.

    Parameters
    ----------
    vectors
        ``(vectors, dimension)``, at least one.
    count
        The most clusters in a group. There are fewer where its vectors are few or alike.
    rng
        Draws the first centres.
    groups
        ``(vectors,)``, from 0: each group is clustered on its own. By default there is one.
    metric
        By which a vector chooses its centre.
    rounds
        The most times that the centres move.
    """
    vectors = np.require(vectors, requirements=("C", "W"))  # one type, so one compilation
    groups = np.zeros(len(vectors), np.int64) if groups is None else groups
    sizes = np.bincount(groups)
    firsts = np.cumsum(sizes) - sizes
    shuffled = np.lexsort((rng.random(len(vectors)), groups))
    seeds = shuffled[np.arange(len(vectors)) - np.repeat(firsts, sizes) < count]
    centres, owners = vectors[seeds], groups[seeds]

    def assign() -> tuple[Ints, Ints]:
        return nearest_in_list(Lists.pack(centres, owners, len(sizes), metric), vectors, groups)

    members, distances = assign()
    for _ in range(rounds):
        sums = np.zeros(centres.shape, np.int64)
        _add_up(vectors, members, sums)
        counts = np.bincount(members, minlength=len(centres))
        centres = np.rint(sums / counts.clip(1)[:, None]).astype(np.uint8)
        # A centre that nobody chose starts again from some vector of its group.
        idle = owners[counts == 0]
        centres[counts == 0] = vectors[shuffled[firsts[idle] + rng.integers(sizes[idle])]]
        before = members
        members, distances = assign()
        if np.mean(members != before) < _SETTLED:
            break
    used, members = np.unique(members, return_inverse=True)
    return Clusters(centres[used], owners[used], members, distances)


def nearest_in_list(lists: Lists, queries: Bytes, numbers: Ints) -> tuple[Ints, Ints]:
    """Return each query's nearest row and distance within the one list that `numbers` names."""
    rows, distances = np.empty((2, len(queries)), np.int32)
    for start in range(0, len(queries), _BATCH):
        batch = slice(start, start + _BATCH)
        keys = lists.scan(queries[batch], numbers[batch, None], 1)
        rows[batch], distances[batch] = split_keys(keys[:, 0])
    return rows, distances


@kernel
def _add_up(vectors: Bytes, members: Ints, sums: Ints) -> None:
    for row in range(len(vectors)):
        cluster = members[row]
        for value in range(vectors.shape[1]):
            sums[cluster, value] += vectors[row, value]
