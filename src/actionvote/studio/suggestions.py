"""Help with marking that needs no model: who moves in a range, and what looks like a mark."""

from collections import Counter

import numpy as np

from actionvote.actors.tracks import Tracker
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.studio.folder import Folder
from actionvote.studio.marks import Mark
from actionvote.video.frames import Box

ACTOR_SECONDS = 20
"""How much of a range is looked at to suggest actors."""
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
