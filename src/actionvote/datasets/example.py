"""One labelled stretch of video."""

import unicodedata
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from actionvote.runtime.arrays import Array
from actionvote.video.frames import Box

BACKGROUND = "background"
"""A class of this name, in any case, competes for votes but is never given as a label."""
STILL = "still"
"""The label of the time for which an actor rests in view. An action may have this name too."""


def is_background(label: str | None) -> bool:
    """Tell whether a label stands for nothing of interest."""
    return label is not None and label.lower() == BACKGROUND


def composed(name: str) -> str:
    """Spell accents in one way: macOS and some editors store them as separate characters."""
    return unicodedata.normalize("NFC", name)


@runtime_checkable
class DataFrame(Protocol):
    """What is used of pandas' DataFrame, which is known by this without importing pandas."""

    @property
    def columns(self) -> Any: ...
    @property
    def index(self) -> Any: ...
    def isna(self) -> "DataFrame": ...
    def itertuples(self, index: bool) -> Iterator[tuple[Any, ...]]: ...


@dataclass(frozen=True)
class Example:
    """An action, and where in which video it can be seen.

    Attributes
    ----------
    video
        A video file, a folder of numbered images, a feature file, or frames as an array.
    label
        The action's name.
    start, end
        The range ``[start, end)`` in seconds. ``None`` is the video's own start or end.
    box
        The part of the picture that holds the actor meant, in source pixels.
    group
        The subject or fold. Evaluation keeps each group on one side.
    entry
        Which video is meant, in a feature file that holds several.
    origin
        Where the example was written down, for messages: ``labels.csv, row 7``.
    zone
        The arena that its table names. Only `box` tells teaching where that is.
    """

    video: Path | Array
    label: str
    start: float | None = None
    end: float | None = None
    box: Box | None = None
    group: str | None = None
    entry: str | None = None
    origin: str = ""
    zone: str | None = None

    @property
    def file(self) -> Path:
        """The `video` of an example that was read from labels, which is never an array."""
        assert isinstance(self.video, Path)
        return self.video

    @property
    def recording(self) -> Hashable:
        """What is equal for all examples from one video."""
        return (
            (self.video.resolve(), self.entry) if isinstance(self.video, Path) else id(self.video)
        )
