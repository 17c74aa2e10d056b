"""A taught clip as a model keeps it: where it came from, its points, and its footage."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from actionvote.actors.choice import boxes_of_points
from actionvote.classify.interface import as_bytes
from actionvote.datasets.example import Example
from actionvote.features.stream import Snippet
from actionvote.model.clips import Clip, describe_range
from actionvote.runtime.arrays import Bytes, Records
from actionvote.video.frames import RATE, Box

TAUGHT_POINT = np.dtype(
    [
        ("frame", "<i4"),  # these six as in `POINT`
        ("x", "<f4"),
        ("y", "<f4"),
        ("sigma2", "<f4"),
        ("tau2", "<f4"),
        ("flow", "<f4", 2),
        ("actor", "<f4", 4),  # the actor's box in that frame, in working pixels; NaN if unknown
    ]
)
"""Part of the model file's format."""


@dataclass(frozen=True)
class TaughtClip:
    """Where some of a model's points came from. Part of the model file's format."""

    video: str
    """As it was given. `video_paths` says what a file keeps of this, `path` and `group`."""
    path: str | None
    """The same, resolved when it was taught."""
    label: str
    start: float | None
    end: float | None
    box: Box | None
    group: str | None
    points: int
    digest: str
    """A hash of its descriptors, or else of its edges, which a copy under another name shares."""
    fps: float = RATE
    """Its video's frame rate. Format 1 has none."""

    def __str__(self) -> str:
        return describe_range(self.video, self.start, self.end)

    def as_example(self) -> Example:
        """State it again as it was taught."""
        video = Path(self.path or self.video)
        return Example(video, self.label, self.start, self.end, self.box, self.group)

    @property
    def identity(self) -> tuple[str, str]:
        """What is equal for the same footage. Clips without points have only their names."""
        return self.digest, "" if self.points else str(self)


@dataclass(frozen=True)
class Bag:
    """A taught clip with its ``TAUGHT_POINT`` records and its footage."""

    clip: TaughtClip
    points: Records
    footage: Snippet
    frames: tuple[int, int]
    """Those two as in `Clip`, but with descriptors as bytes."""

    @property
    def descriptors(self) -> Bytes:
        return self.footage.features.between(*self.frames).descriptors

    @classmethod
    def of(cls, clip: Clip, actor_boxes: Mapping[Path, Records]) -> Self:
        """Keep of an extracted clip what a model needs."""
        example, found = clip.example, clip.features
        path = example.video.resolve() if isinstance(example.video, Path) else None
        points = np.zeros(len(found), TAUGHT_POINT)
        for column in ("frame", "x", "y", "sigma2", "tau2", "flow"):
            points[column] = found.points[column]
        annotated = actor_boxes.get(path) if path else None
        points["actor"] = np.nan if annotated is None else boxes_of_points(clip.snippet, annotated)
        content = np.ascontiguousarray(as_bytes(found.descriptors))
        content = content if len(found) else np.ascontiguousarray(found.edges["grid"])
        taught = TaughtClip(
            clip.name,
            str(path) if path else None,
            example.label,
            None if example.start is None else float(example.start),
            None if example.end is None else float(example.end),
            None if example.box is None else tuple(np.array(example.box, float).tolist()),
            example.group,
            len(points),
            hashlib.sha256(content.tobytes()).hexdigest()[:32],
            clip.footage.fps,
        )
        features = clip.footage.features
        features = replace(features, descriptors=as_bytes(features.descriptors))
        return cls(taught, points, replace(clip.footage, features=features), clip.frames)
