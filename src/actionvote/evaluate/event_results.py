"""What an evaluation on recordings found, and its figures for programs and for readers."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from actionvote.evaluate.events import (
    ACTIVITYNET_THRESHOLDS,
    EventScores,
    Span,
    Timed,
    average_precisions,
    frame_accuracy,
    match_events,
    mean_average_precision,
    score_events,
)
from actionvote.evaluate.tables import Table, percent
from actionvote.export.records import seconds
from actionvote.model.settings import Settings
from actionvote.results.rules import EventRules
from actionvote.results.types import Event

THRESHOLD = 0.5
"""The temporal IoU from which a found event counts as a true one."""

CURVE = (0.1, 0.2, 0.3, 0.4, *ACTIVITYNET_THRESHOLDS)


@dataclass(frozen=True)
class EventEvaluation:
    """The found and the true events of every held-out recording. Ratios run from 0 to 1."""

    found: tuple[Event, ...]
    truth: tuple[Span, ...]
    durations: Mapping[str, float]
    """Seconds, by recording."""
    box_iou: float | None
    """The mean over all true boxes, of which a missed one counts 0. ``None`` without any."""
    settings: Settings
    rules: EventRules
    protocol: str
    warnings: tuple[str, ...] = ()

    @cached_property
    def scores(self) -> EventScores:
        """Precision, recall and F1 at `THRESHOLD`."""
        return score_events(self.found, self.truth, threshold=THRESHOLD)

    @cached_property
    def actions(self) -> dict[str, EventScores]:
        """The same for each action."""
        return {
            label: score_events(
                [event for event in self.found if event.label == label],
                [event for event in self.truth if event.label == label],
                threshold=THRESHOLD,
            )
            for label in sorted({event.label for event in self.truth})
        }

    @cached_property
    def map_by_iou(self) -> dict[float, float]:
        """The mean average precision at each temporal IoU of `CURVE`."""
        return {at: mean_average_precision(self.found, self.truth, thresholds=[at]) for at in CURVE}

    @property
    def mean_average_precision(self) -> float:
        """Averaged over the temporal IoUs 0.5, 0.55 ... 0.95, as ActivityNet does."""
        values = [self.map_by_iou[at] for at in ACTIVITYNET_THRESHOLDS]
        return sum(values) / len(values)

    @cached_property
    def frame_accuracy(self) -> float:
        """The share of frames that have just the true labels, and none when idle."""
        return frame_accuracy(self.found, self.truth, self.durations)

    @cached_property
    def mistakes(self) -> tuple[list[Span], list[Event]]:
        """The true events that were missed, and the found ones that match none."""
        matches = match_events(self.found, self.truth, threshold=THRESHOLD).tolist()
        taken = set(matches)
        missed = [event for number, event in enumerate(self.truth) if number not in taken]
        return missed, [e for e, match in zip(self.found, matches, strict=True) if match < 0]

    def as_dict(self) -> dict[str, Any]:
        """Return what ``actionvote evaluate --events --json`` prints under ``events``."""
        missed, extra = self.mistakes
        return {
            **_figures(self.scores),
            "iou_threshold": THRESHOLD,
            "map": self.mean_average_precision,
            "map_by_iou": {f"{at:g}": value for at, value in self.map_by_iou.items()},
            "frame_accuracy": self.frame_accuracy,
            "box_iou": self.box_iou,
            "actions": {label: _figures(scores) for label, scores in self.actions.items()},
            "recordings": len(self.durations),
            "protocol": self.protocol,
            "rules": asdict(self.rules),
            "warnings": list(self.warnings),
            "missed": _ranges(missed),
            "extra": _ranges(extra),
        }

    def table(self) -> Table:
        """Lay out the figures of each action."""
        areas = average_precisions(self.found, self.truth, threshold=THRESHOLD)
        rows = [
            [
                label,
                *(f"{count:,}" for count in (own.true, own.found)),
                *map(percent, (own.precision, own.recall, own.f1, areas[label])),
            ]
            for label, own in self.actions.items()
        ]
        note = (
            f"A found event is right if it has a true one's label and a temporal IoU of {THRESHOLD}"
            " or more with it."
        )
        header = ["Action", "True", "Found", "Precision", "Recall", "F1", "AP"]
        return Table("Events in whole recordings", header, rows, note)

    def headlines(self) -> list[tuple[str, str]]:
        """List the figures that sum it up, each with its meaning."""
        figures = [
            (percent(self.scores.f1), "event F1"),
            (percent(self.scores.precision), "event precision"),
            (percent(self.scores.recall), "event recall"),
            (percent(self.mean_average_precision), "mean AP over IoU 0.5 to 0.95"),
            (percent(self.frame_accuracy), "frames right"),
        ]
        return figures + ([] if self.box_iou is None else [(f"{self.box_iou:.2f}", "mean box IoU")])


def _figures(scores: EventScores) -> dict[str, float]:
    ratios = {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
    return ratios | asdict(scores)


def _ranges(events: Sequence[Timed]) -> list[dict[str, object]]:
    return [
        {"video": e.video, "label": e.label, "start": seconds(e.start), "end": seconds(e.end)}
        for e in events
    ]
