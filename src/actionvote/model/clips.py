"""Examples with their features, ready to be taught or tested any number of times."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from actionvote.actors.choice import keep_actor
from actionvote.datasets.check import check_examples, find_problems
from actionvote.datasets.example import Example, is_background
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.paths import exists
from actionvote.errors import ActionVoteWarning, DataError, InputError
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.points import Features
from actionvote.features.request import Request, Stream
from actionvote.features.settings import FeatureKind, family_of, without_looks
from actionvote.features.stream import Snippet
from actionvote.learn.timelines import MARGIN, widened, with_margin
from actionvote.runtime.progress import OnError, Progress, passing_to
from actionvote.video.frames import RATE, Box
from actionvote.video.reading import Region, TaughtRegion
from actionvote.video.source import Video, open_video

FEW_POINTS = 10
"""A clip with fewer teaches next to nothing."""
_LOSSES_NAMED = 3
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Clip:
    """An example and its features: those of its range, and of its actor if it has a box."""

    example: Example
    name: str
    kind: FeatureKind
    extractor: str
    footage: Snippet
    """Its range and, for the heads, the time on either side."""
    frames: tuple[int, int]
    """The working frames of its range."""

    @property
    def snippet(self) -> Snippet:
        return self.footage.between(*self.frames)

    @property
    def features(self) -> Features:
        return self.footage.features.between(*self.frames)

    def without_looks(self) -> "Clip":
        features = replace(self.footage.features, looks=self.footage.features.looks[:0])
        footage = replace(self.footage, features=features)
        return replace(self, extractor=without_looks(self.extractor), footage=footage)


def extract_clips(
    examples: Sequence[Example],
    extraction: Extraction,
    *,
    context: bool,
    region: Region | None,
    progress: Progress | None,
    on_error: OnError | None,
) -> list[Clip]:
    """Check all examples, and only then extract them. See `ActionRecognizer.extract_clips`.

    With `context`, ranges come with their margins, and those that meet are read in one pass.
    """
    probed: dict[str, Video] = {}
    if problems := find_problems(examples, probed=probed):
        if on_error is None:
            raise DataError(problems)
        examples = _readable(examples, on_error)
        check_examples(examples)
    members = _shared_requests(examples, region, MARGIN if context else None)
    clips: list[tuple[int, Clip]] = []
    errors: list[InputError] = []
    streams = extraction.streams(list(members), unchanged, progress=progress, probed=probed)
    with closing(streams):
        for stream in streams:
            with passing_to(errors.append if on_error is None else on_error):
                footage = Snippet.join(list(stream.snippets))
                warn_of_losses(stream.name, footage.losses)
                clips += [
                    (n, as_clip(examples[n], stream, footage)) for n in members[stream.request]
                ]
    if errors:
        raise DataError(list(dict.fromkeys(map(str, errors))))
    return [clip for _, clip in sorted(clips, key=lambda pair: pair[0])]


def taught_region(clips: Sequence[Clip], box: Box) -> TaughtRegion:
    """Note with a region the size of the pictures that it was given for."""
    videos = {clip.example.recording: clip.example.video for clip in clips}.values()
    sizes = {(video.width, video.height) for video in map(open_video, videos)}
    x1, y1, x2, y2 = np.clip(box, 0, np.iinfo(np.int32).max).astype(float).tolist()
    return TaughtRegion((x1, y1, x2, y2), sizes.pop() if len(sizes) == 1 else None)


def request_for(example: Example, region: Region | None, margin: int = 0) -> Request:
    """Ask for an example's range of its video, and for a `margin` of frames on either side."""
    request = Request(example.video, example.start, example.end, region, example.entry)
    if not margin:
        return request
    start, stop = widened(*request.frames, margin)
    return replace(request, start=start / RATE, end=example.end and stop / RATE)


def as_clip(example: Example, stream: Stream, footage: Snippet) -> Clip:
    """Cut an example from footage that holds it, and keep the actor that its box means."""
    own = footage.between(*request_for(example, None).frames)
    start, stop = own.features.start, own.features.stop
    if start == stop and example.start:
        raise InputError(stream.name, f"ends at {stop / RATE:g} s, before the range starts")
    footage = with_margin(footage, start, stop)
    if example.box is not None:
        dense = family_of(stream.kind).dense
        actor = keep_actor(own, example.box, dense=dense)
        # A box round all that moves singles nobody out, and the range keeps its surroundings.
        if not dense or len(actor.features) < _NEARLY_ALL * len(own.features):
            footage = actor
    return Clip(example, stream.name, stream.kind, stream.extractor, footage, (start, stop))


def _shared_requests(
    examples: Sequence[Example], region: Region | None, margin: int | None
) -> dict[Request, list[int]]:
    """Give the requests that cover the examples, each with the numbers of those that it holds."""
    runs: list[tuple[Request, list[int]]] = []
    latest: dict[object, int] = {}
    for number in sorted(range(len(examples)), key=lambda number: examples[number].start or 0):
        example = examples[number]
        request, place = request_for(example, region, margin or 0), latest.get(example.recording)
        earlier = runs[place][0] if margin and place is not None else None
        if (
            place is None
            or not earlier
            or earlier.path != request.path
            or earlier.frames[1] < request.frames[0]
        ):
            latest[example.recording] = len(runs)
            runs.append((request, [number]))
        else:
            end = max(earlier, request, key=lambda each: each.frames[1]).end
            runs[place] = replace(earlier, end=end), [*runs[place][1], number]
    return dict(sorted(runs, key=lambda run: min(run[1])))


def describe_losses(name: str, losses: Iterable[str]) -> tuple[str, ...]:
    """Put all that could not be read of a video into one line; none for a sound video."""
    named = list(dict.fromkeys(losses))
    if len(named) > _LOSSES_NAMED:
        named[_LOSSES_NAMED - 1 : -1] = [f"{len(named) - _LOSSES_NAMED} more losses"]
    return (f"{name}: {'; '.join(named)}",) if named else ()


def warn_of_losses(name: str, losses: Iterable[str]) -> tuple[str, ...]:
    """Warn if a video could be read only in part, and return the warning."""
    for line in (lines := describe_losses(name, losses)):
        warnings.warn(line, ActionVoteWarning, stacklevel=2)
    return lines


def warn_of_stillness(clips: Sequence[Clip], *, taught: Iterable[str] = ()) -> None:
    """Name the clips, and the actions not yet `taught`, that give almost no points."""
    why = "only the default method can be taught a still pose"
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
