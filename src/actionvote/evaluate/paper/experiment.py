"""Teach, test and time several classifiers on the same clips and folds."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from actionvote.datasets.example import Example
from actionvote.evaluate.folds import Folds
from actionvote.evaluate.tally import Tally
from actionvote.features.settings import FeatureKind
from actionvote.model.settings import ClassifierKind, choose_settings
from actionvote.runtime.arrays import Bytes, Ints
from actionvote.runtime.executors import open_executor
from actionvote.runtime.progress import Progress
from actionvote.search.kinds import IndexKind

INDEXES: tuple[IndexKind, ...] = ("exact", "kdforest")
NEIGHBORS = (1, 3, 5, 7, 9, 15, 25)

Measure = Literal["mean class accuracy", "mean of the subjects' accuracies"]


@dataclass(frozen=True)
class Variant:
    """The paper's preset with some parts exchanged."""

    features: FeatureKind
    classifier: ClassifierKind
    index: IndexKind = "exact"
    neighbors: int = 1

    @property
    def votes(self) -> bool:
        """Whether `index` and `neighbors` apply."""
        return self.classifier in ("vote", "nbnn")


class Sample(NamedTuple):
    """A clip as the classifiers see it."""

    example: Example
    frames: int
    descriptors: Mapping[FeatureKind, Bytes]


@dataclass(frozen=True)
class Trial:
    """How one variant did over all folds."""

    tally: Tally
    accuracy: float
    """By the experiment's measure, from 0 to 1."""
    seconds_per_100_frames: float
    """Processor time on one thread."""
    teaching_seconds: float
    """Wall time, as the median over the folds."""


@dataclass(frozen=True)
class Experiment:
    """The trials of several variants."""

    protocol: str
    measure: Measure
    trials: Mapping[Variant, Trial]


class _Round(NamedTuple):
    """One variant on one fold."""

    answers: list[str | None]
    teaching_seconds: float
    testing_seconds: float


def run_experiment(
    samples: Sequence[Sample],
    folds: Folds,
    variants: Sequence[Variant],
    *,
    measure: Measure,
    seed: int,
    jobs: int | None,
    progress: Progress,
) -> Experiment:
    """Try each variant on each fold."""
    tasks = list(product(variants, folds))
    rounds: dict[Variant, list[_Round]] = {variant: [] for variant in variants}
    with open_executor(jobs=jobs) as executor:
        played = executor.map(lambda task: _play(samples, task[0], *task[1], seed), tasks)
        for done, ((variant, _), round_) in enumerate(zip(tasks, played, strict=True), 1):
            rounds[variant].append(round_)
            progress(done, len(tasks))
    tested = [samples[number] for _, numbers in folds for number in numbers]
    trials = {variant: _sum_up(tested, own, measure) for variant, own in rounds.items()}
    return Experiment(folds.description, measure, trials)


def _play(
    samples: Sequence[Sample], variant: Variant, taught: Ints, tested: Ints, seed: int
) -> _Round:
    classifier = choose_settings(
        preset="paper",
        features=variant.features,
        classifier=variant.classifier,
        index=variant.index if variant.votes else None,
        neighbors=variant.neighbors if variant.neighbors > 1 else None,
        seed=seed,
    ).new_classifier()
    lesson, questions = (
        [samples[number].descriptors[variant.features] for number in side]
        for side in (taught, tested)
    )
    started = time.perf_counter()
    classifier.fit(lesson, [samples[number].example.label for number in taught])
    # The forest grows at its first search, in a thread of its own: hence the wall clock.
    classifier.decide(max(questions, key=len)[:1])
    teaching = time.perf_counter() - started
    started = time.thread_time()
    answers = [classifier.decide(bag).top for bag in questions]
    return _Round(answers, teaching, time.thread_time() - started)


def _sum_up(tested: Sequence[Sample], rounds: Sequence[_Round], measure: Measure) -> Trial:
    truths = [sample.example.label for sample in tested]
    answers = [answer for round_ in rounds for answer in round_.answers]
    tally = Tally.count(truths, answers)
    if measure == "mean class accuracy":
        accuracy = tally.mean_class_accuracy
    else:
        right = np.array([truth == answer for truth, answer in zip(truths, answers, strict=True)])
        subjects = np.array([sample.example.group for sample in tested])
        accuracy = float(np.mean([right[subjects == one].mean() for one in np.unique(subjects)]))
    frames = sum(sample.frames for sample in tested)
    return Trial(
        tally,
        accuracy,
        100 * sum(round_.testing_seconds for round_ in rounds) / max(frames, 1),
        float(np.median([round_.teaching_seconds for round_ in rounds])),
    )
