"""The one path from voted snippets to events: for files, streams and pushed frames."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, cycle, pairwise

from actionvote.actors.finder import ActorFinder
from actionvote.actors.observations import Observations
from actionvote.classify.voted import vote_on
from actionvote.features.extractors import new_extractor
from actionvote.features.points import STEP
from actionvote.features.stream import FeatureStream, Snippet
from actionvote.model.model import Model
from actionvote.results.actor_events import ActorEvents
from actionvote.results.alerts import Alerts
from actionvote.results.curves import CurveSheet
from actionvote.results.rules import EventRules
from actionvote.results.types import Event, Finished, Unnamed
from actionvote.runtime.threads import single_threaded_libraries
from actionvote.video.frames import RATE, Box, Frames
from actionvote.video.reading import Reading, Region


@dataclass(frozen=True)
class Detector:
    """A model bound to the options of `ActionRecognizer.detect`."""

    model: Model
    rules: EventRules
    boxes: bool = False
    region: Region | None = None
    zones: Callable[[str], Mapping[str, Box]] | None = None
    """Gives a source's zones by its name, or raises `InputError`. They take the region's place."""
    probabilities: bool = False
    updates: bool = False
    ids: Iterator[int] = field(default_factory=lambda: count(1), compare=False)
    """Numbers the updates of all its sources."""

    def __post_init__(self) -> None:
        self.model.settings.require_votes("detection")


class Pipeline:
    """Finds the events of one source. A `live` one differs only in how far it looks ahead.

    With updates, any source is live.
    """

    def __init__(self, detector: Detector, video: str, *, live: bool) -> None:
        self._detector, self._video = detector, video
        live |= detector.updates
        self.zones = dict(detector.zones(video)) if detector.zones else {}
        self._zones = [_Zone(detector, video, name, live=live) for name in self.zones or [None]]
        self._turns = cycle(self._zones)
        self._read = 0.0
        self._early: list[Event] = []
        """A file's updates that a live source would give after more frames than were taken."""

    @property
    def reading(self) -> Reading:
        """How the frames for `feed_frames` are to be read."""
        reading = self._detector.model.features.reading
        reading["region"], reading["zones"] = self._detector.region, list(self.zones.values())
        return reading

    def feed_frames(self, frames: Frames) -> list[Event]:
        """Take a live source's next frames, and do what workers do for a file before `feed`."""
        with single_threaded_libraries():
            zones = zip(self._zones, frames.zones, strict=True)
            events = [event for zone, own in zones for event in zone.feed_frames(own)]
        self._read = frames.stop / RATE
        return self._dated(events) + (self.flush() if frames.last else [])

    def feed(self, snippet: Snippet) -> list[Event]:
        """Take the next voted snippet, and return the events that are now known to have ended.

        Zones take turns. A jump in time or a change of picture size ends all events before it.
        """
        zone = next(self._turns)
        if not self._detector.updates:
            return zone.feed(snippet)
        self._early += zone.feed(snippet)
        if zone is self._zones[-1]:
            self._read = zone.duration
        due = [event for event in self._early if (event.at or 0) <= self._read]
        self._early = [event for event in self._early if (event.at or 0) > self._read]
        return sorted(due, key=lambda event: event.at or 0)

    def flush(self) -> list[Event]:
        """End all events. Feeding may then go on."""
        events, self._early = self._early, []
        with single_threaded_libraries():
            return self._dated(events + [event for zone in self._zones for event in zone.flush()])

    def under_way(self) -> list[Event]:
        """Give what each actor of a live source seems to be doing now."""
        with single_threaded_libraries():
            guesses = [event for zone in self._zones for event in zone.under_way()]
        return [replace(event, at=self._read) for event in guesses]

    def finished(self, warnings: tuple[str, ...] = ()) -> Finished:
        """Sum the source up, after `flush`."""
        first, wanted = self._zones[0], self._zones * self._detector.probabilities
        return Finished(
            self._video,
            first.duration,
            warnings,
            sum((zone.unnamed for zone in self._zones), Unnamed()),
            first.curves.actions,
            tuple(self.zones),
            tuple(zone.curves.until(zone.duration, zone.name) for zone in wanted),
        )

    def _dated(self, events: list[Event]) -> list[Event]:
        if not self._detector.updates:
            return events
        dated = (replace(e, at=min(e.at or self._read, self._read)) for e in events)
        return sorted(dated, key=lambda event: event.at or 0)


