"""Reading and writing feature files: our npz, and the text of Laptev's stipdet."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from actionvote.errors import UsageError
from actionvote.features.formats.npz import read_npz, write_npz
from actionvote.features.formats.record import FeatureRecord
from actionvote.features.formats.stipdet import read_stipdet, write_stipdet
from actionvote.features.settings import check_choice
from actionvote.runtime.files import StrPath

__all__ = ["FeatureFormat", "FeatureRecord", "read_features", "write_features"]

FeatureFormat = Literal["npz", "stip"]


def read_features(path: StrPath) -> list[FeatureRecord]:
    """Read the features of every video in a file.

    Parameters
    ----------
    path : path
        An npz file of ours, or text as stipdet 1.x or 2.0 writes it.

    Returns
    -------
    list of FeatureRecord
        In the file's order, each with its points in order of frame.

    Raises
    ------
    InputError
        If the file is missing, damaged, of another format or past the limits.
    """
    return read_npz(path) if zipfile.is_zipfile(path) or _is_npz(path) else read_stipdet(path)


def write_features(
    path: StrPath, records: Iterable[FeatureRecord], *, format: FeatureFormat | None = None
) -> None:
    """Write the features of one or more videos, whole or not at all.

    Parameters
    ----------
    path : path
    records : iterable of FeatureRecord
        All of one kind and extractor. A name that repeats gets a number: ``clip.avi (2)``.
    format : {"npz", "stip"}, optional
        By default npz for a name that ends in ``.npz``, and stipdet 2.0 text for any other.
    """
    format = format or ("npz" if _is_npz(path) else "stip")
    check_choice("format", format, FeatureFormat)
    write = write_npz if format == "npz" else write_stipdet
    write(path, _checked(records))


def _is_npz(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".npz"


def _checked(records: Iterable[FeatureRecord]) -> Iterator[FeatureRecord]:
    names: set[str] = set()
    origin = None
    for record in records:
        own = f"{record.kind} features of {record.extractor}"
        origin = origin or own
        if own != origin:
            raise UsageError(f"{record.name}: expected {origin} like those before it, got {own}")
        given = record.name or "./"  # As text an empty name would be no line at all.
        numbered = (given if n == 1 else f"{given} ({n})" for n in count(1))
        name = next(name for name in numbered if name not in names)
        names.add(name)
        yield replace(record, name=name)
    if not names:
        raise UsageError("expected the features of at least one video")
