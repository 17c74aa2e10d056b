"""An event in the making: what must be kept of its moments, however long it lasts."""

from collections.abc import Sequence

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.features.motion.actors import REACH
from actionvote.features.motion.moments import SAMPLES
from actionvote.features.motion.rectangles import Rectangle, union
from actionvote.locate.boxes import CONTEXT, steady_boxes
from actionvote.locate.moments import Moment, gather
from actionvote.locate.taught import TaughtPlaces
from actionvote.runtime.arrays import Floats, Records

MOST_VOTES = 4096
"""A longer event is judged by an even sample of its points."""

_CLEAR, _AT_AN_END = 1.5, 1.49  # as `Moment.room`
_PIXELS_A_POINT = 10
_FEWEST_CLEAR = 24  # points


class Draft:
    """Takes in an event's moments, and lets go of them.

    With `detailed` it keeps a box for each moment and the supporting points, which do grow.
    """

    def __init__(self, first: Moment, taught: TaughtPlaces, *, detailed: bool) -> None:
        self.track, self.start, self.stop = first.track, first.start, first.stop
        self.bounds: Rectangle = (np.inf, np.inf, -np.inf, -np.inf)
        self.last_box: Rectangle = first.box
        self.frames: list[int] = []
        self.boxes: list[Floats] = []
        self.supporters: list[Records] = []
        self._taught, self._detailed = taught, detailed
        self._behind: Sequence[Moment] = ()
        self._sample: list[Votes] = []
        self._seen, self._stride = 0, 1

    @property
    def votes(self) -> Votes:
        """The votes that speak for the whole event."""
        return Votes.join(self._sample)

    def extend(self, moments: Sequence[Moment], ahead: Sequence[Moment] = ()) -> None:
        """Take in the next moments. Those `ahead` will follow, and keep the boxes smooth."""
        around = [*self._behind, *moments, *ahead[:CONTEXT]]
        own = slice(len(self._behind), len(self._behind) + len(moments))
        points, votes = gather(around)
        counts = [len(moment.rows) for moment in around]
        rows = np.arange(sum(counts[: own.start]), sum(counts[: own.stop]))
        # Votes cast beside another actor, or at either end, speak of more than this action. The
        # clearest ones stand in for them.
        rooms = np.array([moment.room for moment in around])
        for end in (rooms[:REACH], rooms[-REACH:]):
            end.clip(max=_AT_AN_END, out=end)
        room = np.repeat(rooms[own], counts[own])
        enough = min(np.sort(room)[-_FEWEST_CLEAR:][0], _CLEAR)
        # Nor is an actor less certain because a larger one drew most of the points.
        deserved = sum(min(int(moment.area / _PIXELS_A_POINT), SAMPLES) for moment in moments)
        self._keep(votes[np.resize(rows[room >= enough], max(len(rows), deserved))])

        winner = int(self.votes.support.sum(axis=0).argmax())
        boxes = steady_boxes(around, points, votes, winner, self._taught)[own]
        covered = [*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()]
        self.bounds, self.last_box = union(self.bounds, covered), boxes[-1].tolist()
        self.stop, self._behind = moments[-1].stop, moments[-CONTEXT:]
        if self._detailed:
            self.frames += [moment.frame for moment in moments]
            self.boxes.append(boxes)
            self.supporters.append(points[rows][votes.supporters(winner)[rows]])

    def _keep(self, votes: Votes) -> None:
        self._sample.append(votes[np.arange(-self._seen % self._stride, len(votes), self._stride)])
        self._seen += len(votes)
        while self._seen > MOST_VOTES * self._stride:
            self._sample, self._stride = [self.votes[::2]], 2 * self._stride
