"""Everything that the studio knows about one folder, and the steps that join its parts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from actionvote.datasets.example import is_background
from actionvote.errors import DataError, UsageError
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.runtime.threads import count_jobs
from actionvote.studio.findings import Findings, LatestFindings
from actionvote.studio.folder import Folder
from actionvote.studio.jobs import Job, Jobs
from actionvote.studio.labels import Edit, Labels
from actionvote.studio.marks import Mark
from actionvote.studio.options import Options
from actionvote.studio.suggestions import find_alike
from actionvote.studio.teacher import Teacher
from actionvote.studio.truth import Kind, Proposal, Truth, truth_of

_OPTIONS = "options.json"


class Workspace:
    """A folder's videos, labels, model and events."""

    def __init__(self, folder: Folder, table: Path, template: ActionRecognizer) -> None:
        self.folder = folder
        self.labels = Labels(folder, table)
        self.findings = LatestFindings(folder)
        self.teacher = Teacher(folder, self.labels, self.findings, template)
        self.jobs, self.threads = Jobs(), count_jobs(template.jobs)
        self.options = folder.recall(_OPTIONS, Options.from_json) or Options()
        if template.preset != Options.preset:
            self.options = replace(self.options, preset=template.preset)
        self._matches: tuple[dict[str, int], dict[str, list[Proposal]]] = {}, {}
        """The number of the action that was last sought by example, and its matches by video."""
        self._truths: dict[str, tuple[object, Truth]] = {}
        self._revision = 0

    @property
    def revision(self) -> str:
        """What changes whenever anything does that the page shows."""
        lesson = self.teacher.lesson
        parts = self.labels.now().revision, self.findings.revision, lesson and lesson.stamp
        return ".".join(map(str, (*parts, self._revision)))

    def truths(self, keys: Sequence[str] | None = None) -> dict[str, Truth]:
        """Give the timelines of some videos, by default of all."""
        marked, roster = self.labels.now().by_video, self.labels.roster
        searched, (numbers, matched), truths = self.findings.by_video, self._matches, {}
        sought = roster.names(numbers)
        for key in self.folder.videos if keys is None else keys:
            marks, found, matches = marked.get(key, []), searched.get(key), matched.get(key, [])
            names = roster.names(found.recipe.options["numbers"]) if found else {}
            basis, known = (marks, found, names, matches, sought), self._truths.get(key)
            if known is None or known[0] != basis:
                events = [each.renamed(names) for each in _proposed(found)] if found else []
                truth = truth_of(marks, events, [each.renamed(sought) for each in matches])
                known = self._truths[key] = basis, truth
            truths[key] = known[1].refusing(self.options.min_confidence)
        return truths

    def is_outdated(self, key: str, found: Findings) -> bool:
        """Tell whether findings come from another model than the present one, or other options."""
        lesson = self.teacher.lesson
        return lesson is None or found.recipe != lesson.recipe(self.options, key)

    def moves(self) -> dict[str, str]:
        """Pair each marked video that is gone with the one unmarked video that has its name."""
        now, unmarked, gone = self.labels.now(), defaultdict(list), defaultdict(set)
        for key, path in self.folder.videos.items():
            if key not in now.by_video:
                unmarked[path.name].append(key)
        for entry in now.contents.entries:
            if entry.mark.video not in self.folder.videos:
                gone[entry.example.file.name].add(entry.mark.video)
        return {
            keys.pop(): unmarked[name][0]
            for name, keys in gone.items()
            if len(keys) == len(unmarked[name]) == 1
        }

    def scan(self) -> None:
        """Look for videos that were added, changed or removed."""
        self.folder.scan()
        self.findings.refresh()

    def choose(self, options: Options) -> None:
        """Take and keep other options."""
        self.options = options.checked()
        self.folder.keep(_OPTIONS, asdict(options))
        self._revision += 1

    def judge(self, number: int, verdict: Mark) -> Edit | None:
        """Record the verdict on a proposal."""
        proposals = self.truths([verdict.video])[verdict.video].proposals
        judged = [p.event for p in proposals if (p.number, p.span) == (number, verdict.reviewed)]
        if not judged:
            raise DataError(["That event is no longer waiting. Nothing was changed."])
        end = min(verdict.span[1], self.folder.open(verdict.video).duration)
        verb = "Accept" if verdict.label == judged[0].label else "Relabel"
        title = f"{'Reject' if is_background(verdict.label) else verb} {judged[0].label}"
        return self.labels.edit(title, None, replace(verdict, end=end))

    def teach(self, first: str | None = None) -> None:
        """Start teaching. Then search again wherever there are events, in video `first` first."""
        if problems := self.labels.now().contents.problems:
            raise DataError(problems)
        entries, options = self.labels.teachable(), self.options
        searched = sorted(self.findings.by_video, key=lambda key: key != first)

        def work(job: Job) -> str:
            self.teacher.teach(entries, searched, options, job)
            return (
                f"Taught again. {self._to_review(searched)}" if searched else "The model is ready."
            )

        self.jobs.start(work)

    def search(self, keys: Sequence[str]) -> None:
        """Start detecting in videos."""

        def work(job: Job) -> str:
            self.teacher.search(keys, self.options, job)
            return self._to_review(keys)

        self.jobs.start(work)

    def seek(self, mark: Mark) -> None:
        """Start looking for more like a mark. That needs no model."""
        numbers = self.labels.enrol([mark.label])
        if not numbers:
            raise UsageError("Choose a mark of an action, not of background.")
        known = sum(entry.mark.label == mark.label for entry in self.labels.teachable())

        def work(job: Job) -> str:
            matches = find_alike(self.folder, mark, self.teacher.work, job, known=known)
            self._matches, self._revision = (numbers, matches), self._revision + 1
            return self._to_review(list(matches), "similar")

        self.jobs.start(work)

    def dismiss_matches(self) -> None:
        """Stop proposing what `seek` found."""
        self._matches, self._revision = ({}, {}), self._revision + 1

    def _to_review(self, keys: Sequence[str], kind: Kind = "found") -> str:
        proposals = (each for truth in self.truths(keys).values() for each in truth.proposals)
        count = sum(each.kind == kind for each in proposals)
        noun = "event" if kind == "found" else "similar moment"
        return f"Found {count:,} {noun}{'' if count == 1 else 's'} to review."


def _proposed(found: Findings) -> Iterator[Proposal]:
    for number, event in found.events.items():
        yield Proposal(event, number, "refused" if number in found.refused else "found")
