"""The one decoder: the best path through the states, cut into segments as it becomes certain.

After each step, the best path so far is consulted. Once its first change of activity is
`lookahead` steps old, the segment before that change is final. Until then its label and both its
ends may still be revised. A file is given a long lookahead, and a live source a short one.
"""

from dataclasses import dataclass

import numpy as np

from actionvote.decode.costs import find_runs
from actionvote.runtime.arrays import Floats, Ints
from actionvote.runtime.kernels import kernel

_LONGEST = 250  # steps, after which the start of an unbroken segment is final too
_NO_CHANGE = 1 << 40


@dataclass(frozen=True)
class Segment:
    """One activity for a number of steps, from where the last segment stopped."""

    activity: int
    length: int
    following: Ints
    """The activities that the steps after it seem to have, as far as they have been seen."""


class Decoder:
    """Takes one actor's `Scores.values` in order, in bounded memory."""

    def __init__(self, costs: Floats, activities: Ints, *, lookahead: int) -> None:
        if costs.shape != (len(activities),) * 2 or lookahead < 1:
            raise ValueError("expected a cost for each pair of states, and a lookahead")
        self._into = np.array(costs.T, np.float64, order="C")
        self._activities, self._lookahead = activities.astype(np.int64), lookahead
        self._values = np.zeros((0, len(activities)), np.float32)
        self._restart(np.zeros(len(activities)), known=0)

    def feed(self, values: Floats) -> list[Segment]:
        """Take ``(steps, states)``, and return the segments that are now final."""
        self._values = np.concatenate([self._values, values], dtype=np.float32)
        segments = []
        while self._advance():
            path = self._path()
            activities, _, stops = find_runs(self._activities[path])
            length = min(int(stops[0]), len(path) - self._lookahead)
            segments.append(Segment(int(activities[0]), length, self._activities[path[length:]]))
            self._values = self._values[length:]
            self._restart(-self._into[:, path[length - 1]], known=len(path) - length)
        return segments

    def guess(self) -> Ints:
        """Give the activities that the steps after the last segment seem to have, so far."""
        return np.asarray(self._activities[self._path()])

    def flush(self) -> list[Segment]:
        """Return the rest. Call it once."""
        path = self.guess()
        runs = zip(*(column.tolist() for column in find_runs(path)), strict=False)
        return [Segment(activity, stop - start, path[stop:]) for activity, start, stop in runs]

    def _restart(self, prior: Floats, *, known: int) -> None:
        """Begin again at the first step kept. Nothing is decided within the `known` steps."""
        self._best, self._change = prior, np.full(len(prior), _NO_CHANGE)
        self._back = np.zeros((0, len(prior)), np.int32)
        self._done, self._known = 0, known

    def _advance(self) -> bool:
        """Go on until a segment is final, or else through all that was fed."""
        count = min(len(self._values), self._lookahead + _LONGEST + 1)
        self._back = np.resize(self._back, (count, len(self._best)))
        fixed = self._into, self._activities, self._known, self._lookahead
        state = self._best, self._change, self._back
        self._done, final = _advance(self._values[:count], self._done, *fixed, *state)
        return final

    def _path(self) -> Ints:
        return _trace(self._back[: self._done], int(self._best.argmax()))


@kernel
def _advance(
    values: Floats,
    done: int,
    into: Floats,
    activities: Ints,
    known: int,
    lookahead: int,
    best: Floats,
    change: Ints,
    back: Ints,
) -> tuple[int, bool]:
    """`best` scores the best path to each state, and `change` is where that path first changes."""
    count = len(best)
    before, changed = np.empty(count), np.empty(count, np.int64)
    for step in range(done, len(values)):
        for state in range(count):
            before[state], changed[state] = best[state], change[state]
        leader = 0
        for state in range(count):
            source = state
            if step > 0:
                most = before[state] - into[state, state]
                for other in range(count):
                    if before[other] - into[state, other] > most:
                        source, most = other, before[other] - into[state, other]
                best[state], change[state] = most, changed[source]
                if activities[source] != activities[state]:
                    change[state] = min(change[state], step)
            best[state] += values[step, state]
            back[step, state] = source
            if best[state] > best[leader]:
                leader = state
        if step >= known and step + 1 - min(change[leader], _LONGEST) >= lookahead:
            return step + 1, True
    return len(values), False


@kernel
def _trace(back: Ints, state: int) -> Ints:
    path = np.empty(len(back), np.int64)
    for step in range(len(back) - 1, -1, -1):
        path[step], state = state, back[step, state]
    return path
