"""Any one file of labels as examples: telling its format, and handing it to that one's reader."""

from collections.abc import Sequence
from pathlib import Path

from actionvote.datasets import kth
from actionvote.datasets.columns import Table, find_table
from actionvote.datasets.example import Example
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.folders import feature_clips, label_by_name
from actionvote.datasets.frame_table import FLAGS, action_columns, parse_flags
from actionvote.datasets.moment_table import parse_moments
from actionvote.datasets.notes import Notes
from actionvote.datasets.sheets import WORKBOOK_SUFFIXES, read_json
from actionvote.datasets.table import LABELS, NO_HEADER, count_rests, parse_labels
from actionvote.datasets.timing import TIME_COLUMNS, TimedLayout
from actionvote.datasets.tools import boris_export, boris_project, elan, label_studio
from actionvote.datasets.tools.activitynet import read_activitynet
from actionvote.datasets.tools.lists import is_list, read_list
from actionvote.datasets.tools.unread import refuse_known_tools
from actionvote.errors import InputError
from actionvote.video.names import has_video_suffix

DATA_IS = "give a folder with one subfolder for each action, or a table of video,label"
_NO_PARTS = "has no parts to choose with #: those are subsets, tiers and observations"


class _OfOneVideo(TimedLayout):
    """A label table that has times, and whose own name says which video they are in."""

    def fits(self, names: Sequence[str]) -> bool:
        timed = any(self.candidates(column, names) for column in TIME_COLUMNS)
        return timed and super().fits(names)


_OF_ONE_VIDEO = _OfOneVideo(LABELS.columns, ("label",), LABELS.fallbacks)


def read_file(path: Path, part: str, notes: Notes) -> list[Example]:
    """Read a file or, where its format has parts, those that `part` names."""
    name = path.name.lower()
    if has_video_suffix(path):
        raise InputError(path, f"is a video, which has no label; {DATA_IS}")
    if name.endswith(elan.SUFFIX):
        return elan.read_elan(path, part, notes)
    if name.endswith(boris_project.SUFFIXES):
        return boris_project.read_project(path, read_json(path), part, notes)
    if path.name == kth.SEQUENCES:
        _refuse_part(path, part)
        return kth.read_kth(path.parent).examples
    if is_feature_file(path):
        _refuse_part(path, part)
        return label_by_name(feature_clips(path), path)
    try:
        if name.endswith(".json"):
            return _read_json(path, part, notes)
        table = find_table(path, [*boris_export.LAYOUTS, label_studio.LAYOUT, LABELS])
    except InputError:
        refuse_known_tools(path)
        raise
    if table and table.layout in boris_export.LAYOUTS:
        return boris_export.parse_export(table, part, notes)
    _refuse_part(path, part)
    return _parse(table, notes) if table else _read_without_video_column(path, notes)


def _refuse_part(path: Path, part: str) -> None:
    if part:
        raise InputError(path, _NO_PARTS)


def _read_json(path: Path, part: str, notes: Notes) -> list[Example]:
    document = read_json(path)
    if label_studio.is_export(document):
        _refuse_part(path, part)
        return label_studio.read_json_export(path, document, notes)
    refuse_known_tools(path)
    return read_activitynet(path, document, part, notes)


def _parse(table: Table, notes: Notes) -> list[Example]:
    if table.layout is label_studio.LAYOUT or label_studio.has_regions(table):
        return label_studio.parse_table_export(table, notes)
    if (bouts := parse_moments(table, notes.problems)) is not None:
        return bouts
    if rests := count_rests(table):
        notes.doubts.append(
            f"{table.path}: {rests} of the rows are rests that detect --still found, and are "
            "passed over; to teach one as an action, empty its confidence"
        )
    return parse_labels(table, notes.problems)


def _read_without_video_column(path: Path, notes: Notes) -> list[Example]:
    """Read what has no header of video and label."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES and is_list(path):
        return read_list(path, notes.problems)
    refuse_known_tools(path)
    table = find_table(path, [_OF_ONE_VIDEO, FLAGS])
    if table is None:
        raise InputError(path, NO_HEADER)
    readable = table.layout is _OF_ONE_VIDEO or action_columns(table)
    video = table.videos.namesake(path) if readable and "video" not in table.places else None
    if video and video.parent != path.parent and video.parent.name != "videos":
        notes.doubts.append(f"{path}: took {video} for its video")
    if readable and (video or "video" in table.places):
        return parse_flags(table, notes) if table.layout is FLAGS else _parse(table, notes)
    cause = "no video has this file's name" if readable else "no column holds only 0 and 1"
    if table.names[0] == "time":
        cause += ". From Solomon Coder, keep Time and Behaviour, and name the file after its video"
    raise InputError(path, f"{NO_HEADER}, and {cause}")
