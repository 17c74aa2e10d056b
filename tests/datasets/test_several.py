import pytest

from actionvote import read_examples
from actionvote.errors import ActionVoteWarning, DataError, InputError
from tests.datasets.files import brief, put, put_videos


def test_several_data_are_joined_and_each_is_read_once(tmp_path):
    put_videos(tmp_path, "clips/wave/a.avi", "b.avi")
    table = put(tmp_path / "labels.csv", "video,label,start,end\nb.avi,jump,0,1\n")
    again = put(tmp_path / "again.csv", "video,label,start,end\nclips/../b.avi,jump,0,1.0\n")
    examples = read_examples(tmp_path / "clips", table, tmp_path / "clips/../labels.csv", again)
    assert brief(examples) == [("a.avi", "wave", None, None), ("b.avi", "jump", 0, 1)]


def test_the_problems_of_all_data_come_in_one_report(tmp_path):
    tables = [put(tmp_path / f"{n}.csv", "video,label,start\nb.avi,jump,soon\n") for n in "ab"]
    with pytest.raises(DataError, match=r"a.csv, row 2: .*\n.*b.csv, row 2: "):
        read_examples(*tables)


def test_an_empty_table_among_several_is_named_and_an_empty_folder_refused(tmp_path):
    put_videos(tmp_path, "clips/wave/a.avi")
    with pytest.warns(ActionVoteWarning, match=r"empty\.csv: holds no labelled clips"):
        read_examples(tmp_path / "clips", put(tmp_path / "none/empty.csv", "video,label\n"))
    with pytest.raises(InputError, match="none: holds no labelled clips"):
        read_examples(tmp_path / "clips", tmp_path / "none")


def test_a_table_has_no_parts(tmp_path):
    table = put(tmp_path / "day #1.csv", "video,label\na.avi,x")
    assert len(read_examples(table)) == 1
    with pytest.raises(InputError, match=r"day #1\.csv: has no parts"):
        read_examples(f"{table}#x")
