"""Everything that the studio knows about one folder, and the steps that join its parts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from actionvote.errors import DataError
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.results.types import Event
from actionvote.runtime.threads import count_jobs
from actionvote.studio import review
from actionvote.studio.findings import Findings, LatestFindings
from actionvote.studio.folder import Folder
from actionvote.studio.jobs import Job, Jobs
from actionvote.studio.labels import Labels
from actionvote.studio.marks import Mark
from actionvote.studio.teacher import Teacher

Settled = list[tuple[Event, Mark | None]]
"""A video's events, each with the mark that speaks for it."""


class Workspace:
    """A folder's videos, labels, model and events."""

    def __init__(self, folder: Folder, table: Path, template: ActionRecognizer) -> None:
        self.folder = folder
        self.labels = Labels(folder, table)
        self.findings = LatestFindings(folder)
        self.teacher = Teacher(folder, self.findings, template)
        self.jobs, self.threads = Jobs(), count_jobs(template.jobs)
        self._settled: dict[str, tuple[Findings, list[Mark], Settled]] = {}

    def settled(self, keys: Sequence[str] | None = None) -> dict[str, Settled]:
        """Give the events of those of the videos that have been searched, by default of all."""
        marked, searched, settled = self.labels.now().by_video, self.findings.by_video, {}
        for key in self.folder.videos if keys is None else keys:
            if (found := searched.get(key)) is None:
                continue
            marks, known = marked.get(key, []), self._settled.get(key)
            if known is None or known[0] is not found or known[1] != marks:
                pairs = list(zip(found.events, review.settle(found, marks), strict=True))
                known = self._settled[key] = found, marks, pairs
            settled[key] = known[2]
        return settled

    def judge(self, number: int, verdict: Mark) -> Mark | None:
        """Record the verdict on an event, in the place of any earlier verdict on it."""
        events = self.settled([verdict.video]).get(verdict.video, [])
        event, earlier = events[number] if number < len(events) else (None, None)
        if event is None or review.span_of(event) != verdict.reviewed:
            raise DataError(["That event is from an earlier search. Nothing was changed."])
        # An earlier model's longer event may have had a verdict that also covers other events.
        alone = earlier and earlier.reviewed and sum(mark is earlier for _, mark in events) == 1
        replaced = earlier if alone else None
        verdict = replace(
            verdict, end=min(verdict.span[1], self.folder.open(verdict.video).duration)
        )
        if verdict.is_background:
            marks = self.labels.now().by_video.get(verdict.video, [])
            verdict = review.spare_actions(verdict, [m for m in marks if m != replaced])
        verb = {"accepted": "Accept", "relabelled": "Relabel", "rejected": "Reject"}
        title = f"{verb[review.status(event, verdict)]} {event.label}"
        return self.labels.edit(title, replaced, verdict)

    def teach(self, first: str | None, rules: dict[str, Any]) -> None:
        """Start teaching. Then search again wherever there are events, in video `first` first."""
        if problems := self.labels.now().contents.problems:
            raise DataError(problems)
        entries = self.labels.teachable()

        def work(job: Job) -> str:
            self.teacher.teach(entries, job)
            if searched := sorted(self.settled(), key=lambda key: key != first):
                return f"Taught again. {self._search(searched, rules, job)}"
            return "The model is ready."

        self.jobs.start(work)

    def search(self, keys: Sequence[str], rules: dict[str, Any]) -> None:
        """Start detecting in videos."""
        self.jobs.start(lambda job: self._search(keys, rules, job))

    def _search(self, keys: Sequence[str], rules: dict[str, Any], job: Job) -> str:
        count = self.teacher.search(keys, rules, job)
        return f"Found {count:,} event{'' if count == 1 else 's'}."
