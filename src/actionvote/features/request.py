"""What is asked of a video or a feature file, and the form in which its features arrive."""

import math
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from actionvote.datasets.feature_files import is_feature_file
from actionvote.features.settings import FeatureKind
from actionvote.features.stream import Snippet
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import StrPath
from actionvote.video.addresses import redact
from actionvote.video.frames import RATE, Box
from actionvote.video.reading import Region
from actionvote.video.source import Video

Source = StrPath | Array | Video
"""A video file, a folder of numbered images, a feature file, or ``(time, row, column[, RGB])``."""


@dataclass(frozen=True, eq=False)
class Request:
    """The seconds ``[start, end)`` of a source, cropped to `region`. ``None`` is all of it."""

    source: Source
    start: float | None = None
    end: float | None = None
    region: Region | None = None
    entry: str | None = None
    """Which video is meant, in a feature file that holds several."""
    zones: tuple[Box, ...] = ()
    """Regions in the place of that one. Their snippets then come in turn."""

    @property
    def path(self) -> str | None:
        """The source's path as it was given, if it was given as one."""
        return os.fspath(self.source) if isinstance(self.source, str | os.PathLike) else None

    @property
    def name(self) -> str:
        if isinstance(self.source, Video):
            return self.source.name
        # An address that is not read as a stream ends up here, password and all.
        return redact("<array>" if self.path is None else self.path)

    @property
    def is_stored(self) -> bool:
        """Whether the source is a feature file."""
        return self.path is not None and is_feature_file(self.path)

    @property
    def frames(self) -> tuple[int, int]:
        """The working frames whose times lie in the range. A range has at least one."""
        start = math.ceil(round((self.start or 0) * RATE, 6))
        if self.end is None:
            return start, sys.maxsize
        stop = math.ceil(round(self.end * RATE, 6))
        return max(min(start, stop - 1), 0), stop


@dataclass(frozen=True)
class Stream:
    """The features of one video. Read them before taking the next stream."""

    request: Request
    name: str
    kind: FeatureKind
    extractor: str
    """Empty for a feature file that cannot be read."""
    snippets: Iterator[Snippet]
    """At least one, in order. Iterating raises `InputError` if the source cannot be used."""
