"""What the index keeps of one video: a row for each track in each step, and a few of its points."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from actionvote.actors.detections import extents
from actionvote.actors.tracks import Tracker
from actionvote.features.points import STEP, Features
from actionvote.features.stream import Snippet
from actionvote.retrieval.vectors import COMPONENTS, DIMENSION, POINT_BYTES, pack, shorten
from actionvote.retrieval.whitening import spread
from actionvote.runtime.arrays import Floats, Records
from actionvote.video.frames import RATE

MEANS = np.r_[:32, COMPONENTS:DIMENSION]
"""The values of a vector that are averaged over a step."""

ROW = np.dtype(
    [
        ("step", np.int32),
        ("track", np.int32),
        ("count", np.uint8),  # of the points that are kept
        ("box", np.uint8, 4),  # round all its points, in 255ths of the picture
        ("mean", np.float16, len(MEANS)),
    ]
)

BLOCK = 64
"""Rows whose points are packed, and read, together."""

_STEP_BYTES = 800  # with what a short clip adds, just under 20 MB an hour
_MOST_TRACKS = 4  # in a step: those with most points


@dataclass(frozen=True)
class Entry:
    """One video, ready to be stored."""

    rows: Records
    """In order of step. A step in which nothing moves has none."""
    blocks: list[bytes]
    duration: float
    size: tuple[float, float]
    losses: tuple[str, ...]


def make_entry(snippets: Iterable[Snippet]) -> Entry:
    """Sum up the one or more snippets of a whole video."""
    tracker, losses = Tracker(), dict[str, None]()
    rows: list[Records] = []
    blocks: list[bytes] = []
    waiting: list[Floats] = []
    for snippet in snippets:
        size = snippet.geometry.width, snippet.geometry.height
        own, vectors = thin_out(tracker.link(snippet.features), size)
        rows.append(own)
        waiting += np.split(vectors, np.cumsum(own["count"]))[:-1]
        while len(waiting) >= BLOCK:
            blocks.append(pack(np.concatenate(waiting[:BLOCK])))
            del waiting[:BLOCK]
        losses |= dict.fromkeys(snippet.losses)
    blocks += [pack(np.concatenate(waiting))] if waiting else []
    duration, picture = snippet.features.stop / RATE, snippet.geometry.region[2:]
    return Entry(np.concatenate(rows), blocks, duration, picture, tuple(losses))


def thin_out(features: Features, size: tuple[int, int]) -> tuple[Records, Floats]:
    """Give the rows of tracked features, and the vectors of the points that those keep."""
    if len(features) == 0:
        return np.zeros(0, ROW), np.zeros((0, DIMENSION), np.float32)
    order = np.lexsort((features.points["track"], features.points["frame"] // STEP))
    points, vectors = features.points[order], shorten(features.descriptors)[order]
    steps, tracks = points["frame"] // STEP, points["track"]
    firsts = np.flatnonzero(np.r_[True, (np.diff(steps) != 0) | (np.diff(tracks) != 0)])
    counts = np.diff(firsts, append=len(points))
    rows = np.zeros(len(firsts), ROW)
    rows["step"], rows["track"] = steps[firsts], tracks[firsts]
    rows["box"] = (extents(points, firsts) / np.tile(size, 2) * 255).round().clip(0, 255)
    rows["mean"] = np.add.reduceat(vectors[:, MEANS], firsts) / counts[:, None]
    for step in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(rows["step"])) + 1):
        largest = step[np.argsort(-counts[step], kind="stable")[:_MOST_TRACKS]]
        room = (_STEP_BYTES - ROW.itemsize * len(largest)) // POINT_BYTES - len(largest)
        shares = 1 + (room * counts[largest] / counts[largest].sum()).astype(int)
        rows["count"][largest] = np.minimum(shares, counts[largest])
    chosen = map(spread, counts.tolist(), rows["count"].tolist())
    kept = np.concatenate([first + own for first, own in zip(firsts, chosen, strict=True)])
    return rows[rows["count"] > 0], vectors[kept]
