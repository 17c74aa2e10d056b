"""Events from a stream of votes: who did what, when and where."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.classify.voting import VotingClassifier
from actionvote.features.motion.layout import STEP
from actionvote.locate.actors import ActorJoiner
from actionvote.locate.boxes import frame_boxes, in_source
from actionvote.locate.draft import Draft
from actionvote.locate.moments import Moment, find_moments
from actionvote.locate.results import Event, Evidence
from actionvote.locate.rules import EventRules
from actionvote.locate.runs import Run
from actionvote.locate.taught import TaughtPlaces
from actionvote.locate.voted import VotedStretch
from actionvote.runtime.arrays import Records
from actionvote.video.frames import RATE, SOURCE_FRAME


@dataclass
class _Actor:
    run: Run
    stop: int = 0
    draft: Draft | None = None


class EventFinder:
    """Turns consecutive stretches, with their tracks linked, into events as they end."""

    def __init__(
        self,
        classifier: VotingClassifier,
        *,
        video: str,
        rules: EventRules,
        boxes: bool,
        explain: Callable[[Votes, int], tuple[Evidence, ...]],
        taught_points: Records,
    ) -> None:
        self._classifier, self._video, self._rules = classifier, video, rules
        self._boxes, self._explain, self._taught = boxes, explain, TaughtPlaces(taught_points)
        self._actors: dict[int, _Actor] = {}
        self._joiner = ActorJoiner()
        self._last: VotedStretch | None = None
        self._shown: list[Records] = []
        self._events: list[Event] = []

    def feed(self, stretch: VotedStretch) -> list[Event]:
        """Take the next stretch, and return the events that are now known to have ended."""
        last = self._last
        gap = last and (last.features.stop, last.geometry) != (
            stretch.features.start,
            stretch.geometry,
        )
        self._events = self.flush() if gap else []
        self._last = stretch
        if self._boxes:
            self._shown.append(stretch.shown)
        for moments in find_moments(stretch, self._classifier, self._taught):
            self._end_paused(moments[0].frame)
            for moment in self._joiner.join(moments):
                self._follow(moment)
        self._end_paused(stretch.features.stop // STEP * STEP)
        return self._events

    def flush(self) -> list[Event]:
        """End all events. Feeding may then go on."""
        self._events = []
        for track in list(self._actors):
            self._end(track)
        self._joiner, self._last, self._shown = ActorJoiner(), None, []
        return self._events

    def _follow(self, moment: Moment) -> None:
        if moment.track not in self._actors:
            run = Run(len(self._classifier.classes_), min_gap=self._rules.min_gap * RATE)
            self._actors[moment.track] = _Actor(run)
        actor = self._actors[moment.track]
        actor.stop = moment.frame + STEP
        if before := actor.run.add(moment):
            self._finish(actor, before)
        elif old := actor.run.settle():
            self._extend(actor, old)

    def _end_paused(self, frame: int) -> None:
        pause = max(self._rules.min_gap * RATE, 1)
        for track in [t for t, actor in self._actors.items() if frame - actor.stop >= pause]:
            self._end(track)

    def _end(self, track: int) -> None:
        actor = self._actors.pop(track)
        while moments := actor.run.split():
            self._finish(actor, moments)

    def _extend(self, actor: _Actor, moments: list[Moment]) -> Draft:
        actor.draft = actor.draft or Draft(moments[0].frame, self._taught, detailed=self._boxes)
        actor.draft.extend(moments)
        return actor.draft

    def _finish(self, actor: _Actor, moments: list[Moment]) -> None:
        draft, actor.draft = self._extend(actor, moments), None
        if draft.stop - draft.start < self._rules.min_duration * RATE:
            return
        verdict = self._classifier.judge(draft.votes)
        if verdict.label is None:
            return
        geometry = moments[0].stretch.geometry
        start, end = draft.start / RATE, draft.stop / RATE
        boxes = ()
        if self._boxes:
            shown = np.concatenate([np.zeros(0, SOURCE_FRAME), *self._shown])
            shown = shown[slice(*np.searchsorted(shown["time"], (start, end)))]
            boxes = frame_boxes(
                np.concatenate(draft.frames), np.vstack(draft.boxes), shown, geometry
            )
        evidence = self._explain(draft.votes, self._classifier.classes_.index(verdict.label))
        box = tuple(in_source(draft.bounds, geometry).tolist())
        self._events.append(
            Event(
                self._video,
                verdict.label,
                start,
                end,
                verdict.confidence,
                moments[0].track,
                box,
                evidence,
                boxes,
            )
        )
