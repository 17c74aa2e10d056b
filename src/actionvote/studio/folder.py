"""The videos in the studio's folder, and the rule that nothing outside it is used.

The browser knows a video by its key alone, so no path that it sends is ever opened.
"""

import hashlib
import json
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from actionvote.datasets.example import Example
from actionvote.errors import InputError, OutputError
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import replacing
from actionvote.runtime.stamps import Stamp
from actionvote.studio.marks import Mark
from actionvote.video.names import numbered_images, stamp_video
from actionvote.video.source import Video, find_videos, open_video

Signature = tuple[int, int]
"""A file's size, and when it last changed."""
Kept = TypeVar("Kept")

_TAIL = 1 << 16


class Folder:
    """A folder of videos. They are listed by name, and opened only when they are asked for."""

    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise InputError(path, "is not a folder")
        self.root = _resolve(path)
        self.videos: dict[str, Path] = {}
        """Each video by its key, in order of name: ``clip2`` before ``clip10``."""
        self.scan()

    def scan(self) -> None:
        """List the videos again. A link counts as what it leads to."""
        videos = find_videos(self.root, on_error=logging.getLogger(__name__).warning)
        found = sorted(set(map(_resolve, videos)), key=_natural_order)
        self.videos = {self._key(path): path for path in found if path.is_relative_to(self.root)}

    def key(self, path: Path) -> str | None:
        """Give the key that a path has or would have; None if it leads out of the folder."""
        real = _resolve(path)
        return self._key(real) if real.is_relative_to(self.root) else None

    def confine(self, path: Path) -> Path:
        """Give `path`, unless it leads out of the folder."""
        if self.key(path) is None:
            raise InputError(path, "leads out of the studio's folder")
        return path

    def own_file(self, *names: str) -> Path:
        """Give the place of one of the files that the studio keeps for itself."""
        return self.confine(self.root.joinpath(".actionvote", *names))

    def keep(self, name: str, value: object) -> None:
        """Save something that the studio can do without, as JSON."""
        with suppress(OutputError), replacing(self.own_file(name), durable=False) as scratch:
            scratch.write_text(json.dumps(value), encoding="utf-8")

    def recall(self, name: str, restore: Callable[[Any], Kept]) -> Kept | None:
        """Read what was kept, unless it is absent or damaged."""
        with suppress(OSError, AttributeError, LookupError, TypeError, ValueError):
            return restore(json.loads(self.own_file(name).read_bytes()))
        return None

    def name(self, key: str) -> str:
        """Give a video's name for people to read."""
        return self.videos[key].relative_to(self.root).as_posix()

    def path(self, key: str) -> Path:
        """Give a listed video's path, if all of it still lies in the folder."""
        if key not in self.videos:
            raise InputError("This video", "is no longer in the folder")
        path = self.confine(self.videos[key])
        if path.is_dir():
            with os.scandir(path) as images:
                for link in filter(os.DirEntry.is_symlink, images):
                    self.confine(Path(link))
        return path

    def stamp(self, key: str) -> Stamp:
        """Give a video's present state by its size and both its ends, which a copy keeps."""
        path = self.path(key)
        try:
            stamp, last = stamp_video(path), numbered_images(path)[-1:] if path.is_dir() else [path]
            ends = hashlib.sha256(stamp.head.encode())
            for file in last:
                with file.open("rb") as content:
                    content.seek(max(file.stat().st_size - _TAIL, 0))
                    ends.update(content.read())
            return Stamp(stamp.size, 0, ends.hexdigest())
        except OSError as error:
            raise InputError(path, f"cannot be read: {error.strerror}") from error

    def open(self, key: str) -> Video:
        """Probe a video, or give the result of the last time if the file has not changed."""
        path = self.path(key)
        return _probe(path, signature(path))

    def example(self, mark: Mark) -> Example:
        """Make an example of a mark. It holds the open video, which is then not probed again."""
        video = cast(Array, self.open(mark.video))
        return Example(video, mark.label, mark.start, mark.end, mark.box, origin="This mark")

    def _key(self, real: Path) -> str:
        return hashlib.sha256(os.fsencode(real.relative_to(self.root).as_posix())).hexdigest()[:16]


def signature(path: Path) -> Signature | None:
    """Give what changes when a file does; None if it is not there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


@lru_cache(maxsize=32)
def _probe(path: Path, version: Signature | None) -> Video:
    return open_video(path)


def _natural_order(path: Path) -> tuple[list[list[str | int]], Path]:
    parts = (re.split(r"(\d+)", part.casefold()) for part in path.parts)
    return [[int(run) if n % 2 else run for n, run in enumerate(runs)] for runs in parts], path


def _resolve(path: Path) -> Path:
    # `Path.resolve` raises for a loop of links.
    return Path(os.path.realpath(path))
