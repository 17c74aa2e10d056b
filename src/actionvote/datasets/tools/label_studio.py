"""Label Studio's exports: JSON, and JSON-MIN, CSV and TSV, which flatten each annotation."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from actionvote.datasets.cells import parse_number, parse_seconds
from actionvote.datasets.clocks import from_player
from actionvote.datasets.columns import Row, Table, TableLayout, column_name
from actionvote.datasets.example import Example
from actionvote.datasets.notes import Notes
from actionvote.datasets.paths import VideoFinder
from actionvote.datasets.table import LABELS
from actionvote.datasets.timing import ENDS, STARTS
from actionvote.datasets.tools.documents import expecting, finite
from actionvote.errors import InputError
from actionvote.video.names import has_video_suffix
from actionvote.video.source import Video

LAYOUT = TableLayout({"id": ("annotation id",), "lead": ("lead time",)}, required=("id", "lead"))

_KIND = "a Label Studio export"
_RATES = ("fps", "framerate", "frame rate")
_CHOICES = (*LABELS.columns["label"], "choice", "choices")
_BOOKKEEPING = (
    *("", "id", "annotation id", "annotator", "created at", "updated at", "lead time"),
    *("agreement", "history", *_RATES, *STARTS, *ENDS, *LABELS.columns["group"]),
)
_REGIONS = re.compile(r'\[\s*\{.*"(timelinelabels|labels)"\s*:|\{\s*"choices"\s*:', re.DOTALL)
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


@dataclass(frozen=True)
class _Annotation:
    """One person's work on one task."""

    origin: str
    task: object
    data: dict[str, Any]
    results: dict[str, list[Any]]
    """The values that each control of the labelling interface gave."""

    @property
    def regions(self) -> list[dict[str, Any]]:
        """The values that hold frames, a moving box, or seconds of the sound."""
        values = (value for own in self.results.values() for value in own)
        return [
            v for v in values if "ranges" in v or "sequence" in v or {"start", "labels"} <= {*v}
        ]

    @property
    def rate(self) -> float | None:
        """The project's frames a second, at which Label Studio counts whatever the video's."""
        for region in self.regions:
            if region.get("framesCount") and region.get("duration"):
                return finite(region["framesCount"]) / finite(region["duration"])
        return parse_number(self.datum(_RATES))

    def datum(self, names: Sequence[str]) -> str:
        """Give what the task's own data says under one of `names`, or an empty string."""
        values = (value for name, value in self.data.items() if column_name(name) in names)
        return next((str(value).strip() for value in values if value is not None), "")


def is_export(document: Any) -> bool:
    """Tell Label Studio's JSON or JSON-MIN from other JSON."""
    match document[0] if isinstance(document, list) and document else document:
        case {"data": dict(), "annotations": list()} | {"annotation_id": _, "id": _}:
            return True
    return False


def has_regions(table: Table) -> bool:
    """Tell an export that has lost its other columns by the JSON in its labels."""
    return "label" in table.places and any(map(_REGIONS.match, table.column(table.places["label"])))


def read_json_export(path: Path, document: Any, notes: Notes) -> list[Example]:
    """Read JSON or JSON-MIN."""
    with expecting(path, _KIND):
        annotations: list[_Annotation] = []
        for number, task in enumerate(document if isinstance(document, list) else [document], 1):
            origin = f"{path}, task {task.get('id', number)}"
            flat = not isinstance(task.get("data"), dict)
            annotations += [_from_flat(origin, task)] if flat else _from_task(origin, task)
        return _examples(path, annotations, notes)


def parse_table_export(table: Table, notes: Notes) -> list[Example]:
    """Read CSV or TSV."""
    with expecting(table.path, _KIND):
        return _examples(table.path, list(table.parse(_from_row, notes.problems)), notes)


def _from_task(origin: str, task: Any) -> Iterator[_Annotation]:
    kept = [each for each in task["annotations"] if not each.get("was_cancelled")]
    for annotation in [each for each in kept if each.get("ground_truth")] or kept:
        results: dict[str, list[Any]] = {}
        for result in annotation["result"]:
            if "value" in result:  # A relation between two regions has none.
                results.setdefault(result.get("from_name", ""), []).append(result["value"])
        yield _Annotation(origin, origin, task["data"], results)


def _from_row(row: Row) -> _Annotation:
    fields: dict[str, Any] = {}
    for place, heading in enumerate(row.table.headings):
        fields[heading] = cell = row.checked(place, heading)
        if cell.startswith(("[", "{")):
            try:
                fields[heading] = json.loads(cell)
            except (ValueError, RecursionError) as error:
                raise row.error(f"{heading} is not valid JSON: {error}") from error
    return _from_flat(row.origin, fields)


def _from_flat(origin: str, fields: dict[str, Any]) -> _Annotation:
    """Undo the flattening, in which a lone choice is bare text like any of the task's data."""
    results = {}
    for name, value in fields.items():
        if column_name(name) in _BOOKKEEPING or not value or _video_path(value):
            continue
        values = value if isinstance(value, list) else [value]
        results[name] = [each if isinstance(each, dict) else {"choices": [each]} for each in values]
    task = next((value for name, value in fields.items() if column_name(name) == "id"), None)
    return _Annotation(origin, task or origin, fields, results)


