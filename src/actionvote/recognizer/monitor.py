"""Events from frames that arrive one after another."""

import warnings
from collections.abc import Callable, Iterable

from actionvote.errors import ActionVoteWarning
from actionvote.features.request import Request
from actionvote.features.stream import FeatureStream, Stretch, track_linker
from actionvote.locate.results import Event
from actionvote.locate.voted import vote_on
from actionvote.recognizer.detector import Detector
from actionvote.runtime.arrays import Array
from actionvote.runtime.threads import single_threaded_libraries
from actionvote.video.frames import RATE, Frames
from actionvote.video.live import Pusher


class Follower:
    """Takes one source's working frames through extraction, votes and tracks to events."""

    def __init__(self, detector: Detector, name: str, warn: Callable[[str], None]) -> None:
        detector.model.check_video(Request(name))
        settings = detector.model.settings.features
        self._classifier, self._name, self._warn = detector.classifier, name, warn
        self._features, self._link = FeatureStream(settings), track_linker(settings)
        self._finder = detector.new_finder(name)
        self.duration = 0.0
        """Seconds from the first frame to the end of the latest."""

    def feed(self, frames: Frames) -> list[Event]:
        """Take the next frames, and return the events that are now known to have ended."""
        for loss in frames.losses:
            self._warn(f"{self._name}: {loss}")
        self.duration = frames.stop / RATE
        with single_threaded_libraries():
            events = self._events(self._features.feed(frames))
        return events + self.flush() if frames.last else events

    def flush(self) -> list[Event]:
        """End the events that are under way. Feeding may then go on."""
        with single_threaded_libraries():
            return self._events(self._features.flush()) + self._finder.flush()

    def _events(self, stretches: Iterable[Stretch]) -> list[Event]:
        voted = (vote_on(self._classifier, self._link(stretch)) for stretch in stretches)
        return [event for stretch in voted for event in self._finder.feed(stretch)]


class Monitor:
    """Finds events in pictures that the caller hands in. `ActionRecognizer.monitor` makes one.

    The work is done in the caller's thread, and no picture is dropped.
    """

    def __init__(self, detector: Detector, *, name: str, fps: float) -> None:
        settings = detector.model.settings.features
        self._pusher = Pusher(
            size=settings.size, region=detector.region, blend=settings.blend, fps=fps
        )
        self._follower = Follower(detector, name, warn)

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
        return self._feed(self._pusher.flush()) + self._follower.flush()

    def _feed(self, frames: Frames | None) -> list[Event]:
        return [] if frames is None else self._follower.feed(frames)


def warn(line: str) -> None:
    """Tell the caller of frames that were lost."""
    warnings.warn(line, ActionVoteWarning, stacklevel=2)
