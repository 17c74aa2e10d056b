"""The streaming extractor of ``motion`` features.

For each step of two frames, `change` removes the camera's motion and finds the areas that
changed; `areas` measures flow and histograms there; `actors` and `sampling` place points on
whoever moves; and `blocks` sums the histograms round each point over about half a second.
"""

from collections import deque
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from actionvote.features.motion.areas import Area, measure_area
from actionvote.features.motion.blocks import AHEAD, BEHIND, describe_blocks
from actionvote.features.motion.change import find_change
from actionvote.features.motion.flow import FlowEstimator
from actionvote.features.motion.layout import MIRROR, STEP
from actionvote.features.motion.moments import MOMENTS
from actionvote.features.motion.sampling import sample_steps
from actionvote.features.points import Features
from actionvote.runtime.arrays import Bytes, Floats
from actionvote.video.frames import RATE, Frames

VERSION = 1
"""Raise it when the features change: caches and models are keyed on it."""


class _Picture(NamedTuple):
    pixels: Bytes
    time: float


@dataclass(frozen=True)
class _Step:
    camera: Floats
    areas: list[Area]


_NOTHING = _Step(np.zeros(2), [])


class MotionExtractor:
    """Finds and describes points on whatever moves. `Extractor` says how to feed it."""

    context = (BEHIND + 1) * STEP
    delay = (AHEAD + 1) * STEP
    mirror = MIRROR

    def __init__(self) -> None:
        self._estimator = FlowEstimator()
        self._steps: dict[int, _Step] = {}
        self._recent: deque[_Picture] = deque(maxlen=STEP + 1)
        self._done = self._stop = -1

    def feed(self, frames: Frames) -> Features:
        if self._done < 0:
            self._done = frames.start
        self._stop = frames.stop
        for frame, picture, time in zip(count(frames.start), frames.pixels, frames.times.tolist()):
            self._recent.append(_Picture(picture.copy(), time))
            if frame % STEP == 0 and len(self._recent) > STEP:
                step = frame // STEP - 1
                self._steps[step] = self._measure(step, *self._recent)
        return self._describe(((self._stop - 1) // STEP - AHEAD) * STEP)

    def flush(self) -> Features:
        return self._describe(self._stop)

    def _measure(self, step: int, first: _Picture, middle: _Picture, last: _Picture) -> _Step:
        # Slow sources repeat pictures, so take the pair that comes nearest to a true step.
        pairs = (first, last), (first, middle), (middle, last)
        before, after = min(pairs, key=lambda pair: _mismatch(pair[1].time - pair[0].time))
        frames = (after.time - before.time) * RATE
        if frames <= 0:
            return _NOTHING
        change = find_change(before.pixels, after.pixels)
        areas = (
            measure_area(change, box, step=step, frames=frames, estimator=self._estimator)
            for box in change.areas()
        )
        camera = change.camera * (last.time - first.time) / (after.time - before.time)
        return _Step(camera, [area for area in areas if area is not None])

    def _describe(self, stop: int) -> Features:
        """Describe the frames up to `stop`, and forget the steps that later ones do not need."""
        start, stop = self._done, max(stop, self._done)
        first, last = start // STEP, stop // STEP
        steps = [self._steps.get(step, _NOTHING) for step in range(first - BEHIND, last + AHEAD)]
        self._done = stop
        self._steps = {step: kept for step, kept in self._steps.items() if step >= last - BEHIND}

        areas = [area for step in steps for area in step.areas]
        moments = np.frombuffer(bytearray().join(area.moments.data for area in areas), MOMENTS)
        sampling = sample_steps(moments, np.array([step.camera for step in steps]), first, last)
        descriptors = np.hstack([describe_blocks(sampling.blocks, areas), sampling.places])
        return Features(sampling.points, descriptors, start, stop, sampling.blobs)


def _mismatch(seconds: float) -> float:
    """By what factor a gap between two pictures differs from a step."""
    ratio = seconds * RATE / STEP
    return max(ratio, 1 / ratio) if ratio > 0 else np.inf
