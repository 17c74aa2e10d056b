"""Examples with their features, ready to be taught or tested any number of times."""

import math
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from actionvote.datasets.background import unlabelled_time
from actionvote.datasets.check import check_examples, find_problems
from actionvote.datasets.example import BACKGROUND, DataFrame, Example, is_background
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.names import with_groups
from actionvote.datasets.paths import exists
from actionvote.errors import ActionVoteWarning, DataError, InputError, UsageError
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.points import Features
from actionvote.features.request import Request, Stream
from actionvote.features.settings import FeatureKind
from actionvote.features.stream import Stretch
from actionvote.recognizer.actors import keep_actor
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, Progress, passing_to
from actionvote.video.frames import Box
from actionvote.video.source import Video, open_video

T = TypeVar("T")
Teaching = StrPath | Iterable[StrPath | Array | Example] | DataFrame
"""One DATA path, a DataFrame, examples, or videos that go with a list of labels."""

FEW_POINTS = 10
"""A clip with fewer teaches next to nothing."""
_LOSSES_NAMED = 3


@dataclass(frozen=True)
class Clip:
    """An example and its features: those of its range, and of its actor if it has a box."""

    example: Example
    name: str
    kind: FeatureKind
    extractor: str
    stretch: Stretch

    @property
    def features(self) -> Features:
        return self.stretch.features


def as_examples(
    videos: Teaching,
    labels: Iterable[object] | None,
    groups: Iterable[object] | None,
    *,
    background: bool = False,
) -> list[Example]:
    """Bring the ways of stating what to teach to one form. `background` adds `with_background`."""
    if isinstance(videos, str | os.PathLike):
        if labels is not None:
            raise UsageError("expected a list of videos to go with the labels, got one path")
        from actionvote.datasets.read import read_examples  # Predicting has no use for its parsers.

        videos = read_examples(videos)
    given = list(rows_of(videos, labelled=labels is None))
    if labels is None and not all(isinstance(video, Example) for video in given):
        raise UsageError("expected a label for each video")
    examples = [
        video
        if isinstance(video, Example)
        else Example(Path(video) if isinstance(video, str | os.PathLike) else video, "")
        for video in given
    ]
    if labels is not None:
        names = _one_each("labels", labels, examples)
        examples = [replace(example, label=name or "") for example, name in names]
    if groups is not None:
        names = _one_each("groups", groups, examples)
        examples = [replace(example, group=name) for example, name in names]
    examples = with_groups(examples)
    return with_background(examples) if background else examples


def rows_of(videos: Iterable[T] | DataFrame, *, labelled: bool) -> Iterable[T | Example]:
    """Turn a DataFrame into examples, and leave any other videos as they are."""
    if not isinstance(videos, DataFrame):
        return videos
    from actionvote.datasets.dataframes import read_data_frame

    return read_data_frame(videos, labelled=labelled)


def given_labels(videos: Teaching, labels: list[object] | None) -> list[object]:
    """Give the labels in the type that they came in, if that may be other than text."""
    if labels is None and isinstance(videos, DataFrame):
        from actionvote.datasets.dataframes import labels_in

        return labels_in(videos)
    return labels or []


def with_background(examples: list[Example], taught: Sequence[Example] = ()) -> list[Example]:
    """Add the time that neither these examples nor those already `taught` cover."""
    spellings = (e.label for e in (*taught, *examples) if is_background(e.label))
    return examples + unlabelled_time(examples, next(spellings, BACKGROUND), labelled=taught)


def extract_clips(
    examples: Sequence[Example],
    extraction: Extraction,
    *,
    region: Box | None,
    progress: Progress | None,
    on_error: OnError | None,
) -> list[Clip]:
    """Check all examples, and only then extract them. See `ActionRecognizer.extract_clips`."""
    probed: dict[str, Video] = {}
    if problems := find_problems(examples, probed=probed):
        if on_error is None:
            raise DataError(problems)
        examples = _readable(examples, on_error)
        check_examples(examples)
    requests = [request_for(example, region) for example in examples]
    example_of = dict(zip(requests, examples, strict=True))
    clips: list[Clip] = []
    errors: list[InputError] = []
    streams = extraction.streams(requests, unchanged, progress=progress, probed=probed)
    with closing(streams):
        for stream in streams:
            with passing_to(errors.append if on_error is None else on_error):
                clips.append(_as_clip(example_of[stream.request], stream))
    if errors:
        raise DataError(list(dict.fromkeys(map(str, errors))))
    return clips


