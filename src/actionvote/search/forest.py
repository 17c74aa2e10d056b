"""The paper's search: a forest of randomised kd-trees, from OpenCV's copy of FLANN.

Each tree cuts at the mean of one of the five dimensions of largest variance, chosen at random
(Silpa-Anan and Hartley, 2008). A search descends all trees, then takes the most promising
branches from one shared heap until it has compared `checks` stored vectors.

The paper gives ten trees and no number of checks, so FLANN's default stands. The trees are not
saved: they are grown again from the vectors and the seed. FLANN sums in single precision, so
distances above 2^24 are rounded.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from actionvote.runtime.arrays import Array, Bytes, Ints
from actionvote.search.interface import Index, Metric, no_keys, saved_array

TREES = 10
CHECKS = 32

_KD_TREES = 1
_DISTANCES = {"l2": 1, "l1": 2}


@dataclass(frozen=True)
class ForestIndex(Index):
    """Approximate search in ten randomised kd-trees."""

    code = 1
    vectors: Bytes
    distance: int
    """FLANN's number for the metric."""
    seed: int
    checks: int = CHECKS

    @classmethod
    def build(cls, vectors: Bytes, metric: Metric, *, seed: int = 0, checks: int = CHECKS) -> Self:
        """Store ``(vectors, dimension)`` bytes. The trees grow at the first search."""
        return cls(vectors.copy(), _DISTANCES[metric], seed % 2**31, checks)

    @classmethod
    def restore(cls, state: Mapping[str, Array]) -> Self:
        vectors = saved_array(state, "vectors", np.uint8, None, None)
        distance, seed, checks = saved_array(state, "settings", np.int32, 3).tolist()
        if vectors.shape[1] < 1 or distance not in _DISTANCES.values() or checks < 1:
            raise ValueError("the forest's settings are out of range")
        return cls(vectors, distance, seed, checks)

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def dimension(self) -> int:
        return int(self.vectors.shape[1])

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenCV's trees can be neither pickled nor copied.
        return type(self), (self.vectors, self.distance, self.seed, self.checks)

    def _arrays(self) -> dict[str, Array]:
        settings = np.array([self.distance, self.seed, self.checks], np.int32)
        return {"vectors": self.vectors, "settings": settings}

    def _nearest(self, queries: Bytes, k: int) -> Ints:
        keys = no_keys(len(queries), k)
        if found := min(k, len(self.vectors)):
            rows, distances = self.trees.knnSearch(
                queries.astype(np.float32), found, params={"checks": self.checks}
            )
            keys[:, :found] = np.sort(distances.astype(np.int64) << 32 | rows, axis=1)
        return keys

    @cached_property
    def trees(self) -> Any:
        """OpenCV's index."""

        def grow() -> Any:
            cv2.setRNGSeed(self.seed)
            settings: dict[str, Any] = {"algorithm": _KD_TREES, "trees": TREES}
            return cv2.flann.Index(self.vectors.astype(np.float32), settings, self.distance)

        # FLANN draws from OpenCV's generator of the current thread: leave the caller's alone.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(grow).result()
