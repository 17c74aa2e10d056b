"""Reading a video, or any range of it, in bounded memory."""

from collections.abc import Generator
from contextlib import closing
from math import ceil, inf
from typing import Unpack

import numpy as np

from actionvote.errors import UsageError
from actionvote.runtime.arrays import Bytes
from actionvote.video.damage import Loss
from actionvote.video.decode import Effort, can_enter
from actionvote.video.frames import RATE, Frames
from actionvote.video.pictures import Painter, plan_reducers
from actionvote.video.reading import Reading
from actionvote.video.resample import Resampler
from actionvote.video.source import Video

PIECE = round(20 * RATE)
"""The fewest working frames in a piece."""

_FEWEST_LONG_PIECES = 400  # Longer pieces cost memory, and pay only on files of many hours.


def read_frames(
    video: Video,
    *,
    start: int = 0,
    stop: int | None = None,
    chunk: int = 16,
    threads: int = 1,
    **reading: Unpack[Reading],
) -> Generator[Frames, None, None]:
    """Yield the working frames ``[start, stop)``, exactly as a whole read gives them.

    Parameters
    ----------
    video : Video
    start, stop : int
        Working frames, of which there are `RATE` a second. `stop` may lie past the end.
    chunk : int
        Working frames in each `Frames` but the last.
    threads : int
        Threads for the decoder.
    size, region, zones, detail, blend, colour
        As in `Reading`.
    """
    if start < 0 or chunk < 1 or threads < 1:
        given = f"{start}, {chunk} and {threads}"
        raise UsageError(f"start must be at least 0, chunk and threads at least 1, not {given}")
    reducers = plan_reducers(video.layout, video.name, reading)
    stop = video.length if stop is None else min(stop, video.length)
    if start >= stop:
        return
    resampler = Resampler(reducers, reading, chunk=chunk, start=start, stop=stop)
    for loss in video.losses:
        if loss.time >= start / RATE:
            resampler.report(loss)

    times = video.times.data
    # The last frame before the range: several frames may share the time at which it starts.
    first = int(np.searchsorted(video.times, start / RATE))
    if first == len(times) or times[first] > start / RATE:
        first -= 1
    # A strong reduction averages block edges away, so the decoder need not.
    rough = all(
        g.region[3] - g.region[1] >= 4 * g.height for g in (each.geometry for each in reducers)
    )
    with closing(video.decode(first, Effort(threads, rough))) as frames:
        for number, picture, fault in frames:
            time = times[number]
            if fault:
                # Also before `start`: damage smears on until the next keyframe.
                resampler.report(Loss(time, f"frame {number} at {time:.2f} s {fault}"))
            yield from resampler.feed(number, time, picture)
            if resampler.done:
                return
    yield from resampler.finish(stop)


def pieces(video: Video, *, lead: int) -> list[tuple[int, int]]:
    """Tile `video` with ranges of working frames that can be read apart at little extra cost.

    Each lasts 20 s or more, and `lead` frames before each cut there is a keyframe. A video that
    can only be decoded from its start is one piece.
    """
    length, frame_index = video.length, video.frame_index
    if length < 2 * PIECE:
        return [(0, length)]
    if frame_index is None:
        candidates = list(range(PIECE, length, PIECE))
    else:
        assert video.path is not None
        numbers = frame_index.key_numbers
        keys = np.flatnonzero(numbers > 0)
        samples = keys[len(keys) // 3 :: len(keys) // 3 + 1].tolist()
        if not any(can_enter(video.path, video.name, frame_index, key) for key in samples):
            return [(0, length)]
        candidates = [ceil(time * RATE - 1e-9) + lead for time in video.times[numbers[keys]]]
    # Each piece opens the file again, which takes the longer the more frames its index lists.
    shortest = min(max(length // _FEWEST_LONG_PIECES, PIECE), 3 * PIECE)
    cuts = [0]
    for cut in candidates:
        if cuts[-1] + shortest <= cut <= length - PIECE:
            cuts.append(cut)
    return list(zip(cuts, [*cuts[1:], length], strict=True))


def read_pictures(
    video: Video,
    *,
    start: float = 0,
    end: float | None = None,
    max_side: int | None = None,
    threads: int = 1,
) -> Generator[tuple[int, float, Bytes], None, None]:
    """Yield ``(frame number, time, picture)`` for the source frames in ``[start, end)`` seconds.

    Pictures are upright ``(row, column, RGB)`` arrays with no side longer than `max_side`. A frame
    that cannot be decoded repeats the one before; `read_frames` reports such losses. The
    decoder has `threads` threads.
    """
    paint = Painter(video.layout, max_side)
    bounds = np.array([start, inf if end is None else end]) - 1e-9
    first, stop = np.searchsorted(video.times, bounds).tolist()
    if first >= stop:
        return
    last = None
    with closing(video.decode(first, Effort(threads))) as frames:
        for number, picture, _ in frames:
            last = last if picture is None else picture
            if number >= first and last is not None:
                yield number, float(video.times[number]), paint(last)
            if number + 1 >= stop:
                return
