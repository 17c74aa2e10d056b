"""Choosing the weights of the votes and the heads by how they do on held-out groups.

A few held-out events cannot tell similar weights apart, and the best of many would be chance. So
the candidates are averaged, each by its merit and its nearness to the usual. With little to go on
the usual prevails.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product, starmap

import numpy as np

from actionvote.classify.calibration import STEEPNESSES, Calibration
from actionvote.decode.costs import find_runs, flat_costs
from actionvote.learn.steps import UNKNOWN, TaughtSteps
from actionvote.learn.trial import Decoded
from actionvote.runtime.arrays import Floats, Ints
from actionvote.score.scorer import Scorer, SegmentFusion, SegmentScores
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
_APPEARANCE_WEIGHTS = (0.1, 0.2, 0.3, 0.45, 0.65, 0.9, 1.3, 1.8, 2.5)
_CLEAR = 2.5  # standard errors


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
    classes: Ints, parts: SegmentScores, calibration: Calibration
) -> SegmentFusion:
    """Find the weights, but for appearance's, that make held-out clips' `classes` likeliest."""
    heads = _SEGMENT_WEIGHTS if parts.fits.any() else [0.0]
    poses = _POSE_WEIGHTS if parts.still.any() else [1.0]
    grid = product(_SEGMENT_WEIGHTS, heads, poses, STEEPNESSES[::3].tolist())
    return _likeliest(starmap(SegmentFusion, grid), classes, parts, calibration)


def choose_appearance(
    classes: Ints, parts: SegmentScores, calibration: Calibration, plain: SegmentFusion
) -> SegmentFusion:
    """Give appearance a weight if the held-out clips gain clearly by it. Else keep `plain`."""
    grid = product(_SEGMENT_WEIGHTS, _APPEARANCE_WEIGHTS, STEEPNESSES[::3].tolist())
    candidates = (replace(plain, pooled=p, appearance=a, steepness=s) for p, a, s in grid)
    best = _likeliest(candidates, classes, parts, calibration)
    before, after = (fusion.fuse(parts, calibration)[1] for fusion in (plain, best))
    rows = np.arange(len(classes))
    gains = np.log(after[rows, classes] + 1e-3) - np.log(before[rows, classes] + 1e-3)
    more_right = (after.argmax(axis=1) == classes).sum() > (before.argmax(axis=1) == classes).sum()
    return best if more_right and gains.sum() > _CLEAR * np.linalg.norm(gains) else plain


def finds_clearly_more(decoded: Decoded, than: Decoded) -> bool:
    """Whether one decoding of the held-out folds is better than another by more than chance."""
    error = 1 / (_TRUST * np.sqrt(max(len(decoded.true_events), 1)))
    return bool(decoded.agreement - than.agreement > _CLEAR * error)


def _likeliest(
    candidates: Iterable[SegmentFusion],
    classes: Ints,
    parts: SegmentScores,
    calibration: Calibration,
) -> SegmentFusion:
    def surprise(fusion: SegmentFusion) -> float:
        chances = fusion.fuse(parts, calibration)[1]
        pull = 4 * np.log((fusion.pooled + 0.1) / (_USUAL_POOLED + 0.1)) ** 2 + 4 * fusion.heads**2
        return float(pull) + replace(calibration, steepness=fusion.steepness).surprise(
            chances, classes
        )

    return min(candidates, key=surprise)
