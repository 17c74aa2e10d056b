import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from actionvote import Event, FrameTable, Prediction, Recording, Summary, to_dataframe
from actionvote.errors import UsageError
from actionvote.export.events import write_events

WAVE = Event("a.avi", "wave", 0.1 + 0.2, 1.5, 0.875, 2, (10, 20, 30.5, 44))
RECORDINGS = [Recording("a.avi", [WAVE], 4, ()), Recording("b.avi", [], 2, ())]


def test_events_and_recordings_give_the_table_that_is_saved(tmp_path):
    (path,) = write_events(tmp_path / "e.csv", [WAVE])
    for results in (WAVE, [WAVE], RECORDINGS[0], iter(RECORDINGS)):
        pd.testing.assert_frame_equal(to_dataframe(results), pd.read_csv(path), check_dtype=False)
    assert to_dataframe([]).dtypes.equals(to_dataframe(WAVE).dtypes)


def test_a_summary_gives_the_table_that_is_saved(tmp_path):
    summary = Summary(RECORDINGS, bin=1.5)
    summary.write(tmp_path / "s.csv")
    pd.testing.assert_frame_equal(to_dataframe(summary), pd.read_csv(tmp_path / "s.csv"))
    assert to_dataframe(Summary(RECORDINGS, window=(3, None)))["count"].isna().sum() == 1
    assert list(to_dataframe(Summary())) == Summary().columns


def test_predictions_have_columns_for_each_action():
    named = Prediction("a.avi", "wave", 0.75, {"wave": 2}, {"wave": 0.8}, "wave")
    table = to_dataframe([named, replace(named, label=None)])
    assert table.iloc[0].to_dict() == {
        "video": "a.avi",
        "label": "wave",
        "confidence": 0.75,
        "top": "wave",
        "probability_wave": 0.8,
        "score_wave": 2,
    }
    assert table["label"].isna().tolist() == [False, True]
    with pytest.raises(UsageError, match="got Event, Prediction"):
        to_dataframe([named, WAVE])


def test_frame_tables_are_joined_with_zeros_for_absent_actions():
    pictures = np.zeros((2, 48, 64), np.uint8)
    tables = [FrameTable(pictures, events) for events in ([], [replace(WAVE, start=0.04)])]
    assert to_dataframe(tables).to_dict("list") == {
        "video": ["<array>"] * 4,
        "frame": [0, 1, 0, 1],
        "time": [0, 0.04, 0, 0.04],
        "background": [1, 1, 1, 0],
        "wave": [0, 0, 0, 1],
    }


def test_only_the_call_needs_pandas():
    program = "import sys; from actionvote import Summary, to_dataframe; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "actionvote.export.dataframe" in modules
    assert "pandas" not in modules
