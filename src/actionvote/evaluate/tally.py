"""Right and wrong answers, counted by action."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionvote.runtime.arrays import Floats, Ints


@dataclass(frozen=True)
class Tally:
    """A confusion matrix, and the figures read from it. A clip without an answer is wrong.

    Examples
    --------
    >>> tally = Tally.count(["run", "walk", "walk", "walk"], ["run", "run", "walk", None])
    >>> tally.confusion.tolist(), tally.accuracy, round(tally.mean_class_accuracy, 3)
    ([[1, 0], [1, 1]], 0.5, 0.667)
    """

    labels: tuple[str, ...]
    confusion: Ints
    """``(labels, labels)``: rows are the true actions and columns the answers."""
    unanswered: Ints
    """``(labels,)``: the clips of each action that are in no column."""

    @classmethod
    def count(cls, truths: Sequence[str], answers: Sequence[str | None]) -> Self:
        """Count one true label and one answer for each clip."""
        labels = sorted({label for label in (*truths, *answers) if label is not None})
        place = {label: number for number, label in enumerate([*labels, None])}
        counts = np.zeros((len(labels), len(labels) + 1), int)
        for truth, answer in zip(truths, answers, strict=True):
            counts[place[truth], place[answer]] += 1
        return cls(tuple(labels), counts[:, :-1], counts[:, -1])

    @property
    def clips(self) -> Ints:
        """How many clips show each action."""
        return np.asarray(self.confusion.sum(axis=1) + self.unanswered)

    @property
    def recalls(self) -> Floats:
        """The share of each action's clips that were named rightly."""
        return np.asarray(self.confusion.diagonal() / np.maximum(self.clips, 1))

    @property
    def right(self) -> int:
        return int(self.confusion.trace())

    @property
    def total(self) -> int:
        return int(self.clips.sum())

    @property
    def accuracy(self) -> float:
        return self.right / self.total

    @property
    def mean_class_accuracy(self) -> float:
        """The mean recall of the actions that were tested, so that a rare one counts fully."""
        return float(self.recalls[self.clips > 0].mean())
