"""What counts as an event. Imports nothing heavy, so that the command line can show defaults."""

from dataclasses import dataclass

from actionvote.errors import UsageError

MOST_ACTORS = 64
_DAY = 24 * 3600


@dataclass(frozen=True, kw_only=True)
class EventRules:
    """The user's say in how events are cut.

    Attributes
    ----------
    min_duration
        Shorter events are dropped, in seconds.
    min_gap
        A shorter pause or interruption does not end an event, in seconds. An event cannot be
        reported sooner than this after its end.
    still
        Whether to report the time for which an actor who was moving rests in view.
    actors
        How many actors the picture holds. Without it, there is one unless several are evident.
    min_confidence
        The least confidence of an event, from 0 to 1. It takes the place of the model's refusal.
    """

    min_duration: float = 0.5
    min_gap: float = 0.5
    still: bool = False
    actors: int | None = None
    min_confidence: float | None = None

    def __post_init__(self) -> None:
        check_confidence(self.min_confidence)
        if self.actors is not None and self.actors not in range(1, MOST_ACTORS + 1):
            raise UsageError(f"expected actors from 1 to {MOST_ACTORS}, got {self.actors!r}")
        for name, seconds in (("duration", self.min_duration), ("gap", self.min_gap)):
            if not 0 <= seconds <= _DAY:
                raise UsageError(f"expected a minimum {name} from 0 s to a day, got {seconds}")


def check_confidence(min_confidence: float | None) -> None:
    """Raise `UsageError` for what is no chance, such as a percentage."""
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise UsageError(f"expected a minimum confidence from 0 to 1, got {min_confidence}")
