"""What the user can do to the labels, and undoing it."""

import threading
import warnings
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from actionvote.datasets.check import check_examples, clashing_labels
from actionvote.datasets.example import BACKGROUND, Example
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteWarning, DataError, UsageError
from actionvote.studio.folder import Folder
from actionvote.studio.marks import Change, Mark, microseconds
from actionvote.studio.table import Contents, Entry, LabelTable


@dataclass(frozen=True)
class Edit:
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
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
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

    def edit(self, title: str, before: Mark | None, after: Mark | None) -> Mark | None:
        """Add, change or delete a mark, and give it as it was saved."""
        with self._lock:
            after = after and self._tidied(after)
            if after != before:
                if after and after in self.now().by_video.get(after.video, []):
                    raise UsageError("That mark is there already.")
                self._do(title, [Change(before, after)])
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
            marked, marks, spell = self.now().by_video, {}, cache(self._spelling)
            for example in examples:
                assert isinstance(example.video, Path)
                key = self._folder.key(example.video)
                if key and key in self._folder.videos and key not in marked:
                    mark = Mark(key, spell(example.label), example.start, example.end)
                    marks[mark] = Change(None, mark)
            if marks:
                self._do("Label by subfolder", list(marks.values()))
            return len(marks)

    def undo(self) -> Edit | None:
        """Take back the last step, and give the changes that did so."""
        return self._travel(self.done, self.undone)

    def redo(self) -> Edit | None:
        """Take back the last `undo`."""
        return self._travel(self.undone, self.done)

    def _do(self, title: str, changes: list[Change]) -> None:
        self.done.append(Edit(title, self.table.apply(changes)))
        self.undone.clear()

    def _travel(self, source: list[Edit], target: list[Edit]) -> Edit | None:
        with self._lock:
            if not source:
                return None
            step = source[-1]
            try:
                target.append(Edit(step.title, self.table.apply(step.changes)))
            except DataError:
                if not self.now().contents.problems:
                    source.pop()  # Its rows were edited outside: it must not block earlier steps.
                raise
            return source.pop()

    def _tidied(self, mark: Mark) -> Mark:
        mark = replace(mark, label=self._spelling(mark.label))
        check_examples([self._folder.example(mark)])
        start, end = (time and microseconds(time) for time in (mark.start, mark.end))
        return replace(mark, start=start, end=end)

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
