"""Fitting the heads in closed form, each also without every fold in turn."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from actionvote.classify.hold_out import HoldOut
from actionvote.decode.costs import find_runs
from actionvote.learn.steps import UNKNOWN, TaughtSteps
from actionvote.runtime.arrays import Floats, Ints, Mask, Records
from actionvote.score.appearance import VALUES, AppearanceHead, pool_looks
from actionvote.score.head import LAGS, LANDMARK, Head, gather_fits
from actionvote.score.pooled import pool
from actionvote.score.states import PHASES

_MOST_STEPS, _LANDMARKS = 16_000, 1200
_SHARPNESS = 1.3  # over the steps' variance
_RIDGE = 1e-4  # for each step
_MOST_CLIPS = 1000
_SEGMENT_RIDGE = 0.25  # of a clip's mean squared distance from the mean


def fit_head(taught: TaughtSteps, labels: Ints, width: int, mirrored: Mask) -> tuple[Head, Floats]:
    """Fit a head to the first `width` components. Return it, and every step's held-out fit.

    Parameters
    ----------
    labels
        As in `TaughtSteps`, with the unlabelled time that is to count as nothing filled in.
    mirrored
        For each label, whether its steps' mirror images teach too.
    """
    sides, rows, weights = _sample(labels, mirrored)
    contexts = taught.contexts[sides, rows, :, :width]
    marks = np.unique(
        np.searchsorted(weights.cumsum(), np.linspace(0, weights.sum(), _LANDMARKS, False))
    )
    origins = np.zeros(len(marks), LANDMARK)
    origins["clip"], origins["activity"] = taught.clips[rows[marks]], labels[rows[marks]]
    origins["frame"] = taught.steps["frame"][rows[marks]]
    sharpness = np.array([_SHARPNESS / (contexts.var(axis=0, dtype=np.float32).sum() + 100)])
    outputs = PHASES * len(taught.members) + 2
    head = Head(contexts[marks], origins, sharpness, np.zeros((len(marks), len(LAGS), outputs)))

    # An answer about an unknown step is to be 0 for every state.
    targets = np.eye(outputs + 1, dtype=np.float32)[:, :-1][_lagged_states(taught, labels)[rows]]
    grams, moments, folds = [], [], np.unique(taught.folds)
    for fold in folds:
        own = taught.folds[rows] == fold
        roots = np.sqrt(weights[own, None], dtype=np.float32)
        similar = (
            head.similarities(contexts[own]) * roots if own.any() else np.zeros((0, len(marks)))
        )
        grams.append((similar.T @ similar).astype(np.float64))
        moments.append(similar.T @ (targets[own].reshape(-1, len(LAGS) * outputs) * roots))
    penalty = head.similarities(head.landmarks) + 0.01 * np.eye(len(marks))
    gram, moment = (
        sum(grams) + _RIDGE * max(len(rows), _LANDMARKS) * penalty,
        np.sum(moments, axis=0),
    )

    def solved(gram: Floats, moment: Floats) -> Head:
        found = np.linalg.solve(gram, moment).astype(np.float32)
        return replace(head, weights=found.reshape(head.weights.shape))

    answers = np.zeros((len(labels), len(LAGS), outputs), np.float32)
    for fold, own_gram, own_moment in zip(folds, grams, moments, strict=True):
        own = taught.folds == fold
        answers[own] = solved(gram - own_gram, moment - own_moment).answers(taught.contexts[0, own])
    fits = [gather_fits(answers[part], part.stop - part.start) for part in taught.slices]
    return solved(gram, moment), np.concatenate(fits)


def fit_pooled(hold_out: HoldOut) -> tuple[Floats, dict[int, Floats]]:
    """Fit the pooled head. Return its weights, and the held-out fits of the clips that it used."""
    taught, stored = hold_out.taught, hold_out.stored
    with_points = np.unique(taught.clip)
    used = with_points[_balanced(taught.classes[with_points], _MOST_CLIPS)[0]]
    keys = 2 * taught.clip[stored.source].astype(np.int64) + stored.mirrored
    bags = [
        (k // 2, k % 2, a, b) for k, a, b in zip(*find_runs(keys), strict=True) if k // 2 in used
    ]
    clips, sides = np.array([bag[:2] for bag in bags]).T
    pooled = np.array([pool(stored.vectors[start:stop]) for *_, start, stop in bags])
    return _fit_segments(pooled, clips, sides, hold_out)


def fit_appearance(
    looks: Mapping[int, Records], hold_out: HoldOut
) -> tuple[AppearanceHead, dict[int, Floats]]:
    """Do as `fit_pooled` for the appearance head, given the looks of some clips."""
    clips = np.array(sorted(looks))
    clips = np.sort(clips[_balanced(hold_out.taught.classes[clips], _MOST_CLIPS)[0]])
    centre = np.mean([looks[c]["patches"].mean(axis=(0, 1), dtype="f4") for c in clips], axis=0)
    pooled = np.fromiter(
        (pool_looks(looks[clip], centre) for clip in clips), (np.float32, VALUES), len(clips)
    )
    weights, held_out = _fit_segments(pooled, clips, np.zeros_like(clips), hold_out)
    return AppearanceHead(centre, weights), held_out


def _fit_segments(
    vectors: Floats, clips: Ints, sides: Ints, hold_out: HoldOut
) -> tuple[Floats, dict[int, Floats]]:
    """Regress the classes on vectors that end in a 1, of which some are mirror images."""
    taught = hold_out.taught
    mean = vectors.mean(axis=0)
    vectors -= mean
    kernel, classes = (vectors @ vectors.T).astype(np.float64), taught.classes[clips]
    weights = 1 / np.bincount(classes)[classes]  # as the votes are balanced
    ridge = (_SEGMENT_RIDGE * kernel.diagonal().mean() + 1e-6) * weights.mean() / weights

    def solved(own: Mask) -> tuple[Floats, Floats]:
        targets = np.eye(len(taught.labels))[classes[own]]
        usual = np.average(targets, axis=0, weights=weights[own])
        return np.linalg.solve(
            kernel[np.ix_(own, own)] + np.diag(ridge[own]), targets - usual
        ), usual

    held_out: dict[int, Floats] = {}
    for fold in np.unique(folds := hold_out.folds[clips]):
        if (rest := folds != fold).any():
            duals, usual = solved(rest)
            own = ~rest & (sides == 0)
            held_out |= dict(
                zip(clips[own].tolist(), kernel[np.ix_(own, rest)] @ duals + usual, strict=True)
            )
    duals, usual = solved(np.ones(len(clips), bool))
    matrix = vectors.T @ duals.astype(np.float32)
    matrix[-1] = usual - mean @ matrix
    return matrix, held_out


def _sample(labels: Ints, mirrored: Mask) -> tuple[Ints, Ints, Floats]:
    """Choose the steps that teach: whether each is a mirror image, its row, and its weight."""
    known = labels != UNKNOWN
    sides, rows = np.nonzero([known, known & mirrored[labels]])
    chosen, weights = _balanced(labels[rows], _MOST_STEPS)
    return sides[chosen], rows[chosen], weights


def _balanced(labels: Ints, most: int) -> tuple[Ints, Floats]:
    """Thin out the frequent labels, and weigh each label by the root of how frequent it was."""
    present, chosen, weights = np.unique(labels), [], []
    for label in present:
        own = np.flatnonzero(labels == label)
        kept = len(own) if len(labels) <= most else min(len(own), most // len(present) + 1)
        chosen.append(own[np.arange(kept) * len(own) // kept])
        weights.append(np.full(kept, len(own) ** 0.5 / kept))
    joined = np.concatenate(weights)
    return np.concatenate(chosen), joined / joined.mean()


def _lagged_states(taught: TaughtSteps, labels: Ints) -> Ints:
    """Give ``(steps, lags)``: the state that each answer is to be, or `UNKNOWN`."""
    lagged = []
    for part in taught.slices:
        own, starts, stops = find_runs(labels[part])
        run, each = np.arange(len(own)).repeat(stops - starts), np.arange(part.stop - part.start)
        phase = PHASES * (each - starts[run]) // (stops - starts)[run]
        states = PHASES * own[run] + np.where(
            own[run] < len(taught.members), phase, ~taught.steps["moving"][part]
        )
        lagged.append(states[(each[:, None] - LAGS).clip(0)].clip(UNKNOWN))
    return np.concatenate(lagged)
