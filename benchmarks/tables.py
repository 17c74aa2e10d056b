"""Writing examples as a label table."""

import csv
from collections.abc import Iterable
from pathlib import Path

from actionvote.datasets.example import Example
from actionvote.datasets.table import LABELS, example_cells


def write_table(path: str | Path, examples: Iterable[Example]) -> None:
    """Write the columns that some example uses, with paths relative to the table."""
    rows = [example_cells(example, Path(path).parent) for example in examples]
    used = {"video", "label", "start", "end"}.union(*rows)
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [column for column in LABELS.columns if column in used])
        writer.writeheader()
        writer.writerows(rows)
