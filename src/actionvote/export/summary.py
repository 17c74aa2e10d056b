"""How often and how long each action happened."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from actionvote.datasets.cells import protect
from actionvote.export.events import write_text
from actionvote.export.formats import csv_line, video_cell
from actionvote.results.types import Event
from actionvote.runtime.files import StrPath


@dataclass(frozen=True)
class ActionTotal:
    """One action's events. Two actors who do it at once both count."""

    label: str
    count: int
    total: float
    """Seconds."""

    @property
    def mean(self) -> float:
        """Seconds an event."""
        return self.total / self.count


class Summary:
    """Running totals by video and action. It keeps no events, so a live source can feed it."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._videos: dict[str, dict[str, ActionTotal]] = {}
        self._overall: dict[str, ActionTotal] = {}
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        """Count one more event."""
        for totals in (self._overall, self._videos.setdefault(event.video, {})):
            before = totals.get(event.label, ActionTotal(event.label, 0, 0.0))
            total = before.total + (event.end - event.start)
            totals[event.label] = ActionTotal(event.label, before.count + 1, total)

    def actions(self, video: str | None = None) -> list[ActionTotal]:
        """Give the totals of one video, or of all together, by label."""
        totals = self._overall if video is None else self._videos.get(video, {})
        return [totals[label] for label in sorted(totals)]

    def write(self, path: StrPath) -> None:
        """Save a CSV table with a row for each video and action."""
        write_text(Path(path), [self.as_text(Path(path).parent)])

    def as_text(self, folder: Path) -> str:
        """Give the table that `write` saves, for a file in `folder`."""
        lines = [csv_line(("video", "action", "count", "total_seconds", "mean_seconds"))]
        for video in self._videos:
            name = video_cell(video, folder)
            lines += [
                csv_line((name, protect(a.label), a.count, f"{a.total:.3f}", f"{a.mean:.3f}"))
                for a in self.actions(video)
            ]
        return "".join(lines)
