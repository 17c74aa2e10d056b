"""What a recogniser knows: the taught clips, their points, and the classifier fitted to them."""

import copy
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from actionvote.classify.interface import Classifier, as_bytes
from actionvote.datasets.example import Example
from actionvote.errors import DataError, InputError
from actionvote.features.request import Request
from actionvote.features.settings import FeatureKind
from actionvote.recognizer.actors import boxes_of_points
from actionvote.recognizer.clips import Clip, describe_range
from actionvote.recognizer.settings import Settings
from actionvote.runtime.arrays import Bytes, Ints, Records
from actionvote.runtime.threads import single_threaded_libraries
from actionvote.video.frames import Box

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
    """As it was given. `places` says what a file keeps of this, `path` and `group`."""
    path: str | None
    """The same, resolved when it was taught."""
    label: str
    start: float | None
    end: float | None
    box: Box | None
    group: str | None
    points: int
    digest: str
    """A hash of its descriptors, which a copy under another name shares."""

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
    """A taught clip with its points and their descriptors."""

    clip: TaughtClip
    points: Records
    descriptors: Bytes

    @classmethod
    def of(cls, clip: Clip, actor_boxes: Mapping[Path, Records]) -> Self:
        """Keep of an extracted clip what a model needs."""
        example, found = clip.example, clip.features
        path = example.video.resolve() if isinstance(example.video, Path) else None
        points = np.zeros(len(found), TAUGHT_POINT)
        for column in ("frame", "x", "y", "sigma2", "tau2", "flow"):
            points[column] = found.points[column]
        annotated = actor_boxes.get(path) if path else None
        points["actor"] = np.nan if annotated is None else boxes_of_points(clip.stretch, annotated)
        descriptors = np.ascontiguousarray(as_bytes(found.descriptors))
        taught = TaughtClip(
            clip.name,
            str(path) if path else None,
            example.label,
            None if example.start is None else float(example.start),
            None if example.end is None else float(example.end),
            None if example.box is None else tuple(np.array(example.box, float).tolist()),
            example.group,
            len(points),
            hashlib.sha256(descriptors.data).hexdigest()[:32],
        )
        return cls(taught, points, descriptors)


@dataclass(frozen=True)
class Model:
    """Everything that a model file holds. It is never changed, only made anew."""

    settings: Settings
    extractor: str
    mirror: Ints | None
    """The permutation that mirrors a descriptor: a later extractor may have another."""
    clips: tuple[TaughtClip, ...]
    points: Records
    """The `TAUGHT_POINT` records of all clips, end to end. `Votes.source` gives rows of this."""
    descriptors: Callable[[], Bytes]
    """Fetches the points' descriptors, which only teaching again has use for."""
    classifier: Classifier
    held_out: tuple[str | None, ...]
    """Each clip's top class when its own group is left out. Empty if that is not known."""

    @classmethod
    def teach(
        cls, settings: Settings, extractor: str, mirror: Ints | None, bags: Sequence[Bag]
    ) -> Self:
        """Fit a model. The order of the bags does not matter, so adding equals teaching afresh."""
        if not any(bag.clip.points for bag in bags):
            raise DataError(["nothing to learn from: no clip gives any points"])
        bags = sorted(bags, key=lambda bag: (bag.clip.identity, bag.clip.label))
        clips = tuple(bag.clip for bag in bags)
        parts = [bag.descriptors for bag in bags]
        lengths = {part.shape[1] for part in parts} | (set() if mirror is None else {len(mirror)})
        if len(lengths) > 1:
            raise DataError([f"descriptors of different lengths do not mix: {sorted(lengths)}"])
        classifier = settings.new_classifier(mirror)
        with single_threaded_libraries():
            labels, groups = [clip.label for clip in clips], [clip.group for clip in clips]
            classifier.fit(parts, labels, groups=groups)
        return cls(
            settings,
            extractor,
            mirror,
            clips,
            np.concatenate([bag.points for bag in bags]),
            partial(np.asarray, np.concatenate(parts)),
            classifier,
            tuple(getattr(classifier, "held_out_", ())),
        )

    def taught_again(self, bags: Sequence[Bag]) -> Self:
        """Fit a model of the same method to other bags."""
        return self.teach(self.settings, self.extractor, self.mirror, bags)

    def rejecting(self, reject: bool) -> Self:
        """Give the model that teaching with this `reject` would have made."""
        changed = replace(self, settings=replace(self.settings, reject=reject))
        if not self.classifier.get_params()["balance"]:  # Then only rejecting calibrates it.
            return changed.taught_again(self.bags())
        return replace(changed, classifier=copy.copy(self.classifier).set_params(reject=reject))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"descriptors": partial(np.asarray, self.descriptors())}

    @cached_property
    def offsets(self) -> Ints:
        """The first row of each clip in `points`, and after them the number of rows."""
        return np.cumsum([0, *(clip.points for clip in self.clips)])

    def bags(self) -> list[Bag]:
        """Take the model apart into what it was taught."""
        rows = [slice(*pair) for pair in pairwise(self.offsets)]
        descriptors = self.descriptors()
        return [
            Bag(clip, self.points[part], descriptors[part])
            for clip, part in zip(self.clips, rows, strict=True)
        ]

    def check_features(self, name: str, kind: FeatureKind, extractor: str) -> None:
        """Refuse features that cannot be compared with the taught ones."""
        check_same_features(name, (kind, extractor), (self.settings.features.kind, self.extractor))

    def check_video(self, request: Request) -> None:
        """Refuse a video if this release does not extract the features that were taught."""
        ours = self.settings.features.extractor
        if ours != self.extractor and not request.is_stored:
            raise InputError(
                request.name,
                f"would give features from {ours!r}, but the model was taught with those of "
                f"{self.extractor!r}; give it feature files from that extractor, or train it "
                "again from the videos (info --clips lists them)",
            )


def check_same_features(name: str, given: tuple[str, str], taught: tuple[str, str]) -> None:
    """Raise `InputError` unless both the kind of descriptor and the extractor agree."""
    if given != taught:
        raise InputError(
            name,
            f"its {given[0]} features from {given[1]!r} do not mix with the taught {taught[0]} "
            f"features from {taught[1]!r}; use one extractor for all",
        )
