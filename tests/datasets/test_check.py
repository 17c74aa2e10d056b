import numpy as np
import pytest

from actionvote.datasets.check import check_examples, find_problems
from actionvote.datasets.example import Example
from actionvote.datasets.read import read_examples
from actionvote.errors import DataError
from tests.datasets.files import put, put_videos

ROWS = {
    "a.avi,walk,0,2.04,-5,-5,70,50,s1": None,
    "a.avi,walk,1,2.5": "end 2.5 s is outside",
    "a.avi,walk,2,": "start 2 s is outside",
    "a.avi,walk,1.5,1": "end 1 s is before start 1.5 s",
    "a.avi,walk,1,1": "end 1 s is not after start 1 s",
    "a.avi,walk,-1,1": "start -1 s is not a time from 0 on",
    "gone.avi,walk": "gone.avi: no such video",
    "gone.avi,walk,0,1": None,
    "text.avi,walk": "text.avi: ",
    "a.avi,walk,,,30,5,10,40": "the box 30,5,10,40 is empty",
    "a.avi,walk,,,64,0,90,40": "the box 64,0,90,40 is outside the 64x48 picture",
    "a.avi,walk,,,0.1,0.2,0.6,0.9": "must be in pixels",
    "a.avi,run\x00": "holds a control character",
    "a.avi,Walk": "the label 'Walk' differs only in case from 'walk'",
    "a.avi,walk\u200b": "differs only in case, spacing or encoding from 'walk'",
    "a.avi,walk,,,,,,,S1": "the group 'S1' differs only in case from 's1'",
}


def test_all_problems_come_together_and_name_their_rows(tmp_path):
    put_videos(tmp_path, "a.avi")
    put(tmp_path / "text.avi", "not a video")
    table = put(tmp_path / "t.csv", "\n".join(["video,label,start,end,x1,y1,x2,y2,group", *ROWS]))
    with pytest.raises(DataError) as raised:
        check_examples(read_examples(table))
    expected = [(row, cause) for row, cause in enumerate(ROWS.values(), 2) if cause]
    for problem, (row, cause) in zip(raised.value.problems, expected, strict=True):
        assert problem.startswith(f"{table}, row {row}: ")
        assert cause in problem


def test_arrays_are_checked_too():
    frames = np.zeros((25, 48, 64), np.uint8)
    assert find_problems([Example(frames, "a", end=1), Example(frames, "a", end=3)]) == [
        "example 2: end 3 s is outside <array>, which lasts 1 s"
    ]


def test_a_feature_file_of_several_videos_needs_an_entry(tmp_path):
    file = put(tmp_path / "f.txt", "# point-type y x t\n# a\n# b\n")
    examples = [Example(file, "x", entry=entry) for entry in ("a", "c", None)]
    absent, unnamed = find_problems(examples)
    assert "has no video named 'c'" in absent
    assert "holds 2 videos" in unnamed


def test_a_real_table_passes(data):
    examples = read_examples(data / "jhmdb.csv")
    assert (len(examples), len({e.label for e in examples})) == (660, 21)
    assert find_problems(examples[::30]) == []
