"""The chance of each state in each step, given all the steps: the forward-backward algorithm."""

import numpy as np

from actionvote.runtime.arrays import Floats

_LEAST = 1e-30  # so that no path is ever out of reach


def posteriors(values: Floats, costs: Floats) -> Floats:
    """Give ``(steps, states)`` chances from the scores and costs that the `Decoder` takes."""
    likely = np.exp(values - values.max(axis=1, keepdims=True), dtype=np.float64) + _LEAST
    changes = np.exp(-costs) + _LEAST
    chances, carried = np.empty_like(likely), np.ones(len(costs))
    for step, own in enumerate(likely):
        chances[step] = carried * own / (carried @ own)
        carried = chances[step] @ changes
    carried = np.ones(len(costs))
    for step in reversed(range(len(likely))):
        chances[step] *= carried / (chances[step] @ carried)
        carried = changes @ (carried * likely[step])
        carried /= carried.sum()
    return np.asarray(chances)
