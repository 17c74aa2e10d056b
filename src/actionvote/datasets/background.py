"""The unlabelled time of labelled recordings, as examples of nothing of interest."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from actionvote.datasets.check import known_duration
from actionvote.datasets.example import Example

MARGIN = 0.5
"""Seconds left out beside a labelled range: labels are inexact, and descriptors reach past them."""

SHORTEST, LONGEST = 0.5, 10.0
"""Seconds of one example."""

MOST = 30
"""Examples from one video, spread evenly. Hours of background would outweigh all that is taught."""


def unlabelled_time(
    examples: Sequence[Example], label: str, *, labelled: Iterable[Example] = ()
) -> list[Example]:
    """Give the time that no example covers in the examples' videos, under `label`.

    Each new example takes the group of the nearest labelled range.

    Parameters
    ----------
    labelled
        Further ranges to keep clear of, such as those that a model already knows.
    """
    videos: dict[object, list[Example]] = {}
    for example in examples:
        videos.setdefault(example.recording, []).append(example)
    for example in labelled:
        videos.get(example.recording, []).append(example)
    return [found for own in videos.values() for found in _of_one_video(own, label)]


def _of_one_video(examples: Sequence[Example], label: str) -> Iterator[Example]:
    first = examples[0]
    ranges = [piece for gap in _gaps(examples, known_duration(first)) for piece in _cut(*gap)]
    for place in np.linspace(0, len(ranges) - 1, min(len(ranges), MOST)).round().astype(int):
        start, end = ranges[place]
        nearest = min(examples, key=lambda e: max((e.start or 0) - end, start - (e.end or end)))
        origin = f"the unlabelled time of {first.origin}" if first.origin else ""
        yield replace(
            first, label=label, start=start, end=end, box=None, group=nearest.group, origin=origin
        )


def _gaps(examples: Sequence[Example], duration: float | None) -> Iterator[tuple[float, float]]:
    """Yield the free ranges. Where the duration is not known, the last label ends the video."""
    free = 0.0
    for start, end in sorted((e.start or 0, e.end or math.inf) for e in examples):
        yield free, min(start - MARGIN, duration or math.inf)
        free = max(free, end + MARGIN)
    yield free, duration or 0


def _cut(start: float, end: float) -> list[tuple[float, float]]:
    if not SHORTEST <= end - start < math.inf:
        return []
    cuts = np.linspace(start, end, math.ceil((end - start) / LONGEST) + 1).round(3)
    return list(pairwise(cuts.tolist()))
