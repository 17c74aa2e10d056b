"""Which taught clips are held out together."""

from collections.abc import Hashable, Sequence

import numpy as np

from actionvote.learn.timelines import Timeline
from actionvote.model.bags import TaughtClip

_SAME_SCENE = 0.7  # the cosine of two whole pictures' tokens


def usual_groups(clips: Sequence[TaughtClip], timelines: Sequence[Timeline]) -> Sequence[Hashable]:
    """Choose the widest units that leave most clips' actions in another."""
    return _widest(clips, _places(timelines)) or range(len(clips))


def groups_for_appearance(
    clips: Sequence[TaughtClip], timelines: Sequence[Timeline]
) -> Sequence[Hashable] | None:
    """Choose units that recognising a person or a place cannot bridge, if there are such.

    Without a group, the ranges of one video stay together, and so do whole clips of one scene.
    """
    scenes, places = _scenes(timelines), _places(timelines)
    guessed = [
        (clip.path or clip.video,) if timelines[place].is_recording else scenes[place]
        for clip, place in zip(clips, places, strict=True)
    ]
    return _widest(clips, guessed)


def _widest(clips: Sequence[TaughtClip], guessed: Sequence[Hashable]) -> Sequence[Hashable] | None:
    given = [clip.group or unit for clip, unit in zip(clips, guessed, strict=True)]
    for units in (given, guessed):
        showing: dict[str, set[Hashable]] = {}
        for clip, unit in zip(clips, units, strict=True):
            showing.setdefault(clip.label, set()).add(unit)
        if 2 * sum(len(showing[clip.label]) > 1 for clip in clips) >= len(clips):
            return units
    return None


def _places(timelines: Sequence[Timeline]) -> list[int]:
    """Give each clip's timeline."""
    places = {own.clip: place for place, each in enumerate(timelines) for own in each.ranges}
    return [places[clip] for clip in range(len(places))]


def _scenes(timelines: Sequence[Timeline]) -> list[int]:
    """Number the timelines so that any chain of like pictures has one number."""
    from scipy.sparse.csgraph import connected_components

    firsts = [
        looks["token"][looks["whole"] > 0][:1].sum(axis=0, dtype=np.float32)
        for looks in (timeline.footage.features.looks for timeline in timelines)
    ]
    tokens = np.array(firsts)
    lengths = np.linalg.norm(tokens, axis=1)
    # Those too short to have a look count as one scene.
    alike = tokens @ tokens.T >= _SAME_SCENE * np.outer(lengths, lengths)
    alike &= np.equal.outer(lengths > 0, lengths > 0)
    numbers: list[int] = connected_components(alike, directed=False)[1].tolist()
    return numbers
