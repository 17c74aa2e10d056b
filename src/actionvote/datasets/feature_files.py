"""Feature files as DATA: telling them from strays, and naming the videos that they hold."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np

from actionvote.datasets.limits import MAX_BYTES
from actionvote.datasets.workbook import ZIP_ERRORS
from actionvote.errors import InputError
from actionvote.runtime.files import StrPath

NOT_NAMES = ("point-type", "STIP-", "source:")
"""How the comment lines of stipdet text start when they do not name a video."""

_STIP_START = re.compile(rb"#\s*(point-type|STIP-format)|(?:[-+.\deE]+[ \t]+){6}[-+.\deE]+\s")
_NAMES = "names.npy"
_TEXT_SUFFIXES = (".txt", ".stip")


def is_feature_file(path: StrPath) -> bool:
    """Tell whether a file holds features: an npz archive, or text in stipdet's layout."""
    path = Path(path)
    if path.suffix.lower() not in _TEXT_SUFFIXES:
        return path.suffix.lower() == ".npz"
    try:
        with path.open("rb") as file:
            return any(map(_STIP_START.match, file.read(4096).splitlines(keepends=True)))
    except (OSError, ValueError):
        return False


def is_foreign_archive(path: Path) -> bool:
    """Tell another program's npz from ours. A damaged one may be ours, and is to be reported."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _NAMES not in archive.namelist()
    except (OSError, *ZIP_ERRORS):
        return False


def entry_names(path: Path) -> list[str]:
    """List the videos that a feature file names, without parsing their features."""
    try:
        return _npz_names(path) if path.suffix.lower() == ".npz" else _text_names(path)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror or error}") from error


def _npz_names(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_NAMES) as member:
            names = np.lib.format.read_array(io.BytesIO(member.read(MAX_BYTES)))
        if names.ndim != 1 or names.dtype.kind != "U" or not names.itemsize:
            raise ValueError("its names are not a list of text")
    except (KeyError, MemoryError, *ZIP_ERRORS) as error:
        raise InputError(path, f"is not a sound feature file of ours: {error}") from error
    return [str(name) for name in names]


def _text_names(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        comments = [line[1:].strip() for line in file if line.startswith("#")]
    # Points under the same name belong to the same video.
    return [line for line in dict.fromkeys(comments) if not line.startswith(NOT_NAMES)]
