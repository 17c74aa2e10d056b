"""An SVM on the vocabulary-guided pyramid match kernel (Grauman and Darrell, 2007).

Hierarchical k-means cuts descriptor space into a tree of bins: ten branches, five levels with
the root. Two clips match as many points in a bin as the emptier of them has there. Matches that
the bin's children did not already make are new, and count by the bin's weight::

    K(X, Y) = sum over bins of weight * (min(x, y) - the same summed over its children)
            = sum over bins of (weight - parent's weight) * min(x, y)

A bin's weight is ``exp(-4 diameter / spread)``. Its diameter is taken as twice the distance from
its centre to its farthest taught descriptor, and as no more than its parent's; the spread is the
root mean square distance between taught descriptors. Weights therefore never fall towards the
leaves, so K is a sum of intersection kernels and positive semi-definite. It is
divided by ``sqrt(K(X, X) K(Y, Y))``, or long clips would match everything.
"""

from collections.abc import Mapping

import numpy as np

from actionvote.classify.svm import HistogramClassifier, compare_bins
from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints
from actionvote.search.clusters import Clusters, k_means, nearest_in_list
from actionvote.search.interface import saved_array
from actionvote.search.lists import Lists

BRANCHES = 10
LEVELS = 5
SAMPLE = 200_000
FALL_OFF = 4
"""With 1, chance matches in wide bins drown the close ones."""


def pyramid_match_kernel(
    first: Floats, second: Floats, *, parents: Ints, weights: Floats
) -> Floats:
    """Compare sets of points that were counted in one tree of bins.

    Parameters
    ----------
    first, second
        Counts, ``(m, bins)`` and ``(n, bins)``. A point counts in every bin from the root down
        to its leaf. No set is empty.
    parents
        ``(bins,)``: each bin's parent, and -1 for the root.
    weights
        ``(bins,)``: what a new match counts for. Positive, and none less than its parent's.

    Returns
    -------
    kernel
        ``(m, n)``, 1 for equal sets.

    Examples
    --------
    One point each, in different leaves, so they match only at the root:

    >>> tree = {"parents": np.array([-1, 0, 0]), "weights": np.array([0.25, 1, 1])}
    >>> pyramid_match_kernel(np.array([[1, 1, 0]]), np.array([[1, 0, 1]]), **tree)
    array([[0.25]])
    """
    gains = _gains(parents, weights)
    matches = compare_bins(first, second, np.minimum, gains)
    own = (np.einsum("cb,b->c", counts, gains) for counts in (first, second))
    return np.asarray(matches / np.sqrt(np.outer(*own)))


def _gains(parents: Ints, weights: Floats) -> Floats:
    """Return how much more a match counts in each bin than in its parent."""
    gains = weights - np.where(parents < 0, 0, weights[parents])
    if not (gains >= 0).all():
        raise UsageError("expected no bin to weigh less than its parent")
    return gains


class PyramidMatchClassifier(HistogramClassifier):
    """The paper's second baseline. `seed` decides the tree."""

    def _learn_bins(self, descriptors: Bytes, rng: np.random.Generator) -> None:
        sample = descriptors[rng.permutation(len(descriptors))[:SAMPLE]]
        found = k_means(sample, 1, rng=rng)
        spread = max(np.sqrt(2 * found.distances.mean()), 1)
        bins, centres = found.members, []
        parents, diameters = np.array([-1]), _diameters(found)
        for _ in range(LEVELS - 1):
            found = k_means(sample, BRANCHES, rng=rng, groups=bins)
            bins = len(parents) + found.members
            centres.append(found.centres)
            parents = np.append(parents, found.groups)
            diameters = np.append(diameters, _diameters(found).clip(max=diameters[found.groups]))
        self._parents, self._bin_weights = parents, np.exp(-FALL_OFF * diameters / spread)
        # List i holds the children of bin i. The root is nobody's child, so row r is bin r + 1.
        self._children = Lists.pack(np.concatenate(centres), parents[1:], len(parents), "l2")

    def _restore_bins(self, state: Mapping[str, Array]) -> int:
        self._children = Lists.restore(state)
        count = self._children.size + 1
        self._parents = saved_array(state, "parents", np.int64, count)
        self._bin_weights = saved_array(state, "bin_weights", np.float64, count)
        ordered = (self._parents >= -1) & (self._parents < np.arange(count))
        if len(self._children) != count or not ordered.all():
            raise ValueError("the pyramid's bins do not form a tree")
        _gains(self._parents, self._bin_weights)
        return count

    def _bin_arrays(self) -> dict[str, Array]:
        return {
            "parents": self._parents,
            "bin_weights": self._bin_weights,
        } | self._children.arrays()

    def _count(self, descriptors: Bytes) -> Floats:
        path: list[Ints] = [np.zeros(len(descriptors), np.int32)]
        for _ in range(LEVELS - 1):
            path.append(nearest_in_list(self._children, descriptors, path[-1])[0] + 1)
        return np.bincount(np.concatenate(path), minlength=len(self._parents)).astype(np.float32)

    def _learn_kernel(self, histograms: Floats) -> Floats:
        return self._kernel(histograms, histograms)

    def _kernel(self, histograms: Floats, taught: Floats) -> Floats:
        return pyramid_match_kernel(
            histograms, taught, parents=self._parents, weights=self._bin_weights
        )


def _diameters(clusters: Clusters) -> Floats:
    farthest = np.zeros(len(clusters.centres))
    np.maximum.at(farthest, clusters.members, clusters.distances)
    return 2 * np.sqrt(farthest)
