"""Events from pictures that the caller hands in."""

from dataclasses import replace

import numpy as np

from actionvote.features.request import Request
from actionvote.model.clips import warn_of_losses
from actionvote.recognizer.pipeline import Detector, Pipeline
from actionvote.results.types import Event
from actionvote.runtime.arrays import Array
from actionvote.video.frames import RATE, Frames
from actionvote.video.live import Pusher


class Monitor:
    """Finds events in pictures that the caller hands in. `ActionRecognizer.monitor` makes one.

    The work is done in the caller's thread, and no picture is dropped.
    """

    def __init__(self, detector: Detector, *, name: str, fps: float) -> None:
        detector.model.check_video(Request(name))
        self._name, self._pipeline = name, Pipeline(detector, name, live=True)
        self._pusher = Pusher(fps=fps, **self._pipeline.reading)

    def push(self, picture: Array, time: float | None = None) -> list[Event]:
        """Take the next picture, and return the events that are now known to have ended.

        With ``updates``, it also returns those that have started or are cancelled.

        Parameters
        ----------
        picture
            ``(row, column[, RGB])``. Its memory may be reused at once.
        time
            When it was taken, in seconds on any clock, such as `time.time`. Events have their
            times on that clock. Without it they count from the first picture.
        """
        return self._feed(self._pusher.push(picture, time))

    def flush(self) -> list[Event]:
        """End the events that are under way. Call it after the last picture."""
        return self._feed(self._pusher.flush()) + self._on_clock(self._pipeline.flush())

    def current(self) -> list[Event]:
        """Tell what each actor seems to be doing now: events in the `state` ``start``.

        Each `end` is as far as it has been seen. An actor who does nothing taught is left out.
        """
        return self._on_clock(self._pipeline.under_way())

    def _feed(self, frames: Frames | None) -> list[Event]:
        if frames is None:
            return []
        warn_of_losses(self._name, frames.losses)
        return self._on_clock(self._pipeline.feed_frames(frames))

    def _on_clock(self, events: list[Event]) -> list[Event]:
        origin = self._pusher.origin
        return [_shifted(event, origin) for event in events] if origin else events


def rehearse(detector: Detector) -> None:
    """Run drawn seconds through every step, so that no stream waits for a kernel to load."""
    texture = np.random.default_rng(0).integers(0, 256, (8, 5), np.uint8)
    plain = Detector(detector.model, detector.rules, detector.boxes, updates=True)
    # A large actor, and then a small one in a large, slow picture, which takes other ways.
    for zoom, size, fps in (4, (64, 80), RATE), (2, (360, 400), RATE / 3):
        monitor, actor = Monitor(plain, name="", fps=fps), texture.repeat(zoom, 0).repeat(zoom, 1)
        for frame in range(round(fps)):
            picture, left = np.zeros(size, np.uint8), 4 + 3 * abs(frame % 16 - 8)
            picture[16 : 16 + 8 * zoom, left : left + 5 * zoom] = actor
            monitor.push(picture)
        monitor.flush()


def _shifted(event: Event, seconds: float) -> Event:
    voters = event.voters.copy()
    voters["time"] += seconds
    return replace(
        event,
        start=event.start + seconds,
        end=event.end + seconds,
        at=None if event.at is None else event.at + seconds,
        boxes=tuple(replace(box, time=box.time + seconds) for box in event.boxes),
        voters=voters,
    )
