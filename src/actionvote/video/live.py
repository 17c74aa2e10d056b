"""Working frames from cameras, network streams, pipes and Python, as they happen."""

from collections.abc import Generator
from dataclasses import replace
from math import inf, isfinite
from threading import Event
from typing import Unpack

from actionvote.errors import InputError, UsageError
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import StrPath
from actionvote.video.addresses import is_live, redact
from actionvote.video.backlog import Backlog, join_frames
from actionvote.video.bursts import Spreader
from actionvote.video.clocks import WallClock
from actionvote.video.damage import Loss
from actionvote.video.depth import Exposure, check_pixels
from actionvote.video.frame_index import CLOCK_JUMP
from actionvote.video.frames import RATE, Frames
from actionvote.video.pictures import Picture, Reducer, find_layout, plan_reducers
from actionvote.video.reading import Reading
from actionvote.video.receiver import Receiver
from actionvote.video.resample import Resampler, count_frames
from actionvote.video.tape import Tape


def read_live(
    source: StrPath | int,
    *,
    drop: bool | None = None,
    max_lag: float = 0.5,
    timeout: float = 10.0,
    patience: float = inf,
    stop: Event | None = None,
    wall: WallClock | None = None,
    tape: Tape | None = None,
    **reading: Unpack[Reading],
) -> Generator[Frames, None, None]:
    """Yield the working frames of a live source, with times counted from its first picture.

    Dropped frames and outages appear as a jump in `Frames.start`, explained in `Frames.losses`.

    Parameters
    ----------
    source : str, int or path
        A camera, a network address, ``"-"`` or a FIFO: see `is_live`.
    size, region, zones, detail, blend
        As in `Reading`.
    drop : bool, optional
        Whether to drop frames when the caller falls behind. By default a camera's are dropped,
        but not those of a recording that comes over HTTP or faster than real time.
    max_lag : float
        Seconds that a frame may wait before it is dropped.
    timeout : float
        Seconds of silence after which a network connection counts as lost.
    patience : float
        Seconds for which a lost camera or stream is tried again.
    stop : threading.Event, optional
        Set it from any thread to end the reading, even while the source is silent.
    wall, tape : optional
        Are told when each picture comes, and given the packets.

    Raises
    ------
    InputError
        If the source cannot be opened at first, or stays away for longer than `patience`.
    """
    if not is_live(source):
        raise InputError(redact(source), "is not a camera, a network stream or a pipe")
    if not (max_lag > 0 and timeout > 0):
        raise UsageError(f"max_lag and timeout must be positive, not {max_lag} and {timeout}")
    backlog = Backlog(max_lag=max_lag, drop=drop)
    receiver = Receiver(
        str(source),
        backlog,
        reading,
        max_lag=max_lag,
        timeout=timeout,
        patience=patience,
        wall=wall or WallClock(),
        tape=tape,
    )
    receiver.start()
    try:
        yield from iter(lambda: backlog.get(stop), None)
    finally:
        receiver.stopping.set()
        backlog.close()
        receiver.join(0.5)  # On a silent connection it ends by itself, after `timeout`.
        if tape:
            tape.disconnect()
    if receiver.error is not None:
        raise receiver.error


class Pusher:
    """Makes working frames of pictures that the caller hands in one at a time.

    Parameters
    ----------
    size, region, zones, detail, blend
        As in `Reading`.
    fps : float
        The rate of pictures that come without a time.
    """

    _NAME = "<pushed frames>"

    def __init__(self, *, fps: float = RATE, **reading: Unpack[Reading]) -> None:
        if not (isfinite(fps) and fps > 0):
            raise UsageError(f"fps must be a positive number, not {fps}")
        self._reading, self._step = reading, 1 / fps
        self._reducers: list[Reducer] = []
        self._resampler: Resampler | None = None
        self._number, self._time = 0, -self._step
        self.origin = 0.0
        """The first picture's time, from which those of the frames count."""
        self._exposure, self._spreader = Exposure(), Spreader[tuple[int, Picture]]()

    def push(self, picture: Array, time: float | None = None) -> Frames | None:
        """Take a ``(row, column[, RGB])`` picture, and return the frames that it completes.

        `time` is in seconds on any clock; results count from the first picture. After a pause of
        over ten seconds `Frames.start` jumps. The picture's memory may be reused at once.
        """
        picture = check_pixels(picture[None], self._NAME)[0].copy()
        if not self._reducers:
            layout = find_layout(picture, self._NAME)
            self._reducers = plan_reducers(layout, self._NAME, self._reading)
            self.origin = time or 0.0
        now = self._time + self._step if time is None else time - self.origin
        if not (isfinite(now) and now >= max(self._time, 0)):
            raise UsageError(f"times must rise, but {time} follows {self._time + self.origin:g}")
        # A clock that counts from 1970 is only good to a microsecond.
        seconds = round(now, 9 if time is None else 6)
        ended = self.flush() if now - self._time > CLOCK_JUMP else None
        timed = self._spreader.feed(seconds, (self._number, self._exposure(picture)))
        if self._resampler is None:
            start = round(self._spreader.time * RATE)
            self._resampler = Resampler(self._reducers, self._reading, chunk=1, start=start)
            if self._number and now - self._time > CLOCK_JUMP:
                text = f"no frames from {self._time:.2f} s to {now:.2f} s"
                self._resampler.report(Loss(-inf, text))
        chunks = self._resample(timed)
        self._number, self._time = self._number + 1, now
        return join_frames(chunks) if chunks else ended

    def flush(self) -> Frames | None:
        """Return the frames that were waiting for a next picture."""
        if self._resampler is None:
            return None
        chunks = self._resample(self._spreader.flush())
        last = round(self._spreader.time, 6)
        chunks += self._resampler.finish(count_frames(last, last + self._step))
        self._resampler = None
        return replace(join_frames(chunks), last=True) if chunks else None

    def _resample(self, timed: list[tuple[float, tuple[int, Picture]]]) -> list[Frames]:
        assert self._resampler is not None
        feed = self._resampler.feed
        return [chunk for time, (number, picture) in timed for chunk in feed(number, time, picture)]
