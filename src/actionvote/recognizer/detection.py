"""The recogniser's methods that say when things happen."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypedDict, Unpack, cast

from actionvote.errors import UsageError
from actionvote.features.extraction import Extraction
from actionvote.features.request import Source
from actionvote.features.settings import FeatureSettings
from actionvote.model.model import Model
from actionvote.results.notebook import events_html
from actionvote.results.types import Curves, Event, Finished, Unnamed
from actionvote.results.wording import describe_unnamed
from actionvote.runtime.progress import OnError, Progress
from actionvote.video.addresses import is_live
from actionvote.video.frames import RATE, Box

if TYPE_CHECKING:
    from actionvote.datasets.zones import Zones
    from actionvote.recognizer.live import LiveSource, Recorder
    from actionvote.recognizer.monitor import Monitor
    from actionvote.recognizer.pipeline import Detector


class EventOptions(TypedDict, total=False):
    """What every way of detecting takes. `EventMethods.detect` explains them."""

    boxes: bool
    region: Box | None
    zones: "Zones | None"
    min_duration: float | None
    min_gap: float | None
    still: bool
    actors: int | None
    min_confidence: float | None
    probabilities: bool
    updates: bool


@dataclass(frozen=True)
class Recording:
    """All that was found in one source."""

    video: str
    events: list[Event]
    """In order of start."""
    duration: float
    """Seconds."""
    warnings: tuple[str, ...]
    unnamed: Unnamed = field(default_factory=Unnamed)
    """What moved and gave no event."""
    actions: tuple[str, ...] = ()
    """All that could have been found."""
    zones: tuple[str, ...] = ()
    curves: tuple[Curves, ...] = field(default=(), repr=False, compare=False)
    """With ``probabilities=True``: one for each zone, with a column for each of `actions`."""
    min_confidence: float | None = field(default=None, repr=False)
    """As it was asked for."""

    def _repr_html_(self) -> str:
        notes = describe_unnamed(
            self.unnamed,
            has_events=bool(self.events),
            min_confidence=self.min_confidence,
            in_python=True,
        )
        return events_html(self.video, self.events, self.duration, [*notes, *self.warnings])


class _Events(list[Event]):
    """A recording's events as a list, which a notebook shows as it shows the recording."""

    def __init__(self, events: Iterable[Event] = (), recording: Recording | None = None) -> None:
        super().__init__(events)
        self._recording = recording

    def _repr_html_(self) -> str | None:
        whole = self._recording
        if whole is None or any(getattr(item, "video", None) != whole.video for item in self):
            return None  # The caller has put other things in.
        return replace(whole, events=self)._repr_html_()


