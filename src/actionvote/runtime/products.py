"""A matrix product whose rows do not depend on each other, as BLAS's do in their last bits."""

import numpy as np

from actionvote.runtime.arrays import Floats
from actionvote.runtime.kernels import kernel


def row_products(rows: Floats, matrix: Floats) -> Floats:
    """Return ``rows @ matrix`` in float32, the same for a row in any batch."""
    if rows.ndim != 2 or matrix.ndim != 2 or rows.shape[1] != len(matrix):
        raise ValueError(f"cannot multiply {rows.shape} by {matrix.shape}")
    out = np.zeros((len(rows), matrix.shape[1]), np.float32)
    fixed = np.ascontiguousarray(matrix, np.float32).view()
    fixed.flags.writeable = False  # as in a model file: one signature to compile
    _multiply(np.ascontiguousarray(rows, np.float32), fixed, out)
    return out


@kernel
def _multiply(rows: Floats, matrix: Floats, out: Floats) -> None:
    for row in range(len(rows)):
        total = out[row]
        for inner in range(len(matrix)):
            factor, line = rows[row, inner], matrix[inner]
            for column in range(len(total)):
                total[column] += factor * line[column]
