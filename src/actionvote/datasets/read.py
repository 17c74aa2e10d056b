"""Any DATA as a list of examples."""

import os
import warnings
from pathlib import Path

from actionvote.datasets import boris, kth
from actionvote.datasets.activitynet import read_activitynet
from actionvote.datasets.check import find_problems
from actionvote.datasets.columns import find_table
from actionvote.datasets.example import Example
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.folders import feature_clips, label_by_name, read_folder
from actionvote.datasets.lists import is_list, read_list
from actionvote.datasets.names import with_groups
from actionvote.datasets.paths import exists
from actionvote.datasets.sheets import WORKBOOK_SUFFIXES
from actionvote.datasets.table import LABELS, NO_HEADER, count_rests, parse_labels
from actionvote.errors import ActionVoteWarning, DataError, InputError
from actionvote.runtime.files import StrPath
from actionvote.video.names import has_video_suffix

_DATA_IS = "give a folder with one subfolder for each action, or a table of video,label"


def read_examples(data: StrPath, *more: StrPath) -> list[Example]:
    """Read labelled examples from folders and files, each of them once.

    Parameters
    ----------
    data, *more
        A folder with one subfolder of videos or feature files for each action; a CSV, TSV or xlsx
        table; a BORIS export; ActivityNet JSON; an MMAction2 or UCF101 list; or the KTH or
        Weizmann set.

    Returns
    -------
    list of Example
        At least one, in the order of the file or by path. Pass them to `check_examples` before
        any long work.

    Raises
    ------
    InputError
        If `data` is none of those, or holds no example.
    DataError
        If some rows cannot be read. It also lists what `check_examples` finds in the other rows.
    """
    problems: list[str] = []
    examples: list[Example] = []
    for path in {os.path.realpath(given): Path(given) for given in _existing(data, *more)}.values():
        known = len(problems)
        found = _read_folder(path) if path.is_dir() else _read_file(path, problems)
        if not found and len(problems) == known:
            raise InputError(path, f"holds no labelled clips; {_DATA_IS}")
        examples += with_groups(found)
    if problems:
        raise DataError(problems + find_problems(examples))
    return examples


def _existing(*data: StrPath) -> tuple[StrPath, ...]:
    for given in data:
        if not exists(Path(given)):
            raise InputError(given, "no such file or folder")
    return data


def _read_folder(folder: Path) -> list[Example]:
    examples = read_folder(folder)
    listing = folder / kth.SEQUENCES
    return kth.cut_sequences(examples, listing) if listing.is_file() else examples


def _read_file(path: Path, problems: list[str]) -> list[Example]:
    if path.name == kth.SEQUENCES:
        return kth.read_kth(path.parent).examples
    if has_video_suffix(path):
        raise InputError(path, f"is a video, which has no label; {_DATA_IS}")
    if is_feature_file(path):
        return label_by_name(feature_clips(path), path)
    if path.suffix.lower() == ".json":
        return read_activitynet(path, problems)
    if table := find_table(path, [boris.AGGREGATED, boris.TABULAR, LABELS]):
        if table.layout is not LABELS:
            return boris.parse_boris(table, problems)
        if rests := count_rests(table):
            line = (
                f"{path}: {rests} of the rows are rests that detect --still found, and are passed "
                "over; to teach one as an action, empty its confidence"
            )
            warnings.warn(line, ActionVoteWarning, stacklevel=3)
        return parse_labels(table, problems)
    if path.suffix.lower() not in WORKBOOK_SUFFIXES and is_list(path):
        return read_list(path, problems)
    raise InputError(path, NO_HEADER)
