"""The one streaming path: frames from any source in, consecutive snippets of features out."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from actionvote.features.edges import find_edges
from actionvote.features.extractors import new_extractor, new_looker
from actionvote.features.points import EDGES, Features
from actionvote.features.settings import FeatureSettings
from actionvote.runtime.arrays import Mask, Records
from actionvote.video.frames import RATE, SOURCE_FRAME, Frames, Geometry


@dataclass(frozen=True)
class Snippet:
    """The features of consecutive working frames, and the way back from them to the source."""

    features: Features
    geometry: Geometry
    shown: Records
    """Every `SOURCE_FRAME` that falls within these working frames."""
    losses: tuple[str, ...]
    """What could not be read in or just around them, in words for the user."""

    def between(self, start: int, stop: int) -> "Snippet":
        """Keep the working frames ``[start, stop)``."""
        features = self.features.between(start, stop)
        first = 0 if start <= self.features.start else _count_before(self.shown, start)
        last = None if stop >= self.features.stop else _count_before(self.shown, stop)
        return Snippet(features, self.geometry, self.shown[first:last], self.losses)

    def where(self, keep: Mask) -> Self:
        """Keep the marked points."""
        return replace(self, features=self.features.where(keep))

    @property
    def fps(self) -> float:
        """The source's usual frame rate here, or the working rate if that cannot be told."""
        gaps = np.diff(self.shown["time"])
        return round(1 / max(float(np.median(gaps)), 1e-3), 3) if len(gaps) else RATE

    def leads_to(self, other: "Snippet") -> bool:
        """Whether another snippet follows on, with no gap and no change of picture."""
        return (self.features.stop, self.geometry) == (other.features.start, other.geometry)

    @classmethod
    def join(cls, parts: Sequence["Snippet"]) -> "Snippet":
        """Join one or more snippets of a video, given in order."""
        return Snippet(
            Features.join([part.features for part in parts]),
            parts[0].geometry,
            np.concatenate([part.shown for part in parts]),
            tuple(dict.fromkeys(loss for part in parts for loss in part.losses)),
        )


class FeatureStream:
    """Extracts features from frames that are pushed to it, in bounded memory.

    A jump in `Frames.start` or a change of geometry, as after a camera's dropout, completes the
    frames before it and starts the extractor afresh. Looks are taken only in the frames `wanted`.
    """

    def __init__(self, settings: FeatureSettings, wanted: range = range(sys.maxsize)) -> None:
        self._settings, self._wanted = settings, wanted
        self._extractor, self._looker = new_extractor(settings), new_looker(settings, wanted)
        self._last: Frames | None = None
        self._shown: Records = np.zeros(0, SOURCE_FRAME)
        self._edges: Records = np.zeros(0, EDGES)
        self._losses: tuple[str, ...] = ()

    def feed(self, frames: Frames) -> list[Snippet]:
        """Take the next frames, and return the snippets that they complete."""
        last = self._last
        restart = last is not None and (last.stop, last.geometry) != (frames.start, frames.geometry)
        done = self.flush() if restart else []
        self._last = frames
        self._shown = np.concatenate([self._shown, frames.shown])
        if self._settings.family.dense:
            self._edges = np.concatenate([self._edges, find_edges(frames)])
        self._losses += frames.losses
        if self._looker:
            self._looker.feed(frames)
        features = self._extractor.feed(frames)
        if features.stop > features.start:
            count = _count_before(self._shown, features.stop)
            done.append(self._release(features, frames.geometry, count, last=False))
        return done

    def flush(self) -> list[Snippet]:
        """Return the rest, up to the last frame fed. Feeding may then go on."""
        if self._last is None:
            return []
        features = self._extractor.flush()
        rest = self._release(features, self._last.geometry, len(self._shown), last=True)
        self._extractor, self._last = new_extractor(self._settings), None
        self._looker = new_looker(self._settings, self._wanted)
        return [rest]

    def _release(
        self, features: Features, geometry: Geometry, count: int, *, last: bool
    ) -> Snippet:
        looks = self._looker.look(features, last=last) if self._looker else features.looks
        edges, self._edges = np.split(
            self._edges, np.searchsorted(self._edges["frame"], [features.stop])
        )
        snippet = Snippet(
            replace(features, edges=edges, looks=looks), geometry, self._shown[:count], self._losses
        )
        self._shown, self._losses = self._shown[count:], ()
        return snippet


def _count_before(shown: Records, frame: int) -> int:
    """Count the source frames that are shown before a working frame."""
    return int(np.searchsorted(shown["time"], frame / RATE))
