"""The time for which actors keep still in view.

Only movement can be seen, so a rest begins where an actor's movement stops inside the picture,
and lasts until movement begins in that place again. Somebody who passes in front began elsewhere,
and does not end it.
"""

from dataclasses import dataclass

from actionvote.features.motion.rectangles import Rectangle, gap
from actionvote.locate.moments import Moment

MOST_RESTS = 64
"""Past this many at once, the oldest ends."""


@dataclass(slots=True)
class Rest:
    """An actor that does not move in the working frames ``[start, stop)``."""

    track: int
    box: Rectangle
    start: int
    stop: int = 0

    def is_woken_by(self, first: Moment) -> bool:
        """Whether a movement that began with this moment is this actor's."""
        return first.track == self.track or gap(first.box, self.box) < 0


class Rests:
    """The rests that are under way. Each method returns those that it ends."""

    def __init__(self) -> None:
        self.open: list[Rest] = []

    def begin(self, rest: Rest, *, now: int) -> list[Rest]:
        self.open.append(rest)
        return self._end(self.open[:-MOST_RESTS], now)

    def wake(self, first: Moment) -> list[Rest]:
        """End the rest of whoever began to move with this moment."""
        return self._end([rest for rest in self.open if rest.is_woken_by(first)], first.start)

    def end_all(self, *, now: int) -> list[Rest]:
        return self._end(self.open.copy(), now)

    def _end(self, rests: list[Rest], frame: int) -> list[Rest]:
        for rest in rests:
            self.open.remove(rest)
            rest.stop = frame
        return rests
