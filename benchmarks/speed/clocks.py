"""Timing calls and commands, and the yardsticks that they are held against."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import av
import cv2

from actionvote.runtime.threads import single_threaded_libraries
from actionvote.video.reader import read_pictures
from actionvote.video.source import open_video

PROGRAM = sys.executable, "-m", "actionvote"
ALONE = "--jobs", "1", "--no-cache"
"""The options for one thread and no feature cache."""


class Times(NamedTuple):
    """Seconds. `cpu` counts all threads and child processes."""

    cpu: float
    wall: float


def timed(work: Callable[[], object], repeats: int = 1) -> Times:
    """Do the work `repeats` times, and keep the best time on each clock."""
    spent = []
    for _ in range(repeats):
        before = _now()
        work()
        spent.append([now - then for now, then in zip(_now(), before, strict=True)])
    return Times(*map(min, zip(*spent, strict=True)))


def run(*arguments: object, environment: Mapping[str, str] | None = None) -> str:
    """Run ``actionvote`` as a user would, and return its messages. It has to succeed."""
    done = subprocess.run(
        [*PROGRAM, *map(str, arguments)],
        env={**os.environ, **(environment or {})},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"actionvote {arguments[0]} failed: {done.stderr}")
    return done.stderr


def yardstick(videos: Sequence[Path], size: tuple[int, int] = (160, 120)) -> float:
    """Return F: one thread's seconds for Farneback flow between the videos' consecutive frames.

    Frames are first made grey and resized to `size`, a width and a height. That is not counted.
    """
    seconds = 0.0
    with single_threaded_libraries():
        for video in videos:
            frames = [
                cv2.resize(
                    cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA
                )
                for _, _, rgb in read_pictures(open_video(video))
            ]
            start = time.process_time()
            for before, after in pairwise(frames):
                cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 3, 15, 3, 5, 1.2, 0)
            seconds += time.process_time() - start
    return seconds


def decode(videos: Sequence[Path]) -> None:
    """Decode every frame with one thread, and do nothing with it: not even convert its colours."""
    for video in videos:
        with av.open(video) as container:
            container.streams.video[0].codec_context.thread_count = 1
            for _ in container.decode(video=0):
                pass


def _now() -> Times:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Times(time.process_time() + children.ru_utime + children.ru_stime, time.perf_counter())
