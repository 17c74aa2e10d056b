"""The text that Laptev's stipdet writes: a point to a line, and comment lines that name videos.

    2.0   point-type y-norm x-norm t-norm y x t sigma2 tau2        descriptor
    1.x   point-type x y t sigma2 tau2 detector-confidence         descriptor

The ``# point-type`` line tells which it is; where that is missing, the number of columns does.
Our own files name their extractor at the end of that line, so that they have exactly stipdet's
lines and suit readers that skip a fixed number of them.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from actionvote.datasets.feature_files import NOT_NAMES
from actionvote.errors import InputError, UsageError
from actionvote.features.formats.record import (
    HOF_LENGTH,
    HOG_LENGTH,
    LENGTHS,
    MAX_FRAME,
    MAX_SIDE,
    FeatureRecord,
)
from actionvote.features.points import POINT, Features
from actionvote.runtime.arrays import Array, Floats
from actionvote.runtime.files import StrPath, replacing

MAX_BYTES = 8 << 30
MAX_LINE = 1 << 16

_COLUMNS = {
    "2.0": ("point-type", "y-norm", "x-norm", "t-norm", "y", "x", "t", "sigma2", "tau2"),
    "1.x": ("point-type", "x", "y", "t", "sigma2", "tau2", "detector-confidence"),
}
_HARRIS = 5  # stipdet's point-type
_BATCH = 4096
_DESCRIPTOR = re.compile(r"dscr-(\w+)\((\d{1,6})\)")
_EXTRACTOR = re.compile(r' extractor:"([^"]*)"')
_SIZE = re.compile(r"frame-width:(\d{1,5}) +frame-height:(\d{1,5})")


def write_stipdet(path: StrPath, records: Iterable[FeatureRecord]) -> None:
    """Write records of one kind and extractor as stipdet 2.0 does, one at a time."""
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        for number, record in enumerate(records):
            if number == 0:
                file.write(_header(record))
            file.write(f"# {_as_comment(record.name)}\n")
            file.writelines(_point_lines(record))


def _header(record: FeatureRecord) -> str:
    if record.kind not in LENGTHS:
        raise UsageError(f"stipdet's text holds Harris3D points only: write {record.kind} as npz")
    descriptors = {
        "points": [],
        "hoghof": [f"dscr-hog({HOG_LENGTH})", f"dscr-hof({HOF_LENGTH})"],
    }.get(record.kind, [f"dscr-{record.kind}({record.features.descriptors.shape[1]})"])
    words = "#", *_COLUMNS["2.0"], *descriptors, f"extractor:{json.dumps(record.extractor)}"
    return " ".join(words) + "\n"


def _as_comment(name: str) -> str:
    """Keep a name on its one line, and from passing for a header."""
    name = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in name)
    return f"./{name}" if name != name.strip() or name.startswith(NOT_NAMES) or not name else name


def _point_lines(record: FeatureRecord) -> Iterator[str]:
    found = record.features
    # Six digits, as stipdet has them, would round the frame numbers of a long recording.
    line = f"{_HARRIS} %g %g %g %g %g %d %g %g " + "%g " * found.descriptors.shape[1] + "\n"
    for point, descriptor in zip(found.points, found.descriptors, strict=True):
        t, x, y, sigma2, tau2 = point.item()[:5]
        norms = (y - 1) / record.height, (x - 1) / record.width, (t - 1) / found.stop
        yield line % (*norms, y, x, t, sigma2, tau2, *descriptor.tolist())


class _Layout(NamedTuple):
    """What the columns of a file's lines are."""

    columns: tuple[str, ...]
    kind: str
    length: int
    extractor: str


@dataclass
class _Entry:
    """What has been read of one video."""

    heads: list[Floats] = field(default_factory=list)
    descriptors: list[Floats] = field(default_factory=list)


def read_stipdet(path: StrPath) -> list[FeatureRecord]:
    """Read every video of a file. Points under the same name belong to the same video."""
    reader = _Reader(path)
    try:
        if (size := Path(path).stat().st_size) > MAX_BYTES:
            cause = f"has {size >> 20:,} MiB, past the limit of {MAX_BYTES >> 20:,} MiB"
            raise InputError(path, cause)
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            return reader.read(file)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error


