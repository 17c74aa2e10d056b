"""Events as a table for a reader."""

from collections.abc import Sequence

from actionvote.cli.console import printable, say, say_table
from actionvote.datasets.zones import ZonePlan
from actionvote.export.summary import Summary
from actionvote.results.types import Event
from actionvote.results.wording import clock


class EventTable:
    """Prints a row at a time. The label comes last, since its width is not known."""

    def __init__(self, zones: ZonePlan | None) -> None:
        self._video: str | None = None
        names = [name for own in zones.by_video.values() for name in own] if zones else []
        self._zone_width = max(len(printable(name)) for name in ("zone", *names)) if names else 0

    def add(self, event: Event) -> None:
        if event.video != self._video:
            self._video = event.video
            say(f"{event.video}:")
            titles = "start", "end", "track", "confidence", "zone", "action"
            self._say_row("time" if event.started_at else None, *titles)
        time = f"{event.started_at:%H:%M:%S}" if event.started_at else None
        end = {"start": "started", "cancel": "cancelled"}.get(event.state) or clock(event.end)
        figures = clock(event.start), end, str(event.track), f"{event.confidence:.0%}"
        self._say_row(time, *figures, event.zone or "", event.label)
        for at in event.boxes:
            corners = ",".join(f"{corner:.0f}" for corner in at.box)
            say(f"      frame {at.frame} at {at.time:.2f} s: {corners}")

    def finish(self, video: str, unnamed: Sequence[str], *, has_events: bool) -> None:
        """End a source's rows with what was seen and not named."""
        if not has_events or (unnamed and video != self._video):
            self._video = None
            say(f"{video}:" if has_events else f"{video}: no events")
        for line in unnamed:
            say(f"  {line}")

    def add_totals(self, totals: Summary) -> None:
        rows = [
            (a.zone, a.label, a.count, f"{a.total:.1f} s", f"{a.mean:.1f} s")
            for a in totals.actions()
        ]
        if rows:
            say()
            header, first = ("zone", "action", "events", "total", "mean"), not self._zone_width
            say_table([row[first:] for row in (header, *rows)])

    def _say_row(
        self,
        time: str | None,
        start: str,
        end: str,
        track: str,
        confidence: str,
        zone: str,
        label: str,
    ) -> None:
        place = f"{printable(zone):<{self._zone_width}}  " if self._zone_width else ""
        dated = f"{time:>10}" if time else ""
        say(f"{dated}{start:>12}{end:>12}{track:>7}{confidence:>12}  {place}{label}")
