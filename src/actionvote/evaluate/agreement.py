"""How well found events agree with true ones: as events, frame by frame, and in total time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from actionvote.evaluate.events import EventScores, Timed, by_video, match_events
from actionvote.evaluate.frames import Actions, FrameCounts, Stretch, stretches
from actionvote.evaluate.totals import TotalsAgreement, compare_totals
from actionvote.evaluate.wording import coefficient, percent
from actionvote.export.records import seconds
from actionvote.results.notebook import html_table
from actionvote.runtime.arrays import Floats

THRESHOLD = 0.5
"""The temporal IoU from which a found event counts as a true one."""


@dataclass(frozen=True, repr=False)
class Agreement:
    """Two accounts of the same videos, and the figures read from them. Ratios run from 0 to 1."""

    found: tuple[Timed, ...]
    truth: tuple[Timed, ...]
    durations: Mapping[str, float]
    """Seconds, for every video, also those without events."""
    warnings: tuple[str, ...] = field(default=(), kw_only=True)

    def __repr__(self) -> str:
        figures = f"kappa {coefficient(self.kappa)}, event F1 {percent(self.scores.f1)}"
        return f"<{type(self).__name__} on {len(self.durations)} videos: {figures}>"

    def _repr_html_(self) -> str:
        from actionvote.evaluate import agreement_tables as tables  # They import this module.

        figures = ", ".join(" ".join(pair) for pair in tables.agreement_headlines(self))
        parts = [lay(self) for lay in (tables.event_table, tables.frame_table, tables.totals_table)]
        return html_table(figures, (), (), self.warnings) + "".join(
            html_table(part.title, part.header, part.rows, [part.note]) for part in parts
        )

    @cached_property
    def labels(self) -> list[str]:
        """The actions that either side names."""
        return sorted({event.label for event in (*self.truth, *self.found)})

    @cached_property
    def mistakes(self) -> tuple[list[Timed], list[Timed]]:
        """The true events that were missed, and the found ones that match none."""
        matches = match_events(self.found, self.truth, threshold=THRESHOLD).tolist()
        taken = set(matches)
        missed = [event for number, event in enumerate(self.truth) if number not in taken]
        return missed, [e for e, match in zip(self.found, matches, strict=True) if match < 0]

    @property
    def scores(self) -> EventScores:
        """Precision, recall and F1 of events, at `THRESHOLD`."""
        matched = len(self.truth) - len(self.mistakes[0])
        return EventScores(matched, len(self.found), len(self.truth))

    @cached_property
    def actions(self) -> dict[str, EventScores]:
        """The same for each action."""
        true, found, missed = (
            Counter(event.label for event in events)
            for events in (self.truth, self.found, self.mistakes[0])
        )
        return {
            label: EventScores(true[label] - missed[label], found[label], true[label])
            for label in self.labels
        }

    @cached_property
    def videos(self) -> dict[str, "Agreement"]:
        """The agreement on each video alone."""
        found, truth = by_video(self.found), by_video(self.truth)
        return {
            video: Agreement(tuple(found[video]), tuple(truth[video]), {video: duration})
            for video, duration in self.durations.items()
        }

    @cached_property
    def stretches(self) -> dict[str, list[Stretch]]:
        """Each video's frames, with the actions that either side gives them."""
        return {
            video: list(stretches(own.found, own.truth, self.durations[video]))
            for video, own in self.videos.items()
        }

    @cached_property
    def frames(self) -> FrameCounts:
        return FrameCounts.of(chain(*self.stretches.values()))

    @property
    def frame_accuracy(self) -> float:
        """The share of frames that have just the true labels, and none when idle."""
        return self.frames.accuracy

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa of those frames."""
        return self.frames.kappa

    def frame_scores(self, label: str) -> EventScores:
        """Precision, recall and F1 of one action's frames."""
        own, action = self.frames.only(label), Actions([label])
        truths, founds = own.margins
        return EventScores(own.pairs[action, action], founds[action], truths[action])

    @cached_property
    def totals(self) -> dict[str, Floats]:
        """For each action, the ``(videos, 2)`` summed seconds of its true and its found events."""
        rows = {video: row for row, video in enumerate(self.durations)}
        totals = {label: np.zeros((len(rows), 2)) for label in self.labels}
        for side, events in enumerate((self.truth, self.found)):
            for event in events:
                totals[event.label][rows[event.video], side] += event.end - event.start
        return {label: own.round(6) for label, own in totals.items()}

    @cached_property
    def totals_agreement(self) -> dict[str, TotalsAgreement]:
        """How those agree across the videos."""
        return {label: compare_totals(own) for label, own in self.totals.items()}

    def as_dict(self) -> dict[str, Any]:
        """Return what ``actionvote compare --json`` prints."""
        missed, extra = self.mistakes
        return {
            **self._overall(),
            "iou_threshold": THRESHOLD,
            "actions": {label: self._of_action(label) for label in self.labels},
            "videos": [self._of_video(video, row) for row, video in enumerate(self.durations)],
            "warnings": list(self.warnings),
            "missed": _ranges(missed),
            "extra": _ranges(extra),
        }

    def _overall(self) -> dict[str, Any]:
        return {"frame_accuracy": self.frame_accuracy, "kappa": self.kappa} | _figures(self.scores)

    def _of_action(self, label: str) -> dict[str, Any]:
        kappa = self.frames.only(label).kappa
        return {
            **_figures(self.actions[label]),
            "frames": {**_figures(self.frame_scores(label)), "kappa": kappa},
            "total_seconds": asdict(self.totals_agreement[label]),
        }

    def _of_video(self, video: str, row: int) -> dict[str, Any]:
        return {
            "video": video,
            "seconds": seconds(self.durations[video]),
            **self.videos[video]._overall(),
            "total_seconds": {
                label: dict(zip(("true", "found"), own[row].tolist(), strict=True))
                for label, own in self.totals.items()
            },
        }


def _figures(scores: EventScores) -> dict[str, float]:
    ratios = {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
    return ratios | asdict(scores)


def _ranges(events: Sequence[Timed]) -> list[dict[str, object]]:
    return [
        {"video": e.video, "label": e.label, "start": seconds(e.start), "end": seconds(e.end)}
        for e in events
    ]
