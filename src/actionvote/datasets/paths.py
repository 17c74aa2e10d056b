"""Paths as tables hold them: relative to the table, and often written on another computer."""

import os
import unicodedata
from pathlib import Path, PureWindowsPath

from actionvote.datasets.cells import protect
from actionvote.errors import InputError


class VideoFinder:
    """Turns the paths of one table into the files that they mean."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._found: dict[str, Path] = {}
        self._moved: dict[Path, PureWindowsPath] = {}

    def find(self, written: str, origin: str, *, moved: bool = False) -> Path:
        """Give the file that `written` means, or where it should be if it is missing.

        A path with a Windows drive, or with `moved` any absolute path, that does not exist here
        is looked for beside the table under the longest ending of it that does.
        """
        if written not in self._found:
            self._found[written] = self._search(written, origin, moved)
        return self._found[written]

    def _search(self, written: str, origin: str, moved: bool) -> Path:
        # Windows' "Copy as path" adds the quotes; macOS stores accents as separate characters.
        slashed = written.strip('"').replace("\\", "/")
        forms = [unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)]
        for spelling in (written, slashed, *forms):
            if exists(path := self._folder / spelling):
                return path
        foreign = PureWindowsPath(slashed)
        if not (foreign.drive or (moved and foreign.root)):
            return self._folder / slashed
        for skipped in range(1, len(foreign.parts)):
            if exists(path := self._folder.joinpath(*foreign.parts[skipped:])):
                if (other := self._moved.setdefault(path, foreign)) != foreign:
                    raise InputError(origin, f"both {written} and {other} would be {path}")
                return path
        return Path(written)


def exists(path: Path) -> bool:
    """Tell whether a file is there. Unlike `Path.exists`, an impossible name is just a no."""
    return os.path.exists(path)  # noqa: PTH110


def path_cell(video: str | Path, folder: Path) -> str:
    """Write the path of `video` as a table in `folder` must hold it."""
    # Folders are resolved because ".." steps out of where a link leads, not where it lies.
    target = Path(video).parent.resolve() / Path(video).name
    folder = folder.resolve()
    relative = target if target.drive != folder.drive else Path(os.path.relpath(target, folder))
    cell = relative.as_posix()
    # Other programs can open "./=a.mp4", but not "'=a.mp4".
    return cell if protect(cell) == cell else protect(f"./{cell}")
