"""Other ways of telling the time, as seconds from a video's first frame."""

from dataclasses import replace

from actionvote.datasets.check import END_SLACK
from actionvote.datasets.example import Example
from actionvote.errors import InputError
from actionvote.video.source import Video

POINT_SECONDS = 1.0
"""The length of the range round a point event: enough movement to learn from."""


def frame_time(video: Video, frame: float, origin: str, *, after: bool = False) -> float:
    """Give the second at which a frame is shown or, with `after`, gives way to the next."""
    count = len(video.times)
    if frame < 0 or not float(frame).is_integer():
        raise InputError(origin, f"frame {frame:g} is not a whole number from 0 on")
    # Whoever counts from 1, or leaves the end out of a range, ends a video on `count`.
    if frame > count:
        raise InputError(origin, f"frame {frame:g} is outside {video.name}, which has {count}")
    place = int(frame) + after
    return float(video.times[place]) if place < count else video.duration


def around(point: Example, video: Video | None) -> Example:
    """Give a point event, whose `start` is its moment, a range within its video."""
    time = point.start or 0.0
    start, end = time - POINT_SECONDS / 2, time + POINT_SECONDS / 2
    if video and time <= video.container_duration + END_SLACK:
        end = min(end, video.container_duration)
    return replace(point, start=round(max(start, min(time, 0.0)), 6), end=round(end, 6))


def from_player(example: Example, video: Video | None, *, length: float = 0) -> Example | None:
    """Move a range from a player's clock, which runs with the sound too, to the picture's.

    Give None for one that holds no picture. One that is wrong on any clock is left for
    `check_examples` to report.

    Parameters
    ----------
    length
        The length that the player showed, if it is known.
    """
    start, end = example.start, example.end
    if video is None or start is None or end is None or not 0 <= start < end:
        return example
    within = end <= max(video.container_duration, length) + END_SLACK
    start, end = round(max(start - video.offset, 0.0), 6), round(end - video.offset, 6)
    if within:
        end = min(end, video.duration)
    return replace(example, start=start, end=end) if start < end else None
