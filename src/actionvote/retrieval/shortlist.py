"""The first pass, over the whole archive: windows whose mean vector is like an example's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from actionvote.retrieval.entries import MEANS
from actionvote.retrieval.examples import Query
from actionvote.retrieval.index import Indexed
from actionvote.retrieval.vectors import MIRROR
from actionvote.retrieval.whitening import Whitening, unit
from actionvote.runtime.arrays import Floats, Ints, Records

_BATCH = 1 << 14  # rows
_SAMPLE = 8000
_STARTS = 4  # windows that begin within the length of one
_APART = 1 << 32  # steps between two videos, or two tracks, that are laid end to end


@dataclass(frozen=True)
class Window:
    """The steps ``[start, stop)`` of one of the videos."""

    video: int
    start: int
    stop: int


def shortlist(
    videos: Sequence[Indexed],
    queries: Sequence[Query],
    *,
    length: int,
    count: int,
    barred: Sequence[Window],
) -> list[Window]:
    """Give up to `count` windows of `length` steps. None begins near a better or `barred` one."""
    stride = sum(len(video.rows) for video in videos) // _SAMPLE + 1
    sample = np.concatenate([video.rows["mean"][::stride] for video in videos])
    whitening = Whitening.fit(sample, MIRROR[MEANS], components=len(MEANS))
    means = np.array([query.vectors[:, MEANS].mean(axis=0) for query in queries])
    wanted = unit(whitening(np.vstack([means, means * MIRROR[MEANS]])))
    moving = length * min(query.moving / query.steps for query in queries)

    scored = []
    for numbers, rows in _batches(videos):
        vectors = whitening(rows["mean"].astype(np.float32)) * rows["count"][:, None]
        for chosen, strands in _strands(numbers, rows):
            places = strands * _APART + rows["step"][chosen]
            firsts, scores = _score(vectors[chosen], places, wanted, length, moving)
            scored.append((scores, numbers[chosen][firsts], rows["step"][chosen][firsts]))
    scores, numbers, starts = map(np.concatenate, zip(*scored, strict=True))
    for bar in barred:
        middles = starts + length // 2
        scores[(numbers == bar.video) & (bar.start <= middles) & (middles < bar.stop)] = -np.inf

    taken: dict[int, list[int]] = {}
    windows: list[Window] = []
    for row in np.argsort(-scores, kind="stable"):
        video, start = int(numbers[row]), int(starts[row])
        if all(abs(start - other) >= length for other in taken.setdefault(video, [])):
            taken[video].append(start)
            windows.append(Window(video, start, start + length))
            if len(windows) == count:
                break
    return windows


def _batches(videos: Sequence[Indexed]) -> Iterator[tuple[Ints, Records]]:
    """Join short videos. Yield rows, with the number of each one's video."""
    sizes = np.array([len(video.rows) for video in videos])
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _BATCH)) + 1
    for numbers in np.split(np.arange(len(videos)), cuts):
        yield numbers.repeat(sizes[numbers]), np.concatenate([videos[n].rows for n in numbers])


def _strands(numbers: Ints, rows: Records) -> Iterator[tuple[Ints | slice, Ints]]:
    """Yield the rows by video, and then by track, where another's movement may drown a track's."""
    yield slice(None), numbers
    tracks = np.unique(numbers * _APART + rows["track"], return_inverse=True)[1]
    shared = np.diff(numbers * _APART + rows["step"]) == 0
    in_company = np.bincount(tracks, np.r_[shared, False] | np.r_[False, shared])
    chosen = np.flatnonzero((2 * in_company > np.bincount(tracks))[tracks])
    if len(chosen):
        chosen = chosen[np.argsort(tracks[chosen], kind="stable")]
        yield chosen, tracks[chosen]


def _score(
    vectors: Floats, places: Ints, wanted: Floats, length: int, moving: float
) -> tuple[Ints, Floats]:
    """Give the first rows of some windows, and their cosines to the nearest wanted vector."""
    firsts = np.flatnonzero(np.diff(places // max(length // _STARTS, 1), prepend=-1))
    stops = np.searchsorted(places[firsts], places[firsts] + length)
    sums = np.zeros((len(firsts) + 1, vectors.shape[1]))
    np.cumsum(np.add.reduceat(vectors, firsts), axis=0, dtype=np.float64, out=sums[1:])
    steps = np.r_[0, np.cumsum(np.diff(places, prepend=-1) > 0)][np.r_[firsts, len(places)]]
    # A twitch is like anything by chance.
    fullness = np.minimum(2 * (steps[stops] - steps[:-1]) / moving, 1)
    return firsts, ((unit(sums[stops] - sums[:-1]) @ wanted.T).max(axis=1) + 1) * fullness
