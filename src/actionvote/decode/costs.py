"""What it costs to go from one state to another, in the units of `Scores`.

Without recordings to learn from, every change of activity costs the same. With them, each activity
has its own usual length and its own likely successors. Both are preferences: a length falls off
geometrically, and an order that was never taught costs little more than a step's clear evidence.
"""

from collections.abc import Iterable

import numpy as np

from actionvote.runtime.arrays import Floats, Ints
from actionvote.score.states import PHASES, States

IMPOSSIBLE = 1e6

_FLAT, _LEARNED = 3.0, 2.0  # for a change, before lengths and order are counted
_STIRRING = 1.0  # between the two kinds of nothing, where nothing was taught
_UNSEEN = 0.2  # times that each change is thought to have been seen
_ANY_ORDER = 0.03
_BRIEF = 6  # steps of nothing, which do not come between two actions
_USUAL_LENGTH = 12  # steps


def flat_costs(states: States) -> Floats:
    """Give ``(states, states)`` costs that prefer no length and no order."""
    count = states.idle + 1
    return _costs(states, np.zeros(count), np.zeros(count), np.full((count, count), _FLAT))


def learn_costs(states: States, sequences: Iterable[Ints]) -> Floats:
    """Give costs from the activity in each step of some recordings; -1 is one that is not known."""
    count = states.other + 1
    changes = np.full((count, count), _UNSEEN)
    lengths: list[list[int]] = [[] for _ in range(count)]
    for sequence in sequences:
        labels, starts, stops = find_runs(sequence)
        kept = ((labels >= 0) & (labels < states.other)) | (stops - starts > _BRIEF)
        labels = labels[kept]
        for label, length in zip(labels, (stops - starts)[kept], strict=True):
            lengths[label] += [length] * int(label >= 0)
        known = (labels[:-1] >= 0) & (labels[1:] >= 0)
        np.add.at(changes, (labels[:-1][known], labels[1:][known]), 1)
    np.fill_diagonal(changes, _UNSEEN)
    odds = count * changes / changes.sum(axis=1, keepdims=True)
    usual = np.array([np.median(own or [_USUAL_LENGTH]) for own in lengths])
    leaving = np.minimum(np.r_[[PHASES] * states.other, 1] / usual, 0.8)
    both = np.r_[:count, states.other]  # Idle time counts as other time does.
    change = _LEARNED - np.log((1 - _ANY_ORDER) * odds + _ANY_ORDER)[np.ix_(both, both)]
    costs = _costs(states, -np.log1p(-leaving[both]), -np.log(leaving[both]), change)
    if lengths[states.other]:
        costs[-1, -2] = costs[-2, -1] = _STIRRING
    return costs


def find_runs(labels: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the label, the start and the stop of each run of equal labels."""
    starts = np.flatnonzero(np.diff(labels, prepend=labels[:1] + 1))
    return labels[starts], starts, np.r_[starts[1:], len(labels)]


def _costs(states: States, stay: Floats, leave: Floats, change: Floats) -> Floats:
    activities = states.activities
    _, firsts, stops = find_runs(activities)
    costs = np.full((len(activities), len(activities)), IMPOSSIBLE)
    costs[np.ix_(stops - 1, firsts)] = leave[:, None] + change + IMPOSSIBLE * np.eye(len(firsts))
    onward = np.flatnonzero(activities[:-1] == activities[1:])
    costs[onward, onward + 1] = leave[activities[onward]]
    np.fill_diagonal(costs, stay[activities])
    return costs
