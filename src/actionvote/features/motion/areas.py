"""Flow, histograms and sample points for one changed area of the picture.

Each area is resampled so that it is at most `ROWS` high. A small actor is then measured at full
resolution and a large one at less, for about the same cost and with the same level of detail.

A pixel counts in proportion to how surely it moves, so the scene behind the actor is left out.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from actionvote.features.motion.change import Change
from actionvote.features.motion.layout import BINS, DIRECTIONS
from actionvote.runtime.arrays import Bytes, Floats, Ints, Records
from actionvote.runtime.kernels import kernel, subkernel

ROWS = 80
CELL = 3
"""Histograms are summed over squares of this many resampled pixels."""
SAMPLES = 8
"""The most points that one area gives."""

MOMENTS = np.dtype(
    [
        ("step", np.int64),
        ("mass", np.float64),  # the sum of the pixels' sampling weights
        ("area", np.float64),  # how many working pixels move
        ("box", np.float64, 4),
        ("centre", np.float64, 2),
        ("variance", np.float64, 2),
        ("flow", np.float64, 2),  # the mean, in pixels a frame, without the camera's
        ("speed", np.float64),  # the mean of the flow's length
        # x, y and flow of points drawn by weight. Any first few are spread over the area.
        ("samples", np.float64, (SAMPLES, 4)),
    ]
)
"""What moves in an area, summed up in working pixels."""

_MOST_PIXELS = 6400
_MARGIN = 4  # resampled pixels of still scene round the area
_SMALLEST = 32  # resampled pixels: three pyramid levels of 8-pixel patches
_FASTEST = 16  # resampled pixels a step
_SLOWEST = 0.05  # pixels a frame
_FEWEST_PIXELS = 10
_GOLDEN = 0.6180339887498949


@dataclass(frozen=True)
class Area:
    """One moving part of one step."""

    step: int
    moments: Records
    """One `MOMENTS` record."""
    integral: Floats
    """``(rows + 1, columns + 1, BINS)``: the cells' histograms, summed from the top left."""
    placement: Floats
    """The grid's left and top, and a cell's width and height, in working pixels."""


def make_flow() -> cv2.DISOpticalFlow:
    """Return the flow estimator (Kroeger 2016). It keeps scratch space, so do not share it."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow.setFinestScale(0)
    flow.setCoarsestScale(2)
    flow.setGradientDescentIterations(6)
    return flow


def measure_area(
    change: Change, box: Ints, *, step: int, frames: float, estimator: cv2.DISOpticalFlow
) -> Area | None:
    """Measure what moves inside `box` over `frames` frames. Return None if nothing does."""
    height, width = change.before.shape
    x1, y1, x2, y2 = box.tolist()
    zoom = min(1.0, ROWS / (y2 - y1), (_MOST_PIXELS / ((x2 - x1) * (y2 - y1))) ** 0.5)
    left, right, columns = _window(x1, x2, width, zoom)
    top, bottom, rows = _window(y1, y2, height, zoom)
    before, after = (
        cv2.resize(frame[top:bottom, left:right], (columns, rows))
        for frame in (change.before, change.after)
    )
    flow = np.zeros((rows, columns, 2), np.float32)
    flow[:, :, 0] = _best_shift(before, after, change.threshold)
    estimator.calc(before, after, flow)
    pixel = np.array([left, top, (right - left) / columns, (bottom - top) / rows])
    moments = np.zeros(1, MOMENTS)
    changed, weight = _weigh(before, after, flow, box, pixel, frames, change.gain, change.threshold)
    _summarise(weight, flow, pixel, step, moments)
    if moments["area"][0] < _FEWEST_PIXELS:
        return None
    integral = _integrate(before, changed, flow, moments["flow"][0, 0], pixel[2] * pixel[3])
    return Area(step, moments, integral, pixel * (1, 1, CELL, CELL))


def _window(low: int, high: int, limit: int, zoom: float) -> tuple[int, int, int]:
    """Widen a span to what the flow needs. Return its ends and its resampled length."""
    length = max(_SMALLEST, 4 * round((high - low) * zoom / 4) + _MARGIN)
    span = min(round(length / zoom), limit)
    start = min(max((low + high - span) // 2, 0), limit - span)
    return start, start + span, length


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


@kernel
def _weigh(
    before: Bytes,
    after: Bytes,
    flow: Floats,
    box: Ints,
    pixel: Floats,
    frames: float,
    gain: float,
    threshold: float,
) -> tuple[Floats, Floats]:
    """Bring `flow` to working pixels a frame; return each pixel's change and sampling weight."""
    rows, columns = before.shape
    changed = np.zeros((rows, columns), np.float32)
    weight = np.zeros((rows, columns), np.float32)
    per_x, per_y = np.float32(pixel[2] / frames), np.float32(pixel[3] / frames)
    noise, bright = np.float32(threshold), np.float32(gain)
    # The window may be wider than the box, and then holds parts of other areas.
    first = max(int((box[0] - pixel[0]) / pixel[2]), 1)
    last = min(int((box[2] - pixel[0]) / pixel[2]), columns - 1)
    gaps = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            flow[y, x, 0] *= per_x
            flow[y, x, 1] *= per_y
            gaps[y, x] = np.float32(before[y, x]) - bright * np.float32(after[y, x])
    for y in range(1, rows - 1):
        if not box[1] <= pixel[1] + (y + 0.5) * pixel[3] < box[3]:
            continue
        for x in range(first, last):
            around = gaps[y, x - 1] + gaps[y, x + 1] + gaps[y - 1, x] + gaps[y + 1, x]
            gap = abs(gaps[y, x] * np.float32(1 / 3) + around * np.float32(1 / 6))
            excess = max(gap - noise, np.float32(0))
            speed = np.sqrt(flow[y, x, 0] ** 2 + flow[y, x, 1] ** 2)
            changed[y, x] = excess / (excess + np.float32(1.5) * noise)
            weight[y, x] = np.sqrt(excess * max(speed - np.float32(_SLOWEST), np.float32(0)))
    return changed, weight


