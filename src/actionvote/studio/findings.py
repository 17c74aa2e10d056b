"""The latest events of each video, which the folder's own journal keeps.

Only their outlines stay in memory. Boxes and voting points are read when they are shown.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from actionvote.errors import InputError
from actionvote.journal.pages import JournalPage, PageDraft
from actionvote.journal.recipe import Recipe
from actionvote.journal.store import Journal
from actionvote.results.types import Event
from actionvote.runtime.arrays import Floats, Records
from actionvote.runtime.stamps import Stamp
from actionvote.studio.folder import Folder


@dataclass(frozen=True, eq=False)
class Findings:
    """The events of one video, in order of start. Videos are named by their keys."""

    events: list[Event]
    recipe: Recipe
    """What found them."""
    place: Path
    """Their page's file."""

    @cached_property
    def spans(self) -> Floats:
        return np.reshape([(event.start, event.end) for event in self.events], (-1, 2))

    @cached_property
    def boxes(self) -> Floats:
        return np.reshape([event.box for event in self.events], (-1, 4))


class LatestFindings:
    """The findings of all videos that have been searched, by whichever model did so last."""

    def __init__(self, folder: Folder) -> None:
        self.by_video: dict[str, Findings] = {}
        """Replaced, never changed, so that it can be read while a search adds to it."""
        self.revision = 0
        self._folder, self._journal = folder, Journal(folder.own_file("journal"))
        self._lock = threading.Lock()
        self._playing: JournalPage | None = None
        for key, (place, *_) in self._journal.places_of(list(folder.videos)).items():
            # Events can be found again: those of a damaged file or a changed video are dropped.
            with suppress(InputError):
                page = JournalPage(folder.confine(place), verify=False)
                if page.video == folder.stamp(key):
                    self._show(key, page)

    def recall(self, key: str, recipe: Recipe, video: Stamp) -> bool:
        """Tell whether the findings are already those that this search would give."""
        found, page = self.by_video.get(key), self._journal.get(recipe, key, video)
        return found is not None and page is not None and page.path == found.place

    def put(self, key: str, events: Sequence[Event], recipe: Recipe, video: Stamp) -> None:
        """Save a video's events, with their boxes and voters, in the place of earlier ones."""
        draft = PageDraft()
        for event in events:
            box = tuple(round(float(corner), 1) for corner in event.box)
            voters = np.sort(event.voters, order="time")
            draft.add(replace(event, video=key, box=box, voters=voters))  # type: ignore[arg-type]
        place = self._folder.confine(self._journal.place(recipe, key))
        with self._lock:
            earlier = self.by_video.get(key)
            draft.write(place, recipe, video)
            self._show(key, JournalPage(place, verify=False))
            self.revision += 1
            self._playing = None
            if earlier and earlier.place != place:
                earlier.place.unlink(missing_ok=True)

    def details(self, key: str, start: float, end: float) -> dict[int, tuple[Records, Records]]:
        """Give the boxes and voters in ``[start, end)`` seconds, by the number of their event."""
        with self._lock:
            if (found := self.by_video.get(key)) is None:
                return {}
            # A video's page is asked for every few seconds while it plays.
            if self._playing is None or self._playing.path != found.place:
                self._playing = JournalPage(found.place, verify=False)
            details = {}
            for number in np.flatnonzero((found.spans[:, 0] < end) & (found.spans[:, 1] > start)):
                boxes, voters = self._playing.details(int(number))
                details[int(number)] = _within(boxes, start, end), _within(voters, start, end)
            return details

    def with_boxes(self, key: str) -> list[Event]:
        """Give a video's events, each with its box in every frame."""
        with self._lock:
            page = JournalPage(self.by_video[key].place)
            return [result for result in page.results() if isinstance(result, Event)]

    def _show(self, key: str, page: JournalPage) -> None:
        events = [result for result in page.outlines() if isinstance(result, Event)]
        self.by_video = self.by_video | {key: Findings(events, page.recipe, page.path)}


def _within(records: Records, start: float, end: float) -> Records:
    return records[slice(*np.searchsorted(records["time"], (start, end)))].copy()
