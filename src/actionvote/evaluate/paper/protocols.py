"""The paper's two protocols, on as much of each set as there is.

KTH teaches on 16 subjects, tests on the other 9, and gives the mean class accuracy. Weizmann
leaves out one subject at a time, and gives the mean of the subjects' accuracies.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from actionvote.classify.interface import as_bytes
from actionvote.datasets import kth, weizmann
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.public import PublicSet
from actionvote.errors import InputError, UsageError
from actionvote.evaluate.folds import Folds, make_folds
from actionvote.evaluate.paper.experiment import (
    INDEXES,
    NEIGHBORS,
    Sample,
    Variant,
    run_experiment,
)
from actionvote.evaluate.paper.reproduction import Reproduction
from actionvote.evaluate.results import Outcome
from actionvote.features.formats.record import HOG_LENGTH
from actionvote.features.settings import FeatureKind
from actionvote.model.clips import Clip
from actionvote.model.model import check_same_features
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.runtime.arrays import Bytes
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import Progress, part_of

_READERS = {"kth": kth.read_kth, "weizmann": weizmann.read_weizmann}
_PAIR = {"walking", "running"}


def reproduce(
    dataset: Literal["kth", "weizmann"],
    folder: StrPath,
    *,
    baselines: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Reproduction:
    """Measure all that the paper measures on one of its data sets.

    Parameters
    ----------
    folder
        Holds the set's videos, or their HOGHOF feature files, in any layout.
    baselines
        Whether to run the bag-of-words classifiers too.
    seed, jobs, cache, scheduler
        As for `ActionRecognizer`.
    """
    if dataset not in _READERS:
        raise UsageError(f"expected kth or weizmann, got {dataset!r}")
    found = _READERS[dataset](folder)
    examples = found.examples
    if len({e.group for e in examples}) < 2 or len({e.label for e in examples}) < 2:
        raise InputError(folder, f"needs at least two subjects and two actions of {found.name}")
    folds = paper_folds(found, seed=seed)
    paper = partial(
        ActionRecognizer, preset="paper", seed=seed, jobs=jobs, cache=cache, scheduler=scheduler
    )
    clips = paper().extract_clips(examples, progress=part_of(progress, 0, 0.2))
    for clip in clips:
        check_same_features(clip.name, (clip.kind, clip.extractor), ("hoghof", clips[0].extractor))
    descriptors = [_parts_of(clip) for clip in clips]
    stored = any(isinstance(e.video, Path) and is_feature_file(e.video) for e in examples)
    if not stored:
        step = part_of(progress, 0.2, 0.4)
        hog3d = paper(features="hog3d").extract_clips(examples, progress=step)
        for own, clip in zip(descriptors, hog3d, strict=True):
            own["hog3d"] = as_bytes(clip.features.descriptors)
    samples = [
        Sample(clip.example, clip.features.stop - clip.features.start, own)
        for clip, own in zip(clips, descriptors, strict=True)
    ]

    voting = [
        Variant(features, classifier, index)
        for classifier in ("vote", "nbnn")
        for features in descriptors[0]
        for index in INDEXES
    ]
    curve = [Variant("hoghof", "vote", index, k) for index in INDEXES for k in NEIGHBORS[1:]]
    words = [Variant("hoghof", "bow-chi2"), Variant("hoghof", "bow-pmk")] if baselines else []
    pair = _walking_and_running(found, samples)
    run = partial(run_experiment, seed=seed, jobs=jobs)
    main = run(
        samples,
        folds,
        voting + curve + words,
        measure="mean class accuracy" if dataset == "kth" else "mean of the subjects' accuracies",
        progress=part_of(progress, 0.4, 0.7 if pair else 1),
    )
    walking_running = None
    if pair:
        walking_running = run(
            pair,
            make_folds([sample.example for sample in pair], seed=seed),
            voting,
            measure="mean class accuracy",
            progress=part_of(progress, 0.7, 1),
        )
    notes = [*_describe_gaps(found, folds), *folds.warnings]
    if stored:
        notes.append(f"The features are from {clips[0].extractor}: no HOG3D, and no pictures.")
    localisations = () if stored else _localise(paper(), clips, folds)
    return Reproduction(found, main, walking_running, localisations, tuple(notes))


def paper_folds(found: PublicSet, *, seed: int = 0) -> Folds:
    """Plan the paper's folds for the subjects that are there."""
    subjects = {example.group for example in found.examples}
    if found.name == "Weizmann":
        folds = make_folds(found.examples, folds=len(subjects))
        return replace(folds, description=f"leave one subject out, {len(subjects)} folds")
    testing = subjects & set(kth.TEST_SUBJECTS)
    if testing in (set(), subjects):
        folds = make_folds(found.examples, seed=seed)
        warning = "One side of the paper's split is absent, so the subjects take turns instead."
        return replace(folds, warnings=(warning, *folds.warnings))
    tested_in = np.array([0 if example.group in testing else -1 for example in found.examples])
    sides = f"{len(subjects - testing)} of 16 training and {len(testing)} of 9 test subjects"
    return Folds(tested_in, f"the paper's split, with {sides}")


def _describe_gaps(found: PublicSet, folds: Folds) -> list[str]:
    if found.complete:
        return []
    tested = [e for e, fold in zip(found.examples, folds.tested_in, strict=True) if fold >= 0]
    notes = [
        found.describe_missing(),
        f"Our figures describe the {len(tested):,} clips tested here, and are not comparable "
        "with the paper's.",
    ]
    if untested := {e.label for e in found.examples} - {e.label for e in tested}:
        notes.append(f"No tested clip shows {' or '.join(sorted(untested))}.")
    return notes


def _parts_of(clip: Clip) -> dict[FeatureKind, Bytes]:
    """Take HOG and HOF out of HOGHOF."""
    both = as_bytes(clip.features.descriptors)
    return {"hog": both[:, :HOG_LENGTH], "hof": both[:, HOG_LENGTH:], "hoghof": both}


def _walking_and_running(found: PublicSet, samples: Sequence[Sample]) -> list[Sample]:
    """Choose the clips that stand in for an incomplete KTH, if two subjects do both actions."""
    walkers, runners = (
        {sample.example.group for sample in samples if sample.example.label == action}
        for action in _PAIR
    )
    if found.complete or len(walkers & runners) < 2:
        return []
    return [sample for sample in samples if sample.example.label in _PAIR]


def _localise(
    recognizer: ActionRecognizer, clips: Sequence[Clip], folds: Folds
) -> tuple[Outcome, ...]:
    """Place the first clip of each action in the first fold, whatever its answer."""
    taught, tested = next(iter(folds))
    recognizer.fit_clips([clips[number] for number in taught])
    firsts = {clips[number].example.label: clips[number] for number in tested[::-1]}
    return tuple(
        Outcome(clip.example, recognizer.recognize_clip(clip, boxes=True), 0)
        for _, clip in sorted(firsts.items())
    )
