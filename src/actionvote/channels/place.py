"""Where the actor is, how large, and how much of it moves."""

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.channels.channel import Channel
from actionvote.runtime.arrays import Floats

_EDGE = 8  # working pixels, over which nearness to the picture's edge fades


def _observe(seen: Observations) -> list[Floats]:
    steps, geometry = seen.steps, seen.snippet.geometry
    size = np.array([geometry.width, geometry.height], np.float32)
    counts = np.bincount(seen.point_steps, minlength=len(steps))
    speed = seen.sum_by_step(np.hypot(*seen.points["flow"].T)) / (counts + 0.5)
    changes = steps["area"] > 0
    margin = np.hstack([steps["box"][:, :2], size - steps["box"][:, 2:]]).min(axis=1)
    # The factors give each value about the same range.
    values = [
        np.log1p(steps["area"]) / 6,
        np.log1p(counts) / 3,
        changes / 2,
        np.sign(steps["flow"]) * np.log1p(np.abs(steps["flow"])),
        np.log1p(speed),
        _centre_and_size(steps["extent"], size) * changes[:, None],
        _centre_and_size(steps["box"], size),
        np.exp(-margin.clip(0) / _EDGE) / 2,
    ]
    return [np.column_stack(values).astype(np.float32)]


def _centre_and_size(boxes: Floats, picture: Floats) -> Floats:
    low, high = boxes[:, :2] / picture, boxes[:, 2:] / picture
    return np.hstack([low + high - 1, 2 * (high - low)])


PLACE = Channel("place", 1, _observe, components=16, weight=1.2)
