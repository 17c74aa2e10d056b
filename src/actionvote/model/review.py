"""What a model was taught, and which of it deserves a second look."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from actionvote.model.bags import Bag, TaughtClip
from actionvote.model.duplicates import find_duplicates
from actionvote.model.model import Model
from actionvote.model.settings import Settings


@dataclass(frozen=True)
class ActionInfo:
    """How much of an action was taught."""

    clips: int
    points: int


@dataclass(frozen=True)
class Suspect:
    """A taught clip that the other clips take for another action."""

    clip: TaughtClip
    looks_like: str


@dataclass(frozen=True)
class ModelInfo:
    """A model's contents. Clips are in order of label, video and start."""

    settings: Settings
    extractor: str
    actions: dict[str, ActionInfo]
    clips: tuple[TaughtClip, ...]
    mislabelled: tuple[Suspect, ...]
    duplicates: tuple[tuple[TaughtClip, ...], ...]
    """Sets of clips that show the same footage."""


def review(model: Model) -> ModelInfo:
    """Sum a model up."""
    bags = sorted(model.bags(), key=lambda bag: _listing_order(bag.clip))
    clips = tuple(bag.clip for bag in bags)
    counts = Counter(clip.label for clip in clips)
    points: Counter[str] = Counter()
    for clip in clips:
        points[clip.label] += clip.points
    actions = {label: ActionInfo(count, points[label]) for label, count in counts.items()}
    duplicates = tuple(
        map(tuple, find_duplicates(bags, dense=model.settings.features.family.dense))
    )
    return ModelInfo(
        model.settings, model.extractor, actions, clips, _mislabelled(model, bags), duplicates
    )


def _listing_order(clip: TaughtClip) -> tuple[str, str, float]:
    return clip.label, clip.video, clip.start or 0


def _mislabelled(model: Model, bags: list[Bag]) -> tuple[Suspect, ...]:
    if not model.held_out:
        # Only a classifier that calibrates itself leaves groups out, so fit one for the purpose.
        judge = replace(model.settings, classifier="local-nbnn", index="auto", neighbors=None)
        model = replace(model, settings=replace(judge, reject=True)).taught_again(bags)
    # Where no other group shows an action, its clips are bound to be taken for something else.
    groups = defaultdict(set)
    for number, clip in enumerate(model.clips):
        if clip.points:
            groups[clip.label].add(clip.group or number)
    suspects = [
        Suspect(clip, top)
        for clip, top in zip(model.clips, model.held_out, strict=True)
        if top and top != clip.label and len(groups[clip.label]) > 1
    ]
    return tuple(sorted(suspects, key=lambda suspect: _listing_order(suspect.clip)))
