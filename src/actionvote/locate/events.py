"""Events from a stream of votes: who did what, when and where.

`moments` sums the votes of each track and frame, and `actors` joins and sifts the tracks. An
actor's moments form a bout, until it pauses or leaves the picture. `runs` cuts a bout where the
action changes, and each run is then judged as a clip would be. Between bouts lie `rests`.

Every decision is taken at a frame and from the frames before it, so it does not matter how the
stream is cut into stretches.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from actionvote.classify.votes import Votes
from actionvote.classify.voting import VotingClassifier
from actionvote.datasets.example import STILL, is_background
from actionvote.features.motion.layout import STEP
from actionvote.features.motion.rectangles import Rectangle
from actionvote.features.motion.tracks import COAST
from actionvote.locate.actors import Actors, has_left
from actionvote.locate.boxes import in_source
from actionvote.locate.draft import Draft
from actionvote.locate.moments import HALF_STEP, Moment, find_moments
from actionvote.locate.rests import Rest, Rests
from actionvote.locate.results import Event, Evidence
from actionvote.locate.rules import EventRules
from actionvote.locate.runs import Run
from actionvote.locate.taught import TaughtPlaces
from actionvote.locate.timeline import Timeline
from actionvote.locate.voted import VotedStretch, as_voters
from actionvote.runtime.arrays import Records
from actionvote.video.frames import RATE

Explain = Callable[[Votes, int], tuple[Evidence, ...]]
"""Names the taught clips behind the votes for a class."""

_TWITCH = 2  # moments: no more than this do not end a rest
_ACTOR = 6  # moments: what has never moved for longer is not thought to rest
_TO_THE_END = 2 * STEP  # frames: the last ones of a recording are in no step


@dataclass
class _Bout:
    """One actor's movement without a pause."""

    run: Run
    first: Moment
    last: Moment
    count: int = 0
    draft: Draft | None = None
    is_actor: bool = False


