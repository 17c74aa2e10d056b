"""What the user can do to the labels, and undoing it."""

import threading
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count
from pathlib import Path

from actionvote.datasets.background import unlabelled_time
from actionvote.datasets.check import check_examples, clashing_labels
from actionvote.datasets.example import BACKGROUND, Example
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteWarning, DataError, UsageError
from actionvote.studio.folder import Folder
from actionvote.studio.marks import SLACK, Change, Mark, microseconds
from actionvote.studio.overlaps import fit_in
from actionvote.studio.roster import Action, Roster
from actionvote.studio.table import Contents, Entry, LabelTable
from actionvote.studio.written import Written


@dataclass(frozen=True)
class Edit:
    """Something that the user did, and what takes it back."""

    number: int
    title: str
    changes: list[Change]
    actions: dict[int, Action]
    is_undone: bool

    @property
    def own(self) -> Change | None:
        """Of `changes`, the one for the row that the user meant, unless an action was meant."""
        if self.actions or not self.changes:
            return None
        return self.changes[0 if self.is_undone else -1]


@dataclass(frozen=True)
class Snapshot:
    """The labels at one moment."""

    contents: Contents
    by_video: dict[str, list[Mark]] = field(default_factory=dict)
    overwritten: list[Change] = field(default_factory=list)
    """What would bring back the work that another program has saved over."""
    revision: int = 0


