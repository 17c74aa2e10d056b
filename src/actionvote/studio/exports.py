"""The events as the user has corrected them, as a file to download."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from actionvote.datasets.example import STILL
from actionvote.datasets.table import NEARLY_CERTAIN
from actionvote.export.events import (
    PROBING_FORMATS,
    SUFFIXES,
    choose_format,
    encode_text,
    write_events,
)
from actionvote.export.formats import as_csv
from actionvote.results.types import Event, FrameBox
from actionvote.studio.marks import Mark
from actionvote.studio.workspace import Workspace
from actionvote.video.source import Video


def export_events(
    workspace: Workspace, keys: Sequence[str] | None, *, format: str, unreviewed: bool
) -> tuple[str, bytes]:
    """Give a file's name and content: a ZIP, for several videos in a format that describes one.

    Parameters
    ----------
    keys
        The videos, or None for all that have been searched.
    unreviewed
        Whether to include the events on which there is no verdict yet.
    """
    format = choose_format(None, format)
    name = "events" + next((suffix for suffix in SUFFIXES if SUFFIXES[suffix] == format), ".csv")
    folder, searched = workspace.folder, list(workspace.settled(keys))
    # CSV is a label table whose paths hold once it is saved in the folder.
    names = {
        key: str(folder.videos[key]) if format == "csv" else folder.name(key) for key in searched
    }
    events = (
        replace(event, video=names[key])
        for key in searched
        for event in sorted(
            _corrected(workspace, key, unreviewed=unreviewed, boxes=format == "mot"),
            key=lambda event: (event.start, event.track),
        )
    )
    if format == "csv":
        rows = as_csv(map(_as_row, events), folder.root)
        return name, encode_text("".join(rows))
    with TemporaryDirectory() as scratch:
        videos = [
            replace(folder.open(key), name=name) if format in PROBING_FORMATS else name
            for key, name in names.items()
        ]
        files = write_events(Path(scratch, name), events, format=format, videos=videos)
        if len(files) == 1:
            return name, files[0].read_bytes()
        bundle = io.BytesIO()
        with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                archive.write(file, file.name)
        return "events.zip", bundle.getvalue()


def _as_row(event: Event) -> Event:
    """Let a verdict keep its confidence of 1 in a table, unless it would then pass for a rest."""
    most = NEARLY_CERTAIN if event.label == STILL else 1
    return replace(event, confidence=min(event.confidence, most), evidence=())


def _corrected(workspace: Workspace, key: str, *, unreviewed: bool, boxes: bool) -> Iterator[Event]:
    """A verdict stands for itself, whether or not the latest model finds its event again."""
    settled = workspace.settled([key])[key]
    events = workspace.findings.with_boxes(key) if boxes else [event for event, _ in settled]
    judged: dict[Mark, Event] = {}
    for event, (_, mark) in zip(events, settled, strict=True):
        if mark is None:
            if unreviewed:
                yield event
        elif mark.reviewed:
            judged.setdefault(mark, event)
        elif not mark.is_background:
            yield replace(event, label=mark.label, confidence=1.0)

    spare_tracks = count(max((event.track for event in events), default=-1) + 1)
    for mark in workspace.labels.now().by_video.get(key, []):
        if mark.reviewed and not mark.is_background:
            video, found = workspace.folder.open(key), judged.get(mark)
            start, end = mark.span[0], min(mark.span[1], video.duration)
            track = found.track if found else next(spare_tracks)
            area = mark.box or (0, 0, video.width, video.height)
            event = Event(key, mark.label, start, end, 1.0, track, area)
            if found:
                event = replace(event, evidence=found.evidence if found.label == mark.label else ())
            yield _with_boxes(event, found.boxes if found else (), video) if boxes else event


def _with_boxes(event: Event, detected: Sequence[FrameBox], video: Video) -> Event:
    """Give each frame its detected box, or the event's whole area where the user went beyond."""
    x1, y1, x2, y2 = event.box
    centre, known = ((x1 + x2) / 2, (y1 + y2) / 2), {at.frame: at for at in detected}
    frames = range(*np.searchsorted(video.times, (event.start, event.end)))
    boxes = (known.get(n) or FrameBox(n, float(video.times[n]), event.box, centre) for n in frames)
    return replace(event, boxes=tuple(boxes))
