from pathlib import Path

from actionvote.datasets.columns import find_table
from actionvote.datasets.table import LABELS, NO_HEADER, parse_labels
from actionvote.errors import DataError, InputError


def read_table(path):
    """Parse a label table just as it stands: it may be empty, and no groups are filled in."""
    table, problems = find_table(Path(path), [LABELS]), []
    if table is None:
        raise InputError(path, NO_HEADER)
    examples = parse_labels(table, problems)
    if problems:
        raise DataError(problems)
    return examples
