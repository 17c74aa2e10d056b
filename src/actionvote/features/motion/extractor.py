"""The streaming extractor of ``motion`` features.

For each stride of two frames, `pairs` picks two pictures; `change` removes the camera's motion and
finds the areas that changed, and `detail` the small ones; `areas` measures flow and histograms
there; `pooling` and `sampling` place points on whoever moves; and `blocks` sums the histograms
round each point over about half a second.
"""

from dataclasses import dataclass

import numpy as np

from actionvote.features.motion.areas import Area, measure_area
from actionvote.features.motion.blocks import AHEAD, BEHIND, describe_blocks
from actionvote.features.motion.change import find_change
from actionvote.features.motion.detail import choose_areas
from actionvote.features.motion.flow import FlowEstimator
from actionvote.features.motion.layout import MIRROR, STRIDE
from actionvote.features.motion.moments import MOMENTS
from actionvote.features.motion.pairs import MEMORY, Pair, RecentPictures
from actionvote.features.motion.sampling import sample_strides
from actionvote.features.points import Features
from actionvote.runtime.arrays import Floats
from actionvote.video.frames import Frames


@dataclass(frozen=True)
class _Stride:
    camera: Floats
    areas: list[Area]


_NOTHING = _Stride(np.zeros(2), [])


class MotionExtractor:
    """Finds and describes points on whatever moves. `Extractor` says how to feed it."""

    context = (BEHIND + 1) * STRIDE + MEMORY
    delay = (AHEAD + 1) * STRIDE
    mirror = MIRROR

    def __init__(self) -> None:
        self._estimator = FlowEstimator()
        self._strides: dict[int, _Stride] = {}
        self._recent = RecentPictures()
        self._done = self._stop = -1

    def feed(self, frames: Frames) -> Features:
        if self._done < 0:
            self._done = frames.start
        self._stop = frames.stop
        for row, time in enumerate(frames.times.tolist()):
            detail = None if frames.detail is None else frames.detail[row]
            self._recent.add(frames.pixels[row], detail, time)
            if (frame := frames.start + row) % STRIDE == 0 and (
                pair := self._recent.pair(frame - 1)
            ):
                self._strides[frame // STRIDE - 1] = self._measure(frame // STRIDE - 1, pair)
        return self._describe(((self._stop - 1) // STRIDE - AHEAD) * STRIDE)

    def flush(self) -> Features:
        return self._describe(self._stop)

    def _measure(self, stride: int, pair: Pair) -> _Stride:
        change = find_change(pair.before.pixels, pair.after.pixels)
        areas = (
            measure_area(own, box, stride, pair, self._estimator)
            for own, box in choose_areas(change, pair)
        )
        camera = change.camera * STRIDE / pair.frames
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
