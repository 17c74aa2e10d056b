"""What a pretrained network sees in the actor: the mean of its patches in the latest look."""

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.channels.channel import Channel
from actionvote.features.points import STEP
from actionvote.runtime.arrays import Floats


def _observe(seen: Observations) -> list[Floats]:
    looks, steps = seen.snippet.features.looks, len(seen.steps)
    rows = (looks["frame"] - seen.steps["frame"][0]) // STEP
    sums = np.zeros((steps, looks["patches"].shape[2]), np.float32)
    np.add.at(sums, rows, (looks["weights"][:, :, None] * looks["patches"]).sum(axis=1))
    weights = np.bincount(rows, looks["weights"].sum(axis=1), steps).astype(np.float32)
    return [sums / np.where(weights > 0, weights, np.float32("nan"))[:, None]]


APPEARANCE = Channel("appearance", 1, _observe, components=48, weight=0.8, scenic=True)
