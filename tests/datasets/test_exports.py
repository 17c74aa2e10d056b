import json

import pytest

from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError, ActionVoteWarning
from tests.datasets import test_boris, test_elan, test_times
from tests.datasets.files import brief, put, put_videos, put_workbook


def boris(video, label):
    return test_boris.export(video, "2.000", f"{label},STATE,0,1")


@pytest.mark.parametrize(("videos", "exports"), [(".", "."), ("raw", "."), ("videos", "exports")])
def test_a_folder_of_exports(tmp_path, videos, exports):
    put_videos(tmp_path / videos, "a.avi", "b.avi", "unscored.avi")
    put(tmp_path / exports / "1.csv", boris(f"{videos}/a.avi", "jump"))
    put(tmp_path / exports / "2.tsv", boris(f"{videos}/b.avi", "wave").replace(",", "\t"))
    put(tmp_path / exports / "~$1.xlsx", "Excel's lock")
    for folder in (tmp_path, tmp_path / exports):
        assert brief(read_examples(folder)) == [("a.avi", "jump", 0, 1), ("b.avi", "wave", 0, 1)]


def test_a_project_and_its_export_count_once_and_findings_not_at_all(tmp_path):
    put_videos(tmp_path, "a.avi")
    put(tmp_path / "export.csv", test_boris.NEW)
    put(tmp_path / "project.boris", json.dumps(test_boris.project()))
    put(tmp_path / "session.eaf", test_elan.EAF)
    put(tmp_path / "a.csv", "video,label,start,end,confidence\na.avi,found,0,1,0.9")
    with pytest.warns(ActionVoteWarning, match=r"left out tables, to be given by name: a\.csv"):
        assert [e.label for e in read_examples(tmp_path)] == ["groom", "rear", "écart"]


@pytest.mark.parametrize(("video", "table"), [("a/a.avi", "a/a_labels.csv"), ("a.avi", "a.csv")])
def test_tables_that_are_named_after_their_videos(tmp_path, video, table):
    put_videos(tmp_path, video)
    put(tmp_path / table, test_times.DEEPETHOGRAM)
    assert brief(read_examples(tmp_path)) == test_times.EXPECTED


def test_subfolders_keep_labelling_clips_beside_other_tables(tmp_path):
    put_videos(tmp_path, "jump/a.avi", "wave/b.avi")
    put(tmp_path / "jump/a.csv", "frame,x,visible\n0,3.5,1\n1,4.5,1")
    put(tmp_path / "notes.csv", b"caf\xe9")
    assert [e.label for e in read_examples(tmp_path)] == ["jump", "wave"]
    put(tmp_path / "old.csv", boris("gone.avi", "sit"))
    with pytest.warns(ActionVoteWarning, match=r"left out labels of other videos: old\.csv"):
        assert [e.label for e in read_examples(tmp_path)] == ["jump", "wave"]


def test_an_export_that_cannot_be_read_is_not_passed_over(tmp_path):
    put_videos(tmp_path, "raw/a.avi")
    put(tmp_path / "a.csv", boris("raw/a.avi", "écart").encode("cp1252"))
    with pytest.raises(ActionVoteError, match=r"a\.csv: line 2 is not UTF-8"):
        read_examples(tmp_path)


ETHOVISION = "Number of header lines:,4\nUnit,cm²\nTrial time,Recording time,Behavior,Event\n"


@pytest.mark.parametrize(
    ("name", "content", "tool"),
    [
        ("a.xml", "<?xml version='1.0'?>\r\n<annotations>\r\n  <version>1.1</version>", "CVAT"),
        ("a.json", '{"project": {"vid_list": ["1"]}, "attribute": {}, "metadata": {}}', "VIA"),
        ("a.json", '{"_via_settings": {}, "_via_img_metadata": {}}', "VIA"),
        ("a.csv", "# Exported using VGG Image Annotator\n1_x,a.avi,0,1,2\n", "VIA"),
        ("a.txt", ETHOVISION.replace(",", ";").encode("utf-16"), "EthoVision"),
        ("a.csv", ETHOVISION.encode("cp1252"), "EthoVision"),
        ("a.xlsx", ETHOVISION, "EthoVision"),
        ("a.xlsx", "Time_Relative_sf,Observation,Behavior,Event_Type", "The Observer"),
        ("a.arch", b"\x01\xff", "Solomon"),
        ("a.csv", "Time;Posture;Hands\n0,00;sit;\n0,20;sit;wave\n", "Solomon"),
        ("other.csv", "Time,Behaviour\n0.00,sit\n0.20,sit\n", "Solomon"),
    ],
    ids=range(11),
)
def test_other_tools_are_refused_by_name(tmp_path, name, content, tool):
    put_videos(tmp_path, "a.avi")
    if name.endswith(".xlsx"):
        put_workbook(tmp_path / name, [line.split(",") for line in content.splitlines()])
    else:
        put(tmp_path / name, content)
    with pytest.raises(ActionVoteError, match=tool):
        read_examples(tmp_path / name)
