"""Videos and stills with the results drawn on them."""

from collections.abc import Iterable, Sequence
from itertools import islice

from actionvote.export.overlay import Overlay
from actionvote.results.types import Event, Prediction
from actionvote.runtime.arrays import Array, Bytes
from actionvote.runtime.files import StrPath
from actionvote.runtime.threads import count_jobs, single_threaded_libraries
from actionvote.video.reader import read_pictures
from actionvote.video.source import Video, open_video
from actionvote.video.writer import write_video


def render(
    video: Video | StrPath | Array,
    results: Sequence[Prediction | Event],
    path: StrPath,
    *,
    max_side: int = 1920,
    jobs: int | None = 1,
) -> None:
    """Write `video` with its results drawn on it, as H.264 that plays in a browser.

    Frames are drawn one at a time and keep their times. A video under 480 pixels is enlarged by
    a whole factor, so that labels can be read.

    Parameters
    ----------
    video
        The video that gave the results.
    results
        Ask for them with ``boxes=True``, or only their labels can be drawn.
    max_side
        A larger video is reduced until its longer side has this many pixels.
    jobs
        Threads for the decoder and for the encoder; ``None`` is one for each core.
    """
    source, threads = open_video(video), count_jobs(jobs)
    overlay = Overlay(results, source_size=(source.width, source.height))
    pictures = read_pictures(source, max_side=max_side, threads=threads)
    drawn = ((time, overlay.draw(rgb, frame, time)) for frame, time, rgb in pictures)
    with single_threaded_libraries():
        write_video(path, drawn, threads=threads)


def draw_stills(
    video: Video,
    results: Sequence[Prediction | Event],
    times: Iterable[float],
    *,
    side: int = 640,
) -> list[Bytes]:
    """Draw the first frame at or after each of `times`, in seconds, as RGB.

    Pictures are reduced or enlarged until their longer side has about `side` pixels.
    """
    overlay = Overlay(results, source_size=(video.width, video.height), min_side=side * 3 // 4)
    return [
        overlay.draw(rgb, frame, time)
        for start in times
        for frame, time, rgb in islice(read_pictures(video, start=start, max_side=side), 1)
    ]
