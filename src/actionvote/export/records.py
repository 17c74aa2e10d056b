"""Results as the JSON objects of the public contract."""

from typing import Any

from actionvote.results.types import Event, Prediction


def prediction_record(prediction: Prediction, *, boxes: bool = False) -> dict[str, Any]:
    """Make the object that ``predict --json`` prints.

    Parameters
    ----------
    boxes
        Give the key ``boxes`` even when there are none.
    """
    return {
        "video": prediction.video,
        "label": prediction.label,
        "confidence": float(prediction.confidence),
        "scores": {label: float(score) for label, score in prediction.scores.items()},
        **_explanation(prediction, boxes),
    }


def event_record(event: Event, *, boxes: bool = False) -> dict[str, Any]:
    """Make the object that ``detect --json`` prints. `boxes` is as in `prediction_record`."""
    update = {"state": event.state, "id": event.id, "at": seconds(event.at or 0)}
    return {
        **({} if event.id is None else update),
        "video": event.video,
        "label": event.label,
        "start": seconds(event.start),
        "end": seconds(event.end),
        **(wall_times(event) if event.started_at else {}),
        "confidence": float(event.confidence),
        "track": int(event.track),
        **({} if event.zone is None else {"zone": event.zone}),
        "box": [pixels(corner) for corner in event.box],
        **_explanation(event, boxes),
    }


def wall_times(event: Event) -> dict[str, str]:
    """Give a live event's dates in ISO 8601. They are empty for a recording's."""
    dates = {"started_at": event.started_at, "ended_at": event.ended_at}
    return {key: d.isoformat(timespec="milliseconds") if d else "" for key, d in dates.items()}


def seconds(time: float) -> float:
    """Round a time to the microsecond, which drops the noise of sums such as 0.1 + 0.2."""
    return round(float(time), 6)


def pixels(coordinate: float) -> float:
    """Round a coordinate to a hundredth of a pixel."""
    return round(float(coordinate), 2)


def _explanation(result: Prediction | Event, boxes: bool) -> dict[str, Any]:
    record: dict[str, Any] = {
        "evidence": [
            {
                "video": clip.video,
                "start": seconds(clip.start),
                "end": seconds(clip.end),
                "share": round(float(clip.share), 4),
            }
            for clip in result.evidence
        ]
    }
    if boxes or result.boxes:
        record["boxes"] = [
            {"frame": int(at.frame), "time": seconds(at.time), "box": list(map(pixels, at.box))}
            for at in result.boxes
        ]
    return record
