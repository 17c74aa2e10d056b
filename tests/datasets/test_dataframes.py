from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from actionvote import DataError, Example, InputError
from actionvote.datasets.dataframes import read_data_frame
from benchmarks.tables import write_table


def without_origins(examples):
    return [replace(example, origin="") for example in examples]


@pytest.mark.parametrize("nullable", [False, True])
def test_a_table_read_by_pandas_gives_its_examples(tmp_path, monkeypatch, nullable):
    monkeypatch.chdir(tmp_path)
    examples = [
        Example(Path("a.mp4"), "=wave", 1.234, 2.5, (1, 2, 30, 40), "tom"),
        Example(Path("b/c.mp4"), "jump"),
    ]
    write_table("labels.csv", examples)
    frame = pd.read_csv("labels.csv")
    frame = frame.convert_dtypes() if nullable else frame
    assert without_origins(read_data_frame(frame)) == examples


def test_columns_and_times_are_read_as_in_a_file():
    frame = pd.DataFrame(
        {"File": [Path("a.mp4")], "Onset": ["1:01.5"], "Stop (s)": [pd.Timedelta("62s")]}
    )
    assert without_origins(read_data_frame(frame, labelled=False)) == [
        Example(Path("a.mp4"), "", 61.5, 62)
    ]
    with pytest.raises(InputError, match="the DataFrame: expected the columns video and label"):
        read_data_frame(frame)


def test_every_bad_row_is_named_by_its_index():
    columns = {
        "video": ["a.mp4", None, "c.mp4"],
        "label": ["x", None, "y"],
        "end": ["soon", None, 1],
    }
    with pytest.raises(DataError) as caught:
        read_data_frame(pd.DataFrame(columns, index=[7, 3, 5]))
    first, second = caught.value.problems
    assert first.startswith("the DataFrame, index 7: end 'soon' is not a time")
    assert second == "the DataFrame, index 3: video is empty"
