"""From summed votes to scores, a confidence, and the choice to say "unknown".

A class's score is its support as a share of the distance that could have been saved. A taught
action finds neighbours of one class that are much nearer than the rest, and scores high. Noise
and untaught actions are about as far from everything, and score low, however many classes there
are. So a fixed level does for refusal, down to one clip of one class.

Held-out taught clips then move the level to just under their own scores. They may lower it
freely but raise it only a little: clips of one sitting resemble each other more than new footage
will, and would otherwise make the model refuse it. They also set how steeply a lead in score
turns into confidence.
"""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace
from typing import Self

import numpy as np

from actionvote.classify.interface import Lesson
from actionvote.classify.store import Poll, Store, Stored
from actionvote.classify.votes import Votes
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints
from actionvote.search.interface import saved_array

USUAL_NEIGHBORS = 32

_USUAL_LEVEL = 0.30  # for motion features and local NBNN with the usual neighbours
_MOST_RAISED = 1.09
_USUAL_STEEPNESS = 40.0
_REFUSED_SHARE = 0.05  # of the held-out clips that are named rightly
_SLACK = 0.92  # new footage scores a little under held-out groups,
_UNGROUPED_SLACK = 0.85  # and well under held-out clips that may share a subject and a scene
_UNTAUGHT_ODDS = 0.25  # of meeting an untaught action, before looking
_DOUBT = 6  # imaginary points that support nothing: a few stray points prove little
_FOLDS = 5
_QUERIES, _QUERIES_A_CLIP = 8192, (16, 96)
_EXACT_PAIRS = 2e9  # fewer comparisons than this take less time than building an index


@dataclass(frozen=True)
class Tally:
    """The sums of some points' votes. Arrays may hold one row or several."""

    support: Floats
    distance: Floats
    count: Floats

    @classmethod
    def of(cls, votes: Votes, count: int | None = None) -> Self:
        """Sum `votes`, which may be a sample of `count` points."""
        count = len(votes) if count is None else count
        weight = count / max(len(votes), 1)
        support = votes.support.sum(axis=0, dtype=np.float64)
        distance = votes.distance.sum(dtype=np.float64, keepdims=True)
        return cls(support * weight, distance * weight, np.array([float(count)]))

    @property
    def shares(self) -> Floats:
        """Each class's part of the support."""
        support = self.support + np.finfo(np.float64).tiny
        return np.asarray(support / support.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Calibration:
    """What a model's scores mean."""

    level: float
    """The score under which nothing taught fits."""
    steepness: float
    typical_distance: float
    """For rules whose support says nothing of nearness; 0 for local NBNN."""

    def scores(self, tally: Tally) -> Floats:
        """Score each class from 0 to 1."""
        if self.typical_distance:
            distance = tally.distance / np.maximum(tally.count, 1)
            scores = tally.shares / (1 + distance / self.typical_distance)
        else:
            best = tally.support.max(axis=-1, keepdims=True)
            scores = tally.support / np.maximum(tally.distance + best, 1e-9)
        return np.asarray(scores * tally.count / (tally.count + _DOUBT))

    def probabilities(self, scores: Floats) -> Floats:
        """The chance of each class, and last the chance that it is none of them."""
        unknown = np.full((*scores.shape[:-1], 1), self.level)
        odds = np.exp(self.steepness * (np.concatenate([scores, unknown], axis=-1) - 1))
        odds[..., -1] *= _UNTAUGHT_ODDS
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    @classmethod
    def fit(cls, poll: Poll, held_out: Mapping[int, Tally], lesson: Lesson) -> Self:
        """Fit to the tallies of the lesson's held-out clips, if there are any."""
        local = poll.rule == "local-nbnn"
        level = 0.0
        if local and poll.metric == "l2":
            # Fewer neighbours lie closer together, which lowers every score.
            level = _USUAL_LEVEL * min(poll.neighbors / USUAL_NEIGHBORS, 1) ** 0.5
        if not held_out:
            return cls(level, _USUAL_STEEPNESS, 0.0 if local else np.inf)
        classes = lesson.classes[list(held_out)]
        columns = zip(*map(astuple, held_out.values()), strict=True)
        tally = Tally(*(np.stack(column) for column in columns))
        typical = 0.0 if local else max(float(np.median(tally.distance / tally.count)), 1.0)
        scores = cls(level, _USUAL_STEEPNESS, typical).scores(tally)
        right = scores.argmax(axis=1) == classes
        if right.any():
            grouped = 0 < lesson.groups.max() < len(lesson.groups) - 1
            slack = _SLACK if grouped else _UNGROUPED_SLACK
            lowest = slack * float(np.quantile(scores.max(axis=1)[right], _REFUSED_SHARE))
            level = min(_MOST_RAISED * level or lowest, lowest)

        def surprise(candidate: Self) -> float:
            chances = candidate.probabilities(scores)[np.arange(len(scores)), classes]
            # Without the pull to the usual, a few easy clips would claim certainty.
            pull = 4 * np.log(candidate.steepness / _USUAL_STEEPNESS) ** 2
            return float(pull - np.log(chances + 1e-3).sum())

        return min((cls(level, float(s), typical) for s in np.geomspace(4, 400, 61)), key=surprise)

    def state(self) -> dict[str, Array]:
        return {"numbers": np.array(astuple(self))}

    @classmethod
    def restore(cls, state: Mapping[str, Array]) -> Self:
        level, steepness, typical = saved_array(state, "numbers", np.float64, 3).tolist()
        if not (0 <= level <= 1 and 0 < steepness <= 500 and (typical == 0 or typical >= 1)):
            raise ValueError("the calibration is out of range")
        return cls(level, steepness, typical)


def hold_out(
    poll: Poll, class_count: int, lesson: Lesson, vectors: Bytes, stored: Stored
) -> Iterator[tuple[int, Tally]]:
    """Let each clip vote among the points of other groups, where its class is among them."""
    sizes = np.bincount(lesson.clip, minlength=len(lesson.classes))
    starts = np.cumsum(sizes) - sizes
    most = int(np.clip(_QUERIES // len(sizes), *_QUERIES_A_CLIP))
    folds = _folds(lesson)
    for fold in np.unique(folds):
        rest = stored[folds[lesson.clip[stored.source]] != fold]
        clips = np.flatnonzero(
            (folds == fold) & (sizes > 0) & np.isin(lesson.classes, rest.classes)
        )
        if len(clips) == 0:
            continue
        small = len(clips) * most * len(rest.classes) < _EXACT_PAIRS
        store = Store.build(replace(poll, index="exact") if small else poll, class_count, rest)
        # Sampling at random, as an even stride could fall on one block size alone.
        random = np.random.default_rng(poll.seed)
        rows = [starts[clip] + random.permutation(sizes[clip])[:most] for clip in clips]
        votes = store.vote(vectors[np.concatenate(rows)])
        stop = 0
        for clip, asked in zip(clips.tolist(), rows, strict=True):
            stop += len(asked)
            yield clip, Tally.of(votes[stop - len(asked) : stop], int(sizes[clip]))


def _folds(lesson: Lesson) -> Ints:
    """Deal the groups out class by class, so that each class is spread over the folds."""
    groups = lesson.groups if lesson.groups.any() else np.arange(len(lesson.groups))
    in_order = dict.fromkeys(groups[np.argsort(lesson.classes, kind="stable")].tolist())
    fold_of = {group: place % _FOLDS for place, group in enumerate(in_order)}
    return np.array([fold_of[group] for group in groups.tolist()])