def _examples(path: Path, annotations: Sequence[_Annotation], notes: Notes) -> list[Example]:
    done = [each for each in annotations if each.results]
    latest = list({each.task: each for each in done}.values())
    if len(latest) < len(done):
        notes.doubts.append(f"{path}: took only the last annotation of tasks that have several")
    videos = VideoFinder(path.parent)
    # Beside regions, choices say other things of a video than which action it shows.
    control = None if any(each.regions for each in latest) else _choice_control(path, latest)
    examples: list[Example] = []
    for annotation in latest:
        try:
            clip = _clip(annotation, videos)
            if control is None:
                examples += _regions(annotation, clip, videos)
            else:
                for value in annotation.results.get(control, ()):
                    examples += _labelled(clip, value["choices"])
        except InputError as error:
            named = error.source == annotation.origin
            notes.problems.append(str(error) if named else f"{annotation.origin}: {error}")
    if any(not each.rate and not all("start" in r for r in each.regions) for each in latest):
        notes.doubts.append(
            f"{path}: took Label Studio's frames for the videos' own; if the project's "
            "frameRate (24 unless set) was another, add it to each task as fps"
        )
    return examples


def _choice_control(path: Path, annotations: Iterable[_Annotation]) -> str | None:
    controls = {
        name
        for each in annotations
        for name, values in each.results.items()
        if all("choices" in value for value in values)
    }
    names = sorted({name for name in controls if column_name(name) in _CHOICES} or controls)
    if len(names) > 1:
        which = " and ".join(map(repr, names))
        raise InputError(path, f"{which} could each be the action; in Label Studio, call it label")
    return names[0] if names else None


def _video_path(value: object) -> str:
    """Give the path in the address of an upload, a local file or a cloud's file, if of a video."""
    if not isinstance(value, str):
        return ""
    paths = [value]
    with suppress(ValueError):
        url = urlsplit(value)
        if len(url.scheme) > 1 or value.startswith("/data/"):
            paths = [*parse_qs(url.query).get("d", []), unquote(url.path)]
    return next((path for path in paths if has_video_suffix(Path(path))), "")


def _clip(annotation: _Annotation, videos: VideoFinder) -> Example:
    """Give what a task shows, as yet unlabelled."""
    origin = annotation.origin
    paths = list(dict.fromkeys(filter(None, map(_video_path, annotation.data.values()))))
    if len(paths) != 1:
        raise InputError(origin, f"expected one video, but it names {len(paths)}")
    # An upload gets eight random characters before its name, and underscores for its blanks.
    name = _UPLOAD_PREFIX.sub("", PurePosixPath(paths[0]).name)
    video = videos.find(paths[0], origin, moved=True, aliases=(name, name.replace("_", " ")))
    start, end = (parse_seconds(annotation.datum(names)) for names in (STARTS, ENDS))
    group = annotation.datum(LABELS.columns["group"]) or None
    return Example(video, "", start, end, group=group, origin=origin)


def _labelled(example: Example, labels: Iterable[object]) -> list[Example]:
    return [replace(example, label=str(label).strip()) for label in labels]


def _regions(annotation: _Annotation, clip: Example, videos: VideoFinder) -> Iterator[Example]:
    rate = annotation.rate
    for value in annotation.regions:
        if "start" in value:
            spans = [replace(clip, start=finite(value["start"]), end=finite(value["end"]))]
        else:
            video = videos.open(clip.file)
            spans = list(_frame_spans(clip, value, video, rate or video.fps))
        for span in filter(None, (from_player(span, videos.peek(clip.file)) for span in spans)):
            yield from _labelled(span, value.get("timelinelabels") or value.get("labels") or [""])


def _frame_spans(clip: Example, value: Any, video: Video, rate: float) -> Iterator[Example]:
    """Yield a timeline's ranges, or a moving box's spells. Frames count from 1, ends included."""

    def span(first: float, last: float) -> Example:
        end = finite(last) / rate
        if end < video.container_duration + 1 / rate:  # Its count of frames is rounded up.
            end = min(end, video.container_duration)
        return replace(clip, start=round(max(finite(first) - 1, 0) / rate, 6), end=round(end, 6))

    yield from (span(each["start"], each["end"]) for each in value.get("ranges", ()))
    spell = []
    keyframes = sorted(value.get("sequence", ()), key=lambda keyframe: keyframe["frame"])
    for keyframe in keyframes:
        spell.append(keyframe)
        # A box stays in view from a keyframe that is enabled, up to the next or the video's end.
        if not keyframe["enabled"] or keyframe is keyframes[-1]:
            last = video.container_duration * rate if keyframe["enabled"] else keyframe["frame"]
            (x1, x2), (y1, y2) = (
                (min(k[side] for k in spell) * size, max(k[side] + k[extent] for k in spell) * size)
                for side, extent, size in (
                    ("x", "width", video.width / 100),
                    ("y", "height", video.height / 100),
                )
            )
            yield replace(span(spell[0]["frame"], last), box=(x1, y1, x2, y2))
            spell = []