class Labels:
    """The label table with its history. Each change is on disk when its method returns.

    Such a method gives its `Edit`, or None if there was nothing to change.
    """

    def __init__(self, folder: Folder, path: Path) -> None:
        self.table, self.roster = LabelTable(folder, path), Roster(folder)
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self._folder, self._written = folder, Written(folder, folder.key(path) or "")
        self._snapshot, self._numbers = Snapshot(Contents()), count(1)
        self._rows: dict[Mark, None] | None = None
        """Those of the last table that could be read."""
        self._lock = threading.RLock()

    def now(self) -> Snapshot:
        """Give the labels as they are on disk."""
        with self._lock:
            if self.table.read() is not self._snapshot.contents or self._rows is None:
                self._take_in(follow_names=True)
            return self._snapshot

    def teachable(self) -> list[Entry]:
        """Give the rows whose videos are in the folder."""
        return [e for e in self.now().contents.entries if e.mark.video in self._folder.videos]

    def enrol(self, names: Iterable[str]) -> dict[str, int]:
        """Give the actions' numbers in the roster."""
        with self._lock:
            self.now()
            return self.roster.enrol(names)

    def edit(self, title: str, before: Mark | None, after: Mark | None) -> Edit | None:
        """Add, change or delete a mark. See `fit_in` for what that does to others."""
        with self._lock:
            if after is None:
                return self._do(title, [Change(before, None)])
            if (after := self._tidied(after)) == before:
                return None
            others = list(self.now().by_video.get(after.video, []))
            if after in others:
                raise UsageError("That mark is there already.")
            if before in others:
                others.remove(before)
            duration = self._folder.open(after.video).duration
            return self._do(title, fit_in(before, after, others, duration=duration))

    def rename(self, old: str, new: str) -> Edit | None:
        """Give an action another name in all its rows. The name of another joins the two."""
        with self._lock:
            if (new := self._spelling(new, besides=old)) == old:
                return None
            marks = [e.mark for e in self.now().contents.entries if e.mark.label == old]
            changes = [Change(mark, replace(mark, label=new)) for mark in marks]
            return self._do(f"Rename {old}", changes, self.roster.renamed(old, new))

    def drop(self, name: str) -> Edit | None:
        """Take an action that has no marks off the list."""
        with self._lock:
            if any(entry.mark.label == name for entry in self.now().contents.entries):
                raise UsageError(f"The table still has rows of {name}.")
            return self._do(f"Remove {name}", [], self.roster.dropped(name))

    def adopt_subfolders(self) -> Edit | None:
        """Label each video that has no mark with its subfolder's name."""
        with warnings.catch_warnings(action="ignore", category=ActionVoteWarning):
            examples = read_examples(self._folder.root)
        with self._lock:
            marked, marks, spell = self.now().by_video, {}, cache(self._spelling)
            for example in examples:
                key = self._folder.key(example.file)
                if key and key in self._folder.videos and key not in marked:
                    mark = Mark(key, spell(example.label), example.start, example.end)
                    marks[mark] = Change(None, mark)
            return self._do("Label by subfolder", list(marks.values()))

    def set_scored(self, key: str, scored: bool) -> Edit | None:
        """Say whether all of a video's actions are marked. Its other time is then background."""
        with self._lock:
            marks = self.now().by_video.get(key, [])
            changes = [Change(mark, None) for mark in marks if mark.filler]
            if not scored:
                return self._do("Not fully scored", changes)
            # A video in which nothing happens has no mark to name it by.
            own = [mark for mark in marks if not mark.filler] or [Mark(key, "", 0, SLACK)]
            rest = unlabelled_time(list(map(self._folder.example, own)), BACKGROUND)
            if not rest:
                raise UsageError("The marks already cover this video.")
            fillers = (Mark(key, BACKGROUND, gap.start, gap.end, filler=True) for gap in rest)
            return self._do("Fully scored", changes + [Change(None, mark) for mark in fillers])

    def relink(self, moves: dict[str, str]) -> Edit | None:
        """Give the rows of some videos to others, by their keys."""
        with self._lock:
            marks = (e.mark for e in self.now().contents.entries if e.mark.video in moves)
            changes = [Change(mark, replace(mark, video=moves[mark.video])) for mark in marks]
            return self._do("Follow moved videos", changes)

    def bring_back(self) -> Edit | None:
        """Do again what another program has saved over."""
        with self._lock:
            changes, rows = self.now().overwritten, self._rows or {}
            gone = {change.before for change in changes}
            then = [*(m for m in rows if m not in gone), *(c.after for c in changes if c.after)]
            return self._do("Bring back", changes, self.roster.renamed_in(rows, then))

    def let_go(self) -> None:
        """Accept the table as another program has saved it."""
        with self._lock:
            self._written.forget(self.now().overwritten)
            self._take_in()

    def undo(self, number: int | None = None) -> Edit | None:
        """Take back a step, by default the last."""
        with self._lock:
            chosen = [step for step in self.done if number in (None, step.number)]
            return self._travel(chosen[-1], self.done, self.undone) if chosen else None

    def redo(self) -> Edit | None:
        """Take back the last `undo`."""
        with self._lock:
            return self._travel(self.undone[-1], self.undone, self.done) if self.undone else None

    def _do(
        self, title: str, changes: list[Change], actions: dict[int, Action] | None = None
    ) -> Edit | None:
        if not (changes or actions):
            return None
        step = Edit(next(self._numbers), title, changes, actions or {}, is_undone=True)
        self.done.append(self._apply(step))
        self.undone.clear()
        return self.done[-1]

    def _travel(self, step: Edit, source: list[Edit], target: list[Edit]) -> Edit:
        try:
            opposite = self._apply(step)
        except DataError:
            if step is source[-1] and not self.now().contents.problems:
                source.pop()  # Its rows were edited outside: it must not block earlier steps.
            raise
        source.remove(step)
        target.append(opposite)
        return opposite

    def _apply(self, step: Edit) -> Edit:
        """Make a step's changes, and give its opposite."""
        self.now()
        changes = self.table.apply(step.changes) if step.changes else []
        self._written.record(changes, {entry.mark for entry in self.table.read().entries})
        actions = self.roster.put(step.actions)
        opposite = Edit(step.number, step.title, changes, actions, not step.is_undone)
        self._take_in()
        return opposite

    def _take_in(self, *, follow_names: bool = False) -> None:
        contents, by_video, overwritten = self.table.read(), defaultdict(list), []
        rows = dict.fromkeys(entry.mark for entry in contents.entries)
        for entry in contents.entries:
            by_video[entry.mark.video].append(entry.mark)
        self._rows = earlier = self._rows or {}
        if follow_names:
            self.roster.put(self.roster.renamed_in(earlier, rows))
        self.roster.enrol(mark.label for mark in rows)
        if not contents.problems:
            overwritten = self._written.undone(rows, [m for m in rows if m not in earlier])
            self._rows = rows
        revision = self._snapshot.revision + 1
        self._snapshot = Snapshot(contents, dict(by_video), overwritten, revision)

    def _tidied(self, mark: Mark) -> Mark:
        mark = replace(mark, label=self._spelling(mark.label))
        check_examples([self._folder.example(mark)])
        start, end = (time and microseconds(time) for time in (mark.start, mark.end))
        return replace(mark, start=start, end=end, filler=mark.filler and mark.is_background)

    def _spelling(self, name: str, *, besides: str | None = None) -> str:
        """Take ``Wave`` for the ``wave`` that is there: teaching refuses a table with both."""
        if not (name := " ".join(name.split())):
            raise UsageError("An action needs a name.")
        self.now()
        known = [action for action in (*self.roster.listed, BACKGROUND) if action != besides]
        if name in known:
            return name
        for action in known:
            if any(clashing_labels([Example(Path(), action), Example(Path(), name)])):
                return action
        return name
