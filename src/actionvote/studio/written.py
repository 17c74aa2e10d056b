"""What the studio has written to the table, to notice when another program saves over it.

A spreadsheet saves the table as it was when it was opened, and with that takes back all that the
studio has done since. That cannot be told from a deletion on purpose, so the user is asked.
"""

from collections.abc import Collection, Sequence
from typing import Any

from actionvote.studio.folder import Folder
from actionvote.studio.marks import Change, Mark, shared_seconds


class Written:
    """The rows that the studio has added and removed. It outlasts a restart, as an editor does."""

    def __init__(self, folder: Folder, table: str) -> None:
        self._folder, self._file = folder, f"written-{table}.json"
        self._added, self._removed = folder.recall(self._file, _restore) or ({}, {})

    def record(self, changes: Sequence[Change], now: Collection[Mark]) -> None:
        """Note the changes that have led to the rows `now`."""
        for mark in self._take_out(changes):
            (self._added if mark in now else self._removed)[mark] = None
        self._keep()

    def undone(self, now: Collection[Mark], new: Sequence[Mark]) -> list[Change]:
        """Give the changes that bring the studio's work back. `new` rows have just appeared."""
        returned = [mark for mark in self._removed if mark in now]
        theirs = [mark for mark in new if mark not in self._added and mark not in self._removed]
        changes, edited = [], []
        for mark in (mark for mark in self._added if mark not in now):
            if earlier := next((other for other in returned if _alike(mark, other)), None):
                returned.remove(earlier)
            elif any(_alike(mark, other) for other in theirs):
                edited.append(Change(mark, None))
                continue
            changes.append(Change(earlier, mark))
        if edited:
            self.forget(edited)
        return changes + [Change(mark, None) for mark in returned]

    def forget(self, changes: Sequence[Change]) -> None:
        """Accept that these are gone."""
        self._take_out(changes)
        self._keep()

    def _take_out(self, changes: Sequence[Change]) -> list[Mark]:
        marks = [mark for change in changes for mark in (change.before, change.after) if mark]
        for mark in marks:
            self._added.pop(mark, None)
            self._removed.pop(mark, None)
        return marks

    def _keep(self) -> None:
        rows = [[vars(mark) for mark in marks] for marks in (self._added, self._removed)]
        self._folder.keep(self._file, rows)


def _restore(rows: Any) -> tuple[dict[Mark, None], dict[Mark, None]]:
    added, removed = (dict.fromkeys(map(Mark.from_json, own)) for own in rows)
    return added, removed


def _alike(one: Mark, other: Mark) -> bool:
    """Tell whether one row may be the other after a change of its label or of its range."""
    if one.video != other.video:
        return False
    return one.span == other.span or (
        one.label == other.label and bool(shared_seconds(one.span, other.span))
    )
