"""Fitting a `Scorer`, once the votes are in place."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from actionvote.channels.encoder import CHANNELS, USUAL_CHANNELS, Encoder
from actionvote.classify.hold_out import HoldOut
from actionvote.classify.voting import VotingClassifier
from actionvote.decode.costs import learn_costs
from actionvote.features.points import STEP, Features
from actionvote.learn.ridge import fit_head
from actionvote.learn.segments import SegmentFits, fit_segments
from actionvote.learn.steps import UNKNOWN, TaughtSteps
from actionvote.learn.timelines import Timeline
from actionvote.learn.trial import TRIAL, Decoded
from actionvote.learn.unlabelled import settle_unlabelled
from actionvote.learn.weights import choose_fusion, finds_clearly_more, untried_fusion
from actionvote.runtime.arrays import Floats, Ints, Mask, Records
from actionvote.score.familiarity import Scenes
from actionvote.score.scorer import CONTRIBUTION, Scorer, segment_fits
from actionvote.score.scores import Coverage
from actionvote.score.states import States

_MOSTLY_STILL = 0.5  # of a class's steps
_FEWEST_POINTS = 4  # in a step that moves
_UNSCORED = 0.2  # of the steps that move, or of those that pause
_PAUSING = 0.015  # of an activity's steps

_log = logging.getLogger(__name__)


def fit_scorer(
    timelines: Sequence[Timeline],
    classifier: VotingClassifier,
    hold_out: HoldOut,
    rates: Sequence[float],
    *,
    appearance: bool,
) -> tuple[Scorer, dict[int, str], Records]:
    """Fit whatever can be shown to help. `appearance` says whether that may be tried too.

    Also give the top class of the clips that could be held out, and each class's `TRIAL`.
    """
    scorer, fits, decoded = Scorer.of_votes(classifier.names_), SegmentFits(), None
    # A model of format 1 has points alone.
    whole = [t for t in timelines if _has_steps(t.footage.features)]
    looks = _looks_of_clips(timelines) if appearance else {}
    poses = _poses(timelines, hold_out) * ~scorer.states.background
    if whole and (poses.any() or any(timeline.is_recording for timeline in whole)):
        taught = TaughtSteps.of(whole, classifier, hold_out, looks=bool(looks))
        complete = len(whole) == len(timelines)
        scorer, fits, decoded = _fit_heads(taught, poses, classifier, hold_out, complete)
        if poses.any() and not (scorer.coverage.idle or scorer.coverage.always_posed):
            _log.info("an empty scene may pass for a still pose: teach a clip of it as background")
    trial = np.zeros(len(classifier.names_), TRIAL)
    in_recordings = sum(len(timeline.ranges) for timeline in whole if timeline.is_recording)
    if decoded and 2 * in_recordings > len(hold_out.folds):
        trial["events"], trial["found"], trial["false"] = decoded.counts()
        scorer = replace(scorer, event_odds=decoded.fit_odds())
    pictured = whole if len(whole) == len(timelines) else []
    scorer = replace(scorer, scenes=Scenes.of((t.footage.features.edges for t in pictured), rates))
    calibration, clips = classifier.calibration_, sorted(hold_out.sums)
    if calibration is None or not clips:
        return scorer, {}, trial

    scorer, parts = fit_segments(scorer, hold_out, calibration, fits, looks)
    scores, _, familiarity = scorer.segment_fusion.fuse(parts, calibration)
    classes = hold_out.taught.classes[clips]
    tops = scores.argmax(axis=1)
    named = (tops == classes) & (familiarity >= calibration.level)
    trial["clips"], trial["named"] = (
        np.bincount(classes, own, len(trial)) for own in (None, named)
    )
    names = classifier.names_
    return scorer, {clip: names[top] for clip, top in zip(clips, tops, strict=True)}, trial


def _looks_of_clips(timelines: Sequence[Timeline]) -> dict[int, Records]:
    looks = {
        clip: timeline.footage.features.between(start, stop).looks
        for timeline in timelines
        for clip, start, stop in timeline.ranges
    }
    return {clip: own for clip, own in looks.items() if len(own)}


def _has_steps(features: Features) -> bool:
    return features.stop > features.start and (len(features.blobs) > 0 or len(features) == 0)


def _fit_heads(
    taught: TaughtSteps,
    poses: Floats,
    classifier: VotingClassifier,
    hold_out: HoldOut,
    complete: bool,
) -> tuple[Scorer, SegmentFits, Decoded | None]:
    """Fit the heads on steps, and weigh them by the held-out folds if there are enough."""
    states = States(taught.members, (taught.members * poses).max(axis=1, initial=0))
    mirrored = np.r_[~(taught.members @ hold_out.directed), True] & (classifier.mirror is not None)
    actions = taught.labels[np.isin(taught.labels, range(states.other))]
    if not (complete and len(actions) and taught.testable[actions].mean() >= 0.5):
        return _fit_untried(taught, states, mirrored, complete), {}, None

    encoder = taught.encoder.leading(USUAL_CHANNELS)
    plain, *wider = _widths(encoder)
    votes = taught.held_out_votes(states, classifier, hold_out)
    labels = settle_unlabelled(
        taught,
        states,
        votes,
        lambda labels: states.by_activity(fit_head(taught, labels, plain, mirrored)[1]),
    )
    truth, known = np.eye(states.other + 1)[labels], labels != UNKNOWN
    # A fixed scene need not be symmetric: a left hand's work may be another step than a right's.
    tried = [(fit_head(taught, labels, plain, own), own) for own in (mirrored, mirrored & False)]
    first, mirrored = min(
        tried, key=lambda one: np.square(states.by_activity(one[0][1]) - truth)[known].sum()
    )
    heads, fits = zip(first, *(fit_head(taught, labels, w, mirrored) for w in wider), strict=True)
    coverage, stacked = _coverage(taught, labels, states), np.stack(fits, axis=1)
    # Without either, any stillness would be taken for the action before it.
    if coverage.idle or coverage.exhaustive:
        states = _with_pauses(states, taught, labels)
    scorer = Scorer(states, encoder, heads, coverage=coverage)
    learned = learn_costs(states, [labels[part] for part in taught.slices])
    fusion, costs, decoded = choose_fusion(taught, scorer, labels, votes, stacked, learned)
    if encoder is not taught.encoder:
        # Appearance joins the scenic head, if the held-out events gain clearly by it.
        head, fit = fit_head(taught, labels, int(taught.encoder.ends[-1]), mirrored)
        seeing = np.stack([fits[0], fit], axis=1)
        rival, before = choose_fusion(taught, scorer, labels, votes, seeing, learned), decoded
        if used := finds_clearly_more(rival[2], than=before):
            scorer = replace(scorer, encoder=taught.encoder, heads=(heads[0], head))
            stacked, (fusion, costs, decoded) = seeing, rival
        weight = used * fusion.scenic * fusion.heads / (fusion.heads + fusion.votes)
        worth = "appearance in events", weight, np.nan, before.agreement, rival[2].agreement
        scorer = replace(scorer, contributions=np.array([worth], CONTRIBUTION))

    blended = states.by_activity(fusion.blend(stacked, taught.steps, taught.paused, coverage))
    marked, by_clip = np.flatnonzero(taught.labels != UNKNOWN), {}
    for clip in np.unique(taught.clips[marked]).tolist():
        own = marked[taught.clips[marked] == clip]
        by_clip[clip] = segment_fits(states, blended[own], taught.paused[own])
    return replace(scorer, fusion=fusion, costs=costs), by_clip, decoded


def _fit_untried(taught: TaughtSteps, states: States, mirrored: Mask, complete: bool) -> Scorer:
    """Heads that have seen all that happens help a little. Others may speak only in pauses."""
    coverage = _coverage(taught, taught.labels, states)
    coverage = coverage if complete else Coverage(coverage.idle)
    if not (coverage.exhaustive or states.restful.any()):
        return Scorer(states)
    encoder = taught.encoder.leading(USUAL_CHANNELS)
    heads = tuple(fit_head(taught, taught.labels, w, mirrored)[0] for w in _widths(encoder))
    scorer = Scorer(states, encoder, heads, coverage=coverage)
    if not coverage.exhaustive:
        return scorer
    fusion, costs = untried_fusion(
        states, learn_costs(states, [taught.labels[part] for part in taught.slices])
    )
    return replace(
        scorer, states=_with_pauses(states, taught, taught.labels), fusion=fusion, costs=costs
    )


def _with_pauses(states: States, taught: TaughtSteps, labels: Ints) -> States:
    """Let activities pause as often as they did, and a little where others did."""
    marked = np.isin(labels, range(states.other))
    steps = np.bincount(labels[marked], minlength=states.other)
    paused = np.bincount(labels[marked], taught.paused[marked], states.other)
    moving = ~states.restful
    shares = np.maximum(
        paused / steps.clip(1), paused[moving].sum() / max(2 * steps[moving].sum(), 1)
    )
    return replace(states, pausing=np.maximum(states.pausing, shares * (shares > _PAUSING)))


def _widths(encoder: Encoder) -> list[int]:
    """Count the components of a head without the scenic channels, and of one with all."""
    plain = sum(not channel.scenic for channel in CHANNELS)
    return sorted({int(encoder.ends[plain - 1]), int(encoder.ends[-1])})


def _coverage(taught: TaughtSteps, labels: Ints, states: States) -> Coverage:
    follows = any(len(set(labels[part].tolist()) - {UNKNOWN}) > 1 for part in taught.slices)
    moving, pauses = labels[taught.steps["moving"]], labels[taught.paused]
    exhaustive = follows and bool((moving == UNKNOWN).sum() <= _UNSCORED * len(moving))
    idle = bool((pauses == states.other).any())
    posed = bool(states.restful.any() and (pauses == UNKNOWN).sum() <= _UNSCORED * len(pauses))
    return Coverage(idle, exhaustive, exhaustive and posed and not idle)


def _poses(timelines: Sequence[Timeline], hold_out: HoldOut) -> Floats:
    """Give the share of each class's time in which next to nothing moves, where that is most."""
    steps, moving = np.zeros((2, len(hold_out.taught.labels)))
    for timeline in timelines:
        for clip, start, stop in timeline.ranges:
            frames = timeline.footage.features.between(start, stop).points["frame"]
            counts = np.bincount((frames - start) // STEP)
            steps[hold_out.taught.classes[clip]] += (stop - start) / STEP
            moving[hold_out.taught.classes[clip]] += (counts >= _FEWEST_POINTS).sum()
    still = (steps - moving) / steps.clip(1e-9)
    return np.asarray(still * (still > _MOSTLY_STILL))
