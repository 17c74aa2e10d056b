"""Any DATA as a list of examples."""

import os
import warnings
from dataclasses import replace
from pathlib import Path

from actionvote.datasets import kth
from actionvote.datasets.bouts import join_files
from actionvote.datasets.check import find_problems
from actionvote.datasets.example import Example, composed
from actionvote.datasets.exports import read_exports
from actionvote.datasets.files import DATA_IS, read_file
from actionvote.datasets.folders import read_folder
from actionvote.datasets.names import with_groups
from actionvote.datasets.notes import Notes
from actionvote.datasets.paths import exists
from actionvote.errors import ActionVoteWarning, DataError, InputError
from actionvote.runtime.files import StrPath


def read_examples(data: StrPath, *more: StrPath) -> list[Example]:
    """Read labelled examples from folders and files, taking once what several of them hold.

    Parameters
    ----------
    data, *more
        A folder with one subfolder of videos or feature files for each action; a CSV, TSV or xlsx
        table; a file of BORIS, ELAN, Label Studio, SimBA or DeepEthogram, or a folder of such
        files; ActivityNet JSON; an MMAction2 or UCF101 list; or the KTH or Weizmann set.
        ``FILE#NAME`` reads one ActivityNet subset, ELAN tier or BORIS observation.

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
    located = map(_locate, (data, *more))
    sources = {(os.path.realpath(path), part): path for path, part in located}
    notes, files, empty = Notes(), [], []
    for (_, part), path in sources.items():
        found = _read_folder(path, notes) if path.is_dir() else read_file(path, part, notes)
        files.append(with_groups([_composed(example) for example in found]))
        empty += [] if found else [path]
    examples = join_files(files)
    if notes.problems:
        raise DataError(list(dict.fromkeys(notes.problems + find_problems(examples))))
    for doubt in dict.fromkeys(notes.doubts):
        warnings.warn(doubt, ActionVoteWarning, stacklevel=2)
    for path in empty:
        # Among the files of many recordings, one may well be without a bout.
        if path.is_dir() or not examples:
            raise InputError(path, f"holds no labelled clips; {DATA_IS}")
        warnings.warn(f"{path}: holds no labelled clips", ActionVoteWarning, stacklevel=2)
    return examples


def _locate(data: StrPath) -> tuple[Path, str]:
    """Split ``FILE#PART``. Either may hold a ``#`` of its own."""
    text = os.fspath(data)
    if exists(Path(text)):
        return Path(text), ""
    for place in (place for place, letter in enumerate(text) if letter == "#"):
        if exists(path := Path(text[:place])) and path.is_file():
            return path, text[place + 1 :]
    raise InputError(data, "no such file or folder")


def _read_folder(folder: Path, notes: Notes) -> list[Example]:
    if (exported := read_exports(folder, notes)) is not None:
        return exported
    examples = read_folder(folder)
    listing = folder / kth.SEQUENCES
    return kth.cut_sequences(examples, listing) if listing.is_file() else examples


def _composed(example: Example) -> Example:
    group = example.group and composed(example.group)
    return replace(example, label=composed(example.label), group=group)
