"""Finding a table in a file as people save it, and reading its cells by column name."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

from actionvote.datasets import cells
from actionvote.datasets.example import composed
from actionvote.datasets.paths import VideoFinder
from actionvote.datasets.sheets import Sheet, read_sheets
from actionvote.datasets.workbook import UNCALCULATED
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
ZONE_NAMES = ("zone", "zone name", "arena")
VIDEO_NAMES = (
    *("video", "videos", "video file", "video path", "video name"),
    *("file", "filename", "file name", "filepath", "file path", "path", "clip"),
)
MAX_TITLE_ROWS = 100
NO_VALUE = ("", "na", "n/a", "nan", "null", "none", "-")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


@dataclass(frozen=True)
class TableLayout:
    """A kind of table, known by its header."""

    columns: Mapping[str, Sequence[str]]
    """The names under which each column appears. The first wins over the others."""
    required: Sequence[str]
    fallbacks: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Names that mean a column only where it has none of the above, the likeliest first."""

    def fits(self, names: Sequence[str]) -> bool:
        return all(self.candidates(column, names) for column in self.required)

    def candidates(self, column: str, names: Sequence[str]) -> list[int]:
        """List the places that could be a column. More than one is the table's fault."""
        spellings = self.columns.get(column, ())
        wanted = spellings[:1] if spellings and spellings[0] in names else spellings
        if places := [place for place, name in enumerate(names) if name in wanted]:
            return places
        return [names.index(name) for name in self.fallbacks.get(column, ()) if name in names][:1]


class Table:
    """The rows below a header."""

    def __init__(
        self,
        path: Path,
        layout: TableLayout,
        sheet: Sheet,
        headings: list[str],
        titles: list[list[str]],
    ) -> None:
        self.path = path
        self.layout = layout
        self.titles = titles
        self.videos = VideoFinder(path.parent)
        self._delimiter = sheet.delimiter
        self._rows = list(sheet.rows)
        self.rename(headings)

    def rename(self, headings: list[str]) -> None:
        """Take `headings` for the header, and find the layout's columns in it."""
        self.headings = [heading.strip() for heading in headings]
        self.names = list(map(column_name, headings))
        self.places: dict[str, int] = {}
        for column in {**self.layout.columns, **self.layout.fallbacks}:
            places = self.layout.candidates(column, self.names)
            if len(places) > 1:
                names = " and ".join(repr(self.names[place]) for place in places)
                raise self.error(f"the columns {names} could each be {column!r}; keep one")
            if places:
                self.places[column] = places[0]

    @cached_property
    def rows(self) -> list["Row"]:
        """The rows that say something."""
        stripped = ([cell.strip() for cell in raw] for raw in self._rows)
        return [
            Row(self, values, place)
            for place, values in enumerate(stripped)
            if not self._is_filler(values)
        ]

    def column(self, place: int) -> list[str]:
        """Give each row's cell in one place, as it is written."""
        return [row.cell(place) for row in self.rows]

    def parse(
        self,
        parse_row: Callable[["Row"], T],
        problems: list[str],
        rows: Sequence["Row"] | None = None,
    ) -> Iterator[T]:
        """Yield what `parse_row` makes of each row, and add its refusals to `problems`."""
        for row in self.rows if rows is None else rows:
            try:
                self._check_shape(row)
                yield parse_row(row)
            except InputError as error:
                problems.append(str(error))

    @cached_property
    def namesake(self) -> Path:
        """The video of a table that has no column for it."""
        if video := self.videos.namesake(self.path):
            return video
        raise InputError(self.path, "has no column video, and no video has this file's name")

    @cached_property
    def decimal_marks(self) -> set[str | None]:
        """The marks that other numbers prove to be decimal, or else the delimiter's usual one."""
        proven = {cells.decimal_mark(cell.strip()) for row in self._rows for cell in row} - {None}
        return proven or {"," if self._delimiter == ";" else "."}

    def origin(self, place: int) -> str:
        """Name a row for a message."""
        return f"{self.path}, row {len(self.titles) + 2 + place}"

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
    place: int

    @property
    def origin(self) -> str:
        return self.table.origin(self.place)

    def error(self, cause: str) -> InputError:
        return InputError(self.origin, cause)

    def cell(self, place: int | None) -> str:
        """Give a cell as it is written."""
        return self.values[place] if place is not None and place < len(self.values) else ""

    def checked(self, place: int | None, name: str) -> str:
        """Give a cell, unless the spreadsheet could not say what it holds."""
        cell = self.cell(place)
        if cell == UNCALCULATED:
            raise self.error(
                f"{name} is a formula that was never calculated; "
                "open the workbook in a spreadsheet, recalculate it and save it"
            )
        if _SPREADSHEET_ERROR.fullmatch(cell):
            raise self.error(f"{name} holds the spreadsheet error {cell}")
        return cell

    def text(self, column: str) -> str:
        """Read a cell as text, which is empty where the table lacks the column."""
        return cells.unprotect(self.checked(self.table.places.get(column), column))

    def required(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise self.error(f"{column} is empty")

    def name(self, column: str, *, required: bool = False) -> str:
        """Read the name of an action or a subject."""
        return composed(self.required(column) if required else self.text(column))

    def zone(self, besides: Container[int] = ()) -> str | None:
        """Read the zone, if the table has a column for it that is not among `besides`."""
        names = enumerate(self.table.names)
        found = (self.cell(at) for at, name in names if name in ZONE_NAMES and at not in besides)
        return composed(cells.unprotect(next(found, "")).strip()) or None

    def video(self, column: str = "video") -> Path:
        if column not in self.table.places:
            return self.table.namesake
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
        if cell.lower() in NO_VALUE:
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
                return Table(path, layout, sheet, row, titles)
        titles.append(row)
    return None


def column_name(cell: str) -> str:
    """Reduce a heading such as ``Start_Time (s)`` to ``start time``."""
    words = " ".join(re.findall(r"[^\W_]+", cell.casefold()))
    return re.sub(r" (in )?(s|secs?|seconds|px|pixels|(hh? )?mm ss)$", "", words)