class _Reader:
    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._name = Path(path).stem
        self._layout: _Layout | None = None
        self._size: tuple[int, int] | None = None
        self._entries: dict[str, _Entry] = {}
        self._batch: dict[int, str] = {}

    def read(self, file: TextIO) -> list[FeatureRecord]:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
            if len(line) == MAX_LINE:
                raise self._fault(number, f"is longer than the limit of {MAX_LINE:,} characters")
            if line.startswith("#") or len(self._batch) == _BATCH:
                self._parse_batch()
            if line.startswith("#"):
                self._parse_comment(number, line[1:].strip())
            elif not line.isspace():
                self._batch[number] = line
        self._parse_batch()
        if self._layout is None:
            raise InputError(self._path, "is not a feature file: it has no header and no points")
        entries = self._entries or {self._name: _Entry()}
        return [_assemble(*named, self._layout, self._size) for named in entries.items()]

    def _fault(self, number: int, cause: str) -> InputError:
        return InputError(self._path, f"line {number} {cause}")

    def _parse_comment(self, number: int, text: str) -> None:
        if text.startswith("point-type"):
            layout = _named_layout(text)
            if layout is None:
                raise self._fault(number, "names columns that are not those of stipdet 1.x or 2.0")
            if self._layout not in (None, layout):
                raise self._fault(number, "changes the columns or the extractor of the lines above")
            self._layout = layout
        elif text.startswith("source:") and (size := _SIZE.search(text)):
            self._size = int(size[1]), int(size[2])
        elif not text.startswith(NOT_NAMES):
            self._name = text
            self._entries.setdefault(text, _Entry())

    def _parse_batch(self) -> None:
        if not self._batch:
            return
        number, line = next(iter(self._batch.items()))
        layout = self._layout = self._layout or _counted_layout(len(line.split()))
        if layout is None:
            raise self._fault(number, "is not a line of stipdet 1.x or 2.0")
        try:
            table = _parse(list(self._batch.values()), layout)
        except ValueError:
            for number, line in self._batch.items():
                try:
                    _parse([line], layout)
                except ValueError as error:
                    raise self._fault(number, str(error)) from None
            raise
        entry = self._entries.setdefault(self._name, _Entry())
        entry.heads.append(table[:, : len(layout.columns)].copy())
        entry.descriptors.append(table[:, len(layout.columns) :].astype(np.float32))
        self._batch.clear()


def _named_layout(header: str) -> _Layout | None:
    descriptors = _DESCRIPTOR.findall(header)
    kind = "".join(name for name, _ in descriptors) or "points"
    length = sum(int(length) for _, length in descriptors)
    for version, columns in _COLUMNS.items():
        if tuple(header.split()[: len(columns)]) == columns and length in LENGTHS.get(kind, ()):
            ours = _EXTRACTOR.search(header)
            return _Layout(columns, kind, length, ours[1] if ours else f"stipdet {version}")
    return None


def _counted_layout(count: int) -> _Layout | None:
    for version, columns in _COLUMNS.items():
        for kind, lengths in LENGTHS.items():
            if kind != "hog3d" and count - len(columns) in lengths:
                return _Layout(columns, kind, count - len(columns), f"stipdet {version}")
    return None


def _parse(lines: list[str], layout: _Layout) -> Floats:
    """Turn lines into a table, or raise a `ValueError` that says what is wrong with one."""
    try:
        table = np.loadtxt(lines, comments=None, ndmin=2)
    except ValueError:
        raise ValueError("has something that is not a number") from None
    expected = len(layout.columns) + layout.length
    if table.shape[1] != expected:
        raise ValueError(f"has {table.shape[1]} numbers instead of {expected}")
    limits = {"x": MAX_SIDE, "y": MAX_SIDE, "t": MAX_FRAME, "sigma2": MAX_SIDE, "tau2": MAX_SIDE}
    for name, limit in limits.items():
        values = table[:, layout.columns.index(name)]
        if not (values.min() >= 0 and values.max() <= limit - 1):
            raise ValueError(f"has {name} outside 0 to {limit - 1:,}")
    values = table[:, len(layout.columns) :]
    if not (values.min(initial=0) >= 0 and values.max(initial=0) <= 1):
        raise ValueError("has a descriptor value outside 0 to 1")
    return table


def _assemble(
    name: str, entry: _Entry, layout: _Layout, size: tuple[int, int] | None
) -> FeatureRecord:
    heads = np.concatenate([np.zeros((0, len(layout.columns))), *entry.heads])
    descriptors = np.concatenate([np.zeros((0, layout.length), np.float32), *entry.descriptors])
    # stipdet writes points as it finds them, which is later for the larger temporal scale.
    order = np.argsort(heads[:, layout.columns.index("t")], kind="stable")
    table = dict(zip(layout.columns, heads[order].T, strict=True))
    points = np.zeros(len(order), POINT)
    points["frame"] = table["t"]
    for column in "x", "y", "sigma2", "tau2":
        points[column] = table[column]
    width, height = (_extent(table, axis, MAX_SIDE) for axis in "xy")
    if size:
        width, height = max(width, size[0]), max(height, size[1])
    features = Features(points, descriptors[order], 0, _extent(table, "t", MAX_FRAME))
    return FeatureRecord(name, features, layout.kind, layout.extractor, width, height)


def _extent(table: dict[str, Array], axis: str, limit: int) -> int:
    """Recover the video's length along an axis from ``norm = (position - 1) / length``."""
    positions = table[axis]
    least = int(positions.max(initial=0)) + 1
    if least > 2 and f"{axis}-norm" in table:
        farthest = positions.argmax()
        span, norm = float(positions[farthest] - 1), float(table[f"{axis}-norm"][farthest])
        if span <= norm * limit:
            return max(round(span / norm), least)
    return least
