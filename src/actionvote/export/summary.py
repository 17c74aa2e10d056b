"""How often, how long and how soon each action happened."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from actionvote.datasets.cells import format_number, protect
from actionvote.errors import UsageError
from actionvote.export.events import write_text
from actionvote.export.formats import csv_line, video_cell
from actionvote.export.found import Result, action_names, events_and_ends
from actionvote.export.records import seconds
from actionvote.results.notebook import html_table
from actionvote.results.types import Event
from actionvote.runtime.arrays import Array, Floats
from actionvote.runtime.files import StrPath

SHORTEST_BIN = 0.1
"""Seconds. Events are not timed more finely."""

Window = tuple[float | None, float | None]
"""``[start, end)`` in seconds. ``None`` is a video's own start or end."""

MEASURES = {
    "count": ".0f",
    "total_seconds": ".3f",
    "mean_seconds": ".3f",
    "share": ".6f",
    "latency_seconds": ".3f",
    "observed_seconds": ".3f",
}
"""The columns of figures, and how a file spells each."""


@dataclass(frozen=True)
class ActionTotal:
    """One action's events. Two actors who do it at once both count."""

    label: str
    count: int
    total: float
    """Seconds."""
    zone: str | None = None

    @property
    def mean(self) -> float:
        """Seconds an event."""
        return self.total / self.count


@dataclass
class EventTimes:
    """When each action happened in one source, or in one of its zones."""

    video: str
    duration: float | None = None
    """The seconds that were watched, where that is known."""
    zone: str | None = None
    _times: dict[str, "array[float]"] = field(
        default_factory=lambda: defaultdict(lambda: array("d")), repr=False
    )

    def add(self, event: Event) -> None:
        """Keep an event's label and times, and nothing else of it."""
        self._times[event.label].extend((seconds(event.start), seconds(event.end)))

    @property
    def labels(self) -> list[str]:
        """The actions that happened."""
        return list(self._times)

    @property
    def end(self) -> float:
        """The `duration`, or without one the end of the last event."""
        return self.duration or max(map(max, self._times.values()), default=0.0)

    def spans(self, label: str) -> Floats:
        """Give one action's ``(events, 2)`` starts and ends, in order of start."""
        spans = np.array(self._times.get(label, ()), np.float64).reshape(-1, 2)
        return spans[np.argsort(spans[:, 0], kind="stable")]


@dataclass
class _Source:
    """One source's zones. Without any, the whole picture is the zone ``None``."""

    video: str
    duration: float | None = None
    zones: dict[str | None, EventTimes] = field(default_factory=dict)

    def zone(self, name: str | None) -> EventTimes:
        if name not in self.zones:
            self.zones[name] = EventTimes(self.video, zone=name)
        return self.zones[name]

    def parts(self) -> list[EventTimes]:
        parts = self.zones.values() or [EventTimes(self.video)]
        return [replace(part, duration=self.duration) for part in parts]


