"""What an evaluation on recordings found: an `Agreement`, and what only a model's events have."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from actionvote.evaluate.agreement import THRESHOLD, Agreement
from actionvote.evaluate.agreement_tables import agreement_headlines, event_table
from actionvote.evaluate.events import (
    ACTIVITYNET_THRESHOLDS,
    average_precisions,
    mean_average_precision,
)
from actionvote.evaluate.tables import Table
from actionvote.evaluate.wording import coefficient, percent
from actionvote.model.contributions import Contribution
from actionvote.model.settings import Settings
from actionvote.results.rules import EventRules
from actionvote.results.types import Event

CURVE = (0.1, 0.2, 0.3, 0.4, *ACTIVITYNET_THRESHOLDS)


@dataclass(frozen=True, repr=False)
class EventEvaluation(Agreement):
    """The found and the true events of every held-out recording."""

    found: tuple[Event, ...]
    box_iou: float | None
    """The mean over all true boxes, of which a missed one counts 0. ``None`` without any."""
    settings: Settings
    rules: EventRules
    protocol: str
    contributions: tuple[Contribution, ...] = ()
    """As in `Evaluation`."""

    @cached_property
    def map_by_iou(self) -> dict[float, float]:
        """The mean average precision at each temporal IoU of `CURVE`."""
        return {at: mean_average_precision(self.found, self.truth, thresholds=[at]) for at in CURVE}

    @property
    def mean_average_precision(self) -> float:
        """Averaged over the temporal IoUs 0.5, 0.55 ... 0.95, as ActivityNet does."""
        values = [self.map_by_iou[at] for at in ACTIVITYNET_THRESHOLDS]
        return sum(values) / len(values)

    def as_dict(self) -> dict[str, Any]:
        """Return what ``actionvote evaluate --events --json`` prints under ``events``."""
        return {
            "map": self.mean_average_precision,
            "map_by_iou": {f"{at:g}": value for at, value in self.map_by_iou.items()},
            "box_iou": self.box_iou,
            "recordings": len(self.durations),
            "protocol": self.protocol,
            "rules": asdict(self.rules),
            **super().as_dict(),
        }

    def table(self) -> Table:
        """Lay out the figures of each action's events."""
        table = event_table(self)
        areas = average_precisions(self.found, self.truth, threshold=THRESHOLD)
        rows = [[*row, percent(areas.get(row[0]))] for row in table.rows]
        header = [*table.header, "AP"]
        return replace(table, title="Events in whole recordings", header=header, rows=rows)

    def headlines(self) -> list[tuple[str, str]]:
        """List the figures that sum it up, each with its meaning."""
        figures = agreement_headlines(self)
        figures.append((percent(self.mean_average_precision), "mean AP over IoU 0.5 to 0.95"))
        if self.box_iou is not None:
            figures.append((coefficient(self.box_iou), "mean box IoU"))
        return figures
