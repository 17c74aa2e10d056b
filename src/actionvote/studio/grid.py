"""A CSV file that is edited row by row, and is otherwise kept to the byte."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from actionvote.datasets.columns import Table
from actionvote.datasets.sheets import DELIMITERS


@dataclass(eq=False)
class Line:
    """A row's cells, and its text as long as they are as they were read."""

    cells: list[str]
    text: str | None = None

    def get(self, place: int | None) -> str:
        return self.cells[place] if place is not None and place < len(self.cells) else ""

    def set(self, place: int, cell: str) -> None:
        if cell != self.get(place):
            self.cells += [""] * (place + 1 - len(self.cells))
            self.cells[place], self.text = cell, None


class Grid:
    """All the lines of a file in which `table` was found: titles, comments and blanks too."""

    def __init__(self, content: bytes, table: Table) -> None:
        self._encoding = json.detect_encoding(content)
        text = content.decode(self._encoding)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        above = len(table.titles)
        self._delimiter = next(
            delimiter
            for delimiter in DELIMITERS
            for header in islice(_split(text, delimiter), above, above + 1)
            if len(header.cells) == len(table.names)
        )
        self.lines = list(_split(text, self._delimiter))
        self._header = self.lines[above]

    @property
    def columns(self) -> list[tuple[str, int]]:
        """Each column's heading, and how many before it have the same."""
        seen: Counter[str] = Counter()
        columns = []
        for heading in self._header.cells:
            columns.append((heading, seen[heading]))
            seen[heading] += 1
        return columns

    def add_column(self, heading: str) -> int:
        """Add a column at the right, and give its place."""
        place = len(self._header.cells)
        for line in self.lines[self.lines.index(self._header) + 1 :]:
            if line.text and any(line.cells) and not line.cells[0].startswith("# "):
                padding = self._delimiter * (place + 1 - len(line.cells))
                line.text = line.text.rstrip("\r\n") + padding
            line.cells += [""] * (place + 1 - len(line.cells))
        self._header.set(place, heading)
        return place

    def insert(self, line: Line, place: int | None) -> None:
        """Add a row at `place` if that is below the header, and otherwise at the end."""
        if place is None or place <= self.lines.index(self._header):
            place = len(self.lines)
        self.lines.insert(place, line)

    def encode(self) -> bytes:
        """Give the file's new content."""
        text = io.StringIO(newline="")
        writer = csv.writer(text, delimiter=self._delimiter, lineterminator=self._newline)
        for line in self.lines:
            if line.text is None:
                writer.writerow(line.cells + [""] * (len(self._header.cells) - len(line.cells)))
            else:
                text.write(line.text + ("" if line.text.endswith(("\r", "\n")) else self._newline))
        return text.getvalue().encode(self._encoding)


def _split(text: str, delimiter: str) -> Iterator[Line]:
    physical = list(io.StringIO(text, newline=""))
    reader = csv.reader(physical, delimiter=delimiter, skipinitialspace=True)
    taken = 0
    for cells in reader:
        yield Line(cells, "".join(physical[taken : reader.line_num]))
        taken = reader.line_num
