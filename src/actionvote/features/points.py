"""What every extractor produces, and how it is fed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np

from actionvote.runtime.arrays import Array, Ints, Mask, Records
from actionvote.video.frames import Frames

POINT = np.dtype(
    [
        ("frame", np.int32),  # working frame
        ("x", np.float32),  # working pixels
        ("y", np.float32),
        ("sigma2", np.float32),  # variance of the spatial scale, in working pixels squared
        ("tau2", np.float32),  # variance of the temporal scale, in frames squared
        ("flow", np.float32, 2),  # (x, y) pixels a frame; 0 for Harris3D points
        ("track", np.int32),  # the actor; 0 for Harris3D points, which know of only one
    ]
)

BLOB = np.dtype(
    [
        ("frame", np.int32),
        ("box", np.float32, 4),  # (x1, y1, x2, y2) in working pixels
        ("flow", np.float32, 2),  # its mean motion, (x, y) pixels a frame
        ("area", np.float32),  # how many of its pixels move
        ("track", np.int32),
    ]
)
"""A connected part of one frame that moves."""

STEP = 4
"""Working frames. Actors are observed, scored and labelled once in each step."""

EDGES = np.dtype([("frame", np.int32), ("grid", np.uint8, (12, 16, 4))])
"""A step's first frame as ``(row, column, orientation)`` strengths. See `find_edges`."""

LOOK = np.dtype(
    [
        ("frame", np.int32),
        ("whole", np.int32),  # 1 if it is of the whole picture, 0 if of an actor
        ("token", np.int8, 384),  # the network's summary of it
        ("patches", np.int8, (24, 384)),  # and of the patches that matter most
        ("weights", np.float32, 24),  # how much they do, summing to 1 at most
        ("places", np.float32, (24, 2)),  # their centres, (x, y) in working pixels
    ]
)
"""What the appearance preset's network saw in a picture, or a part of one. See `Looker`."""

_NO_LOOKS = np.zeros(0, LOOK)


@dataclass(frozen=True)
class Features:
    """All that was found in the working frames ``[start, stop)``, in order of frame."""

    points: Records
    descriptors: Array
    """One row to a point: float32 from 0 to 1 for the paper's, bytes for ``motion``."""
    start: int
    stop: int
    blobs: Records = field(default_factory=lambda: np.zeros(0, BLOB))
    edges: Records = field(default_factory=lambda: np.zeros(0, EDGES))
    looks: Records = field(default_factory=lambda: _NO_LOOKS)

    def __len__(self) -> int:
        return len(self.points)

    def between(self, start: int, stop: int) -> Self:
        """Keep the working frames ``[start, stop)``."""
        start = min(max(start, self.start), self.stop)
        stop = max(min(stop, self.stop), start)
        points, blobs, edges = (
            slice(*np.searchsorted(table["frame"], (start, stop)))
            for table in (self.points, self.blobs, self.edges)
        )
        described = self.points[points], self.descriptors[points]
        looks = self.looks
        if len(looks):
            looks = looks[slice(*np.searchsorted(looks["frame"], (start, stop)))]
        return type(self)(*described, start, stop, self.blobs[blobs], self.edges[edges], looks)

    def where(self, keep: Mask) -> Self:
        """Keep the marked points, and the patches that are nearer to them than to the others."""
        looks = _looks_at(self.looks, self.points, keep) if len(self.looks) else self.looks
        return replace(
            self, points=self.points[keep], descriptors=self.descriptors[keep], looks=looks
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Join one or more consecutive snippets."""
        looks = [part.looks for part in parts if len(part.looks)]
        return cls(
            np.concatenate([part.points for part in parts]),
            np.concatenate([part.descriptors for part in parts]),
            parts[0].start,
            parts[-1].stop,
            np.concatenate([part.blobs for part in parts]),
            np.concatenate([part.edges for part in parts]),
            np.concatenate(looks) if looks else _NO_LOOKS,
        )


def _looks_at(looks: Records, points: Records, keep: Mask) -> Records:
    """Judge by the points of each look's step, which no cut between snippets parts from it."""
    looks, starts = looks.copy(), looks["frame"] - looks["frame"] % STEP
    firsts, stops = np.searchsorted(points["frame"], [starts, starts + STEP])
    for row in np.flatnonzero(stops > firsts):
        own, (x, y) = slice(firsts[row], stops[row]), looks["places"][row].T[:, :, None]
        nearest = np.hypot(points["x"][own] - x, points["y"][own] - y).argmin(axis=1)
        looks["weights"][row] *= keep[own][nearest]
    return np.asarray(looks[looks["weights"].any(axis=1)])


class Extractor(Protocol):
    """Turns one run of frames into features, in bounded memory.

    The features of frame ``t`` depend on the frames ``t - context`` to ``t + delay`` alone. So
    chunk size does not matter, and a long video can be cut into pieces for several workers.
    """

    @property
    def context(self) -> int: ...

    @property
    def delay(self) -> int: ...

    @property
    def mirror(self) -> Ints:
        """``descriptors[:, mirror]`` describes the left-right mirror image."""

    def feed(self, frames: Frames) -> Features:
        """Take the next frames, and return the snippet that they complete."""

    def flush(self) -> Features:
        """Return the rest, up to the last frame fed. Call it once, after at least one feed."""
