"""Flow, histograms and sample points for one changed area of the picture.

Each area is resampled so that it is at most `ROWS` high. A small actor is then measured at full
resolution and a large one at less, for about the same cost and with the same level of detail.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from actionvote.features.motion.change import Change
from actionvote.features.motion.flow import SMALLEST, FlowEstimator
from actionvote.features.motion.histograms import CELL, integrate
from actionvote.features.motion.moments import summarise
from actionvote.features.motion.pairs import Pair
from actionvote.runtime.arrays import Bytes, Floats, Ints, Records
from actionvote.runtime.kernels import kernel
from actionvote.video.frames import Box

ROWS = 80

_MOST_PIXELS = 6400
_MARGIN = 12  # resampled pixels of still scene round the area
_AROUND = np.ones((3, 3), np.uint8)
_SLOWEST = 0.05  # pixels a frame
_FEWEST_PIXELS = 10
_FAINTEST = 0.35  # shimmering grass and coding noise change by about 0.2, and actors by 0.5 to 0.9


@dataclass(frozen=True)
class Area:
    """One moving part of one stride."""

    stride: int
    moments: Records
    """One `MOMENTS` record."""
    integral: Floats
    """``(rows + 1, columns + 1, BINS)``: the cells' histograms, summed from the top left."""
    placement: Floats
    """The grid's left and top, and a cell's width and height, in working pixels."""


def measure_area(
    change: Change, box: Ints, stride: int, pair: Pair, estimator: FlowEstimator
) -> Area | None:
    """Measure what moves inside `box`, of the `pair` or of its detail. None if nothing does."""
    height, width = change.before.shape
    x1, y1, x2, y2 = box.tolist()
    zoom = min(1.0, ROWS / (y2 - y1), (_MOST_PIXELS / ((x2 - x1) * (y2 - y1))) ** 0.5)
    left, right, columns = _window(x1, x2, width, zoom)
    top, bottom, rows = _window(y1, y2, height, zoom)
    before, after = (
        np.asarray(cv2.resize(frame[top:bottom, left:right], (columns, rows)), np.uint8)
        for frame in (change.before, change.after)
    )
    pixel = np.array([left, top, (right - left) / columns, (bottom - top) / rows])
    # The window may be wider than the box, and then holds parts of other areas.
    inside = (
        (x1 - left) / pixel[2],
        (y1 - top) / pixel[3],
        (x2 - left) / pixel[2],
        (y2 - top) / pixel[3],
    )
    changed, weight, strength = _weigh_change(before, after, inside, change.gain, change.threshold)
    if strength < _FAINTEST:
        return None
    flow = estimator(before, after, change.threshold)
    if pair.lag is not None:
        early, late = _moved(before, flow / pair.frames)
        sure, heavy, _ = _weigh_change(early, late, inside, 1.0, change.threshold)
        # What only the far picture has there did not move now.
        changed = np.minimum(sure, cv2.dilate(changed, _AROUND))
        weight = np.minimum(heavy, cv2.dilate(weight, _AROUND))
    _weigh_flow(weight, flow, pixel[2] / pair.frames, pixel[3] / pair.frames)
    moments = summarise(weight, flow, pixel, stride)
    if moments["area"][0] < _FEWEST_PIXELS:
        return None
    travel, unit = moments["flow"][0, 0], len(pair.before.pixels) / height
    integral = integrate(before, changed, flow, travel, pixel[2] * pixel[3])
    if pair.lag or unit != 1:  # Bring it to the stride's own time, and to working pixels.
        pixel[0] += travel * (pair.lag or 0)
        pixel *= unit
        integral *= unit**2
        moments = summarise(weight, flow * np.float32(unit), pixel, stride)
    moments["unit"] = unit
    return Area(stride, moments, integral, pixel * (1, 1, CELL, CELL))


def _moved(picture: Bytes, flow: Floats) -> list[Bytes]:
    """Draw what a slow source would have shown a frame earlier, and a frame later."""
    places, shifts = np.indices(picture.shape, np.float32)[::-1], flow.transpose(2, 0, 1)
    return [
        np.asarray(cv2.remap(picture, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))
        for x, y in (places + shifts, places - shifts)
    ]


def _window(low: int, high: int, limit: int, zoom: float) -> tuple[int, int, int]:
    """Widen a span to what the flow needs. Return its ends and its resampled length."""
    length = max(SMALLEST, 4 * round((high - low) * zoom / 4) + _MARGIN)
    span = min(round(length / zoom), limit)
    start = min(max((low + high - span) // 2, 0), limit - span)
    return start, start + span, length


@kernel
def _weigh_change(
    before: Bytes, after: Bytes, inside: Box, gain: float, threshold: float
) -> tuple[Floats, Floats, float]:
    """Return how surely each pixel changed, from 0 to 1, its weight, and the weighted mean."""
    rows, columns = before.shape
    gaps = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            gaps[y, x] = np.float32(before[y, x]) - np.float32(gain) * np.float32(after[y, x])
    changed = np.zeros((rows, columns), np.float32)
    weight = np.zeros((rows, columns), np.float32)
    noise, total, weighted = np.float32(threshold), 1e-9, 0.0
    for y in range(max(int(inside[1]), 1), min(int(inside[3]), rows - 1)):
        for x in range(max(int(inside[0]), 1), min(int(inside[2]), columns - 1)):
            around = gaps[y, x - 1] + gaps[y, x + 1] + gaps[y - 1, x] + gaps[y + 1, x]
            gap = abs(gaps[y, x] * np.float32(1 / 3) + around * np.float32(1 / 6))
            excess = max(gap - noise, np.float32(0))
            changed[y, x] = excess / (excess + np.float32(1.5) * noise)
            weight[y, x] = np.sqrt(excess)
            total += weight[y, x]
            weighted += weight[y, x] * changed[y, x]
    return changed, weight, weighted / total


@kernel
def _weigh_flow(weight: Floats, flow: Floats, per_x: float, per_y: float) -> None:
    """Bring `flow` to working pixels a frame, and keep weight only where there is flow."""
    for y in range(weight.shape[0]):
        for x in range(weight.shape[1]):
            flow[y, x, 0] *= np.float32(per_x)
            flow[y, x, 1] *= np.float32(per_y)
            speed = np.sqrt(flow[y, x, 0] * flow[y, x, 0] + flow[y, x, 1] * flow[y, x, 1])
            weight[y, x] *= np.sqrt(max(speed - np.float32(_SLOWEST), np.float32(0)))
