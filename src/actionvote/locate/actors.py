"""From tracks to actors: parts are joined, and what is not an actor is left out.

The tracker leaves two waving arms, or two working hands, as two tracks. Their points know better:
each expects the action's movement to lie round it as it did in the taught clips. Tracks are one
actor while they have, on the whole, expected the same. Actors who cross were apart before, and so
stay apart.

Noise, glints and the edges of shadows also make tracks. They leap about from step to step, or are
tiny beside what the same track has just shown, and their moments are dropped.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import dist

from actionvote.features.motion.actors import REACH
from actionvote.features.motion.layout import STEP
from actionvote.features.motion.rectangles import area, gap, longest, overlap, shared, shifted
from actionvote.features.motion.tracks import COAST
from actionvote.locate.moments import Moment

_MEMORY = 25  # steps over which two tracks' agreement is averaged
_JOIN, _PART = 0.4, 0.2  # shares of the smaller expected box that the other covers
_APART = 8.0
_FORGOTTEN = 250  # frames
_CLOSE = 0.3  # of the longest side: the extractor describes closer blobs as one actor
_NEGLIGIBLE = 0.25  # of an actor's area: a smaller neighbour hardly changes its votes
_ALIKE = 0.25  # IoU of one step's box with the next
_FAINT = 0.08  # of the largest recent area
_FADING = 0.985  # a frame, for that area
_GLANCE = 12  # moments, in which an actor passes the picture's edge
_MARGIN = 4  # working pixels


@dataclass(slots=True)
class _Bond:
    met: int = 0
    steps: int = 0
    agreement: float = 0.0
    joined: bool = False


@dataclass(slots=True)
class _Past:
    last: Moment
    passed_on: bool
    peak: float


class Actors:
    """Takes the moments of a video's tracks, and gives those of its actors."""

    def __init__(self) -> None:
        self._bonds: dict[tuple[int, int], _Bond] = {}
        self._elders: dict[int, int] = {}
        self._pasts: dict[int, _Past] = {}
        self._tidied = 0

    def step(self, moments: list[Moment]) -> list[Moment]:
        """Take one frame's moments. An earlier one comes back too, if this frame bears it out."""
        if (frame := moments[0].frame) - self._tidied > _FORGOTTEN:
            self._forget(frame)
        if len(moments) > 1:
            self._compare(moments)
        actors: dict[int, Moment] = {}
        for moment in moments:
            moment.track = self.actor_of(moment.track)
            if (actor := actors.setdefault(moment.track, moment)) is not moment:
                actor.absorb(moment)
        for one, other in combinations(actors.values(), 2):
            _mark_crowding(one, other)
        return [kept for moment in actors.values() for kept in self._sift(moment)]

    def actor_of(self, track: int) -> int:
        """Return the oldest of the tracks that are now one actor with this one."""
        return self._elders.get(track, track)

    def _compare(self, moments: list[Moment]) -> None:
        changed = False
        for elder, younger in combinations(moments, 2):
            bond = self._bonds.setdefault((elder.track, younger.track), _Bond())
            bond.met = elder.frame
            if bond.agreement < 0 and _room(elder, younger) < 1:
                continue  # strangers who meet are described as one, and would seem to agree
            a, b = elder.movement, younger.movement
            # It is negative for boxes that lie apart, so that no later crossing makes up for that.
            apart = min(max(gap(a, b), 0) / max(longest(a), longest(b), 1), 1)
            agreement = shared(a, b) / max(min(area(a), area(b)), 1) - _APART * apart
            bond.steps += 1
            bond.agreement += (agreement - bond.agreement) / min(bond.steps, _MEMORY)
            joined = bond.agreement > (_PART if bond.joined else _JOIN)
            changed, bond.joined = changed or joined != bond.joined, joined
        if changed:
            self._regroup()

    def _regroup(self) -> None:
        self._elders = {}
        for elder, younger in sorted(pair for pair, bond in self._bonds.items() if bond.joined):
            self._elders.setdefault(younger, self.actor_of(elder))

    def _forget(self, frame: int) -> None:
        """Keep memory flat. A part that goes on alone keeps its actor's number."""
        self._tidied, since = frame, frame - _FORGOTTEN
        self._pasts = {t: past for t, past in self._pasts.items() if past.last.frame > since}
        self._bonds = {pair: bond for pair, bond in self._bonds.items() if bond.met > since}
        self._regroup()

    def _sift(self, moment: Moment) -> list[Moment]:
        if not moment.area:
            return [moment]
        past = self._pasts.get(moment.track)
        if past is None:
            self._pasts[moment.track] = _Past(moment, False, moment.area)
            return []
        last, ahead = past.last, moment.frame - past.last.frame
        peak = past.peak * _FADING**ahead
        if moment.area < _FAINT * peak:
            return []
        carried = shifted(last.box, moment.flow[0] * ahead, moment.flow[1] * ahead)
        alike = max(overlap(last.box, moment.box), overlap(carried, moment.box))
        follows = ahead <= COAST and alike > _ALIKE
        kept = ([moment] if past.passed_on else [last, moment]) if follows else []
        # A single outsize blob, as at a cut, must not make all that comes after it look faint.
        past.last, past.passed_on = moment, follows
        past.peak = max(peak, min(moment.area, last.area))
        return kept


def has_left(moments: Sequence[Moment]) -> bool:
    """Whether an actor's moments end as it passes out over an edge of the picture.

    Given in reverse, they tell whether it came in over one.
    """
    recent, geometry = moments[-_GLANCE:], moments[-1].stretch.geometry
    first, last = recent[0].box, recent[-1].box
    for axis, size in enumerate((geometry.width, geometry.height)):
        usual = max(moment.box[2 + axis] - moment.box[axis] for moment in recent)
        if last[2 + axis] - last[axis] > 0.6 * usual:
            continue
        # The trailing edge has followed the leading one out.
        if last[axis] < _MARGIN and first[2 + axis] - last[2 + axis] > usual / 2:
            return True
        if last[2 + axis] > size - _MARGIN and last[axis] - first[axis] > usual / 2:
            return True
    return False


def _room(one: Moment, other: Moment) -> float:
    # A point is described by the steps round it, in which the two were or will be closer.
    closest = gap(one.box, other.box) - REACH * STEP * dist(one.flow, other.flow)
    return closest / (_CLOSE * max(longest(one.box), longest(other.box), 1))


def _mark_crowding(one: Moment, other: Moment) -> None:
    room = _room(one, other)
    for actor, neighbour in ((one, other), (other, one)):
        if neighbour.area > _NEGLIGIBLE * actor.area:
            actor.room = min(actor.room, room)
