"""Fitting what names a whole segment, and telling what each of its parts is worth."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from actionvote.classify.calibration import Calibration
from actionvote.classify.hold_out import HoldOut
from actionvote.learn.ridge import fit_appearance, fit_pooled
from actionvote.learn.weights import choose_appearance, choose_segment_fusion
from actionvote.runtime.arrays import Floats, Ints, Records
from actionvote.score.scorer import CONTRIBUTION, Scorer, SegmentFusion, SegmentScores

SegmentFits = dict[int, tuple[Floats, Floats]]
"""What `segment_fits` gives for each held-out clip."""


def fit_segments(
    scorer: Scorer,
    hold_out: HoldOut,
    calibration: Calibration,
    fits: SegmentFits,
    looks: Mapping[int, Records],
) -> tuple[Scorer, SegmentScores]:
    """Add the heads that earn a weight. Also give the scores of the clips in `HoldOut.sums`.

    `looks` has those of each clip that has any, if appearance is to be tried.
    """
    clips = sorted(hold_out.sums)
    classes, none = hold_out.taught.classes[clips], np.zeros(len(hold_out.taught.labels))
    votes = np.array([calibration.scores(hold_out.sums[clip]) for clip in clips])
    weights, pooled = fit_pooled(hold_out) if len(none) > 1 else (None, {})
    head, seen = fit_appearance(looks, hold_out) if pooled and len(looks) > 1 else (None, {})
    of_steps, still = np.stack([fits.get(clip, (none, none)) for clip in clips], axis=1)
    parts = SegmentScores(
        votes * scorer.states.voiced_classes,
        np.array([pooled.get(clip, none) for clip in clips]),
        of_steps,
        still,
        np.array([seen.get(clip, none) for clip in clips]),
    )
    if not (tried := np.isin(clips, list(pooled))).any():
        return scorer, parts
    own = SegmentScores(*(part[tried] for part in parts))
    plain = choose_segment_fusion(classes[tried], own, calibration)
    fusion = choose_appearance(classes[tried], own, calibration, plain) if seen else plain
    worth = _contributions(classes[tried], own, calibration, fusion, plain)
    return replace(
        scorer,
        pooled=weights if fusion.pooled else None,
        appearance=head if fusion.appearance else None,
        segment_fusion=fusion,
        contributions=np.concatenate([worth, scorer.contributions]),
    ), parts


def _contributions(
    classes: Ints,
    parts: SegmentScores,
    calibration: Calibration,
    fusion: SegmentFusion,
    plain: SegmentFusion,
) -> Records:
    """Rate each part that was tried. `plain` is the fusion that was chosen without appearance."""

    def right(scores: Floats) -> float:
        return float(np.mean(scores.argmax(axis=1) == classes))

    def fused(own: SegmentFusion, **silenced: Floats) -> float:
        return right(own.fuse(parts._replace(**silenced), calibration)[0])

    zero = np.zeros_like(parts.votes)
    rows = [
        ("votes", 1, parts.votes, fused(fusion, votes=zero)),
        ("pooled head", fusion.pooled, parts.pooled, fused(fusion, pooled=zero)),
        (
            "step heads",
            fusion.heads,
            parts.fits + parts.still,
            fused(fusion, fits=zero, still=zero),
        ),
        ("appearance", fusion.appearance, parts.appearance, fused(plain)),
    ]
    total, together = sum(row[1] for row in rows), fused(fusion)
    return np.array(
        [
            (name, weight / total, right(own), without, together)
            for name, weight, own, without in rows
            if own.any()
        ],
        CONTRIBUTION,
    )
