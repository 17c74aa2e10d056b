"""From summed votes to scores, a confidence, and the choice to say "unknown".

A class's score is its support as a share of the distance that could have been saved. A taught
action finds neighbours of one class that are much nearer than the rest, and scores high. Noise
and untaught actions are about as far from everything, and score low, however many classes there
are. So a fixed level does for refusal, down to one clip of one class.

Held-out taught clips then move the level to just under their own scores. They may lower it
freely but raise it only a little: clips of one sitting resemble each other more than new footage
will, and would otherwise make the model refuse it. They also set how steeply a lead in score
turns into confidence.

Confidence is the chance that the action is a taught one, which is a half at the level, times the
chance that it is the top one of those.
"""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from actionvote.classify.interface import TrainingSet
from actionvote.classify.store import VoteSettings
from actionvote.classify.votes import Votes
from actionvote.runtime.arrays import Array, Floats, Ints
from actionvote.search.interface import saved_array

USUAL_NEIGHBORS = 32
STEEPNESSES = np.geomspace(4, 400, 61)

USUAL_LEVEL = 0.30  # for motion features and local NBNN with the usual neighbours
_MOST_RAISED = 1.09
_UNTRIED = 1.18  # a single clip has so few points that all scores are higher
_USUAL_STEEPNESS = 40.0
_REFUSED_SHARES = 0.05, 0.0  # of the held-out clips that are named rightly
_TELLING = 0.7, 0.85  # of the usual level: from where scores begin to tell, to where they do
_SLACK = 0.92  # new footage scores a little under held-out groups,
_UNGROUPED_SLACK = 0.85  # and well under held-out clips that may share a subject and a scene
_SHARPNESS = 10  # the odds of a taught action are score over level, to this power
_DOUBT = 6  # imaginary points that support nothing: a few stray points prove little


@dataclass(frozen=True)
class VoteSums:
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

    def scores(self, sums: VoteSums) -> Floats:
        """Score each class from 0 to 1."""
        return np.asarray(self.contrasts(sums) * sums.count / (sums.count + _DOUBT))

    def contrasts(self, sums: VoteSums) -> Floats:
        """Give the scores, however few points they rest on."""
        if self.typical_distance:
            distance = sums.distance / np.maximum(sums.count, 1)
            return np.asarray(sums.shares / (1 + distance / self.typical_distance))
        best = sums.support.max(axis=-1, keepdims=True)
        return np.asarray(sums.support / np.maximum(sums.distance + best, 1e-9))

    def probabilities(self, scores: Floats) -> Floats:
        """Give the chance of each class, if it is one of them."""
        odds = np.exp(self.steepness * (scores - scores.max(axis=-1, keepdims=True)))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def chance_of_taught(self, familiarity: float) -> float:
        """Give the chance that what scores so is any taught action."""
        odds = max(familiarity, 1e-9) ** _SHARPNESS
        return odds / (odds + self.level**_SHARPNESS)

    @classmethod
    def fit(
        cls, settings: VoteSettings, held_out: Mapping[int, VoteSums], taught: TrainingSet
    ) -> Self:
        """Fit to the sums of the taught's held-out clips, if there are any."""
        local = settings.rule == "local-nbnn"
        level = 0.0
        if local and settings.metric == "l2":
            # Fewer neighbours lie closer together, which lowers every score.
            level = USUAL_LEVEL * min(settings.neighbors / USUAL_NEIGHBORS, 1) ** 0.5
        if not held_out:
            return cls(_UNTRIED * level, _USUAL_STEEPNESS, 0.0 if local else np.inf)
        classes = taught.classes[list(held_out)]
        columns = zip(*map(astuple, held_out.values()), strict=True)
        sums = VoteSums(*(np.stack(column) for column in columns))
        typical = 0.0 if local else max(float(np.median(sums.distance / sums.count)), 1.0)
        scores = cls(level, _USUAL_STEEPNESS, typical).scores(sums)
        right = scores.argmax(axis=1) == classes
        if right.any():
            grouped = 0 < taught.groups.max() < len(taught.groups) - 1
            slack = _SLACK if grouped else _UNGROUPED_SLACK
            usual, rare = slack * np.quantile(scores.max(axis=1)[right], _REFUSED_SHARES)
            # Where taught actions score as low as untaught ones do, refusing only loses answers.
            lowest = float(np.interp(usual, np.multiply(_TELLING, level), (rare, usual)))
            level = min(_MOST_RAISED * level or lowest, lowest)

        def surprise(candidate: Self) -> float:
            return candidate.surprise(candidate.probabilities(scores), classes)

        return min((cls(level, s, typical) for s in STEEPNESSES.tolist()), key=surprise)

    def surprise(self, chances: Floats, classes: Ints) -> float:
        """Rate the `chances` that held-out clips of these classes were given. Lower is better."""
        # Without the pull to the usual, a few easy clips would claim certainty.
        pull = 4 * np.log(self.steepness / _USUAL_STEEPNESS) ** 2
        return float(pull - np.log(chances[np.arange(len(classes)), classes] + 1e-3).sum())

    def state(self) -> dict[str, Array]:
        return {"numbers": np.array(astuple(self))}

    @classmethod
    def restore(cls, state: Mapping[str, Array]) -> Self:
        level, steepness, typical = saved_array(state, "numbers", np.float64, 3).tolist()
        if not (0 <= level <= 1 and 0 < steepness <= 500 and (typical == 0 or typical >= 1)):
            raise ValueError("the calibration is out of range")
        return cls(level, steepness, typical)
