"""What the bag-of-words baselines share: a histogram of each clip, and SVMs on a kernel.

There is one SVM for each class against the rest, with the customary C = 100. Scores are their
signed margins. Probabilities are a softmax of the scores, whose sharpness is fitted on taught
clips that were held out by group. Only fitting needs scikit-learn.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Self

import numpy as np

from actionvote.classify.interface import Classifier, TrainingSet, Verdict
from actionvote.datasets.example import is_background
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints
from actionvote.search.interface import saved_array

PENALTY = 100.0

_FOLDS = 5
_SHARPNESSES = np.geomspace(0.25, 32, 29)
_UNFITTED_SHARPNESS = 2.0


class HistogramClassifier(Classifier):
    """Counts a clip's descriptors in the bins of a vocabulary, and classifies the counts."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    @abstractmethod
    def _learn_bins(self, descriptors: Bytes, rng: np.random.Generator) -> None: ...

    @abstractmethod
    def _restore_bins(self, state: Mapping[str, Array]) -> int:
        """Take back what `_bin_arrays` gave, and return the number of bins."""

    @abstractmethod
    def _bin_arrays(self) -> dict[str, Array]: ...

    @abstractmethod
    def _count(self, descriptors: Bytes) -> Floats:
        """Return one clip's histogram."""

    @abstractmethod
    def _learn_kernel(self, histograms: Floats) -> Floats:
        """Fit what the kernel takes from the taught clips, and return it between them."""

    @abstractmethod
    def _kernel(self, histograms: Floats, taught: Floats) -> Floats: ...

    def _learn(self, taught: TrainingSet) -> None:
        self._learn_bins(taught.descriptors, np.random.default_rng(self.seed))
        clips, firsts = np.unique(taught.clip, return_index=True)
        bags = np.split(taught.descriptors, firsts[1:])
        # Held bin by bin, which is how `compare_bins` reads them.
        self._by_bin = np.stack([self._count(bag) for bag in bags], axis=1, dtype=np.float32)
        kernel = self._learn_kernel(self._by_bin.T)
        classes = taught.classes[clips]
        self._weights = _fit_svms(kernel, classes, len(self.names_))
        self._sharpness = _fit_sharpness(kernel, classes, taught.groups[clips])

    def _decide(self, descriptors: Bytes) -> Verdict:
        kernel = self._kernel(self._count(descriptors)[None], self._by_bin.T)
        scores = _margins(kernel, self._weights)[0]
        probabilities = np.exp(_log_softmax(self._sharpness * scores))
        ranked = np.argsort(-scores, kind="stable")
        best = min(ranked, key=lambda number: is_background(self.names_[number]))
        top = self.names_[best]
        label = None if is_background(self.names_[ranked[0]]) else top
        return Verdict(label, float(probabilities[best]), scores, probabilities, top)

    def state(self) -> dict[str, Array]:
        return {
            "histograms": self._by_bin,
            "weights": self._weights,
            "sharpness": np.array([self._sharpness]),
            **self._bin_arrays(),
        }

    def restore(self, classes: Sequence[str], state: Mapping[str, Array]) -> Self:
        self._name_classes(np.array(list(classes), str))
        self._by_bin = saved_array(state, "histograms", np.float32, self._restore_bins(state), None)
        clips = self._by_bin.shape[1]
        self._weights = saved_array(state, "weights", np.float64, len(classes), clips + 1)
        self._sharpness = saved_array(state, "sharpness", np.float64, 1).item()
        return self


def compare_bins(
    first: Floats, second: Floats, term: Callable[[Floats, Floats], Floats], weights: Floats
) -> Floats:
    """Sum ``weight * term(a, b)`` over the bins, for each pair of a `first` and a `second` row.

    The term must vanish with ``a``: most bins of a clip are empty, and those are skipped.
    """
    if first.ndim != 2 or not first.shape[1:] == second.shape[1:] == weights.shape:
        raise ValueError(
            f"expected histograms as (clips, {len(weights)}), got {first.shape} and {second.shape}"
        )
    by_bin = np.ascontiguousarray(second.T)
    sums = np.empty((len(first), len(second)))
    for row, histogram in enumerate(first):
        bins = np.flatnonzero(histogram)
        terms = term(histogram[bins, None].astype(np.float64), by_bin[bins])
        sums[row] = np.einsum("b,bc->c", weights[bins], terms)
    return sums


def _fit_svms(kernel: Floats, classes: Ints, count: int) -> Floats:
    """Return, for each class, a weight for each clip and then the intercept."""
    from sklearn.svm import SVC

    weights = np.zeros((count, len(classes) + 1))
    present = np.unique(classes)
    if len(present) > 1:
        for number in present:
            svm = SVC(C=PENALTY, kernel="precomputed").fit(kernel, classes == number)
            weights[number, svm.support_] = svm.dual_coef_[0]
            weights[number, -1] = svm.intercept_[0]
    # Kernels are at most 1, so this is below any score: a class without points never wins.
    weights[np.setdiff1d(range(count), present), -1] = -1 - np.abs(weights).sum(axis=1).max()
    return weights


def _margins(kernel: Floats, weights: Floats) -> Floats:
    return np.asarray(np.einsum("qt,ct->qc", kernel, weights[:, :-1]) + weights[:, -1])


def _fit_sharpness(kernel: Floats, classes: Ints, groups: Ints) -> float:
    """Find the factor on the scores that makes held-out clips' labels likeliest."""
    folds = np.unique(groups, return_inverse=True)[1] % _FOLDS
    losses, tested = np.zeros(len(_SHARPNESSES)), 0
    # Platt's allowance for error keeps a perfect record from claiming certainty.
    doubt = 1 / (len(classes) + 2)
    for fold in np.unique(folds):
        taught = folds != fold
        present, numbers = np.unique(classes[taught], return_inverse=True)
        held = ~taught & np.isin(classes, present)
        if len(present) > 1 and held.any():
            weights = _fit_svms(kernel[np.ix_(taught, taught)], numbers, len(present))
            scores = _margins(kernel[np.ix_(held, taught)], weights)
            targets = (1 - doubt) * (classes[held, None] == present) + doubt / len(present)
            logs = _log_softmax(_SHARPNESSES[:, None, None] * scores)
            losses -= (targets * logs).sum(axis=(1, 2))
            tested += len(scores)
    return float(_SHARPNESSES[losses.argmin()]) if tested else _UNFITTED_SHARPNESS


def _log_softmax(scores: Floats) -> Floats:
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True))
