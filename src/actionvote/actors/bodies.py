"""Joining the tracks of one body.

The tracker leaves two waving arms, or two working hands, as two tracks. The taught clips know
better, in two ways. Tracks that together are no larger than the action's movement was there are
one body. So are tracks whose points expect the action's movement in the same place. Actors who
cross were apart before, and so stay apart.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from actionvote.actors.detections import Detection, extents
from actionvote.actors.places import TaughtPlaces
from actionvote.actors.rectangles import area, gap, longest, shared, union
from actionvote.classify.voted import votes_of
from actionvote.runtime.arrays import Ints, Records

_MEMORY = 25  # detections over which two tracks' agreement is averaged
_JOIN, _PART = 0.4, 0.2  # shares of the smaller expected box that the other covers
_APART = 8.0
_FORGOTTEN = 250  # frames


@dataclass(slots=True)
class _Bond:
    met: int = 0
    count: int = 0
    agreement: float = 0.0
    joined: bool = False


class Bodies:
    """Takes the detections of a video's tracks frame by frame, and gives those of its bodies."""

    def __init__(self, taught: TaughtPlaces) -> None:
        self._taught = taught
        self._bonds: dict[tuple[int, int], _Bond] = {}
        self._elders: dict[int, int] = {}
        self._expected: dict[int, list[float]] = {}
        self._tidied = 0

    def expect(self, points: Records, owners: Ints, blobs: Records) -> None:
        """Take the next voted points, each with the row of its blob, before their frames come."""
        frames = blobs["frame"]
        met = np.flatnonzero(np.isin(points["frame"], frames[1:][frames[1:] == frames[:-1]]))
        self._expected = {}
        if len(met) == 0:
            return
        met = met[np.argsort(owners[met], kind="stable")]
        rows, firsts, counts = np.unique(owners[met], return_index=True, return_counts=True)
        points, votes = points[met], votes_of(points[met])
        best = votes.support.argmax(axis=1)
        voted = [
            self._taught.movements(points, votes, best),
            self._taught.sizes(points, votes, best),
        ]
        means = np.add.reduceat(np.hstack(voted), firsts) / counts[:, None]
        table = np.hstack([means, extents(points, firsts)])
        self._expected = dict(zip(rows.tolist(), table.tolist(), strict=True))

    def join(self, detections: list[Detection]) -> list[Detection]:
        """Make one detection of each body in a frame, under the oldest of its tracks."""
        if (frame := detections[0].frame) - self._tidied > _FORGOTTEN:
            self._bonds = {k: b for k, b in self._bonds.items() if b.met > frame - _FORGOTTEN}
            self._tidied = frame
            self._regroup()
        voting = [each for each in detections if each.blobs[0] in self._expected]
        if sum(self._compare(*pair) for pair in combinations(voting, 2)):
            self._regroup()
        bodies: dict[int, Detection] = {}
        for detection in detections:
            detection.track = self._elders.get(detection.track, detection.track)
            if (body := bodies.setdefault(detection.track, detection)) is not detection:
                body.absorb(detection)
        return list(bodies.values())

    def _compare(self, elder: Detection, younger: Detection) -> bool:
        """Weigh one more frame of two tracks, and tell whether that joins or parts them."""
        bond = self._bonds.setdefault((elder.track, younger.track), _Bond())
        bond.met = elder.frame
        if bond.agreement < 0 and elder.room_to(younger) < 1:
            return False  # Strangers who meet are described as one, and would seem to agree.
        one, other = self._expected[elder.blobs[0]], self._expected[younger.blobs[0]]
        a, b, (x1, y1, x2, y2) = one[:4], other[:4], union(one[6:], other[6:])
        if x2 - x1 <= max(one[4], other[4]) and y2 - y1 <= max(one[5], other[5]):
            agreement = 1.0
        else:
            # It is negative for boxes that lie apart, so that no later crossing makes up for that.
            apart = min(max(gap(a, b), 0) / max(longest(a), longest(b), 1), 1)
            agreement = shared(a, b) / max(min(area(a), area(b)), 1) - _APART * apart
        bond.count += 1
        bond.agreement += (agreement - bond.agreement) / min(bond.count, _MEMORY)
        before, bond.joined = bond.joined, bond.agreement > (_PART if bond.joined else _JOIN)
        return bond.joined != before

    def _regroup(self) -> None:
        self._elders = {}
        for elder, younger in sorted(pair for pair, bond in self._bonds.items() if bond.joined):
            self._elders.setdefault(younger, self._elders.get(elder, elder))
