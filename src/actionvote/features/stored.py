"""Feature files in the place of videos."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, cast, get_args

import numpy as np

from actionvote.errors import InputError
from actionvote.features.request import Request, Stream
from actionvote.features.settings import FeatureKind, FeatureSettings
from actionvote.features.stream import Snippet
from actionvote.video.frames import RATE, SOURCE_FRAME
from actionvote.video.reading import TaughtRegion

if TYPE_CHECKING:
    from actionvote.features.files import FeatureRecord


class StoredFeatures:
    """Reads feature files into streams. A file is read once for a run of requests to it."""

    def __init__(self, settings: FeatureSettings, then: Callable[[Snippet], Snippet]) -> None:
        self._settings, self._then = settings, then
        self._path: str | None = None
        self._records: list[FeatureRecord] = []

    def streams(self, request: Request) -> Iterator[Stream]:
        """Yield the entry asked for, or else every video of the file.

        They have the settings' kind of descriptor where the file holds it, and else the file's own.
        """
        try:
            records = self._read(request)
        except InputError as error:
            yield Stream(request, request.name, self._settings.kind, "", _raise(error))
            return
        for record in records:
            name = request.name if len(self._records) == 1 else f"{request.name}#{record.name}"
            wanted = self._settings.kind
            held = wanted == record.kind or (record.kind == "hoghof" and wanted in ("hog", "hof"))
            kind = wanted if held else cast(FeatureKind, record.kind)
            yield Stream(
                request, name, kind, record.extractor, self._snippet(request, record, kind)
            )

    def _read(self, request: Request) -> list["FeatureRecord"]:
        from actionvote.features.files import read_features

        # A model's own region is for videos: a feature file was cropped as it was made.
        if request.zones or not isinstance(request.region, TaughtRegion | None):
            raise InputError(request.name, "holds features, which cannot be cropped to a region")
        if request.name != self._path:
            self._path, self._records = request.name, read_features(request.name)
        records = [record for record in self._records if request.entry in (None, record.name)]
        if not records:
            which = f"named {request.entry!r}" if request.entry else "at all"
            raise InputError(request.name, f"holds no video {which}")
        if any(record.kind not in get_args(FeatureKind) for record in records):
            raise InputError(request.name, "holds points without descriptors")
        return records

    def _snippet(
        self, request: Request, record: "FeatureRecord", kind: FeatureKind
    ) -> Iterator[Snippet]:
        features = replace(record.features, descriptors=record.descriptors_for(kind))
        features = features.between(*request.frames)
        # The video is not at hand, so working frames stand for the source's.
        shown = np.zeros(features.stop - features.start, SOURCE_FRAME)
        shown["frame"] = np.arange(features.start, features.stop)
        shown["time"] = shown["frame"] / RATE
        yield self._then(Snippet(features, record.geometry, shown, ()))


def _raise(error: InputError) -> Iterator[Snippet]:
    yield from ()
    raise error
