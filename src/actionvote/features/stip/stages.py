"""The stages between frames and described points, moved on together by one clock.

::

    frames -> Pyramid -> Gradients -> HarrisDetector -> points
                 |           `-> HOG
                 `-> FlowBins -> HOF
    frames -> IntegralVideo -> HOG3D

The clock counts the frames that were fed. Each stage keeps a fixed distance behind it, in a ring
just long enough for the stages that follow. At the end the clock runs on without frames.
"""

from itertools import groupby
from typing import Literal

import numpy as np

from actionvote.features.points import POINT, Features
from actionvote.features.settings import Hog3dPreset
from actionvote.features.stip.flow import FlowBins
from actionvote.features.stip.gradients import Gradients
from actionvote.features.stip.harris import HarrisDetector
from actionvote.features.stip.histograms import (
    HOF_MIRROR,
    HOG_MIRROR,
    describe_flow,
    describe_gradients,
)
from actionvote.features.stip.hog3d import LAYOUTS, IntegralVideo
from actionvote.features.stip.response import BORDER
from actionvote.features.stip.scales import DELAY, SCALES, STEP, Pyramid, Scale
from actionvote.runtime.arrays import Bytes, Floats, Ints, Records

Descriptor = Literal["hog", "hof", "hoghof", "hog3d"]


def mirror_of(descriptor: Descriptor, hog3d: Hog3dPreset) -> Ints:
    """Find the permutation of a descriptor that mirrors its video left to right."""
    if descriptor == "hog3d":
        return LAYOUTS[hog3d].mirror()
    both = np.concatenate([HOG_MIRROR, len(HOG_MIRROR) + HOF_MIRROR])
    return {"hog": HOG_MIRROR, "hof": HOF_MIRROR, "hoghof": both}[descriptor]


class Stages:
    """Finds and describes the points of a run of frames.

    Without a `descriptor` it only finds them. With `given` points, which must be in order of frame
    and inside the video, it describes those instead. Results are ordered by frame, then scale.
    """

    def __init__(
        self,
        shape: tuple[int, int],
        descriptor: Descriptor | None,
        *,
        hog3d: Hog3dPreset = "kth",
        given: Records | None = None,
    ) -> None:
        self._shape, self._given = shape, given
        self._origin = self._clock = 0
        self._length = len(mirror_of(descriptor, hog3d)) if descriptor else 0
        self._hog = descriptor in ("hog", "hoghof")
        if given is None:
            self._scales = [scale for scale in SCALES if min(shape) >> scale.level > 2 * BORDER]
        else:
            self._scales = [scale for scale in SCALES if scale.holds(given).any()]
        detected = self._scales if given is None else []

        self._pyramid = Pyramid(*shape)
        self._shapes = [level.shape[1:] for level in self._pyramid.levels]
        pairs = groupby(self._scales if self._hog else detected, lambda scale: scale.sigma2)
        self._gradients = [Gradients(self._pyramid, list(pair)) for _, pair in pairs]
        self._rings = {scale: ring for g in self._gradients for scale, ring in g.rings.items()}
        self._detectors = {
            scale: HarrisDetector(scale, self._rings[scale], self._shapes[scale.level])
            for scale in detected
        }
        self._flow = FlowBins(self._pyramid) if descriptor in ("hof", "hoghof") else None
        self._integral = IntegralVideo(shape, LAYOUTS[hog3d]) if descriptor == "hog3d" else None

    def restart(self, origin: int) -> None:
        """Begin a new run, whose first frame is number `origin`, in the same memory."""
        self._origin, self._clock, self._pyramid.stop = origin, 0, 0

    def feed(self, pixels: Bytes) -> Features:
        """Take any number of frames, and return the snippet that they complete."""
        parts = [pixels[start : start + STEP] for start in range(0, max(len(pixels), 1), STEP)]
        return Features.join([self._tick(part, len(part)) for part in parts])

    def flush(self) -> Features:
        """Return the rest."""
        nothing = np.zeros((0, *self._shape), np.uint8)
        return Features.join([self._tick(nothing, STEP) for _ in range(DELAY // STEP)])

    def _tick(self, pixels: Bytes, frames: int) -> Features:
        before, self._clock = self._clock, self._clock + frames
        self._pyramid.push(pixels)
        for gradients in self._gradients:
            gradients.advance(before, self._clock)
        if self._flow:
            self._flow.advance()
        if self._integral:
            self._integral.push(pixels, self._pyramid.start)

        found = {scale: self._find(scale, before) for scale in self._scales}
        count = sum(map(len, found.values()))
        points, descriptors = np.zeros(count, POINT), np.empty((count, self._length), np.float32)
        rows = slice(0, 0)
        for scale, places in found.items():
            if len(places):
                rows = slice(rows.stop, rows.stop + len(places))
                part = points[rows]
                part["frame"], part["y"], part["x"] = places.T
                part["sigma2"], part["tau2"] = scale.sigma2, scale.tau2
                self._describe(scale, places, descriptors[rows])
        points["frame"] += self._origin
        order = np.argsort(points["frame"], kind="stable")
        start, stop = (self._origin + max(time - DELAY, 0) for time in (before, self._clock))
        return Features(points[order], descriptors[order], start, stop)

    def _find(self, scale: Scale, before: int) -> Ints:
        """List the ``(frame, row, column)`` that are due, in pixels of the full picture."""
        if self._given is None:
            return self._detectors[scale].advance(before, self._clock, self._pyramid.stop - 1)
        frames = before - DELAY, self._clock - DELAY
        due = self._given[slice(*np.searchsorted(self._given["frame"], frames))]
        due = due[scale.holds(due)]
        return np.column_stack([due["frame"], due["y"], due["x"]]).astype(np.int64)

    def _describe(self, scale: Scale, places: Ints, out: Floats) -> None:
        where = self._shapes[scale.level], scale, places, self._pyramid.stop - 1
        if self._hog:
            out[:, : len(HOG_MIRROR)] = describe_gradients(self._rings[scale], *where)
        if self._flow:
            out[:, -len(HOF_MIRROR) :] = describe_flow(self._flow.levels[scale.level], *where)
        if self._integral:
            out[:] = self._integral.describe(scale, places, self._pyramid.stop)
