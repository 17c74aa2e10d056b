"""The label table on disk, which the user and the commands may edit at any time.

Every change starts from the file as it is at that moment and touches only the cells that it
means to. The result is read back before it takes the old file's place.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from actionvote.datasets.cells import doubtful_mark, format_number, parse_number
from actionvote.datasets.columns import CORNERS, Table, find_table
from actionvote.datasets.example import Example, is_background
from actionvote.datasets.limits import read_bytes
from actionvote.datasets.table import LABELS, NO_HEADER, example_cells, parse_labels
from actionvote.datasets.timing import is_in_seconds
from actionvote.errors import ActionVoteError, DataError, InputError, OutputError
from actionvote.runtime.files import replacing
from actionvote.studio.folder import Folder, Signature, signature
from actionvote.studio.grid import Grid, Line
from actionvote.studio.marks import Change, Mark, Span

REVIEWED = "reviewed"
"""The column that says which proposal a row is the verdict on: ``12.4 to 15``."""
FILLER = "fully scored"
"""In that column: the row stands for unmarked time."""

_NEW = b"video,label,start,end\n"
_NUMBERS = ("start", "end", *CORNERS)
_SPAN = re.compile(r"(\S+) to (\S+)")


@dataclass(frozen=True)
class Entry:
    """A row that names something in the folder."""

    line: int
    mark: Mark
    example: Example


@dataclass(frozen=True)
class Contents:
    """The table at one moment."""

    content: bytes = b""
    table: Table | None = None
    entries: list[Entry] = field(default_factory=list)
    outside: int = 0
    """Rows that lead out of the folder. They are kept, but neither shown nor taught."""
    problems: list[str] = field(default_factory=list)
    """Why the table cannot be read. With any, it cannot be changed either."""


class LabelTable:
    """Reads and edits one CSV or TSV file in the folder."""

    def __init__(self, folder: Folder, path: Path) -> None:
        self.path, self._folder = path, folder
        self._signature: Signature | None = None
        self._contents = Contents()

    def read(self) -> Contents:
        """Give the table as it is now: the same object for as long as the file is the same."""
        if (now := signature(self.path)) != self._signature:
            self._signature, self._contents = now, self._parse(self.path)
        return self._contents

    def apply(self, changes: Sequence[Change]) -> list[Change]:
        """Make all the changes or none, and give those that would undo them."""
        # A coarse clock can hide an edit from the signature.
        if self._bytes(self.path) != self._contents.content:
            self._signature, self._contents = signature(self.path), self._parse(self.path)
        old = self.read()
        if old.problems:
            raise DataError(["Nothing was saved: the table cannot be read.", *old.problems])
        with replacing(self._folder.confine(self.path)) as scratch:
            table = old.table
            if table is None:
                scratch.write_bytes(_NEW)
                table = find_table(scratch, [LABELS])
                assert table is not None
            editor = _Editor(self._folder, old, table)
            try:
                undo = [editor.apply(change) for change in changes]
                scratch.write_bytes(editor.grid.encode())
                if (new := self._parse(scratch)).problems:
                    editor.remove_doubt()
                    scratch.write_bytes(editor.grid.encode())
                    new = self._parse(scratch)
            except UnicodeEncodeError as error:
                raise OutputError(self.path, "cannot hold a name that is not Unicode") from error
            written = signature(scratch)
            self._check(new, old, changes)
        self._signature, self._contents = written, new
        return undo[::-1]

    def _check(self, new: Contents, old: Contents, changes: Sequence[Change]) -> None:
        expected = Counter(entry.mark for entry in old.entries)
        expected.subtract(change.before for change in changes if change.before)
        expected.update(change.after for change in changes if change.after)
        if Counter(entry.mark for entry in new.entries) != expected or new.outside != old.outside:
            raise OutputError(self.path, "would not read back as it should, so it was left alone")
        if self._bytes(self.path) != old.content:
            raise OutputError(self.path, "was just changed by another program; try again")

    def _bytes(self, path: Path) -> bytes:
        return read_bytes(self._folder.confine(path)) if signature(path) else b""

    def _parse(self, path: Path) -> Contents:
        content = b""
        problems: list[str] = []
        try:
            content = self._bytes(path)
            if not content.strip():
                return Contents(content)
            if (table := find_table(path, [LABELS])) is None:
                raise InputError(path, NO_HEADER)
            table.path = self.path  # Messages must not name the scratch file.
            if not is_in_seconds(table):
                raise table.error("the studio edits ranges only as 'start' and 'end' in seconds")
            examples = parse_labels(table, problems)
        except ActionVoteError as error:
            # Other commands take a workbook too, and advise it.
            return Contents(content, problems=[str(error).removesuffix(" or xlsx")])
        if problems:
            return Contents(content, problems=problems)
        lines, entries = Grid(content, table).lines, []
        listed = {video: key for key, video in self._folder.videos.items()}
        column = table.names.index(REVIEWED) if REVIEWED in table.names else None
        for example in examples:
            assert isinstance(example.video, Path)
            if key := listed.get(example.video) or self._folder.key(example.video):
                number = int(example.origin.rpartition(" ")[2]) - 1
                where = example.start, example.end, example.box
                cell = lines[number].get(column).strip()
                filler = cell == FILLER and is_background(example.label)
                mark = Mark(key, example.label, *where, _parse_span(cell), filler)
                entries.append(Entry(number, mark, example))
        return Contents(content, table, entries, len(examples) - len(entries))


class _Editor:
    """Applies changes to the lines of one reading of the table."""

    def __init__(self, folder: Folder, contents: Contents, table: Table) -> None:
        self.grid = Grid(contents.content if contents.table else _NEW, table)
        self._folder, self._table = folder, table
        self._places = dict(table.places)
        if REVIEWED in table.names:
            self._places[REVIEWED] = table.names.index(REVIEWED)
        self._lines: defaultdict[Mark, list[Line]] = defaultdict(list)
        for entry in contents.entries:
            self._lines[entry.mark].append(self.grid.lines[entry.line])

    def apply(self, change: Change) -> Change:
        """Make a change, and give its opposite."""
        before, after = change.before, change.after
        if before is None:
            line = self._restored(change.cells)
            self.grid.insert(line, change.place)
        elif self._lines[before]:
            line = self._lines[before].pop()
        else:
            raise DataError(["That mark is no longer in the table as it was. Nothing was changed."])
        if after is None:
            place = self.grid.lines.index(line)
            del self.grid.lines[place]
            cells = {column: line.get(n) for n, column in enumerate(self.grid.columns)}
            return Change(None, before, place, cells)
        if not change.cells:
            self._fill(line, before, after)
        self._lines[after].append(line)
        return Change(after, before)

    def remove_doubt(self) -> None:
        """Write ``1.001`` as ``1.0010``, now that the row which proved it a decimal is gone."""
        places = [self._places[column] for column in _NUMBERS if column in self._places]
        for line in chain.from_iterable(self._lines.values()):
            for place in places:
                if doubtful_mark(line.get(place).strip()):
                    line.set(place, re.sub(r"[.,]\d{3}", r"\g<0>0", line.get(place)))

    def _restored(self, cells: dict[tuple[str, int], str]) -> Line:
        """Put a deleted row's cells under their headings, of which some may have been renamed."""
        columns = self.grid.columns
        line = Line([cells.get(column, "") for column in columns])
        renamed = (place for place, column in enumerate(columns) if column not in cells)
        for column, cell in cells.items():
            if column not in columns and (place := next(renamed, None)) is not None:
                line.set(place, cell)
            elif column not in columns and cell:
                line.set(self.grid.add_column(column[0]), cell)
        return line

    def _fill(self, line: Line, before: Mark | None, after: Mark) -> None:
        """Write the cells that differ, so that the others keep the user's spelling."""
        old, new = self._cells(before) if before else {}, self._cells(after)
        for column in (*LABELS.columns, REVIEWED):
            if old.get(column) != new.get(column):
                if column not in self._places:
                    self._places[column] = self.grid.add_column(column)
                line.set(self._places[column], new.get(column, ""))

    def _cells(self, mark: Mark) -> dict[str, str]:
        # A row can outlive its video, and still be renamed or deleted.
        video = self._folder.videos.get(mark.video, self._folder.root)
        example = Example(video, mark.label, mark.start, mark.end, mark.box)
        cells = example_cells(example, self._table.path.parent)
        if self._table.decimal_marks == {","}:
            cells |= {name: cells[name].replace(".", ",") for name in _NUMBERS if name in cells}
        if mark.filler:
            cells[REVIEWED] = FILLER
        elif mark.reviewed:
            cells[REVIEWED] = " to ".join(map(format_number, mark.reviewed))
        return cells


def _parse_span(cell: str) -> Span | None:
    match = _SPAN.fullmatch(cell)
    start, end = map(parse_number, match.groups()) if match else (None, None)
    return None if start is None or end is None else (start, end)
