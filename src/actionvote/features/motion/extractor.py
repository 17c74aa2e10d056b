"""The streaming extractor of ``motion`` features.

For each step of two frames, `change` removes the camera's motion and finds the areas that
changed; `areas` measures flow and histograms there; `actors` and `sampling` place points on
whoever moves; and `blocks` sums the histograms round each point over about half a second.
"""

from dataclasses import dataclass

import numpy as np

from actionvote.features.motion.areas import MOMENTS, Area, make_flow, measure_area
from actionvote.features.motion.blocks import AHEAD, BEHIND, describe_blocks
from actionvote.features.motion.change import find_change
from actionvote.features.motion.layout import MIRROR, STEP
from actionvote.features.motion.sampling import sample_steps
from actionvote.features.points import Features
from actionvote.runtime.arrays import Bytes, Floats
from actionvote.video.frames import RATE, Frames

VERSION = 1
"""Raise it when the features change: caches and models are keyed on it."""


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
        self._estimator = make_flow()
        self._steps: dict[int, _Step] = {}
        self._previous: tuple[Bytes, float] | None = None
        self._done = self._stop = -1

    def feed(self, frames: Frames) -> Features:
        if self._done < 0:
            self._done = frames.start
        self._stop = frames.stop
        for frame in range(frames.start + frames.start % STEP, frames.stop, STEP):
            picture, time = frames.pixels[frame - frames.start], frames.times[frame - frames.start]
            if self._previous is not None:
                step = frame // STEP - 1
                self._steps[step] = self._measure(step, *self._previous, picture, time)
            self._previous = picture.copy(), time
        return self._describe(((self._stop - 1) // STEP - AHEAD) * STEP)

    def flush(self) -> Features:
        return self._describe(self._stop)

    def _measure(self, step: int, before: Bytes, then: float, after: Bytes, now: float) -> _Step:
        if now <= then:  # a slow source shows the same picture again
            return _NOTHING
        change = find_change(before, after)
        frames = float(now - then) * RATE
        areas = (
            measure_area(change, box, step=step, frames=frames, estimator=self._estimator)
            for box in change.areas()
        )
        return _Step(change.camera, [area for area in areas if area is not None])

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
