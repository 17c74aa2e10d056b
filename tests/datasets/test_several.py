import pytest

from actionvote import read_examples
from actionvote.errors import DataError, InputError
from tests.datasets.files import brief, put, put_videos


def test_several_data_are_joined_and_each_is_read_once(tmp_path):
    put_videos(tmp_path, "clips/wave/a.avi", "b.avi")
    table = put(tmp_path / "labels.csv", "video,label,start,end\nb.avi,jump,0,1\n")
    examples = read_examples(tmp_path / "clips", table, tmp_path / "clips/../labels.csv")
    assert brief(examples) == [("a.avi", "wave", None, None), ("b.avi", "jump", 0, 1)]


def test_the_problems_of_all_data_come_in_one_report(tmp_path):
    tables = [put(tmp_path / f"{n}.csv", "video,label,start\nb.avi,jump,soon\n") for n in "ab"]
    with pytest.raises(DataError, match=r"a.csv, row 2: .*\n.*b.csv, row 2: "):
        read_examples(*tables)


def test_one_empty_data_among_several_is_named(tmp_path):
    put_videos(tmp_path, "clips/wave/a.avi")
    with pytest.raises(InputError, match=r"empty\.csv: holds no labelled clips"):
        read_examples(tmp_path / "clips", put(tmp_path / "empty.csv", "video,label\n"))