class EventFinder:
    """Turns a video's consecutive stretches, with their tracks linked, into events as they end.

    Parameters
    ----------
    video
        The name that the events carry.
    boxes
        Whether to fill in `Event.boxes` and `Event.voters`. Without them, memory does not grow
        with the length of the video or of an event.
    taught_points
        The model's ``TAUGHT_POINT`` records, whose rows `Votes.source` gives.
    """

    def __init__(
        self,
        classifier: VotingClassifier,
        *,
        video: str,
        rules: EventRules,
        boxes: bool,
        explain: Explain,
        taught_points: Records,
    ) -> None:
        self._classifier, self._video, self._rules = classifier, video, rules
        self._boxes, self._explain, self._taught = boxes, explain, TaughtPlaces(taught_points)
        self._pause = max(rules.min_gap * RATE, 1)
        self._actors, self._rests = Actors(), Rests()
        self._bouts: dict[int, _Bout] = {}
        self._timeline = Timeline(keep=boxes)

    def feed(self, stretch: VotedStretch) -> list[Event]:
        """Take the next stretch, and return the events that are now known to have ended.

        A jump in time or a change of picture size ends all events before it.
        """
        events = [] if self._timeline.leads_to(stretch) else self.flush()
        self._timeline.extend(stretch)
        for moments in find_moments(stretch, self._classifier, self._taught):
            events += self._end_paused(moments[0].start)
            for moment in self._actors.step(moments):
                events += self._follow(moment)
        events += self._end_paused(stretch.features.stop - HALF_STEP)
        starts = [(bout.draft or bout.run.moments[0]).start for bout in self._bouts.values()]
        starts += [rest.start for rest in self._rests.open]
        self._timeline.forget(before=min([*starts, stretch.features.stop - 2 * COAST]))
        return events

    def flush(self) -> list[Event]:
        """End all events. Feeding may then go on."""
        now = self._timeline.stop
        events: list[Event] = []
        for bout in self._in_order(self._bouts.values()):
            events += self._end(bout, until=now if now - bout.last.stop <= _TO_THE_END else None)
        events += self._stills(self._rests.end_all(now=now))
        self._actors, self._timeline = Actors(), Timeline(keep=self._boxes)
        return events

    def _follow(self, moment: Moment) -> Iterator[Event]:
        bout = self._bouts.get(moment.track)
        if bout and moment.area and moment.start > bout.last.stop and has_left(bout.run.moments):
            yield from self._end(bout)
        if moment.track not in self._bouts:
            run = Run(len(self._classifier.names_), min_gap=self._pause)
            self._bouts[moment.track] = _Bout(run, moment, moment)
        bout = self._bouts[moment.track]
        bout.last, bout.count = moment, bout.count + 1
        if bout.count == _TWITCH + 1 and (woken := self._rests.wake(bout.first)):
            bout.is_actor = True
            yield from self._stills(woken)
        if before := bout.run.add(moment):
            yield from self._judge(bout, self._draft(bout, before))
        elif old := bout.run.settle():
            self._draft(bout, old, ahead=bout.run.moments)

    def _end_paused(self, now: int) -> Iterator[Event]:
        paused = [bout for bout in self._bouts.values() if now - bout.last.stop >= self._pause]
        for bout in self._in_order(paused):
            yield from self._end(bout)

    def _end(self, bout: _Bout, *, until: int | None = None) -> Iterator[Event]:
        """Judge what is left of a bout, which may be drawn out `until` a frame. Then it rests."""
        del self._bouts[bout.first.track]
        if bout.count <= _TWITCH and self._is_short(bout.first.start, bout.last.stop):
            return
        in_view = until is None and not has_left(bout.run.moments)
        while bout.run.moments:
            draft = self._draft(bout, bout.run.split())
            if until and not bout.run.moments:
                draft.stop = until
            yield from self._judge(bout, draft)
        if self._rules.still and in_view and bout.is_actor and not bout.last.crowded:
            rest = Rest(draft.track, draft.last_box, draft.stop)
            # The same actor may have gone on under another track.
            heirs = (b.first for b in self._bouts.values() if b.first.frame > bout.first.frame)
            if self._actors.actor_of(rest.track) == rest.track and not any(
                map(rest.is_woken_by, heirs)
            ):
                yield from self._stills(self._rests.begin(rest, now=rest.start))

    def _draft(self, bout: _Bout, moments: list[Moment], ahead: Sequence[Moment] = ()) -> Draft:
        bout.draft = bout.draft or Draft(moments[0], self._taught, detailed=self._boxes)
        bout.draft.extend(moments, ahead)
        return bout.draft

    def _judge(self, bout: _Bout, draft: Draft) -> Iterator[Event]:
        bout.draft, votes = None, draft.votes
        verdict = self._classifier.judge(votes)
        bout.is_actor |= bout.count >= _ACTOR and not is_background(verdict.top)
        if verdict.label is None or self._is_short(draft.start, draft.stop):
            return
        evidence = self._explain(votes, self._classifier.names_.index(verdict.label))
        event = self._event(verdict.label, draft, draft.bounds, verdict.confidence)
        event = replace(event, evidence=evidence)
        if self._boxes:
            boxes = self._timeline.boxes(event, draft.frames, np.vstack(draft.boxes))
            voters = as_voters(np.concatenate(draft.supporters), self._timeline.geometry)
            event = replace(event, boxes=boxes, voters=voters)
        yield event

    def _stills(self, rests: list[Rest]) -> Iterator[Event]:
        for rest in rests:
            if not self._is_short(rest.start, rest.stop):
                event = self._event(STILL, rest, rest.box, 1.0)
                boxes = self._timeline.boxes(event, [rest.start], np.array([rest.box]))
                yield replace(event, boxes=boxes)

    def _event(self, label: str, span: Draft | Rest, box: Rectangle, confidence: float) -> Event:
        start, end = span.start / RATE, self._timeline.seconds(span.stop)
        corners = in_source(np.array(box), self._timeline.geometry).tolist()
        return Event(self._video, label, start, end, confidence, span.track, tuple(corners))

    def _is_short(self, start: int, stop: int) -> bool:
        return stop <= start or (stop - start) / RATE < self._rules.min_duration

    @staticmethod
    def _in_order(bouts: Iterable[_Bout]) -> list[_Bout]:
        return sorted(bouts, key=lambda bout: (bout.last.frame, bout.last.track))
