"""Videos in, the records of a feature file out."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from actionvote.actors.tracks import Tracker
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.files import FeatureRecord
from actionvote.features.request import Request, Source, Stream
from actionvote.features.stream import Snippet
from actionvote.model.clips import warn_of_losses
from actionvote.runtime.progress import OnError, Progress, passing_to
from actionvote.video.frames import Box


def extract_records(
    videos: Sequence[Source],
    extraction: Extraction,
    *,
    region: Box | None = None,
    progress: Progress | None = None,
    on_error: OnError | None = None,
) -> Iterator[FeatureRecord]:
    """Yield each video's features. Without `on_error`, a bad video raises `InputError`."""
    requests = [Request(video, region=region) for video in videos]
    with closing(extraction.streams(requests, unchanged, progress=progress)) as streams:
        for stream in streams:
            with passing_to(on_error):
                yield _as_record(stream)


def _as_record(stream: Stream) -> FeatureRecord:
    whole = Snippet.join(list(stream.snippets))
    warn_of_losses(stream.name, whole.losses)
    geometry, features = whole.geometry, Tracker().link(whole.features)
    size = geometry.width, geometry.height
    region = None if geometry.region == (0, 0, *size) else geometry.region
    return FeatureRecord(stream.name, features, stream.kind, stream.extractor, *size, region)
