import pytest

from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteWarning, DataError
from tests.datasets.files import brief, put, put_videos, put_workbook

NEW = """\
Observation id,Source,Time offset (s),video,Subject,Behavior,Behavior type,Start (s),Stop (s),\
Duration (s),Media file name
o1,player #1:/lab/a.avi|player #2:/lab/b.avi,0.000,7,m1,groom,STATE,0.500,1.250,0.750,/lab/a.avi
o1,player #1:/lab/a.avi|player #2:/lab/b.avi,0.000,7,m1,rear,STATE,1.000,2.000,1.000,NA
"""
OLD = """\
Observation id,Media file,Total length,FPS,Subject,Behavior,Behavior type,Start (s),Stop (s)
o1,C:\\lab\\a.avi,2.000,25.0,m1,groom,STATE,0.500,1.250
o1,C:\\lab\\a.avi,2.000,25.0,m1,rear,STATE,1.000,2.000
"""
TABULAR = """\
Observation id,Source,Subject,Behavior,Behavior type,Time,Media file name
o1,player #1:a.avi,m1,groom,START,0.500,a.avi
o1,player #1:a.avi,m1,rear,START,1.000,a.avi
o1,player #1:a.avi,m1,groom,STOP,1.250,a.avi
o1,player #1:a.avi,m1,rear,STOP,2.000,a.avi
"""
OLD_TABULAR = """\
Observation id,o1

Player #1,a.avi
Time offset (s),0.0

Time,Media file path,Total length,FPS,Subject,Behavior,Comment,Status
0.500,a.avi,2.000,25.0,m1,groom,,START
1.000,a.avi,2.000,25.0,m1,rear,,START
1.250,a.avi,2.000,25.0,m1,groom,,STOP
2.000,a.avi,2.000,25.0,m1,rear,,STOP
"""
EXPECTED = [("a.avi", "groom", 0.5, 1.25), ("a.avi", "rear", 1, 2)]


@pytest.fixture
def read(tmp_path):
    put_videos(tmp_path, "a.avi", "b.avi")
    return lambda text: read_examples(put(tmp_path / "export.tsv", text.replace(",", "\t")))


@pytest.mark.parametrize("text", [NEW, OLD, TABULAR, OLD_TABULAR])
def test_each_layout_gives_the_same_bouts(read, tmp_path, text):
    rows = [line.split(",") for line in text.splitlines()]
    for examples in (read(text), read_examples(put_workbook(tmp_path / "export.xlsx", rows))):
        assert brief(examples) == EXPECTED
        assert {(e.video, e.group) for e in examples} == {(tmp_path / "a.avi", "m1")}


def test_subjects_who_share_a_video_are_not_groups(read):
    assert [e.group for e in read(OLD.replace("m1,rear", "m2,rear"))] == [None, None]


def test_point_events_are_left_out_with_a_warning(read):
    with pytest.warns(ActionVoteWarning, match=r"left out point events.*1 of peck"):
        assert brief(read(OLD + "o1,C:\\lab\\a.avi,2.000,25.0,m1,peck,POINT,1.5,1.5")) == EXPECTED


def test_an_observation_longer_than_its_video_gets_a_warning(read):
    with pytest.warns(ActionVoteWarning, match="only if that video was played first"):
        read(OLD.replace("2.000,25", "9.000,25"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NEW.replace("0.000", "4.000"), "row 2: .* time offset of 4 s"),
        (OLD_TABULAR.replace("(s),0.0", "(s),-2.5"), "row 7: .* time offset of -2.5 s"),
        (NEW.replace("#1:", "#1:/lab/b.avi;"), "row 2: .* is not the first file"),
        (NEW.replace("#1:", "#1:/lab/b.avi;"), "row 3: names no media file"),
        (OLD.replace("a.avi", "b.avi", 1), "row 3: .* shares its observation"),
        (TABULAR.replace("rear,STOP", "rear,START"), "row 3: 'rear' starts but never stops"),
        (TABULAR.replace("m1,rear,STOP", "m2,rear,STOP"), "row 5: 'rear' stops but never started"),
    ],
)
def test_doubtful_times_are_refused(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)
