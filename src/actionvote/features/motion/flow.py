"""Optical flow inside one changed area: OpenCV's DIS (Kroeger 2016), given a first guess."""

import cv2
import numpy as np

from actionvote.runtime.arrays import Bytes, Floats
from actionvote.runtime.kernels import kernel

SMALLEST = 32
"""The shortest side that holds three pyramid levels of 8-pixel patches."""

_FASTEST = 16  # pixels a stride


class FlowEstimator:
    """Keeps scratch space, so each thread needs its own."""

    def __init__(self) -> None:
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._search.setFinestScale(0)
        self._search.setCoarsestScale(2)
        self._search.setGradientDescentIterations(8)

    def __call__(self, before: Bytes, after: Bytes, threshold: float) -> Floats:
        """Return ``(row, column, 2)`` shifts in pixels. Changes under `threshold` are noise."""
        flow = np.zeros((*before.shape, 2), np.float32)
        flow[:, :, 0] = _best_shift(before, after, threshold)
        self._search.calc(before, after, flow)
        return flow


@kernel
def _best_shift(before: Bytes, after: Bytes, threshold: float) -> int:
    """The sideways shift that best explains the changed pixels.

    A runner is too thin to be seen at the top of the flow's pyramid, and too fast to be caught
    at the bottom without this first guess.
    """
    costs = np.zeros(2 * _FASTEST + 1, np.int32)
    padded = np.empty(before.shape[1] + 2 * _FASTEST, np.int32)
    for y in range(0, before.shape[0], 2):
        for x in range(len(padded)):
            padded[x] = after[y, min(max(x - _FASTEST, 0), before.shape[1] - 1)]
        for x in range(before.shape[1]):
            grey, candidates = np.int32(before[y, x]), padded[x:]
            if abs(grey - candidates[_FASTEST]) > 2 * threshold:
                for i in range(len(costs)):
                    costs[i] += abs(grey - candidates[i])
    best = _FASTEST
    for i in range(len(costs)):
        if costs[i] < costs[best]:
            best = i
    return best - _FASTEST
