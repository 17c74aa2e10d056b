"""What a transformer does between its products. Each works on float32 ``(rows, values)``."""

import numpy as np

from actionvote.runtime.arrays import Floats
from actionvote.runtime.kernels import kernel, subkernel

_EPSILON = np.float32(1e-6)
_SERIES = np.float32(0.69303), np.float32(0.24141), np.float32(0.05201), np.float32(0.01353)
"""Of 2**x - 1 from 0 to 1, to 1e-5."""
_BEND = np.float32(-2.30220), np.float32(-0.102943)
"""GELU is ``x / (1 + 2**(a x + b x**3))``, to 5e-4 (Hendrycks and Gimpel 2016)."""


@kernel
def normalize(rows: Floats, gain: Floats) -> Floats:
    """Give each row a mean of 0 and a variance of 1, and then multiply it by `gain`."""
    out, count = np.empty_like(rows), np.float32(rows.shape[1])
    for row in range(len(rows)):
        values, mean, squares = rows[row], np.float32(0), np.float32(0)
        for i in range(len(values)):
            mean += values[i]
        mean /= count
        for i in range(len(values)):
            squares += (values[i] - mean) * (values[i] - mean)
        scale = np.float32(1) / np.sqrt(squares / count + _EPSILON)
        for i in range(min(len(values), len(gain))):
            out[row, i] = (values[i] - mean) * scale * gain[i]
    return out


@kernel
def gelu(rows: Floats) -> None:
    """Apply the Gaussian error linear unit in place."""
    for row in range(len(rows)):
        values = rows[row]
        for i in range(len(values)):
            x = values[i]
            values[i] = x / (np.float32(1) + _exp2(x * (_BEND[0] + _BEND[1] * x * x)))


@kernel
def softmax2(rows: Floats) -> None:
    """Replace each row in place by ``2**row``, scaled to sum to 1."""
    for row in range(len(rows)):
        values, most, total = rows[row], np.int32(-(1 << 30)), np.float32(0)
        for i in range(len(values)):
            most = max(most, np.int32(values[i]))  # Whole numbers vectorise, and are near enough.
        for i in range(len(values)):
            values[i] = _exp2(values[i] - np.float32(most))
            total += values[i]
        for i in range(len(values)):
            values[i] /= total


@subkernel
def _exp2(x: np.float32) -> np.float32:
    """Unlike the C library's, it vectorises. It stays well clear of slow subnormal numbers."""
    x = np.float32(-40) if x < np.float32(-40) else x
    x = np.float32(40) if x > np.float32(40) else x
    whole = np.floor(x)
    part, (a, b, c, d) = x - whole, _SERIES
    power = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return np.float32(power * (np.float32(1) + part * (a + part * (b + part * (c + part * d)))))
