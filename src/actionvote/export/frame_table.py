"""Events as a row for each source frame and a column of 0 and 1 for each action."""

import csv
import io
from collections.abc import Iterable, Iterator

import numpy as np

from actionvote.datasets.cells import protect
from actionvote.datasets.example import BACKGROUND
from actionvote.errors import UsageError
from actionvote.export.formats import csv_line
from actionvote.export.found import action_names
from actionvote.export.records import seconds
from actionvote.results.types import Event
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import StrPath
from actionvote.video.source import Video, open_video

_ROWS_AT_ONCE = 10_000


class FrameTable:
    """Marks the frames that are first shown during an event of each action, by any actor.

    Parameters
    ----------
    video
        The video that gave the events. Its own frames are the rows, however they are spaced.
    actions
        Those that get a column even if they never happen, such as a recogniser's ``classes_``.
    end
        Seconds. Later frames get no rows.

    Attributes
    ----------
    video : str
    times : ndarray
        ``(frames,)``: the second at which each is shown.
    columns : dict
        ``(frames,)`` of 0 and 1 for ``background``, which is no action, and then for each action.
    """

    def __init__(
        self,
        video: Video | StrPath | Array,
        events: Iterable[Event],
        *,
        actions: Iterable[object] = (),
        end: float = np.inf,
    ) -> None:
        events = list(events)
        if len({event.video for event in events}) > 1:
            raise UsageError("a frame table describes one video, and these events are of several")
        source = open_video(video)
        times = source.times.round(6)
        self.video, self.times = source.name, times[times < end]
        labels = action_names([*actions, *(event.label for event in events)])
        marks = {label: np.zeros(len(self.times), np.int8) for label in labels}
        idle = np.ones(len(self.times), np.int8)
        for event in events:
            if event.label in marks:
                frames = slice(*np.searchsorted(times, (seconds(event.start), seconds(event.end))))
                marks[event.label][frames], idle[frames] = 1, 0
        self.columns: dict[str, Array] = {BACKGROUND: idle, **marks}

    def lines(self) -> Iterator[str]:
        """Yield it as CSV. It has no times: DeepEthogram takes any further column for an action."""
        yield csv_line(("" if "frame" in self.columns else "frame", *map(protect, self.columns)))
        columns = [np.arange(len(self.times)), *self.columns.values()]
        for first in range(0, len(self.times), _ROWS_AT_ONCE):
            parts = [column[first : first + _ROWS_AT_ONCE].tolist() for column in columns]
            text = io.StringIO()
            csv.writer(text).writerows(zip(*parts, strict=True))
            yield text.getvalue()
