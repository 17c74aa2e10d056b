"""Announcing an actor's action while it is under way, and then seeing the announcement through.

The decoder's best path so far is a guess, which is judged as a finished event would be. The events
themselves are left as they are: each gets a ``start`` before its ``end``, if only just before, and
a ``start`` that no event bears out gets a ``cancel``.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from actionvote.actors.observations import Observations
from actionvote.features.points import STEP
from actionvote.results.actor_events import ActorEvents
from actionvote.results.types import Event
from actionvote.video.frames import RATE

_FEWEST = 2  # steps
_SURE, _WAIT = 0.5, 7  # the confidence that a start needs, until so many steps have passed
_PATIENCE = 4  # steps for which the decoder may have other ideas
_EAGER, _SELDOM = 10, 4  # steps: refused for the first so many, a guess is judged once in so many
_FORESEEN = 0.5  # seconds after its latest step, of which a guess's points have seen something


@dataclass
class _Announced:
    event: Event
    number: int
    """The decoder's class, which the label need not be."""
    doubted: int = 0


class Alerts:
    """Wraps one actor's `ActorEvents`. It is fed one step at a time, and gives updates."""

    def __init__(self, events: ActorEvents, ids: Iterator[int], *, min_duration: float) -> None:
        self._events, self._ids = events, ids
        self._fewest = max(_FEWEST, math.ceil((min_duration - _FORESEEN) * RATE / STEP))
        self._announced: dict[str, _Announced] = {}

    def feed(self, seen: Observations) -> list[Event]:
        updates = list(self._end(self._events.feed(seen)))
        possible = self._events.possible()
        for label, announced in list(self._announced.items()):
            announced.doubted = 0 if announced.number in possible else announced.doubted + 1
            if announced.doubted > _PATIENCE:
                updates.append(self._cancel(label))
        for number, steps in self._events.latest().items():
            known = any(each.number == number for each in self._announced.values())
            age = steps - self._fewest
            if not known and age >= 0 and (age < _EAGER or age % _SELDOM == 0):
                updates += self._consider(number, steps)
        return updates

    def flush(self) -> list[Event]:
        return [*self._end(self._events.flush()), *map(self._cancel, list(self._announced))]

    def id_of(self, label: str) -> int | None:
        return self._announced[label].event.id if label in self._announced else None

    def _consider(self, number: int, steps: int) -> Iterator[Event]:
        guess = self._events.guess(number)
        if guess is None or (steps < _WAIT and guess.confidence < _SURE):
            return
        if guess.label in self._announced:
            self._announced[guess.label].number = number
            return
        yield from map(self._cancel, [name for name, a in self._announced.items() if a.doubted])
        event = replace(guess, id=next(self._ids))
        self._announced[guess.label] = _Announced(event, number)
        yield event

    def _end(self, ended: list[Event]) -> Iterator[Event]:
        for event in ended:
            announced = self._announced.get(event.label)
            if announced and announced.event.start < event.end:
                id = self._announced.pop(event.label).event.id
            else:
                id = next(self._ids)
                yield replace(event, state="start", id=id, boxes=(), voters=event.voters[:0])
            yield replace(event, id=id)

    def _cancel(self, label: str) -> Event:
        return replace(self._announced.pop(label).event, state="cancel")
