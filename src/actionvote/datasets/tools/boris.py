"""BORIS's clock, which runs along a whole observation and not along one video."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from actionvote.datasets.bouts import without_shared_groups
from actionvote.datasets.clocks import POINT_SECONDS, around, from_player
from actionvote.datasets.example import Example
from actionvote.datasets.notes import Notes
from actionvote.datasets.paths import VideoFinder
from actionvote.errors import InputError
from actionvote.video.frames import RATE

LENGTH_SLACK = 1.0
"""Seconds by which two programs may differ over the length of one file."""


@dataclass(frozen=True)
class Medium:
    """A file in the playlist of the first player, which keeps the time."""

    path: Path
    length: float | None = None
    start: float | None = None
    """When it starts, where that is not as the one before ends."""


@dataclass(frozen=True)
class Observation:
    """Bouts on BORIS's clock. They have no video yet, and a point event has no end."""

    playlist: Sequence[Medium]
    offset: float
    bouts: Sequence[Example]


def place_bouts(
    path: Path, observations: Sequence[Observation], videos: VideoFinder, notes: Notes
) -> list[Example]:
    """Give each bout its video and that video's own times. One across two files is cut in two."""
    examples, unseen = [], []
    for observation in observations:
        try:
            playlist = list(_timed(observation.playlist, videos))
        except InputError as error:
            notes.problems.append(f"{path}: {error}")
            continue
        for bout in observation.bouts:
            placed = list(filter(None, _pieces(bout, observation.offset, playlist, videos)))
            examples += placed
            unseen += [] if placed else [bout.origin]
        notes.doubts += _changed_lengths(path, observation.playlist, videos)
    if unseen:
        notes.doubts.append(f"{unseen[0]}: left out bouts with sound but no picture: {len(unseen)}")
    if points := {b.label for each in observations for b in each.bouts if b.end is None}:
        names = ", ".join(sorted(points))
        notes.doubts.append(f"{path}: took the {POINT_SECONDS:g} s round each point of {names}")
    return without_shared_groups(examples)


def _timed(playlist: Sequence[Medium], videos: VideoFinder) -> Iterator[tuple[float, Medium]]:
    start = 0.0
    for medium, following in zip(playlist, [*playlist[1:], None], strict=True):
        start = start if medium.start is None else medium.start
        yield start, medium
        if following and following.start is None:
            start += medium.length or videos.open(medium.path).container_duration


def _pieces(
    bout: Example, offset: float, playlist: list[tuple[float, Medium]], videos: VideoFinder
) -> Iterator[Example | None]:
    start = round((bout.start or 0) - offset, 6)
    end = start if bout.end is None else round(bout.end - offset, 6)
    # A bout that touches a file for less than a frame was meant to start or stop with it.
    margin = max(min(1 / RATE, (end - start) / 2), 0)
    first, last = (
        max([0, *(n for n, (begins, _) in enumerate(playlist) if round(begins, 6) <= time)])
        for time in (start + margin, max(end - margin, start))
    )
    for number in range(first, last + 1):
        begins, medium = playlist[number]
        video = videos.peek(medium.path)
        earliest = 0 if number else -math.inf
        piece = replace(bout, video=medium.path, start=max(round(start - begins, 6), earliest))
        if bout.end is None:
            piece = around(piece, video)
        else:
            until = (
                end - begins
                if number == last
                else medium.length or playlist[number + 1][0] - begins
            )
            piece = replace(piece, end=round(until, 6))
        stated = medium.length or 0
        believable = video and stated <= video.container_duration + LENGTH_SLACK
        yield from_player(piece, video, length=stated if believable else 0)


def _changed_lengths(path: Path, playlist: Sequence[Medium], videos: VideoFinder) -> Iterator[str]:
    for medium in playlist:
        video = videos.peek(medium.path)
        if video and medium.length and abs(medium.length - video.container_duration) > LENGTH_SLACK:
            yield (
                f"{path}: {medium.path} lasted {medium.length:g} s in BORIS but lasts "
                f"{video.container_duration:g} s; if its start was cut, the times are wrong"
            )
