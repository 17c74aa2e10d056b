"""Zones: named parts of the picture, such as arenas, that are each analysed on their own."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from actionvote.datasets.columns import (
    CORNER_NAMES,
    CORNERS,
    VIDEO_NAMES,
    ZONE_NAMES,
    Row,
    TableLayout,
    find_table,
)
from actionvote.datasets.example import composed
from actionvote.datasets.paths import exists
from actionvote.errors import DataError, InputError, UsageError
from actionvote.runtime.files import StrPath
from actionvote.video.addresses import redact
from actionvote.video.frames import Box

_EVERY_VIDEO = ""
_LAYOUT = TableLayout(
    {"video": VIDEO_NAMES, "zone": ZONE_NAMES, **CORNER_NAMES},
    required=("zone", *CORNERS),
)


@dataclass(frozen=True)
class ZonePlan:
    """Gives each source's zones. `plan_zones` makes one."""

    by_video: dict[str, dict[str, Box]]
    origin: str = "the zones given"

    def __call__(self, video: str) -> Mapping[str, Box]:
        if zones := self.by_video.get(_key(video)) or self.by_video.get(_EVERY_VIDEO):
            return zones
        raise InputError(video, f"has no zones in {self.origin}")


Zones = Mapping[str, Box] | Mapping[str, Mapping[str, Box]] | StrPath | ZonePlan
"""Boxes by name; such boxes for each video; or the path of a table of them."""


def plan_zones(zones: Zones) -> ZonePlan:
    """Check zones in any of their forms, and bring them to one."""
    if isinstance(zones, ZonePlan):
        return zones
    if isinstance(zones, str | os.PathLike):
        return _read_zones(Path(zones))
    if not isinstance(zones, Mapping) or not zones:
        raise UsageError(f"expected zones as {{name: (x1, y1, x2, y2)}} or a table, got {zones!r}")
    is_nested = all(isinstance(own, Mapping) for own in zones.values())
    given = cast(Mapping[str, Mapping[str, Box]], zones if is_nested else {_EVERY_VIDEO: zones})
    by_video: dict[str, dict[str, Box]] = {}
    for video, own in given.items():
        for name, box in own.items():
            add_zone(by_video.setdefault(_key(str(video)), {}), name, box)
    return ZonePlan(by_video)


def add_zone(zones: dict[str, Box], name: object, box: Iterable[float | str]) -> None:
    """Put one more among a video's zones, or raise `UsageError`."""
    name = composed(str(name)).strip()
    if not name:
        raise UsageError("a zone has no name")
    if name in zones:
        raise UsageError(f"the zone {name!r} is given twice; give each its own name")
    try:
        x1, y1, x2, y2 = map(float, box)
    except (TypeError, ValueError):
        raise UsageError(f"expected the zone {name!r} as four numbers, X1,Y1,X2,Y2") from None
    if not (0 <= x1 < x2 < math.inf and 0 <= y1 < y2 < math.inf):
        raise UsageError(f"expected the zone {name!r} with 0 <= X1 < X2 and 0 <= Y1 < Y2")
    if x2 <= 1 and y2 <= 1:
        raise UsageError(f"expected the zone {name!r} in pixels, not fractions of the picture")
    zones[name] = x1, y1, x2, y2


def _read_zones(path: Path) -> ZonePlan:
    """Read ``video,zone,x1,y1,x2,y2``. Without the first column, all videos have all zones."""
    table = find_table(path, [_LAYOUT])
    if table is None:
        raise InputError(path, f"has no header row with the columns {', '.join(_LAYOUT.required)}")
    by_video: dict[str, dict[str, Box]] = {}

    def add(row: Row) -> None:
        if (box := row.box()) is None:
            raise row.error("has no box")
        try:
            add_zone(by_video.setdefault(_video_of(row), {}), row.required("zone"), box)
        except UsageError as error:
            raise row.error(str(error)) from None

    problems: list[str] = []
    list(table.parse(add, problems))
    if problems:
        raise DataError(problems)
    if not by_video:
        raise InputError(path, "holds no zones")
    return ZonePlan(by_video, str(path))


def _video_of(row: Row) -> str:
    if "video" not in row.table.places:
        return _EVERY_VIDEO
    file = row.video()
    return _key(str(file)) if exists(file) else redact(row.text("video"))


def _key(video: str) -> str:
    """A file is known by its real path, and a stream by the name that its results have."""
    return os.path.realpath(video) if video and exists(Path(video)) else redact(video)
