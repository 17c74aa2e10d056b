"""Results as the rows of a table."""

from typing import Any

from actionvote.datasets.columns import CORNERS
from actionvote.datasets.table import NEARLY_CERTAIN
from actionvote.errors import UsageError
from actionvote.export.records import pixels, seconds, wall_times
from actionvote.results.types import Event, Prediction

EVENT_COLUMNS: dict[str, type] = {
    "video": str,
    "label": str,
    **dict.fromkeys(("start", "end", *CORNERS, "confidence"), float),
    "track": int,
}
"""Those of a label table, with each event's confidence and track besides."""


def event_columns(*, zoned: bool, live: bool = False) -> dict[str, type]:
    """Give the `EVENT_COLUMNS`, and after them any zone, and a live source's dates."""
    return EVENT_COLUMNS | dict.fromkeys(["zone"] * zoned + ["started_at", "ended_at"] * live, str)


def event_row(event: Event, *, zoned: bool, live: bool = False) -> dict[str, Any]:
    """Give an event's `event_columns`."""
    if event.zone is not None and not zoned:
        raise UsageError("a table that began without zones cannot take them; pass a list")
    numbers = seconds(event.start), seconds(event.end), *map(pixels, event.box)
    # Only what was found by votes has evidence.
    confidence = min(event.confidence, NEARLY_CERTAIN) if event.evidence else event.confidence
    cells = event.video, event.label, *numbers, float(confidence), int(event.track)
    more = [event.zone or ""] * zoned + [*wall_times(event).values()] * live
    return dict(zip(event_columns(zoned=zoned, live=live), (*cells, *more), strict=True))


def prediction_row(prediction: Prediction) -> dict[str, Any]:
    """Give a prediction as a row, with two columns for each action."""
    return {
        "video": prediction.video,
        "label": prediction.label,
        "confidence": float(prediction.confidence),
        "top": prediction.top,
        **{f"probability_{label}": float(p) for label, p in prediction.probabilities.items()},
        **{f"score_{label}": float(score) for label, score in prediction.scores.items()},
    }
