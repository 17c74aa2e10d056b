"""Which tracks are one actor.

The tracker leaves two waving arms, or two working hands, as two tracks. Their points know better:
each expects the action's movement to lie round it as it did in the taught clips. Tracks are one
actor while each has, on the whole, lain where the other expects movement. Actors who cross were
apart before, and so stay apart.
"""

from dataclasses import dataclass
from itertools import combinations

from actionvote.features.motion.rectangles import area, gap, longest, shared
from actionvote.locate.moments import Moment

_MEMORY = 25  # steps over which agreement is averaged, and frames...
_FORGOTTEN = 250  # frames without meeting
_JOIN, _PART = 0.4, 0.2
_CROWDED = 0.25  # of the longest side: the extractor describes closer blobs as one actor


@dataclass(slots=True)
class _Bond:
    met: int = 0
    steps: int = 0
    agreement: float = 0.0
    joined: bool = False


class ActorJoiner:
    """Joins the moments of one actor's parts, under the oldest of their tracks."""

    def __init__(self) -> None:
        self._bonds: dict[tuple[int, int], _Bond] = {}
        self._elders: dict[int, int] = {}

    def join(self, moments: list[Moment]) -> list[Moment]:
        """Take the moments of the next step, in order of track, and return one for each actor."""
        frame = moments[0].frame
        for elder, younger in combinations(moments, 2):
            self._compare(elder, younger)
        if not self._bonds:
            return moments
        self._bonds = {k: bond for k, bond in self._bonds.items() if frame - bond.met < _FORGOTTEN}
        elders: dict[int, int] = {}
        for first, second in sorted(pair for pair, bond in self._bonds.items() if bond.joined):
            elders.setdefault(second, elders.get(first, first))
        self._elders = elders

        actors: dict[int, Moment] = {}
        for moment in moments:
            moment.track = elders.get(moment.track, moment.track)
            if (actor := actors.setdefault(moment.track, moment)) is not moment:
                actor.absorb(moment)
        for one, other in combinations(actors.values(), 2):
            if gap(one.box, other.box) < _CROWDED * max(longest(one.box), longest(other.box)):
                one.crowded |= other.area > one.area / 4
                other.crowded |= one.area > other.area / 4
        return list(actors.values())

    def actor_of(self, track: int) -> int:
        """Return the track under which this one now goes."""
        return self._elders.get(track, track)

    def _compare(self, elder: Moment, younger: Moment) -> None:
        bond = self._bonds.setdefault((elder.track, younger.track), _Bond())
        a, b = elder.movement, younger.movement
        agreement = shared(a, b) / max(min(area(a), area(b)), 1)
        bond.met, bond.steps = elder.frame, bond.steps + 1
        bond.agreement += (agreement - bond.agreement) / min(bond.steps, _MEMORY)
        bond.joined = bond.agreement > (_PART if bond.joined else _JOIN)
