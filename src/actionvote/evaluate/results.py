"""What an evaluation found."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from actionvote.datasets.example import Example, is_background
from actionvote.evaluate.tally import Tally
from actionvote.evaluate.wording import percent
from actionvote.model.clips import describe_range
from actionvote.model.contributions import Contribution
from actionvote.model.settings import Settings
from actionvote.results.types import Prediction
from actionvote.runtime.arrays import Ints

CONFIDENCE_BANDS = 5


@dataclass(frozen=True)
class Outcome:
    """One clip, and what a model that had never seen it answered."""

    example: Example
    prediction: Prediction
    fold: int

    @property
    def right(self) -> bool:
        """Whether it got its true label. A refusal is right for ``background`` alone."""
        return self.refused if self.is_background else self.prediction.label == self.example.label

    @property
    def refused(self) -> bool:
        """Whether it got no label: nothing moved, or nothing taught fitted."""
        return self.prediction.label is None

    @property
    def is_background(self) -> bool:
        """Whether the clip shows no action, so that a refusal is right."""
        return is_background(self.example.label)

    def as_dict(self) -> dict[str, Any]:
        """Return plain values, ready for JSON."""
        example, prediction = self.example, self.prediction
        return {
            "video": prediction.video,
            "start": example.start,
            "end": example.end,
            "group": example.group,
            "fold": self.fold,
            "truth": example.label,
            "top": prediction.top,
            "label": prediction.label,
            "confidence": prediction.confidence,
            "scores": prediction.scores,
        }

    def describe_clip(self) -> str:
        """Name the clip by its file, the file's folder and its range."""
        name = "/".join(Path(self.prediction.video).parts[-2:])
        return describe_range(name, self.example.start, self.example.end)


@dataclass(frozen=True)
class ActionFigures:
    """How one action fared. A refusal lowers recall, and a named ``background`` clip precision."""

    clips: int
    recall: float
    precision: float
    f1: float
    refused: int
    no_points: int


@dataclass(frozen=True)
class CurvePoint:
    """A point of the learning curve."""

    clips_per_action: float
    """How many were taught, on average."""
    mean_class_accuracy: float


@dataclass(frozen=True)
class Band:
    """The answers whose confidence falls into one range."""

    clips: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The answers for all clips, and the figures read from them.

    A refused clip is wrong. Clips of the ``background`` class stand apart: refusing them raises no
    figure but `background`, and naming one is a mistake.
    """

    outcomes: tuple[Outcome, ...]
    """In the order of the examples."""
    settings: Settings
    protocol: str
    """The folds, in words."""
    learning_curve: tuple[CurvePoint, ...] = ()
    warnings: tuple[str, ...] = ()
    contributions: tuple[Contribution, ...] = ()
    """What the folds' models measured on the clips that they were taught, on average."""

    def __repr__(self) -> str:
        accuracy = f"mean class accuracy {percent(self.mean_class_accuracy)}"
        return f"<Evaluation of {len(self.outcomes)} clips, {self.protocol}: {accuracy}>"

    @cached_property
    def scored(self) -> list[Outcome]:
        """The outcomes of the clips that show an action."""
        return [outcome for outcome in self.outcomes if not outcome.is_background]

    @cached_property
    def tally(self) -> Tally:
        """The count by the label that `predict` would give."""
        truths = [outcome.example.label for outcome in self.scored]
        return Tally.count(truths, [outcome.prediction.label for outcome in self.scored])

    @cached_property
    def top_score_tally(self) -> Tally:
        """The count by top score, as if nothing were refused."""
        truths = [outcome.example.label for outcome in self.scored]
        return Tally.count(truths, [outcome.prediction.top for outcome in self.scored])

    @property
    def mean_class_accuracy(self) -> float:
        """From 0 to 1."""
        return self.tally.mean_class_accuracy

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tally.labels

    @property
    def confusion(self) -> Ints:
        """Counts of clips: rows are the true `labels` and columns the answers, refusals aside."""
        return self.tally.confusion

    @property
    def refused(self) -> int:
        return sum(outcome.refused for outcome in self.scored)

    @property
    def background(self) -> tuple[int, int]:
        """How many ``background`` clips were refused, and how many there are."""
        refusals = [outcome.refused for outcome in self.outcomes if outcome.is_background]
        return sum(refusals), len(refusals)

    @property
    def mistakes(self) -> list[Outcome]:
        """The wrong answers and then the wrong refusals, each the most confident first."""
        wrong = [outcome for outcome in self.outcomes if not outcome.right]
        return sorted(wrong, key=lambda outcome: (outcome.refused, -outcome.prediction.confidence))

    @property
    def actions(self) -> dict[str, ActionFigures]:
        tally = self.tally
        named = Counter(outcome.prediction.label for outcome in self.outcomes)
        blank = Counter(o.example.label for o in self.scored if o.prediction.top is None)
        columns = tally.clips, tally.confusion.diagonal(), tally.recalls, tally.unanswered
        return {
            label: ActionFigures(
                clips=clips,
                recall=recall,
                precision=right / max(named[label], 1),
                f1=2 * right / (clips + named[label]),
                refused=refused,
                no_points=blank[label],
            )
            for label, clips, right, recall, refused in zip(
                tally.labels, *(column.tolist() for column in columns), strict=True
            )
        }

    @property
    def reliability(self) -> list[Band]:
        """How often a given label is right, for each fifth of the confidence range that has one."""
        answered = [outcome for outcome in self.outcomes if not outcome.refused]
        confidence = np.array([outcome.prediction.confidence for outcome in answered])
        right = np.array([outcome.right for outcome in answered])
        band = np.minimum(np.floor(confidence * CONFIDENCE_BANDS), CONFIDENCE_BANDS - 1)
        return [
            Band(int(own.sum()), float(confidence[own].mean()), float(right[own].mean()))
            for own in band == np.unique(band)[:, None]
        ]

    def as_dict(self) -> dict[str, Any]:
        """Return what ``actionvote evaluate --json`` prints."""
        return {
            **_accuracies(self.tally),
            "labels": list(self.labels),
            "confusion": self.confusion.tolist(),
            "no_points": int(self.top_score_tally.unanswered.sum()),
            "refused": self.refused,
            "with_refusals": _accuracies(self.tally),
            "by_top_score": _accuracies(self.top_score_tally),
            "background": dict(zip(("refused", "clips"), self.background, strict=True)),
            "actions": {label: asdict(figures) for label, figures in self.actions.items()},
            "reliability": [asdict(band) for band in self.reliability],
            "learning_curve": [asdict(step) for step in self.learning_curve],
            "contributions": [asdict(part) for part in self.contributions],
            "protocol": self.protocol,
            "settings": asdict(self.settings),
            "warnings": list(self.warnings),
            "clips": [outcome.as_dict() for outcome in self.outcomes],
        }


def _accuracies(tally: Tally) -> dict[str, float]:
    return {"mean_class_accuracy": tally.mean_class_accuracy, "accuracy": tally.accuracy}
