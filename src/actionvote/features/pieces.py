"""Cutting a video into pieces that workers extract on their own.

A piece is read from the extractor's ``context`` frames before it to ``delay`` frames after it, and
only the middle is kept. So the pieces join up to exactly what one pass over the video gives.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from actionvote.errors import InputError
from actionvote.features.cache import FeatureCache, cache_key
from actionvote.features.extractors import new_extractor
from actionvote.features.settings import LOOK_CONTEXT, FeatureSettings
from actionvote.features.stream import FeatureStream, Snippet
from actionvote.video.frames import Box, Frames
from actionvote.video.names import stamp_video
from actionvote.video.reader import pieces, read_frames
from actionvote.video.reading import Region
from actionvote.video.source import Video

LONGEST = 2000
"""Working frames. A longer run without a place to seek to is decoded in order, and shared out."""

_SHARE, _DETAILED_SHARE = 750, 200  # frames, which are held in memory
_THREADED_PIXELS = 640 * 360
"""Smaller pictures decode faster than threads can be handed them."""


@dataclass(frozen=True)
class Piece:
    """The working frames ``[start, stop)`` of a video, as one task."""

    video: Video
    settings: FeatureSettings
    region: Region | None
    start: int
    stop: int
    content: str | None
    """The video's fingerprint, or ``None`` to leave the cache alone."""
    zones: tuple[Box, ...] = ()
    seekable: bool = True
    threads: int = 1
    chunks: tuple[Frames, ...] | None = None
    """The frames, where they were decoded before the task was handed out."""

    @property
    def keys(self) -> list[str]:
        """What each zone's features are called in the cache."""
        method = self.settings.kind, self.settings.extractor
        regions = self.zones or [self.region]
        return [cache_key(self.content, method, each, self.start, self.stop) for each in regions]

    @property
    def needed(self) -> tuple[int, int]:
        """The range of working frames on which the piece's features depend."""
        context, delay = _margins(self.settings)
        context += LOOK_CONTEXT * self.settings.looks
        return max(self.start - context, 0), self.stop + delay

    def read(self) -> Iterator[Frames]:
        """Decode the frames that are `needed`."""
        start, stop = self.needed
        reading = self.settings.reading
        reading["region"], reading["zones"] = self.region, self.zones
        return read_frames(
            self.video,
            start=start,
            stop=stop,
            threads=self.threads if self.video.width * self.video.height > _THREADED_PIXELS else 1,
            **reading,
        )

    def extract(self) -> list[Snippet]:
        """Return each zone's features, from the cache if it has them. None if no frame decodes."""
        kept = FeatureCache.of_user() if self.content else None
        if kept and len(found := list(filter(None, map(kept.get, self.keys)))) == len(self.keys):
            return found
        streams = [FeatureStream(self.settings, range(self.start, self.stop)) for _ in self.keys]
        parts: list[list[Snippet]] = [[] for _ in streams]
        for frames in self.read() if self.chunks is None else self.chunks:
            for own, stream, zone in zip(parts, streams, frames.zones, strict=True):
                own += stream.feed(zone)
        parts = [own + stream.flush() for own, stream in zip(parts, streams, strict=True)]
        unchanged = _check_unchanged(self.video)
        snippets = [Snippet.join(own).between(self.start, self.stop) for own in parts if own]
        if kept and unchanged:
            for key, snippet in zip(self.keys, snippets, strict=False):
                kept.put(key, snippet)
        return snippets


def cut(whole: Piece) -> list[Piece]:
    """Cut a range of a video into pieces. Where the cuts fall depends on the video alone."""
    video, parts = whole.video, []
    detailed = 0 < whole.settings.family.detail <= min(video.width, video.height)
    most = _DETAILED_SHARE if detailed else _SHARE
    for start, stop in pieces(video, lead=_margins(whole.settings)[0]):
        count = 1 if stop - start <= LONGEST else math.ceil((stop - start) / most)
        cuts = [start + (stop - start) * share // count for share in range(count + 1)]
        for first, last in pairwise(cuts):
            first, last = max(first, whole.start), min(last, whole.stop)
            if first < last:
                parts.append(replace(whole, start=first, stop=last, seekable=count == 1))
    return parts


def with_frames(parts: list[Piece], *, threads: int, local: bool) -> Iterator[Piece]:
    """Give the pieces that cannot be reached by seeking their frames, from one pass of decoding.

    A `local` worker sees the cache that we see, so its cached pieces need no frames.
    """
    chunks: Iterator[Frames] | None = None
    held: deque[Frames] = deque()
    for piece in parts:
        if piece.seekable or (local and piece.content and _is_cached(piece)):
            chunks = None if piece.seekable else chunks
            yield piece
            continue
        if chunks is None:
            held.clear()
            chunks = replace(piece, stop=parts[-1].stop, threads=threads).read()
        _slide(held, chunks, *piece.needed)
        yield replace(piece, chunks=tuple(held))


def _is_cached(piece: Piece) -> bool:
    return all(key in FeatureCache.of_user() for key in piece.keys)


def _check_unchanged(video: Video) -> bool:
    """Tell whether the file is still the one that was hashed. Refuse one that is other footage.

    Each piece opens the file anew, and so would read whatever has taken its place.
    """
    if video.path is None or video.stamp is None:
        return True
    try:
        now = stamp_video(video.path)
    except OSError:
        return False
    if not now.continues(video.stamp):
        raise InputError(video.name, "was replaced while it was being read")
    return now == video.stamp


def _slide(held: deque[Frames], chunks: Iterable[Frames], start: int, stop: int) -> None:
    """Move a window of chunks on, until it holds just those that meet ``[start, stop)``."""
    while held and held[0].stop <= start:
        held.popleft()
    if held and held[-1].stop >= stop:
        return
    for chunk in chunks:
        if chunk.stop > start:
            held.append(chunk)
        if chunk.stop >= stop:
            return


@cache
def _margins(settings: FeatureSettings) -> tuple[int, int]:
    extractor = new_extractor(settings)
    return extractor.context, extractor.delay
