"""Results as the rows of a table."""

from typing import Any

from actionvote.datasets.columns import CORNERS
from actionvote.datasets.table import NEARLY_CERTAIN
from actionvote.export.records import pixels, seconds
from actionvote.results.types import Event, Prediction

EVENT_COLUMNS = {
    "video": str,
    "label": str,
    **dict.fromkeys(("start", "end", *CORNERS, "confidence"), float),
    "track": int,
}
"""Those of a label table, with each event's confidence and track besides."""


def event_row(event: Event) -> dict[str, Any]:
    """Give an event's `EVENT_COLUMNS`."""
    numbers = seconds(event.start), seconds(event.end), *map(pixels, event.box)
    # Only what was found by votes has evidence.
    confidence = min(event.confidence, NEARLY_CERTAIN) if event.evidence else event.confidence
    cells = event.video, event.label, *numbers, float(confidence), int(event.track)
    return dict(zip(EVENT_COLUMNS, cells, strict=True))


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
