"""Real descriptors, as many as a search benchmark asks for.

The videos are shuffled, and a tenth are set aside for the queries. The rest are extracted at the
usual working size, and each descriptor is also stored mirrored. While that is too few, they are
extracted again, each time 5% smaller. All that comes from one video stays together, as it does
in a model. ``motion`` descriptors are then projected as the default recogniser does.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from actionvote.classify.interface import as_bytes
from actionvote.classify.projection import Projection
from actionvote.features.extractors import new_extractor
from actionvote.features.settings import (
    SIZES,
    FeatureKind,
    FeatureSettings,
    family_of,
)
from actionvote.features.stream import FeatureStream
from actionvote.runtime.arrays import Bytes
from actionvote.search.index import Metric
from actionvote.video.reader import read_frames
from actionvote.video.source import find_videos, open_video

METRICS: dict[FeatureKind, Metric] = {"hoghof": "l1", "motion": "l2"}

_SHRINK = 0.95


def real_descriptors(
    folders: Sequence[Path], kind: FeatureKind, *, count: int, queries: int
) -> tuple[Bytes, Bytes]:
    """Return `count` descriptors to store, and at most `queries` from other videos."""
    rng = np.random.default_rng(0)
    videos = [video for folder in folders for video in find_videos(folder)]
    if len(videos) < 2:
        raise ValueError(f"expected at least two videos, found {len(videos)}")
    videos = [videos[number] for number in rng.permutation(len(videos))]
    held = max(len(videos) // 10, 1)
    asked = np.concatenate([_extract(video, kind, 1) for video in videos[:held]])
    asked = asked[rng.permutation(len(asked))[:queries]]
    stored = _gather(videos[held:], kind, count)
    if kind == "motion":
        project = Projection.fit(stored)
        return project(stored), project(asked)
    return stored, asked


def kept_descriptors(
    path: Path | None, folders: Sequence[Path], kind: FeatureKind, *, count: int, queries: int
) -> tuple[Bytes, Bytes]:
    """Read `real_descriptors` from the ``.npz`` file at `path`, which is made if it is missing."""
    if path and path.exists():
        with np.load(path) as kept:
            return kept["stored"], kept["queries"]
    stored, asked = real_descriptors(folders, kind, count=count, queries=queries)
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, stored=stored, queries=asked)
    return stored, asked


def _gather(videos: Sequence[Path], kind: FeatureKind, count: int) -> Bytes:
    mirror = new_extractor(FeatureSettings(kind, family_of(kind).size)).mirror
    found: list[list[Bytes]] = [[] for _ in videos]
    turn = 0
    while count:
        step, number = divmod(turn, len(videos))
        descriptors = _extract(videos[number], kind, _SHRINK**step)
        found[number].append(np.concatenate([descriptors, descriptors[:, mirror]])[:count])
        count -= len(found[number][-1])
        turn += 1
    return np.concatenate([part for parts in found for part in parts])


def _extract(path: Path, kind: FeatureKind, scale: float) -> Bytes:
    video = open_video(path)
    size = min(video.width, video.height, family_of(kind).size)
    if size * scale < SIZES[0]:
        raise ValueError("these videos do not hold that many descriptors")
    settings = FeatureSettings(kind, round(size * scale))
    frames = read_frames(video, **settings.reading)
    stream = FeatureStream(settings)
    stretches = [snippet for chunk in frames for snippet in stream.feed(chunk)] + stream.flush()
    return np.concatenate([as_bytes(stretch.features.descriptors) for stretch in stretches])
