"""Cutting an actor's movement into runs of one action.

A run is scored by summing its moments' merits, for each class and for "none of them". It is split
where two labels, one before and one after, explain it better than any single label by more than
`SPLIT_COST` (binary segmentation; with one change in view it is the Viterbi path). A run's label
is not fixed until it ends, so early doubt leaves no trace, and a clear change is found within a
few steps while a faint one has to last.
"""

import numpy as np

from actionvote.features.motion.actors import REACH
from actionvote.features.motion.layout import STEP
from actionvote.locate.moments import Moment

SPLIT_COST = 3.0
"""In merit: a moment that clearly favours one label over another gives it about 0.7."""
WINDOW = 100
"""A split can lie this many moments back, besides those of the minimum gap."""
CROWDED_WEIGHT = 0.1

_BURST = 1.3  # times the moving area of the steps round it


class Run:
    """The latest moments of one actor, which so far look like one action.

    Parameters
    ----------
    min_gap
        In working frames: another action has to last this long to end the run.
    """

    def __init__(self, classes: int, *, min_gap: float) -> None:
        self.moments: list[Moment] = []
        self._min_gap = min_gap
        self._spoilt = 0
        self._window = WINDOW + int(min_gap / STEP)
        self._sums = np.zeros((64, classes + 1))
        """Row ``i`` sums the merits before ``moments[i]``, from the start of the run."""

    def add(self, moment: Moment) -> list[Moment]:
        """Extend the run. If that shows a change, give up and return the moments before it."""
        count = len(self.moments)
        if count + 1 == len(self._sums):
            self._sums = np.concatenate([self._sums, self._sums])
        if self._follows_a_cut(moment):
            # The cut spoils the votes round it. Those before go on as the run did, and those
            # after count for nothing, so that any split falls on the cut.
            sound = count - 1 - REACH
            pace = (self._sums[sound] - self._sums[0]) / sound
            self._sums[sound + 1 : count + 1] = (
                self._sums[sound] + pace * np.minimum(np.arange(1, REACH + 2), REACH)[:, None]
            )
            self._spoilt = moment.frame + REACH * STEP
        weight = moment.weight * (CROWDED_WEIGHT if moment.crowded else 1)
        weight *= moment.frame >= self._spoilt
        total = self._sums[count + 1] = self._sums[count] + weight * moment.merits
        self.moments.append(moment)
        # The usual case, and a cheap one: a long run goes on as before.
        if moment.merits.argmax() == total.argmax() == self._sums[count // 4].argmax():
            return []
        cut = self._best_cut(count + 1)
        if not cut or moment.stop - self.moments[cut - 1].stop < self._min_gap:
            return []
        # Wait while the old label is coming back: this may be no more than an interruption.
        since = self._sums[cut : count + 2] - self._sums[cut]
        lead = since[:, since[-1].argmax()] - since[:, self._sums[cut].argmax()]
        return self._take(cut, restart=True) if lead[-1] >= lead.max() else []

    def split(self) -> list[Moment]:
        """Once no more is to come, take the first action's moments: all, if there is no other."""
        cut = len(self.moments)
        while earlier := self._best_cut(cut):
            cut = earlier
        return self._take(cut, restart=True)

    def settle(self) -> list[Moment]:
        """Take the moments that are too old to lie after a split, once there are many."""
        is_long = len(self.moments) >= 2 * self._window
        return self._take(self._window, restart=False) if is_long else []

    def _follows_a_cut(self, moment: Moment) -> bool:
        """Whether the last moment was a lone burst, as when the actor is suddenly elsewhere."""
        if len(self.moments) < 2 * REACH or self.moments[-1].area <= _BURST * moment.area:
            return False
        return all(self.moments[-1].area > _BURST * m.area for m in self.moments[-2 * REACH : -1])

    def _best_cut(self, count: int) -> int:
        """Where to split the first `count` moments; 0 for nowhere."""
        if count < 2:
            return 0
        heads, total = self._sums[1:count], self._sums[count]
        merit = heads.max(axis=1) + (total - heads).max(axis=1)
        best = int(merit.argmax())
        return best + 1 if merit[best] - total.max() > SPLIT_COST else 0

    def _take(self, count: int, *, restart: bool) -> list[Moment]:
        rest = self._sums[count : len(self.moments) + 1]
        self._sums[: len(rest)] = rest - rest[0] if restart else rest
        taken, self.moments = self.moments[:count], self.moments[count:]
        return taken
