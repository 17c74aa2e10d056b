"""The streaming extractor of ``motion`` features.

For each stride of two frames, `change` removes the camera's motion and finds the areas that
changed; `areas` measures flow and histograms there; `pooling` and `sampling` place points on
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
from actionvote.features.motion.layout import MIRROR, STRIDE
from actionvote.features.motion.moments import MOMENTS
from actionvote.features.motion.sampling import sample_strides
from actionvote.features.points import Features
from actionvote.runtime.arrays import Bytes, Floats
from actionvote.video.frames import RATE, Frames


class _Picture(NamedTuple):
    pixels: Bytes
    time: float


@dataclass(frozen=True)
class _Stride:
    camera: Floats
    areas: list[Area]


_NOTHING = _Stride(np.zeros(2), [])


class MotionExtractor:
    """Finds and describes points on whatever moves. `Extractor` says how to feed it."""

    context = (BEHIND + 1) * STRIDE
    delay = (AHEAD + 1) * STRIDE
    mirror = MIRROR

    def __init__(self) -> None:
        self._estimator = FlowEstimator()
        self._strides: dict[int, _Stride] = {}
        self._recent: deque[_Picture] = deque(maxlen=STRIDE + 1)
        self._done = self._stop = -1

    def feed(self, frames: Frames) -> Features:
        if self._done < 0:
            self._done = frames.start
        self._stop = frames.stop
        for frame, picture, time in zip(count(frames.start), frames.pixels, frames.times.tolist()):
            self._recent.append(_Picture(picture.copy(), time))
            if frame % STRIDE == 0 and len(self._recent) > STRIDE:
                stride = frame // STRIDE - 1
                self._strides[stride] = self._measure(stride, *self._recent)
        return self._describe(((self._stop - 1) // STRIDE - AHEAD) * STRIDE)

    def flush(self) -> Features:
        return self._describe(self._stop)

    def _measure(self, stride: int, first: _Picture, middle: _Picture, last: _Picture) -> _Stride:
        # Slow sources repeat pictures, so take the pair that comes nearest to a true stride.
        pairs = (first, last), (first, middle), (middle, last)
        before, after = min(pairs, key=lambda pair: _mismatch(pair[1].time - pair[0].time))
        frames = (after.time - before.time) * RATE
        if frames <= 0:
            return _NOTHING
        change = find_change(before.pixels, after.pixels)
        areas = (
            measure_area(change, box, stride=stride, frames=frames, estimator=self._estimator)
            for box in change.areas()
        )
        camera = change.camera * (last.time - first.time) / (after.time - before.time)
        return _Stride(camera, [area for area in areas if area is not None])

    def _describe(self, stop: int) -> Features:
        """Describe the frames up to `stop`, and forget the strides that later ones do not need."""
        start, stop = self._done, max(stop, self._done)
        first, last = start // STRIDE, stop // STRIDE
        strides = [
            self._strides.get(stride, _NOTHING) for stride in range(first - BEHIND, last + AHEAD)
        ]
        self._done = stop
        self._strides = {
            stride: kept for stride, kept in self._strides.items() if stride >= last - BEHIND
        }

        areas = [area for stride in strides for area in stride.areas]
        moments = np.frombuffer(bytearray().join(area.moments.data for area in areas), MOMENTS)
        sampling = sample_strides(
            moments, np.array([stride.camera for stride in strides]), first, last
        )
        descriptors = np.hstack([describe_blocks(sampling.blocks, areas), sampling.places])
        return Features(sampling.points, descriptors, start, stop, sampling.blobs)


def _mismatch(seconds: float) -> float:
    """By what factor a gap between two pictures differs from a stride."""
    ratio = seconds * RATE / STRIDE
    return max(ratio, 1 / ratio) if ratio > 0 else np.inf
