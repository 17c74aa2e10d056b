"""Tools whose files are not read, known well enough to say so."""

import re
from pathlib import Path

from actionvote.datasets.sheets import read_opening
from actionvote.errors import InputError

_SIGNS = {
    "CVAT": r"<annotations>\s*<version>|(?s:\APK.*annotations\.xml)",
    "VIA": r'"_via_|VGG Image Annotator|"vid_list"|"anchor_id"|\bregion_shape_attributes\b'
    r"|\btemporal_(coordinates|segment_start)\b",
    "EthoVision": r"(?i)\bNumber of header lines:|\bTrial time\W+Recording time\b",
    "The Observer XT": r"\bTime_Relative_(sf|hms|hmsf)\b",
}
_SUFFIXES = {".arch": "Solomon Coder"}


def refuse_known_tools(path: Path) -> None:
    """Raise if a file's name or its start shows it to be such a tool's."""
    opening = read_opening(path)
    signed = (tool for tool, sign in _SIGNS.items() if re.search(sign, opening))
    if tool := next(signed, _SUFFIXES.get(path.suffix.lower())):
        raise InputError(
            path, f"is a file of {tool}, which is not read; give a table of video,label,start,end"
        )
