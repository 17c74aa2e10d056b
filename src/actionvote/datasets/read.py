"""Any DATA as a list of examples."""

from pathlib import Path

from actionvote.datasets.check import find_problems
from actionvote.datasets.columns import find_table
from actionvote.datasets.example import Example
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.folders import read_folder
from actionvote.datasets.names import with_groups
from actionvote.datasets.table import LABELS, NO_HEADER, parse_labels
from actionvote.errors import DataError, InputError
from actionvote.runtime.files import StrPath

__all__ = ["is_feature_file", "read_examples"]


def read_examples(data: StrPath) -> list[Example]:
    """Read a folder with one subfolder for each action, or a file of labels."""
    path = Path(data)
    problems: list[str] = []
    if path.is_dir():
        examples = read_folder(path)
    elif table := find_table(path, [LABELS]):
        examples = parse_labels(table, problems)
    else:
        raise InputError(path, NO_HEADER)
    if problems:
        raise DataError(problems + find_problems(examples))
    if not examples:
        raise InputError(path, "holds no labelled clips")
    return with_groups(examples)
