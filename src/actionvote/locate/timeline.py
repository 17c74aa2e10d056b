"""The source's frames and times behind a stream of working frames."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from actionvote.features.stream import Stretch
from actionvote.locate.boxes import frame_boxes
from actionvote.locate.results import Event, FrameBox
from actionvote.runtime.arrays import Floats, Records
from actionvote.video.frames import RATE, SOURCE_FRAME, Geometry


class Timeline:
    """Follows consecutive stretches. With `keep`, it remembers source frames until told not to."""

    geometry: Geometry

    def __init__(self, *, keep: bool) -> None:
        self.stop = -1
        self._keep = keep
        self._shown: deque[tuple[int, Records]] = deque()
        self._latest: list[float] = []

    def leads_to(self, stretch: Stretch) -> bool:
        """Whether a stretch follows on with no gap and no change of picture."""
        return stretch.features.start == self.stop and stretch.geometry == self.geometry

    def extend(self, stretch: Stretch) -> None:
        self.stop, self.geometry = stretch.features.stop, stretch.geometry
        self._latest = [*self._latest, *stretch.shown["time"][-2:].tolist()][-2:]
        if self._keep:
            self._shown.append((self.stop, stretch.shown))

    def forget(self, *, before: int) -> None:
        """Let go of the source frames before a working frame."""
        while self._shown and self._shown[0][0] < before:
            self._shown.popleft()

    def seconds(self, frame: int) -> float:
        """Return when a working frame begins. The last one may outlast the source's last."""
        if frame < self.stop or len(self._latest) < 2:
            return frame / RATE
        before, last = self._latest
        return min(frame / RATE, max(round(2 * last - before, 6), (frame - 1) / RATE))

    def boxes(self, event: Event, frames: Sequence[int], boxes: Floats) -> tuple[FrameBox, ...]:
        """Box each remembered source frame of an event, from the `boxes` of working `frames`."""
        parts = [shown for stop, shown in self._shown if stop / RATE >= event.start]
        shown = np.concatenate([np.zeros(0, SOURCE_FRAME), *parts])
        shown = shown[slice(*np.searchsorted(shown["time"], (event.start, event.end)))]
        return frame_boxes(np.array(frames), boxes, shown, self.geometry)
