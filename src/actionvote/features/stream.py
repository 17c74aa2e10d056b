"""The one streaming path: frames from any source in, consecutive stretches of features out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from actionvote.features.points import Features
from actionvote.features.settings import FeatureSettings
from actionvote.runtime.arrays import Mask, Records
from actionvote.video.frames import RATE, SOURCE_FRAME, Frames, Geometry


@dataclass(frozen=True)
class Stretch:
    """The features of consecutive working frames, and the way back from them to the source."""

    features: Features
    geometry: Geometry
    shown: Records
    """Every `SOURCE_FRAME` that falls within these working frames."""
    losses: tuple[str, ...]
    """What could not be read in or just around them, in words for the user."""

    def between(self, start: int, stop: int) -> "Stretch":
        """Keep the working frames ``[start, stop)``."""
        features = self.features.between(start, stop)
        first = 0 if start <= self.features.start else _count_before(self.shown, start)
        last = None if stop >= self.features.stop else _count_before(self.shown, stop)
        return Stretch(features, self.geometry, self.shown[first:last], self.losses)

    def where(self, keep: Mask) -> Self:
        """Keep the marked points."""
        return replace(self, features=self.features.where(keep))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> "Stretch":
        """Join one or more stretches of a video, given in order."""
        return Stretch(
            Features.join([part.features for part in parts]),
            parts[0].geometry,
            np.concatenate([part.shown for part in parts]),
            tuple(dict.fromkeys(loss for part in parts for loss in part.losses)),
        )


AnyStretch = TypeVar("AnyStretch", bound=Stretch)


class FeatureStream:
    """Extracts features from frames that are pushed to it, in bounded memory.

    A jump in `Frames.start` or a change of geometry, as after a camera's dropout, completes the
    frames before it and starts the extractor afresh. Tracks are left to `link_tracks`.
    """

    def __init__(self, settings: FeatureSettings) -> None:
        self._settings = settings
        self._extractor = settings.new_extractor()
        self._last: Frames | None = None
        self._shown: Records = np.zeros(0, SOURCE_FRAME)
        self._losses: tuple[str, ...] = ()

    def feed(self, frames: Frames) -> list[Stretch]:
        """Take the next frames, and return the stretches that they complete."""
        last = self._last
        restart = last is not None and (last.stop, last.geometry) != (frames.start, frames.geometry)
        done = self.flush() if restart else []
        self._last = frames
        self._shown = np.concatenate([self._shown, frames.shown])
        self._losses += frames.losses
        features = self._extractor.feed(frames)
        if features.stop > features.start:
            count = _count_before(self._shown, features.stop)
            done.append(self._release(features, frames.geometry, count))
        return done

    def flush(self) -> list[Stretch]:
        """Return the rest, up to the last frame fed. Feeding may then go on."""
        if self._last is None:
            return []
        rest = self._release(self._extractor.flush(), self._last.geometry, len(self._shown))
        self._extractor, self._last = self._settings.new_extractor(), None
        return [rest]

    def _release(self, features: Features, geometry: Geometry, count: int) -> Stretch:
        stretch = Stretch(features, geometry, self._shown[:count], self._losses)
        self._shown, self._losses = self._shown[count:], ()
        return stretch


def stream_features(chunks: Iterable[Frames], settings: FeatureSettings) -> Iterator[Stretch]:
    """Yield the features of any run of frames, as soon as the extractor's delay allows."""
    stream = FeatureStream(settings)
    for frames in chunks:
        yield from stream.feed(frames)
    yield from stream.flush()


def link_tracks(stretches: Iterable[AnyStretch], settings: FeatureSettings) -> Iterator[AnyStretch]:
    """Tell each point of one video its actor. This is the only step that must run in order."""
    return map(track_linker(settings), stretches)


def track_linker(settings: FeatureSettings) -> Callable[[AnyStretch], AnyStretch]:
    """Make the step of `link_tracks`, for stretches that are pushed one at a time."""
    if settings.kind != "motion":
        return lambda stretch: stretch
    from actionvote.features.motion.tracks import Tracker

    tracker = Tracker()
    return lambda stretch: replace(stretch, features=tracker.link(stretch.features))


def _count_before(shown: Records, frame: int) -> int:
    """Count the source frames that are shown before a working frame."""
    return int(np.searchsorted(shown["time"], frame / RATE))
