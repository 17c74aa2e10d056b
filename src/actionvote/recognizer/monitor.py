"""Events from pictures that the caller hands in."""

from actionvote.features.request import Request
from actionvote.model.clips import warn_of_losses
from actionvote.recognizer.pipeline import Detector, Pipeline
from actionvote.results.types import Event
from actionvote.runtime.arrays import Array
from actionvote.video.frames import Frames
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

        Parameters
        ----------
        picture
            ``(row, column[, RGB])``. Its memory may be reused at once.
        time
            When it was taken, in seconds on any clock. Events count from the first picture.
        """
        return self._feed(self._pusher.push(picture, time))

    def flush(self) -> list[Event]:
        """End the events that are under way. Call it after the last picture."""
        return self._feed(self._pusher.flush()) + self._pipeline.flush()

    def _feed(self, frames: Frames | None) -> list[Event]:
        if frames is None:
            return []
        warn_of_losses(self._name, frames.losses)
        return self._pipeline.feed_frames(frames)
