"""The closed-form map from ``motion`` descriptors to the short vectors that are searched.

The histograms are projected on their principal components, partly whitened and scaled to unit
length. Whitening lets the fine detail that tells similar actions apart count beside the gross
motion. Unit length keeps a descriptor unlike anything taught, which projects near the mean, from
landing close to everything. The point's place on its actor is appended as it is.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from actionvote.errors import UsageError
from actionvote.features.motion.layout import (
    HISTOGRAM_VALUES,
    PLACE_VALUES,
    REVERSED,
    SHUFFLED,
    TRAVEL,
    VALUES,
)
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints
from actionvote.search.interface import saved_array

DIMENSION = 128
COMPONENTS = DIMENSION - PLACE_VALUES

_WHITENING = 0.4  # the power of a component's variance that it is divided by; 0.5 is full
_RADIUS = 180.0  # the unit length, in byte steps
_SAMPLE = 8000
_BATCH = 4096
_WEIGHT_NORM = 1500


@dataclass(frozen=True)
class Projection:
    """A fitted projection."""

    weights: Floats
    """``(HISTOGRAM_VALUES, COMPONENTS)`` whole numbers. Their products with bytes sum to less
    than 2**24, so float32 is exact and no BLAS, batch size or thread count changes a result."""
    centre: Floats
    scales: Floats

    @classmethod
    def fit(cls, descriptors: Bytes, mirror: Ints | None = None) -> Self:
        """Fit to ``(points, VALUES)`` descriptors and, given `mirror`, their mirror images."""
        _check(descriptors)
        step = -(-len(descriptors) // _SAMPLE) | 1  # odd, so that it meets every block size
        sample = descriptors[::step, :HISTOGRAM_VALUES].astype(np.float32)
        if len(sample) == 0:  # Only still poses were taught.
            sample = np.zeros((1, HISTOGRAM_VALUES), np.float32)
        mean = sample.mean(axis=0, dtype=np.float64)
        order = np.arange(HISTOGRAM_VALUES) if mirror is None else mirror[:HISTOGRAM_VALUES]
        mean = (mean + mean[order]) / 2
        sample -= mean.astype(np.float32)
        covariance = sample.T @ sample / len(sample)
        covariance = (covariance + covariance[np.ix_(order, order)]) / 2
        variances, axes = np.linalg.eigh(covariance)
        variances, axes = variances[::-1][:COMPONENTS], axes[:, ::-1][:, :COMPONENTS]
        # With very few points the last components hold nothing, and must not be blown up.
        scales = np.maximum(variances, 1e-3 * variances.sum() + 1) ** -_WHITENING
        weights = np.rint(axes * _WEIGHT_NORM).astype(np.float32)
        return cls(weights, (mean @ weights).astype(np.float32), scales.astype(np.float32))

    def __call__(self, descriptors: Bytes) -> Bytes:
        """Map ``(points, VALUES)`` descriptors to ``(points, DIMENSION)`` bytes."""
        _check(descriptors)
        vectors = np.empty((len(descriptors), DIMENSION), np.uint8)
        vectors[:, COMPONENTS:] = descriptors[:, HISTOGRAM_VALUES:]
        for start in range(0, len(descriptors), _BATCH):
            histograms = descriptors[start : start + _BATCH, :HISTOGRAM_VALUES].astype(np.float32)
            white = (histograms @ self.weights - self.centre) * self.scales
            vectors[start : start + _BATCH, :COMPONENTS] = _on_sphere(white)
        return vectors

    def scramble(self, vectors: Bytes) -> tuple[Bytes, Bytes]:
        """Give about the vectors that the same points would have if reversed, and if shuffled."""
        copies = vectors.copy(), vectors.copy()
        unscaled = (vectors[:, :COMPONENTS] - 128.0) / self.scales
        for copy, turn in zip(copies, self._turns, strict=True):
            copy[:, :COMPONENTS] = _on_sphere(unscaled @ turn * self.scales)
        copies[0][:, COMPONENTS + TRAVEL] = -vectors[:, COMPONENTS + TRAVEL]  # about 128
        return copies

    @cached_property
    def _turns(self) -> list[Floats]:
        """What those two orders of the histograms do to the components."""
        axes = self.weights.astype(np.float64) / _WEIGHT_NORM
        return [axes[order].T @ axes for order in (REVERSED, SHUFFLED)]

    def state(self) -> dict[str, Array]:
        return {"weights": self.weights, "centre": self.centre, "scales": self.scales}

    @classmethod
    def restore(cls, state: Mapping[str, Array]) -> Self:
        arrays = (
            saved_array(state, "weights", np.float32, HISTOGRAM_VALUES, COMPONENTS),
            saved_array(state, "centre", np.float32, COMPONENTS),
            saved_array(state, "scales", np.float32, COMPONENTS),
        )
        if not all((np.abs(array) < 1e8).all() for array in arrays):
            raise ValueError("the projection holds numbers out of range")
        return cls(*arrays)


def _on_sphere(white: Floats) -> Floats:
    """Scale rows to unit length, in the range of bytes."""
    white *= _RADIUS / (np.linalg.norm(white, axis=1, keepdims=True) + 1e-6)
    return np.asarray(np.clip(white + 128.5, 0, 255))


def _check(descriptors: Bytes) -> None:
    if descriptors.shape[1] != VALUES:
        raise UsageError(
            f"expected motion descriptors of {VALUES} values, got {descriptors.shape[1]}"
        )
