"""The taught footage in a model file, in each version of the format."""

from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from actionvote.features.points import BLOB, EDGES, LOOK, POINT, Features
from actionvote.features.stream import Snippet
from actionvote.learn.timelines import Range, Timeline
from actionvote.model.bags import TaughtClip
from actionvote.runtime.archive import Archive
from actionvote.runtime.arrays import Array, Records
from actionvote.video.frames import SOURCE_FRAME, Geometry

_TABLES = {"points": POINT, "blobs": BLOB, "edges": EDGES, "looks": LOOK}
_MOST_FRAMES = 1 << 30


def footage_for_file(
    timelines: Sequence[Timeline],
) -> tuple[list[dict[str, Any]], dict[str, Array]]:
    """Return the manifest's ``timelines``, and the arrays that hold all of them end to end."""
    whole = Features.join([timeline.footage.features for timeline in timelines])
    entries, names = [], _names(looks=len(whole.looks) > 0)
    for timeline in timelines:
        features, geometry = timeline.footage.features, timeline.footage.geometry
        counts = {name: len(getattr(features, name)) for name in names}
        frames, size = [features.start, features.stop], [geometry.width, geometry.height]
        entries.append({"frames": frames, "size": size, "ranges": timeline.ranges, "rows": counts})
    arrays = {f"footage/{name}": getattr(whole, name) for name in names}
    return entries, arrays | {"descriptors": whole.descriptors}


def read_footage(archive: Archive, clips: Sequence[TaughtClip]) -> list[Timeline]:
    """Undo `footage_for_file`, or raise `InputError`."""
    with archive.refusing_damage():
        descriptors = archive.array("descriptors")
        if archive.manifest["format_version"] == 1:
            timelines = _of_format_1(archive.array("points"), descriptors, clips)
        else:
            timelines = _of_format_2(archive, descriptors)
        ranges = sorted(
            ((own, t.footage.features) for t in timelines for own in t.ranges), key=itemgetter(0)
        )
        counts = [(own.clip, len(whole.between(own.start, own.stop))) for own, whole in ranges]
        if counts != [(number, clip.points) for number, clip in enumerate(clips)]:
            raise ValueError("the footage does not hold the clips")
        return timelines


def _names(*, looks: bool) -> list[str]:
    return [name for name in _TABLES if looks or name != "looks"]


def _of_format_2(archive: Archive, descriptors: Array) -> list[Timeline]:
    names = _names(looks="footage/looks" in archive.names)
    tables = {name: archive.array(f"footage/{name}") for name in names}
    if any((table.dtype, table.ndim) != (_TABLES[name], 1) for name, table in tables.items()):
        raise ValueError("the footage has the wrong columns")
    timelines, firsts = [], dict.fromkeys(names, 0)
    for entry in archive.manifest["timelines"]:
        rows = {name: slice(first, first + entry["rows"][name]) for name, first in firsts.items()}
        firsts = {name: own.stop for name, own in rows.items()}
        own = {name: table[rows[name]] for name, table in tables.items()}
        (start, stop), size = entry["frames"], entry["size"]
        ranges = tuple(Range(*numbers) for numbers in entry["ranges"])
        numbers = [start, stop, *size, *(number for each in ranges for number in each)]
        if not all(type(number) is int and 0 <= number < _MOST_FRAMES for number in numbers) or any(
            (np.diff(table["frame"], prepend=start, append=max(stop - 1, start)) < 0).any()
            for table in own.values()
        ):
            raise ValueError("the footage's frames are out of order")
        features = Features(descriptors=descriptors[rows["points"]], start=start, stop=stop, **own)
        timelines.append(Timeline(_snippet(features, *size), ranges))
    if firsts["points"] != len(descriptors) or any(firsts[n] != len(t) for n, t in tables.items()):
        raise ValueError("the footage's counts do not add up")
    return timelines


def _of_format_1(
    taught: Records, descriptors: Array, clips: Sequence[TaughtClip]
) -> list[Timeline]:
    """That format kept each clip's own points, with no blobs, no edges and no picture size."""
    points = np.zeros(len(taught), POINT)
    shared = [name for name in POINT.names or () if name != "track"]
    points[shared] = taught[shared]
    timelines = []
    for clip, rows in enumerate(pairwise(np.cumsum([0, *(clip.points for clip in clips)]))):
        own = points[slice(*rows)]
        start, stop = (int(own["frame"][0]), int(own["frame"][-1]) + 1) if len(own) else (0, 0)
        features = Features(own, descriptors[slice(*rows)], start, stop)
        timelines.append(Timeline(_snippet(features, 0, 0), (Range(clip, start, stop),)))
    return timelines


def _snippet(features: Features, width: int, height: int) -> Snippet:
    geometry = Geometry((0, 0, width, height), width, height)
    return Snippet(features, geometry, np.zeros(0, SOURCE_FRAME), ())
