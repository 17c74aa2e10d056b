"""Many videos in, a stream of features for each out: in order, in parallel, in bounded memory.

Sources are opened, and their pieces extracted, through one executor. A bad source travels the
same way as its error, so that it keeps its place and disturbs no other.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from actionvote.errors import InputError
from actionvote.features.cache import fingerprint
from actionvote.features.extractors import new_looker
from actionvote.features.pieces import Piece, cut, with_frames
from actionvote.features.request import Request, Source, Stream
from actionvote.features.settings import FeatureSettings
from actionvote.features.stored import StoredFeatures
from actionvote.features.stream import Snippet
from actionvote.runtime.executors import Executor, open_executor
from actionvote.runtime.progress import Progress
from actionvote.runtime.threads import count_jobs
from actionvote.video.source import Video, open_video

_Opened = tuple[Video, str | None]
"""A video and its fingerprint."""


@dataclass(frozen=True)
class Extraction:
    """Which features to extract, and where.

    Attributes
    ----------
    jobs
        Threads on this machine; ``None`` is one for each core.
    cache
        Whether to use the feature cache.
    scheduler
        The address of a Dask scheduler whose workers do the work.
    """

    settings: FeatureSettings
    jobs: int | None = None
    cache: bool = True
    scheduler: str | None = None

    def streams(
        self,
        requests: Sequence[Request],
        then: Callable[[Snippet], Snippet],
        *,
        progress: Progress | None = None,
        probed: Mapping[str, Video] | None = None,
    ) -> Generator[Stream, None, None]:
        """Yield a stream for each request, or for each video of a feature file.

        Parameters
        ----------
        then
            Applied to each snippet by the worker that extracted it.
            `unchanged` gives the features as they are.
        progress
            Told how many requests are done, with fractions for the pieces of a video.
        probed
            Videos that were just opened, by path, and need not be opened again.
        """
        report = progress or (lambda done, total: None)
        report(0, len(requests))
        is_stored = [request.is_stored for request in requests]
        videos = [request for request, skip in zip(requests, is_stored, strict=True) if not skip]
        if videos and self.scheduler is None:
            new_looker(self.settings, range(0))  # Any download, or its failure, comes first.
        stored = StoredFeatures(self.settings, then)
        with open_executor(jobs=self.jobs, scheduler=self.scheduler) as executor:
            batch = _Batch(self, executor, videos, then, probed or {})
            for number, request in enumerate(requests):
                if is_stored[number]:
                    yield from stored.streams(request)
                else:
                    snippets = batch.take(request, partial(_report, report, number, len(requests)))
                    kind, extractor = self.settings.kind, self.settings.extractor
                    yield Stream(request, request.name, kind, extractor, snippets)
                    batch.skip_rest()
                report(number + 1, len(requests))


def unchanged(snippet: Snippet) -> Snippet:
    """Leave a snippet as it is."""
    return snippet


def _report(progress: Progress, done: int, total: int, fraction: float) -> None:
    progress(done + fraction, total)


class _Batch:
    """The pieces of all videos in one queue, which is taken apart again video by video."""

    def __init__(
        self,
        extraction: Extraction,
        executor: Executor,
        requests: list[Request],
        then: Callable[[Snippet], Snippet],
        probed: Mapping[str, Video],
    ) -> None:
        self._extraction, self._executor, self._requests = extraction, executor, requests
        self._probed = probed if executor.local else {}  # Workers elsewhere may not see them.
        self._fractions: deque[float] = deque()
        """For each task under way, how much of its video is done with it. 1 marks the last."""
        self._unfinished = False
        self._outcomes = executor.map(partial(_extract, then), self._tasks())

    def take(self, request: Request, report: Callable[[float], None]) -> Iterator[Snippet]:
        """Return the snippets of the next video."""
        self._unfinished = True
        return self._snippets(request, report)

    def skip_rest(self) -> None:
        """Pass over whatever was not read of the current video."""
        while self._unfinished:
            self._next()

    def _next(self) -> tuple[list[Snippet] | InputError, float]:
        outcome, fraction = next(self._outcomes), self._fractions.popleft()
        self._unfinished = fraction < 1
        return outcome, fraction

    def _snippets(self, request: Request, report: Callable[[float], None]) -> Iterator[Snippet]:
        empty = True
        while self._unfinished:
            outcome, fraction = self._next()
            if isinstance(outcome, InputError):
                raise InputError(request.name, outcome.cause) from outcome
            report(fraction)
            empty &= not outcome
            yield from outcome
        if empty:
            raise InputError(
                request.name, "has no frame that can be decoded in the range asked for"
            )

    def _tasks(self) -> Iterator[Piece | InputError]:
        for request, opened in zip(self._requests, self._open_all(), strict=True):
            try:
                for fraction, piece in self._pieces(request, opened):
                    self._fractions.append(fraction)
                    yield piece
            except InputError as error:
                self._fractions.append(1)
                yield error

    def _open_all(self) -> Iterator[_Opened | InputError]:
        """Open each file once, however many of its ranges are asked for."""
        paths = [request.path for request in self._requests]
        last_use = {path: number for number, path in enumerate(paths) if path is not None}
        # Workers elsewhere have another working folder.
        locate = str if self._executor.local else lambda path: str(Path(path).absolute())
        open_file = partial(_open, self._extraction.cache, self._probed)
        opened = self._executor.map(open_file, map(locate, last_use))
        known: dict[str, _Opened | InputError] = {}
        for number, path in enumerate(paths):
            if path is None:
                yield open_file(self._requests[number].source)
                continue
            if path not in known:
                known[path] = self._blame_cluster(path, next(opened))
            yield known.pop(path) if last_use[path] == number else known[path]

    def _blame_cluster(self, path: str, opened: _Opened | InputError) -> _Opened | InputError:
        """Tell a file that only the workers fail to open from one that is bad."""
        if isinstance(opened, InputError) and not self._executor.local:
            with suppress(InputError):
                open_video(path)
                advice = "they need it at the same path as this machine"
                return InputError(path, f"the workers cannot open it ({opened.cause}); {advice}")
        return opened

    def _pieces(
        self, request: Request, opened: _Opened | InputError
    ) -> Iterator[tuple[float, Piece]]:
        if isinstance(opened, InputError):
            raise opened
        (video, content), settings = opened, self._extraction.settings
        parts = cut(Piece(video, settings, request.region, *request.frames, content, request.zones))
        if not parts:
            raise InputError(request.name, f"ends at {video.duration:g} s, before the range starts")
        jobs, local = count_jobs(self._extraction.jobs), self._executor.local
        # Cores that get no piece of their own help to decode.
        spare = max(jobs // (len(parts) * len(self._requests)), 1) if local else 1
        for number, piece in enumerate(with_frames(parts, threads=jobs, local=local), 1):
            yield number / len(parts), replace(piece, threads=spare)


def _open(cache: bool, probed: Mapping[str, Video], source: Source) -> _Opened | InputError:
    try:
        video = open_video(probed.get(source, source) if isinstance(source, str) else source)
        # A video that was opened by the caller may have been given another frame rate.
        return video, fingerprint(Path(source)) if cache and isinstance(source, str) else None
    except InputError as error:
        return error
    except OSError as error:
        return InputError(source, f"cannot be read: {error.strerror}")


def _extract(
    then: Callable[[Snippet], Snippet], task: Piece | InputError
) -> list[Snippet] | InputError:
    if isinstance(task, InputError):
        return task
    try:
        snippets = task.extract()
    except InputError as error:
        return error
    return list(map(then, snippets))
