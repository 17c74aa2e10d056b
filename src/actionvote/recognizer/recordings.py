"""Events from files: workers extract and vote on pieces, and only the cheap rest runs in order."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from actionvote.classify.voted import vote_on
from actionvote.features.extraction import Extraction
from actionvote.features.request import Request, Source
from actionvote.model.clips import warn_of_losses
from actionvote.recognizer.pipeline import Detector, Pipeline
from actionvote.results.types import Event, Finished
from actionvote.runtime.progress import OnError, Progress, passing_to


def scan_recordings(
    detector: Detector,
    videos: Sequence[Source],
    extraction: Extraction,
    *,
    progress: Progress | None,
    on_error: OnError | None,
) -> Generator[Event | Finished, None, None]:
    """Yield the events of each recording in turn, as they end."""
    model, requests = detector.model, []
    for request in (Request(video, region=detector.region) for video in videos):
        with passing_to(on_error):
            model.check_video(request)
            zones = detector.zones(request.name).values() if detector.zones else ()
            requests.append(replace(request, zones=tuple(zones)))
    streams = extraction.streams(requests, partial(vote_on, model.voting), progress=progress)
    with closing(streams):
        for stream in streams:
            with passing_to(on_error):
                model.check_stream(stream)
                pipeline, losses = Pipeline(detector, stream.name, live=False), list[str]()
                for snippet in stream.snippets:
                    losses += snippet.losses
                    yield from pipeline.feed(snippet)
                yield from pipeline.flush()
                yield pipeline.finished(warn_of_losses(stream.name, losses))
