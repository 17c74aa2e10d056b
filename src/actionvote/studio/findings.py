"""The detected events, kept in one file for each video.

Only their outlines stay in memory. Boxes and voting points are mapped when they are shown.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from actionvote.errors import InputError
from actionvote.locate.results import VOTER, Event, Evidence, FrameBox
from actionvote.runtime.archive import Archive, write_archive
from actionvote.runtime.arrays import Floats, Records
from actionvote.studio.folder import Folder, signature

_BOX = np.dtype([("frame", "<i8"), ("time", "<f8"), ("box", "<f4", 4), ("centre", "<f4", 2)])
_KIND = "file of events"


@dataclass(frozen=True, eq=False)
class Findings:
    """The events of one video, in order of start. Videos are named by their keys."""

    events: list[Event]
    model: str
    """The stamp of the model that found them."""
    rows: list[tuple[int, int]]
    """Where each event's boxes and voters begin in the file, and where the last one's end."""

    @cached_property
    def spans(self) -> Floats:
        return np.reshape([(event.start, event.end) for event in self.events], (-1, 2))

    @cached_property
    def boxes(self) -> Floats:
        return np.reshape([event.box for event in self.events], (-1, 4))


class FindingsStore:
    """The findings of all videos that have been searched."""

    def __init__(self, folder: Folder) -> None:
        self.by_video: dict[str, Findings] = {}
        """Replaced, never changed, so that it can be read while a search adds to it."""
        self.revision = 0
        self._folder = folder
        self._lock = threading.Lock()
        for file in folder.own_file("events").glob("*.npz"):
            # Events can be found again: those of a damaged file or a changed video are dropped.
            with suppress(InputError):
                self._load(file.stem)

    def put(self, key: str, events: Sequence[Event], model: str) -> None:
        """Save a video's events, with their boxes and voters, in the place of earlier ones."""
        counts = [(0, 0), *((len(event.boxes), len(event.voters)) for event in events)]
        boxes = [(at.frame, at.time, at.box, at.centre) for event in events for at in event.boxes]
        voters = [np.sort(event.voters, order="time") for event in events]
        manifest = {
            "model": model,
            "video": signature(self._folder.videos[key]),
            "events": [_outline(event) for event in events],
            "rows": np.cumsum(counts, axis=0).tolist(),
        }
        arrays = {
            "boxes": np.array(boxes, _BOX),
            "voters": np.concatenate([np.zeros(0, VOTER), *voters]),
        }
        with self._lock:
            write_archive(self._file(key), manifest, arrays, durable=False)
            self._load(key)
            self.revision += 1

    def details(self, key: str, start: float, end: float) -> dict[int, tuple[Records, Records]]:
        """Give the boxes and voters in ``[start, end)`` seconds, by the number of their event."""
        with self._lock:
            if (found := self.by_video.get(key)) is None:
                return {}
            archive = Archive(self._file(key), kind=_KIND)
            boxes, voters = (archive.array(name, verify=False) for name in ("boxes", "voters"))
            details = {}
            for number in np.flatnonzero((found.spans[:, 0] < end) & (found.spans[:, 1] > start)):
                box_rows, voter_rows = map(slice, *found.rows[number : number + 2])
                parts = boxes[box_rows], voters[voter_rows]
                details[int(number)] = _within(parts[0], start, end), _within(parts[1], start, end)
            return details

    def with_boxes(self, key: str) -> list[Event]:
        """Give a video's events, each with its box in every frame."""
        events = self.by_video[key].events
        return [
            replace(events[number], boxes=tuple(map(_frame_box, boxes)))
            for number, (boxes, _) in self.details(key, 0, np.inf).items()
        ]

    def _file(self, key: str) -> Path:
        return self._folder.own_file("events", f"{key}.npz")

    def _load(self, key: str) -> None:
        archive = Archive(self._file(key), kind=_KIND)
        with archive.refusing_damage():
            manifest = archive.manifest
            if tuple(manifest["video"]) != signature(self._folder.videos[key]):
                return
            events = [
                Event(key, label, start, end, confidence, track, tuple(box), _evidence(clips))
                for label, start, end, confidence, track, box, clips in manifest["events"]
            ]
            found = Findings(events, manifest["model"], manifest["rows"])
        self.by_video = self.by_video | {key: found}


def _outline(event: Event) -> list[object]:
    numbers = float(event.start), float(event.end), float(event.confidence), int(event.track)
    clips = [(clip.video, clip.start, clip.end, clip.share) for clip in event.evidence]
    return [event.label, *numbers, [round(float(corner), 1) for corner in event.box], clips]


def _evidence(clips: list[tuple[str, float, float, float]]) -> tuple[Evidence, ...]:
    return tuple(Evidence(*clip) for clip in clips)


def _within(records: Records, start: float, end: float) -> Records:
    return records[slice(*np.searchsorted(records["time"], (start, end)))].copy()


def _frame_box(record: np.void) -> FrameBox:
    box, centre = (tuple(record[name].tolist()) for name in ("box", "centre"))
    return FrameBox(int(record["frame"]), float(record["time"]), box, centre)