class EventMethods(ABC):
    """The ways to a `Pipeline`: for events in recordings, live sources and pushed pictures."""

    @property
    @abstractmethod
    def model(self) -> Model: ...

    @abstractmethod
    def _extraction(self, settings: FeatureSettings) -> Extraction: ...

    def detect(
        self,
        source: Source | int,
        *,
        progress: Progress | None = None,
        **options: Unpack[EventOptions],
    ) -> list[Event]:
        """Find who does what and when in a recording, and return the events in order of start.

        Parameters
        ----------
        boxes : bool
            Whether to fill in each event's `boxes` and `voters`.
        region : tuple, optional
            ``(x1, y1, x2, y2)``: the source pixels to look at. By default, those taught.
        zones : dict or path, optional
            In place of a region, parts of the picture that are each analysed on their own:
            ``{name: (x1, y1, x2, y2)}``, such a dict for each video, or a table of zones.
        min_duration, min_gap : float, optional
            Seconds. Shorter events are dropped, and shorter pauses within an action are bridged.
        still : bool
            Whether an actor who stops in view gives an event labelled ``"still"``.
        actors : int, optional
            How many actors there are. Without it, the picture is one unless several are evident.
        min_confidence : float, optional
            From 0 to 1. In place of the model's refusal, keep the events that are at least so
            likely. What it refuses is under 0.5.
        probabilities : bool
            Whether `detect_each` and `follow` also give each action's probability over time.
        updates : bool
            Whether `watch`, `follow` and a monitor also give an event as it starts. Its `state` is
            then ``start``, and later ``end`` or ``cancel``. A file is read as if it were live.
        """
        first, *others = self.detect_each([source], progress=progress, **options)
        if others:
            raise UsageError(f"{source} holds several videos: use detect_each")
        return _Events(first.events, first)

    def detect_each(
        self,
        sources: Iterable[Source | int],
        *,
        progress: Progress | None = None,
        on_error: OnError | None = None,
        **options: Unpack[EventOptions],
    ) -> Iterator[Recording]:
        """Yield each source's events, as `detect` finds them, while later ones are being read.

        Without `on_error`, the first source that cannot be used raises `InputError`.
        """
        found = self.follow(sources, progress=progress, on_error=on_error, **options)
        return _recordings(found, options.get("min_confidence"))

    def watch(
        self,
        source: Source | int,
        *,
        stop: threading.Event | None = None,
        recorder: "Recorder | None" = None,
        **options: Unpack[EventOptions],
    ) -> Iterator[Event]:
        """Yield the events of a live source or a recording as they end. See `detect`.

        Parameters
        ----------
        source
            Live ones are a camera's number or device, a network address, ``"-"`` or a named pipe.
        stop
            Set it from any thread to end a live source. The events under way still come, as they
            do before a `KeyboardInterrupt` is passed on.
        recorder
            A `ClipRecorder`, to cut each event out.
        """
        return _events(self.follow([source], stop=stop, recorder=recorder, **options))

    def follow(
        self,
        sources: Iterable[Source | int],
        *,
        stop: threading.Event | None = None,
        recorder: "Recorder | None" = None,
        progress: Progress | None = None,
        on_error: OnError | None = None,
        **options: Unpack[EventOptions],
    ) -> Generator[Event | Finished, None, None]:
        """Yield the events of many sources as they end, and a `Finished` after each source's last.

        Recordings are read first, in order. Then all live sources are watched at once.
        """
        if isinstance(sources, str | os.PathLike):
            raise UsageError(
                "expected a list of sources, got one path: use detect or watch for one"
            )
        detector, given = self.detector(**options), list(sources)
        extraction = self._extraction(self.model.features)
        videos = [cast(Source, source) for source in given if not is_live(source)]
        live = [cast("LiveSource", source) for source in given if is_live(source)]

        def found() -> Generator[Event | Finished, None, None]:
            if videos:
                from actionvote.recognizer.recordings import scan_recordings

                items = scan_recordings(
                    detector, videos, extraction, progress=progress, on_error=on_error
                )
                with closing(items):
                    for item in items:
                        yield item
                        if recorder and isinstance(item, Event):
                            recorder.note(item)
            if live:
                from actionvote.recognizer.live import follow_live

                yield from follow_live(
                    detector, live, stop=stop, on_error=on_error, recorder=recorder
                )

        return found()

    def monitor(
        self, *, name: str = "<frames>", fps: float = RATE, **options: Unpack[EventOptions]
    ) -> "Monitor":
        """Make a `Monitor`, which finds events in pictures pushed to it. See `detect`.

        It loads or compiles the kernels now, so that no `Monitor.push` waits for them.

        Parameters
        ----------
        name
            The `video` of its events.
        fps
            The rate of pictures that are pushed without a time.
        """
        from actionvote.recognizer.monitor import Monitor, rehearse

        monitor = Monitor(detector := self.detector(**options), name=name, fps=fps)
        rehearse(detector)
        return monitor

    def detector(
        self,
        *,
        boxes: bool = False,
        region: Box | None = None,
        zones: "Zones | None" = None,
        min_duration: float | None = None,
        min_gap: float | None = None,
        still: bool = False,
        actors: int | None = None,
        min_confidence: float | None = None,
        probabilities: bool = False,
        updates: bool = False,
    ) -> "Detector":
        """Bind the model to the options of `detect`, or raise `UsageError`."""
        from actionvote.datasets.zones import plan_zones
        from actionvote.recognizer.pipeline import Detector  # Predicting has no use for events.
        from actionvote.results.rules import EventRules

        seconds = {"min_duration": min_duration, "min_gap": min_gap}
        chosen = {name: value for name, value in seconds.items() if value is not None}
        rules = EventRules(still=still, actors=actors, min_confidence=min_confidence, **chosen)
        if zones is not None and region is not None:
            raise UsageError("zones take the place of a region; give one or the other")
        looked_at = self.model.region if zones is None and region is None else region
        plan = None if zones is None else plan_zones(zones)
        return Detector(self.model, rules, boxes, looked_at, plan, probabilities, updates)


def _events(found: Generator[Event | Finished, None, None]) -> Iterator[Event]:
    with closing(found):
        yield from (item for item in found if isinstance(item, Event))


def _recordings(
    found: Generator[Event | Finished, None, None], min_confidence: float | None
) -> Iterator[Recording]:
    gathered: dict[str, list[Event]] = {}
    with closing(found):
        for item in found:
            if isinstance(item, Event):
                gathered.setdefault(item.video, []).extend([item] * (item.state == "end"))
            else:
                events = sorted(gathered.pop(item.video, []), key=lambda e: (e.start, e.track))
                yield Recording(events=events, min_confidence=min_confidence, **vars(item))
