"""A folder of recordings with the files in which they were scored."""

import os
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from actionvote.datasets.bouts import join_files
from actionvote.datasets.columns import find_table
from actionvote.datasets.example import BACKGROUND, Example
from actionvote.datasets.files import read_file
from actionvote.datasets.folders import files_under, find_clips
from actionvote.datasets.frame_table import FLAGS
from actionvote.datasets.notes import Notes
from actionvote.datasets.sheets import WORKBOOK_SUFFIXES, read_opening
from actionvote.datasets.tools import boris_export, boris_project, elan
from actionvote.errors import InputError

_PROJECTS = (*boris_project.SUFFIXES, elan.SUFFIX)
_TABLES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)


def read_exports(folder: Path, notes: Notes) -> list[Example] | None:
    """Read the files of BORIS, ELAN and DeepEthogram under a folder, or the tables of its videos.

    Give None if its subfolders are what labels its clips.
    """
    # Excel keeps a lock named "~$..." beside an open workbook.
    files = sorted(path for path in files_under(folder) if not path.name.startswith("~$"))
    files = [path for path in files if path.name.lower().endswith(_PROJECTS + _TABLES)]
    if not files:
        return None
    clips = [clip.file for clip in find_clips(folder)]
    subfolders = {clip.relative_to(folder).parts[0] for clip in clips if clip.parent != folder}
    subfolders.discard("videos")
    exports = list(filter(_is_export, files))
    if not exports and not subfolders:
        # Only now, since `detect`'s findings and tables of poses are named after videos too.
        stems = {clip.stem.casefold() for clip in clips}
        exports = [path for path in files if path.stem.casefold() in stems]
    if not exports:
        return None
    own = Notes()
    examples = join_files(list(_read_each(exports, own)))
    scored = {os.path.realpath(example.file) for example in examples}
    if len(subfolders) > bool(own.problems) and scored.isdisjoint(map(os.path.realpath, clips)):
        notes.doubts.append(f"{folder}: left out labels of other videos: {_some(exports)}")
        return None
    notes.problems += own.problems
    notes.doubts += own.doubts
    if others := sorted(set(files) - set(exports)):
        notes.doubts.append(f"{folder}: left out tables, to be given by name: {_some(others)}")
    return examples


def _is_export(path: Path) -> bool:
    if path.name.lower().endswith(_PROJECTS):
        return True
    layouts = [*boris_export.LAYOUTS, *([FLAGS] if path.stem.endswith("_labels") else [])]
    with suppress(InputError):
        try:
            table = find_table(path, layouts)
        except InputError:
            return "Observation id" in read_opening(path)  # Its reader says what is wrong.
        return table is not None and (table.layout is not FLAGS or BACKGROUND in table.names)
    return False


def _read_each(paths: list[Path], notes: Notes) -> Iterator[list[Example]]:
    for path in paths:
        try:
            yield read_file(path, "", notes)
        except InputError as error:
            notes.problems.append(str(error))


def _some(paths: list[Path]) -> str:
    return textwrap.shorten(", ".join(path.name for path in paths), 300)
