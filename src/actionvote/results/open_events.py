"""An event that is under way: a tube with its place and time."""

from dataclasses import replace

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.actors.rectangles import Rectangle, union
from actionvote.classify.voted import votes_of
from actionvote.datasets.example import STILL, is_background
from actionvote.features.points import STEP
from actionvote.model.model import Model
from actionvote.results.boxes import actor_boxes, as_voters, frame_boxes, in_source
from actionvote.results.tubes import Tube, nearest_action
from actionvote.results.types import Event, Unnamed
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.score.event_odds import chance, event_terms
from actionvote.score.scores import LENIENCE, Scores
from actionvote.video.frames import RATE

REST, OTHER = -1, -2
"""In the place of a class: the idle time that ``still`` reports, and movement that fits none."""

_REFUSED = 0.49
_PIXELS_A_POINT, _POINTS_A_BLOB = 10, 8


class OpenEvent(Tube):
    """Gathers the segments of the class `number`. Only with `detailed` does its memory grow."""

    def __init__(self, model: Model, number: int, start: int, *, detailed: bool) -> None:
        super().__init__(model)
        self.start = self.stop = start
        self._number, self._detailed = number, detailed
        self._states = model.scorer.states
        self._activities = self._states.members[:, max(number, 0)] & (number >= 0)
        self._posed = number == REST or (self._states.pausing[self._activities] > 0.5).any()
        self._bounds: Rectangle = (np.inf, np.inf, -np.inf, -np.inf)
        self._shown: list[Records] = []
        self._details: list[tuple[Ints, Floats, Records]] = []

    def extend(self, seen: Observations, scores: Scores, stop: int) -> None:
        """Take in one of its segments, which reaches to the frame `stop`."""
        self.stop, areas = stop, seen.snippet.features.blobs["area"]
        self.add(seen.snippet)
        self.scores.add(scores)
        self.deserved += int((areas // _PIXELS_A_POINT).clip(max=_POINTS_A_BLOB).sum())
        held = self._posed or scores.paused.mean() > 0.5
        best = self._number if self._number >= 0 else seen.points["support"].sum(axis=0).argmax()
        frames, boxes = actor_boxes(seen, None if held else best, self._model)
        covered = [*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist()]
        self._bounds = union(self._bounds, covered)
        if self._detailed:
            self._details.append((frames, boxes, seen.points.copy()))

    def pass_through(self, seen: Observations) -> None:
        """Note the source frames of any segment while it is open, also one that it bridges."""
        self._actor, self._geometry = seen.actor, seen.snippet.geometry
        if self._detailed:
            self._shown.append(seen.snippet.shown)

    def close(self, video: str, min_confidence: float | None) -> Event | Unnamed:
        """Give the event, or else tell of its refusal."""
        number, confidence, named = (REST, 1.0, True) if self._number == REST else self._name()
        start, end = self.start / RATE, self.stop / RATE
        if not (named if min_confidence is None else confidence >= min_confidence):
            return Unnamed(1, end - start, 0, self._model.voting.names_[number], start, confidence)
        box = tuple(in_source(np.array(self._bounds), self._geometry).tolist())
        event = Event(video, STILL, start, end, confidence, self._actor, box)
        if number != REST:
            label = self._model.voting.names_[number]
            event = replace(event, label=label, evidence=self.evidence(number))
        if not self._detailed:
            return event
        frames, boxes, points = map(np.concatenate, zip(*self._details, strict=True))
        shown = np.concatenate(self._shown)
        shown = shown[slice(*np.searchsorted(shown["time"], (start, end)))]
        supporters = points[votes_of(points).supporters(number) & (number != REST)]
        placed = frame_boxes(frames, boxes, shown, self._geometry)
        return replace(event, boxes=placed, voters=as_voters(supporters, self._geometry))

    def _name(self) -> tuple[int, float, bool]:
        """Judge it as a clip would be. Return class and confidence, and whether it is accepted."""
        scorer, members, number = self._model.scorer, self._states.members, self._number
        names = self._model.voting.names_
        # There the decoder knew more than a clip shows: what else goes on, or a pose's fit.
        trusted = scorer.coverage.exhaustive or self._states.restful[self._activities].any()
        verdict = self.judge(LENIENCE if trusted and number != OTHER else 1)
        taught = verdict.confidence / verdict.probabilities.max()
        named = bool(verdict.label or self._posed or (trusted and is_background(verdict.top)))
        overlaps = members[self._activities].sum() > 1
        if number == OTHER or not (trusted or overlaps or scorer.fusion.heads):
            number = nearest_action(verdict, names)[0]
        if scorer.event_odds is None:
            # What may happen at the same time is no rival.
            right = verdict.probabilities[members[members[:, number]].any(axis=0)].sum()
        else:
            scores, steps = self.scores.rows(), (self.stop - self.start) / STEP
            assert scores is not None
            terms = event_terms(scores.values, steps, number, self._states)
            right = chance(terms, scorer.event_odds)
        if self._number == OTHER:  # The decoder has refused it, step by step.
            return number, float(right * min(taught, _REFUSED)), False
        return number, float(right * (max(taught, 0.5) if named else taught)), named
