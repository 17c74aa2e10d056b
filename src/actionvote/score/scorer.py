"""All that a model has fitted beside its votes, and the scoring of steps and segments with it."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from actionvote.actors.observations import Observations
from actionvote.channels.encoder import TAPS, USUAL_CHANNELS, ContextStream, Encoder, observe
from actionvote.classify.calibration import Calibration
from actionvote.classify.interface import Verdict, with_prefix, without_prefix
from actionvote.classify.voted import votes_of
from actionvote.classify.voting import VotingClassifier
from actionvote.datasets.example import is_background
from actionvote.features.points import STEP
from actionvote.runtime.arrays import Array, Floats, Mask, Records
from actionvote.score.appearance import AppearanceHead
from actionvote.score.event_odds import SHARED_TERMS
from actionvote.score.familiarity import Scenes, timing_margin
from actionvote.score.head import LAGS, Head, gather_fits
from actionvote.score.pooled import pool
from actionvote.score.scores import Coverage, Fusion, Scores, is_paused, score_votes
from actionvote.score.states import States
from actionvote.search.interface import saved_array
from actionvote.video.frames import RATE

_UNVOUCHED = 0.25  # in a new scene, lenience takes the level no lower
_NEW_SCENE = 0.5  # of the level
_SLOW = 5  # frames a second, or about one in a step
_TRAILING = 0.05
_POSED = 0.4  # so that a segment in which a pose leads throughout is not refused


CONTRIBUTION = np.dtype(
    [("part", "<U20"), *((name, "<f8") for name in ("weight", "alone", "without", "together"))]
)
"""What a part of the method did for the held-out clips. `Contribution` explains; NaN is unknown."""


class SegmentScores(NamedTuple):
    """What each part of the method says of one or more segments: ``(..., classes)``."""

    votes: Floats
    pooled: Floats
    fits: Floats
    still: Floats
    """Those two as `segment_fits` gives them."""
    appearance: Floats


@dataclass(frozen=True)
class SegmentFusion:
    """The weights in a segment's scores, beside 1 for the votes."""

    pooled: float = 0.0
    heads: float = 0.0
    poses: float = 1.0
    steepness: float = 0.0
    """How a lead in score turns into confidence; 0 leaves that as it is for the votes."""
    appearance: float = 0.0

    def fuse(self, parts: SegmentScores, calibration: Calibration) -> tuple[Floats, Floats, Floats]:
        """Fuse ``(..., classes)``. Return the scores, their chances, and the segment's familiarity.

        The heads say which action it is, but not whether it is any: they have seen no other. That
        is for the votes to say or, in the time without movement, for a still pose's fit.
        """
        votes, pooled, fits, still, seen = parts
        learned = self.pooled * pooled.clip(0, 1) + self.heads * fits.clip(0, 1)
        if self.appearance:
            learned += self.appearance * seen.clip(0, 1)
        total = 1 + self.pooled + self.heads + self.appearance
        scores = ((votes + learned) / total + self.poses * still).clip(0, 1)
        calibration = replace(calibration, steepness=self.steepness or calibration.steepness)
        return scores, calibration.probabilities(scores), (votes + still).max(axis=-1)


