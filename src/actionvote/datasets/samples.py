"""Rows that sample a video at a steady rate, and the ranges that runs of them cover."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actionvote.datasets.check import END_SLACK
from actionvote.datasets.clocks import frame_time
from actionvote.datasets.columns import ZONE_NAMES, Row, Table
from actionvote.datasets.timing import read_time, units
from actionvote.errors import InputError
from actionvote.runtime.arrays import Floats, Ints
from actionvote.video.source import Video

LONGEST_STEP = 1.0
"""Seconds. Samples that lie further apart say little of what happens between them."""
ACTORS = ("track", "actor", "animal", "individual", *ZONE_NAMES, "modifier", "modifiers")
"""Columns that tell apart the bouts of one action that go on at once."""


def actor_of(row: Row, besides: Container[int] = ()) -> tuple[str, ...]:
    """Give a row's cells under `ACTORS`, but for the places `besides`."""
    names = enumerate(row.table.names)
    return tuple(
        row.cell(place) for place, name in names if name in ACTORS and place not in besides
    )


@dataclass(frozen=True)
class Samples:
    """One video's rows, in order of time. Each stands for the step that follows it."""

    path: Path
    video: Video
    rows: list[Row]
    moments: Floats
    step: float
    in_frames: bool
    """Whether `moments` and `step` are frames, and not seconds."""

    def runs(self, numbers: Ints) -> Iterator[tuple[list[int], float, float]]:
        """Split rising row numbers where a step is left out, and give each run's range."""
        gaps = np.flatnonzero(np.diff(self.moments[numbers]) > 1.5 * self.step) + 1
        for run in np.split(numbers, gaps) if len(numbers) else ():
            first, last = self.moments[run[[0, -1]]].tolist()
            following = np.searchsorted(self.moments, last, side="right")
            end = last + self.step
            if following < len(self.moments) and self.moments[following] < end + self.step / 2:
                end = float(self.moments[following])  # Times are rounded, and steps uneven.
            if (start := self._seconds(first)) < self.video.duration:
                yield run.tolist(), start, self._seconds(end)

    def _seconds(self, moment: float) -> float:
        if self.in_frames:
            return frame_time(self.video, min(round(moment), len(self.video.times)), "")
        return min(round(moment, 9), self.video.duration)


def by_video(table: Table, problems: list[str]) -> Iterator[Samples]:
    """Yield each video's samples. Without a frame or a time, each row is the next frame."""
    in_frames = " frame" in units(table, "time") or not units(table, "time")
    found: dict[Path, list[tuple[float, Row]]] = defaultdict(list)

    def add(row: Row) -> None:
        own = found[row.video()]
        if not units(table, "time"):
            moment: float | None = len(own)
        else:
            moment = row.number("time frame") if in_frames else read_time(row, "time")
        if moment is None or moment < 0 or (in_frames and moment % 1):
            raise row.error(f"has no {'whole frame number' if in_frames else 'time'} from 0 on")
        own.append((moment, row))

    known = len(problems)
    list(table.parse(add, problems))
    for path, own in found.items() if len(problems) == known else ():
        own.sort(key=lambda sample: sample[0])
        moments, rows = np.array([moment for moment, _ in own], float), [row for _, row in own]
        try:
            video = table.videos.open(path)
            moments = _within(video, moments, rows[-1], in_frames)
            step = _step(table, video, moments, in_frames)
        except InputError as error:
            problems.append(str(error) if error.source != str(path) else f"{table.path}: {error}")
        else:
            yield Samples(path, video, rows, moments, step, in_frames)


def _within(video: Video, moments: Floats, last: Row, in_frames: bool) -> Floats:
    """Refuse the samples of another video or another rate, and count frames from 0."""
    count = len(video.times)
    if not in_frames:
        if moments[-1] > video.container_duration + END_SLACK:
            length = f"{video.name}, which lasts {video.duration:g} s"
            raise last.error(f"{moments[-1]:g} s is outside {length}")
        return moments
    if not units(last.table, "time") and abs(len(moments) - count) > 1:
        cause = f"has {len(moments)} rows for the {count} frames of {video.name}"
        raise InputError(last.table.path, f"{cause}; give each row its 'frame'")
    frame_time(video, float(moments[-1]), last.origin)
    return moments - 1 if moments[0] >= 1 and moments[-1] == count else moments


def _step(table: Table, video: Video, moments: Floats, in_frames: bool) -> float:
    gaps = np.diff(np.unique(moments))
    if in_frames and (len(moments) == 1 or 2 * np.sum(gaps == 1) >= len(gaps) > 0):
        return 1.0
    if len(gaps) >= 3:
        step = float(np.median(gaps))
        steady = np.mean(np.abs(gaps - step) < step / 2) >= 0.75
        if steady and step <= LONGEST_STEP * (video.fps if in_frames else 1) + 1e-6:
            return step
    raise table.error(
        f"the rows of {video.name} are neither ranges nor steady samples at most "
        f"{LONGEST_STEP:g} s apart; give each bout a 'start' and an 'end'"
    )
