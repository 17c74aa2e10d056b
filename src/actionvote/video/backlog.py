"""The working frames that a live source has given and their consumer has not yet taken."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from threading import Condition, Event
from time import monotonic

import numpy as np

from actionvote.video.frames import RATE, Frames

CAPACITY = 32 << 20
"""Bytes of pixels: a minute at the usual working size, and 5 s with `Frames.detail`."""

OUTRUN = 1.5
"""A source that gives more seconds than this in a second is playing a recording."""

_BATCH = 16  # frames handed over at once, when so many are waiting


def join_frames(chunks: Sequence[Frames]) -> Frames:
    """Make one run of consecutive ones."""
    details = [chunk.detail for chunk in chunks if chunk.detail is not None]
    return replace(
        chunks[0],
        pixels=np.concatenate([chunk.pixels for chunk in chunks]),
        times=np.concatenate([chunk.times for chunk in chunks]),
        shown=np.concatenate([chunk.shown for chunk in chunks]),
        losses=tuple(loss for chunk in chunks for loss in chunk.losses),
        last=chunks[-1].last,
        detail=np.concatenate(details) if details else None,
        others=tuple(map(join_frames, zip(*(chunk.others for chunk in chunks), strict=True))),
    )


class Backlog:
    """A bounded queue between two threads, which is emptied when its oldest frame is too old.

    Dropping everything at once leaves the consumer long unbroken runs, which motion needs.
    """

    def __init__(
        self, *, max_lag: float, drop: bool | None, clock: Callable[[], float] = monotonic
    ) -> None:
        self.drop = drop
        """Whether frames may be dropped. None: only while they come at the pace of real time."""
        self._max_lag, self._clock = max_lag, clock
        self._changed = Condition()
        self._waiting: deque[tuple[float, Frames]] = deque()
        self._dropped: tuple[int, int] | None = None
        self._losses: list[str] = []
        self._closed = False

    def put(self, frames: Frames) -> None:
        """Add a chunk, first making room by dropping or by waiting."""
        with self._changed:
            if self._is_overdue(frames):
                start = self._dropped[0] if self._dropped else self._waiting[0][1].start
                self._dropped = start, self._waiting[-1][1].stop
                self._losses += [loss for _, chunk in self._waiting for loss in chunk.losses]
                self._waiting.clear()
            while self._is_full(frames) and not self._closed:
                self.drop = False  # From now on the consumer sets the pace, which tells nothing.
                self._changed.wait()
            self._waiting.append((self._clock(), frames))
            self._changed.notify_all()

    def get(self, stop: Event | None = None) -> Frames | None:
        """Wait for frames. None means that there will be no more, or that `stop` is set."""
        with self._changed:
            while (stopped := stop is not None and stop.is_set()) or not self._waiting:
                if stopped or self._closed:
                    return None
                self._changed.wait(0.2)  # On Windows, Ctrl-C does not end an endless wait.
            run = [self._waiting.popleft()[1]]
            while self._waiting and self._waiting[0][1].start == run[-1].stop:
                if run[-1].stop - run[0].start >= _BATCH:
                    break
                run.append(self._waiting.popleft()[1])
            losses, self._losses = self._losses, []
            if self._dropped:
                losses.append(dropped(*self._dropped))
                self._dropped = None
            self._changed.notify_all()
        frames = join_frames(run)
        return replace(frames, losses=(*losses, *frames.losses))

    def close(self) -> None:
        """Say, from either side, that the exchange is over. What waits can still be taken."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _is_full(self, like: Frames) -> bool:
        return len(self._waiting) * like.nbytes >= CAPACITY

    def _is_overdue(self, newest: Frames) -> bool:
        if self.drop is False or not self._waiting:
            return False
        arrival, oldest = self._waiting[0]
        age = self._clock() - arrival
        if self.drop:
            return age > self._max_lag or self._is_full(newest)
        return age > self._max_lag and (newest.start - oldest.start) / RATE <= OUTRUN * age


def dropped(start: int, stop: int) -> str:
    """Words for the loss of the working frames ``[start, stop)``."""
    return f"dropped {stop - start} frames ({start / RATE:.2f} s to {stop / RATE:.2f} s) to keep up"