class Summary:
    """A table with a row for every video, zone and action, and with `bin` for every bin.

    Parameters
    ----------
    results
        Recordings, or what ``follow`` yields. Bare events do not say how long their video is, so
        they have no ``share`` without `durations`.
    actions
        Those that get rows even if they never happen. Recordings tell their own.
    bin
        Seconds, counted from the start of the window.
    window
        ``(start, end)``: the seconds of each video to which the table is limited.
    durations
        Seconds, by video.
    """

    def __init__(
        self,
        results: Result | Iterable[Result] = (),
        *,
        actions: Iterable[object] = (),
        bin: float | None = None,
        window: Window | None = None,
        durations: Mapping[str, float] | None = None,
    ) -> None:
        if bin is not None and not SHORTEST_BIN <= bin < math.inf:
            raise UsageError(f"expected a bin of at least {SHORTEST_BIN} s, got {bin:g}")
        start, end = window or (None, None)
        self._bin, self._start, self._end = bin, start or 0.0, math.inf if end is None else end
        if not 0 <= self._start < self._end:
            raise UsageError(f"expected a window with 0 <= start < end, got {start} to {end}")
        self._labels: set[str] = set()
        self._open = {video: _Source(video, time) for video, time in (durations or {}).items()}
        self._sources = list(self._open.values())
        self._zones_of: Callable[[str], Iterable[str]] | None = None
        self.expect(actions)
        self.add(results)

    def expect(self, actions: Iterable[object]) -> None:
        """Give more actions their rows, whether or not they happen."""
        self._labels.update(action_names(actions))

    def expect_zones(self, zones_of: Callable[[str], Iterable[str]]) -> None:
        """Give each source's zones their rows before it has ended."""
        self._zones_of = zones_of

    def add(self, results: Result | Iterable[Result], *, watching: bool = False) -> None:
        """Take in more. With `watching`, a source counts as watched up to its latest event."""
        for item in events_and_ends(results):
            if item.video not in self._open:
                self._open[item.video] = _Source(item.video)
                self._sources.append(self._open[item.video])
                for zone in self._zones_of(item.video) if self._zones_of else ():
                    self._open[item.video].zone(zone)
            source = self._open[item.video]
            if isinstance(item, Event):
                source.zone(item.zone).add(item)
                self._labels.add(item.label)
                if watching:
                    source.duration = max(source.duration or 0, item.end)
            else:
                self.expect(item.actions)
                source.zones = {name: source.zone(name) for name in (*item.zones, *source.zones)}
                # Arrays all have one name, and must not be pooled.
                self._open.pop(item.video).duration = item.duration

    @property
    def sources(self) -> list[EventTimes]:
        """One for each source or each of its zones, in order of arrival."""
        return [part for source in self._sources for part in source.parts()]

    @property
    def labels(self) -> list[str]:
        """The actions that were named or that happened, sorted."""
        return sorted(self._labels)

    def actions(self, video: str | None = None) -> list[ActionTotal]:
        """Total what happened in one video or in all, zone by zone, whatever the window."""
        by_zone = defaultdict(list)
        for source in self.sources:
            if video in (None, source.video):
                by_zone[source.zone].append(source)
        totals = []
        for zone, chosen in by_zone.items():
            for label in sorted({label for each in chosen for label in each.labels}):
                spans = np.concatenate([each.spans(label) for each in chosen])
                totals.append(ActionTotal(label, len(spans), float(np.diff(spans).sum()), zone))
        return totals

    @property
    def columns(self) -> list[str]:
        """The keys of each row."""
        zoned = any(zone is not None for source in self._sources for zone in source.zones)
        return ["video", *["zone"] * zoned, *["bin_start"] * bool(self._bin), "action", *MEASURES]

    def rows(self) -> Iterator[dict[str, str | float]]:
        """Yield the table by video, zone, bin and action. A figure that has no value is NaN."""
        labels, zoned = self.labels, "zone" in self.columns
        for source in self.sources:
            zone = {"zone": source.zone or ""} if zoned else {}
            edges, is_timed = self._edges(source), source.duration is not None
            measured = [_measure(source.spans(label), edges, is_timed) for label in labels]
            for number, start in enumerate(edges[:-1].tolist()):
                place = {"bin_start": start} if self._bin else {}
                for label, table in zip(labels, measured, strict=True):
                    figures = dict(zip(MEASURES, table[number].tolist(), strict=True))
                    yield {"video": source.video, **zone, **place, "action": label, **figures}

    def write(self, path: StrPath) -> None:
        """Save the table as CSV."""
        write_text(Path(path), self.lines(Path(path).parent))

    def lines(self, folder: Path) -> Iterator[str]:
        """Yield the text that `write` saves, for a file in `folder`."""
        yield csv_line(self.columns)
        videos = {each.video: video_cell(each.video, folder) for each in self.sources}
        for row in self.rows():
            cells = {column: _cell(column, value) for column, value in row.items()}
            yield csv_line((cells | {"video": videos[str(row["video"])]}).values())

    def _repr_html_(self) -> str:
        rows = (
            [v if isinstance(v, str) else _cell(column, v) for column, v in row.items()]
            for row in self.rows()
        )
        return html_table("Summary", self.columns, rows)

    def _edges(self, source: EventTimes) -> Floats:
        """Give the bounds of a source's bins. One that ends before the window has an empty one."""
        start = seconds(self._start)
        end = max(start, seconds(min(self._end, source.end)))
        inner = np.arange(start, end, self._bin)[1:].round(6) if self._bin else np.empty(0)
        return np.concatenate([[start], inner[inner < end], [end]])


def _measure(spans: Floats, edges: Floats, is_timed: bool) -> Floats:
    """Give the ``(bins, MEASURES)`` of one action. Counts and totals add up over the bins."""
    spans = spans.clip(edges[0], edges[-1])
    starts, ends = spans[spans[:, 0] < spans[:, 1]].T
    firsts = np.searchsorted(starts, edges)
    count = np.diff(firsts)
    total = _seconds_within(starts, ends, edges)
    mean = np.diff(_sums(ends - starts)[firsts]) / np.where(count, count, np.nan)
    latency = np.where(count, np.append(starts, np.nan)[firsts[:-1]] - edges[:-1], np.nan)
    # Each event without the part that earlier ones cover.
    reach = np.maximum.accumulate(ends)
    covered = _seconds_within(np.maximum(starts, np.append(0, reach)[:-1]), reach, edges)
    observed = np.diff(edges) if is_timed else np.full(len(count), np.nan)
    share = covered / np.where(observed, observed, np.nan)
    table = np.column_stack([count, total, mean, share, latency, observed])
    table[observed == 0, :-1] = np.nan  # Time that was not seen must not pass for zeros.
    return table.round(6)


def _seconds_within(starts: Floats, ends: Floats, edges: Floats) -> Floats:
    """Sum the parts of the ranges that lie in each bin."""

    def elapsed(times: Floats) -> Array:
        # In whole microseconds, or a month of large sums would leave crumbs in empty bins.
        ticks, bounds = (np.rint(each * 1e6).astype(np.int64) for each in (np.sort(times), edges))
        passed = np.searchsorted(ticks, bounds)
        return np.asarray(passed * bounds - _sums(ticks)[passed])

    return np.asarray(np.diff(elapsed(starts) - elapsed(ends)) / 1e6)


def _sums(values: Array) -> Array:
    return np.cumulative_sum(values, include_initial=True)


def _cell(column: str, value: str | float) -> str:
    if isinstance(value, str):
        return protect(value)
    if column not in MEASURES:
        return format_number(value)
    return "" if math.isnan(value) else format(value, MEASURES[column])
