"""Evening out the directions in which an archive's vectors vary, as a model's projection does."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from actionvote.runtime.arrays import Floats, Ints

_GOLDEN = (5**0.5 - 1) / 2
_FLOOR = 1e-3  # of all the variance: what a small archive hardly shows must not be blown up


@dataclass(frozen=True)
class Whitening:
    mean: Floats
    weights: Floats

    @classmethod
    def fit(cls, sample: Floats, mirror: Floats, *, components: int) -> Self:
        """Fit to ``(rows, values)`` and their mirror images, whose signs `mirror` gives."""
        both = np.vstack([sample, sample * mirror], dtype=np.float64)
        variances, axes = np.linalg.eigh(np.cov(both.T))
        scales = np.maximum(variances, _FLOOR * variances.sum() + 1e-6) ** -0.5
        weights = (axes * scales)[:, -components:]
        return cls(both.mean(axis=0).astype(np.float32), weights.astype(np.float32))

    def __call__(self, vectors: Floats) -> Floats:
        return np.asarray((vectors - self.mean) @ self.weights)


def unit(vectors: Floats) -> Floats:
    """Scale rows to length 1."""
    return np.asarray(vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None])


def spread(count: int, most: int) -> Ints:
    """Choose `most` of `count` rows, or all. They lie evenly, and in step with no pattern."""
    if count <= most:
        return np.arange(count)
    edges = np.arange(most + 1) * count // max(most, 1)
    return np.asarray(edges[:-1] + np.arange(most) * _GOLDEN % 1 * np.diff(edges), np.int64)
