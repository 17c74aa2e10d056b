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
from actionvote.features.settings import FeatureSettings
from actionvote.features.stream import Snippet, stream_features
from actionvote.video.frames import Box, Frames
from actionvote.video.names import stamp_video
from actionvote.video.reader import pieces, read_frames
from actionvote.video.source import Video

LONGEST = 2000
"""Working frames. A longer run without a place to seek to is decoded in order, and shared out."""

_SHARE = 750
_THREADED_PIXELS = 640 * 360
"""Smaller pictures decode faster than threads can be handed them."""


@dataclass(frozen=True)
class Piece:
    """The working frames ``[start, stop)`` of a video, as one task."""

    video: Video
    settings: FeatureSettings
    region: Box | None
    start: int
    stop: int
    content: str | None
    """The video's fingerprint, or ``None`` to leave the cache alone."""
    seekable: bool = True
    threads: int = 1
    chunks: tuple[Frames, ...] | None = None
    """The frames, where they were decoded before the task was handed out."""

    @property
    def key(self) -> str:
        method = self.settings.kind, self.settings.extractor
        return cache_key(self.content, method, self.region, self.start, self.stop)

    @property
    def needed(self) -> tuple[int, int]:
        """The range of working frames on which the piece's features depend."""
        context, delay = _margins(self.settings)
        return max(self.start - context, 0), self.stop + delay

    def read(self) -> Iterator[Frames]:
        """Decode the frames that are `needed`."""
        start, stop = self.needed
        return read_frames(
            self.video,
            size=self.settings.size,
            region=self.region,
            start=start,
            stop=stop,
            blend=self.settings.family.blend,
            threads=self.threads if self.video.width * self.video.height > _THREADED_PIXELS else 1,
        )

    def extract(self) -> Snippet | None:
        """Return the features, from the cache if it has them. ``None`` if no frame decodes."""
        kept = FeatureCache.of_user() if self.content else None
        if kept and (snippet := kept.get(self.key)):
            return snippet
        chunks = self.read() if self.chunks is None else self.chunks
        parts = list(stream_features(chunks, self.settings))
        unchanged = _check_unchanged(self.video)
        if not parts:
            return None
        snippet = Snippet.join(parts).between(self.start, self.stop)
        if kept and unchanged:
            kept.put(self.key, snippet)
        return snippet


def cut(whole: Piece) -> list[Piece]:
    """Cut a range of a video into pieces. Where the cuts fall depends on the video alone."""
    parts = []
    for start, stop in pieces(whole.video, lead=_margins(whole.settings)[0]):
        count = 1 if stop - start <= LONGEST else math.ceil((stop - start) / _SHARE)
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
        if piece.seekable or (local and piece.content and piece.key in FeatureCache.of_user()):
            chunks = None if piece.seekable else chunks
            yield piece
            continue
        if chunks is None:
            held.clear()
            chunks = replace(piece, stop=parts[-1].stop, threads=threads).read()
        _slide(held, chunks, *piece.needed)
        yield replace(piece, chunks=tuple(held))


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
