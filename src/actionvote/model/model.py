"""What a recogniser knows: the taught clips, their footage, and what was fitted to them."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import PureWindowsPath
from typing import Self, cast

import numpy as np

from actionvote.actors.places import TaughtPlaces
from actionvote.classify.interface import Classifier, TrainingSet
from actionvote.classify.voting import VotingClassifier
from actionvote.errors import DataError, InputError
from actionvote.features.request import Request, Stream
from actionvote.features.settings import FeatureKind, FeatureSettings, without_looks
from actionvote.learn.fit import fit_scorer
from actionvote.learn.timelines import Range, Timeline, stitch, with_margin
from actionvote.learn.trial import TRIAL
from actionvote.model.bags import Bag, TaughtClip
from actionvote.model.groups import groups_for_appearance, usual_groups
from actionvote.model.settings import Settings
from actionvote.runtime.arrays import Bytes, Ints, Records
from actionvote.runtime.threads import single_threaded_libraries
from actionvote.score.scorer import Scorer
from actionvote.video.reading import TaughtRegion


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
    timelines: Callable[[], list[Timeline]]
    """Fetches the footage, which only teaching again has use for."""
    classifier: Classifier
    scorer: Scorer
    held_out: tuple[str | None, ...]
    """Each clip's top class when its own group is left out. Empty if not known."""
    trial: Records = field(default_factory=lambda: np.zeros(0, TRIAL))
    """How each class did there. Empty if not known."""
    region: TaughtRegion | None = None
    """The part of the picture that was taught, and that is looked at unless another is given."""

    @classmethod
    def teach(
        cls, settings: Settings, extractor: str, mirror: Ints | None, bags: Sequence[Bag]
    ) -> Self:
        """Fit a model. The order of the bags does not matter, so adding equals teaching afresh."""
        still = settings.learns and any(len(bag.footage.features.edges) for bag in bags)
        if not (still or any(bag.clip.points for bag in bags)):
            raise DataError(["nothing to learn from: no clip gives any points"])
        bags = sorted(bags, key=lambda bag: (bag.clip.digest, bag.clip.label, bag.frames))
        clips, parts = tuple(bag.clip for bag in bags), [bag.descriptors for bag in bags]
        lengths = {part.shape[1] for part in parts} | (set() if mirror is None else {len(mirror)})
        if len(lengths) > 1:
            raise DataError([f"descriptors of different lengths do not mix: {sorted(lengths)}"])
        ranges = [Range(number, *bag.frames) for number, bag in enumerate(bags)]
        videos = [
            PureWindowsPath(c.video).name if c.start or c.end else n for n, c in enumerate(clips)
        ]
        timelines = stitch([bag.footage for bag in bags], ranges, videos)
        classifier, labels = settings.new_classifier(mirror), [clip.label for clip in clips]
        with single_threaded_libraries():
            if settings.learns:
                voting = cast(VotingClassifier, classifier)
                scorer, tops, trial = _learn(voting, parts, clips, timelines, settings.features)
            else:
                classifier.fit(parts, labels, groups=[clip.group for clip in clips])
                scorer, tops, trial = Scorer.of_votes(classifier.names_), {}, np.zeros(0, TRIAL)
        points = np.concatenate([bag.points for bag in bags])
        by_votes = enumerate(getattr(classifier, "held_out_", ()))
        held_out = tuple(tops.get(clip, top) for clip, top in by_votes)
        return cls(
            settings,
            extractor,
            mirror,
            clips,
            points,
            partial(list, timelines),
            classifier,
            scorer,
            held_out,
            trial,
        )

    def taught_again(self, bags: Sequence[Bag]) -> Self:
        """Fit a model of the same method to other bags."""
        taught = self.teach(self.settings, self.extractor, self.mirror, bags)
        return replace(taught, region=self.region)

    def rejecting(self, reject: bool) -> Self:
        """Give the model that teaching with this `reject` would have made."""
        changed = replace(self, settings=replace(self.settings, reject=reject))
        if not self.classifier.get_params()["balance"]:  # Then only rejecting calibrates it.
            return changed.taught_again(self.bags())
        return replace(changed, classifier=copy.copy(self.classifier).set_params(reject=reject))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"timelines": partial(list, self.timelines())}

    @cached_property
    def offsets(self) -> Ints:
        """The first row of each clip in `points`, and after them the number of rows."""
        return np.cumsum([0, *(clip.points for clip in self.clips)])

    @property
    def features(self) -> FeatureSettings:
        """What an answer needs of a video. The network is not run unless it has a weight."""
        return replace(self.settings.features, looks=self.scorer.uses_looks)

    @property
    def voting(self) -> VotingClassifier:
        """The classifier, where `Settings.has_votes`."""
        return cast(VotingClassifier, self.classifier)

    @cached_property
    def places(self) -> TaughtPlaces:
        numbers = {name: number for number, name in enumerate(self.classifier.names_)}
        classes = np.array([numbers[clip.label] for clip in self.clips])
        return TaughtPlaces(self.points, self.offsets, classes, self.scorer.fusion.heads > 0)

    def bags(self) -> list[Bag]:
        """Take the model apart into what it was taught."""
        bags, offsets = {}, self.offsets
        for timeline in self.timelines():
            for clip, start, stop in timeline.ranges:
                points = self.points[offsets[clip] : offsets[clip + 1]]
                footage = with_margin(timeline.footage, start, stop)
                bags[clip] = Bag(self.clips[clip], points, footage, (start, stop))
        return [bags[clip] for clip in range(len(self.clips))]

    def check_stream(self, stream: Stream) -> None:
        """Do as `check_features`, unless the stream is about to raise an error of its own."""
        if stream.extractor:
            self.check_features(stream.name, stream.kind, stream.extractor)

    def check_features(
        self, name: str, kind: FeatureKind, extractor: str, *, teaching: bool = False
    ) -> None:
        """Refuse features that cannot be compared with the taught ones."""
        needed, taught = self.settings.features if teaching else self.features, self.extractor
        if needed.looks:
            require_looks(name, extractor)
        else:
            extractor, taught = without_looks(extractor), without_looks(taught)
        check_same_features(name, (kind, extractor), (needed.kind, taught))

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


