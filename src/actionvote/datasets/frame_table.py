"""Tables with a row for each frame and a 0 or 1 for each action, as DeepEthogram's and SimBA's."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from actionvote.datasets.cells import parse_number, unprotect
from actionvote.datasets.columns import NO_VALUE, VIDEO_NAMES, Row, Table, TableLayout
from actionvote.datasets.example import BACKGROUND, Example, composed, is_background
from actionvote.datasets.notes import Notes
from actionvote.datasets.samples import ACTORS, actor_of, by_video
from actionvote.datasets.timing import TIME_COLUMNS

_INDEX = ("", "unnamed 0", "index")
_NOT_ACTIONS = (*ACTORS, "note", "notes", "comment", "comments", *_INDEX)
_PROBABILITY = re.compile(r"(?:probability|prob|p) (.+)|(.+) (?:probability|prob|p)")
_FLAGS = {"true": True, "false": False, **dict.fromkeys(NO_VALUE, False)}


class _Layout(TableLayout):
    def fits(self, names: Sequence[str]) -> bool:
        named = [name for name in names if name]
        timed = any(self.candidates(column, names) for column in self.fallbacks)
        # A title fills one cell, and need not start in the first.
        whole = len(named) > 1 or (len(names) == 2 and bool(names[1]))
        return (timed and whole and any(names[:2])) or BACKGROUND in named

    def candidates(self, column: str, names: Sequence[str]) -> list[int]:
        names = names[: _first_action(names)]
        places = super().candidates(column, names)
        if column != "time frame" or places or not names or names[0] not in _INDEX:
            return places
        # pandas numbers the rows, and those are frames unless the table says otherwise.
        return [] if any(self.candidates(c, names) for c in ("video", "time", "time ms")) else [0]


FLAGS = _Layout(
    {"video": VIDEO_NAMES, "group": ("group", "subject", "fold")},
    required=(),
    fallbacks={column: names for column, names in TIME_COLUMNS.items() if "time" in column},
)


def _first_action(names: Sequence[str]) -> int:
    """From DeepEthogram's ``background`` on, a heading such as ``time`` names an action."""
    return names.index(BACKGROUND) if BACKGROUND in names else len(names)


def action_columns(table: Table) -> list[int]:
    """Find the columns of a `FLAGS` table that hold actions."""
    return _sort_columns(table)[0]


def parse_flags(table: Table, notes: Notes) -> list[Example]:
    """Turn each run of ones into an example. ``background`` is the time that has none."""
    places, guessed = _sort_columns(table)
    labels = {place: composed(unprotect(table.headings[place])) for place in places}
    if guessed:
        taken = ", ".join(labels.values())
        notes.doubts.append(f"{table.path}: of its columns, took these for actions: {taken}")
    examples = []
    for samples in by_video(table, notes.problems):
        flags = list(table.parse(lambda row: _flags(row, labels), notes.problems, samples.rows))
        if len(flags) < len(samples.rows):
            continue
        actors = [(row.name("group") or None, actor_of(row, places)) for row in samples.rows]
        for actor in dict.fromkeys(actors):
            own = np.array(flags, bool).T & [each == actor for each in actors]
            for label, on in zip(labels.values(), own, strict=True):
                if not is_background(label):
                    bout = Example(samples.path, label, group=actor[0])
                    examples += [
                        replace(
                            bout, start=start, end=end, origin=row.origin, zone=row.zone(places)
                        )
                        for run, start, end in samples.runs(np.flatnonzero(on))
                        for row in [samples.rows[run[0]]]
                    ]
    return sorted(examples, key=lambda example: (str(example.video), example.start))


def _sort_columns(table: Table) -> tuple[list[int], bool]:
    """Give the places of the actions, and whether they had to be told from measurements."""
    flagged, measured = [], []
    for place, name in enumerate(table.names):
        other = name in _NOT_ACTIONS and place < _first_action(table.names)
        if table.headings[place] and place not in table.places.values() and not other:
            cells = set(table.column(place))
            odd = {cell for cell in cells if _flag(cell) is None}
            # A slip of the hand must not cost an action: a few odd cells are reported.
            if not odd or 10 * sum(cell in odd for cell in table.column(place)) < len(table.rows):
                flagged.append(place)
            elif any(parse_number(cell) is not None for cell in odd):
                measured.append(place)
    matches = filter(None, map(_PROBABILITY.fullmatch, table.names))
    scored = {match[1] or match[2] for match in matches}
    if classified := [place for place in flagged if table.names[place] in scored]:
        return classified, False
    # SimBA puts its targets after hundreds of features, of which some are 0 or 1 too.
    last = [place for place in flagged if place > max(measured, default=-1)]
    return last or flagged, bool(measured)


def _flag(cell: str) -> bool | None:
    """Read a cell. DeepEthogram's -1 is a frame that nobody has labelled yet."""
    if cell in ("0", "1"):
        return cell == "1"
    number = parse_number(cell)
    return number == 1 if number in (-1, 0, 1) else _FLAGS.get(cell.lower())


def _flags(row: Row, labels: dict[int, str]) -> list[bool | None]:
    flags = [_flag(row.cell(place)) for place in labels]
    for (place, label), flag in zip(labels.items(), flags, strict=True):
        if flag is None:
            raise row.error(f"{label} is {row.checked(place, label)!r}, not 0 or 1")
    return flags
