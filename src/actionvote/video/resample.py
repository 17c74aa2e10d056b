"""From source frames at any times to chunks of working frames at `RATE`.

Working frame ``i`` takes the source frame nearest to ``i / RATE``, the earlier of two equally
near. It depends on its two neighbours in time alone, so a read may begin anywhere.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import floor, inf

import cv2
import numpy as np

from actionvote.runtime.arrays import Array, Bytes
from actionvote.video.damage import Loss
from actionvote.video.frames import RATE, SOURCE_FRAME, Frames
from actionvote.video.pictures import Picture, Reducer
from actionvote.video.reading import Reading

PAUSE = 0.5
"""Seconds. Across a longer gap the earlier picture stands until the later one is due."""

_SLOW = 1.03 / RATE  # 24 frames/s is slower than the working rate; a rounded 25 is not


def count_frames(last: float, duration: float) -> int:
    """How many working frames a video has, given the time of its `last` frame."""
    return max(round(duration * RATE), frame_at(last) + 1)


def frame_at(time: float) -> int:
    """The working frame whose 40 ms hold `time`."""
    return floor(time * RATE + 1e-9)


class _Held:
    """A source picture, which is reduced only if it is used."""

    __slots__ = ("picture", "planes", "time")

    def __init__(self, time: float, picture: Picture) -> None:
        self.time, self.picture = time, picture
        self.planes: list[list[Bytes]] | None = None


class Resampler:
    """Is fed source frames in order, and gives the working frames ``[start, stop)``."""

    def __init__(
        self,
        reducers: Sequence[Reducer],
        reading: Reading,
        *,
        chunk: int,
        start: int = 0,
        stop: float = inf,
    ) -> None:
        self._reducers, self._chunk, self._stop = reducers, chunk, stop
        self._blend, self._colour = reading.get("blend", False), reading.get("colour")
        self._next = start
        self._last: _Held | None = None
        self._pixels: list[list[list[Bytes]]] = []
        """By frame and zone, what its `Reducer` gave."""
        self._coloured: list[dict[int, Bytes]] = [{} for _ in reducers]
        self._times: list[float] = []
        self._shown: list[tuple[int, float]] = []
        self._losses: list[Loss] = []

    @property
    def done(self) -> bool:
        return self._next >= self._stop and not self._pixels

    def report(self, loss: Loss) -> None:
        """Add `loss` to the first chunk that ends after its time."""
        self._losses.append(loss)

    def feed(self, number: int, time: float, picture: Picture | None) -> Iterator[Frames]:
        """Take a source frame, which may lack a picture, and yield the chunks that it completes."""
        if time >= (self._next - len(self._pixels)) / RATE:
            self._shown.append((number, time))
        if picture is None:
            return
        after = _Held(time, picture)
        before, self._last = self._last or after, after
        while self._next / RATE <= time:
            # Only now is it certain that no more source frames belong to the chunk.
            if len(self._pixels) == self._chunk or (self._pixels and self._next >= self._stop):
                yield self._cut()
            if self._next >= self._stop:
                return
            self._append(before, after)

    def finish(self, stop: int) -> Iterator[Frames]:
        """Let the last picture stand until working frame `stop`, and yield what is left."""
        while self._last is not None and self._next < min(stop, self._stop):
            if len(self._pixels) == self._chunk:
                yield self._cut()
            self._append(self._last, self._last)
        if self._pixels:
            yield self._cut()

    def _append(self, before: _Held, after: _Held) -> None:
        now, gap = self._next / RATE, after.time - before.time
        early = after.time - now
        if self._blend and _SLOW < gap <= PAUSE and early > 0:
            weight = early / gap
            pixels: list[list[Array]] = [
                [cv2.addWeighted(a, weight, b, 1 - weight, 0) for a, b in zip(*zone, strict=True)]
                for zone in zip(self._planes(before), self._planes(after), strict=True)
            ]
            nearest, time = before, now
        else:
            reach = gap / 2 if gap <= PAUSE else 0.5 / RATE
            nearest = after if early < reach - 1e-7 else before
            pixels, time = self._planes(nearest), nearest.time
        if self._colour and self._next % self._colour.cycle in self._colour.phases:
            for own, reducer in zip(self._coloured, self._reducers, strict=True):
                own[self._next] = reducer.colour(nearest.picture, self._colour.size)
        self._pixels.append(pixels)
        self._times.append(time)
        self._next += 1

    def _planes(self, held: _Held) -> list[list[Bytes]]:
        if held.planes is None:
            held.planes = [reducer(held.picture) for reducer in self._reducers]
        return held.planes

    def _cut(self) -> Frames:
        start, end = self._next - len(self._pixels), self._next / RATE
        count = bisect_left(self._shown, end, key=lambda frame: frame[1])
        times, shown = np.array(self._times), np.array(self._shown[:count], SOURCE_FRAME)
        losses = tuple(text for time, text in sorted(self._losses) if time < end)
        zones = []
        by_zone = zip(*self._pixels, strict=True)
        for reducer, own, colour in zip(self._reducers, by_zone, self._coloured, strict=True):
            pixels, detail, *_ = *map(np.array, zip(*own, strict=True)), None
            zones.append(
                Frames(
                    pixels,
                    start,
                    times,
                    shown,
                    reducer.geometry,
                    losses,
                    detail=detail,
                    colour=colour,
                )
            )
        self._coloured = [{} for _ in zones]
        self._pixels, self._times, self._shown = [], [], self._shown[count:]
        self._losses = [loss for loss in self._losses if loss.time >= end]
        return replace(zones[0], others=tuple(zones[1:])) if zones[1:] else zones[0]
