"""What all classifiers have in common: bags of descriptors in, clip labels out."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from actionvote.classify.estimator import Estimator, decision_values, share_right
from actionvote.classify.labels import LabelList
from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints


@dataclass(frozen=True)
class Verdict:
    """The answer for one bag of points. Arrays follow the classifier's ``classes_``."""

    label: str | None
    """``None`` when there were no points or nothing taught fits."""
    confidence: float
    """From 0 to 1: how far the top class can be trusted."""
    scores: Floats
    """Finite, and higher is better."""
    probabilities: Floats
    top: str | None
    """The best class with ties broken, even when refused. ``None`` only without points."""


@dataclass(frozen=True)
class TrainingSet:
    """Taught clips, as the classifiers take them."""

    descriptors: Bytes
    """The points of all clips, in the order given, ``(points, values)``."""
    clip: Ints
    """For each point, its clip."""
    classes: Ints
    """For each clip, its place in ``classes_``."""
    groups: Ints
    """For each clip, a number that it shares with clips of the same subject or recording."""
    labels: Array
    """The distinct labels, in order."""

    @classmethod
    def of(
        cls, bags: Sequence[Array], labels: Sequence[Any], groups: Sequence[Hashable] | None
    ) -> Self:
        for what, values in (("labels", labels), ("groups", groups)):
            if values is not None and (shape := np.array(values, object).shape) != (len(bags),):
                raise UsageError(f"got {len(bags)} clips but {what} of shape {shape}")
        if len(bags) == 0:
            raise UsageError("nothing to learn from: there are no clips")
        distinct, classes = np.unique(list(labels), return_inverse=True)
        numbers: dict[Hashable, int] = {}
        group_numbers = [
            numbers.setdefault((clip,) if group is None else group, len(numbers))
            for clip, group in enumerate([None] * len(bags) if groups is None else groups)
        ]
        descriptors = np.concatenate([as_bytes(bag) for bag in bags])
        clip = np.repeat(np.arange(len(bags), dtype=np.int32), [len(bag) for bag in bags])
        return cls(descriptors, clip, classes, np.array(group_numbers), distinct)


def as_bytes(descriptors: Array) -> Bytes:
    """Store values from 0 to 1 as bytes. Bytes pass unchanged."""
    if descriptors.ndim != 2:
        raise UsageError(f"expected descriptors as (points, values), got {descriptors.shape}")
    if descriptors.dtype == np.uint8:
        return descriptors
    if not ((descriptors >= 0) & (descriptors <= 1.001)).all():
        raise UsageError("expected descriptors as bytes, or as numbers from 0 to 1")
    return np.asarray(np.rint(descriptors * 255), dtype=np.uint8)


def with_prefix(prefix: str, state: Mapping[str, Array]) -> dict[str, Array]:
    """Name a part's arrays so that they can lie beside those of other parts."""
    return {f"{prefix}.{name}": array for name, array in state.items()}


def without_prefix(prefix: str, state: Mapping[str, Array]) -> dict[str, Array]:
    """Pick out the arrays that `with_prefix` named."""
    start = f"{prefix}."
    return {name.removeprefix(start): state[name] for name in state if name.startswith(start)}


class Classifier(Estimator, ABC):
    """Learns from bags of descriptors, one ``(points, values)`` array to a clip."""

    names_: tuple[str, ...]
    """`classes_` as text, which is how a `Verdict` names them."""

    def fit(
        self,
        bags: Sequence[Array],
        labels: Sequence[Any],
        *,
        groups: Sequence[str | None] | None = None,
    ) -> Self:
        """Learn the labels. A clip without a group is a group of its own."""
        taught = TrainingSet.of(bags, labels, groups)
        if len(taught.descriptors) == 0:
            raise UsageError("nothing to learn from: no clip has any points")
        self._name_classes(taught.labels)
        try:
            self._learn(taught)
        except BaseException:
            del self.classes_  # What is half learned must not pass for fitted.
            raise
        return self

    def decide(self, descriptors: Array) -> Verdict:
        """Label one clip."""
        self._require_fit()
        if len(descriptors) == 0:
            return self._no_verdict()
        return self._decide(as_bytes(descriptors))

    def predict(self, bags: Iterable[Array]) -> list[Any]:
        """Label several clips, with ``None`` where nothing taught fits.

        `numpy.asarray`, and so scikit-learn, sees ``"background"`` there, or -1 among numbers.
        """
        return LabelList([verdict.label for verdict in self._verdicts(bags)], self.classes_)

    def predict_proba(self, bags: Iterable[Array]) -> Floats:
        """Give ``(clips, classes)`` probabilities in the order of `classes_`."""
        return self._table([verdict.probabilities for verdict in self._verdicts(bags)])

    def decision_function(self, bags: Iterable[Array]) -> Floats:
        """Give ``(clips, classes)`` scores, or with two classes the second one's lead."""
        return decision_values(self._table([verdict.scores for verdict in self._verdicts(bags)]))

    def score(self, bags: Iterable[Array], labels: Iterable[object]) -> float:
        """Give the share of right labels. For ``None`` and ``background``, no label is right."""
        return share_right([verdict.label for verdict in self._verdicts(bags)], labels)

    def _verdicts(self, bags: Iterable[Array]) -> list[Verdict]:
        self._require_fit()
        return [self.decide(bag) for bag in bags]

    def _name_classes(self, classes: Array) -> None:
        self.classes_, self.names_ = classes, tuple(map(str, classes))

    def _no_verdict(self) -> Verdict:
        count = len(self.classes_)
        return Verdict(None, 0.0, np.zeros(count), np.full(count, 1 / count), None)

    @abstractmethod
    def state(self) -> dict[str, Array]:
        """Return what was learned, as plain numeric arrays for the model file."""

    @abstractmethod
    def restore(self, classes: Sequence[str], state: Mapping[str, Array]) -> Self:
        """Take back a `state`, whose arrays may be read-only memory maps.

        Raises `KeyError` or `ValueError` where the arrays do not fit together.
        """

    @abstractmethod
    def _learn(self, taught: TrainingSet) -> None: ...

    @abstractmethod
    def _decide(self, descriptors: Bytes) -> Verdict: ...
