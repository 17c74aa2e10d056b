"""Events as text, in each format. A function yields its text as early as the format allows."""

import csv
import html
import io
import json
import re
from bisect import bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from actionvote.datasets.cells import format_number, protect
from actionvote.datasets.paths import exists, path_cell
from actionvote.errors import UsageError
from actionvote.export.records import event_record, seconds, wall_times
from actionvote.export.rows import event_columns, event_row
from actionvote.results.types import Event, Finished
from actionvote.results.wording import in_zone

_YOUTUBE_FILE = re.compile(r"v_([\w-]{11})", re.ASCII)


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


def as_csv(
    events: Iterable[Event], folder: Path | None, *, zoned: bool = False, live: bool = False
) -> Iterator[str]:
    """A label table, with each event's confidence and track besides."""
    yield csv_line(event_columns(zoned=zoned, live=live))
    for event in events:
        row = event_row(event, zoned=zoned, live=live)
        cells = {
            column: protect(value) if isinstance(value, str) else format_number(value)
            for column, value in row.items()
        }
        cells["video"] = video_cell(row["video"], folder)
        cells |= wall_times(event) if live else {}
        cells["confidence"] = f"{row['confidence']:.4f}"
        yield csv_line(cells.values())


def as_json_lines(events: Iterable[Event]) -> Iterator[str]:
    """What ``detect --json`` prints."""
    for event in events:
        yield json.dumps(event_record(event)) + "\n"


def as_activitynet(
    events: Iterable[Event | Finished], videos: Sequence[str], unread: Container[str]
) -> Iterator[str]:
    """Predictions with the three keys that the official scorer demands."""
    found: dict[str, list[object]] = {video: [] for video in videos}
    for event in events:
        own = found.setdefault(event.video, [])
        if isinstance(event, Finished):
            continue
        segment = [seconds(event.start), seconds(event.end)]
        detection = {"label": event.label, "score": float(event.confidence), "segment": segment}
        zone = {} if event.zone is None else {"zone": event.zone}
        own.append(detection | zone)
    uses = Counter(map(_activitynet_id, found))
    results = {
        name if uses[name := _activitynet_id(video)] == 1 else video: detections
        for video, detections in found.items()
        if detections or video not in unread
    }
    yield json.dumps({"version": "VERSION 1.3", "external_data": {}, "results": results}) + "\n"


def as_webvtt(events: Iterable[Event]) -> Iterator[str]:
    """One video's subtitles. Cues must be in order of their start, so they come at the end."""
    yield "WEBVTT\n"
    for start, end, label in sorted((e.start, e.end, in_zone(e.label, e.zone)) for e in events):
        text = html.escape(" ".join(label.split()), quote=False)
        yield f"\n{_timestamp(start)} --> {_timestamp(end)}\n{text}\n"


def as_mot(events: Iterable[Event]) -> Iterator[str]:
    """One video's boxes, an event's at a time. MOT counts frames, tracks and pixels from 1.

    Its scorer refuses an id that is twice in a frame, so of overlapping actions the first counts.
    Each zone has tracks of its own, so with zones the ids count the actors as they come.
    """
    written: dict[int, list[tuple[float, float]]] = defaultdict(list)  # each track's (end, start)
    actors: dict[tuple[str | None, int], int] = {}
    for event in events:
        if not event.boxes:
            raise UsageError("the MOT format needs events with boxes; detect with boxes=True")
        track = event.track
        if event.zone is not None:
            track = actors.setdefault((event.zone, track), len(actors))
        earlier, rows = written[track], []
        rivals = earlier[bisect_right(earlier, event.start, key=lambda span: span[0]) :]
        for place in event.boxes:
            if rivals and any(start <= place.time < end for end, start in rivals):
                continue
            x1, y1, x2, y2 = place.box
            box = ",".join(f"{value:.2f}" for value in (x1 + 1, y1 + 1, x2 - x1, y2 - y1))
            rows.append(f"{place.frame + 1},{track + 1},{box},{event.confidence:.4f}")
        insort(earlier, (event.end, event.start))
        yield "".join(f"{row},-1,-1,-1\n" for row in rows)


def as_boris(events: Iterable[Event]) -> Iterator[str]:
    """One video's rows to paste into BORIS: time, subject, code, modifier, comment and frame.

    BORIS pairs the rows of a subject and code in order of time, so each track is a subject, and
    a bout's end goes before another's start. It refuses a final newline.

    It splits rows at tabs and unescapes nothing, so a code can have no apostrophe to guard it.
    Where a spreadsheet would interpret one, quotes go round all from the subject to the comment:
    that is one cell of text to a spreadsheet, and leaves BORIS the code as it is.
    """
    coded = [(re.sub(r"[\t\r\n]", " ", event.label), event) for event in events]
    is_risky = any(protect(code) != code or code.startswith('"') for code, _ in coded)
    # A comment of a lone quote would open another cell, after a code that ends in a quote.
    quote, ending = ('"', "(end)") if is_risky else ("", "")
    rows = []
    for code, event in coded:
        fields = f"{_boris_subject(event)}\t{code}\t"
        rows.append((round(event.start, 3), True, f"{fields}\tconfidence {event.confidence:.2f}"))
        rows.append((round(event.end, 3), False, f"{fields}\t{ending}"))
    yield "\n".join(f"{time:.3f}\t{quote}{fields}{quote}\tNA" for time, _, fields in sorted(rows))


def _boris_subject(event: Event) -> str:
    """The zone comes last, where no spreadsheet runs it, and has no quote to end the cell."""
    zone = re.sub(r"[\t\r\n]", " ", event.zone or "").replace('"', "'")
    return f"track {event.track} in {zone}" if zone else f"track {event.track}"


def _activitynet_id(video: str) -> str:
    """The data set's files are ``v_ID``, and its ground truth has the bare YouTube id."""
    stem = Path(video).stem
    return match[1] if (match := _YOUTUBE_FILE.fullmatch(stem)) else stem


def _timestamp(time: float) -> str:
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
