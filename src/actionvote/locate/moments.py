"""Votes summed up for each track and step: the unit from which events are cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter

import numpy as np

from actionvote.classify.calibration import Tally
from actionvote.classify.votes import Votes
from actionvote.classify.voting import VotingClassifier
from actionvote.features.motion.layout import STEP
from actionvote.features.motion.rectangles import Rectangle, union
from actionvote.locate.taught import TaughtPlaces
from actionvote.locate.voted import VotedStretch
from actionvote.runtime.arrays import Floats, Records

_FULL_COUNT = 6  # points; a moment with fewer says less
_CLIP_COUNT = 200  # points; scores are calibrated for clips, so a moment is scored as if it lasted
_LENIENCE = 0.7  # of the level: a weak spell does not end an event, which is judged as a whole


@dataclass(slots=True)
class Moment:
    """One track in one step."""

    frame: int
    """The first of the step's working frames."""
    track: int
    box: Rectangle
    """What moves, in working pixels."""
    area: float
    """How many pixels move; 0 for Harris3D points, which come without blobs."""
    movement: Rectangle
    """Where its points expect all of the action's movement to be."""
    merits: Floats
    """How well each class explains it, and last how well none does. A clear lead is about 1."""
    stretch: VotedStretch
    rows: list[int]
    """Its points in `stretch`."""
    crowded: bool = False
    """Whether another actor is so close that the votes speak of both."""

    def absorb(self, other: "Moment") -> None:
        """Take in another part of the same actor."""
        self.box, self.area = union(self.box, other.box), self.area + other.area
        self.rows = self.rows + other.rows
        self.merits = self.merits + other.merits
        self.merits *= min(1, max(_FULL_COUNT, len(self.rows) / 2) / len(self.rows))


def find_moments(
    stretch: VotedStretch, classifier: VotingClassifier, taught: TaughtPlaces
) -> Iterator[list[Moment]]:
    """Yield the moments of each step that has any. The stretch must hold whole steps."""
    points, blobs, votes = stretch.features.points, stretch.features.blobs, stretch.votes
    if len(points) == 0:
        return
    order = np.argsort(_keys(points), kind="stable")
    keys, firsts, counts = np.unique(_keys(points)[order], return_index=True, return_counts=True)

    def total(values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values[order], firsts, dtype=np.float64))

    weight = _CLIP_COUNT / counts[:, None]
    tally = Tally(
        total(votes.support) * weight,
        total(votes.distance[:, None]) * weight,
        np.full(weight.shape, float(_CLIP_COUNT)),
    )
    merits = _merits(classifier, tally) * np.minimum(counts / _FULL_COUNT, 1)[:, None]

    places = np.column_stack([points["x"], points["y"]])[order]
    boxes = np.hstack([np.minimum.reduceat(places, firsts), np.maximum.reduceat(places, firsts)])
    areas, movements = np.zeros(len(keys)), boxes
    if len(blobs):
        rows = np.searchsorted(keys, _keys(blobs)).clip(max=len(keys) - 1)
        with_points = keys[rows] == _keys(blobs)
        boxes[rows[with_points]] = blobs["box"][with_points]
        areas[rows[with_points]] = blobs["area"][with_points]
        if (np.diff(keys >> 32) == 0).any():  # only tracks that meet in a step are compared
            expected = taught.movements(points, votes, votes.support.argmax(axis=1))
            movements = total(expected) / counts[:, None]

    rows = order.tolist()
    moments = map(
        Moment,
        ((keys >> 32) * STEP).tolist(),
        points["track"][order[firsts]].tolist(),
        boxes.tolist(),
        areas.tolist(),
        movements.tolist(),
        merits,
        [stretch] * len(keys),
        [
            rows[first : first + n]
            for first, n in zip(firsts.tolist(), counts.tolist(), strict=True)
        ],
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


def _keys(records: Records) -> np.typing.NDArray[np.int64]:
    """Number points or blobs by step, and within it by track."""
    return (records["frame"].astype(np.int64) // STEP << 32) + records["track"].clip(min=0)


def _merits(classifier: VotingClassifier, tally: Tally) -> Floats:
    calibration = classifier.calibration_
    if calibration is None or calibration.level == 0:
        return np.pad(tally.shares, ((0, 0), (0, 1)))
    merits = np.pad(calibration.scores(tally) / calibration.level, ((0, 0), (0, 1)))
    merits[:, -1] = _LENIENCE * classifier.reject
    return np.asarray(merits / np.maximum(merits.max(axis=1, keepdims=True), 1))
