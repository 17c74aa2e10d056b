"""The folder's actions, each of which keeps its number key and colour whatever it is called.

A model's events know an action by its number here, so they follow a change of its name.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count

from actionvote.datasets.example import is_background
from actionvote.studio.folder import Folder
from actionvote.studio.marks import Mark

_FILE = "actions.json"


@dataclass(frozen=True)
class Action:
    name: str
    place: int | None
    """Which key and colour it has. None once it is joined to another, or taken off the list."""


class Roster:
    """Every action that the folder has had. Its caller holds a lock."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.actions = folder.recall(_FILE, lambda own: [Action(**each) for each in own]) or []
        """By number. Replaced, never changed."""

    @property
    def listed(self) -> dict[str, int]:
        """The place of each action on the list, in that order."""
        pairs = ((each.place, each.name) for each in self.actions if each.place is not None)
        return {name: place for place, name in sorted(pairs)}

    def names(self, numbers: Mapping[str, int]) -> dict[str, str]:
        """Give the present names of actions that `enrol` once numbered."""
        known = dict(enumerate(action.name for action in self.actions))
        return {name: known.get(number, name) for name, number in numbers.items()}

    def enrol(self, names: Iterable[str]) -> dict[str, int]:
        """Give the number of each action, and put those on the list that are not."""
        numbers = {}
        for name in dict.fromkeys(names):
            if is_background(name):
                continue
            if name not in self.listed:
                self.put({len(self.actions): Action(name, 0)})
            numbers[name] = next(
                number
                for number, each in enumerate(self.actions)
                if each.name == name and each.place is not None
            )
        return numbers

    def renamed(self, old: str, new: str) -> dict[int, Action]:
        """Give what to `put` to change a name."""
        own = {number: each for number, each in enumerate(self.actions) if each.name == old}
        return {n: Action(new, None if is_background(new) else a.place) for n, a in own.items()}

    def renamed_in(self, earlier: Iterable[Mark], later: Iterable[Mark]) -> dict[int, Action]:
        """Likewise for each action whose rows have all got one new name, as by Find and Replace."""
        names, successors = {replace(m, label=""): m.label for m in later}, defaultdict(set)
        for mark in earlier:
            if name := names.get(replace(mark, label="")):
                successors[mark.label].add(name)
        used, renamed = set(names.values()), dict[int, Action]()
        for old, (new, *others) in successors.items():
            if not others and old not in used and new not in self.listed:
                renamed |= self.renamed(old, new)
        return renamed

    def dropped(self, name: str) -> dict[int, Action]:
        """Give what to `put` to take an action off the list, which frees its key."""
        return {number: Action(name, None) for number in self.renamed(name, name)}

    def put(self, changed: Mapping[int, Action]) -> dict[int, Action]:
        """Set some actions, and give what they were.

        One whose name is taken joins that action, and one whose place is taken gets a free one.
        """
        actions = dict(enumerate(self.actions))
        earlier = {number: actions.pop(number) for number in changed if number in actions}
        for number, action in changed.items():
            taken = {each.place: each.name for each in actions.values() if each.place is not None}
            if action.name in taken.values():
                action = replace(action, place=None)
            elif action.place in taken:
                action = replace(action, place=next(n for n in count() if n not in taken))
            actions[number] = action
        if changed:
            self.actions = [actions[number] for number in sorted(actions)]
            self._folder.keep(_FILE, [vars(each) for each in self.actions])
        return earlier
