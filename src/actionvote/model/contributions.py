"""What each part of the method did for the clips and events that a model held out."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from actionvote.model.model import Model

HEADER = "part", "weight", "alone", "without it", "with it"


@dataclass(frozen=True)
class Contribution:
    """Figures run from 0 to 1: the share of held-out clips whose top score was right.

    For ``appearance in events`` they are the mean of the right steps' share and the events' F1.
    """

    part: str
    weight: float
    """Its share of the scores. With 0 it was tried, and left out."""
    alone: float | None
    without: float
    together: float

    def cells(self) -> list[str]:
        """Lay it out under `HEADER`."""
        figures = self.weight, self.alone, self.without, self.together
        return [self.part, *("" if figure is None else f"{figure:.0%}" for figure in figures)]


def contributions(model: Model) -> tuple[Contribution, ...]:
    """List the parts that a model tried."""
    return tuple(
        Contribution(part, weight, None if math.isnan(alone) else alone, without, together)
        for part, weight, alone, without, together in model.scorer.contributions.tolist()
    )


def averaged(folds: Iterable[Sequence[Contribution]]) -> tuple[Contribution, ...]:
    """Average the contributions of several models, part by part."""
    by_part = defaultdict(list)
    for own in (own for fold in folds for own in fold):
        by_part[own.part].append(own)

    def mean(rows: list[Contribution], name: str) -> float:
        return fmean(getattr(row, name) for row in rows)

    return tuple(
        Contribution(
            part,
            mean(rows, "weight"),
            None if rows[0].alone is None else mean(rows, "alone"),
            mean(rows, "without"),
            mean(rows, "together"),
        )
        for part, rows in by_part.items()
    )
