"""Finding a table in a file as people save it, and reading its cells by column name."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

from actionvote.datasets import cells
from actionvote.datasets.paths import VideoFinder
from actionvote.datasets.sheets import Sheet, read_sheets
from actionvote.errors import InputError
from actionvote.video.frames import Box
from actionvote.video.names import has_video_suffix

T = TypeVar("T")

CORNERS = ("x1", "y1", "x2", "y2")
CORNER_NAMES = {
    "x1": ("x1", "xmin", "x min"),
    "y1": ("y1", "ymin", "y min"),
    "x2": ("x2", "xmax", "x max"),
    "y2": ("y2", "ymax", "y max"),
}
VIDEO_NAMES = (
    *("video", "videos", "video file", "video path", "video name"),
    *("file", "filename", "file name", "filepath", "file path", "path", "clip"),
)
MAX_TITLE_ROWS = 100
_NO_VALUE = ("", "na", "n/a", "nan", "null", "none", "-")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


@dataclass(frozen=True)
class TableLayout:
    """A kind of table, known by its header."""

    columns: Mapping[str, Sequence[str]]
    """The names under which each column appears. The first wins over the others."""
    required: Sequence[str]

    def fits(self, names: Sequence[str]) -> bool:
        return all(not set(names).isdisjoint(self.columns[column]) for column in self.required)


class Table:
    """The rows below a header."""

    def __init__(
        self,
        path: Path,
        layout: TableLayout,
        sheet: Sheet,
        names: list[str],
        titles: list[list[str]],
    ) -> None:
        self.path = path
        self.layout = layout
        self.names = names
        self.titles = titles
        self.videos = VideoFinder(path.parent)
        self._delimiter = sheet.delimiter
        self._rows = list(sheet.rows)
        self.places = {
            column: place
            for column, spellings in layout.columns.items()
            if (place := self._place(column, spellings)) is not None
        }

    def parse(self, parse_row: Callable[["Row"], T], problems: list[str]) -> Iterator[T]:
        """Yield what `parse_row` makes of each row, and add its refusals to `problems`."""
        for place, raw in enumerate(self._rows):
            values = [cell.strip() for cell in raw]
            if self._is_filler(values):
                continue
            row = Row(self, values, self._origin(place))
            try:
                self._check_shape(row)
                yield parse_row(row)
            except InputError as error:
                problems.append(str(error))

    @cached_property
    def decimal_marks(self) -> set[str | None]:
        """The marks that other numbers prove to be decimal, or else the delimiter's usual one."""
        proven = {cells.decimal_mark(cell.strip()) for row in self._rows for cell in row} - {None}
        return proven or {"," if self._delimiter == ";" else "."}

    def _origin(self, place: int) -> str:
        return f"{self.path}, row {len(self.titles) + 2 + place}"

    def _place(self, column: str, spellings: Sequence[str]) -> int | None:
        wanted = spellings[:1] if spellings[0] in self.names else spellings
        places = [place for place, name in enumerate(self.names) if name in wanted]
        if len(places) > 1:
            names = " and ".join(repr(self.names[place]) for place in places)
            raise self.error(f"the columns {names} could each be {column!r}; keep one")
        return places[0] if places else None

    def _check_shape(self, row: "Row") -> None:
        """Refuse a row that was split in the wrong places, as its cells would be misread."""
        if any(row.values[len(self.names) :]):
            raise row.error(
                f"has {len(row.values)} cells but the header has {len(self.names)}; "
                f"put quotes around values that contain {self._delimiter!r}"
            )
        wrapped = (line for cell in row.values if "\n" in cell for line in cell.split("\n")[1:])
        for line in wrapped if self._delimiter else ():
            pieces = line.split(self._delimiter)
            if len(pieces) > 1 and any(has_video_suffix(Path(piece.strip())) for piece in pieces):
                raise row.error("a quotation mark is left open, and takes in the next rows")

    def _is_filler(self, values: list[str]) -> bool:
        """Tell an empty row, a comment, or the header again where two tables were joined."""
        filled = [value for value in values if value]
        if not filled or (len(filled) == 1 and filled[0].startswith("# ")):
            return True
        return all(
            column_name(value) == name for value, name in zip(values, self.names, strict=False)
        )

    def error(self, cause: str) -> InputError:
        """Make the error for a fault in the header."""
        return InputError(f"{self.path}, row {len(self.titles) + 1}", cause)


