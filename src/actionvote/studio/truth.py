"""A video's one timeline: the user's marks, and proposals in the time that these leave open.

The screen, the queue and every export read this, and teaching reads its marks. A verdict is a mark
and nothing else, so it is saved and undone like one, and it holds for any later model's events.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import inf
from typing import Literal

import numpy as np

from actionvote.datasets.example import is_background
from actionvote.results.types import Event
from actionvote.studio.marks import (
    SLACK,
    Mark,
    Span,
    microseconds,
    same_actor,
    shared_seconds,
    without,
)
from actionvote.video.source import Video

Kind = Literal["found", "refused", "similar"]
"""An event, movement that came short of one, or a match of an example."""

SLIVER = 0.5
"""Seconds. Less than this, left over from an event beside a mark, is not proposed."""
FRINGE = 1.0
"""Nor is less than this beside a mark of the same action: they only disagree on its ends."""


@dataclass(frozen=True)
class Proposal:
    """An event, or the part of one, on which the user has not decided."""

    event: Event
    number: int
    """Of the whole event, among its video's findings or matches."""
    kind: Kind

    @property
    def span(self) -> Span:
        return self.event.start, self.event.end

    def renamed(self, names: Mapping[str, str]) -> "Proposal":
        return replace(self, event=replace(self.event, label=names[self.event.label]))

    def within(self, start: float, end: float) -> "Proposal":
        return replace(self, event=replace(self.event, start=start, end=end))


@dataclass(frozen=True)
class Truth:
    """What is known of one video."""

    marks: list[Mark]
    proposals: list[Proposal]
    """In order of start."""
    behind: dict[Mark, Proposal]
    """The whole event that a mark has taken the place of."""

    @property
    def is_scored(self) -> bool:
        """Whether the user has said that all its actions are marked."""
        return any(mark.filler for mark in self.marks)

    def refusing(self, min_confidence: float | None) -> "Truth":
        """Let a least confidence, if there is one, take the place of the model's refusal."""
        proposals = [
            each
            if each.kind == "similar" or min_confidence is None
            else replace(
                each, kind="refused" if each.event.confidence < min_confidence else "found"
            )
            for each in self.proposals
        ]
        return replace(self, proposals=proposals)

    def events(self, video: Video, *, unreviewed: bool) -> list[tuple[Event, int | None]]:
        """List the actions in order of start, each with the number of the event behind it."""
        found = [each for each in self.proposals if unreviewed and each.kind == "found"]
        events: list[tuple[Event, int | None]] = [(each.event, each.number) for each in found]
        tracks = {each.event.track for each in (*self.proposals, *self.behind.values())}
        # Among several actors, a mark that no event explains must not pass for one of them.
        spare = max(tracks) + 1 if len(tracks) > 1 else min(tracks, default=0)
        for mark in sorted(self.marks, key=lambda mark: (mark not in self.behind, mark.span)):
            span = mark.span[0], min(mark.span[1], video.duration)
            if mark.is_background or not mark.is_within(video.duration):
                continue
            box = mark.box or (0, 0, video.width, video.height)
            if source := self.behind.get(mark):
                whole = source.event
                evidence = whole.evidence if whole.label == mark.label else ()
                event = Event(mark.video, mark.label, *span, 1.0, whole.track, box, evidence)
                events.append((replace(event, zone=whole.zone), source.number))
            else:
                busy = {e.track for e, _ in events if shared_seconds(span, (e.start, e.end))}
                track = next(track for track in count(spare) if track not in busy)
                events.append((Event(mark.video, mark.label, *span, 1.0, track, box), None))
        return sorted(events, key=lambda pair: (pair[0].start, pair[0].track))


def truth_of(marks: list[Mark], events: Sequence[Proposal], matches: Sequence[Proposal]) -> Truth:
    """Lay a model's events, and the matches of an example, under a video's marks."""
    found, similar = _Source(events, marks), _Source(matches, marks)
    truth = Truth(marks, [], found.behind)
    if truth.is_scored:
        return truth
    proposals = sorted([*found.leftovers(), *similar.leftovers()], key=lambda each: each.span)
    return replace(truth, proposals=proposals)


class _Source:
    """One video's events from one search, and the time of each that the marks have decided."""

    def __init__(self, events: Sequence[Proposal], marks: Sequence[Mark]) -> None:
        self.behind: dict[Mark, Proposal] = {}
        self._whole = [each.within(*map(microseconds, each.span)) for each in events]
        self._decided: defaultdict[int, list[tuple[Span, str]]] = defaultdict(list)
        starts, ends = np.reshape([each.span for each in self._whole], (-1, 2)).T
        for mark in (mark for mark in marks if events and mark.is_within(inf)):
            (start, end), (first, last) = mark.span, mark.reviewed or mark.span
            near = (starts < max(end, last) - SLACK) & (ends > min(start, first) + SLACK)
            self._decide(mark, [self._whole[number] for number in np.flatnonzero(near)])

    def leftovers(self) -> Iterator[Proposal]:
        # An action may have been renamed as background.
        for whole in (each for each in self._whole if not is_background(each.event.label)):
            cuts = self._decided[whole.number]
            own = {time for span, label in cuts if label == whole.event.label for time in span}
            # A match that is mostly marked has only found that mark again.
            least = (whole.span[1] - whole.span[0]) / 2 if whole.kind == "similar" else SLIVER
            for part in without(whole.span, (span for span, _ in cuts)):
                if part == whole.span:
                    yield whole
                elif part[1] - part[0] >= max(least, FRINGE * bool(own.intersection(part))) - SLACK:
                    yield whole.within(*part)

    def _decide(self, mark: Mark, near: list[Proposal]) -> None:
        fitting = [each for each in near if same_actor(each.event.box, mark.box)]
        judged = _judged(mark, near)
        agreeing = [each for each in fitting if each.event.label == mark.label]
        own = [judged] if judged else agreeing
        if own:
            self.behind[mark] = max(own, key=lambda each: shared_seconds(each.span, mark.span))
        # An actor moves on, so a box tells who is meant, and the track where else they are.
        actors = {_actor(each) for each in (*fitting, *own)}
        for each in near:
            # Whatever the model found at the same time as this mark's event is another matter.
            again = each.event.label == mark.label and _actor(each) in map(_actor, own)
            beside = not again and each not in own and any(_at_once(each, one) for one in own)
            if _actor(each) not in actors or beside:
                continue
            self._decided[each.number].append((mark.span, mark.label))
            # What was trimmed off is not this action, but may well be another.
            if mark.reviewed and (each is judged or each.event.label == mark.label):
                self._decided[each.number].append((mark.reviewed, mark.label))


def _judged(mark: Mark, near: Sequence[Proposal]) -> Proposal | None:
    """Find the very event that a verdict was given on, if it is still among the findings."""
    if not mark.reviewed:
        return None
    start, end = mark.reviewed

    def fits(each: Proposal) -> bool:
        early, late = start - each.span[0], each.span[1] - end
        return min(early, late) > -SLACK and (each.event.box == mark.box or early + late < SLACK)

    def distance(each: Proposal) -> float:
        return float(np.abs(np.subtract(each.event.box, mark.box)).sum()) if mark.box else inf

    return min(filter(fits, near), key=distance, default=None)


def _actor(each: Proposal) -> tuple[str | None, int]:
    return each.event.zone, each.event.track


def _at_once(one: Proposal, other: Proposal) -> bool:
    shorter = min(each.event.end - each.event.start for each in (one, other))
    return shared_seconds(one.span, other.span) > shorter / 2