def _learn(
    voting: VotingClassifier,
    parts: Sequence[Bytes],
    clips: Sequence[TaughtClip],
    timelines: Sequence[Timeline],
    features: FeatureSettings,
) -> tuple[Scorer, dict[int, str], Records]:
    """Fit the votes and the heads. Unless appearance earns a weight, it leaves no trace."""
    labels, rates = [clip.label for clip in clips], [clip.fps for clip in clips]
    usual = usual_groups(clips, timelines)
    strict = groups_for_appearance(clips, timelines) if features.looks else None
    hold_out = voting.learn(TrainingSet.of(parts, labels, strict or usual))
    scorer, _, _ = fitted = fit_scorer(timelines, voting, hold_out, rates, appearance=bool(strict))
    if strict in (None, usual) or scorer.uses_looks:
        return fitted
    hold_out = voting.learn(TrainingSet.of(parts, labels, usual))
    plain, tops, trial = fit_scorer(timelines, voting, hold_out, rates, appearance=False)
    return replace(plain, contributions=scorer.contributions), tops, trial


def require_looks(name: str, extractor: str) -> None:
    """Raise `InputError` for features that the appearance preset cannot use."""
    if extractor == without_looks(extractor):
        raise InputError(name, "holds no looks; extract it again with --preset appearance")


def check_same_features(name: str, given: tuple[str, str], taught: tuple[str, str]) -> None:
    """Raise `InputError` unless both the kind of descriptor and the extractor agree."""
    if given != taught:
        raise InputError(
            name,
            f"its {given[0]} features from {given[1]!r} do not mix with the taught {taught[0]} "
            f"features from {taught[1]!r}; use one extractor for all",
        )
