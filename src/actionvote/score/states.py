"""What an actor can be doing in a step: the columns of `Scores`.

An *activity* is one taught action, or several that were taught as overlapping. Two more stand for
none of them: `other` movement, and being `idle`. An activity passes through three phases in order,
each of which is a *state*. Phases tell a beginning from an end, and make a short bout unlikely.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actionvote.runtime.arrays import Floats, Ints, Mask

PHASES = 3

_SILENT, _FADE = 0.85, 0.3  # shares of time without movement


@dataclass(frozen=True)
class States:
    """A model's activities."""

    members: Mask
    """``(activities, classes)``: the classes that make up each. ``background`` is in none."""
    pausing: Floats
    """``(activities,)``: the share of its time in which nothing moves. 0 if it must move."""

    def __post_init__(self) -> None:
        if self.members.ndim != 2 or self.pausing.shape != self.members.shape[:1]:
            raise ValueError("the activities do not fit together")

    @property
    def restful(self) -> Mask:
        """Mark the activities that may go on while nothing moves."""
        return np.asarray(self.pausing > 0)

    @property
    def voiced(self) -> Floats:
        """Give how far each activity's votes count, from 0 to 1.

        The few points of a pose are strays from its ends, and would claim any movement.
        """
        return np.asarray(((_SILENT - self.pausing) / _FADE).clip(0, 1))

    @cached_property
    def voiced_classes(self) -> Floats:
        """Give the same for each class."""
        return np.asarray(
            np.maximum((self.members.T * self.voiced).max(axis=1, initial=0), self.background)
        )

    @property
    def other(self) -> int:
        return len(self.members)

    @property
    def idle(self) -> int:
        return self.other + 1

    @cached_property
    def activities(self) -> Ints:
        """The activity of each state."""
        return np.append(np.arange(self.other).repeat(PHASES), [self.other, self.idle])

    @cached_property
    def background(self) -> Mask:
        """Mark the classes that are part of no activity."""
        return np.asarray(~self.members.any(axis=0))

    def by_activity(self, fits: Floats) -> Floats:
        """Sum a head's ``(steps, states)`` into ``(steps, activities + none)``."""
        return np.add.reduceat(fits, np.arange(0, fits.shape[1], PHASES), axis=1)

    def by_class(self, values: Floats) -> Floats:
        """Credit each class with the ``(..., activities + none)`` that it is part of."""
        return np.asarray(values @ np.vstack([self.members, self.background]))
