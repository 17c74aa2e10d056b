"""Feature files as DATA: telling them from strays, and naming the videos that they hold."""

import re
from pathlib import Path

from actionvote.errors import InputError
from actionvote.runtime.files import StrPath

_STIP_START = re.compile(rb"#\s*(point-type|STIP-format)|(?:[-+.\deE]+[ \t]+){6}[-+.\deE]+\s")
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


def entry_names(path: Path) -> list[str]:
    """List the videos that a feature file names."""
    if path.suffix.lower() == ".npz":
        return []
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            comments = [line[1:].strip() for line in file if line.startswith("#")]
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from error
    return [line for line in comments if not line.startswith(("point-type", "STIP-", "source:"))]
