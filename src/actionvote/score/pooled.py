"""The pooled head, which names a whole segment by how its points' vectors vary together.

It is ridge regression on the matrix square root of their second moments (Li et al. 2017). The root
evens out what a segment has much of and what it has little of, which no sum over steps can do.
"""

import numpy as np

from actionvote.runtime.arrays import Bytes, Floats

_CONSTANT = 54  # one more value, whose products with the others are their means


def pool(vectors: Bytes) -> Floats:
    """Sum up one or more ``(points, dimension)`` vectors as one of unit length, and a 1."""
    centred = np.hstack([vectors - np.float32(128), np.full((len(vectors), 1), _CONSTANT, "f4")])
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    root = (axes * np.sqrt(variances.clip(0))) @ axes.T
    root[np.diag_indices(len(root))] *= 0.5**0.5  # The other values each stand for two.
    upper = root[np.tri(len(root), dtype=bool)]
    return np.append(upper / np.linalg.norm(upper), np.float32(1))
