"""Which clips are tested together, while all the others teach.

Clips are first gathered into units that must not be parted: a group, or else a video. Few groups
are left out one at a time. Other units are dealt into folds so that each action is spread evenly.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from actionvote.datasets.example import Example
from actionvote.errors import DataError, UsageError
from actionvote.runtime.arrays import Ints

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


def make_folds(examples: Sequence[Example], *, folds: int | None = None, seed: int = 0) -> Folds:
    """Plan to test every example once, keeping each group on one side.

    Without a group, the ranges of one video stay together. Only an action that appears in a single
    video has its ranges parted, and then those that overlap still stay together.

    Parameters
    ----------
    folds
        How many folds, at most. By default one for each of up to 12 groups, and otherwise 5.
    seed
        Decides how the units are dealt.
    """
    if folds is not None and folds < 2:
        raise UsageError(f"expected 2 folds or more, got {folds}")
    groups = {example.group for example in examples}
    grouped = len(groups) > 1
    keys, warnings = _units(examples, grouped=grouped)
    if not grouped and None not in groups and groups:
        warnings.append(
            "all clips are in one group, so it both teaches and is tested: "
            "expect lower accuracy on another"
        )
    numbers: dict[Hashable, int] = {}
    units = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    if len(numbers) < 2:
        raise DataError(["evaluation needs at least two clips: one to teach and one to test"])

    if folds is None:
        folds = len(numbers) if grouped and len(numbers) <= FEW_GROUPS else DEFAULT_FOLDS
    labels, classes = np.unique([example.label for example in examples], return_inverse=True)
    unit = "group" if grouped else "video" if len(numbers) == _videos(examples) else "range"
    if folds >= len(numbers):
        tested_in, description = units, f"leave one {unit} out, {len(numbers)} folds"
    else:
        tested_in = _deal(units, classes, folds, seed)[units]
        description = f"{folds} stratified folds that keep each {unit} on one side"
    warnings += [
        f"{label!r} counts as wrong: its clips are all in one {unit}, so none is left to teach it"
        for number, label in enumerate(labels.tolist())
        if len(set(tested_in[classes == number])) == 1
    ]
    return Folds(tested_in, description, tuple(warnings))


def _videos(examples: Sequence[Example]) -> int:
    return len({example.recording for example in examples})


def _units(examples: Sequence[Example], *, grouped: bool) -> tuple[list[Hashable], list[str]]:
    """Name each example's unit, and warn of the videos that had to be parted."""
    units: list[Hashable] = []
    members = defaultdict(list)
    for number, example in enumerate(examples):
        has_group = grouped and example.group is not None
        units.append(example.group if has_group else example.recording)
        members[example.label].append(number)
    parted = []
    for label, own in members.items():
        if len({units[n] for n in own}) > 1 or isinstance(units[own[0]], str):
            continue
        stretches = _stretches([examples[n] for n in own])
        if max(stretches) > 0:
            parted.append(repr(label))
            for number, stretch in zip(own, stretches, strict=True):
                units[number] = label, stretch
    warning = (
        f"only one video shows {', '.join(parted)}, so it both teaches and is tested: "
        "expect lower accuracy on other videos"
    )
    return units, [warning] if parted else []


def _stretches(ranges: Sequence[Example]) -> list[int]:
    """Number one video's ranges so that those that overlap, directly or not, share a number."""
    numbers, current, reach = [0] * len(ranges), -1, 0.0
    for place, example in sorted(enumerate(ranges), key=lambda item: item[1].start or 0):
        current += (example.start or 0) >= reach
        reach = max(reach, math.inf if example.end is None else example.end)
        numbers[place] = current
    return numbers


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
