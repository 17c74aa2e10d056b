"""What to make of each picture of a source: the same for files, live sources and pushed frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from typing import Required, TypedDict

from actionvote.errors import InputError
from actionvote.video.colour import Colour
from actionvote.video.frames import Box


@dataclass(frozen=True)
class TaughtRegion:
    """The region of a model. It also serves the same camera at another resolution."""

    box: Box
    picture: tuple[int, int] | None
    """The width and height of the taught videos, if they all had the same."""

    def within(self, width: int, height: int, name: str) -> Box:
        """Place it in a picture, or raise `InputError` if that cannot be the same view."""
        taught = self.picture or (width, height)
        across, down = width / taught[0], height / taught[1]
        if not isclose(across, down, rel_tol=0.03):
            raise InputError(
                name,
                f"is {width}x{height}, but the model was taught with a region of "
                f"{taught[0]}x{taught[1]} pictures; give this video's own region",
            )
        x1, y1, x2, y2 = self.box
        return x1 * across, y1 * down, x2 * across, y2 * down


Region = Box | TaughtRegion


class Reading(TypedDict, total=False):
    """The options that `read_frames`, `read_live` and `Pusher` share."""

    size: Required[int]
    """The short side is reduced to at most this many pixels."""
    region: Region | None
    """The part to look at, ``(x1, y1, x2, y2)`` in upright source pixels."""
    zones: Sequence[Box]
    """Several such parts in its place, each reduced by itself. See `Frames.zones`."""
    detail: int
    """The short side of `Frames.detail`, at most."""
    blend: bool
    """Where the source is slower than `RATE`, mix neighbouring frames instead of repeating one."""
    colour: Colour | None
    """Which frames are also wanted in colour. See `Frames.colour`."""
