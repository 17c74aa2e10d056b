"""Votes summed up for each track and frame: the unit from which events and boxes are made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, repeat
from operator import attrgetter

import numpy as np

from actionvote.classify.calibration import Tally
from actionvote.classify.votes import Votes
from actionvote.classify.voting import VotingClassifier
from actionvote.features.motion.layout import STEP
from actionvote.features.motion.rectangles import Rectangle, union
from actionvote.locate.taught import TaughtPlaces
from actionvote.locate.voted import VotedStretch
from actionvote.runtime.arrays import Floats, Ints, Records

HALF_STEP = STEP // 2

_FULL_COUNT = 6  # points; a moment with fewer says less
_CLIP_COUNT = 200.0  # points; scores are calibrated on clips, so a moment is scored as if it lasted
_LENIENCE = 0.7  # of the level: a weak spell does not end an event, which is judged as a whole


@dataclass(slots=True)
class Moment:
    """One track in one working frame. It stands for the step round that frame."""

    frame: int
    track: int
    box: Rectangle
    """What moves, in working pixels."""
    flow: Sequence[float]
    area: float
    """How many pixels move; 0 for Harris3D points, which come without blobs."""
    movement: Rectangle
    """Where its points expect all the action's movement to be, if the frame has other tracks."""
    merits: Floats
    """How well each class explains it, from 0 to 1, and last how well none of them does."""
    stretch: VotedStretch
    rows: list[int]
    """Its points in `stretch`."""
    room: float = np.inf
    """How far off the nearest other actor keeps. Under 1, the votes speak of both."""

    @property
    def start(self) -> int:
        return max(self.frame - HALF_STEP, 0)

    @property
    def stop(self) -> int:
        return self.frame + HALF_STEP

    @property
    def crowded(self) -> bool:
        return self.room < 1

    @property
    def weight(self) -> float:
        """How much its merits count, from 0 to 1."""
        return min(len(self.rows) / _FULL_COUNT, 1)

    def absorb(self, other: "Moment") -> None:
        """Take in another part of the same actor."""
        share = len(other.rows) / (len(self.rows) + len(other.rows))
        self.merits = self.merits + share * (other.merits - self.merits)
        self.flow = [a + share * (b - a) for a, b in zip(self.flow, other.flow, strict=True)]
        self.box, self.area = union(self.box, other.box), self.area + other.area
        self.rows = self.rows + other.rows


def find_moments(
    stretch: VotedStretch, classifier: VotingClassifier, taught: TaughtPlaces
) -> Iterator[list[Moment]]:
    """Yield the moments of each frame that has points, in order of track."""
    points, blobs, votes = stretch.features.points, stretch.features.blobs, stretch.votes
    if len(points) == 0:
        return
    order = np.argsort(_keys(points), kind="stable")
    keys, firsts, counts = np.unique(_keys(points)[order], return_index=True, return_counts=True)
    frames, tracks = np.divmod(keys, 1 << 32)

    def mean(values: Floats) -> Floats:
        sums = np.add.reduceat(values[order], firsts, dtype=np.float64)
        return np.asarray(sums / counts[:, None])

    support, distance = mean(votes.support), mean(votes.distance[:, None])
    count = np.full(distance.shape, _CLIP_COUNT)
    merits = _merits(classifier, Tally(support * count, distance * count, count))

    if len(blobs):
        sorter = np.argsort(_keys(blobs))
        own = blobs[sorter[np.searchsorted(_keys(blobs)[sorter], keys).clip(max=len(blobs) - 1)]]
        boxes, flows, areas = own["box"], own["flow"], own["area"]
    else:
        places = np.column_stack([points["x"], points["y"]])[order]
        boxes = np.hstack([end.reduceat(places, firsts) for end in (np.minimum, np.maximum)])
        flows, areas = np.zeros((len(keys), 2)), np.zeros(len(keys))
    movements = boxes
    if len(meetings := frames[1:][frames[1:] == frames[:-1]]):
        # Only tracks that meet in a frame have use for these.
        met, expected = np.isin(points["frame"], meetings), np.zeros((len(points), 4))
        expected[met] = taught.movements(points[met], votes[met], votes.support[met].argmax(axis=1))
        movements = mean(expected)

    rows = order.tolist()
    moments = map(
        Moment,
        *(column.tolist() for column in (frames, tracks, boxes, flows, areas, movements)),
        merits,
        repeat(stretch),
        (rows[at : at + n] for at, n in zip(firsts.tolist(), counts.tolist(), strict=True)),
    )
    for _, together in groupby(moments, attrgetter("frame")):
        yield list(together)


def gather(moments: Sequence[Moment]) -> tuple[Records, Votes]:
    """Return the points and votes of one or more moments, in their order."""
    points, votes = [], []
    for _, group in groupby(moments, lambda moment: id(moment.stretch)):
        same = list(group)
        rows = np.fromiter(chain.from_iterable(moment.rows for moment in same), np.int64)
        points.append(same[0].stretch.features.points[rows])
        votes.append(same[0].stretch.votes[rows])
    return np.concatenate(points), Votes.join(votes)


def _keys(records: Records) -> Ints:
    """Number points or blobs by frame, and within it by track."""
    return np.asarray((records["frame"].astype(np.int64) << 32) + np.maximum(records["track"], 0))


def _merits(classifier: VotingClassifier, tally: Tally) -> Floats:
    calibration = classifier.calibration_
    merits = np.zeros((len(tally.count), len(classifier.names_) + 1))
    if calibration is None or calibration.level == 0:
        merits[:, :-1] = tally.shares
        return merits
    merits[:, :-1] = calibration.scores(tally) / calibration.level
    merits[:, -1] = _LENIENCE * classifier.reject
    return np.asarray(merits / np.maximum(merits.max(axis=1, keepdims=True), 1))
