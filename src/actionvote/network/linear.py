"""A linear layer on bytes. Each row is rounded by itself, so it is the same in any batch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from actionvote.network.tiles import BLOCK, LONGEST, PANEL, PANELS, TEAM, ZERO, add_tile
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints
from actionvote.runtime.kernels import kernel

_LENGTH = np.float32(LONGEST - 0.5 * (BLOCK / 2) ** 0.5 - 0.01)  # rounding may add the rest


@dataclass(frozen=True)
class Linear:
    """``inputs @ matrix.T + bias``, to about 2% of a typical output."""

    weights: Bytes
    """``(panels, blocks, fours, PANEL, 4)``."""
    scales: Floats
    """``(panels, blocks, PANEL)``."""
    bias: Floats

    @classmethod
    def of(cls, matrix: Floats, bias: Floats) -> Self:
        """Round ``(outputs, inputs)``."""
        if len(matrix) % (PANEL * PANELS) or matrix.shape[1] % BLOCK or len(bias) != len(matrix):
            raise ValueError(f"a matrix of {matrix.shape} does not divide into tiles")
        parts = matrix.reshape(len(matrix) // PANEL, PANEL, -1, BLOCK // 4, 2, 2)
        lengths = np.sqrt(np.einsum("pcbfhi,pcbfhi->pcbh", parts, parts)).max(axis=-1)
        scales = np.maximum(lengths / _LENGTH, np.abs(parts).max(axis=(3, 4, 5)) / ZERO) + 1e-20
        rounded = (np.rint(parts / scales[..., None, None, None]) + ZERO).astype(np.uint8)
        weights = rounded.reshape(*parts.shape[:4], 4).transpose(0, 2, 3, 1, 4)
        return cls(*map(_fixed, (weights, scales.swapaxes(1, 2), bias.astype(np.float32))))

    def state(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part}": array for part, array in vars(self).items()}

    @classmethod
    def restore(cls, state: Mapping[str, Array], name: str) -> Self:
        return cls(*(state[f"{name}.{part}"] for part in ("weights", "scales", "bias")))

    def __call__(self, inputs: Floats) -> Floats:
        """Apply it to float32 ``(rows, inputs)``."""
        teams, blocks = -(-len(inputs) // TEAM), self.weights.shape[1]
        if inputs.shape[1:] != (blocks * BLOCK,):
            raise ValueError(f"expected rows of {blocks * BLOCK} values, got {inputs.shape}")
        out = np.empty((teams * TEAM, len(self.bias)), np.float32)
        rounded = round_rows(np.ascontiguousarray(inputs, np.float32))
        _multiply(*rounded, out, self.weights, self.scales, self.bias)
        return out[: len(inputs)]


def _fixed(array: Array) -> Array:
    """Make it read-only, as it is when mapped from a file: one signature to compile."""
    array = np.array(array, order="C")
    array.flags.writeable = False
    return array


@kernel
def round_rows(inputs: Floats) -> tuple[Array, Ints, Floats]:
    """Give ``(teams, blocks, TEAM, ...)``: bytes, where their halves' sums start, and scales."""
    teams, blocks = (len(inputs) + TEAM - 1) // TEAM, inputs.shape[1] // BLOCK
    rows = np.zeros((teams, blocks, TEAM, BLOCK), np.int8)
    starts = np.zeros((teams, blocks, TEAM, 2), np.int32)
    scales = np.zeros((teams, blocks, TEAM), np.float32)
    first_half = np.empty(BLOCK, np.float32)
    for i in range(BLOCK):
        first_half[i] = i % 4 < 2
    bits = inputs.view(np.int32)  # The greatest of whole numbers vectorises; that of floats not.
    for row in range(len(inputs)):
        team, member = row // TEAM, row % TEAM
        for block in range(blocks):
            values, own = inputs[row, block * BLOCK :], bits[row, block * BLOCK :]
            squares, first, most = np.float32(0), np.float32(0), np.int32(0)
            for i in range(BLOCK):
                squares += values[i] * values[i]
                first += values[i] * values[i] * first_half[i]
                most = max(most, np.int32(own[i] & 0x7FFFFFFF))
            length = np.sqrt(max(first, squares - first))
            greatest = np.int32(most).view(np.float32)
            scale = max(length / _LENGTH, greatest / np.float32(127), np.float32(1e-20))
            out, total, first = rows[team, block, member], np.float32(0), np.float32(0)
            for i in range(BLOCK):
                whole = np.rint(values[i] / scale)
                out[i] = np.int32(whole)
                total += whole
                first += whole * first_half[i]
            starts[team, block, member, 0] = -ZERO * np.int32(first)
            starts[team, block, member, 1] = -ZERO * np.int32(total - first)
            scales[team, block, member] = scale
    return rows, starts, scales


@kernel
def _multiply(
    rows: Array,
    starts: Ints,
    scales: Floats,
    out: Floats,
    weights: Bytes,
    weight_scales: Floats,
    bias: Floats,
) -> None:
    for row in range(len(out)):
        for column in range(len(bias)):
            out[row, column] = bias[column]
    for panel in range(0, len(weights), PANELS):
        for team in range(len(rows)):
            add_tile((rows, starts, scales, out), (weights, weight_scales), team, panel)
