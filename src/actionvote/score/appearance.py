"""The appearance head, which names a whole segment by the patches of its looks.

Like the pooled head it is ridge regression on the root of second moments, which keeps a bow apart
from the arm that holds it where a mean would blend them. Beside those stand the looks' own tokens,
and how the late patches differ from the early ones, which tells sitting down from standing up.
"""

from dataclasses import dataclass

import numpy as np

from actionvote.features.points import LOOK
from actionvote.runtime.arrays import Floats, Records

MOST_LOOKS = 8
"""A longer segment is judged by an even sample."""

_WIDTH = LOOK["token"].shape[0]
_UPPER = np.flatnonzero(np.tri(_WIDTH, dtype=bool))
VALUES = len(_UPPER) + 2 * _WIDTH + 1
_CHANGE, _TOKENS = 0.7, 0.35  # weights, beside 1 for the moments


@dataclass(frozen=True)
class AppearanceHead:
    centre: Floats
    """The mean taught patch."""
    weights: Floats
    """``(values, classes)``."""

    def __post_init__(self) -> None:
        if (self.centre.shape, self.weights.shape[:-1]) != ((_WIDTH,), (VALUES,)):
            raise ValueError("the appearance head's parts do not fit together")

    def fits(self, looks: Records) -> Floats:
        """Give each class's fit to one or more looks."""
        return np.asarray(pool_looks(looks, self.centre) @ self.weights)


def pool_looks(looks: Records, centre: Floats) -> Floats:
    """Sum up one or more looks, in order of frame, as one vector that ends in a 1."""
    looks = looks[:: -(-len(looks) // MOST_LOOKS)]
    patches, weights = _unit(looks["patches"] - centre), looks["weights"][:, :, None]
    rows = (patches * np.sqrt(weights)).reshape(-1, _WIDTH)
    # There are fewer patches than values, so the root is cheaper by way of their own products.
    variances, axes = np.linalg.eigh(rows @ rows.T)
    halfway = (axes * variances.clip(1e-6) ** -0.25).T @ rows
    root = (halfway.T @ halfway).take(_UPPER)

    frames, sums = looks["frame"], (patches * weights).sum(axis=1)
    sides = np.sign(2 * frames - frames[0] - frames[-1])
    early, late = (
        sums[own].sum(axis=0) / max(weights[own].sum(), 1e-6) for own in (sides < 0, sides > 0)
    )
    tokens = looks["token"].mean(axis=0)
    parts = [_unit(root), _CHANGE * (late - early), _TOKENS * _unit(tokens), np.ones(1)]
    return np.concatenate(parts, dtype=np.float32)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6))
