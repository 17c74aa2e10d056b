"""What the browser is told, as JSON values."""

import heapq
from collections import Counter
from dataclasses import asdict, replace
from typing import Any, get_args

import numpy as np

from actionvote.datasets.check import find_problems
from actionvote.errors import InputError
from actionvote.export.overlay import PALETTE
from actionvote.model.review import ActionInfo, neediest
from actionvote.model.settings import Preset
from actionvote.studio.labels import Edit
from actionvote.studio.lesson import Lesson
from actionvote.studio.marks import Mark
from actionvote.studio.truth import Proposal, Truth
from actionvote.studio.workspace import Workspace

Json = dict[str, Any]

QUEUE_LENGTH = 100
_MOST_NOTES = 20


def pulse(workspace: Workspace) -> Json:
    """The little that is asked for every second. A new `revision` calls for the rest."""
    # A job that has ended must not be told with the revision from before its end.
    job = workspace.jobs.last
    told = job and vars(job) | {"busy": job.busy, "notes": some(workspace, job.notes)}
    return {"revision": workspace.revision, "job": told}


def summary(workspace: Workspace) -> Json:
    """The folder as a whole."""
    labels, folder, lesson = workspace.labels, workspace.folder, workspace.teacher.lesson
    now, truths = labels.now(), workspace.truths()
    marks = [mark for truth in truths.values() for mark in truth.marks]
    counts = Counter(mark.label for mark in marks if not mark.filler)
    proposals = [each for truth in truths.values() for each in truth.proposals]
    return {
        "folder": folder.root.name,
        "table": {
            "name": labels.table.path.relative_to(folder.root).as_posix(),
            "problems": some(workspace, now.contents.problems),
            "absent": now.contents.outside + len(now.contents.entries) - len(marks),
            "overwritten": len(now.overwritten),
            "moved": some(workspace, list(map(folder.name, workspace.moves().values()))),
        },
        "palette": ["#{:02x}{:02x}{:02x}".format(*color) for color in PALETTE],
        "presets": get_args(Preset),
        "options": asdict(workspace.options),
        "actions": [
            {"name": name, "place": place, "marks": counts[name]}
            for name, place in labels.roster.listed.items()
        ],
        "background": sum(mark.is_background and not mark.filler for mark in marks),
        "model": lesson and _model(workspace, lesson, marks),
        "undo": labels.done[-1].title if labels.done else None,
        "redo": labels.undone[-1].title if labels.undone else None,
        "videos": [_video(workspace, key, truth) for key, truth in truths.items()],
        # The doubtful events teach most, and of the rest the likeliest are worth a look.
        "queues": {
            kind: list(map(_proposal, _foremost(proposals, kind, sign)))
            for kind, sign in (("found", 1), ("refused", -1), ("similar", -1))
        },
    }


def annotations(workspace: Workspace, key: str) -> Json:
    """One video's timeline, and what is wrong with any of its marks."""
    truth = workspace.truths([key])[key]
    faults = ((number, _fault(workspace, mark)) for number, mark in enumerate(truth.marks))
    return {
        "marks": [vars(mark) for mark in truth.marks],
        "faults": {number: fault for number, fault in faults if fault},
        "events": list(map(_proposal, truth.proposals)),
    }


def step(edit: Edit) -> Json:
    """What an edit did: its own row before and after, and how many rows it changed in all."""
    undoing = edit.own
    before, after = (undoing.after, undoing.before) if undoing else (None, None)
    return {
        "number": edit.number,
        "title": edit.title,
        "before": before and vars(before),
        "after": after and vars(after),
        "rows": len(edit.changes),
    }


def evidence(workspace: Workspace, key: str, number: int) -> list[Json]:
    """The taught clips behind an event."""
    found = workspace.findings.by_video.get(key)
    event = found.events.get(number) if found else None
    return [
        {"video": clip.video, "start": clip.start, "end": clip.end, "share": clip.share}
        for clip in (event.evidence if event else ())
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


def curves(workspace: Workspace, key: str) -> Json | None:
    """Each action's probability in percent, step by step, in whichever zone it is highest."""
    found, zones = workspace.findings.by_video.get(key), workspace.findings.curves(key)
    if not (found and zones):
        return None
    steps = min(len(zone.probabilities) for zone in zones)
    percent = np.rint(100 * np.max([zone.probabilities[:steps] for zone in zones], axis=0))
    names = workspace.labels.roster.names(found.recipe.options["numbers"])
    columns = zip(found.finished.actions, percent.astype(int).T.tolist(), strict=True)
    return {"step": zones[0].step, "actions": [(names[name], values) for name, values in columns]}


def in_brief(workspace: Workspace, message: object) -> str:
    """Name the files in a message from the folder on."""
    return str(message).replace(str(workspace.folder.root / "x")[:-1], "")


def some(workspace: Workspace, lines: list[str]) -> list[str]:
    """Give the first of many messages, in brief."""
    rest = [f"and {len(lines) - _MOST_NOTES:,} more"] if len(lines) > _MOST_NOTES else []
    return [in_brief(workspace, line) for line in lines[:_MOST_NOTES]] + rest


def _model(workspace: Workspace, lesson: Lesson, marks: list[Mark]) -> Json:
    names = workspace.labels.roster.names(lesson.numbers)
    infos = {name: ActionInfo(**fields) for name, fields in lesson.held_out.items()}
    return {
        "neediest": names.get(neediest(infos) or ""),
        "actions": list(names.values()),
        "changes": lesson.changes(marks, workspace.options),
        "heldOut": [
            vars(info) | {"name": names[name], "mistaken_for": names.get(info.mistaken_for or "")}
            for name, info in infos.items()
        ],
    }


def _video(workspace: Workspace, key: str, truth: Truth) -> Json:
    found, kinds = workspace.findings.by_video.get(key), Counter(p.kind for p in truth.proposals)
    return {
        "key": key,
        "name": workspace.folder.name(key),
        "marks": sum(not mark.filler for mark in truth.marks),
        "verdicts": sum(mark.reviewed is not None for mark in truth.marks),
        "scored": truth.is_scored,
        "search": found and found.place.stem,
        "outdated": bool(found and workspace.is_outdated(key, found)),
        "moves": bool(found and (found.events or found.finished.unnamed.brief)),
        **{kind: kinds[kind] for kind in ("found", "refused", "similar")},
    }


def _foremost(proposals: list[Proposal], kind: str, sign: int) -> list[Proposal]:
    own = (each for each in proposals if each.kind == kind)
    return heapq.nsmallest(QUEUE_LENGTH, own, key=lambda each: sign * each.event.confidence)


def _proposal(proposal: Proposal) -> Json:
    event = proposal.event
    fields = {name: getattr(event, name) for name in ("video", "label", "start", "end", "box")}
    confidence = round(event.confidence, 4)
    return fields | {"number": proposal.number, "kind": proposal.kind, "confidence": confidence}


def _fault(workspace: Workspace, mark: Mark) -> str | None:
    """Say why teaching would refuse a row."""
    try:
        problems = find_problems([replace(workspace.folder.example(mark), origin="This row")])
    except InputError:
        return None  # The player tells of a video that cannot be opened.
    return in_brief(workspace, problems[0]) if problems else None
