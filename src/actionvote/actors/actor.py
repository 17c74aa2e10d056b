"""One body followed over time, also while it does not move."""

from collections import deque
from functools import reduce
from math import inf
from typing import Any

from actionvote.actors.detections import Detection, has_left
from actionvote.actors.rectangles import Rectangle, covered, union
from actionvote.features.points import STEP
from actionvote.video.frames import Geometry

GLANCE = 12
"""Detections, in which an actor passes the picture's edge."""
SURE = 6
"""Steady detections. What has moved for less may be no actor."""

_HAUNT = 40  # detections: a few rounds of a repeated action
_WITHIN = 0.6  # of a box
_MINOR = 0.15  # of the largest area: a smaller part does not widen a box
_INERTIA = 0.3  # of the usual moving area, which a fidget must match to move the box halfway
_WHOLE_BODY = 0.4  # of that area, from which a movement shows where the body ends
_FADING = 0.98  # a moving step, for that area


class TrackedActor:
    """Takes the detections that are dealt to it, and sums them up step by step."""

    def __init__(self, number: int, geometry: Geometry) -> None:
        self.number, self._geometry = number, geometry
        self.box: Rectangle = (0, 0, geometry.width, geometry.height)
        self.last: Detection | None = None
        """Its latest steady detection."""
        self.gone = False
        self.company = 0
        """In how many frames it has moved beside another actor: the evidence that there are two."""
        self.steps: list[tuple[Any, ...]] = []
        self.blobs: list[tuple[Any, ...]] = []
        """Those and these are `ACTOR_STEP` and `BLOB` rows, for the caller to take away."""
        self._recent: deque[Rectangle] = deque(maxlen=GLANCE)
        self._haunt: deque[Rectangle] = deque(maxlen=_HAUNT)
        self._current: list[Detection] = []
        self._usual, self._sightings = 0.0, 0

    def see(self, detection: Detection) -> None:
        self._current.append(detection)
        if detection.steady:
            self.last = detection

    def haunts(self, box: Rectangle) -> bool:
        """Whether a box lies where it has lately been moving, as one body, for some time."""
        return len(self._haunt) >= GLANCE and covered(box, reduce(union, self._haunt)) > _WITHIN

    def pause_at(self, frame: int) -> float:
        """Count the frames for which it has not moved steadily."""
        return frame - self.last.frame - 1 if self.last else inf

    def end_step(self, frame: int) -> None:
        """Sum up the step that began at `frame`."""
        seen, self._current = self._current, []
        steady = [each for each in seen if each.steady]
        for moment in sorted({each.frame for each in steady}):
            parts = [each for each in steady if each.frame == moment]
            area, box, flow = _summed(parts)
            self._haunt.extend([box] * (len(parts) == 1))
            self.blobs.append((moment, box, flow, area, self.number))
            self._recent.append(box)
            self._sightings += 1
        area, extent, flow = _summed(seen)
        if steady:
            self.gone = False
            self._usual = max(_FADING * self._usual, area)
            share = area / (area + _INERTIA * self._usual) if self._sightings > 2 else 1
            # A fidget shows that the body reaches so far, but not that it reaches no farther.
            inward = share * min(area / (_WHOLE_BODY * self._usual), 1)
            self.box = [
                old + (inward if (new - old) * sign > 0 else share) * (new - old)
                for old, new, sign in zip(self.box, extent, (1, 1, -1, -1), strict=True)
            ]
        elif (
            self._recent and self.pause_at(frame) < STEP and has_left(self._recent, self._geometry)
        ):
            self.gone = True
            self._recent.clear()
        pause, in_view = self.pause_at(frame + STEP), self._sightings >= SURE and not self.gone
        self.steps.append(
            (frame, area, extent, flow, self.box, bool(steady), pause, in_view, self.gone)
        )


def _summed(parts: list[Detection]) -> tuple[float, Rectangle, list[float]]:
    """Return the parts' area, the box round the major ones, and their mean flow."""
    if not parts:
        return 0.0, (0, 0, 0, 0), [0, 0]
    largest = max(parts, key=lambda part: part.area)
    area, box, x, y = 0.0, largest.box, 0.0, 0.0
    for part in parts:
        area, x, y = area + part.area, x + part.area * part.flow[0], y + part.area * part.flow[1]
        if part is not largest and part.area > _MINOR * largest.area:
            box = union(box, part.box)
    return area, box, [x / max(area, 1e-9), y / max(area, 1e-9)]
