"""Where the events of ``actionvote detect`` go: the terminal, files, drawn videos and totals."""

import os
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from actionvote.cli.console import say, say_json, say_table, tell
from actionvote.cli.outputs import check_output, plan_drawing
from actionvote.datasets.feature_files import entry_names, is_feature_file
from actionvote.errors import InputError, UsageError
from actionvote.export.events import choose_format, event_files, write_events
from actionvote.export.records import event_record
from actionvote.export.summary import Summary
from actionvote.locate.results import Event
from actionvote.recognizer.detector import Finished
from actionvote.runtime.progress import OnError, passing_to
from actionvote.video.addresses import live_names


class _NothingRead(Exception):
    """No source gave a frame, so earlier outputs are better left as they are."""


class EventOutputs:
    """Checks at once what `Outputs` asks for, and later makes it in one pass over the events."""

    def __init__(
        self,
        model: Path,
        videos: Sequence[str],
        live: Sequence[str],
        *,
        as_json: bool,
        boxes: bool,
        output: Path | None,
        format: str | None,
        render: Path | None,
        summary: Path | None,
        timeline: Path | None,
        jobs: int | None,
        on_error: OnError,
    ) -> None:
        self._format = choose_format(output, format) if output or format else None
        prints_format = format is not None and output is None
        if as_json and prints_format and self._format != "jsonl":
            raise UsageError(f"--json and --format {format} cannot both be printed; add -o FILE")
        if render and live:
            raise UsageError("--render needs a recording: nothing of a live source is kept")
        self._prints_json = as_json and not prints_format
        self._table = None if as_json or prints_format else _Table()
        self._output, self._summary, self._timeline = output, summary, timeline
        self._boxes, self._jobs, self._on_error = boxes, jobs, on_error
        self._names, self._interleaved = [*_entries(videos), *live_names(live)], len(live) > 1
        self.drawn = plan_drawing(render, model, videos) if render else {}
        self.needs_boxes = boxes or bool(render) or self._format == "mot"
        self._check_files([model, *videos, *live])
        self._totals = Summary()
        self._durations: dict[str, float] = {}
        self._unread = set(self._names)
        self._bars: list[Event] = []

    def deliver(self, found: Iterable[Event | Finished]) -> None:
        """Make all outputs. Only a timeline or a drawn video makes events stay in memory."""
        with suppress(_NothingRead):
            events = self._pass_on(found)
            if self._format is None:
                deque(events, maxlen=0)
            else:
                # Files that hold one source each need its events together.
                mixed = self._interleaved and len(self._event_files()) > 1
                rows = list(events) if mixed else events
                written = write_events(
                    self._output, rows, format=self._format, videos=self._names, unread=self._unread
                )
                _announce(written)
            self._sum_up()

    def _event_files(self) -> list[Path]:
        return event_files(self._output, self._names, format=self._format) if self._output else []

    def _check_files(self, inputs: Sequence[object]) -> None:
        if self._timeline:
            from actionvote.export.timeline import check_timeline_path

            check_timeline_path(self._timeline)
        files = [*self._event_files(), *filter(None, (self._summary, self._timeline))]
        for path in files:
            check_output(path, inputs=inputs, kind="table")
        for path, uses in Counter(map(Path.resolve, (*files, *self.drawn.values()))).items():
            if uses > 1:
                raise UsageError(f"{path} is named for two outputs; give each its own file")

    def _pass_on(self, found: Iterable[Event | Finished]) -> Iterator[Event]:
        """Show and count each event, and yield it as it is to be saved."""
        to_draw: dict[str, list[Event]] = {}
        for item in found:
            if isinstance(item, Finished):
                self._finish(item, to_draw.pop(item.video, []))
                continue
            if item.video in self.drawn:
                to_draw.setdefault(item.video, []).append(item)
            bare = replace(item, boxes=(), voters=item.voters[:0].copy())
            shown = item if self._boxes else bare
            self._totals.add(item)
            if self._timeline:
                self._bars.append(bare)
            with self._printing():
                if self._table:
                    self._table.add(shown)
                elif self._prints_json:
                    say_json(event_record(shown, boxes=self._boxes))
            yield item if self._format == "mot" else shown
        if not any(self._durations.values()) and not self._totals.actions():
            raise _NothingRead

    @contextmanager
    def _printing(self) -> Iterator[None]:
        """Save the files even if stdout's reader has gone: Ctrl-C ends a whole pipeline."""
        try:
            yield
        except BrokenPipeError:
            if not (self._output or self._summary or self._timeline or self.drawn):
                raise
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), sys.stdout.fileno())

    def _finish(self, source: Finished, events: Sequence[Event]) -> None:
        self._durations[source.video] = source.duration
        self._unread.discard(source.video)
        if self._table and not self._totals.actions(source.video):
            with self._printing():
                self._table.add_empty(source.video)
        if source.video in self.drawn and not source.replayed:
            from actionvote.export.render import render

            with passing_to(self._on_error):
                render(source.video, events, self.drawn[source.video], jobs=self._jobs)
                _announce([self.drawn[source.video]])

    def _sum_up(self) -> None:
        if self._table and (actions := self._totals.actions()):
            rows = [(a.label, a.count, f"{a.total:.1f} s", f"{a.mean:.1f} s") for a in actions]
            with self._printing():
                say()
                say_table([("action", "events", "total", "mean"), *rows])
        if self._summary:
            self._totals.write(self._summary)
            _announce([self._summary])
        if self._timeline:
            from actionvote.export.timeline import write_timeline

            write_timeline(self._timeline, self._bars, durations=self._durations)
            _announce([self._timeline])


class _Table:
    """Events for a reader, a row at a time. The label comes last, since its width is not known."""

    def __init__(self) -> None:
        self._video: str | None = None

    def add(self, event: Event) -> None:
        if event.video != self._video:
            self._video = event.video
            say(f"{event.video}:")
            _say_row("start", "end", "track", "confidence", "action")
        times = clock(event.start), clock(event.end)
        _say_row(*times, str(event.track), f"{event.confidence:.0%}", event.label)
        for at in event.boxes:
            corners = ",".join(f"{corner:.0f}" for corner in at.box)
            say(f"      frame {at.frame} at {at.time:.2f} s: {corners}")

    def add_empty(self, video: str) -> None:
        self._video = None
        say(f"{video}: no events")


def clock(time: float) -> str:
    """Spell seconds as a player shows them, and as a label table may: ``1:02:03.50``."""
    minutes, hundredths = divmod(round(time * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}"


def _entries(videos: Iterable[str]) -> Iterator[str]:
    """Name the sources as their events will: a feature file may hold several videos."""
    for video in videos:
        entries = []
        with suppress(InputError):  # Reading it will report the cause.
            entries = entry_names(Path(video)) if is_feature_file(video) else []
        yield from [f"{video}#{entry}" for entry in entries] if len(entries) > 1 else [video]


def _say_row(start: str, end: str, track: str, confidence: str, label: str) -> None:
    say(f"{start:>12}{end:>12}{track:>7}{confidence:>12}  {label}")


def _announce(paths: Iterable[Path]) -> None:
    for path in paths:
        tell(f"Wrote {path}")
