"""Working frames, and the way back from them to the source's pixels and frames."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from actionvote.runtime.arrays import Bytes, Floats, Records

RATE = 25.0
"""Working frames a second. Working frame ``i`` stands for the time ``i / RATE``."""

Box = tuple[float, float, float, float]
"""``(x1, y1, x2, y2)``: pixel corners, so that a whole picture is ``(0, 0, width, height)``."""

SOURCE_FRAME = np.dtype([("frame", np.int64), ("time", np.float64)])
"""A frame of the source: its number from 0, and the second at which it is shown."""


@dataclass(frozen=True)
class Geometry:
    """Which part of the source's upright, square-pixel picture a working frame shows."""

    region: Box
    width: int
    height: int

    def to_source(self, coordinates: Floats) -> Floats:
        """Convert working ``(..., 2)`` points or ``(..., 4)`` boxes to source pixels."""
        origin, scale = self._mapping(coordinates.shape[-1])
        return coordinates * scale + origin

    def to_working(self, coordinates: Floats) -> Floats:
        """Convert source ``(..., 2)`` points or ``(..., 4)`` boxes to working pixels."""
        origin, scale = self._mapping(coordinates.shape[-1])
        return (coordinates - origin) / scale

    def _mapping(self, columns: int) -> tuple[Floats, Floats]:
        x1, y1, x2, y2 = self.region
        scale = (x2 - x1) / self.width, (y2 - y1) / self.height
        return np.resize((x1, y1), columns), np.resize(scale, columns)


@dataclass(frozen=True)
class Frames:
    """A run of consecutive working frames."""

    pixels: Bytes
    """Full-range grey, ``(time, row, column)``, C-contiguous."""
    start: int
    """The working frame number of ``pixels[0]``, counted from the start of the video."""
    times: Floats
    """When each picture was really taken. A source frame used twice has the same time twice."""
    shown: Records
    """Every `SOURCE_FRAME` whose time lies in ``[start / RATE, stop / RATE)``, used or not."""
    geometry: Geometry
    losses: tuple[str, ...] = ()
    """What could not be read of this stretch, in words for the user."""
    last: bool = False
    """Whether a live source is known to break off after these frames, perhaps for long."""
    detail: Bytes | None = None
    """The same pictures with more pixels, if that was asked for and the source has many more."""
    colour: Mapping[int, Bytes] = field(default_factory=dict)
    """``(row, column, RGB)`` by working frame, for those that `Reading` asked for."""
    others: tuple["Frames", ...] = ()

    @property
    def zones(self) -> tuple["Frames", ...]:
        """The frames of each zone. These are the first zone's, and carry the `others`."""
        return self, *self.others

    @property
    def nbytes(self) -> int:
        planes = (each for z in self.zones for each in (z.pixels, z.detail, *z.colour.values()))
        return sum(plane.nbytes for plane in planes if plane is not None)

    @property
    def stop(self) -> int:
        return self.start + len(self.pixels)
