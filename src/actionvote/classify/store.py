"""The taught points, and the three rules by which their neighbours vote.

``vote``
    A point gives one vote to the class of most of its K nearest taught points; between classes
    with as many, to the nearer. K = 1 is Vote-1NN (Tran and Goh 2012, equations 4 and 5).
``nbnn``
    One search to a class (their section 4.1). A class's support is how much nearer it is than
    the farthest class, so the highest sum of support is the lowest sum of distances.
``local-nbnn``
    One search in all (McCann and Lowe 2012). A class's support is how much nearer it is than
    neighbour K + 1, in squared distance. Classes that are farther get nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from actionvote.classify.interface import with_prefix, without_prefix
from actionvote.classify.votes import Votes
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints, Mask
from actionvote.runtime.kernels import kernel
from actionvote.search.index import Index, Metric, build_index, restore_index
from actionvote.search.interface import saved_array
from actionvote.search.kinds import IndexKind

Rule = Literal["vote", "nbnn", "local-nbnn"]

# Among n points the nearest is at a squared distance that shrinks about as n ** -0.1.
_SIZE_POWER = 0.1
_LARGEST_HANDICAP = 1.35  # or a class of a handful of points would win wherever it is met
_CANDIDATES = 16  # fetched where handicaps may change which neighbour is nearest


@dataclass(frozen=True)
class VoteSettings:
    """How points are searched for and counted."""

    rule: Rule
    neighbors: int
    metric: Metric
    index: IndexKind
    balance: bool
    """Whether distances are corrected for the number of points that each class has."""
    seed: int


@dataclass(frozen=True)
class Stored:
    """Vectors to search among: taught points, and mirror images of them."""

    vectors: Bytes
    classes: Ints
    source: Ints
    """The taught point that each row stands for."""
    mirrored: Mask

    def __getitem__(self, rows: Mask) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))


class Store:
    """Taught points, ready to be searched."""

    def __init__(
        self,
        settings: VoteSettings,
        class_count: int,
        columns: tuple[Ints, Ints, Mask],
        indexes: list[Index],
    ) -> None:
        self.settings, self._indexes = settings, indexes
        self._classes, self._source, self._mirrored = columns
        self._parts = _parts(settings.rule, self._classes)
        self._handicaps = np.ones(class_count, np.float32)
        if settings.balance and len(self._classes):
            sizes = np.bincount(self._classes, minlength=class_count)
            relative = sizes / sizes[sizes > 0].mean()
            squared = np.clip(relative**_SIZE_POWER, 1 / _LARGEST_HANDICAP, _LARGEST_HANDICAP)
            self._handicaps[:] = squared if settings.metric == "l2" else np.sqrt(squared)

    @classmethod
    def build(cls, settings: VoteSettings, class_count: int, stored: Stored) -> Self:
        parts = [stored.vectors[rows] for rows in _parts(settings.rule, stored.classes)]
        indexes = [
            build_index(vectors, metric=settings.metric, kind=settings.index, seed=settings.seed)
            for vectors in parts or [stored.vectors]
        ]
        columns = stored.classes.astype(np.int32), stored.source.astype(np.int32), stored.mirrored
        return cls(settings, class_count, columns, indexes)

    @property
    def taught_points(self) -> int:
        return int(self._source.max(initial=-1)) + 1

    @property
    def dimension(self) -> int:
        return self._indexes[0].dimension

    def vote(self, vectors: Bytes) -> Votes:
        """Search once for each of the ``(points, dimension)`` vectors."""
        shape = len(vectors), len(self._handicaps)
        support, nearest = np.zeros(shape, np.float32), np.full(shape, -1, np.int32)
        distance = np.zeros(len(vectors), np.float32)
        if len(self._classes) == 0:
            return Votes(support, nearest, nearest >= 0, distance)
        rows, distances = self._search(vectors)
        majority = self.settings.neighbors if self.settings.rule == "vote" else 0
        square = self.settings.rule == "local-nbnn" and self.settings.metric == "l1"
        classes, handicaps = self._classes[rows], self._handicaps
        _cast(rows, distances, classes, handicaps, majority, square, support, nearest, distance)
        met = nearest >= 0
        source = np.where(met, self._source[nearest], -1)
        return Votes(support, source, met & self._mirrored[nearest], distance)

    def _search(self, vectors: Bytes) -> tuple[Ints, Ints]:
        if self.settings.rule != "nbnn":
            count = self.settings.neighbors + (self.settings.rule == "local-nbnn")
            count = (
                max(count, _CANDIDATES)
                if self.settings.balance and self.settings.rule == "vote"
                else count
            )
            return self._indexes[0].search(vectors, count)
        rows, distances = zip(*(index.search(vectors, 1) for index in self._indexes), strict=True)
        in_store = [part[found] for part, found in zip(self._parts, rows, strict=True)]
        return np.hstack(in_store), np.hstack(distances)

    def state(self) -> dict[str, Array]:
        arrays = {"classes": self._classes, "source": self._source, "mirrored": self._mirrored}
        for number, index in enumerate(self._indexes):
            arrays |= with_prefix(f"index{number}", index.state())
        return arrays

    @classmethod
    def restore(cls, settings: VoteSettings, class_count: int, state: Mapping[str, Array]) -> Self:
        classes = saved_array(state, "classes", np.int32, None)
        source = saved_array(state, "source", np.int32, len(classes))
        mirrored = saved_array(state, "mirrored", np.bool_, len(classes))
        if ((classes < 0) | (classes >= class_count) | (source < 0)).any():
            raise ValueError("a stored point has no class or no source")
        sizes = [len(part) for part in _parts(settings.rule, classes)] or [len(classes)]
        indexes = [restore_index(without_prefix(f"index{n}", state)) for n in range(len(sizes))]
        shapes = [(len(index), index.dimension) for index in indexes]
        if shapes != [(size, indexes[0].dimension) for size in sizes]:
            raise ValueError("the index does not hold the stored points")
        return cls(settings, class_count, (classes, source, mirrored), indexes)


def _parts(rule: Rule, classes: Ints) -> list[Ints]:
    """The rows of each class, where classes are searched one by one."""
    if rule != "nbnn":
        return []
    return [np.flatnonzero(classes == number).astype(np.int32) for number in np.unique(classes)]


@kernel
def _cast(
    rows: Ints,
    distances: Ints,
    classes: Ints,
    handicaps: Floats,
    majority: int,
    square: bool,
    support: Floats,
    nearest: Ints,
    distance: Floats,
) -> None:
    """Count by the `majority` nearest neighbours or, where that is 0, by distance."""
    corrected = np.empty(rows.shape[1], np.float32)
    closest = np.empty(len(handicaps), np.float32)
    for point in range(len(rows)):
        found, least, most = 0, np.float32(np.inf), np.float32(0)
        while found < rows.shape[1] and rows[point, found] >= 0:
            label = classes[point, found]
            far = np.float32(distances[point, found]) * handicaps[label]
            corrected[found] = far = far * far if square else far
            if nearest[point, label] < 0:
                nearest[point, label], closest[label] = rows[point, found], far
            least, most = min(least, far), max(most, far)
            found += 1
        if found == 0:
            continue
        distance[point] = least
        if majority == 0:
            for label in classes[point, :found]:
                support[point, label] = most - closest[label]
            continue
        for _ in range(min(majority, found)):
            next_nearest = 0
            for rank in range(found):
                if corrected[rank] < corrected[next_nearest]:
                    next_nearest = rank
            support[point, classes[point, next_nearest]] += 1
            corrected[next_nearest] = np.inf
        winner = classes[point, 0]
        for label in classes[point, :found]:
            lead = support[point, label] - support[point, winner]
            if lead > 0 or (lead == 0 and closest[label] < closest[winner]):
                winner = label
        for label in classes[point, :found]:
            support[point, label] = label == winner
