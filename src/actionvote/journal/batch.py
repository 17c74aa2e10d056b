"""Going through videos, of which some may have been finished before.

Like the feature cache, whatever goes wrong with the journal here costs time and nothing else.
"""

import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar, cast

from actionvote.errors import ActionVoteWarning, OutputError
from actionvote.features.cache import cache_key
from actionvote.journal.pages import JournalItem, JournalPage, PageDraft
from actionvote.journal.recipe import Recipe
from actionvote.journal.store import Journal
from actionvote.results.types import Event
from actionvote.runtime.stamps import Stamp
from actionvote.video.names import stamp_video

Found = TypeVar("Found", bound=JournalItem)
Find = Callable[[Sequence[str]], Generator[Found, None, None]]
"""Gives the results of videos in their order: one answer each, or events and then `Finished`."""


class ResumableBatch:
    """Videos, by their paths as given, and what a journal has of them."""

    def __init__(self, journal: Journal, recipe: Recipe, videos: Sequence[str]) -> None:
        self._journal, self._recipe = journal, recipe
        self._order = {video: place for place, video in enumerate(dict.fromkeys(videos))}
        self._stamps = {video: stamp for video in self._order if (stamp := _stamp(video))}
        self.origins = {video: cache_key(recipe.key, s) for video, s in self._stamps.items()}
        """For each video, what is equal only for equal results."""
        self.done = [video for video in self._stamps if self._page(video)]

    def results(self, find: Find[Found]) -> Generator[Found, None, None]:
        """Yield what `find` would for all the videos, but call it only for the unfinished."""
        waiting, done = deque(self.done), set(self.done)
        rest = [video for video in self._order if video not in done]

        def replay(before: int) -> Iterator[Found]:
            while waiting and self._order[waiting[0]] < before:
                yield from self._replay(waiting.popleft(), find)

        if rest:
            yield from replay(self._order[rest[0]])
            with closing(self._record(rest, find)) as found:
                for result in found:
                    # Each video of a feature file is named FILE#VIDEO.
                    names = result.video, result.video.partition("#")[0]
                    yield from replay(next((self._order[n] for n in names if n in self._order), 0))
                    yield result
        yield from replay(len(self._order))
        self._journal.drop_unused()

    def _page(self, video: str) -> JournalPage | None:
        return self._journal.get(self._recipe, _name(video), self._stamps[video])

    def _replay(self, video: str, find: Find[Found]) -> Iterator[Found]:
        if (page := self._page(video)) is None:  # The cache may be emptied at any time.
            yield from self._record([video], find)
            return
        for result in page.results():
            for line in () if isinstance(result, Event) else result.warnings:
                warnings.warn(line, ActionVoteWarning, stacklevel=2)
            yield cast(Found, result)

    def _record(self, videos: Sequence[str], find: Find[Found]) -> Generator[Found, None, None]:
        video, draft = None, PageDraft()
        with closing(find(videos)) as found:
            for result in found:
                if result.video != video:
                    video, draft = result.video, PageDraft()
                if stamp := self._stamps.get(video):
                    draft.add(result)
                    # The video may have changed while it waited for its turn.
                    if not isinstance(result, Event) and _stamp(video) == stamp:
                        with suppress(OutputError):
                            place = self._journal.place(self._recipe, _name(video))
                            draft.write(place, self._recipe, stamp)
                yield result


def _name(video: str) -> str:
    """The path as it was given is in the results, and means another file in another folder."""
    return f"{Path.cwd()}\0{video}" if not Path(video).is_absolute() else video


def _stamp(video: str) -> Stamp | None:
    with suppress(OSError, ValueError):
        if (path := Path(video)).is_file() or path.is_dir():
            return stamp_video(path)
    return None
