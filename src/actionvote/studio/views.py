"""What the browser is told, as JSON values."""

import heapq
from collections import Counter
from typing import Any

from actionvote.datasets.example import is_background
from actionvote.export.overlay import PALETTE
from actionvote.results.rules import EventRules
from actionvote.results.types import Event
from actionvote.studio import review
from actionvote.studio.marks import Mark
from actionvote.studio.workspace import Workspace

Json = dict[str, Any]

QUEUE_LENGTH = 100
_MOST_NOTES = 20


def pulse(workspace: Workspace) -> Json:
    """The little that is asked for every second. A new `revision` calls for the rest."""
    job, lesson = workspace.jobs.last, workspace.teacher.lesson
    parts = workspace.labels.now().revision, workspace.findings.revision, lesson and lesson.stamp
    return {
        "revision": ".".join(map(str, parts)),
        "job": job and vars(job) | {"busy": job.busy, "notes": _some(workspace, job.notes)},
    }


def summary(workspace: Workspace) -> Json:
    """The folder as a whole."""
    labels, folder, lesson = workspace.labels, workspace.folder, workspace.teacher.lesson
    now, settled = labels.now(), workspace.settled()
    marks = [entry.mark for entry in labels.teachable()]
    counts = Counter(mark.label for mark in marks)
    names = dict.fromkeys([*labels.actions, *(lesson.actions if lesson else ())])
    waiting = [
        (event.confidence, key, number)
        for key, events in settled.items()
        for number, (event, mark) in enumerate(events)
        if mark is None
    ]
    open_in = Counter(key for _, key, _ in waiting)
    found = workspace.findings.by_video
    return {
        "folder": folder.root.name,
        "table": {
            "name": labels.table.path.relative_to(folder.root).as_posix(),
            "problems": _some(workspace, now.contents.problems),
            "absent": now.contents.outside + len(now.contents.entries) - len(marks),
        },
        "palette": ["#{:02x}{:02x}{:02x}".format(*color) for color in PALETTE],
        "rules": vars(EventRules()),
        "actions": [
            {"name": name, "marks": counts[name]} for name in names if not is_background(name)
        ],
        "background": sum(mark.is_background for mark in marks),
        "model": lesson and {"actions": lesson.actions, "changes": lesson.changes(marks)},
        "undo": labels.done[-1].title if labels.done else None,
        "redo": labels.undone[-1].title if labels.undone else None,
        "videos": [
            {
                "key": key,
                "name": folder.name(key),
                "marks": len(now.by_video.get(key, ())),
                "events": len(settled[key]) if key in settled else None,
                "open": open_in[key],
                "outdated": key in settled and not (lesson and lesson.gave(found[key])),
            }
            for key in folder.videos
        ],
        "queue": [
            _event(number, *settled[key][number])
            for _, key, number in heapq.nsmallest(QUEUE_LENGTH, waiting)
        ],
    }


def annotations(workspace: Workspace, key: str) -> Json:
    """One video's marks and events, without their boxes and points."""
    events = workspace.settled([key]).get(key, [])
    return {
        "marks": [vars(mark) for mark in workspace.labels.now().by_video.get(key, [])],
        "events": [_event(number, *pair) for number, pair in enumerate(events)],
    }


def evidence(workspace: Workspace, key: str, number: int) -> list[Json]:
    """The taught clips behind an event."""
    events = workspace.settled([key]).get(key, [])[number : number + 1]
    return [
        {"video": clip.video, "start": clip.start, "end": clip.end, "share": clip.share}
        for event, _ in events
        for clip in event.evidence
        if clip.video in workspace.folder.videos
    ]


def overlay(workspace: Workspace, key: str, start: float, end: float) -> dict[int, Json]:
    """The boxes by frame and the voting points in a few seconds, by the number of their event."""
    return {
        number: {
            "boxes": dict(zip(boxes["frame"].tolist(), boxes["box"].tolist(), strict=True)),
            "voters": voters.tolist(),
        }
        for number, (boxes, voters) in workspace.findings.details(key, start, end).items()
    }


def in_brief(workspace: Workspace, message: object) -> str:
    """Name the files in a message from the folder on."""
    return str(message).replace(str(workspace.folder.root / "x")[:-1], "")


def _event(number: int, event: Event, mark: Mark | None) -> Json:
    start, end = review.span_of(event)
    return {
        "video": event.video,
        "number": number,
        "label": event.label,
        "start": start,
        "end": end,
        "box": event.box,
        "confidence": round(event.confidence, 4),
        "status": review.status(event, mark),
        "verdict": mark and vars(mark),
    }


def _some(workspace: Workspace, lines: list[str]) -> list[str]:
    rest = [f"and {len(lines) - _MOST_NOTES:,} more"] if len(lines) > _MOST_NOTES else []
    return [in_brief(workspace, line) for line in lines[:_MOST_NOTES]] + rest
