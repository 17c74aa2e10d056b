"""`find`: from examples and an archive to moments."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from actionvote.datasets.example import Example
from actionvote.errors import UsageError
from actionvote.features.extraction import Extraction
from actionvote.features.points import STEP
from actionvote.retrieval.archive import index_videos, list_archive
from actionvote.retrieval.examples import Wanted, as_examples, read_queries
from actionvote.retrieval.index import SETTINGS, Indexed, open_index
from actionvote.retrieval.ranking import Moment, Ranking
from actionvote.retrieval.shortlist import Window
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, Progress
from actionvote.runtime.threads import single_threaded_libraries
from actionvote.video.frames import RATE, Box

MOST_MOMENTS = 1000


def find(
    example: Wanted,
    archive: StrPath | Iterable[StrPath],
    *,
    start: float | None = None,
    end: float | None = None,
    box: Box | None = None,
    top: int = 10,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
    on_error: OnError | None = None,
) -> list[Moment]:
    """Find the moments of an archive that are most like an example: best first, none overlapping.

    Parameters
    ----------
    example
        A video, or an `Example`, or a list of those that all show the same action. Where the
        archive holds an example's own video, its range is left out.
    archive
        Videos, and folders of videos.
    start, end, box
        For a single example: its seconds in the video, and ``(x1, y1, x2, y2)`` round its actor.
    top
        How many moments to give, if the archive has as many.
    jobs, scheduler
        Where videos are read that the index lacks.
    cache
        Whether to keep the index, so that later searches read only new and changed videos.
    on_error
        Called for each video of the archive that cannot be used. Without it, the first raises.
    """
    if top not in range(1, MOST_MOMENTS + 1):
        raise UsageError(f"expected top from 1 to {MOST_MOMENTS}, got {top!r}")
    examples = as_examples(example, start, end, box)
    names = list_archive([archive] if isinstance(archive, str | os.PathLike) else archive, on_error)
    # The feature cache would hash each video again, and take twenty times the index's room.
    queries = read_queries(examples, Extraction(SETTINGS, jobs, cache=False))
    extraction = Extraction(SETTINGS, jobs, cache=False, scheduler=scheduler)
    with open_index(keep=cache) as index:
        indexed = index_videos(names, index, extraction, progress=progress, on_error=on_error)
        videos = [video for video in indexed if len(video.rows)]
        if not videos:
            return []
        with single_threaded_libraries():
            return Ranking(index, videos, queries, list(_own_ranges(examples, videos))).best(top)


def _own_ranges(examples: Sequence[Example], videos: Sequence[Indexed]) -> Iterator[Window]:
    numbers = {os.path.realpath(video.name): number for number, video in enumerate(videos)}
    for example in examples:
        path = os.path.realpath(example.video) if isinstance(example.video, Path) else ""
        if (number := numbers.get(path)) is not None:
            start, end = example.start or 0, example.end or videos[number].duration
            yield Window(number, int(start * RATE / STEP), math.ceil(end * RATE / STEP))
