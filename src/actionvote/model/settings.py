"""The presets, and what a preset and its overrides come to. Imports nothing heavy."""

from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Literal

from actionvote.errors import UsageError
from actionvote.features.settings import (
    FeatureKind,
    FeatureSettings,
    Hog3dPreset,
    check_choice,
    family_of,
)
from actionvote.search.kinds import IndexKind

if TYPE_CHECKING:
    from actionvote.classify.interface import Classifier
    from actionvote.runtime.arrays import Ints

Preset = Literal["default", "appearance", "paper"]
ClassifierKind = Literal["vote", "nbnn", "local-nbnn", "bow-chi2", "bow-pmk"]

MAX_NEIGHBORS = 1000


@dataclass(frozen=True)
class Settings:
    """A method in full, as a model stores it. `ActionRecognizer` explains the fields."""

    preset: Preset
    features: FeatureSettings
    classifier: ClassifierKind
    index: IndexKind
    neighbors: int | None
    mirror: bool
    reject: bool
    seed: int

    def __post_init__(self) -> None:
        check_choice("preset", self.preset, Preset)
        check_choice("classifier", self.classifier, ClassifierKind)
        check_choice("index", self.index, IndexKind)
        if self.neighbors is not None and not 1 <= self.neighbors <= MAX_NEIGHBORS:
            raise UsageError(f"expected neighbors from 1 to {MAX_NEIGHBORS}, got {self.neighbors}")
        if not 0 <= self.seed < 2**31:
            raise UsageError(f"expected a seed from 0 to {2**31 - 1}, got {self.seed}")
        if self.features.looks and not self.learns:
            raise UsageError("the appearance preset needs motion features and local-nbnn")

    @property
    def has_votes(self) -> bool:
        """Whether each point has its own vote, which boxes, events and evidence are read from."""
        return not self.classifier.startswith("bow-")

    @property
    def learns(self) -> bool:
        """Whether heads are fitted beside the votes. The other methods are votes or words alone."""
        usual = self.preset != "paper" and self.classifier == "local-nbnn"
        return usual and self.features.family.dense

    def require_votes(self, purpose: str) -> None:
        """Refuse to serve `purpose` with a bag of words."""
        if not self.has_votes:
            raise UsageError(
                f"{purpose} needs a voting classifier: {self.classifier} gives clip labels only"
            )

    def new_classifier(self, mirror: "Ints | None" = None) -> "Classifier":
        """Make the classifier, not yet fitted. `mirror` is the extractor's, if it is wanted."""
        if self.classifier == "bow-chi2":
            from actionvote.classify.words import ChiSquareClassifier

            return ChiSquareClassifier(seed=self.seed)
        if self.classifier == "bow-pmk":
            from actionvote.classify.pyramid import PyramidMatchClassifier

            return PyramidMatchClassifier(seed=self.seed)
        from actionvote.classify.voting import VotingClassifier

        return VotingClassifier(
            rule=self.classifier,
            neighbors=self.neighbors,
            index=self.index,
            project=self.features.family.dense,
            mirror=mirror,
            balance=self.preset != "paper",
            reject=self.reject,
            seed=self.seed,
        )


def choose_settings(
    *,
    preset: Preset = "default",
    features: FeatureKind | None = None,
    classifier: ClassifierKind | None = None,
    index: IndexKind | None = None,
    neighbors: int | None = None,
    mirror: bool | None = None,
    reject: bool | None = None,
    size: int | None = None,
    hog3d: Hog3dPreset | None = None,
    seed: int = 0,
) -> Settings:
    """Fill in from the preset whatever is ``None``, and refuse what does not go together."""
    paper = preset == "paper"
    kind = features or ("hoghof" if paper else "motion")
    if hog3d is not None and kind != "hog3d":
        raise UsageError(f"the hog3d layout does not apply to {kind} features")
    if size is None:
        size = family_of(kind).size
    classifier = classifier or ("vote" if paper else "local-nbnn")
    words = classifier.startswith("bow-")
    if words and (index is not None or neighbors is not None or mirror or reject):
        raise UsageError(f"index, neighbors, mirror and reject do not apply to {classifier}")
    if classifier == "nbnn" and neighbors not in (None, 1):
        raise UsageError("neighbors does not apply to nbnn, which takes the nearest of each class")
    extras = not paper and not words
    return Settings(
        preset,
        FeatureSettings(kind, _whole("size", size), hog3d or "kth", preset == "appearance"),
        classifier,
        index or ("exact" if paper else "auto"),
        None if neighbors is None else _whole("neighbors", neighbors),
        extras if mirror is None else bool(mirror),
        extras if reject is None else bool(reject),
        _whole("seed", seed),
    )


def _whole(name: str, value: object) -> int:
    """Take NumPy's integers too, as parameter grids supply them."""
    if not isinstance(value, Integral):
        raise UsageError(f"expected {name} as a whole number, got {value!r}")
    return int(value)