def request_for(example: Example, region: Box | None) -> Request:
    """Ask for an example's range of its video."""
    return Request(example.video, example.start, example.end, region, example.entry)


def _as_clip(example: Example, stream: Stream[Stretch]) -> Clip:
    """Read a stream to its end, and keep the actor that the example means."""
    stretch = Stretch.join(list(stream.stretches))
    warn_of_losses(stream.name, stretch.losses)
    if example.box is not None:
        stretch = keep_actor(stretch, example.box, stream.kind)
    return Clip(example, stream.name, stream.kind, stream.extractor, stretch)


def describe_losses(name: str, losses: Iterable[str]) -> tuple[str, ...]:
    """Put all that could not be read of a video into one line; none for a sound video."""
    named = list(dict.fromkeys(losses))
    if len(named) > _LOSSES_NAMED:
        named[_LOSSES_NAMED - 1 : -1] = [f"{len(named) - _LOSSES_NAMED} more losses"]
    return (f"{name}: {'; '.join(named)}",) if named else ()


def warn_of_losses(name: str, losses: Iterable[str]) -> None:
    """Warn if a video could be read only in part."""
    for line in describe_losses(name, losses):
        warnings.warn(line, ActionVoteWarning, stacklevel=2)


def warn_of_stillness(clips: Sequence[Clip], *, taught: Iterable[str] = ()) -> None:
    """Name the clips, and the actions not yet `taught`, that give almost no points."""
    why = "a still pose cannot be taught by motion"
    most: Counter[str] = Counter(dict.fromkeys(taught, FEW_POINTS))
    lines = []
    for clip in clips:
        example, count = clip.example, len(clip.features)
        if is_background(example.label):
            continue
        most[example.label] = max(most[example.label], count)
        if count < FEW_POINTS:
            place = f"{example.origin}: " if example.origin else ""
            what = describe_range(clip.name, example.start, example.end)
            lines.append(f"{place}{what} gives almost no points ({count}): {why}")
    lines += [
        f"the action {label!r} has almost no points in any clip, and will not be recognised"
        for label, count in most.items()
        if count < FEW_POINTS
    ]
    for line in lines:
        warnings.warn(line, ActionVoteWarning, stacklevel=3)


def describe_range(name: str, start: float | None, end: float | None) -> str:
    """Name a video, or a range of it."""
    if start is None and end is None:
        return name
    return f"{name} ({start or 0:g} s to {'its end' if end is None else f'{end:g} s'})"


def _one_each(
    what: str, values: Iterable[object], examples: list[Example]
) -> Iterable[tuple[Example, str | None]]:
    values = list(values)
    if any(getattr(value, "ndim", 0) or isinstance(value, list) for value in values):
        raise UsageError(f"expected {what} as a flat list, one for each video")
    # pandas gives NaN for an empty cell.
    names = [
        None if v is None or (isinstance(v, float) and math.isnan(v)) else str(v) for v in values
    ]
    if len(names) != len(examples):
        raise UsageError(f"got {len(examples)} videos but {len(names)} {what}")
    return zip(examples, names, strict=True)


def _readable(examples: Sequence[Example], on_error: OnError) -> list[Example]:
    """Leave out videos that are there but cannot be read. A missing one is the table's mistake."""
    bad = set()
    for path in dict.fromkeys(e.video for e in examples if isinstance(e.video, Path)):
        try:
            if exists(path) and not is_feature_file(path):
                open_video(path)
        except InputError as error:
            on_error(error)
            bad.add(path)
    return [e for e in examples if not (isinstance(e.video, Path) and e.video in bad)]
