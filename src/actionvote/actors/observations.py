"""What is seen of one actor, step by step: all that the channels and the results read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from actionvote.features.edges import mirror_edges
from actionvote.features.points import STEP
from actionvote.features.stream import Snippet
from actionvote.runtime.arrays import Bytes, Floats, Ints, Records

ACTOR_STEP = np.dtype(
    [
        ("frame", np.int64),  # the step's first working frame
        ("area", np.float32),  # how many pixels change, flickers included
        ("extent", np.float32, 4),  # the box round them; zeros if there are none
        ("flow", np.float32, 2),
        ("box", np.float32, 4),  # where it is, or was when it last moved; at first the picture
        ("moving", np.bool_),  # whether it moves steadily
        ("pause", np.float32),  # frames from its last steady movement to the step's end
        ("in_view", np.bool_),  # whether it has been seen to move, and not to leave
        ("gone", np.bool_),  # whether it has left over the picture's edge
    ]
)


@dataclass(frozen=True)
class Observations:
    """One actor in consecutive steps."""

    actor: int
    steps: Records
    snippet: Snippet
    """Its own voted points, and one blob for each frame in which it moves steadily."""

    @property
    def points(self) -> Records:
        return self.snippet.features.points

    @property
    def point_steps(self) -> Ints:
        """The row of `steps` that each point lies in."""
        return np.asarray((self.points["frame"] - self.steps["frame"][0]) // STEP)

    def sum_by_step(self, values: Floats) -> Floats:
        """Sum ``(points, ...)`` values within each step."""
        sums = np.zeros((len(self.steps), *values.shape[1:]), np.float32)
        rows, firsts = np.unique(self.point_steps, return_index=True)
        sums[rows] = np.add.reduceat(values, firsts)
        return sums

    def __getitem__(self, rows: slice) -> "Observations":
        """Keep one or more consecutive steps."""
        steps = self.steps[rows]
        first, last = steps["frame"][[0, -1]].tolist()
        return Observations(self.actor, steps, self.snippet.between(first, last + STEP))

    @classmethod
    def join(cls, parts: Sequence["Observations"]) -> "Observations":
        if len(parts) == 1:
            return parts[0]
        steps = np.concatenate([part.steps for part in parts])
        return cls(parts[0].actor, steps, Snippet.join([part.snippet for part in parts]))

    def mirrored(self, vectors: Bytes) -> "Observations":
        """Give what the channels would see in a mirror, where the points have these `vectors`."""
        steps, points, width = self.steps.copy(), self.points.copy(), self.snippet.geometry.width
        points["vector"] = vectors
        for name in ("extent", "box"):
            steps[name][:, ::2] = width - self.steps[name][:, 2::-2]
        steps["flow"][:, 0] *= -1
        features = self.snippet.features
        features = replace(features, points=points, edges=mirror_edges(features.edges))
        return Observations(self.actor, steps, replace(self.snippet, features=features))
