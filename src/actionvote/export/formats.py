"""Events as text, in each format. A function yields its text as early as the format allows."""

import csv
import html
import io
import json
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from actionvote.datasets.cells import format_number, protect
from actionvote.datasets.columns import CORNERS
from actionvote.datasets.paths import exists, path_cell
from actionvote.datasets.table import NEARLY_CERTAIN
from actionvote.errors import UsageError
from actionvote.export.records import event_record, pixels, seconds
from actionvote.results.types import Event


def csv_line(cells: Iterable[object]) -> str:
    """Write one row of a CSV table."""
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def video_cell(video: str, folder: Path | None) -> str:
    """Name a video from a table in `folder`, or from anywhere if the table's place is unknown."""
    if not exists(Path(video)):
        return protect(video)  # A stream's address, or an array.
    return path_cell(video, folder) if folder else protect(str(Path(video).absolute()))


def as_csv(events: Iterable[Event], folder: Path | None) -> Iterator[str]:
    """A label table, with each event's confidence and track besides."""
    yield csv_line(("video", "label", "start", "end", *CORNERS, "confidence", "track"))
    for event in events:
        numbers = seconds(event.start), seconds(event.end), *map(pixels, event.box)
        names = video_cell(event.video, folder), protect(event.label)
        # Only what was found by votes has evidence.
        confidence = min(event.confidence, NEARLY_CERTAIN) if event.evidence else event.confidence
        yield csv_line((*names, *map(format_number, numbers), f"{confidence:.4f}", event.track))


def as_json_lines(events: Iterable[Event]) -> Iterator[str]:
    """What ``detect --json`` prints."""
    for event in events:
        yield json.dumps(event_record(event)) + "\n"


def as_activitynet(
    events: Iterable[Event], videos: Sequence[str], unread: Container[str]
) -> Iterator[str]:
    """Predictions with the three keys that the official scorer demands."""
    found: dict[str, list[object]] = {video: [] for video in videos}
    for event in events:
        segment = [seconds(event.start), seconds(event.end)]
        detection = {"label": event.label, "score": float(event.confidence), "segment": segment}
        found.setdefault(event.video, []).append(detection)
    # An id is a file's name without its suffix, unless that would merge two videos.
    stems = Counter(Path(video).stem for video in found)
    results = {
        stem if stems[stem := Path(video).stem] == 1 else video: detections
        for video, detections in found.items()
        if detections or video not in unread
    }
    yield json.dumps({"version": "VERSION 1.3", "external_data": {}, "results": results}) + "\n"


def as_webvtt(events: Iterable[Event]) -> Iterator[str]:
    """One video's subtitles. Cues must be in order of their start, so they come at the end."""
    yield "WEBVTT\n"
    for start, end, label in sorted((e.start, e.end, e.label) for e in events):
        text = html.escape(_one_line(label), quote=False)
        yield f"\n{_timestamp(start)} --> {_timestamp(end)}\n{text}\n"


def as_mot(events: Iterable[Event]) -> Iterator[str]:
    """One video's boxes. MOT counts frames, tracks and pixels from 1."""
    for event in events:
        if not event.boxes:
            raise UsageError("the MOT format needs events with boxes; detect with boxes=True")
        for place in event.boxes:
            x1, y1, x2, y2 = place.box
            box = ",".join(f"{value:.2f}" for value in (x1 + 1, y1 + 1, x2 - x1, y2 - y1))
            yield f"{place.frame + 1},{event.track + 1},{box},{event.confidence:.4f},-1,-1,-1\n"


def as_boris(events: Iterable[Event]) -> Iterator[str]:
    """One video's rows to paste into BORIS: time, subject, code, modifier, comment and frame.

    BORIS pairs the rows of a subject and code in order of time, so each track is a subject, and
    a bout's end goes before another's start. It refuses a final newline.
    """
    rows = []
    for event in events:
        fields = f"track {event.track}\t{protect(_one_line(event.label))}\t"
        rows.append((round(event.start, 3), True, f"{fields}\tconfidence {event.confidence:.2f}"))
        rows.append((round(event.end, 3), False, f"{fields}\t"))
    yield "\n".join(f"{time:.3f}\t{fields}\tNA" for time, _, fields in sorted(rows))


def _one_line(label: str) -> str:
    return " ".join(label.split())


def _timestamp(time: float) -> str:
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
