"""Bag of words with a chi-square SVM (Laptev et al., 2008; Wang et al., 2009).

The vocabulary is 4,000 k-means centres of at most 100,000 descriptors. Each descriptor counts
for its nearest word by Euclidean distance, and clips are compared by::

    D(a, b) = 1/2 sum (a - b)^2 / (a + b)        K(a, b) = exp(-D(a, b) / A)

on histograms that sum to 1, where A is the mean of D between taught clips.

Small sets get a word for every ten descriptors, or no two clips would share any. k-means is the
best of eight starts, and of fewer as the vocabulary grows: the starts of a large one differ
little and cost much.
"""

from collections.abc import Mapping

import numpy as np

from actionvote.classify.svm import HistogramClassifier, compare_bins
from actionvote.runtime.arrays import Array, Bytes, Floats
from actionvote.search.clusters import k_means
from actionvote.search.exact import ExactIndex
from actionvote.search.interface import saved_array

WORDS = 4000
SAMPLE = 100_000
POINTS_PER_WORD = 10
STARTS = 8

_PRODUCTS_PER_ROUND = 4e10
"""What one round of k-means may cost, over all starts."""


def chi_square_distance(first: Floats, second: Floats) -> Floats:
    """Compare histograms, each first scaled to sum to 1.

    Parameters
    ----------
    first, second
        Counts, ``(m, bins)`` and ``(n, bins)``. No row is all zeros.

    Returns
    -------
    distances
        ``(m, n)``, from 0 for equal histograms to 1 for those that share no bin.
    """
    first, second = (c / c.sum(axis=1, keepdims=True, dtype=np.float64) for c in (first, second))
    # (a - b)^2 / (a + b) = a + b - 4ab / (a + b), and only the last term needs both.
    shared = compare_bins(first, second, lambda a, b: a * b / (a + b), np.ones(first.shape[1]))
    return np.asarray((1 - 2 * shared).clip(0))


def chi_square_kernel(first: Floats, second: Floats, *, scale: float) -> Floats:
    """Return ``exp(-chi_square_distance(first, second) / scale)``.

    Examples
    --------
    >>> chi_square_kernel(np.array([[2, 0]]), np.array([[1, 0], [1, 1]]), scale=1 / 3).round(3)
    array([[1.   , 0.368]])
    """
    return np.asarray(np.exp(-chi_square_distance(first, second) / scale))


class ChiSquareClassifier(HistogramClassifier):
    """The paper's first baseline. `seed` decides the vocabulary."""

    def _learn_bins(self, descriptors: Bytes, rng: np.random.Generator) -> None:
        sample = descriptors[rng.permutation(len(descriptors))[:SAMPLE]]
        # Even a handful of descriptors needs enough words to tell its clips apart.
        count = min(max(len(sample) // POINTS_PER_WORD, 4 * len(self.names_)), WORDS)
        starts = int(np.clip(_PRODUCTS_PER_ROUND / (count * sample.size), 1, STARTS))
        tries = (k_means(sample, count, rng=rng) for _ in range(starts))
        words = min(tries, key=lambda found: int(found.distances.sum())).centres
        self._words = ExactIndex.build(words, "l2")

    def _restore_bins(self, state: Mapping[str, Array]) -> int:
        self._words = ExactIndex.restore(state)
        self._scale = saved_array(state, "scale", np.float64, 1).item()
        if not self._scale > 0 or not len(self._words):
            raise ValueError("the vocabulary is empty, or the kernel's scale is not positive")
        return len(self._words)

    def _bin_arrays(self) -> dict[str, Array]:
        return {"scale": np.array([self._scale]), **self._words.state()}

    def _count(self, descriptors: Bytes) -> Floats:
        words, _ = self._words.search(descriptors, 1)
        return np.bincount(words[:, 0], minlength=len(self._words)).astype(np.float32)

    def _learn_kernel(self, histograms: Floats) -> Floats:
        distances = chi_square_distance(histograms, histograms)
        mean = float(distances.sum()) / max(distances.size - len(distances), 1)
        self._scale = mean if mean > 1e-9 else 1.0  # all clips alike: any scale will do
        return np.asarray(np.exp(-distances / self._scale))

    def _kernel(self, histograms: Floats, taught: Floats) -> Floats:
        return chi_square_kernel(histograms, taught, scale=self._scale)
