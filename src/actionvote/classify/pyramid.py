"""An SVM on the vocabulary-guided pyramid match kernel (Grauman and Darrell, 2007).

Hierarchical k-means cuts descriptor space into a tree of bins: ten branches, five levels with
the root. Two clips match as many points in a bin as the emptier of them has there. Matches that
the bin's children did not already make are new, and count ``1 / (1 + diameter)``::

    K(X, Y) = sum over bins of weight * (min(x, y) - the same summed over its children)
            = sum over bins of (weight - parent's weight) * min(x, y)

A bin's diameter is taken as twice the distance from its centre to its farthest taught
descriptor, with values from 0 to 1, and as no more than its parent's. Weights therefore never
fall towards the leaves, so K is a sum of intersection kernels and positive semi-definite. It is
divided by ``sqrt(K(X, X) K(Y, Y))``, or long clips would match everything.
"""

from collections.abc import Mapping

import numpy as np

from actionvote.classify.svm import HistogramClassifier, compare_bins
from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints
from actionvote.search.clusters import k_means, nearest_in_list
from actionvote.search.interface import saved_array
from actionvote.search.lists import Lists

BRANCHES = 10
LEVELS = 5
SAMPLE = 200_000


def pyramid_match_kernel(
    first: Floats, second: Floats, *, parents: Ints, diameters: Floats
) -> Floats:
    """Compare sets of points that were counted in one tree of bins.

    Parameters
    ----------
    first, second
        Counts, ``(m, bins)`` and ``(n, bins)``. A point counts in every bin from the root down
        to its leaf. No set is empty.
    parents
        ``(bins,)``: each bin's parent, and -1 for the root.
    diameters
        ``(bins,)``: none is larger than its parent's.

    Returns
    -------
    kernel
        ``(m, n)``, 1 for equal sets.

    Examples
    --------
    One point each, in different leaves, so they match only at the root:

    >>> tree = {"parents": np.array([-1, 0, 0]), "diameters": np.array([3.0, 0, 0])}
    >>> pyramid_match_kernel(np.array([[1, 1, 0]]), np.array([[1, 0, 1]]), **tree)
    array([[0.25]])
    """
    weights = 1 / (1 + diameters)
    gains = weights - np.where(parents < 0, 0, weights[parents])
    if (gains < 0).any():
        raise UsageError("expected no bin to be wider than its parent")
    matches = compare_bins(first, second, np.minimum, gains)
    own = (np.einsum("cb,b->c", counts, gains) for counts in (first, second))
    return np.asarray(matches / np.sqrt(np.outer(*own)))


class PyramidMatchClassifier(HistogramClassifier):
    """The paper's second baseline. `seed` decides the tree."""

    def _learn_bins(self, descriptors: Bytes, rng: np.random.Generator) -> None:
        sample = descriptors[rng.permutation(len(descriptors))[:SAMPLE]]
        bins = np.zeros(len(sample), np.int64)
        centres, parents, diameters = [], np.zeros(0, np.int64), np.zeros(0)
        for level in range(LEVELS):
            found = k_means(sample, BRANCHES if level else 1, rng=rng, groups=bins)
            widths = np.zeros(len(found.centres))
            np.maximum.at(widths, found.members, 2 * np.sqrt(found.distances) / 255)
            bins = len(parents) + found.members
            centres.append(found.centres)
            parents = np.append(parents, found.groups if level else -1)
            diameters = np.append(
                diameters, np.minimum(widths, diameters[found.groups]) if level else widths
            )
        self._parents, self._diameters = parents, diameters
        # List i holds the children of bin i. The root is nobody's child, so row r is bin r + 1.
        self._children = Lists.pack(np.concatenate(centres[1:]), parents[1:], len(parents), "l2")

    def _restore_bins(self, state: Mapping[str, Array]) -> int:
        self._children = Lists.restore(state)
        count = self._children.size + 1
        self._parents = saved_array(state, "parents", np.int64, count)
        self._diameters = saved_array(state, "diameters", np.float64, count)
        ordered = (self._parents >= -1) & (self._parents < np.arange(count))
        if len(self._children) != count or not ordered.all():
            raise ValueError("the pyramid's bins do not form a tree")
        return count

    def _bin_arrays(self) -> dict[str, Array]:
        return {"parents": self._parents, "diameters": self._diameters, **self._children.arrays()}

    def _count(self, descriptors: Bytes) -> Floats:
        path: list[Ints] = [np.zeros(len(descriptors), np.int32)]
        for _ in range(LEVELS - 1):
            path.append(nearest_in_list(self._children, descriptors, path[-1])[0] + 1)
        return np.bincount(np.concatenate(path), minlength=len(self._parents)).astype(np.float32)

    def _learn_kernel(self, histograms: Floats) -> Floats:
        return self._kernel(histograms, histograms)

    def _kernel(self, histograms: Floats, taught: Floats) -> Floats:
        return pyramid_match_kernel(
            histograms, taught, parents=self._parents, diameters=self._diameters
        )
