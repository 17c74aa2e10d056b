"""What a model was taught, and how well it learned."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from actionvote.journal.recipe import Recipe
from actionvote.studio.marks import Mark
from actionvote.studio.options import Options


@dataclass(frozen=True)
class Lesson:
    """The record beside a model. Actions have the names that they were taught under."""

    stamp: str
    """Equal for models that were taught the same."""
    marks: list[str]
    """A fingerprint of each mark."""
    keys: dict[str, str]
    """The key of each taught video by its path, and by its clips' digests for a moved folder."""
    actions: dict[str, int]
    """How many clips of each."""
    numbers: dict[str, int] = field(default_factory=dict)
    """Each action's number in the roster."""
    preset: str = "default"
    held_out: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each action's `ActionInfo`."""

    def recipe(self, options: Options, key: str) -> Recipe:
        """Describe this model's search of a video."""
        return Recipe(self.stamp, options.asked_of(key) | {"numbers": self.numbers})

    def changes(self, marks: Iterable[Mark], options: Options) -> int:
        """Count the marks that were added, edited or deleted since, and another preset."""
        then, now = Counter(self.marks), Counter(map(fingerprint, marks))
        return max((then - now).total(), (now - then).total()) + (options.preset != self.preset)


def fingerprint(mark: Mark) -> str:
    return repr((mark.video, mark.label, mark.start, mark.end, mark.box))