@dataclass(frozen=True)
class Scorer:
    """With the defaults, it scores by the votes alone."""

    states: States
    encoder: Encoder | None = None
    heads: tuple[Head, ...] = ()
    """One for the channels that are not scenic, and one for all where the footage had them."""
    pooled: Floats | None = None
    """``(values, classes)``: the pooled head's weights."""
    fusion: Fusion = field(default_factory=Fusion)
    segment_fusion: SegmentFusion = field(default_factory=SegmentFusion)
    costs: Floats | None = None
    """``(states, states)``: what going from one to another costs, where that was learned."""
    coverage: Coverage = field(default_factory=Coverage)
    scenes: Scenes = field(default_factory=Scenes)
    event_odds: Floats | None = None
    """The weights of `event_terms`, where held-out events could be tried."""
    appearance: AppearanceHead | None = None
    contributions: Records = field(default_factory=lambda: np.zeros(0, CONTRIBUTION))

    def __post_init__(self) -> None:
        states, (_, classes) = len(self.states.activities), self.states.members.shape
        width = self.encoder.ends[-1] if self.encoder else 0
        if (
            any(h.weights.shape[2] != states or h.landmarks.shape[2] > width for h in self.heads)
            or (self.pooled is not None and self.pooled.shape[1:] != (classes,))
            or (self.appearance and self.appearance.weights.shape[1] != classes)
            or (self.costs is not None and self.costs.shape != (states, states))
            or (self.event_odds is not None and self.event_odds.shape != (SHARED_TERMS + classes,))
        ):
            raise ValueError("the heads were fitted to other classes")

    @property
    def uses_looks(self) -> bool:
        return bool(self.appearance or (self.encoder and len(self.encoder.ends) > USUAL_CHANNELS))

    @classmethod
    def of_votes(cls, names: Sequence[str]) -> Self:
        """Make each class but ``background`` an activity that moves."""
        members = np.eye(len(names), dtype=bool)[[not is_background(name) for name in names]]
        return cls(States(members, np.zeros(len(members))))

    def judge(
        self,
        classifier: VotingClassifier,
        points: Records,
        scores: Scores | None,
        looks: Records | None,
        *,
        new_scene: bool,
        lenience: float,
        fps: float,
    ) -> Verdict:
        """Name a segment from its voted points and, where they are used, its scores and looks.

        It is refused if it is less familiar than the model's level times `lenience`.
        """
        verdict, calibration = classifier.judge(votes_of(points)), classifier.calibration_
        nothing: Floats = np.zeros(len(verdict.scores))
        pooled = fits = still = seen = nothing
        if self.pooled is not None and len(points):
            pooled = pool(points["vector"]) @ self.pooled
        if self.heads and scores:
            fits, still = segment_fits(self.states, scores.fits, scores.paused)
        if calibration is None or not (len(points) or still.any()):
            return verdict
        if self.appearance and looks is not None and len(looks):
            seen = self.appearance.fits(looks)
        votes = verdict.scores * self.states.voiced_classes
        fused, chances, familiar = self.segment_fusion.fuse(
            SegmentScores(votes, pooled, fits, still, seen), calibration
        )
        top, familiarity = classifier.names_[best := int(fused.argmax())], float(familiar)
        if new_scene:  # Knowing all that goes on in one scene does not vouch for another.
            lenience = float(np.clip(_UNVOUCHED / max(calibration.level, 1e-9), lenience, 1))
        lenience *= self.scenes.lenience(fps)
        if new_scene and len(points) and self.states.voiced_classes[best]:
            timed = lenience * calibration.level + timing_margin(classifier, points["vector"], best)
            familiarity = max(familiarity, timed)
        taught = calibration.chance_of_taught(familiarity / lenience)
        label = None if is_background(top) or (classifier.reject and taught < 0.5) else top
        return Verdict(label, float(taught * chances[best]), fused, chances, top)

    def state(self) -> dict[str, Array]:
        """Return plain arrays for the model file."""
        arrays = with_prefix(
            "states", {"members": self.states.members, "pausing": self.states.pausing}
        )
        arrays["fusion"] = np.array(astuple(self.fusion) + astuple(self.segment_fusion), np.float64)
        arrays["coverage"] = np.array(astuple(self.coverage))
        arrays |= with_prefix("encoder", vars(self.encoder)) if self.encoder else {}
        for number, head in enumerate(self.heads):
            own = {name: array for name, array in vars(head).items() if not name.startswith("_")}
            arrays |= with_prefix(f"head{number}", own)
        arrays |= with_prefix("scenes", vars(self.scenes))
        arrays |= with_prefix("appearance", vars(self.appearance)) if self.appearance else {}
        arrays["contributions"] = self.contributions
        optional = {"pooled": self.pooled, "costs": self.costs, "event_odds": self.event_odds}
        return arrays | {name: array for name, array in optional.items() if array is not None}

    @classmethod
    def restore(cls, classes: int, state: Mapping[str, Array]) -> Self:
        """Take back a `state`, or raise `ValueError` or `TypeError`."""
        if not all(np.isfinite(a).all() for a in state.values() if a.dtype.kind == "f"):
            raise ValueError("the heads hold numbers out of range")
        members = saved_array(state, "states.members", np.bool_, None, classes)
        weights = saved_array(state, "fusion", np.float64, 8).tolist()
        appearance, encoder, *heads = (
            without_prefix(name, state) for name in ("appearance", "encoder", "head0", "head1")
        )
        return cls(
            States(members, saved_array(state, "states.pausing", np.float64, None)),
            Encoder(**encoder) if encoder else None,
            tuple(Head(**head) for head in heads if head),
            state.get("pooled"),
            Fusion(*weights[:3]),
            SegmentFusion(*weights[3:]),
            state.get("costs"),
            Coverage(*saved_array(state, "coverage", np.bool_, 3).tolist()),
            Scenes(**without_prefix("scenes", state)),
            state.get("event_odds"),
            AppearanceHead(**appearance) if appearance else None,
            state["contributions"].astype(CONTRIBUTION, casting="no").ravel(),
        )


