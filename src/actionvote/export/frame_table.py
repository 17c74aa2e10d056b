"""Events as a row for each source frame and a column of 0 and 1 for each action."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from actionvote.datasets.cells import protect
from actionvote.datasets.example import BACKGROUND
from actionvote.errors import UsageError
from actionvote.export.formats import csv_line
from actionvote.export.found import Result, action_names, events_and_ends
from actionvote.export.records import seconds
from actionvote.recognizer.detection import Recording
from actionvote.results.types import Event, Finished
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import StrPath
from actionvote.video.source import Video, open_video

_ROWS_AT_ONCE = 10_000


class FrameTable:
    """Marks the frames that are first shown during an event of each action, by any actor.

    Parameters
    ----------
    video
        A `Recording`, or the video that gave the `events`. Its own frames are the rows, however
        they are spaced. With zones, all frames come once for each zone.
    events
        Events; or a recording, which also tells its actions, zones and probabilities.
    actions
        More that get a column even if they never happen, such as a recogniser's ``classes_``.
    end
        Seconds. Later frames get no rows.

    Attributes
    ----------
    video : str
    frames, times : ndarray
        ``(rows,)``: each one's frame, and the second at which it is shown.
    zones : ndarray or None
        ``(rows,)``: each one's zone, where there are zones.
    columns : dict
        ``(rows,)`` of 0 and 1 for ``background``, which is no action, and then for each action.
    probabilities : dict
        ``(rows,)`` under ``probability_`` and each action, where these were asked for.
    """

    def __init__(
        self,
        video: Recording | Video | StrPath | Array,
        events: Result | Iterable[Result] | None = None,
        *,
        actions: Iterable[object] = (),
        end: float = np.inf,
    ) -> None:
        if isinstance(video, Recording):
            events = video if events is None else events
            video = video.video
        if events is None:
            raise UsageError("expected a recording, or a video and its events")
        items = list(events_and_ends(events))
        if len({item.video for item in items}) > 1:
            raise UsageError("a frame table describes one video, and these events are of several")
        found = [item for item in items if isinstance(item, Event)]
        told = next((item for item in items if isinstance(item, Finished)), Finished("", 0))
        source = open_video(video)
        times = source.times.round(6)
        times = times[times < end]
        zones = list(dict.fromkeys([*told.zones, *(event.zone for event in found)])) or [None]
        self.video, self.times = source.name, np.tile(times, len(zones))
        self.frames = np.tile(np.arange(len(times)), len(zones))
        self.zones = None if zones == [None] else np.array(zones, object).repeat(len(times))

        labels = action_names([*actions, *told.actions, *(event.label for event in found)])
        marks = {label: np.zeros((len(zones), len(times)), np.int8) for label in labels}
        idle = np.ones((len(zones), len(times)), np.int8)
        for event in found:
            if event.label in marks:
                frames = slice(*np.searchsorted(times, (seconds(event.start), seconds(event.end))))
                place = zones.index(event.zone), frames
                marks[event.label][place], idle[place] = 1, 0
        self.columns: dict[str, Array] = {
            name: own.ravel() for name, own in {BACKGROUND: idle, **marks}.items()
        }
        self.probabilities = _probabilities(told, zones, times) if told.curves else {}

    def lines(self) -> Iterator[str]:
        """Yield it as CSV. It has no times: DeepEthogram takes any further column for an action."""
        header = ["" if "frame" in self.columns else "frame"]
        columns: list[Array] = [self.frames]
        if self.zones is not None:
            cells = {zone: protect(zone or "") for zone in set(self.zones)}
            header.append("zone")
            columns.append(np.array([cells[zone] for zone in self.zones], object))
        yield csv_line([*header, *map(protect, self.columns), *self.probabilities])
        columns += [*self.columns.values(), *self.probabilities.values()]
        for first in range(0, len(self.times), _ROWS_AT_ONCE):
            parts = [column[first : first + _ROWS_AT_ONCE].tolist() for column in columns]
            text = io.StringIO()
            csv.writer(text).writerows(zip(*parts, strict=True))
            yield text.getvalue()


def _probabilities(told: Finished, zones: Sequence[str | None], times: Array) -> dict[str, Array]:
    """Give each frame the probabilities of the step in which it is first shown."""
    table = np.zeros((len(zones), len(times), len(told.actions)))
    for curves in told.curves:
        if len(curves.probabilities):
            steps = (times / curves.step).round(6).astype(int)
            table[zones.index(curves.zone)] = curves.probabilities.take(steps, 0, mode="clip")
    return {
        f"probability_{label}": table[..., told.actions.index(label)].ravel().round(4)
        for label in action_names(told.actions)
    }
