"""Giving frames that were stamped on arrival, several at a time, their times back.

A *burst* is a run of frames closer together than the camera took them, beside a gap that has room
for them. Frames in no burst keep their times, unless a burst needs their place.
"""

from collections import deque
from math import inf
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from actionvote.runtime.arrays import Floats, Ints, Mask

Held = TypeVar("Held")

LARGEST = 300
"""The most frames in a burst."""

_CROWDED = 1 / 80  # seconds between two frames of a burst, at most
_TOO_FAST = 1 / 280  # Above this step, a burst may be a slow-motion camera's true timing.
_BRIEF = 0.3  # seconds that a burst takes to arrive, at most
_SLOWEST = 1.0  # seconds between a camera's frames, at most
_STALL = 2.5  # times the step before
_SLACK = 0.96  # Frames that make way go this much faster, so that no shift lasts.


class _Fit(NamedTuple):
    """Runs of crowded frames, on the view that each was taken in the gap before its stamp."""

    periods: Floats
    """The camera's seconds a frame around each run."""
    bursts: Mask
    misfit: float
    """Seconds, on average, by which a burst's gap is not the time that its frames need."""


def spread_bursts(times: Floats) -> Floats:
    """Space out the bursts in rising `times`. Without any, return that very array.

    A recorder stamps a burst with the time of its last frame, or of its first: the gaps tell which.
    So a result may begin before ``times[0]``.

    >>> spread_bursts(np.repeat([0, 0.4, 3, 3.4], 4)).round(2).tolist()[2:10]
    [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 3.0, 3.1]
    """
    leads = np.diff(times, prepend=-inf) >= _CROWDED
    if leads.all() or not leads[1:].any():
        return times
    firsts = np.flatnonzero(leads)
    sizes, stamps = np.diff(firsts, append=len(times)), times[firsts]
    lasting = times[firsts + sizes - 1] - stamps
    before = _fit(stamps, sizes, lasting)
    after = _fit(-stamps[::-1], sizes[::-1], lasting[::-1])
    if min(before.misfit, after.misfit) == inf:
        return times
    late = before.misfit < after.misfit - 1e-3
    periods, bursts = before[:2] if late else (after.periods[::-1], after.bursts[::-1])
    # A run that is no burst falls apart into single frames.
    firsts = np.flatnonzero(leads | ~bursts.repeat(sizes))
    periods = periods.repeat(sizes)[firsts]
    sizes, stamps = np.diff(firsts, append=len(times)), times[firsts]
    if late:
        return _place_before(stamps, sizes, periods)
    return -_place_before(-stamps[::-1], sizes[::-1], periods[::-1])[::-1]


def _fit(stamps: Floats, sizes: Ints, lasting: Floats) -> _Fit:
    periods = _find_periods(stamps, sizes)
    needs = sizes * periods
    gaps = np.diff(stamps, prepend=stamps[0] - needs[0])
    steps = lasting / np.maximum(sizes - 1, 1)
    # A delay can fall on a neighbour: a straggler may come first, and a late burst shortens a gap.
    room = sliding_window_view(np.pad(gaps, (2, 1)), 4).max(axis=1) - periods
    bursts = (sizes > 1) & (sizes <= LARGEST) & (lasting <= _BRIEF) & (periods <= _SLOWEST)
    bursts &= (steps < periods / 3) & (room >= (needs - periods) / 2)
    # A true variable rate has crowded frames too, but its pauses do not grow with their number.
    # The more runs there are, the less closely each need fit to rule out chance.
    fitting = np.abs(gaps / needs - 1)[bursts] < (0.5 if bursts.sum() > 9 else 0.2)
    if not (len(fitting) > 2 and fitting.mean() >= 0.75):
        bursts &= steps < _TOO_FAST
        if sizes[bursts].sum() < sizes.sum() / 4:
            bursts &= sizes > 3
    misfit = float(np.abs(gaps - needs)[bursts].mean()) if bursts.any() else inf
    return _Fit(periods, bursts, misfit)


