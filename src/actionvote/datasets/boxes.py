"""Actor boxes: a table of ``video,frame,x1,y1,x2,y2``, with frames from 0 and source pixels."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from actionvote.datasets.check import box_fault
from actionvote.datasets.columns import (
    CORNER_NAMES,
    CORNERS,
    VIDEO_NAMES,
    Row,
    TableLayout,
    find_table,
)
from actionvote.datasets.paths import exists
from actionvote.errors import DataError, InputError
from actionvote.runtime.arrays import Records
from actionvote.runtime.files import StrPath
from actionvote.video.frames import Box

ACTOR_BOX = np.dtype([("frame", np.int64), ("box", np.float32, 4)])

_LAYOUT = TableLayout(
    {
        "video": VIDEO_NAMES,
        "frame": ("frame", "frame number", "frame index"),
        **CORNER_NAMES,
    },
    required=("video", "frame", *CORNERS),
)
_LARGEST = 1 << 31


def read_actor_boxes(path: StrPath) -> dict[Path, Records]:
    """Read where the actors are, frame by frame.

    The table may cover more videos than are at hand, but at least one must exist.

    Returns
    -------
    dict
        For each video's resolved path, its `ACTOR_BOX` records in order of frame. A frame occurs
        once for each actor in it.
    """
    table = find_table(Path(path), [_LAYOUT])
    if table is None:
        raise InputError(path, f"has no header row with the columns {', '.join(_LAYOUT.required)}")
    problems: list[str] = []
    written = defaultdict(list)
    for video, frame, box in table.parse(_actor_box, problems):
        written[video].append((frame, box))
    if problems:
        raise DataError(problems)
    boxes: dict[Path, list[tuple[int, Box]]] = defaultdict(list)
    for video in filter(exists, written):
        boxes[video.resolve()] += written[video]
    if not boxes:
        raise InputError(path, "names no video that exists; its paths start from its own folder")
    return {video: np.array(sorted(rows), ACTOR_BOX) for video, rows in boxes.items()}


def _actor_box(row: Row) -> tuple[Path, int, Box]:
    frame, box = row.number("frame"), row.box()
    if frame is None or not frame.is_integer() or not 0 <= frame < _LARGEST:
        raise row.error(f"frame {row.text('frame')!r} is not a whole number from 0 on")
    if box is None:
        raise row.error("has no box")
    if fault := box_fault(box):
        raise row.error(fault)
    if max(map(abs, box)) >= _LARGEST:
        raise row.error("the box is larger than any picture")
    return row.video(), int(frame), box
