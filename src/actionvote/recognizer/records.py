"""Videos in, the records of a feature file out."""

from collections.abc import Iterator, Sequence

from actionvote.errors import InputError
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.files import FeatureRecord
from actionvote.features.request import Request, Source
from actionvote.features.stream import Stretch
from actionvote.recognizer.clips import warn_of_losses
from actionvote.runtime.progress import OnError, Progress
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
    for stream in extraction.streams(requests, unchanged, progress=progress):
        try:
            whole = Stretch.join(list(stream.stretches))
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
            continue
        warn_of_losses(stream.name, whole.losses)
        yield FeatureRecord(
            stream.name,
            whole.features,
            stream.kind,
            stream.extractor,
            whole.geometry.width,
            whole.geometry.height,
        )
