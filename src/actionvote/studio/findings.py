"""The latest events of each video, which the folder's own journal keeps.

Only their outlines stay in memory. Boxes, voting points and curves are read when they are shown.
"""

import shutil
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from actionvote.errors import InputError
from actionvote.journal.pages import JournalPage, PageDraft
from actionvote.journal.recipe import Recipe
from actionvote.journal.store import Journal
from actionvote.results.types import Curves, Event, Finished, FrameBox
from actionvote.runtime.arrays import Records
from actionvote.runtime.stamps import Stamp
from actionvote.studio.folder import Folder
from actionvote.studio.marks import short_box


@dataclass(frozen=True, eq=False)
class Findings:
    """The events of one video. Videos are named by their keys."""

    events: dict[int, Event]
    """By their numbers in the page."""
    refused: set[int]
    """Those that `detect` gives only for a lower confidence."""
    finished: Finished
    recipe: Recipe
    """What found them."""
    video: Stamp
    place: Path
    """Their page's file."""

    def boxes(self) -> dict[int, tuple[FrameBox, ...]]:
        """Read each event's box in every frame."""
        results = enumerate(JournalPage(self.place).results())
        return {number: each.boxes for number, each in results if isinstance(each, Event)}


class LatestFindings:
    """The findings of all videos that have been searched, by whichever model did so last.

    New ones are first prepared apart, where they wait until their model is adopted.
    """

    def __init__(self, folder: Folder) -> None:
        self.by_video: dict[str, Findings] = {}
        """Replaced, never changed, so that it can be read while a search adds to it."""
        self.revision = 0
        self._folder, self._journal = folder, Journal(folder.own_file("journal"))
        self._prepared = Journal(folder.own_file("prepared"))
        self._lock = threading.Lock()
        self._playing: JournalPage | None = None
        self.refresh()

    def refresh(self) -> None:
        """Show the findings of the videos that are in the folder now."""
        with self._lock:
            shown = {}
            for key, (place, *_) in self._journal.places_of(list(self._folder.videos)).items():
                # Events can be found again: those of a damaged file or a changed video are dropped.
                with suppress(InputError):
                    found = self.by_video.get(key) or self._read(place)
                    if found.video == self._folder.stamp(key):
                        shown[key] = found
            self.by_video = shown
            self.revision += 1

    def has(self, key: str, recipe: Recipe, video: Stamp) -> bool:
        """Tell whether what this search would give is shown or prepared already."""
        found = self.by_video.get(key)
        if found and (found.place, found.video) == (self._journal.place(recipe, key), video):
            return True
        return self._prepared.get(recipe, key, video) is not None

    def prepare(
        self, key: str, results: Iterable[Event | Finished], recipe: Recipe, video: Stamp
    ) -> None:
        """Save a video's events, its end, and after that what was refused, without showing them."""
        draft = PageDraft()
        for result in results:
            if isinstance(result, Event):
                voters = np.sort(result.voters, order="time")
                result = replace(result, box=short_box(result.box), voters=voters)
            draft.add(replace(result, video=key))
        draft.write(self._folder.confine(self._prepared.place(recipe, key)), recipe, video)

    def show(self, key: str, recipe: Recipe) -> None:
        """Put what was prepared, if anything, in the place of a video's earlier findings."""
        prepared, place = self._prepared.place(recipe, key), self._journal.place(recipe, key)
        if not prepared.exists():
            return
        with self._lock:
            self._folder.confine(place).parent.mkdir(exist_ok=True)
            earlier = self.by_video.get(key)
            self.by_video = self.by_video | {key: self._read(prepared.replace(place))}
            self.revision += 1
            self._playing = None
            if earlier and earlier.place != place:
                earlier.place.unlink(missing_ok=True)

    def discard_prepared(self) -> None:
        """Delete what was prepared for models that were never adopted."""
        shutil.rmtree(self._prepared.folder, ignore_errors=True)

    def details(self, key: str, start: float, end: float) -> dict[int, tuple[Records, Records]]:
        """Give the boxes and voters in ``[start, end)`` seconds, by the number of their event."""
        with self._lock:
            found, details = self.by_video.get(key), {}
            for number, event in found.events.items() if found else ():
                if event.start < end and event.end > start:
                    boxes, voters = self._page(key).details(number)
                    details[number] = _within(boxes, start, end), _within(voters, start, end)
            return details

    def curves(self, key: str) -> tuple[Curves, ...]:
        """Give each zone's probabilities of the actions in `Finished.actions`."""
        with self._lock:
            return self._page(key).curves() if key in self.by_video else ()

    def _page(self, key: str) -> JournalPage:
        # A video's page is asked for every few seconds while it plays.
        if self._playing is None or self._playing.path != self.by_video[key].place:
            self._playing = JournalPage(self.by_video[key].place, verify=False)
        return self._playing

    def _read(self, place: Path) -> Findings:
        page = JournalPage(self._folder.confine(place), verify=False)
        outlines = dict(enumerate(page.outlines()))
        events = {number: each for number, each in outlines.items() if isinstance(each, Event)}
        ((end, finished),) = (
            (n, each) for n, each in outlines.items() if isinstance(each, Finished)
        )
        refused = {number for number in events if number > end}
        return Findings(events, refused, finished, page.recipe, page.video, place)


def _within(records: Records, start: float, end: float) -> Records:
    return records[slice(*np.searchsorted(records["time"], (start, end)))].copy()
