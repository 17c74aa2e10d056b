"""Events from cameras, streams and pipes: any number of them at once."""

import threading
import warnings
from collections.abc import Generator, Sequence
from contextlib import closing
from queue import Empty, SimpleQueue

import numpy as np

from actionvote.errors import ActionVoteWarning, InputError
from actionvote.features.request import Request
from actionvote.recognizer.monitor import Monitor
from actionvote.recognizer.pipeline import Detector, Pipeline
from actionvote.results.types import Event, Finished
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, passing_to
from actionvote.runtime.threads import single_threaded_libraries
from actionvote.video.addresses import live_names
from actionvote.video.frames import RATE
from actionvote.video.live import read_live

LiveSource = StrPath | int
"""A camera's number or device, a network address, ``"-"`` or a named pipe."""

_News = Event | Finished | str | Exception
"""What a source's thread passes on. Text is a warning; `Finished` or an error comes last."""


def follow_live(
    detector: Detector,
    sources: Sequence[LiveSource],
    *,
    stop: threading.Event | None = None,
    on_error: OnError | None = None,
) -> Generator[Event | Finished, None, None]:
    """Yield the events of all sources as they end, until these close or `stop` is set.

    Each source has a thread, so a slow consumer costs no frames, and `KeyboardInterrupt` cannot
    land in the middle of the work. It is raised once the events under way have been yielded.
    """
    news: SimpleQueue[_News] = SimpleQueue()
    ending, interrupted = threading.Event(), False
    threads = [
        threading.Thread(target=_follow, args=(detector, source, name, news, ending), daemon=True)
        for source, name in zip(sources, live_names(sources), strict=True)
    ]
    with single_threaded_libraries():
        _rehearse(detector)
        for thread in threads:
            thread.start()
        try:
            running = len(threads)
            while running:
                try:
                    if stop is not None and stop.is_set():
                        ending.set()
                    item = news.get(timeout=0.1)
                except Empty:
                    continue
                except KeyboardInterrupt:
                    if interrupted:
                        raise
                    ending.set()
                    interrupted = True
                    continue
                running -= isinstance(item, Finished | Exception)
                if isinstance(item, str):
                    warnings.warn(item, ActionVoteWarning, stacklevel=2)
                elif isinstance(item, Exception):
                    with passing_to(on_error):
                        raise item
                else:
                    yield item
        finally:
            ending.set()
            for thread in threads:
                thread.join()
    if interrupted:
        raise KeyboardInterrupt


def _follow(
    detector: Detector,
    source: LiveSource,
    name: str,
    news: "SimpleQueue[_News]",
    ending: threading.Event,
) -> None:
    """Pass on one source's events, and then how it ended."""
    try:
        detector.model.check_video(Request(name))
        pipeline = Pipeline(detector, name, live=True)
        chunks = read_live(source, stop=ending, **pipeline.reading)
        try:
            with closing(chunks):
                for frames in chunks:
                    for loss in frames.losses:
                        news.put(f"{name}: {loss}")
                    for event in pipeline.feed_frames(frames):
                        news.put(event)
        finally:
            for event in pipeline.flush():
                news.put(event)
        news.put(pipeline.finished())
    except InputError as error:
        news.put(InputError(name, error.cause))
    except Exception as error:
        news.put(error)


def _rehearse(detector: Detector) -> None:
    """Run a drawn second through every step, so that no stream waits for a kernel to load."""
    monitor = Monitor(Detector(detector.model, detector.rules, detector.boxes), name="", fps=RATE)
    texture = np.random.default_rng(0).integers(0, 256, (8, 5), np.uint8).repeat(4, 0).repeat(4, 1)
    for frame in range(round(RATE)):
        picture = np.zeros((64, 80), np.uint8)
        left = 4 + 3 * abs(frame % 16 - 8)
        picture[16:48, left : left + 20] = texture
        monitor.push(picture)
    monitor.flush()
