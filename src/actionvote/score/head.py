"""A head: kernel ridge regression from a step's context to the state that the actor is in.

A step is compared with *landmarks*, which are taught steps, by a Gaussian kernel (the Nyström
method, Williams and Seeger 2001). Far from all of them every output falls to 0. Each step answers
for several earlier ones, and a step's *fit* is the mean of the answers about it: near 1 for the
right state, and near 0 for the others.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actionvote.runtime.arrays import Array, Floats, Ints
from actionvote.runtime.products import row_products

LAGS = np.array([1, 4, 7, 10, 13])
"""How many steps back the answers of a step are about."""

LANDMARK = np.dtype([("clip", "<i4"), ("frame", "<i4"), ("activity", "<i4")])
"""Where a landmark was taught."""

_BATCH = 2048


@dataclass(frozen=True)
class Head:
    """A fitted head. It reads as many of the leading components as its landmarks have."""

    landmarks: Array
    """int8 ``(landmarks, taps, components)``."""
    origins: Array
    sharpness: Floats
    """One number: the kernel is ``exp(-sharpness * squared distance)``."""
    weights: Floats
    """``(landmarks, lags, states)``."""

    def __post_init__(self) -> None:
        count = len(self.landmarks)
        if (
            (self.landmarks.dtype, self.landmarks.ndim) != (np.dtype(np.int8), 3)
            or (self.origins.dtype, self.origins.shape) != (LANDMARK, (count,))
            or self.weights.shape[:-1] != (count, len(LAGS))
            or not self.sharpness.item() > 0
        ):
            raise ValueError("a head's parts do not fit together")

    def similarities(self, contexts: Array) -> Floats:
        """Compare ``(steps, taps, components)`` with each landmark: ``(steps, landmarks)``."""
        flat, squares = self._flat
        rows = (
            contexts[:, :, : self.landmarks.shape[2]].reshape(len(contexts), -1).astype(flat.dtype)
        )
        # Whole numbers whose sums stay under 2**24, so float32 is exact in any order.
        distances = rows @ flat.T
        distances *= -2
        distances += squares
        distances += np.square(rows).sum(axis=1, keepdims=True)
        distances *= -self.sharpness.astype(flat.dtype)
        return np.asarray(np.exp(distances.clip(-40, 0, out=distances), out=distances))

    def answers(self, contexts: Array) -> Floats:
        """Give ``(steps, lags, states)``: what each step says of those `LAGS` before it."""
        weights = self.weights.reshape(len(self.weights), -1)
        batches = np.array_split(contexts, len(contexts) // _BATCH + 1)
        found = np.vstack([row_products(self.similarities(batch), weights) for batch in batches])
        return found.reshape(len(contexts), *self.weights.shape[1:])

    @cached_property
    def _flat(self) -> tuple[Floats, Floats]:
        flat = self.landmarks.reshape(len(self.landmarks), -1).astype(np.float32)
        return flat, np.square(flat).sum(axis=1)


def gather_fits(answers: Floats, count: int, lags: Ints = LAGS) -> Floats:
    """Average the answers about each of the first `count` steps, as far as there are any."""
    total = np.zeros((count, *answers.shape[2:]), np.float32)
    voices = np.zeros((count, *[1] * (answers.ndim - 2)), np.float32)
    for column, lag in enumerate(lags.tolist()):
        about = answers[lag : lag + count, column]
        total[: len(about)] += about
        voices[: len(about)] += 1
    # Nothing comes after a video's last step, so its own freshest answer stands in.
    return np.where(voices > 0, total / np.maximum(voices, 1), answers[:count, 0])
