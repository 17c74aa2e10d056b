"""`Scores`, and how the votes and the heads are fused into them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.classify.calibration import USUAL_LEVEL, Calibration, VoteSums
from actionvote.runtime.arrays import Array, Floats, Mask, Records
from actionvote.score.states import PHASES, States
from actionvote.video.frames import RATE

USUAL_GAP = 0.5 * RATE
"""Frames without movement that make a pause, when a model is taught."""
LENIENCE = 0.7
"""Of the level. A weak spell does not end an event, which is judged as a whole."""

_FULL_COUNT = 12  # points; a step with fewer says less
_CROWDED = 0.1  # the weight of a point that speaks of two actors
_SILENCED = 0.5  # what a pose without votes loses in a step that moves
_TOGETHER = 1.4  # overlapping actions must outscore each alone, if all of them score well
_STILL_WEIGHT = 4.0  # the heads' least weight where there is nothing to vote on
_LEAST_FIT = 0.25  # which a still pose needs
_HALT = 0.2  # a step, for a moving action that has stopped for less than a pause
_OFTEN = 0.3  # an action that pauses less than this pays for each step of a pause
_NEVER = 50.0


@dataclass(frozen=True)
class Scores:
    """How well each state explains one actor's consecutive steps. The decoder reads no more."""

    values: Floats
    """``(steps, states)``, as log-likelihoods."""
    fits: Floats
    """``(steps, activities + none)``: the heads' part, by which a segment is judged."""
    paused: Mask
    contexts: Array
    """What the heads saw, by which evidence is found."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Scores":
        return Scores(*(column[rows] for column in vars(self).values()))

    @classmethod
    def join(cls, parts: Sequence["Scores"]) -> "Scores":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))


@dataclass(frozen=True)
class Coverage:
    """How much of what goes on the taught footage tells of."""

    idle: bool = False
    """Whether it has time in which nothing moves and no action goes on."""
    exhaustive: bool = False
    """Whether it has actions follow each other, and nearly all its movement is accounted for."""
    always_posed: bool = False
    """Whether it is that, has still poses and no idle time: an actor who stops holds a pose."""


@dataclass(frozen=True)
class Fusion:
    """The weights in a step's scores."""

    votes: float = 2.0
    heads: float = 0.0
    """Of all the heads together, while the actor moves."""
    scenic: float = 0.5
    """The part of that which goes to the head that also sees the scene."""

    def blend(self, fits: Floats, steps: Records, paused: Mask, coverage: Coverage) -> Floats:
        """Make one of the ``(steps, heads, states)`` fits, and set what a still pose must beat."""
        # Where no actor has been found, only the scene can tell a pose from an empty room.
        unfound = ~(steps["in_view"] | steps["moving"] | coverage.idle)
        scenic = np.where(unfound, 1, self.scenic).astype(np.float32)[:, None]
        blended = fits[:, 0] + scenic * (fits[:, -1] - fits[:, 0])
        idle = np.maximum(blended[:, -2:].sum(axis=1), _LEAST_FIT)
        if not coverage.idle:  # The heads know no empty scene, but the actor was seen to leave.
            idle[steps["gone"]] = 2
        if coverage.always_posed:
            idle[~steps["gone"]] = -_LEAST_FIT
        blended[paused, -2], blended[paused, -1] = 0, idle[paused]
        return np.asarray(blended)

    def fuse(
        self, votes: Floats, fits: Floats, steps: Records, paused: Mask, states: States
    ) -> Floats:
        """Give ``(steps, states)`` from what `score_votes` and `blend` gave."""
        whole = states.by_activity(fits)
        own = whole[:, :-1].repeat(PHASES, axis=1)
        # The phases of a held pose differ by noise alone.
        phases = np.where(paused[:, None], own, fits[:, :-2] + own / 2)
        learned = np.column_stack(
            [phases, np.where(steps["moving"], fits[:, -2], whole[:, -1]), whole[:, -1]]
        )
        weight = np.where(paused, max(self.heads, _STILL_WEIGHT), self.heads)
        values = self.votes * votes[:, states.activities] + weight[:, None] * learned
        pausing = np.r_[states.pausing, 0, 1][states.activities]
        unusual = np.log(_OFTEN / pausing.clip(1e-9, _OFTEN))
        values[paused] -= np.where(pausing > 0, unusual, _NEVER)
        values[~steps["moving"]] -= _HALT * (pausing == 0)
        return np.asarray(values, np.float32)


def is_paused(steps: Records, gap: float) -> Mask:
    """Mark the steps by whose end an actor has left, or has not moved for `gap` frames."""
    return np.asarray(~steps["moving"] & (steps["gone"] | (steps["pause"] >= gap)))


def score_votes(
    seen: Observations, states: States, calibration: Calibration | None, strictness: Floats | float
) -> Floats:
    """Give ``(steps, activities + 2)``: about 1 where a step's points clearly vote for one.

    In each step, other movement scores `strictness` times the usual.
    """
    room = seen.points["room"]
    sums = VoteSums(
        seen.sum_by_step(seen.points["support"]).astype(np.float64),
        seen.sum_by_step(seen.points["distance"][:, None]).astype(np.float64),
        np.bincount(seen.point_steps, minlength=len(seen.steps))[:, None].astype(np.float64),
    )
    if calibration is None or calibration.level == 0:
        by_class, level = sums.shares, 0.0
    else:
        by_class = calibration.contrasts(sums) / USUAL_LEVEL
        level = LENIENCE * calibration.level / USUAL_LEVEL
    scores = np.zeros((len(seen.steps), states.idle + 1))
    scores[:, : states.other] = by_class[:, states.members.argmax(axis=1)]
    for activity in np.flatnonzero(states.members.sum(axis=1) > 1):
        own = by_class[:, states.members[activity]]
        scores[:, activity] = own.min(axis=1) * _TOGETHER ** (own.shape[1] - 1)
    scores[:, : states.other] = states.voiced * (scores[:, : states.other] + _SILENCED) - _SILENCED
    background = by_class[:, states.background].max(axis=1, initial=0)
    scores[:, states.other] = np.maximum(background, strictness * level)
    weights = seen.sum_by_step(np.where(room < 1, _CROWDED * (room > -np.inf), 1))
    scores *= np.minimum(weights / _FULL_COUNT, 1)[:, None]
    scores[:, states.idle] = -1.0 * seen.steps["moving"]
    return scores
