"""The held-out folds, decoded: how many of their events are found, and which can be trusted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from actionvote.decode.costs import find_runs
from actionvote.decode.viterbi import Decoder
from actionvote.learn.steps import UNKNOWN
from actionvote.runtime.arrays import Floats, Ints, Mask
from actionvote.score.event_odds import SHARED_TERMS, chance, event_terms
from actionvote.score.states import States

TRIAL = np.dtype([(name, "<i4") for name in ("clips", "named", "events", "found", "false")])
"""For one class: its held-out clips and how many were named rightly; then, of recordings, its
held-out events, how many were found, and how many were found that are none."""

_USUAL_WEIGHTS = 0.0, 1.5, 1.0
_SHARED_PULL, _CLASS_PULL = 1.0, 2.0
_ROUNDS = 20
_BRIEF = 3  # steps: a shorter run is no event


@dataclass(frozen=True)
class Decoded:
    """The activity that was found in each step, beside the true one. Both are known there."""

    found: Ints
    truth: Ints
    values: Floats
    states: States

    @classmethod
    def of(
        cls, values: Floats, parts: list[slice], costs: Floats, states: States, truth: Ints
    ) -> Self:
        """Decode each of the `parts` of ``(steps, states)``."""
        segments = []
        for part in parts:
            decoder = Decoder(costs, states.activities, lookahead=len(values) + 1)
            segments += decoder.feed(values[part]) + decoder.flush()
        found = np.repeat([each.activity for each in segments], [each.length for each in segments])
        # A step of nothing between the parts keeps the events of two recordings apart.
        cuts = [part.start for part in parts[1:]]
        found, truth = (np.insert(own, cuts, states.other) for own in (found, truth))
        known, values = truth != UNKNOWN, np.insert(values, cuts, 0, axis=0)
        return cls(np.minimum(found, states.other)[known], truth[known], values[known], states)

    @property
    def agreement(self) -> float:
        """Average the share of steps that are right and the events' F1."""
        labels, _, _, matched = self._events()
        f1 = 2 * matched.sum() / max(len(labels) + len(self.true_events), 1)
        return float(np.mean(self.found == self.truth) + f1) / 2

    @property
    def true_events(self) -> Ints:
        """The activity of each."""
        labels = find_runs(self.truth)[0]
        return np.asarray(labels[labels < self.states.other])

    def counts(self) -> tuple[Ints, Ints, Ints]:
        """Count each class's true events, those that were found, and the false ones."""
        labels, starts, stops, matched = self._events()
        kinds = self.true_events, labels[matched], labels[~matched & (stops - starts > _BRIEF)]
        true, found, false = (self.states.members[own].sum(axis=0) for own in kinds)
        return true, found, false

    def fit_odds(self) -> Floats:
        """Fit the weights of `event_terms` by Newton's method. Few events leave them as usual."""
        classes = self.states.members.shape[1]
        rows, right = [np.zeros(SHARED_TERMS + classes)], [False]
        for label, start, stop, matched in zip(*self._events(), strict=True):
            for number in np.flatnonzero(
                self.states.members[label] & (stop - start > _BRIEF)
            ).tolist():
                rows.append(event_terms(self.values[start:stop], stop - start, number, self.states))
                right.append(matched)
        terms, weights = np.array(rows), np.r_[_USUAL_WEIGHTS, np.zeros(classes)]
        usual, pull = weights, np.r_[[_SHARED_PULL] * SHARED_TERMS, [_CLASS_PULL] * classes]
        for _ in range(_ROUNDS):
            chances = chance(terms, weights)
            slope = terms.T @ (right - chances) - pull * (weights - usual)
            # The floor keeps a step from overshooting where the chances are near 0 or 1.
            curvature = terms.T * (chances * (1 - chances)).clip(0.05) @ terms + np.diag(pull)
            weights = weights + np.linalg.solve(curvature, slope)
        return np.asarray(weights)

    def _events(self) -> tuple[Ints, Ints, Ints, Mask]:
        """Give each found event's activity, start and stop, and whether a true one matches it."""
        labels, starts, stops = find_runs(self.found)
        true_labels, *theirs = find_runs(self.truth)
        # The only true event that can overlap by over half is the one at a found event's middle.
        at = np.searchsorted(theirs[0], (starts + stops) // 2, side="right") - 1
        shared = np.minimum(stops, theirs[1][at]) - np.maximum(starts, theirs[0][at])
        whole = np.maximum(stops, theirs[1][at]) - np.minimum(starts, theirs[0][at])
        matched = (labels == true_labels[at]) & (2 * shared > whole)
        own = labels < self.states.other
        return labels[own], starts[own], stops[own], matched[own]
