"""The ways of stating what to teach, brought to one form."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from actionvote.datasets.background import unlabelled_time
from actionvote.datasets.example import BACKGROUND, DataFrame, Example, is_background
from actionvote.datasets.names import with_groups
from actionvote.errors import UsageError
from actionvote.runtime.arrays import Array
from actionvote.runtime.files import StrPath

T = TypeVar("T")
Teaching = StrPath | Iterable[StrPath | Array | Example] | DataFrame
"""One DATA path, a DataFrame, examples, or videos that go with a list of labels."""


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
