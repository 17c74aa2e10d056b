"""The streaming extractor of ``motion`` features."""

from dataclasses import dataclass

import numpy as np

from actionvote.features.motion import blocks
from actionvote.features.motion.actors import REACH, STEP, pool_actors
from actionvote.features.motion.areas import BINS, MOMENTS, SAMPLES, Area, make_flow, measure_area
from actionvote.features.motion.blocks import BLOCK, DEPTH, HISTOGRAM_VALUES, SHAPES, SIDE, SPAN
from actionvote.features.motion.change import find_change
from actionvote.features.points import BLOB, POINT, Features
from actionvote.runtime.arrays import Bytes, Floats, Records
from actionvote.runtime.kernels import kernel
from actionvote.video.frames import RATE, Frames

VERSION = 1

PLACE_VALUES = 14
VALUES = HISTOGRAM_VALUES + PLACE_VALUES
_BEHIND = SPAN // 2
_AHEAD = SPAN - _BEHIND - 1


@dataclass(frozen=True)
class _Step:
    camera: Floats
    areas: list[Area]


_NOTHING = _Step(np.zeros(2), [])


class MotionExtractor:
    """Finds and describes points on whatever moves. See `Extractor` for how to feed it."""

    context = (_BEHIND + 1) * STEP
    delay = (_AHEAD + 1) * STEP
    mirror = np.concatenate(
        [blocks.histogram_mirror(), HISTOGRAM_VALUES + np.r_[1, 0, 3, 2, 4:PLACE_VALUES]]
    )

    def __init__(self) -> None:
        self._estimator = make_flow()
        self._steps: dict[int, _Step] = {}
        self._previous: tuple[Bytes, float] | None = None
        self._done: int | None = None
        self._stop = 0

    def feed(self, frames: Frames) -> Features:
        if self._done is None:
            self._done = frames.start
        self._stop = frames.stop
        for frame in range(frames.start + frames.start % STEP, frames.stop, STEP):
            picture, time = frames.pixels[frame - frames.start], frames.times[frame - frames.start]
            if self._previous is not None:
                step = frame // STEP - 1
                self._steps[step] = self._measure(step, *self._previous, picture, time)
            self._previous = picture.copy(), time
        return self._describe(((self._stop - 1) // STEP - _AHEAD) * STEP)

    def flush(self) -> Features:
        return self._describe(self._stop)

    def _measure(self, step: int, before: Bytes, then: float, after: Bytes, now: float) -> _Step:
        if now <= then:
            return _NOTHING
        change = find_change(before, after)
        frames = (now - then) * RATE
        areas = (
            measure_area(change, box, step=step, frames=frames, estimator=self._estimator)
            for box in change.areas()
        )
        return _Step(change.camera, [area for area in areas if area is not None])

    def _describe(self, stop: int) -> Features:
        assert self._done is not None
        start, stop = self._done, max(stop, self._done)
        self._done = stop
        first, last = start // STEP, stop // STEP
        window = range(first - _BEHIND, last + _AHEAD + 1)
        steps = [self._steps.get(step, _NOTHING) for step in window]
        for old in [step for step in self._steps if step < last - _BEHIND]:
            del self._steps[old]
        areas = [area for step in steps for area in step.areas]
        moments = np.frombuffer(b"".join(area.moments.tobytes() for area in areas), MOMENTS).copy()
        samples = np.array([area.samples for area in areas]).reshape(-1, SAMPLES, 4)
        camera = np.array([step.camera for step in steps])
        points, layout, place, blobs = _place_points(moments, samples, camera, first, last)
        sums = np.zeros((len(points), DEPTH, SIDE, SIDE, BINS), np.float32)
        for area, step in zip(areas, moments["step"].tolist(), strict=True):
            blocks.add_area(sums, layout, step, area.integral, area.placement)
        descriptors = np.empty((len(points), VALUES), np.uint8)
        blocks.normalise(sums.reshape(len(points), DEPTH * SIDE * SIDE, BINS), descriptors)
        descriptors[:, HISTOGRAM_VALUES:] = np.clip(np.rint(128 + 32 * place), 0, 255)
        return Features(points, descriptors, start, stop, blobs)


@kernel
def _place_points(
    moments: Records, samples: Floats, camera: Floats, first: int, last: int
) -> tuple[Records, Records, Floats, Records]:
    points = np.zeros(len(moments) * SAMPLES, POINT)
    layout = np.zeros(len(points), BLOCK)
    place = np.zeros((len(points), PLACE_VALUES))
    blobs = np.zeros(len(moments), BLOB)
    count = found = 0
    carried = np.zeros((SPAN, 2))
    for step in range(first, last):
        low = own = end = high = 0
        for part in moments:
            low += part["step"] < step - REACH
            own += part["step"] < step
            end += part["step"] <= step
            high += part["step"] <= step + REACH
        for axis in range(2):
            for i in range(_BEHIND + 1, SPAN):
                carried[i, axis] = carried[i - 1, axis] + camera[step - first + i - 1, axis]
            for i in range(_BEHIND - 1, -1, -1):
                carried[i, axis] = carried[i + 1, axis] - camera[step - first + i, axis]
        actors = pool_actors(moments[low:high], carried[_BEHIND - REACH :], step)
        heaviest = 0.0
        for part in moments[own:end]:
            heaviest = max(heaviest, part["mass"])
        for number in range(own, end):
            part, actor, blob = moments[number], actors[number - own], blobs[found]
            found += 1
            blob["frame"], blob["area"], blob["track"] = step * STEP + 1, part["area"], -1
            for axis in range(2):
                low_edge, high_edge = part["box"][axis], part["box"][2 + axis]
                blur = min(abs(actor["flow"][axis]), (high_edge - low_edge) / 4)
                blob["box"][axis], blob["box"][2 + axis] = low_edge + blur, high_edge - blur
                blob["flow"][axis] = part["flow"][axis] + carried[_BEHIND + 1, axis] / STEP
            radius = np.hypot(actor["spread"][0], actor["spread"][1])
            share = np.sqrt(part["mass"] / heaviest) * min(part["area"] / 40, 1.0)
            for i in range(int(SAMPLES * share + 0.2)):
                x, y, u, v = samples[number, i]
                kind = (i + step) % len(SHAPES)
                point, block = points[count], layout[count]
                block["cell"], block["steps"] = SHAPES[kind, 0] * radius, SHAPES[kind, 1]
                back = DEPTH * block["steps"] // 2
                block["first"] = step - back
                for age in range(DEPTH * block["steps"]):
                    for axis in range(2):
                        travel = (age - back) * STEP * actor["flow"][axis] * (FY if axis else 1.0)
                        shift = carried[_BEHIND + age - back, axis] + travel
                        block["path"][age, axis] = samples[number, i, axis] + shift
                point["frame"], point["x"], point["y"] = step * STEP + 1, x, y
                point["sigma2"], point["tau2"] = block["cell"] ** 2, (STEP * block["steps"]) ** 2
                point["flow"][0], point["flow"][1], point["track"] = u, v, -1
                p = place[count]
                p[0] = 2 * (x - actor["centre"][0]) / radius
                p[1] = -p[0]
                p[2] = 2 * actor["flow"][0] / actor["speed"]
                p[3] = -p[2]
                p[4] = 1.5 * (y - actor["centre"][1]) / radius
                p[5] = 2 * actor["flow"][1] / actor["speed"]
                p[6] = np.log(np.hypot(u, v) / radius + 0.005) + 3
                p[7] = np.log(actor["speed"] / radius + 0.005) + 3
                p[8] = 2 * np.log(actor["spread"][0] / actor["spread"][1])
                p[9] = kind - 1.5
                p[10] = 2 * np.log(radius / 20)
                p[11] = np.log(actor["speed"] + 0.1)
                p[12] = min(abs(actor["flow"][0]) / radius * 12, 3.9)
                p[13] = np.log(part["area"] / radius**2)
                count += 1
    return points[:count], layout[:count], place[:count], blobs[:found]


FY = 1.0
