"""Per-point votes: labels, boxes, events and explanations are all read from these."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from actionvote.runtime.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Votes:
    """What one search says about each point of a video."""

    support: Floats
    """``(points, classes)``, not negative: how strongly the point speaks for each class."""
    source: Ints
    """``(points, classes)``: the nearest taught point of each class, as a row of the taught
    bags laid end to end, or -1 where the search met none."""
    mirrored: Mask
    """``(points, classes)``: whether it was the source's mirror image that matched."""
    distance: Floats
    """``(points,)``: how far away the nearest taught point is."""

    def __len__(self) -> int:
        return len(self.distance)

    def __getitem__(self, rows: slice | Ints | Mask) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def supporters(self, class_index: int) -> Mask:
        """Mark the points that speak for this class at least as much as for any other."""
        support = self.support[:, class_index]
        return np.asarray((support > 0) & (support >= self.support.max(axis=1)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Join the votes of one or more stretches."""
        names = [column.name for column in fields(cls)]
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))