@kernel
def _summarise(weight: Floats, flow: Floats, pixel: Floats, step: int, out: Records) -> None:
    rows, columns = weight.shape
    by_row, by_column = np.zeros(rows), np.zeros(columns)
    moving, flow_x, flow_y, speed = 0, 0.0, 0.0, 0.0
    for y in range(rows):
        for x in range(columns):
            w = weight[y, x]
            by_row[y] += w
            by_column[x] += w
            moving += w > 0
            flow_x += w * flow[y, x, 0]
            flow_y += w * flow[y, x, 1]
            speed += w * np.sqrt(flow[y, x, 0] ** 2 + flow[y, x, 1] ** 2)
    if moving == 0:
        return
    mass = 0.0
    for y in range(rows):
        mass += by_row[y]
    moments = out[0]
    moments["step"] = step
    moments["area"] = moving * pixel[2] * pixel[3]
    moments["mass"] = mass * pixel[2] * pixel[3]
    moments["flow"][0], moments["flow"][1] = flow_x / mass, flow_y / mass
    moments["speed"] = speed / mass
    for axis in range(2):
        profile = by_row if axis else by_column
        origin, size = pixel[axis], pixel[2 + axis]
        mean = square = 0.0
        for i in range(len(profile)):
            mean += profile[i] * (i + 0.5) / mass
            square += profile[i] * (i + 0.5) ** 2 / mass
        moments["centre"][axis] = origin + mean * size
        moments["variance"][axis] = max(square - mean**2, 0.0) * size**2
        # Trimming a little of the mass drops stray pixels and faint shadows.
        moments["box"][axis] = origin + _reach(profile, 0.004 * mass)[0] * size
        moments["box"][2 + axis] = origin + (_reach(profile, 0.996 * mass)[0] + 1) * size

    # A golden-ratio sequence spreads the points by weight, with no random state to carry.
    samples = moments["samples"]
    for i in range(SAMPLES):
        y, rest = _reach(by_row, ((step * SAMPLES + i + 0.5) * _GOLDEN) % 1 * mass)
        x = 0
        while x < columns - 1 and rest >= weight[y, x]:
            rest -= weight[y, x]
            x += 1
        samples[i, 0] = pixel[0] + (x + 0.5) * pixel[2]
        samples[i, 1] = pixel[1] + (y + 0.5) * pixel[3]
        samples[i, 2], samples[i, 3] = flow[y, x, 0], flow[y, x, 1]


@subkernel
def _reach(profile: Floats, amount: float) -> tuple[int, float]:
    """Where the running sum of `profile` passes `amount`, and what is left of it there."""
    i = 0
    while i < len(profile) - 1 and amount >= profile[i]:
        amount -= profile[i]
        i += 1
    return i, amount


@kernel
def _integrate(grey: Bytes, changed: Floats, flow: Floats, travel: float, scale: float) -> Floats:
    rows, columns = grey.shape
    shape = (rows + CELL - 1) // CELL + 1, (columns + CELL - 1) // CELL + 1, BINS
    integral = np.zeros(shape, np.float32)
    sideways, area = np.float32(travel), np.float32(scale)
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            left, right = changed[y, x - 1], changed[y, x + 1]
            up, down = changed[y - 1, x], changed[y + 1, x]
            cell = integral[y // CELL + 1, x // CELL + 1]
            u, v = flow[y, x, 0], flow[y, x, 1]
            speed = np.sqrt(u * u + v * v)
            sure = area * changed[y, x] * speed / (speed + np.float32(0.15))
            near = area * (np.float32(0.5) + changed[y, x])
            across = np.float32(grey[y, x + 1]) - np.float32(grey[y, x - 1])
            along = np.float32(grey[y + 1, x]) - np.float32(grey[y - 1, x])
            _add_direction(cell, 0, across, along, sure)
            _add_direction(cell, 1, u - sideways, v, sure)
            for part in range(2):
                across = flow[y, x + 1, part] - flow[y, x - 1, part]
                along = flow[y + 1, x, part] - flow[y - 1, x, part]
                _add_direction(cell, 2 + part, across, along, near)
            _add_direction(cell, 4, right - left, down - up, area)
    for y in range(1, shape[0]):
        running = np.zeros(BINS, np.float32)
        for x in range(1, shape[1]):
            for i in range(BINS):
                running[i] += integral[y, x, i]
                integral[y, x, i] = running[i] + integral[y - 1, x, i]
    return integral


@subkernel
def _add_direction(cell: Floats, channel: int, x: float, y: float, weight: float) -> None:
    """Split a vector between the axis and the diagonal on either side of it, with no angle."""
    wide, tall = abs(x), abs(y)
    left, up = np.int32(x < 0), np.int32(y < 0)
    axis = 4 * left if wide > tall else 2 + 4 * up
    diagonal = 1 + 2 * (left ^ up) + 4 * up
    cell[np.uint32(channel * DIRECTIONS + axis)] += weight * abs(wide - tall)
    cell[np.uint32(channel * DIRECTIONS + diagonal)] += (
        weight * np.float32(2**0.5) * min(wide, tall)
    )
