"""What the user can do to the labels, and undoing it."""

import threading
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from actionvote.classify.voting import BACKGROUND
from actionvote.datasets.check import check_examples, clashing_labels
from actionvote.datasets.example import Example
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteWarning, DataError, UsageError
from actionvote.runtime.arrays import Array
from actionvote.studio.folder import Folder
from actionvote.studio.marks import Change, Mark, microseconds
from actionvote.studio.table import Contents, Entry, LabelTable


@dataclass(frozen=True)
class Step:
    """Something that the user did, and the changes that take it back."""

    title: str
    changes: list[Change]


@dataclass(frozen=True)
class Snapshot:
    """The labels at one moment."""

    contents: Contents
    by_video: dict[str, list[Mark]] = field(default_factory=dict)
    revision: int = 0


class Labels:
    """The label table with its history. Each change is on disk when its method returns."""

    def __init__(self, folder: Folder, path: Path) -> None:
        self.table = LabelTable(folder, path)
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.actions: list[str] = []
        """The names in use, in the order first seen, so that their keys and colours stay put."""
        self._folder = folder
        self._seen: dict[str, None] = {}
        self._snapshot = Snapshot(Contents())
        self._lock = threading.RLock()

    def now(self) -> Snapshot:
        """Give the labels as they are on disk."""
        with self._lock:
            contents = self.table.read()
            if contents is not self._snapshot.contents:
                by_video = defaultdict(list)
                for entry in contents.entries:
                    by_video[entry.mark.video].append(entry.mark)
                used = {e.mark.label: None for e in contents.entries if not e.mark.is_background}
                self._seen |= used
                self.actions = [name for name in self._seen if name in used]
                self._snapshot = Snapshot(contents, dict(by_video), self._snapshot.revision + 1)
            return self._snapshot

    def teachable(self) -> list[Entry]:
        """Give the rows whose videos are in the folder."""
        return [e for e in self.now().contents.entries if e.mark.video in self._folder.videos]

    def edit(self, title: str, before: Sequence[Mark], after: Mark | None) -> Mark | None:
        """Put one mark, or none, in the place of some others. Give it as it was saved."""
        with self._lock:
            after = after and self._tidied(after)
            first, *others = before or [None]
            marks = self.now().by_video.get(after.video, []) if after else []
            if after != first and not (first is None and after in marks):
                self._do(title, [Change(first, after), *(Change(mark, None) for mark in others)])
            return after

    def rename(self, old: str, new: str) -> None:
        """Give an action another name in all its rows. The name of another joins the two."""
        with self._lock:
            new = self._spelling(new, besides=old)
            marks = [e.mark for e in self.now().contents.entries if e.mark.label == old]
            if marks and new != old:
                self._do(f"Rename {old}", [Change(m, replace(m, label=new)) for m in marks])
                self._seen = {new if name == old else name: None for name in self._seen}

    def adopt_subfolders(self) -> int:
        """Label each video that has no mark with its subfolder's name, and say how many."""
        with warnings.catch_warnings(action="ignore", category=ActionVoteWarning):
            examples = read_examples(self._folder.root)
        with self._lock:
            marked, marks = self.now().by_video, {}
            for example in examples:
                key = self._folder.key(Path(str(example.video)))
                if key in self._folder.videos and key not in marked:
                    marks[Mark(key, self._spelling(example.label), example.start, example.end)] = 0
            if marks:
                self._do("Label by subfolder", [Change(None, mark) for mark in marks])
            return len(marks)

    def undo(self) -> Step | None:
        """Take back the last step, and give the changes that did so."""
        return self._travel(self.done, self.undone)

    def redo(self) -> Step | None:
        """Take back the last `undo`."""
        return self._travel(self.undone, self.done)

    def _do(self, title: str, changes: list[Change]) -> None:
        self.done.append(Step(title, self.table.apply(changes)))
        self.undone.clear()

    def _travel(self, source: list[Step], target: list[Step]) -> Step | None:
        with self._lock:
            if not source:
                return None
            step = source[-1]
            try:
                target.append(Step(step.title, self.table.apply(step.changes)))
            except DataError:
                if not self.now().contents.problems:
                    source.pop()  # Its rows were edited outside: it must not block earlier steps.
                raise
            return source.pop()

    def _tidied(self, mark: Mark) -> Mark:
        label = self._spelling(mark.label)
        video = cast(Array, self._folder.open(mark.video))  # so that it is not probed again
        check_examples([Example(video, label, mark.start, mark.end, mark.box, origin="This mark")])
        start, end = (time and microseconds(time) for time in (mark.start, mark.end))
        return replace(mark, label=label, start=start, end=end)

    def _spelling(self, name: str, *, besides: str | None = None) -> str:
        """Take ``Wave`` for the ``wave`` that is there: teaching refuses a table with both."""
        if not (name := " ".join(name.split())):
            raise UsageError("An action needs a name.")
        self.now()
        known = [action for action in (*self.actions, BACKGROUND) if action != besides]
        if name in known:
            return name
        for action in known:
            if any(clashing_labels([Example(Path(), action), Example(Path(), name)])):
                return action
        return name
