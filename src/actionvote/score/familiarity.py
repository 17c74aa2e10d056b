"""Telling a taught action from an untaught one in a scene that was never taught.

There every score is low, because clothes, light and viewpoint all differ, and no level parts the
two. The order of the movements still does. A taught action fits much worse once its time is
scrambled, while an untaught one fitted only in outline and loses little. So the scrambled points
serve as the measure of how well anything from this camera would fit.

In a taught scene the level is the better judge: look-alikes share much of their timing.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from actionvote.classify.calibration import VoteSums
from actionvote.classify.voting import VotingClassifier
from actionvote.features.points import EDGES
from actionvote.runtime.arrays import Array, Bytes, Floats, Records
from actionvote.video.frames import RATE

_VALUES = int(np.prod(EDGES["grid"].shape))
_MOST_SCENES = 256
_SAME, _ALIKE = 0.9, 0.55  # correlations of two pictures' edges
_KEPT_AT_RATE = (3, 5, 8, 12.5, 20), (0.6, 0.7, 0.84, 0.95, 1)
_UNIT = 400  # a scene's length, in byte steps

_MOST_ASKED = 128  # points
_LOSS = 0.17  # of its score, which a taught action loses at least
_NOISE = 0.022
_MOST_MARGIN = 0.07  # timing alone never makes it certain


@dataclass(frozen=True)
class Scenes:
    """What the taught pictures looked like. With none, every scene passes for a taught one."""

    grids: Array = field(default_factory=lambda: np.zeros((0, _VALUES), np.int8))
    rates: Floats = field(default_factory=lambda: np.array([RATE]))
    """The frame rates at which they were filmed."""

    def __post_init__(self) -> None:
        if (self.grids.dtype, self.grids.shape[1:]) != (
            np.dtype(np.int8),
            (_VALUES,),
        ) or self.rates.ndim != 1:
            raise ValueError("the scenes have the wrong shape")

    @classmethod
    def of(cls, footage: Iterable[Records], rates: Iterable[float]) -> Self:
        """Keep the distinct mean pictures of some runs of `EDGES`."""
        kept = cls()
        for edges in filter(len, footage):
            scene = _standardised(edges["grid"].mean(axis=0, keepdims=True))
            if len(kept.grids) < _MOST_SCENES and kept._likeness(scene)[0] < _SAME:
                kept = cls(np.vstack([kept.grids, scene.astype(np.int8)]))
        return cls(kept.grids, np.unique(np.minimum(list(rates), RATE).round()))

    def are_new(self, edges: Records) -> Array:
        """Mark the `EDGES` that show none of them."""
        if len(self.grids) == 0:
            return np.zeros(len(edges), bool)
        return self._likeness(_standardised(edges["grid"])) < _ALIKE

    def lenience(self, fps: float) -> float:
        """Give the share of its usual score that an action keeps at a frame rate."""
        kept = np.log(np.interp([fps, *self.rates], *_KEPT_AT_RATE))
        return float(np.exp(-np.abs(kept[1:] - kept[0]).min(initial=1)))

    def _likeness(self, scenes: Floats) -> Floats:
        # Small whole numbers, so float32 is exact in any order.
        products = scenes @ self.grids.T.astype(np.float32)
        return np.asarray(products.max(axis=1, initial=0) / _UNIT**2)


def timing_margin(classifier: VotingClassifier, vectors: Bytes, number: int) -> float:
    """Tell by how much, in units of score, points keep the timing of the class `number`.

    Above 0 they more likely show that action than not.
    """
    calibration = classifier.calibration_
    assert calibration is not None
    # At random, as an even stride could fall on one block size alone.
    vectors = vectors[np.random.default_rng(0).permutation(len(vectors))[:_MOST_ASKED]]
    score, *scrambled = (
        calibration.scores(VoteSums.of(classifier.search(asked)))[number]
        for asked in (vectors, *classifier.scramble(vectors))
    )
    loss = score - np.mean(scrambled)
    return min(float(4 * (loss - _LOSS * score) - _NOISE), _MOST_MARGIN)


def _standardised(grids: Array) -> Floats:
    """Take out of ``(pictures, row, column, orientation)`` what a whole picture shares."""
    centred = grids - grids.mean(axis=(1, 2), keepdims=True, dtype=np.float64)
    flat = centred.reshape(len(grids), _VALUES)
    flat *= _UNIT / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-9)
    return np.asarray(np.rint(flat).clip(-127, 127), np.float32)
