"""How likely a decoded event is to be a true one, where recordings have taught that.

It is a logistic function of the event's lead over all else that the decoder could have chosen, of
its length, and of its class. *True* means that an event of that class overlaps it by over half.
"""

import numpy as np

from actionvote.runtime.arrays import Floats
from actionvote.score.states import States

SHARED_TERMS = 3

_USUAL_LENGTH = 12  # steps


def event_terms(values: Floats, length: float, number: int, states: States) -> Floats:
    """Describe an event of the class `number` from some of its steps' `Scores.values`."""
    own = np.r_[states.members[:, number], False, False][states.activities]
    lead = (values[:, own].max(axis=1) - values[:, ~own].max(axis=1)).clip(-4, 4).mean()
    terms = np.zeros(SHARED_TERMS + states.members.shape[1])
    terms[:SHARED_TERMS] = 1, lead, np.log(length / _USUAL_LENGTH)
    terms[SHARED_TERMS + number] = 1
    return terms


def chance(terms: Floats, weights: Floats) -> Floats:
    """Give the chance that events with these ``(..., terms)`` are true."""
    return np.asarray((1 + np.tanh(terms @ weights / 2)) / 2)
