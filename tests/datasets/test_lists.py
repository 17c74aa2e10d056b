import pytest

from actionvote.datasets.read import read_examples
from actionvote.errors import DataError
from tests.datasets.files import put, put_videos

YOYO, ARCHERY = "YoYo/v_YoYo_g08_c01.avi", "Archery/v_Archery_g09_c02.avi"


def labels(folder, text, name="list.txt"):
    examples = read_examples(put(folder / name, text))
    assert all(example.video.exists() for example in examples)
    return [example.label for example in examples]


@pytest.mark.parametrize(
    "text", [f"{YOYO} 2\r\n{ARCHERY} 1\r\n", f"{YOYO}\r\n{ARCHERY}\r\n", f"{YOYO} 1\n{ARCHERY} 0"]
)
def test_ucf101_as_its_archives_unpack(tmp_path, text):
    put_videos(tmp_path / "UCF-101", YOYO, ARCHERY)
    put(tmp_path / "ucfTrainTestlist" / "classInd.txt", "1 Archery\r\n2 YoYo\r\n")
    examples = read_examples(put(tmp_path / "ucfTrainTestlist" / "list01.txt", text))
    assert [(e.video, e.label, e.group) for e in examples] == [
        (tmp_path / "ucfTrainTestlist/../UCF-101" / YOYO, "YoYo", "g08"),
        (tmp_path / "ucfTrainTestlist/../UCF-101" / ARCHERY, "Archery", "g09"),
    ]


def test_class_names_come_from_a_label_map_or_stay_numbers(tmp_path):
    put_videos(tmp_path, "videos/clips/take 1.avi", "videos/clips/b.avi")
    text = "clips/take 1.avi 0\nclips/b.avi 1 2\n"
    assert labels(tmp_path, text, "train.csv") == ["0", "1", "2"]
    put(tmp_path / "label_map.txt", "air drumming\nwave\nwalk\n")
    assert labels(tmp_path, text) == ["air drumming", "wave", "walk"]


def test_folders_name_the_classes_only_where_they_match_the_numbers(tmp_path):
    put_videos(tmp_path, "walk/a.avi", "walk/b.avi", "run/c.avi")
    assert labels(tmp_path, "walk/a.avi 0\nwalk/b.avi 0\nrun/c.avi 1") == ["walk", "walk", "run"]
    assert labels(tmp_path, "walk/a.avi 0\nwalk/b.avi 1\nrun/c.avi 1") == ["0", "1", "1"]


def test_a_frame_count_is_not_a_class(tmp_path):
    for number in (1, 2):
        put(tmp_path / "rawframes" / "a" / f"img_{number:05}.jpg", "")
    assert labels(tmp_path, "a 163 3") == ["3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clips/a.avi", "line 1: gives no class"),
        ("clips/a.avi 0\n\nclips/a.avi -1", "line 3: gives no class"),
        ("clips/a.avi 5", "line 1: the file of class names has no class 5"),
    ],
)
def test_refusals(tmp_path, text, message):
    put_videos(tmp_path, "clips/a.avi")
    put(tmp_path / "label_map.txt", "wave\n")
    with pytest.raises(DataError, match=message):
        labels(tmp_path, text)
