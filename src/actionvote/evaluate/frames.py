"""Agreement frame by frame.

A frame's class is the set of actions that are under way at its middle. So "nothing" is a class, and
so is each combination of overlapping actions.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

from actionvote.video.frames import RATE

if TYPE_CHECKING:
    from actionvote.evaluate.events import Timed

Actions = frozenset[str]


class Stretch(NamedTuple):
    """The working frames ``[start, stop)``, in which neither side's class changes."""

    start: int
    stop: int
    true: Actions
    found: Actions


def stretches(
    found: Iterable["Timed"], truth: Iterable["Timed"], duration: float
) -> Iterator[Stretch]:
    """Cut the whole of one video wherever an event starts or ends."""
    length = round(duration * RATE)
    changes: dict[int, list[tuple[int, str, int]]] = defaultdict(list, {0: [], length: []})
    for side, events in enumerate((truth, found)):
        for event in events:
            for time, step in (event.start, 1), (event.end, -1):
                frame = math.ceil(round(min(max(time * RATE, 0), length) - 0.5, 6))
                changes[frame].append((side, event.label, step))
    running = Counter[str](), Counter[str]()
    for start, stop in pairwise(sorted(changes)):
        for side, label, step in changes[start]:
            running[side][label] += step
        yield Stretch(start, stop, Actions(+running[0]), Actions(+running[1]))


@dataclass(frozen=True)
class FrameCounts:
    """How many frames have each pair of a true and a found class."""

    pairs: Counter[tuple[Actions, Actions]]

    @classmethod
    def of(cls, parts: Iterable[Stretch]) -> Self:
        pairs = Counter[tuple[Actions, Actions]]()
        for part in parts:
            pairs[part.true, part.found] += part.stop - part.start
        return cls(pairs)

    def only(self, label: str) -> Self:
        """Count again, as if no other action had been labelled."""
        pairs = Counter[tuple[Actions, Actions]]()
        for (true, found), frames in self.pairs.items():
            pairs[true & {label}, found & {label}] += frames
        return type(self)(pairs)

    @property
    def right(self) -> int:
        return sum(frames for (true, found), frames in self.pairs.items() if true == found)

    @property
    def wrong(self) -> int:
        return self.pairs.total() - self.right

    @property
    def accuracy(self) -> float:
        return self.right / max(self.pairs.total(), 1)

    @property
    def margins(self) -> tuple[Counter[Actions], Counter[Actions]]:
        """The frames of each true class, and of each found one."""
        truths, founds = Counter[Actions](), Counter[Actions]()
        for (true, found), frames in self.pairs.items():
            truths[true] += frames
            founds[found] += frames
        return truths, founds

    @property
    def kappa(self) -> float | None:
        """Cohen's. There is none if both sides give all frames the same one class."""
        (truths, founds), total = self.margins, self.pairs.total()
        chance = sum(frames * founds[actions] for actions, frames in truths.items())
        return None if chance == total**2 else (self.right * total - chance) / (total**2 - chance)
