"""The examples to search for, and their points."""

import os
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from actionvote.actors.choice import keep_actor
from actionvote.datasets.check import find_problems
from actionvote.datasets.example import Example
from actionvote.errors import DataError, InputError, UsageError
from actionvote.features.extraction import Extraction, unchanged
from actionvote.features.points import STEP
from actionvote.features.request import Request
from actionvote.features.stream import Snippet
from actionvote.model.clips import FEW_POINTS, warn_of_losses
from actionvote.retrieval.vectors import shorten
from actionvote.runtime.arrays import Array, Floats
from actionvote.runtime.files import StrPath
from actionvote.video.frames import RATE, Box
from actionvote.video.source import Video

Wanted = StrPath | Array | Example | Iterable[StrPath | Array | Example]
"""A video, or an `Example` with its range and box, or several of those."""

MOST_EXAMPLES = 32
LONGEST = 60
"""Seconds of movement in an example."""

_STRAY = 0.01  # of the points at either end, which do not make the movement longer


@dataclass(frozen=True)
class Query:
    """One example's movement."""

    label: str
    vectors: Floats
    steps: int
    """How long it lasts."""
    moving: int
    """In how many of those steps it has points."""


def as_examples(
    wanted: Wanted, start: float | None, end: float | None, box: Box | None
) -> list[Example]:
    """Bring the ways of stating the examples to one form."""
    several = not isinstance(wanted, str | os.PathLike | np.ndarray | Example)
    examples = [_as_example(one) for one in (wanted if several else [wanted])]  # type: ignore[arg-type, union-attr]
    given = {"start": start, "end": end, "box": box}
    given = {name: value for name, value in given.items() if value is not None}
    if not 0 < len(examples) <= MOST_EXAMPLES:
        advice = "; with more, train a model" if examples else ""
        raise UsageError(f"expected 1 to {MOST_EXAMPLES} examples, got {len(examples)}{advice}")
    if given and len(examples) > 1:
        raise UsageError(f"a {' and '.join(given)} can go with one example only: use a table")
    return [replace(example, **given) for example in examples]  # type: ignore[arg-type]


def _as_example(one: StrPath | Array | Example) -> Example:
    if isinstance(one, Example):
        return one if isinstance(one.video, np.ndarray) else replace(one, video=Path(one.video))
    if isinstance(one, np.ndarray):
        return Example(one, "found")
    return Example(Path(one), Path(one).stem or "found")


def read_queries(examples: Sequence[Example], extraction: Extraction) -> list[Query]:
    """Check the examples, and extract their points."""
    probed: dict[str, Video] = {}
    if problems := find_problems([replace(one, label="any") for one in examples], probed=probed):
        raise DataError(problems)
    requests = [Request(one.video, one.start, one.end, entry=one.entry) for one in examples]
    queries = []
    with closing(extraction.streams(requests, unchanged, probed=probed)) as streams:
        for example, stream in zip(examples, streams, strict=True):
            if stream.extractor not in ("", extraction.settings.extractor):
                raise InputError(stream.name, "holds other features than the usual motion features")
            parts: list[Snippet] = []
            for snippet in stream.snippets:
                parts.append(snippet)
                if len(_steps(parts)) * STEP > LONGEST * RATE:
                    cause = f"has over {LONGEST} s of movement; give the example's start and end"
                    raise InputError(stream.name, cause)
            whole = Snippet.join(parts)
            warn_of_losses(stream.name, whole.losses)
            whole = keep_actor(whole, example.box, dense=True) if example.box else whole
            if len(whole.features) < FEW_POINTS:
                cause = "next to nothing moves in the example, and only movement can be found"
                raise InputError(example.origin or stream.name, cause)
            first, last = np.quantile(whole.features.points["frame"] // STEP, (_STRAY, 1 - _STRAY))
            length = round(last - first) + 1
            moving = min(len(_steps([whole])), length)
            queries.append(
                Query(example.label, shorten(whole.features.descriptors), length, moving)
            )
    return queries


def _steps(parts: Sequence[Snippet]) -> Array:
    return np.unique(np.concatenate([part.features.points["frame"] // STEP for part in parts]))
