"""Events as a table for a reader."""

from actionvote.cli.console import say, say_table
from actionvote.export.summary import Summary
from actionvote.results.types import Event


class EventTable:
    """Prints a row at a time. The label comes last, since its width is not known."""

    def __init__(self) -> None:
        self._video: str | None = None
        self._eventful: set[str] = set()

    def add(self, event: Event) -> None:
        if event.video != self._video:
            self._video = event.video
            self._eventful.add(event.video)
            say(f"{event.video}:")
            _say_row("start", "end", "track", "confidence", "action")
        times = clock(event.start), clock(event.end)
        _say_row(*times, str(event.track), f"{event.confidence:.0%}", event.label)
        for at in event.boxes:
            corners = ",".join(f"{corner:.0f}" for corner in at.box)
            say(f"      frame {at.frame} at {at.time:.2f} s: {corners}")

    def finish(self, video: str) -> None:
        if video not in self._eventful:
            self._video = None
            say(f"{video}: no events")

    def add_totals(self, totals: Summary) -> None:
        rows = [(a.label, a.count, f"{a.total:.1f} s", f"{a.mean:.1f} s") for a in totals.actions()]
        if rows:
            say()
            say_table([("action", "events", "total", "mean"), *rows])


def clock(time: float) -> str:
    """Spell seconds as a player shows them, and as a label table may: ``1:02:03.50``."""
    minutes, hundredths = divmod(round(time * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}"


def _say_row(start: str, end: str, track: str, confidence: str, label: str) -> None:
    say(f"{start:>12}{end:>12}{track:>7}{confidence:>12}  {label}")
