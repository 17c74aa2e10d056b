"""Teaching, growing and pruning a model. Each returns a new one, fitted afresh."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from actionvote.datasets.boxes import read_actor_boxes
from actionvote.datasets.check import clashing_labels
from actionvote.datasets.example import Example, composed, is_background
from actionvote.errors import ActionVoteWarning, DataError, InputError
from actionvote.features.extractors import new_extractor
from actionvote.model import video_paths
from actionvote.model.bags import Bag, TaughtClip
from actionvote.model.clips import Clip, request_for
from actionvote.model.model import Model, check_same_features, require_looks
from actionvote.model.settings import Settings
from actionvote.runtime.arrays import Records
from actionvote.runtime.files import StrPath

ActorBoxes = Mapping[Path, Records]


def actor_boxes_from(given: StrPath | ActorBoxes | None) -> ActorBoxes:
    """Read a table of actor boxes, unless it has been read."""
    return read_actor_boxes(given) if isinstance(given, str | os.PathLike) else given or {}


def teach(settings: Settings, clips: Sequence[Clip], actor_boxes: ActorBoxes) -> Model:
    """Fit a model to clips that all come from one extractor."""
    if not clips:
        raise DataError(["nothing to learn from: there are no clips"])
    clips = _for_method(settings, clips)
    first = clips[0]
    for clip in clips:
        check_same_features(clip.name, (clip.kind, clip.extractor), (first.kind, first.extractor))
    if first.kind != settings.features.kind:
        raise InputError(first.name, f"holds {first.kind} features, not {settings.features.kind}")
    mirror = new_extractor(settings.features).mirror if settings.mirror else None
    return Model.teach(settings, first.extractor, mirror, _bags(clips, actor_boxes))


def respelled(model: Model, examples: Sequence[Example]) -> list[Example]:
    """Spell labels as the model does, whose accents may be decomposed."""
    known = {composed(name): name for name in model.classifier.names_}
    return [replace(each, label=known.get(composed(each.label), each.label)) for each in examples]


def check_addition(model: Model, examples: Sequence[Example]) -> None:
    """Refuse, before the long work, what could not be added to a model."""
    known = [Example(Path(), label, origin="the model") for label in model.classifier.names_]
    if problems := list(clashing_labels([*known, *examples])):
        raise DataError(problems)
    for example in examples:
        model.check_video(request_for(example, None))


def taught_ranges(model: Model, examples: Sequence[Example]) -> list[Example]:
    """State again what a model was taught. A video that it has lost may be among these examples."""
    videos = dict.fromkeys(e.video for e in examples if isinstance(e.video, Path))
    by_name: dict[str, list[Path]] = {}
    for video in videos:
        by_name.setdefault(video.name, []).append(video)
    return [clip.as_example() for clip in model.clips if clip.path] + [
        replace(clip.as_example(), video=video)
        for clip in model.clips
        for video in by_name.get(PureWindowsPath(clip.video).name, ())
        if video_paths.is_lost_as(clip, video)
    ]


def grow(model: Model, clips: Sequence[Clip], actor_boxes: ActorBoxes) -> Model:
    """Add clips, leaving out those that are already taught under the same label."""
    clips = _for_method(model.settings, clips)
    for clip in clips:
        model.check_features(clip.name, clip.kind, clip.extractor, teaching=True)
    taught: dict[tuple[str, str], list[TaughtClip]] = {}
    for known in model.clips:
        taught.setdefault(known.identity, []).append(known)
    groups = {known.group for known in model.clips}
    fresh = []
    for bag in _bags(clips, actor_boxes):
        if bag.clip.group and (saved := video_paths.public_group(bag.clip.group)) in groups:
            bag = replace(bag, clip=replace(bag.clip, group=saved))
        copies = taught.setdefault(bag.clip.identity, [])
        if same := [known for known in copies if known.label == bag.clip.label]:
            _warn(f"{bag.clip} is already taught{_as_other(same[0], bag.clip)}; not added again")
            continue
        for known in copies:
            _warn(
                f"{bag.clip} is added as {bag.clip.label!r}, but is already taught as "
                f"{known.label!r}{_as_other(known, bag.clip)}; remove the one that is wrong"
            )
        copies.append(bag.clip)
        fresh.append(bag)
    return model.taught_again(model.bags() + fresh) if fresh else model


def prune(model: Model, unwanted: Iterable[TaughtClip]) -> Model:
    """Take clips out."""
    gone = set(unwanted)
    kept = [bag for bag in model.bags() if bag.clip not in gone]
    teaching = [bag for bag in kept if bag.clip.points or model.settings.learns]
    if all(is_background(bag.clip.label) for bag in teaching):
        raise DataError(["that would leave the model with nothing taught; delete it instead"])
    return model.taught_again(kept)


def _for_method(settings: Settings, clips: Sequence[Clip]) -> Sequence[Clip]:
    """See that clips have looks if the method needs them, and else leave theirs out."""
    if not settings.features.looks:
        return [clip.without_looks() for clip in clips]
    for clip in clips:
        require_looks(clip.name, clip.extractor)
    return clips


def _bags(clips: Sequence[Clip], actor_boxes: ActorBoxes) -> list[Bag]:
    return [Bag.of(clip, actor_boxes) for clip in clips]


def _as_other(known: TaughtClip, clip: TaughtClip) -> str:
    return "" if str(known) == str(clip) else f" (from {known})"


def _warn(line: str) -> None:
    warnings.warn(line, ActionVoteWarning, stacklevel=4)


def find_clips(
    model: Model, names: Sequence[StrPath], *, action: str | None, at: float | None
) -> list[TaughtClip]:
    """Find the taught clips that meet all the conditions given. See `ActionRecognizer.remove`."""
    clips = list(model.clips)
    if action is not None:
        clips = [clip for clip in clips if clip.label == action]
        if not clips:
            taught = ", ".join(model.classifier.names_)
            raise InputError(action, f"is not a taught action; the model has {taught}")
    if names:
        named = {clip for name in names for clip in _called(clips, os.fspath(name))}
        clips = [clip for clip in clips if clip in named]
    if at is not None:
        clips = [c for c in clips if (c.start or 0) <= at and (c.end is None or at < c.end)]
        if not clips:
            raise InputError(
                names[0] if names else action, f"has no taught range that holds {at:g} s"
            )
    return clips


def _called(clips: list[TaughtClip], name: str) -> list[TaughtClip]:
    """Match an action, or a video by where it is, how it was given, or the end of its path."""
    if of_action := [clip for clip in clips if clip.label == name]:
        return of_action
    resolved, tail = os.path.realpath(name), Path(name).parts
    found = (
        [clip for clip in clips if clip.path == resolved]
        or [clip for clip in clips if clip.video == name]
        or [clip for clip in clips if Path(clip.video).parts[-len(tail) :] == tail]
        or [clip for clip in clips if Path(clip.path or "").parts[-len(tail) :] == tail != ()]
        or [clip for clip in clips if video_paths.is_lost_as(clip, Path(name))]
    )
    if not found:
        raise InputError(
            name, "is neither a taught action nor a taught video; info --clips lists them"
        )
    if len(paths := sorted({clip.path or clip.video for clip in found})) > 1:
        raise InputError(name, f"could mean {' or '.join(paths[:3])}; give more of its path")
    return found
