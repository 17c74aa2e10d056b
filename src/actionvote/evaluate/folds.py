"""Which clips are tested together, while all the others teach.

Clips are first gathered into units that must not be parted: a group, or else a video. Units that
share footage become one. Few groups are left out one at a time. Other units are dealt into folds so
that each action is spread evenly.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from actionvote.datasets.example import Example, is_background
from actionvote.errors import DataError, UsageError
from actionvote.runtime.arrays import Ints

Ties = Sequence[Sequence[int]]
"""Sets of clips, by their numbers, each of which stays together."""

FEW_GROUPS = 12
DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Folds:
    """A plan for testing."""

    tested_in: Ints
    """For each clip, the fold from 0 in which it is tested, or -1 if it only ever teaches."""
    description: str
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return int(self.tested_in.max()) + 1

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield each fold's taught clips and its tested clips."""
        for fold in range(len(self)):
            yield np.flatnonzero(self.tested_in != fold), np.flatnonzero(self.tested_in == fold)


def make_folds(
    examples: Sequence[Example],
    *,
    folds: int | None = None,
    seed: int = 0,
    copies: Ties = (),
    whole_videos: bool = False,
) -> Folds:
    """Plan to test every example once, keeping each group on one side.

    Without a group, the ranges of one video stay together, unless an action appears in that video
    alone. Ranges that overlap are never parted, whatever their actions and groups.

    Parameters
    ----------
    folds
        How many folds, at most. By default one for each of up to 12 groups, and otherwise 5.
    seed
        Decides how the units are dealt.
    copies
        Clips that show the same footage, and are never parted either.
    whole_videos
        Whether no video is ever parted.
    """
    if folds is not None and folds < 2:
        raise UsageError(f"expected 2 folds or more, got {folds}")
    videos = _alike(example.recording for example in examples)
    shared = [*copies, *(videos if whole_videos else _overlapping(examples, videos))]
    groups = [example.group for example in examples]
    units = _units(examples, groups, videos, shared)
    if not _parts(units, [[n for n, group in enumerate(groups) if group is not None]]):
        # Joining them would leave no group to hold out, so only what they share changes sides.
        units = _units(examples, _first_groups(groups, shared), videos, shared)
    grouped = len(set(groups)) > 1 and units.any()
    if not grouped:
        units = _units(examples, [None] * len(examples), videos, shared)
    if not units.any():
        things = "recordings" if whole_videos else "clips"
        cause = f"at least two {things} that share no footage: one to teach and one to test"
        raise DataError([f"evaluation needs {cause}"])

    count = units.max() + 1
    if folds is None:
        folds = count if grouped and count <= FEW_GROUPS else DEFAULT_FOLDS
    _, classes = np.unique([example.label for example in examples], return_inverse=True)
    unit = "group" if grouped else "range" if _parts(units, videos) else "video"
    name = "recording" if whole_videos and not grouped else unit
    if folds >= count:
        tested_in, description = units, f"leave one {name} out, {count} folds"
    else:
        tested_in = _deal(units, classes, folds, seed)[units]
        description = f"{folds} stratified folds that keep each {name} on one side"
    with_group = units[[group is not None for group in groups]]
    if None in groups and not (grouped and np.isin(units, with_group).all()):
        description += f"; {'some' if grouped else 'the'} clips have no group, so one subject may "
        description += "both teach and be tested"
    doubts = (*_doubts_of_groups(groups, units), *_doubts_of_actions(examples, tested_in, unit))
    return Folds(tested_in, description, doubts)


def _units(
    examples: Sequence[Example], groups: Sequence[str | None], videos: Ties, shared: Ties
) -> Ints:
    """Number each example's unit."""
    footage = _joined(len(examples), shared)
    lone = {
        number
        for own in _alike(example.label for example in examples)
        if len({(examples[n].recording, groups[n]) for n in own}) == 1 and groups[own[0]] is None
        if _parts(footage, [own])
        for number in own
    }
    rests = [[number for number in video if number not in lone] for video in videos]
    ties = [own for own in _alike(groups) if groups[own[0]] is not None]
    ties += [own for own in rests if any(groups[number] is None for number in own)]
    return _joined(len(examples), [*shared, *ties])