def segment_fits(states: States, fits: Floats, paused: Mask) -> tuple[Floats, Floats]:
    """Give each class's mean fit over a segment, and a score for leading in its pauses."""
    lead = fits - fits[:, -1:]
    # A pose that does not lead is still ranked, for whoever asks for the top class.
    earned = np.where(lead > 0, lead + _POSED, _TRAILING * fits.clip(0))
    posed = (earned * paused[:, None]).mean(axis=0) * np.r_[states.restful, False]
    return states.by_class(fits.mean(axis=0)), states.by_class(posed)


class ScoreStream:
    """Scores the consecutive steps of one actor, a little after they are seen.

    Parameters
    ----------
    gap
        Frames without movement that make a pause.
    live
        Whether the heads may look only one step ahead.
    """

    def __init__(
        self, scorer: Scorer, classifier: VotingClassifier, *, gap: float, live: bool
    ) -> None:
        self._scorer, self._classifier, self._gap = scorer, classifier, gap
        self._lags = (LAGS[:1] if live else LAGS) * bool(scorer.heads)
        self._context = ContextStream(scorer.encoder) if scorer.encoder else None
        self._waiting: list[Array] = []
        """The steps, votes, contexts and answers of the steps that are not yet scored."""

    def feed(self, seen: Observations) -> Scores:
        """Take the next steps, and return those that can now be scored."""
        scorer, classifier = self._scorer, self._classifier
        strictness = classifier.reject * _strictness(seen, scorer.scenes)
        votes = score_votes(seen, scorer.states, classifier.calibration_, strictness)
        contexts = np.zeros((len(votes), len(TAPS), 0), np.int8)
        answers = np.zeros((len(votes), len(LAGS), 1, len(scorer.states.activities)), np.float32)
        if self._context and scorer.encoder:
            contexts = self._context.feed(observed := observe(seen, len(scorer.encoder.ends)))
            served = scorer.encoder.ends[: len(observed)][-1]
            heads = [head for head in scorer.heads if head.landmarks.shape[2] <= served]
            found = [head.answers(contexts) for head in heads]
            answers = np.stack([found[0], found[-1]], axis=2)
        new = [seen.steps, votes, contexts, answers]
        self._waiting = list(map(np.concatenate, zip(self._waiting, new, strict=False))) or new
        return self._release(max(len(self._waiting[0]) - int(self._lags.max()), 0))

    def flush(self) -> Scores:
        """Return the rest. Call it once, after at least one feed."""
        return self._release(len(self._waiting[0]))

    def _release(self, count: int) -> Scores:
        fusion, states = self._scorer.fusion, self._scorer.states
        fits = gather_fits(self._waiting[3], count, self._lags)
        steps, votes, contexts, _ = (column[:count] for column in self._waiting)
        self._waiting = [column[count:] for column in self._waiting]
        paused = is_paused(steps, self._gap)
        fits = fusion.blend(fits, steps, paused, self._scorer.coverage)
        values = fusion.fuse(votes, fits, steps, paused, states)
        return Scores(values, states.by_activity(fits), paused, contexts)


def _strictness(seen: Observations, scenes: Scenes) -> Floats:
    """Lower the level for steps in which all scores are low. Their event is judged later."""
    edges, frames = seen.snippet.features.edges, seen.steps["frame"]
    is_new = np.isin(frames, edges["frame"][scenes.are_new(edges)])
    times = seen.snippet.shown["time"] + 1e-6
    shown = np.diff(np.searchsorted(times, [frames / RATE, (frames + STEP) / RATE]), axis=0)[0]
    return np.where(is_new, _NEW_SCENE, np.where(shown > 1, 1, scenes.lenience(_SLOW)))
