"""Which unlabelled time may teach "nothing".

One user scores everything, and the rest is nothing. Another marks a few examples, and the rest is
full of the same actions. To a head that has seen neither, an unmarked instance looks just like a
marked one, however low both score (Elkan and Noto 2008). So all unlabelled time is first taken for
nothing, and then whatever scores nearly as a held-out marked instance does is set aside. So is
movement that the votes clearly name: they know of no context, by which a head may tell instances
apart.
"""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from actionvote.learn.steps import UNKNOWN, TaughtSteps
from actionvote.runtime.arrays import Floats, Ints, Mask
from actionvote.score.states import States

_AS_MARKED = 0.6  # of the median fit of an activity's marked steps
_LEAST = 0.02
_AS_VOTED, _CLEAR = 0.75, 0.9  # likewise for their votes, and the least of those
_BESIDE = 3  # steps
_ROUNDS = 4
_SETTLED = 0.1  # of the marked time: a round that sets aside less is the last


def settle_unlabelled(
    taught: TaughtSteps, states: States, votes: Floats, fit: Callable[[Ints], Floats]
) -> Ints:
    """Label as nothing the unknown steps that look like no action.

    Parameters
    ----------
    states
        A pause can be an instance only of what is restful, and movement only of what is voiced.
    votes
        Held-out, as `score_votes` gives them.
    fit
        Fits a head to such labels, and gives its held-out ``(steps, activities + none)``.
    """
    none = len(taught.members)
    marked, nothing = (taught.labels >= 0) & (taught.labels < none), taught.labels == UNKNOWN
    clear = _mean_around(votes[:, :none]) > np.maximum(_AS_VOTED * _usual(taught, votes), _CLEAR)
    nothing &= taught.paused | ~_widened(clear)
    for _ in range(_ROUNDS if nothing.any() else 0):
        fits = fit(np.where(nothing, none, taught.labels))[:, :none]
        high = fits > np.maximum(_AS_MARKED * _usual(taught, fits), _LEAST)
        alike = nothing & np.where(
            taught.paused, _widened(high[:, states.restful]), _widened(high[:, states.voiced > 0])
        )
        if alike.sum() < _SETTLED * marked.sum():
            break
        nothing &= ~alike
    return np.where(nothing, none, taught.labels)


def _usual(taught: TaughtSteps, values: Floats) -> Floats:
    """Give each activity's median over its marked steps, or the lowest if it cannot be held out."""
    testable = taught.testable
    usual = np.array([np.median(values[taught.labels == k, k]) for k in np.flatnonzero(testable)])
    levels = np.full(len(testable), usual.min())
    levels[testable] = usual
    return levels


def _widened(marks: Mask) -> Mask:
    """Mark the steps near one that has any of its ``(steps, activities)`` marked."""
    return np.asarray((_mean_around(marks.astype(np.float64)) > 0).any(axis=1))


def _mean_around(values: Floats) -> Floats:
    padded = np.pad(values, ((_BESIDE, _BESIDE), (0, 0)), mode="edge")
    return np.asarray(sliding_window_view(padded, 2 * _BESIDE + 1, axis=0).mean(axis=-1))
