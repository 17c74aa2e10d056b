"""An action tube: one actor's segments of one label, and what must be kept of them to answer."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from actionvote.classify.interface import Verdict
from actionvote.datasets.example import is_background
from actionvote.features.stream import Snippet
from actionvote.model.model import Model
from actionvote.results.evidence import find_evidence
from actionvote.results.types import Evidence
from actionvote.runtime.arrays import Records
from actionvote.score.appearance import MOST_LOOKS
from actionvote.score.scores import Scores
from actionvote.video.frames import RATE

MOST_POINTS = 1 << 15
"""A longer tube is judged by an even sample of its points: this is some 3 minutes of movement."""
_MOST_STEPS = 512

_CLEAR = 1.5  # as `Detection.room`
_BLURRED = 6  # frames
_FEWEST_CLEAR = 24  # points

Rows = TypeVar("Rows", Records, Scores)


class EvenSample(Generic[Rows]):
    """Every row that is added or, past `most` of them, every second, fourth and so on."""

    def __init__(self, join: Callable[[Sequence[Any]], Rows], most: int) -> None:
        self._join: Callable[[Sequence[Any]], Rows] = join
        self._parts: list[Rows] = []
        self._most, self._seen, self._stride = most, 0, 1

    def add(self, rows: Rows) -> None:
        # Joining copies, which lets go of all that the rows were a view of.
        self._parts.append(self._join([rows[-self._seen % self._stride :: self._stride]]))
        self._seen += len(rows)
        while self._seen > self._most * self._stride:
            self._parts, self._stride = [self._join(self._parts)[::2]], 2 * self._stride

    def rows(self) -> Rows | None:
        return self._join(self._parts) if self._parts else None


class Tube:
    """Takes in voted points and scores, in memory that does not grow."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._points: EvenSample[Records] = EvenSample(np.concatenate, MOST_POINTS)
        self._looks: EvenSample[Records] = EvenSample(np.concatenate, MOST_LOOKS)
        self._source_frames = self._working_frames = 0
        self._newness = 0
        """The steps in a scene that was not taught, less those in one that was."""
        self.scores: EvenSample[Scores] = EvenSample(Scores.join, _MOST_STEPS)
        self.deserved = 0
        """The points that it would have had alone: it is no less certain beside a larger actor."""

    def add(self, snippet: Snippet) -> None:
        """Take in voted points, and what their time looked like."""
        features = snippet.features
        self._source_frames += len(snippet.shown)
        self._working_frames += features.stop - features.start
        self._points.add(features.points)
        if len(features.looks):
            self._looks.add(features.looks)
        self._newness += int((2 * self._model.scorer.scenes.are_new(features.edges) - 1).sum())

    def judge(self, lenience: float = 1) -> Verdict:
        """Name it. A snippet must have been added, if only an empty one. Add none afterwards."""
        fps = RATE * self._source_frames / max(self._working_frames, 1) or RATE
        return self._model.scorer.judge(
            self._model.voting,
            self._clearest,
            self.scores.rows(),
            self._looks.rows(),
            new_scene=self._newness > 0,
            lenience=lenience,
            fps=fps,
        )

    def evidence(self, winner: int) -> tuple[Evidence, ...]:
        """Name the taught clips that speak most for a class."""
        return find_evidence(self._model, self._clearest, self.scores.rows(), winner)

    @cached_property
    def _clearest(self) -> Records:
        """Let the clearest votes stand in for those cast beside another actor, or at either end."""
        points = self._points.rows()
        assert points is not None
        room, frames = points["room"], points["frame"]
        inner = (frames > frames.min(initial=1 << 30) + _BLURRED) & (
            frames < frames.max(initial=0) - _BLURRED
        )
        room = np.where(inner, room, room.clip(max=_CLEAR - 0.01))
        clear = room >= np.sort(room)[-_FEWEST_CLEAR:].min(initial=_CLEAR)
        count = min(max(len(points), self.deserved), MOST_POINTS) if len(points) else 0
        return points if clear.sum() == count else points[np.resize(np.flatnonzero(clear), count)]


def nearest_action(verdict: Verdict, names: Sequence[str]) -> tuple[int, float]:
    """Give the likeliest class but ``background``, and the confidence that it would have."""
    chances = np.where([is_background(name) for name in names], -1, verdict.probabilities)
    number = int(chances.argmax())
    return number, float(verdict.confidence * chances[number] / verdict.probabilities.max())
