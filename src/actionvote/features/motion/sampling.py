"""Points, their blocks and their places, from the areas of consecutive strides."""

from dataclasses import dataclass

import numpy as np

from actionvote.features.motion.blocks import BEHIND, BLOCK, SHAPES, SPAN
from actionvote.features.motion.layout import DEPTH, PLACE_VALUES, STRIDE
from actionvote.features.motion.moments import SAMPLES
from actionvote.features.motion.pooling import REACH, pool_actor
from actionvote.features.points import BLOB, POINT
from actionvote.runtime.arrays import Bytes, Floats, Records
from actionvote.runtime.kernels import kernel, subkernel

_FULL_AREA = 40  # moving pixels; a smaller area gets fewer points


@dataclass(frozen=True)
class Sampling:
    """One row of `points`, `blocks` and `places` to a point; one of `blobs` to an area."""

    points: Records
    blocks: Records
    places: Bytes
    blobs: Records


def sample_strides(moments: Records, camera: Floats, first: int, last: int) -> Sampling:
    """Choose the points of the strides ``[first, last)``.

    Parameters
    ----------
    moments
        The areas of those strides and of the `REACH` strides round them, in order.
    camera
        ``(strides, 2)``: the camera's motion in every stride that a block can cover, from
        ``first - BEHIND``.
    """
    most = len(moments) * SAMPLES
    points, blocks = np.zeros(most, POINT), np.zeros(most, BLOCK)
    places, blobs = np.zeros((most, PLACE_VALUES), np.uint8), np.zeros(len(moments), BLOB)
    count, found = _sample(moments, camera, first, last, points, blocks, places, blobs)
    return Sampling(points[:count], blocks[:count], places[:count], blobs[:found])


@kernel
def _sample(
    moments: Records,
    camera: Floats,
    first: int,
    last: int,
    points: Records,
    blocks: Records,
    places: Bytes,
    blobs: Records,
) -> tuple[int, int]:
    count = found = 0
    carried = np.zeros((SPAN, 2))  # how far the camera has moved the picture since this stride
    for number in range(len(moments)):
        area = moments[number]
        stride = area["stride"]
        if not first <= stride < last:
            continue
        for axis in range(2):
            for i in range(BEHIND, SPAN - 1):
                carried[i + 1, axis] = carried[i, axis] + camera[stride - first + i, axis]
            for i in range(BEHIND - 1, -1, -1):
                carried[i, axis] = carried[i + 1, axis] - camera[stride - first + i, axis]
        actor = pool_actor(moments, number, carried[BEHIND - REACH :])
        _fill_blob(blobs[found], area, actor, carried[BEHIND + 1])
        found += 1

        # Each actor needs enough points to be named alone, and a flicker beside it needs none.
        heaviest = 0.0
        for other in moments:
            if other["stride"] == stride:
                heaviest = max(heaviest, other["mass"])
        share = np.sqrt(area["mass"] / heaviest) * min(
            area["area"] / area["unit"] ** 2 / _FULL_AREA, 1.0
        )
        for i in range(int(SAMPLES * share + 0.2)):
            sample, shape = area["samples"][i], SHAPES[(i + stride) % len(SHAPES)]
            point, block = points[count], blocks[count]
            block["cell"], block["strides"] = shape[0] * actor["radius"], shape[1]
            back = DEPTH * block["strides"] // 2
            block["first"] = stride - back
            for age in range(DEPTH * block["strides"]):
                # Following the actor sideways only leaves its bounce to be seen in the cells.
                travel = (age - back) * STRIDE * actor["flow"][0]
                block["path"][age, 0] = sample[0] + carried[BEHIND + age - back, 0] + travel
                block["path"][age, 1] = sample[1] + carried[BEHIND + age - back, 1]
            point["frame"], point["track"] = stride * STRIDE + 1, -1
            point["x"], point["y"] = sample[0], sample[1]
            point["flow"][0], point["flow"][1] = sample[2], sample[3]
            point["sigma2"], point["tau2"] = block["cell"] ** 2, (STRIDE * block["strides"]) ** 2
            _fill_place(places[count], sample, actor)
            count += 1
    return count, found


@subkernel
def _fill_blob(blob: np.void, area: np.void, actor: np.void, camera: Floats) -> None:
    blob["frame"], blob["area"], blob["track"] = area["stride"] * STRIDE + 1, area["area"], -1
    for axis in range(2):
        # The change covers the actor in both frames; the frame between has it in the middle.
        low, high = area["box"][axis], area["box"][2 + axis]
        smear = min(abs(actor["flow"][axis]) * STRIDE / 2, (high - low) / 4)
        blob["box"][axis] = low + smear + camera[axis] / 2
        blob["box"][2 + axis] = high - smear + camera[axis] / 2
        blob["flow"][axis] = area["flow"][axis] + camera[axis] / STRIDE


@subkernel
def _fill_place(place: Bytes, sample: Floats, actor: np.void) -> None:
    """The factors weigh each value against the projected histograms, in byte steps."""
    radius = actor["radius"]
    across = 65 * (sample[0] - actor["centre"][0]) / radius
    heading = 36 * actor["flow"][0] / actor["speed"]
    values = (
        across,
        -across,
        heading,
        -heading,
        68 * (sample[1] - actor["centre"][1]) / radius,
        72 * actor["flow"][1] / actor["speed"],
        18 * np.log(np.hypot(sample[2], sample[3]) / radius * 20 + 0.1),
        18 * np.log(actor["speed"] / radius * 20 + 0.1),
        36 * np.log(actor["spread"][0] / actor["spread"][1]),
    )
    for i in range(PLACE_VALUES):
        place[i] = np.int32(min(max(values[i] + 128.5, 1.0), 255.0))
