"""What a channel is."""

from collections.abc import Callable
from dataclasses import dataclass

from actionvote.actors.observations import Observations
from actionvote.runtime.arrays import Floats


@dataclass(frozen=True)
class Channel:
    """One view of an actor. Nothing outside a channel knows what its values mean."""

    name: str
    version: int
    """Raise it when `observe` gives other values. Models are then fitted again as they load."""
    observe: Callable[[Observations], list[Floats]]
    """Gives blocks of ``(steps, values)``, or none if the features lack what it needs. A step's
    row depends on that step's observations alone. It is NaN where the one before still holds."""
    components: int
    """The most principal components that are kept of each block."""
    weight: float
    """The standard deviation that each block is scaled to."""
    scenic: bool = False
    """Whether it sees the scene and the clothes too, and so may mislead on other footage."""
