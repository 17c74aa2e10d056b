"""A pandas DataFrame as a label table. Its cells are read as a file's are, without pandas."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from actionvote.datasets.columns import Table, TableLayout, column_name
from actionvote.datasets.example import DataFrame, Example, composed
from actionvote.datasets.sheets import Sheet
from actionvote.datasets.table import LABELS, parse_labels
from actionvote.errors import DataError, InputError

_NAME = "the DataFrame"
_UNLABELLED = replace(LABELS, required=("video",))


def read_data_frame(frame: DataFrame, *, labelled: bool = True) -> list[Example]:
    """Give one example for each row. Relative paths start at the working folder.

    Parameters
    ----------
    labelled
        Whether the labels are wanted. If not, they need not be there and are left empty.

    Raises
    ------
    InputError
        If the columns are not those of a label table.
    DataError
        With every row that cannot be read.
    """
    problems: list[str] = []
    examples = parse_labels(_FrameTable(frame, LABELS if labelled else _UNLABELLED), problems)
    if problems:
        raise DataError(problems)
    return examples


def labels_in(frame: DataFrame) -> list[Any]:
    """Give the label column's values, of the type that they have there."""
    place = _FrameTable(frame, LABELS).places["label"]
    labels = (row[place] for row in frame.itertuples(index=False))
    return [composed(label) if isinstance(label, str) else label for label in labels]


class _FrameTable(Table):
    def __init__(self, frame: DataFrame, layout: TableLayout) -> None:
        names = [column_name(str(column)) for column in frame.columns]
        if not layout.fits(names):
            raise self.error(f"expected the columns {' and '.join(layout.required)}, got {names}")
        self._index = list(frame.index)
        rows = zip(frame.itertuples(index=False), frame.isna().itertuples(index=False), strict=True)
        cells = (list(map(_cell, *row)) for row in rows)
        super().__init__(Path(_NAME), layout, Sheet(cells), names, [])

    def error(self, cause: str) -> InputError:
        return InputError(_NAME, cause)

    def origin(self, place: int) -> str:
        return f"{_NAME}, index {self._index[place]}"

    def _is_filler(self, values: list[str]) -> bool:
        return False  # Labels and answers go with the rows by position.


def _cell(value: object, missing: bool) -> str:
    if missing:
        return ""
    return str(value.total_seconds() if isinstance(value, timedelta) else value)
