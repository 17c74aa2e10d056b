"""An event in the making: what must be kept of its moments, however long it lasts."""

from collections.abc import Sequence

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.features.motion.layout import STEP
from actionvote.locate.boxes import steady_boxes
from actionvote.locate.moments import Moment, gather
from actionvote.locate.taught import TaughtPlaces
from actionvote.runtime.arrays import Floats, Ints, Records

MOST_VOTES = 4096
"""A longer event is judged by an even sample of its points."""


class Draft:
    """Takes in an event's moments, and lets go of them.

    With `detailed` it keeps a box for each moment and the supporting points, which do grow.
    """

    def __init__(self, start: int, taught: TaughtPlaces, *, detailed: bool) -> None:
        self.start = self.stop = start
        self.moments = 0
        self.bounds: Floats = np.array([np.inf, np.inf, -np.inf, -np.inf])
        self.frames: list[Ints] = []
        self.boxes: list[Floats] = []
        self.supporters: list[Records] = []
        self._taught, self._detailed = taught, detailed
        self._votes: list[Votes] = []
        self._seen, self._stride = 0, 1

    @property
    def votes(self) -> Votes:
        return Votes.join(self._votes)

    def extend(self, moments: Sequence[Moment]) -> None:
        """Take in the next moments."""
        points, votes = gather(moments)
        clear = np.repeat([not m.crowded for m in moments], [len(m.rows) for m in moments])
        self._sample(votes[clear] if clear.mean() > 0.2 else votes)
        winner = int(self.votes.support.sum(axis=0).argmax())
        boxes = steady_boxes(moments, points, votes, winner, self._taught)
        self.bounds[:2] = np.minimum(self.bounds[:2], boxes[:, :2].min(axis=0))
        self.bounds[2:] = np.maximum(self.bounds[2:], boxes[:, 2:].max(axis=0))
        self.stop, self.moments = moments[-1].frame + STEP, self.moments + len(moments)
        self.last_box = boxes[-1]
        if self._detailed:
            self.frames.append(np.array([moment.frame for moment in moments]))
            self.boxes.append(boxes)
            self.supporters.append(points[votes.supporters(winner)])

    def _sample(self, votes: Votes) -> None:
        self._votes.append(votes[np.arange(-self._seen % self._stride, len(votes), self._stride)])
        self._seen += len(votes)
        while self._seen > MOST_VOTES * self._stride:
            self._votes, self._stride = [self.votes[::2]], 2 * self._stride