class _Zone:
    """The whole picture or one zone of it, with actors of its own."""

    def __init__(self, detector: Detector, video: str, name: str | None, *, live: bool) -> None:
        self._detector, self._video, self.name, self._live = detector, video, name, live
        self.curves = CurveSheet(detector.model, still=detector.rules.still)
        self._features = FeatureStream(detector.model.features) if live else None
        self._unvoted: list[Snippet] = []
        self._finder: ActorFinder | None = None
        self._actors: dict[int, ActorEvents] = {}
        self._alerts: dict[int, Alerts] = {}
        self._last: Snippet | None = None
        self._latest: list[float] = []
        """When the last two source frames were shown."""
        self.unnamed = Unnamed()
        """Of the actors who are no longer followed: of all, after `flush`."""

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the end of the latest that was taken."""
        return self._last.features.stop / RATE if self._last else 0.0

    def feed_frames(self, frames: Frames) -> list[Event]:
        assert self._features is not None
        self._unvoted += self._features.feed(frames)
        # Nothing is decided within a step, and one search is cheaper than several.
        spans = [(each.features.start, each.features.stop) for each in self._unvoted[-1:]]
        return self._vote() if any(a // STEP != b // STEP for a, b in spans) else []

    def feed(self, snippet: Snippet) -> list[Event]:
        if not self._detector.updates:
            return self._feed(snippet)
        # Step by step, so that no update depends on how the video was cut up.
        start, stop, updates = snippet.features.start, snippet.features.stop, []
        for first, last in pairwise([start, *range(start - start % STEP + STEP, stop, STEP), stop]):
            at = (last + self._delay) / RATE
            updates += [replace(e, at=at) for e in self._feed(snippet.between(first, last))]
        return updates

    def under_way(self) -> list[Event]:
        guesses = []
        for actor, events in self._actors.items():
            for guess in filter(None, map(events.guess, events.latest())):
                id = self._alerts[actor].id_of(guess.label) if self._alerts else None
                guesses.append(replace(guess, zone=self.name, id=id))
        return guesses

    @cached_property
    def _delay(self) -> int:
        return new_extractor(self._detector.model.settings.features).delay

    def _feed(self, snippet: Snippet) -> list[Event]:
        events = self._end() if self._last and not self._last.leads_to(snippet) else []
        model, self._last = self._detector.model, snippet
        self._latest = [*self._latest, *snippet.shown["time"][-2:].tolist()][-2:]
        self._finder = self._finder or ActorFinder(
            snippet.geometry,
            dense=model.settings.features.family.dense,
            taught=model.places,
            number=self._detector.rules.actors,
        )
        return events + self._follow(self._finder.feed(snippet), self._finder.present)

    def flush(self) -> list[Event]:
        self._unvoted += self._features.flush() if self._features else []
        return self._vote() + self._end()

    def _vote(self) -> list[Event]:
        snippets, self._unvoted = self._unvoted, []
        if len(snippets) > 1 and all(a.leads_to(b) for a, b in pairwise(snippets)):
            snippets = [Snippet.join(snippets)]
        voting = self._detector.model.voting
        return [event for snippet in snippets for event in self.feed(vote_on(voting, snippet))]

    def _follow(self, observed: list[Observations], present: set[int]) -> list[Event]:
        detector, events = self._detector, []
        for seen in observed:
            if seen.actor not in self._actors:
                self._actors[seen.actor] = ActorEvents(
                    detector.model,
                    self._video,
                    detector.rules,
                    boxes=detector.boxes,
                    live=self._live,
                    curves=self.curves if detector.probabilities else None,
                )
                if detector.updates:
                    self._alerts[seen.actor] = Alerts(
                        self._actors[seen.actor],
                        detector.ids,
                        min_duration=detector.rules.min_duration,
                    )
            events += self._alerts.get(seen.actor, self._actors[seen.actor]).feed(seen)
        for actor in sorted(self._actors.keys() - present):
            events += self._alerts.pop(actor, self._actors[actor]).flush()
            self.unnamed += self._actors.pop(actor).unnamed
        events = [replace(event, zone=self.name) for event in events] if self.name else events
        return events if detector.updates else sorted(events, key=lambda e: (e.end, e.track))

    def _end(self) -> list[Event]:
        finder, self._finder = self._finder, None
        events = self._follow(finder.flush(), set()) if finder else []
        if len(self._latest) < 2:
            return events
        # The last working frame may outlast the source's last.
        (before, last), self._latest = self._latest, []
        end = max(round(2 * last - before, 6), self.duration - 1 / RATE)
        return [replace(event, end=min(event.end, end)) for event in events]
