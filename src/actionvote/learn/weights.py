"""Choosing the weights of the votes and the heads by how they do on held-out groups.

A few held-out events cannot tell similar weights apart, and the best of many would be chance. So
the candidates are averaged, each by its merit and its nearness to the usual. With little to go on
the usual prevails.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from actionvote.classify.calibration import STEEPNESSES, Calibration
from actionvote.decode.costs import find_runs, flat_costs
from actionvote.learn.steps import UNKNOWN, TaughtSteps
from actionvote.learn.trial import Decoded
from actionvote.runtime.arrays import Floats, Ints
from actionvote.score.scorer import Scorer, SegmentFusion
from actionvote.score.scores import Fusion
from actionvote.score.states import States

_VOTES, _HEADS, _SCENIC = (0.5, 1.5, 3.0), (0.0, 1.5, 3.0, 6.0), (0.0, 0.5, 1.0)
_USUAL = np.array([2.0, 2.5, 0.4, 0.7])  # the last is the share of the learned costs
_SPREAD = np.array([1.0, 2.0, 0.4, 1.0])
_UNTRIED_HEADS = 1.0
_TRUST = 10.0  # over the root of the number of events, this is about an agreement's standard error
_MOST_STEPS = 16_000

_SEGMENT_WEIGHTS = (0.0, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
_POSE_WEIGHTS = (1.0, 0.4, 0.15)
_USUAL_POOLED = 0.5


def choose_fusion(
    taught: TaughtSteps, scorer: Scorer, labels: Ints, votes: Floats, fits: Floats, learned: Floats
) -> tuple[Fusion, Floats, Decoded]:
    """Decode the held-out scores with each candidate. Return weights, costs, and what they find.

    Parameters
    ----------
    labels
        The truth, as `settle_unlabelled` gives it.
    votes, fits
        Held-out, as `Fusion` takes them.
    learned
        The costs from `learn_costs`.
    """
    states, flat = scorer.states, flat_costs(scorer.states)
    truth = np.where(np.r_[taught.testable, True][labels], labels, UNKNOWN)[:_MOST_STEPS]
    votes, fits = votes[:_MOST_STEPS], fits[:_MOST_STEPS]
    steps, paused = taught.steps[:_MOST_STEPS], taught.paused[:_MOST_STEPS]
    parts = [part for part in taught.slices if part.start < _MOST_STEPS]

    def fused(fusion: Fusion) -> Floats:
        blended = fusion.blend(fits, steps, paused, scorer.coverage)
        return fusion.fuse(votes, blended, steps, paused, states)

    candidates, merits = [], []
    for weights in product(_VOTES, _HEADS, _SCENIC):
        values = fused(Fusion(*weights))
        for share, costs in enumerate((flat, learned)):
            candidates.append([*weights, share])
            merits.append(Decoded.of(values, parts, costs, states, truth).agreement)
    events = np.isin(find_runs(truth)[0], range(states.other)).sum()
    distances = np.square((candidates - _USUAL) / _SPREAD).sum(axis=1)
    logs = _TRUST * np.sqrt(events) * np.array(merits) - distances / 2
    *chosen, share = np.average(candidates, axis=0, weights=np.exp(logs - logs.max())).tolist()
    fusion, costs = Fusion(*chosen), flat + share * (learned - flat)
    return fusion, costs, Decoded.of(fused(fusion), parts, costs, states, truth)


def untried_fusion(states: States, learned: Floats) -> tuple[Fusion, Floats]:
    """Give weights and costs for scored recordings of which too little can be held out."""
    (votes, _, scenic, share), flat = _USUAL.tolist(), flat_costs(states)
    return Fusion(votes, _UNTRIED_HEADS, scenic), flat + share * (learned - flat)


def choose_segment_fusion(
    classes: Ints,
    votes: Floats,
    pooled: Floats,
    fits: Floats,
    still: Floats,
    calibration: Calibration,
) -> SegmentFusion:
    """Find the weights that make the `classes` of held-out ``(clips, classes)`` likeliest."""

    def surprise(fusion: SegmentFusion) -> float:
        chances = fusion.fuse(votes, pooled, fits, still, calibration)[1]
        pull = 4 * np.log((fusion.pooled + 0.1) / (_USUAL_POOLED + 0.1)) ** 2 + 4 * fusion.heads**2
        return float(pull) + replace(calibration, steepness=fusion.steepness).surprise(
            chances, classes
        )

    heads = _SEGMENT_WEIGHTS if fits.any() else [0.0]
    grid = product(
        _SEGMENT_WEIGHTS, heads, _POSE_WEIGHTS if still.any() else [1.0], STEEPNESSES[::3].tolist()
    )
    return min((SegmentFusion(*weights) for weights in grid), key=surprise)
