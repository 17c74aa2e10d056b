"""Where the events of ``actionvote detect`` go: the terminal, files, drawn videos and totals."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from actionvote.cli.console import Failures, outlasting_stdout, printing, say_json, tell
from actionvote.cli.drawings import plan_drawing, save_drawing
from actionvote.cli.event_table import EventTable
from actionvote.cli.inputs import result_names
from actionvote.cli.live_file import LiveFile
from actionvote.cli.outputs import OutputFile
from actionvote.cli.saved_events import SavedEvents
from actionvote.datasets.cells import parse_seconds
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.zones import ZonePlan
from actionvote.errors import UsageError
from actionvote.export.events import FRAMES, check_printable, choose_format, event_text, write_text
from actionvote.export.records import event_record
from actionvote.export.summary import Summary, Window
from actionvote.results.types import Event, Finished
from actionvote.results.wording import describe_unnamed
from actionvote.runtime.progress import passing_to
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
        updates: bool,
        boxes: bool,
        output: Path | None,
        format: str | None,
        probabilities: bool,
        render: Path | None,
        summary: Path | None,
        bin: float | None,
        window: str | None,
        timeline: Path | None,
        zones: ZonePlan | None,
        min_confidence: float | None,
        jobs: int | None,
        has_clips: bool,
        failures: Failures,
    ) -> None:
        format = choose_format(output, format) if output or format else None
        self._printed = None if output else format
        self._names = [name for video in videos for name in result_names(video)] + live_names(live)
        if self._printed:
            if as_json and format != "jsonl":
                raise UsageError(
                    f"--json and --format {format} cannot both be printed; add -o FILE"
                )
            check_printable(self._printed, self._names)
        if updates and self._printed == "jsonl":
            as_json, self._printed = True, None
        elif updates and self._printed:
            raise UsageError(f"--updates and --format {format} cannot both be printed; add -o FILE")
        if has_clips and (stored := next(filter(is_feature_file, videos), None)):
            raise UsageError(f"--clips needs videos, and {stored} holds only features")
        if render and live:
            raise UsageError("--render needs a recording: --clips keeps a live source's events")
        if format == FRAMES:
            _check_frames(videos, live)
        elif probabilities:
            raise UsageError("--probabilities adds columns to the frames; add --format frames")
        if not summary and (bin is not None or window is not None):
            raise UsageError("--bin and --window shape the summary; add --summary FILE")
        self._totals = Summary(bin=bin, window=_parse_window(window))
        if zones:
            self._totals.expect_zones(zones)
        self._zoned, self._min_confidence = bool(zones), min_confidence
        if timeline:
            from actionvote.export.timeline import check_timeline_path

            check_timeline_path(timeline)
        self._prints_json = as_json and not self._printed
        self._table = None if as_json or self._printed else EventTable(zones)
        self._boxes, self._saves_boxes = boxes, boxes or format == "mot"
        self._live, self._has_clips = bool(live), has_clips
        self._jobs, self._failures = jobs, failures
        self.needs_boxes = self._saves_boxes or bool(render)

        inputs, is_live = [model, *videos, *live], bool(live)
        self._drawn = plan_drawing(render, model, videos) if render else {}
        self._saved = self._summary = self._timeline = None
        if output and format:
            self._saved = SavedEvents(
                output,
                format,
                self._names,
                inputs=inputs,
                live=is_live,
                zoned=self._zoned,
                failures=failures,
            )
        if summary:
            self._summary = OutputFile(summary, "table", inputs=inputs, live=is_live)
        if timeline:
            self._timeline = OutputFile(timeline, "timeline", inputs=inputs, live=is_live)
        self._live_summary = LiveFile(self._summary) if self._summary and live else None
        for file, uses in Counter(output.file for output in self._outputs()).items():
            if uses > 1:
                raise UsageError(f"{file} is named for two outputs; give each its own file")

        self._unread = set(self._names)
        self._eventful: set[str] = set()

    def deliver(
        self,
        found: Iterable[Event | Finished],
        actions: Iterable[object],
        origins: Mapping[str, str],
    ) -> None:
        """Make all outputs.

        Parameters
        ----------
        actions
            All that could be found.
        origins
            The key of each video whose events are in the journal.
        """
        self._totals.expect(actions)
        with outlasting_stdout(bool(self._outputs()) or self._has_clips), suppress(_NothingRead):
            items = self._pass_on(found, origins)
            if self._saved:
                self._saved.save(items, self._unread, self._totals.labels)
            elif self._printed:
                self._print(items, self._printed)
            deque(items, maxlen=0)  # A file that cannot be written must not cost the others.
            self._sum_up()

    def _outputs(self) -> list[OutputFile]:
        saved = self._saved.outputs if self._saved else []
        return [*saved, *filter(None, (self._summary, self._timeline)), *self._drawn.values()]

    def _print(self, items: Iterable[Event | Finished], format: str) -> None:
        text = event_text(
            items,
            format,
            videos=self._names,
            unread=self._unread,
            actions=self._totals.labels,
            zoned=self._zoned,
            live=self._live,
        )
        for piece in text:
            with printing():
                write_text(None, [piece])

    def _pass_on(
        self, found: Iterable[Event | Finished], origins: Mapping[str, str]
    ) -> Iterator[Event | Finished]:
        """Count each item, yield it as it is to be saved, and show it once it is."""
        to_draw: dict[str, list[Event]] = {}
        for item in found:
            if isinstance(item, Finished):
                self._finish(item, to_draw.pop(item.video, []), origins.get(item.video))
                yield item
                continue
            bare = replace(item, boxes=(), voters=item.voters[:0].copy())
            if item.state == "end":
                if item.video in self._drawn:
                    to_draw.setdefault(item.video, []).append(item)
                self._count(bare)
                yield replace(item if self._saves_boxes else bare, id=None, at=None)
            shown = item if self._boxes else bare
            if self._table:
                self._table.add(shown)
            elif self._prints_json:
                say_json(event_record(shown, boxes=self._boxes))
        if not any(source.duration for source in self._totals.sources):
            raise _NothingRead

    def _count(self, event: Event) -> None:
        self._totals.add(event, watching=True)
        self._eventful.add(event.video)
        if self._live_summary:
            self._live_summary.rewrite(self._summary_text())

    def _finish(self, source: Finished, events: Sequence[Event], origin: str | None) -> None:
        self._totals.add(source)
        self._unread.discard(source.video)
        self._say_unnamed(source)
        if output := self._drawn.get(source.video):
            with passing_to(self._failures):
                save_drawing(source.video, events, output, origin=origin, jobs=self._jobs)

    def _say_unnamed(self, source: Finished) -> None:
        has_events = source.video in self._eventful
        lines = describe_unnamed(
            source.unnamed, has_events=has_events, min_confidence=self._min_confidence
        )
        if not source.duration:
            lines = []  # It never gave a picture.
        if self._table:
            self._table.finish(source.video, lines, has_events=has_events)
        elif lines and not has_events:
            tell(f"{source.video}: no events: {'; '.join(lines)}")

    def _summary_text(self) -> str:
        assert self._summary
        return "".join(self._totals.lines(self._summary.path.parent))

    def _sum_up(self) -> None:
        if self._table:
            self._table.add_totals(self._totals)
        lacks = self._failures.sources
        with passing_to(self._failures):
            if self._live_summary:
                self._live_summary.rewrite(self._summary_text())
                self._live_summary.close()
            elif self._summary:
                with self._summary.saving(lacks=lacks) as scratch:
                    write_text(scratch, self._totals.lines(self._summary.path.parent))
                tell(f"Wrote {self._summary.path}")
        if self._timeline:
            from actionvote.export.timeline import write_timeline

            with passing_to(self._failures):
                with self._timeline.saving(lacks=lacks) as scratch:
                    write_timeline(scratch, self._totals)
                tell(f"Wrote {self._timeline.path}")


def _check_frames(videos: Sequence[str], live: Sequence[str]) -> None:
    if live:
        raise UsageError("--format frames needs a recording: a live source's frames are not kept")
    if stored := next(filter(is_feature_file, videos), None):
        raise UsageError(f"--format frames needs videos, and {stored} holds only features")


def _parse_window(text: str | None) -> Window | None:
    if text is None:
        return None
    parts = [part.strip() for part in text.split(",")]
    if len(parts) != 2 or any(part and parse_seconds(part) is None for part in parts):
        raise UsageError(f"expected --window as START,END in seconds or m:ss, got {text!r}")
    return parse_seconds(parts[0]), parse_seconds(parts[1])