def _first_groups(groups: Sequence[str | None], shared: Ties) -> list[str | None]:
    """Give all clips that share footage the first group among them."""
    footage, first = _joined(len(groups), shared).tolist(), dict[int, str]()
    for own, group in zip(footage, groups, strict=True):
        if group is not None:
            first.setdefault(own, group)
    return [first.get(own) for own in footage]


def _alike(keys: Iterable[Hashable]) -> list[list[int]]:
    """Gather the places of equal keys."""
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return list(places.values())


def _joined(count: int, ties: Ties) -> Ints:
    """Number the clips so that those that are tied, directly or not, share a number."""
    sets = DisjointSet(range(count))
    for tie in ties:
        for number in tie[1:]:
            sets.merge(tie[0], number)
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(sets[n], len(numbers)) for n in range(count)], int)


def _parts(sides: Ints, ties: Ties) -> bool:
    """Tell whether any of the sets lies on several sides."""
    return any(len(set(sides[list(tie)])) > 1 for tie in ties)


def _overlapping(examples: Sequence[Example], videos: Ties) -> list[list[int]]:
    """Gather each video's ranges that overlap, directly or not."""
    stretches: list[list[int]] = []
    for video in videos:
        reach = -math.inf
        for number in sorted(video, key=lambda number: examples[number].start or 0):
            if (examples[number].start or 0) >= reach:
                stretches.append([])
            stretches[-1].append(number)
            reach = max(reach, examples[number].end or math.inf)
    return stretches


def _doubts_of_groups(groups: Sequence[str | None], units: Ints) -> Iterator[str]:
    members = [own for own in _alike(groups) if groups[own[0]] is not None]
    if _parts(units, members):
        cause = "the groups share footage" if len(members) > 1 else "all clips are in one group"
        yield f"{cause}, so a group both teaches and is tested: expect lower figures on another"
        return
    for places in _alike(units[own[0]] for own in members):
        if len(places) > 1:
            names = ", ".join(repr(groups[members[place][0]]) for place in places)
            yield f"the groups {names} share a video or its footage, so they count as one"


def _doubts_of_actions(examples: Sequence[Example], tested_in: Ints, unit: str) -> Iterator[str]:
    parted = []
    for own in _alike(example.label for example in examples):
        if is_background(label := examples[own[0]].label):
            continue
        if not _parts(tested_in, [own]):
            yield (
                f"{label!r} counts as wrong: its clips are all in one {unit}, "
                "so none is left to teach it"
            )
        elif len({examples[number].recording for number in own}) == 1:
            parted.append(repr(label))
    if parted:
        yield (
            f"only one video shows {', '.join(parted)}, so it both teaches and is tested: "
            "expect lower accuracy on other videos"
        )


def _deal(units: Ints, classes: Ints, folds: int, seed: int) -> Ints:
    """Give each unit, largest first, to the fold that has least of its actions.

    Unlike scikit-learn's ``StratifiedGroupKFold``, this takes actions with fewer clips than there
    are folds, and leaves no fold empty.
    """
    counts = np.zeros((units.max() + 1, classes.max() + 1))
    np.add.at(counts, (units, classes), 1)
    shares = counts / counts.sum(axis=0)
    held, sizes = np.zeros((folds, shares.shape[1])), np.zeros(folds)
    fold_of = np.empty(len(counts), int)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    for unit in sorted(shuffled, key=lambda unit: -counts[unit].sum()):
        fold = fold_of[unit] = np.lexsort((sizes, (held @ shares[unit]).round(9)))[0]
        held[fold] += shares[unit]
        sizes[fold] += counts[unit].sum()
    return fold_of
