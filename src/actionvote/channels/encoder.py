"""From the channels' blocks to one short vector for each step, with its context in time.

Each block is reduced to its principal components. The result is smoothed over the last moment, and
set beside smoother copies from 1 s and 2 s before. Only the past is used: a head gets its view of
the future by answering for earlier steps. The vectors are whole numbers, so that distances between
them are exact however steps are batched.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.channels.appearance import APPEARANCE
from actionvote.channels.motion import MOTION
from actionvote.channels.place import PLACE
from actionvote.channels.shape import SHAPE
from actionvote.features.points import STEP
from actionvote.runtime.arrays import Array, Floats, Ints
from actionvote.runtime.kernels import kernel
from actionvote.runtime.products import row_products
from actionvote.video.frames import RATE

CHANNELS = (MOTION, PLACE, SHAPE, APPEARANCE)
USUAL_CHANNELS = CHANNELS.index(APPEARANCE)
"""How many of them need no looks."""

TAPS = np.array([0, 6, 13])
"""How many steps ago each copy is from."""
_RATES = 1 - np.exp(-STEP / RATE / np.array([0.4, 0.6, 1.0]))  # from seconds of smoothing
_UNIT = 40.0  # one standard deviation of a block
_SAMPLE = 6000  # steps


def observe(seen: Observations, count: int = USUAL_CHANNELS) -> list[list[Floats]]:
    """Return the blocks of `count` channels, up to the first that these features do not serve."""
    found = [channel.observe(seen) for channel in CHANNELS[:count]]
    return found[: found.index([])] if [] in found else found


@dataclass(frozen=True)
class Encoder:
    """The reduction of all channels' blocks, laid side by side."""

    centre: Floats
    axes: Floats
    """``(values, components)``, with a block on the diagonal for each block of values."""
    ends: Ints
    """For each channel, how many components it and those before it have."""

    def __post_init__(self) -> None:
        if self.axes.shape != (*self.centre.shape, self.ends[-1]) or self.ends.min() < 1:
            raise ValueError("the encoder's parts do not fit together")

    @classmethod
    def fit(cls, observed: Sequence[list[list[Floats]]]) -> Self:
        """Fit to what `observe` gave, as far as all of it has the channels."""
        centres, diagonal, ends = [], [], []
        for channel, *blocks in zip(CHANNELS, *observed, strict=False):
            for parts in zip(*blocks, strict=True):
                sample = np.concatenate(parts)
                rows = np.flatnonzero(~np.isnan(sample[:, 0]))
                sample = sample[rows[:: len(rows) // _SAMPLE + 1]]
                centres.append(sample.mean(axis=0))
                sample = sample - centres[-1]
                variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
                kept = slice(-channel.components, None)
                # The floor keeps the noise of footage in which nothing changes from counting.
                spread = np.sqrt(variances[kept].sum() + 1e-3 * np.square(centres[-1]).sum() + 1e-6)
                diagonal.append(axes[:, kept] * (_UNIT * channel.weight / spread))
            ends.append(sum(block.shape[1] for block in diagonal))
        joined, row, column = np.zeros((sum(map(len, centres)), ends[-1]), np.float32), 0, 0
        for block in diagonal:
            joined[row : row + block.shape[0], column : column + block.shape[1]] = block
            row, column = row + block.shape[0], column + block.shape[1]
        return cls(np.concatenate(centres), joined, np.array(ends))

    def leading(self, count: int) -> Self:
        """Keep the first `count` channels."""
        if count >= len(self.ends):
            return self
        width = self.ends[count - 1]
        values = self.axes[:, width:].any(axis=1).argmax()
        return type(self)(
            self.centre[:values], self.axes[:values, :width].copy(), self.ends[:count]
        )


class ContextStream:
    """Encodes the consecutive steps of one actor."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._past = np.zeros((0, len(TAPS), encoder.axes.shape[1]), np.float32)
        self._latest = encoder.centre

    def feed(self, observed: list[list[Floats]]) -> Array:
        """Return int8 ``(steps, taps, components)``. A missing channel counts as its mean."""
        centre, axes = self._encoder.centre, self._encoder.axes
        values = np.hstack([block for blocks in observed for block in blocks])[:, : len(centre)]
        for row in np.flatnonzero(np.isnan(values[:, -1])):
            np.copyto(
                values[row], values[row - 1] if row else self._latest, where=np.isnan(values[row])
            )
        self._latest = values[-1]
        reduced = row_products(values - centre[: values.shape[1]], axes[: values.shape[1]])
        if len(self._past) == 0:
            self._past = np.tile(reduced[0], (TAPS.max(), len(TAPS), 1))
        smoothed = np.concatenate([self._past, np.repeat(reduced[:, None], len(TAPS), axis=1)])
        _smooth(smoothed, len(self._past), _RATES.astype(np.float32))
        self._past = smoothed[-TAPS.max() :].copy()
        rows = np.arange(TAPS.max(), len(smoothed))[:, None] - TAPS
        return np.asarray(np.rint(smoothed[rows, np.arange(len(TAPS))]).clip(-127, 127), np.int8)


@kernel
def _smooth(values: Floats, first: int, rates: Floats) -> None:
    for step in range(first, len(values)):
        for tap in range(len(rates)):
            now, before = values[step, tap], values[step - 1, tap]
            for i in range(len(now)):
                now[i] = before[i] + rates[tap] * (now[i] - before[i])