def _find_periods(stamps: Floats, sizes: Ints) -> Floats:
    """Means over a few runs even out delays. Their running median passes over real gaps."""
    span, counts = min(max(len(stamps) // 8, 1), 8), np.cumsum(sizes)
    means = (stamps[span:] - stamps[:-span]) / (counts[span:] - counts[:-span])
    windows = sliding_window_view(means, min(8 * span + 1, len(means)))[::span]
    middles = span * np.arange(len(windows)) + (windows.shape[1] + span) / 2
    periods: Floats = np.interp(np.arange(len(stamps)), middles, np.median(windows, axis=1))
    return periods


def _place_before(stamps: Floats, sizes: Ints, periods: Floats) -> Floats:
    """The time of every frame, if each run ends at its stamp or as little before as it can."""
    needs = sizes * periods
    gaps = np.diff(stamps, prepend=-inf)
    least = np.where(sizes > 1, _SLACK * needs, np.minimum(gaps, _SLACK * needs))
    spare = stamps - np.cumsum(least)
    ends = stamps - (spare - np.minimum.accumulate(spare[::-1])[::-1])
    gaps = np.diff(ends, prepend=-inf)
    # A burst fills its gap, unless so much is left over that frames are really missing.
    steps = np.where(gaps - needs < np.minimum(needs / 2, _BRIEF), gaps / sizes, periods)
    following = np.cumsum(sizes).repeat(sizes) - 1 - np.arange(sizes.sum())
    times: Floats = ends.repeat(sizes) - following * steps.repeat(sizes)
    return times


class Spreader(Generic[Held]):
    """Spaces out the bursts of a live source, each when the frame after it has come.

    The first frame after a stall waits likewise, as it may open a burst. All others pass at once.
    What has passed cannot be moved, so a burst runs on from there, and later frames make way.
    """

    def __init__(self) -> None:
        self.time = -inf
        """That of the last frame let through."""
        self._stamps: deque[float] = deque(maxlen=4 * LARGEST)
        self._leader: list[Held] = []  # the first frame of a run, if it waits
        self._held: list[Held] = []  # the rest of the run
        self._began = -inf  # the stamp at which a run began that may yet be a burst
        self._step = inf  # before the last frame, unless that was crowded
        self._period = 0.0  # of the last burst

    def feed(self, stamp: float, frame: Held) -> list[tuple[float, Held]]:
        """Take a frame, and return those whose times are now known, with these."""
        step = stamp - self._stamps[-1] if self._stamps else inf
        crowded, stalled = step < _CROWDED, step > _STALL * self._step
        self._step = inf if crowded else step
        if crowded and stamp - self._began <= _BRIEF and len(self._held) < LARGEST:
            self._stamps.append(stamp)
            self._held.append(frame)
            return []
        ready = self._release(stamp)
        self._stamps.append(stamp)
        self._began = -inf if crowded else stamp
        if stalled:
            self._leader = [frame]
            return ready
        return [*ready, (self._advance(stamp, step), frame)]

    def flush(self) -> list[tuple[float, Held]]:
        """Return the frames that were waiting for a next one."""
        self._began, self._step = -inf, inf
        return self._release()

    def _advance(self, earliest: float, step: float) -> float:
        self.time = max(earliest, round(self.time + min(step, _SLACK * self._period), 9))
        return self.time

    def _release(self, *following: float) -> list[tuple[float, Held]]:
        leader, held, self._leader, self._held = self._leader, self._held, [], []
        if not held:
            return [(self._advance(self._stamps[-1], inf), frame) for frame in leader]
        run = slice(len(self._stamps) - len(held) - 1, len(self._stamps))
        stamps = np.array([*self._stamps, *following])
        spread, stamps = spread_bursts(stamps)[run].round(9), stamps[run]
        if is_burst := np.ptp(spread) > np.ptp(stamps) + 1e-6:
            self._period = float(np.ptp(spread)) / len(held)
        ready = [(self._advance(float(min(spread[0], stamps[0])), inf), frame) for frame in leader]
        late = self.time - stamps[0]
        if is_burst:
            step = self._period * (_SLACK if late > 1e-6 else 1)
            times = np.round(self.time + step * np.arange(1, len(stamps)), 9)
        else:
            times = stamps[1:] + late
        self.time = float(times[-1])
        return [*ready, *zip(times.tolist(), held, strict=True)]
