"""What moves in one area, summed up: its mass, box, centre and pace, and points drawn on it."""

import numpy as np

from actionvote.runtime.arrays import Floats, Records
from actionvote.runtime.kernels import kernel, subkernel

SAMPLES = 8
"""The most points that one area gives."""

MOMENTS = np.dtype(
    [
        ("stride", np.int64),
        ("mass", np.float64),  # the sum of the pixels' sampling weights
        ("area", np.float64),  # how many working pixels move
        ("unit", np.float64),  # the side of a pixel in which it was found: under 1 in detail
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

_GOLDEN = 0.6180339887498949


def summarise(weight: Floats, flow: Floats, pixel: Floats, stride: int) -> Records:
    """Return one `MOMENTS` record.

    `pixel` places the arrays in the working frame: left, top, and one pixel's width and height.
    """
    moments = np.zeros(1, MOMENTS)
    _summarise(weight, flow, pixel, stride, moments)
    return moments


@kernel
def _summarise(weight: Floats, flow: Floats, pixel: Floats, stride: int, out: Records) -> None:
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
            speed += w * np.sqrt(flow[y, x, 0] * flow[y, x, 0] + flow[y, x, 1] * flow[y, x, 1])
    if moving == 0:
        return
    mass = 0.0
    for y in range(rows):
        mass += by_row[y]
    moments = out[0]
    moments["stride"] = stride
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
            square += profile[i] * (i + 0.5) * (i + 0.5) / mass
        moments["centre"][axis] = origin + mean * size
        moments["variance"][axis] = max(square - mean * mean, 0.0) * size * size
        # Trimming a little of the mass drops stray pixels and faint shadows.
        moments["box"][axis] = origin + _reach(profile, 0.004 * mass)[0] * size
        moments["box"][2 + axis] = origin + (_reach(profile, 0.996 * mass)[0] + 1) * size

    # A golden-ratio sequence spreads the points by weight, with no random state to carry.
    samples = moments["samples"]
    for i in range(SAMPLES):
        y, rest = _reach(by_row, ((stride * SAMPLES + i + 0.5) * _GOLDEN) % 1 * mass)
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
