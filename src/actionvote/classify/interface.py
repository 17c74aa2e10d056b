"""What all classifiers have in common: bags of descriptors in, clip labels out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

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
class Lesson:
    """Taught clips, as the classifiers take them."""

    descriptors: Bytes
    """The points of all clips, in the order given, ``(points, values)``."""
    clip: Ints
    """For each point, its clip."""
    classes: Ints
    """For each clip, its place in ``classes_``."""
    groups: Ints
    """For each clip, a number that it shares with clips of the same subject or recording."""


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


class Classifier(ABC):
    """Learns from bags of descriptors, one ``(points, values)`` array to a clip."""

    classes_: tuple[str, ...]

    def fit(
        self,
        bags: Sequence[Array],
        labels: Sequence[str],
        *,
        groups: Sequence[str | None] | None = None,
    ) -> Self:
        """Learn the labels. A clip without a group is a group of its own."""
        if len(bags) != len(labels):
            raise UsageError(f"got {len(bags)} clips but {len(labels)} labels")
        sizes = [len(bag) for bag in bags]
        if not any(sizes):
            raise UsageError("nothing to learn from: no clip has any points")
        names, classes = np.unique(np.asarray(labels, dtype=str), return_inverse=True)
        self.classes_ = tuple(names.tolist())
        numbers: dict[str | int, int] = {}
        group_numbers = [
            numbers.setdefault(clip if group is None else group, len(numbers))
            for clip, group in enumerate([None] * len(bags) if groups is None else groups)
        ]
        descriptors = np.concatenate([as_bytes(bag) for bag in bags])
        clip = np.repeat(np.arange(len(bags), dtype=np.int32), sizes)
        self._learn(Lesson(descriptors, clip, classes, np.array(group_numbers)))
        return self

    def decide(self, descriptors: Array) -> Verdict:
        """Label one clip."""
        if len(descriptors) == 0:
            return self._no_verdict()
        return self._decide(as_bytes(descriptors))

    def predict(self, bags: Sequence[Array]) -> list[str | None]:
        """Label several clips."""
        return [self.decide(bag).label for bag in bags]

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
    def _learn(self, lesson: Lesson) -> None: ...

    @abstractmethod
    def _decide(self, descriptors: Bytes) -> Verdict: ...
