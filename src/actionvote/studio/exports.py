"""The videos' timelines as a file to download."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np

from actionvote.actors.rectangles import covered
from actionvote.datasets.example import STILL
from actionvote.datasets.table import NEARLY_CERTAIN
from actionvote.errors import UsageError
from actionvote.export.clips import ClipFolder
from actionvote.export.events import (
    FRAMES,
    SUFFIXES,
    choose_format,
    encode_text,
    event_files,
    event_text,
    write_text,
)
from actionvote.export.found import has_zones
from actionvote.export.summary import Summary
from actionvote.results.types import Event, Finished, FrameBox
from actionvote.runtime.files import replacing
from actionvote.runtime.progress import passing_to
from actionvote.studio.jobs import Job
from actionvote.studio.workspace import Workspace
from actionvote.video.frames import Box
from actionvote.video.source import Video

SUMMARY = "summary"


@dataclass(frozen=True)
class Scored:
    """A video under its name in the folder, and its actions as the screen shows them."""

    key: str
    video: Video
    events: list[Event]
    zones: dict[str, Box]


class Export:
    """All that is marked or found in some videos, by default in all. `notes` say what is not.

    Parameters
    ----------
    unreviewed
        Whether to include the events on which there is no verdict yet.
    """

    def __init__(
        self, workspace: Workspace, keys: Sequence[str] | None = None, *, unreviewed: bool = True
    ) -> None:
        self.notes: list[str] = []
        self._workspace, self._folder, self._unreviewed = workspace, workspace.folder, unreviewed
        listed = self._folder.videos
        workspace.scan()
        if problems := workspace.labels.now().contents.problems:
            raise UsageError(f"Your marks cannot be exported: {problems[0]}")
        self._findings = workspace.findings.by_video
        self._truths = {
            key: truth
            for key, truth in workspace.truths(keys).items()
            if truth.marks or key in self._findings
        }
        if keys is None:
            entries = workspace.labels.now().contents.entries
            known = listed | {entry.mark.video: entry.example.file for entry in entries}
            gone = (path for key, path in known.items() if key not in self._folder.videos)
            self.notes += [f"{path}: is no longer in the folder" for path in gone]

    def write(self, format: str, scratch: Path) -> Path:
        """Make the file in an empty folder: a ZIP, for several videos in a format for one."""
        format = format if format == SUMMARY else choose_format(None, format)
        scored = self._scored(boxes=format == "mot")
        if format == SUMMARY:
            return write_text(scratch / "summary.csv", self._text(scored, format))[0]
        suffix = next((suffix for suffix in SUFFIXES if SUFFIXES[suffix] == format), ".csv")
        file = scratch / (("frames" if format == FRAMES else "events") + suffix)
        if len(event_files(file, [each.key for each in scored], format=format)) == 1:
            return write_text(file, self._text(scored, format))[0]
        bundle, ending = (
            file.with_suffix(".zip"),
            f"_labels{suffix}" if format == FRAMES else suffix,
        )
        with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
            for each, stem in zip(scored, _stems(scored), strict=True):
                archive.writestr(stem + ending, encode_text("".join(self._text([each], format))))
        return bundle

    def cut_clips(self, bundle: Path, job: Job) -> str:
        """Make a ZIP with a folder of clips for each action."""
        job.begin("Cutting clips")
        scored = self._scored(boxes=False)
        total, jobs, done = sum(len(each.events) for each in scored), self._workspace.threads, 0
        with (
            TemporaryDirectory() as clips,
            replacing(bundle, durable=False) as scratch,
            zipfile.ZipFile(scratch, "w") as archive,
        ):
            for each in scored:
                folder = ClipFolder(clips, zones=each.zones or None, jobs=jobs)
                for event in each.events:
                    job.progress(done := done + 1, total + 1)
                    with passing_to(job.note):
                        folder.cut(replace(event, video=str(self._folder.path(each.key))))
            files = sorted(Path(clips).glob("*/*"))
            if not files:
                raise UsageError("There is nothing to cut.")
            for file in files:
                archive.write(file, file.relative_to(clips))
        for note in self.notes:
            job.note(note)
        return f"Cut {len(files):,} clip{'' if len(files) == 1 else 's'}."

    def _scored(self, *, boxes: bool) -> list[Scored]:
        scored = []
        for key in self._truths:
            # A mark lies in one of the zones that the events beside it were found in.
            found = self._findings.get(key)
            zones = (
                found.recipe.options["zones"] if found else self._workspace.options.zones_of(key)
            )
            with passing_to(lambda error: self.notes.append(str(error))):
                video = replace(self._folder.open(key), name=self._folder.name(key))
                events = list(self._events(key, video, zones, boxes=boxes))
                scored.append(Scored(key, video, events, zones))
        if not scored:
            raise UsageError("\n".join(["There is nothing to export.", *self.notes]))
        return scored

    def _events(
        self, key: str, video: Video, zones: dict[str, Box], *, boxes: bool
    ) -> Iterator[Event]:
        truth, found, names = self._truths[key], self._findings.get(key), self._folder.videos
        detailed = found.boxes() if boxes and found else {}
        for mark in truth.marks:
            if not mark.is_within(video.duration):
                self.notes.append(f"{video.name}: a mark of {mark.label} holds none of its time")
        for event, number in truth.events(video, unreviewed=self._unreviewed):
            clips = (clip for clip in event.evidence if clip.video in names)
            evidence = tuple(replace(clip, video=self._folder.name(clip.video)) for clip in clips)
            holding = (name for name, box in zones.items() if covered(event.box, box) > 0.5)
            zone = event.zone or next(holding, None)
            event = replace(event, video=video.name, evidence=evidence, zone=zone)
            if boxes:
                event = _with_boxes(event, () if number is None else detailed[number], video)
            yield event

    def _text(self, scored: Sequence[Scored], format: str) -> Iterator[str]:
        root, found = self._folder.root, list[Event | Finished]()
        actions = tuple(self._workspace.labels.roster.listed)
        for each in scored:
            # A table's paths hold once it is saved in the folder, where it is a label table too.
            name = str(root / each.video.name) if format in ("csv", SUMMARY) else each.video.name
            zones = tuple(each.zones)
            events = map(_as_row, each.events) if format == "csv" else each.events
            found += (replace(event, video=name) for event in events)
            found.append(Finished(name, each.video.duration, actions=actions, zones=zones))
        if format == SUMMARY:
            return Summary(found).lines(root)
        videos = [each.video for each in scored]
        return event_text(found, format, folder=root, videos=videos, zoned=has_zones(found))


def _stems(scored: Sequence[Scored]) -> list[str]:
    """Name each video by its folders, and by its suffix only where that tells two apart."""
    names = [encode_text(each.video.name).decode() for each in scored]
    stems = [name.removesuffix(PurePosixPath(name).suffix) for name in names]
    return [
        name if stems.count(stem) > 1 else stem for name, stem in zip(names, stems, strict=True)
    ]


def _as_row(event: Event) -> Event:
    """Let a mark keep its confidence of 1 in a table, unless it would then pass for a rest."""
    most = NEARLY_CERTAIN if event.label == STILL or event.confidence < 1 else 1
    return replace(event, confidence=min(event.confidence, most), evidence=())


def _with_boxes(event: Event, detected: Sequence[FrameBox], video: Video) -> Event:
    """Give each frame its detected box, or the event's whole area where the user went beyond."""
    x1, y1, x2, y2 = event.box
    centre, known = ((x1 + x2) / 2, (y1 + y2) / 2), {at.frame: at for at in detected}
    first, stop = np.searchsorted(video.times, (event.start, event.end))
    # An event between two frames lies in the one that is on screen.
    frames = range(first, stop) or [max(first - 1, 0)]
    boxes = (known.get(n) or FrameBox(n, float(video.times[n]), event.box, centre) for n in frames)
    return replace(event, boxes=tuple(boxes))
