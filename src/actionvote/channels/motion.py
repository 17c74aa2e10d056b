"""How the actor moves: the first and second moments of its points' vectors."""

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.channels.channel import Channel
from actionvote.runtime.arrays import Bytes, Floats, Ints
from actionvote.runtime.kernels import kernel

_PAIRED = 32  # the leading values, whose products are taken
_DOUBT = 2  # imaginary points at the origin: a step with few points says little


def _observe(seen: Observations) -> list[Floats]:
    vectors, steps = np.ascontiguousarray(seen.points["vector"]), len(seen.steps)
    means = np.zeros((steps, vectors.shape[1]), np.float32)
    products = np.zeros((steps, _PAIRED * (_PAIRED + 1) // 2), np.float32)
    rows = seen.point_steps
    if vectors.shape[1] < _PAIRED or not ((rows >= 0) & (rows < steps)).all():
        raise ValueError("expected projected points that lie within the steps")
    _sum_moments(vectors, rows, means, products)
    counts = (np.bincount(rows, minlength=steps)[:, None] + _DOUBT).astype(np.float32)
    return [means / counts, np.sign(products) * np.sqrt(np.abs(products) / counts)]


@kernel
def _sum_moments(vectors: Bytes, rows: Ints, means: Floats, products: Floats) -> None:
    centred = np.empty(vectors.shape[1], np.float32)
    for point in range(len(vectors)):
        mean, first = means[rows[point]], 0
        for i in range(len(centred)):
            centred[i] = np.float32(vectors[point, i]) - np.float32(128)
            mean[i] += centred[i]
        for i in range(_PAIRED):
            line = products[rows[point], first:]
            for j in range(i + 1):
                line[j] += centred[i] * centred[j]
            first += i + 1


MOTION = Channel("motion", 1, _observe, components=64, weight=1.0)