@dataclass(frozen=True)
class Row:
    """One row. Its readers raise `InputError`, naming the row, for what they cannot read."""

    table: Table
    values: list[str]
    origin: str

    def error(self, cause: str) -> InputError:
        return InputError(self.origin, cause)

    def text(self, column: str) -> str:
        """Read a cell as text, which is empty where the table lacks the column."""
        place = self.table.places.get(column)
        cell = self.values[place] if place is not None and place < len(self.values) else ""
        if _SPREADSHEET_ERROR.fullmatch(cell):
            raise self.error(f"{column} holds the spreadsheet error {cell}")
        return cells.unprotect(cell)

    def required(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise self.error(f"{column} is empty")

    def video(self, column: str = "video") -> Path:
        return self.table.videos.find(self.required(column), self.origin)

    def number(self, column: str) -> float | None:
        return self._numeric(column, cells.parse_number, "a number")

    def seconds(self, column: str) -> float | None:
        return self._numeric(column, cells.parse_seconds, "a time in seconds, m:ss or h:mm:ss")

    def box(self) -> Box | None:
        x1, y1, x2, y2 = corners = [self.number(corner) for corner in CORNERS]
        if x1 is not None and y1 is not None and x2 is not None and y2 is not None:
            return x1, y1, x2, y2
        empty = [name for name, value in zip(CORNERS, corners, strict=True) if value is None]
        if len(empty) < len(CORNERS):
            raise self.error(f"the box lacks {', '.join(empty)}")
        return None

    def _numeric(
        self, column: str, parse: Callable[[str], float | None], kind: str
    ) -> float | None:
        cell = self.text(column).removeprefix("'")
        if cell.lower() in _NO_VALUE:
            return None
        mark = cells.doubtful_mark(cell)
        if mark and mark not in self.table.decimal_marks:
            whole, rest = cell.split(mark)
            fraction = rest[:3].rstrip("0") if rest[2] == "0" else f"{rest[:3]}0"
            raise self.error(
                f"{column} {cell!r} could be a decimal or a thousand; "
                f"write {whole}.{fraction or 0} or {whole}{rest[:3]}"
            )
        value = parse(cell)
        if value is None:
            raise self.error(f"{column} {cell!r} is not {kind}")
        return value


def find_table(path: Path, layouts: Sequence[TableLayout]) -> Table | None:
    """Find the header of one of `layouts`, below any title rows, and the rows under it."""
    found: dict[str, Table] = {}
    for sheet in read_sheets(path):
        if table := _search(path, sheet, layouts):
            if sheet.delimiter:
                return table
            found[sheet.name] = table
    if len(found) > 1:
        names = ", ".join(map(repr, found))
        raise InputError(path, f"the sheets {names} each hold a table; hide or remove all but one")
    return next(iter(found.values()), None)


def _search(path: Path, sheet: Sheet, layouts: Sequence[TableLayout]) -> Table | None:
    titles: list[list[str]] = []
    for row in islice(sheet.rows, MAX_TITLE_ROWS + 1):
        names = [column_name(cell) for cell in row]
        for layout in layouts:
            if layout.fits(names):
                return Table(path, layout, sheet, names, titles)
        titles.append(row)
    return None


def column_name(cell: str) -> str:
    """Reduce a heading such as ``Start_Time (s)`` to ``start time``."""
    words = " ".join(re.findall(r"[^\W_]+", cell.casefold()))
    return re.sub(r" (in )?(s|secs?|seconds|px|pixels|(hh? )?mm ss)$", "", words)
