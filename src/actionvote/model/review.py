"""What a model was taught, and which of it deserves a second look."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from actionvote.datasets.example import is_background
from actionvote.model.bags import Bag, TaughtClip
from actionvote.model.contributions import Contribution, contributions
from actionvote.model.duplicates import find_duplicates
from actionvote.model.model import Model
from actionvote.model.settings import Settings
from actionvote.video.frames import Box


@dataclass(frozen=True)
class ActionInfo:
    """How much of an action was taught."""

    clips: int
    points: int
    tried: int = 0
    right: int = 0
    """How many of its clips could be held out, and how many of those were named rightly. For a
    model of recordings: of its events, and how many were found at a temporal IoU of 0.5."""
    false: int = 0
    """Held-out clips or events that got its label wrongly."""
    mistaken_for: str | None = None
    """The action that most of its other held-out clips looked like."""

    @property
    def f1(self) -> float:
        """From 0 to 1. It is 0 for an action that could not be tried."""
        return 2 * self.right / max(self.tried + self.right + self.false, 1)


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
    region: Box | None = None
    contributions: tuple[Contribution, ...] = ()


def review(model: Model) -> ModelInfo:
    """Sum a model up."""
    bags = sorted(model.bags(), key=lambda bag: _listing_order(bag.clip))
    clips = tuple(bag.clip for bag in bags)
    actions = describe_actions(model)
    duplicates = tuple(
        map(tuple, find_duplicates(bags, dense=model.settings.features.family.dense))
    )
    return ModelInfo(
        model.settings,
        model.extractor,
        actions,
        clips,
        _mislabelled(model, bags),
        duplicates,
        model.region.box if model.region else None,
        contributions(model),
    )


def describe_actions(model: Model) -> dict[str, ActionInfo]:
    """Count what each action was taught, and how it did when held out. No footage is read."""
    actions, of_events = {}, bool(model.trial["events"].any())
    tops = list(zip((clip.label for clip in model.clips), model.held_out, strict=False))
    for number, name in enumerate(model.classifier.names_):
        own = [clip.points for clip in model.clips if clip.label == name]
        actions[name] = ActionInfo(len(own), sum(own))
        if len(model.trial) and not is_background(name):
            clips, named, *events = model.trial[number].tolist()
            false = sum(top == name != label for label, top in tops)
            tried, right, false = events if of_events else (clips, named, false)
            others = Counter(
                top for label, top in tops if label == name and top not in (name, None)
            )
            mistaken_for = others.most_common(1)[0][0] if others else None
            actions[name] = ActionInfo(len(own), sum(own), tried, right, false, mistaken_for)
    return actions


def neediest(actions: Mapping[str, ActionInfo]) -> str | None:
    """Name the action that would gain most from more examples, unless none made a mistake."""
    lacking = [name for name, own in actions.items() if own.f1 < 1 and not is_background(name)]
    return min(lacking, key=lambda name: (actions[name].f1, actions[name].clips), default=None)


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
