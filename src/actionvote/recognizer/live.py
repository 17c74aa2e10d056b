"""Events from cameras, streams and pipes: any number of them at once."""

import threading
import warnings
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Protocol

from actionvote.errors import ActionVoteWarning, InputError
from actionvote.features.request import Request
from actionvote.recognizer.monitor import rehearse
from actionvote.recognizer.pipeline import Detector, Pipeline
from actionvote.results.types import Event, Finished
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, passing_to
from actionvote.runtime.threads import single_threaded_libraries
from actionvote.video.addresses import live_names
from actionvote.video.clocks import WallClock
from actionvote.video.frames import RATE
from actionvote.video.live import read_live
from actionvote.video.tape import Tape

LiveSource = StrPath | int
"""A camera's number or device, a network address, ``"-"`` or a named pipe."""

_News = Event | Finished | str | Exception
"""What a source's thread passes on. Text is a warning; `Finished` or an error comes last."""


class Recorder(Protocol):
    """What is used of a `ClipRecorder`."""

    def tape(self, video: str) -> Tape: ...
    def note(self, event: Event) -> None: ...


def follow_live(
    detector: Detector,
    sources: Sequence[LiveSource],
    *,
    stop: threading.Event | None = None,
    on_error: OnError | None = None,
    recorder: Recorder | None = None,
) -> Generator[Event | Finished, None, None]:
    """Yield the events of all sources as they end, until these close or `stop` is set.

    Each source has a thread, so a slow consumer costs no frames, and `KeyboardInterrupt` cannot
    land in the middle of the work. It is raised once the events under way have been yielded.
    """
    news: SimpleQueue[_News] = SimpleQueue()
    ending, interrupted = threading.Event(), False
    threads = [
        threading.Thread(
            target=_follow, args=(detector, source, name, news, ending, recorder), daemon=True
        )
        for source, name in zip(sources, live_names(sources), strict=True)
    ]
    with single_threaded_libraries():
        rehearse(detector)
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
    recorder: Recorder | None,
) -> None:
    """Pass on one source's events, and then how it ended."""
    wall, tape = WallClock(), recorder.tape(name) if recorder else None

    def pass_on(events: list[Event]) -> None:
        for event in (replace(each, started_at=wall.date(each.start)) for each in events):
            if detector.updates:
                news.put(event)
            elif event.state == "end":
                news.put(replace(event, id=None, at=None))
            if recorder:
                recorder.note(event)

    try:
        detector.model.check_video(Request(name))
        # A recorder must hear of a long event before its beginning leaves the tape.
        pipeline = Pipeline(replace(detector, updates=True) if tape else detector, name, live=True)
        chunks = read_live(source, stop=ending, wall=wall, tape=tape, **pipeline.reading)
        try:
            with closing(chunks):
                for frames in chunks:
                    for loss in frames.losses:
                        news.put(f"{name}: {loss}")
                    pass_on(pipeline.feed_frames(frames))
                    if tape:
                        tape.pass_time(frames.start / RATE)
        finally:
            pass_on(pipeline.flush())
        news.put(pipeline.finished())
    except InputError as error:
        news.put(InputError(name, error.cause))
    except Exception as error:
        news.put(error)
