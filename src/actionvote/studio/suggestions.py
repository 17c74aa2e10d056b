"""Help with marking that needs no model: who moves in a range, and what looks like a mark."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from actionvote.actors.tracks import Tracker
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.results.types import Event
from actionvote.retrieval.search import MOST_MOMENTS, find
from actionvote.runtime.progress import passing_to
from actionvote.studio.folder import Folder
from actionvote.studio.jobs import Job
from actionvote.studio.marks import Mark, short_box
from actionvote.studio.truth import Proposal
from actionvote.video.frames import Box

ACTOR_SECONDS = 20
"""How much of a range is looked at to suggest actors."""
MATCHES = 20
_MOST_ACTORS = 8
_FEW_POINTS = 5


def suggest_actors(folder: Folder, key: str, start: float, end: float, *, jobs: int) -> list[Box]:
    """Give the area that each moving thing covers in a range, the busiest first."""
    example = folder.example(Mark(key, "actor", start, min(end, start + ACTOR_SECONDS)))
    (clip,) = ActionRecognizer(jobs=jobs, cache=False).extract_clips([example])
    features = Tracker().link(clip.features)
    blobs, boxes = features.blobs, []
    for track, points in Counter(features.points["track"].tolist()).most_common():
        own = blobs["box"][blobs["track"] == track]
        if track >= 0 and points >= _FEW_POINTS and len(own):
            area = np.concatenate([own[:, :2].min(axis=0), own[:, 2:].max(axis=0)])
            boxes.append(tuple(clip.snippet.geometry.to_source(area).round().tolist()))
    return boxes[:_MOST_ACTORS]


def find_alike(
    folder: Folder, mark: Mark, work: Mapping[str, Any], job: Job, *, known: int
) -> dict[str, list[Proposal]]:
    """Search the folder for what looks like a mark, of which `known` moments are marked already."""
    job.begin(f"Looking for more like this {mark.label}")
    keys = {}
    for key in folder.videos:
        with passing_to(job.note):
            keys[str(folder.path(key))] = key
    example = replace(folder.example(mark), video=folder.path(mark.video))
    top, matches = min(MATCHES + known, MOST_MOMENTS), defaultdict(list)
    moments = find(example, keys, top=top, progress=job.progress, on_error=job.note, **work)
    for number, moment in enumerate(moments):
        key, box = keys[moment.video], short_box(moment.box)
        event = Event(key, mark.label, moment.start, moment.end, moment.score, 0, box)
        matches[key].append(Proposal(event, number, "similar"))
    return dict(matches)
