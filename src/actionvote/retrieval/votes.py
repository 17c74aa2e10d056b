"""How alike two sets of points are, by the votes of both.

Each point finds its nearest in the other set, mirror images included. That distance is measured
against the one at which the point has neighbours anywhere in the archive, since a common movement
is near to everything. One direction asks whether all that the moment shows is in the example, and
the other whether all of the example is in the moment.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from actionvote.retrieval.examples import Query
from actionvote.retrieval.index import ArchiveIndex, Indexed
from actionvote.retrieval.shortlist import Window
from actionvote.retrieval.vectors import COMPONENTS, MIRROR
from actionvote.retrieval.whitening import Whitening, spread, unit
from actionvote.runtime.arrays import Floats, Ints

_SAMPLED_ROWS = 256
_BACKGROUND, _GROUPS = 512, 4  # points, in groups that each supply a point's nearest
_TRACK_BITS = 0x1FFF  # more tracks than the longest stretch has rows
_NEAR, _FAR = 0.5, 2.5  # squared distances: to a copy of the footage at least, and to nothing
_FEW = 32  # points
_KEPT = 151  # components
_RADIUS = 180  # the unit length in the bytes of a point's place


@dataclass(frozen=True)
class Bag:
    """Points to be matched."""

    embedded: Floats
    targets: tuple[Floats, Floats]
    """The points as they are, and mirrored."""
    usual: float
    """Their mean squared distance from their neighbours in the archive."""

    def distances(self, embedded: Floats) -> Floats:
        """Give the squared distance from each point given to each of its own, or to its mirror."""
        plain, mirrored = (embedded @ side for side in self.targets)
        return np.asarray(np.minimum(plain, mirrored, out=plain))


class Space:
    """The distances between points, fitted to a sample of the archive."""

    def __init__(
        self, index: ArchiveIndex, videos: Sequence[Indexed], queries: Sequence[Query]
    ) -> None:
        offsets = np.cumsum([0, *(len(video.rows) for video in videos)])
        rows = spread(offsets[-1], _SAMPLED_ROWS)
        owners = np.searchsorted(offsets, rows, "right") - 1
        own = {int(n): rows[owners == n] - offsets[n] for n in np.unique(owners)}
        sample = np.concatenate([index.points(videos[n], own[n]) for n in own])
        sampled = np.concatenate([videos[n].rows[own[n]] for n in own])
        # With the examples, the smallest archive still varies.
        known = [query.vectors[spread(len(query.vectors), _FEW)] for query in queries]
        fitted = np.vstack([sample, *known])[:, :COMPONENTS]
        self._whitening = Whitening.fit(fitted, MIRROR[:COMPONENTS], components=_KEPT)
        chosen = np.resize(spread(len(sample), _BACKGROUND), _BACKGROUND)
        background = sample[chosen]
        background[::2] *= MIRROR
        self._background = _as_targets(self.embed(background)).T
        self._places = np.array([owners, sampled["step"]]).repeat(sampled["count"], 1)[:, chosen]

    def embed(self, vectors: Floats) -> Floats:
        """Whiten vectors, and append their squared length and a 1."""
        places = vectors[:, COMPONENTS:] / np.float32(_RADIUS)
        ones = np.ones((len(vectors), 1), np.float32)
        squares = ones + np.square(places).sum(axis=1, keepdims=True)
        return np.hstack([unit(self._whitening(vectors[:, :COMPONENTS])), places, squares, ones])

    def usual(self, embedded: Floats, within: Window | None) -> Floats:
        """Give each point's squared distance from its neighbours in the rest of the archive."""
        near, (videos, steps) = self._background @ embedded.T, self._places
        if within:
            near[(videos == within.video) & (within.start <= steps) & (steps < within.stop)] = _FAR
        nearest = near.reshape(-1, _GROUPS, len(embedded)).min(axis=0)
        return np.asarray(nearest.mean(axis=0).clip(min=_NEAR))

    def bag(self, vectors: Floats, within: Window | None = None, *, most: int) -> Bag:
        vectors = vectors[spread(len(vectors), most)]
        embedded = self.embed(vectors)
        targets = _as_targets(embedded), _as_targets(self.embed(vectors * MIRROR))
        return Bag(embedded, targets, float(self.usual(embedded, within).mean()))


def _as_targets(embedded: Floats) -> Floats:
    """Give the matrix whose product with other embedded points is their squared distances."""
    return np.vstack([-2 * embedded[:, :-2].T, embedded[:, -1], embedded[:, -2]])


def mutual_leads(bags: Sequence[Bag]) -> Floats:
    """Give the table of leads between all pairs of bags."""
    sizes = np.array([len(bag.embedded) for bag in bags])
    points, firsts = np.concatenate([bag.embedded for bag in bags]), np.cumsum(sizes) - sizes
    ratios = np.zeros((len(bags), len(bags)))
    for row, bag in enumerate(bags):
        near = bag.distances(points[firsts[row] :])
        own = firsts[row:] - firsts[row]
        ratios[row, row:] = np.add.reduceat(near.min(axis=1), own) / sizes[row:]
        ratios[row:, row] = np.minimum.reduceat(near, own).mean(axis=1)
    ratios /= [bag.usual for bag in bags]
    return np.asarray(1 - (ratios + ratios.T) / 2)


class Match:
    """A bag against some consecutive rows of a video.

    Parameters
    ----------
    embedded, usual
        Of the rows' points.
    firsts, tracks
        Each row's first point, and its track, numbered from 0.
    """

    def __init__(
        self, bag: Bag, embedded: Floats, usual: Floats, firsts: Ints, tracks: Ints
    ) -> None:
        near, self._bag = bag.distances(embedded), bag
        self._count = int(tracks.max()) + 1
        # With the track in a distance's last bits, one minimum says how near, and whose.
        to_rows = np.minimum.reduceat(near, firsts).clip(min=0).view(np.int32)
        self._to_rows = to_rows & ~_TRACK_BITS | tracks[:, None].astype(np.int32)
        by_row = np.add.reduceat(np.column_stack([near.min(axis=1), usual]), firsts)
        self._sums = np.zeros((len(tracks) + 1, self._count, 2))
        self._sums[np.arange(len(tracks)) + 1, tracks] = by_row
        self._sums = self._sums.cumsum(axis=0)
        """Before each row, each track's summed distances to the bag and to the archive."""

    def leads(self, spans: Sequence[slice]) -> tuple[Floats, Floats]:
        """Say for each span of rows how much nearer it is to the bag than usual: 1 at the most.

        Also give ``(spans, tracks)`` shares of the bag's votes. A bystander's track gets none, and
        so does not count.
        """
        nearest = np.array([self._to_rows[span].min(axis=0) for span in spans])
        owners = (nearest & _TRACK_BITS) + self._count * np.arange(len(spans))[:, None]
        votes = np.bincount(owners.ravel(), minlength=len(spans) * self._count)
        shares = votes.reshape(len(spans), -1) / nearest.shape[1]
        sums = self._sums[[s.stop for s in spans]] - self._sums[[s.start for s in spans]]
        forward = (shares * sums[..., 0] / np.maximum(sums[..., 1], 1e-9)).sum(axis=1)
        backward = nearest.view(np.float32).mean(axis=1) / self._bag.usual
        return 1 - (forward + backward) / 2, shares
