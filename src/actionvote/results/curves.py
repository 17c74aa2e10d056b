"""Each action's probability over time, for those who would rather set their own threshold."""

import math

import numpy as np

from actionvote.datasets.example import STILL, is_background
from actionvote.features.points import STEP
from actionvote.model.model import Model
from actionvote.results.types import Curves
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.video.frames import RATE


class CurveSheet:
    """Gathers the decoded steps of all actors in a zone. Its memory grows with them."""

    def __init__(self, model: Model, *, still: bool) -> None:
        self._states, names = model.scorer.states, model.classifier.names_
        self._classes = [number for number, name in enumerate(names) if not is_background(name)]
        self._still = still and STILL not in names
        self.actions = *(names[number] for number in self._classes), *[STILL] * self._still
        self._parts: list[tuple[Ints, Floats]] = []

    def add(self, steps: Records, chances: Floats) -> None:
        """Take an actor's steps, and their ``(steps, states)`` posteriors."""
        states = self._states
        by_activity = np.add.reduceat(
            chances, np.unique(states.activities, return_index=True)[1], axis=1
        )
        columns = [by_activity[:, : states.other] @ states.members[:, self._classes]]
        columns += [by_activity[:, states.idle] * steps["in_view"]] * self._still
        self._parts.append((steps["frame"] // STEP, np.column_stack(columns)))

    def until(self, duration: float, zone: str | None) -> Curves:
        """Give the curves of the first `duration` seconds."""
        count = math.ceil(round(duration * RATE) / STEP)
        probabilities = np.zeros((count, len(self.actions)), np.float32)
        for rows, own in self._parts:
            probabilities[rows] = np.maximum(probabilities[rows], own)
        return Curves(zone, STEP / RATE, probabilities.clip(0, 1).round(4))
