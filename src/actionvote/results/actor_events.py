"""One actor's events: its steps are scored and decoded, and the segments gathered."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from actionvote.actors.detections import touches_edge
from actionvote.actors.observations import Observations
from actionvote.classify.voted import votes_of
from actionvote.decode.costs import find_runs, flat_costs
from actionvote.decode.posteriors import posteriors
from actionvote.decode.viterbi import Decoder, Segment
from actionvote.features.points import STEP
from actionvote.model.model import Model
from actionvote.results.curves import CurveSheet
from actionvote.results.open_events import OTHER, REST, OpenEvent
from actionvote.results.rules import EventRules
from actionvote.results.types import Event, Unnamed
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.score.scorer import ScoreStream
from actionvote.score.scores import USUAL_GAP, Scores, is_paused
from actionvote.video.frames import RATE

FILE_LOOKAHEAD = 50
"""Steps. A live source's is the minimum gap."""

_MIXED = 3  # steps at the start of a guess, whose points still show what came before
_EXPECTED = 10  # steps that a guess is thought to reach, so that its few points are not marked down
_TO_THE_END = 4  # frames: the last ones of a recording have no points


class ActorEvents:
    """Takes one actor's observations in order, and returns its events as they end."""

    def __init__(
        self,
        model: Model,
        video: str,
        rules: EventRules,
        *,
        boxes: bool,
        live: bool,
        curves: CurveSheet | None = None,
    ) -> None:
        self._model, self._video, self._rules, self._boxes = model, video, rules, boxes
        self._curves, self._decided = curves, list[tuple[Records, Floats]]()
        self._states, self._gap = model.scorer.states, max(rules.min_gap * RATE, 1)
        self._gap_steps = math.ceil(self._gap / STEP)
        self._scoring = ScoreStream(
            model.scorer, model.voting, gap=min(self._gap, USUAL_GAP), live=live
        )
        costs = flat_costs(self._states) if model.scorer.costs is None else model.scorer.costs
        self._costs = costs
        lookahead = max(int(self._gap / STEP), 2) if live else max(self._gap_steps, FILE_LOOKAHEAD)
        self._decoder = Decoder(costs, self._states.activities, lookahead=lookahead)
        self._seen: list[Observations] = []
        self._scores: list[Scores] = []
        """Those and these begin where the last segment stopped."""
        self._open: dict[int, OpenEvent] = {}
        self.unnamed = Unnamed()
        self._is_actor = False
        """Whether it has done anything but what is taught as ``background``."""

    def feed(self, seen: Observations) -> list[Event]:
        self._seen.append(seen)
        self._scores.append(self._scoring.feed(seen))
        return list(self._take(self._decoder.feed(self._scores[-1].values)))

    def flush(self) -> list[Event]:
        """End all events. Call it once, after at least one feed."""
        self._scores.append(self._scoring.flush())
        segments = self._decoder.feed(self._scores[-1].values) + self._decoder.flush()
        events = list(self._take(segments))
        if self._curves and self._decided:
            steps, values = map(np.concatenate, zip(*self._decided, strict=True))
            self._curves.add(steps, posteriors(values, self._costs))
        return events

    def possible(self) -> set[int]:
        """Give the classes whose events are open, or may yet be."""
        return {*self._open, *self._classes(set(self._decoder.guess().tolist()))}

    def latest(self) -> dict[int, int]:
        """Give the classes that the actor seems to be in now, each with its steps so far."""
        decided = {n: (event.stop - event.start) // STEP for n, event in self._open.items()}
        return {n: steps + decided.get(n, 0) for n, steps in self._undecided().items()}

    def guess(self, number: int) -> Event | None:
        """Judge one of the `latest` as if it ended here. Give it as a ``start``, unless refused."""
        path, steps = self._decoder.guess(), self._undecided()[number]
        self._seen, self._scores = [Observations.join(self._seen)], [Scores.join(self._scores)]
        rows = slice(len(path) - steps, len(path))
        seen = self._seen[0][rows]
        start, stop = self._span(int(path[-1]), seen, is_last=True)
        if start == stop:
            return None
        if number in self._open and start - self._open[number].stop < self._gap:
            start = self._open[number].start
        event = OpenEvent(self._model, number, start, detailed=False)
        rows = slice(len(path) - max(steps - _MIXED, 1), len(path))
        event.extend(self._seen[0][rows], self._scores[0][rows], stop)
        event.deserved = round(event.deserved * max(_EXPECTED / (rows.stop - rows.start), 1))
        event.pass_through(seen)
        found = event.close(self._video, self._rules.min_confidence)
        if not isinstance(found, Event):
            return None
        # A few steps are too little to overrule the decoder.
        disputed = number != REST and found.label != self._model.voting.names_[number]
        return None if disputed and steps < _EXPECTED else replace(found, state="start")

    def _undecided(self) -> dict[int, int]:
        activities, starts, stops = (part.tolist() for part in find_runs(self._decoder.guess()))
        if not activities:
            return {}
        firsts, going_on = dict[int, int](), set(self._classes(activities[-1:])) - {OTHER}
        for activity, start in zip(activities[::-1], starts[::-1], strict=True):
            going_on &= set(self._classes([activity]))
            firsts |= dict.fromkeys(going_on, start)
        if REST in firsts:
            steps = self._seen[-1].steps[-1:]
            paused = is_paused(steps, self._gap).all() and steps["in_view"].all()
            if not (self._rules.still and self._is_actor and paused):
                return {}
        return {number: stops[-1] - first for number, first in firsts.items()}

    def _take(self, segments: list[Segment]) -> Iterator[Event]:
        if not segments:
            return
        seen, scores, start = Observations.join(self._seen), Scores.join(self._scores), 0
        if self._curves:
            decided = sum(segment.length for segment in segments)
            self._decided.append((seen.steps[:decided].copy(), scores.values[:decided]))
        for segment in segments:
            stop = start + segment.length
            own, following = seen[start:stop], segment.following[: self._gap_steps]
            # What the decoder ends in a real pause, or as the actor leaves, is not taken up again.
            last = own.snippet.features.blobs["box"][-1:].tolist()
            paused = is_paused(seen.steps[stop : stop + self._gap_steps], self._gap).any()
            if paused or any(touches_edge(box, own.snippet.geometry) for box in last):
                following = following[:1]
            yield from self._extend(segment.activity, own, scores[start:stop], following)
            start = stop
        self._seen = [seen[start:]] if start < len(seen.steps) else []
        self._scores = [scores[start:]]

    def _extend(
        self, activity: int, seen: Observations, scores: Scores, following: Ints
    ) -> Iterator[Event]:
        """Add a segment to the events of its classes, and end those that do not go on."""
        classes = self._classes([activity])
        resting = self._rules.still and seen.steps["in_view"][-1] and self._is_actor
        if activity == self._states.idle and (not resting or self._open.keys() - {REST, OTHER}):
            classes = []  # A pause that an event bridges is no rest.
        elif activity != self._states.idle and self._rules.still:
            best = votes_of(seen.points).support.sum(axis=0).argmax()
            self._is_actor |= activity != self._states.other or not self._states.background[best]
        start, stop = self._span(activity, seen, is_last=len(following) == 0)
        for number in classes if start < stop else ():
            if number in self._open and start - self._open[number].stop >= self._gap:
                yield from self._end(number)
            if number not in self._open:
                self._open[number] = OpenEvent(self._model, number, start, detailed=self._boxes)
            self._open[number].extend(seen, scores, stop)
        going_on = self._classes(set(following.tolist()))
        for number, event in list(self._open.items()):
            event.pass_through(seen)
            lapsed = number not in classes and seen.snippet.features.stop - event.stop >= self._gap
            # Other movement fills the gaps that an event bridges, but bridges no event itself.
            displaced = number == OTHER and activity < self._states.other
            if lapsed or displaced or number not in going_on:
                yield from self._end(number)

    def _classes(self, activities: Iterable[int]) -> list[int]:
        own = [activity for activity in activities if activity < self._states.other]
        classes: list[int] = np.flatnonzero(self._states.members[own].any(axis=0)).tolist()
        none = {self._states.idle: REST, self._states.other: OTHER}
        return classes + [number for activity, number in none.items() if activity in activities]

    def _span(self, activity: int, seen: Observations, *, is_last: bool) -> tuple[int, int]:
        """Give a segment's frames. What must move lasts no longer than its movement."""
        features = seen.snippet.features
        start, stop, moved = features.start, features.stop, features.blobs["frame"].tolist()
        if np.r_[self._states.restful, False, True][activity]:
            return start, stop
        if not moved:
            return start, start
        to_the_end = is_last and stop - moved[-1] <= _TO_THE_END
        return max(start, moved[0] - 1), stop if to_the_end else min(stop, moved[-1] + 1)

    def _end(self, number: int) -> Iterator[Event]:
        ended = self._open.pop(number)
        if (ended.stop - ended.start) / RATE < self._rules.min_duration:
            self.unnamed += Unnamed(brief=number != REST)
        elif isinstance(found := ended.close(self._video, self._rules.min_confidence), Event):
            yield found
        else:
            self.unnamed += found
