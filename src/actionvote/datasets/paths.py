"""Paths as tables hold them: relative to the table, and often written on another computer."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path, PurePosixPath, PureWindowsPath

from actionvote.datasets.cells import protect
from actionvote.errors import InputError
from actionvote.video.names import has_video_suffix, is_video_file, numbered_images
from actionvote.video.source import Video, open_video

# Where the tools' projects keep their videos, seen from the folder of a file of labels.
_NAMED_IN = (".", "videos", "../videos")
_MOVED_TO = (".", "videos", "..", "../videos")


class VideoFinder:
    """Turns the paths of one file of labels into the videos that they mean."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._found: dict[str, Path] = {}
        self._moved: dict[Path, PureWindowsPath] = {}
        self._listings: dict[Path, dict[str, list[Path]]] = {}
        self._opened: dict[Path, Video | InputError] = {}

    def find(
        self, written: str, origin: str, *, moved: bool = False, aliases: Sequence[str] = ()
    ) -> Path:
        """Give the file that `written` means, or where it should be if it is missing.

        Case and a video's suffix do not matter where only one file matches.

        Parameters
        ----------
        moved
            Whether the path may start from elsewhere, as one with a Windows drive always may. It
            is then looked for near the labels, under the longest ending of it that is there.
        aliases
            Other names that such a file may have.
        """
        if written not in self._found:
            self._found[written] = self._search(written, origin, moved, aliases)
        return self._found[written]

    def namesake(self, file: Path) -> Path | None:
        """Give the video after which a file of labels is named, if there is one.

        A folder that has no videos of its own may belong to any folder beside or within it.
        """
        stem = file.stem.removesuffix("_labels").removesuffix("_predictions")
        names = [name for name in (file.stem, stem, stem.partition(".")[2]) if name]
        near = [[self._folder / root] for root in (*_NAMED_IN, "../../videos")]
        if not any(map(has_video_suffix, self._entries(self._folder))):
            above = self._folder / ".."
            near.append([above, *self._entries(above), *self._entries(self._folder)])
        for folders, name in product(near, names):
            found = (self._match(folder, [name], str(file)) for folder in folders)
            videos = sorted(video for video in found if video and is_video_file(video))
            if len(videos) > 1:
                raise InputError(file, f"its video could be {videos[0]} or {videos[1]}")
            if videos:
                return videos[0]
        return None

    def open(self, path: Path) -> Video:
        """Probe a video, once."""
        if path not in self._opened:
            try:
                missing = InputError(path, "no such video")
                self._opened[path] = open_video(path) if exists(path) else missing
            except InputError as error:
                self._opened[path] = error
        if isinstance(video := self._opened[path], InputError):
            raise InputError(video.source, video.cause)
        return video

    def peek(self, path: Path) -> Video | None:
        """Probe a video, leaving it to `check_examples` to say why that fails."""
        with suppress(InputError):
            return self.open(path)
        return None

    def _search(self, written: str, origin: str, moved: bool, aliases: Sequence[str]) -> Path:
        if _is_clip(path := self._folder / written):
            return path
        # Windows' "Copy as path" adds the quotes.
        slashed = written.strip('"').replace("\\", "/")
        foreign = PureWindowsPath(slashed)
        for root in _NAMED_IN[: 1 if has_video_suffix(Path(slashed)) else None]:
            if found := self._match(self._folder / root, PurePosixPath(slashed).parts, origin):
                return found
        if moved or foreign.drive:
            for root, parts in _endings(foreign, aliases, _MOVED_TO if moved else (".",)):
                if found := self._match(self._folder / root, parts, origin):
                    if (other := self._moved.setdefault(found, foreign)) != foreign:
                        raise InputError(origin, f"both {written} and {other} would be {found}")
                    return found
        return Path(written) if foreign.drive else self._folder / slashed

    def _match(self, folder: Path, parts: Sequence[str], origin: str) -> Path | None:
        """Follow a path as Windows and macOS would, blind to case and to how accents are stored."""
        if _is_clip(path := folder.joinpath(*parts)):
            return path
        matches = [folder]
        for left, part in zip(range(len(parts), 0, -1), parts, strict=True):
            matches = [
                entry
                for above in matches
                for entry in (
                    [above / part]
                    if left > 1 and exists(above / part)
                    else self._listing(above).get(_folded(part), [])
                )
            ]
        # A picture in a TIFF is not the video that a bare name means.
        named = (m for m in matches if _folded(m.name) == _folded(path.name) or is_video_file(m))
        matches = sorted(filter(_is_clip, named))
        matches = [match for match in matches if [match.stem] == list(parts[-1:])] or matches
        if len(matches) > 1:
            raise InputError(origin, f"{path.name} could be {matches[0]} or {matches[1]}")
        return matches[0] if matches else None

    def _entries(self, folder: Path) -> set[Path]:
        return {entry for same in self._listing(folder).values() for entry in same}

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            listing = self._listings[folder] = defaultdict(list)
            with suppress(OSError, ValueError):
                for entry in folder.iterdir():
                    listing[_folded(entry.name)].append(entry)
                    if has_video_suffix(entry):
                        listing[_folded(entry.stem)].append(entry)
        return self._listings[folder]


def _endings(
    path: PureWindowsPath, aliases: Sequence[str], roots: Sequence[str]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    folders = [part for part in path.parts[bool(path.anchor) : -1] if part != ".."]
    for name in filter(None, (path.name, *aliases)):
        for skipped in range(len(folders) + 1):
            yield from ((root, (*folders[skipped:], name)) for root in roots)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_clip(path: Path) -> bool:
    """Pass over a folder of results that has its video's name."""
    try:
        return bool(numbered_images(path)) if exists(path) and path.is_dir() else exists(path)
    except OSError:
        return False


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
