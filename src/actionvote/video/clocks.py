"""The times of a live source: its own, and how they run against the wall's."""

from datetime import UTC, datetime, timedelta
from math import inf
from time import monotonic

from actionvote.video.backlog import OUTRUN
from actionvote.video.bursts import LARGEST
from actionvote.video.frame_index import CLOCK_JUMP


class Clock:
    """Turns a stream's timestamps, which may be absent or start again, into rising seconds."""

    def __init__(self, start: float, step: float) -> None:
        self.step, self.time = step, start - step
        self._offset: float | None = None
        self._stamp: float | None = None
        self._ties = 0  # how many more frames may share the last stamp, as those of a burst do

    def read(self, stamp: float | None) -> float:
        expected = self.time + self.step
        if stamp is not None and stamp != self._stamp:
            # Only stamps that have been seen to move are believed when they stand still.
            self._stamp, self._ties = stamp, 0 if self._stamp is None else LARGEST
        elif stamp is not None and self._ties:
            self._ties -= 1
            return round(self.time, 9)
        else:
            self.time = expected
            return round(expected, 9)
        if self._offset is None or not -1 < stamp + self._offset - self.time <= CLOCK_JUMP:
            self._offset = expected - stamp
        self.time = stamp + self._offset if stamp + self._offset > self.time else expected
        return round(self.time, 9)


class Pace:
    """Tells a recording from a camera by the later part of a connection, a half or more of it.

    A camera may open with a burst of what it has buffered, but cannot keep that up.
    """

    _SHORTEST = 0.25  # seconds; less says more about the network than about the source

    def __init__(self) -> None:
        # Seconds since connecting, and seconds of video. The marks lie at doubling distances.
        self._older = self._newer = self._last = 0.0, 0.0

    def note(self, elapsed: float, time: float) -> None:
        """Record that the picture for `time` came `elapsed` seconds after connecting."""
        self._last = elapsed, time
        if elapsed >= max(2 * self._newer[0], self._SHORTEST):
            self._older, self._newer = self._newer, self._last

    @property
    def outruns(self) -> bool:
        """Whether pictures were still coming faster than real time at the end."""
        return self._last[1] - self._older[1] > OUTRUN * (self._last[0] - self._older[0])


class WallClock:
    """Dates a source's seconds by when its pictures come."""

    _DRIFT = 1e-3  # how much slower than ours a camera's clock may run

    def __init__(self) -> None:
        self._origin, self._noted = inf, 0.0

    def note(self, time: float, now: float) -> None:
        """Record that the picture for `time` came at the `monotonic` `now`. The promptest count."""
        self._origin = min(self._origin + self._DRIFT * (now - self._noted), now - time)
        self._noted = now

    def date(self, time: float) -> datetime:
        """Give a second of the source as local time. Some picture must have been noted."""
        ago = timedelta(seconds=monotonic() - self._origin - time)
        return (datetime.now(UTC) - ago).astimezone()
