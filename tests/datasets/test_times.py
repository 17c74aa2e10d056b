"""The ways in which a table tells the time: each is read right, or refused."""

import pandas as pd
import pytest

from actionvote import Event
from actionvote.datasets.dataframes import read_data_frame
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError, ActionVoteWarning
from actionvote.export.frame_table import FrameTable
from tests.datasets.files import brief, put, put_videos, saved_ways

EXPECTED = [("a.avi", "jump", 0.2, 0.8), ("a.avi", "wave", 1.2, 2)]


def action(frame):
    return "jump" if 5 <= frame < 20 else "wave" if frame >= 30 else ""


def flags(frame):
    return f"{action(frame) == 'jump':d},{action(frame) == 'wave':d}"


def table(header, line, frames=range(50)):
    return "\n".join([header, *map(line, frames)])


READ = {
    "duration": "video,time,behavior,duration\na.avi,0.2,jump,0.6\na.avi,1.2,wave,0.8",
    "length": "video,label,Start,Length\na.avi,jump,0.2,0.6\na.avi,wave,1.2,0.8",
    "in and out": "video,label,In,Out\na.avi,jump,0.2,0.8\na.avi,wave,1.2,2",
    "ms": "video,label,From (ms),To (ms)\na.avi,jump,200,800\na.avi,wave,1200,2000",
    "frames": "video,label,StartFrame,end_frame\na.avi,jump,5,19\na.avi,wave,30,49",
    "counted frames": "video,label,frame,duration (frames)\na.avi,jump,5,15\na.avi,wave,30,20",
    "either": "video,label,start,end,first frame,last frame\na.avi,jump,,,5,19\na.avi,wave,1.2,2,,",
    "SimBA": "Video,Event,Start_time,End Time,Start_frame,End_frame,Bout_time\n"
    "a,jump,0.2,0.8,5,19,0.6\na,wave,1.2,2.0,30,49,0.8",
    "edges": "Video file,Trial time,Behavior,Event\na.avi,0.2,jump,state start\n"
    "a.avi,1.2,wave,state start\na.avi,2,wave,state stop\na.avi,0.8,jump,state stop",
    "edges with subjects": "video,subject,behavior,status,time\n"
    "a.avi,s,jump,ON,0.2\na.avi,s,jump,OFF,0.8\na.avi,s,wave,ON,1.2\na.avi,s,wave,OFF,2",
    "samples": table("video,frame,label", lambda n: f"a.avi,{n},{action(n)}"),
    "only the labelled": table(
        "video,frame,label", lambda n: f"a.avi,{n},{action(n)}", filter(action, range(50))
    ),
    "every fifth": table("video,frame,label", lambda n: f"a.avi,{n},{action(n)}", range(0, 50, 5)),
    "Solomon": table("Time,Behaviour", lambda n: f"{n / 25:.2f},{action(n)}", range(0, 51, 5)),
    "no video column": "label,start,end\njump,0.2,0.8\nwave,1.2,2",
    "flags": table("video,frame,time,jump,wave", lambda n: f"a.avi,{n},{n / 25},{flags(n)}"),
    "flags from 1": table("Frame,jump,wave", lambda n: f"{n + 1},{flags(n)}"),
    "flags by time": table("time,jump,wave", lambda n: f"{n / 25},{flags(n)}", range(0, 51, 5)),
    "flags with empty columns": table(",jump,wave,,", lambda n: f"{n},{flags(n)},,"),
    "flags alone": table("background,jump,wave", lambda n: f"{not action(n)},{flags(n)}"),
    "SimBA's results": table(
        ",Nose_x,In_zone,Probability_jump,Probability_wave,jump,wave",
        lambda n: f"{n},{n}.5,1,0.4,0.6,{flags(n)}",
    ),
}
DEEPETHOGRAM = table(
    ",background,jump,wave",
    lambda n: f"{n},-1,-1,-1" if n in (22, 23) else f"{n},{not action(n):d},{flags(n)}",
)


@pytest.fixture
def folder(tmp_path):
    put_videos(tmp_path, "a.avi", "b.avi")
    return tmp_path


@pytest.mark.parametrize("name", READ)
def test_each_way_gives_the_same_bouts(folder, name):
    for path in saved_ways(folder / "a.csv", READ[name]):
        assert brief(read_examples(path)) == EXPECTED


def test_deepethogram(folder):
    for path in saved_ways(folder / "a_labels.csv", DEEPETHOGRAM):
        assert brief(read_examples(path)) == EXPECTED


def test_simba_keeps_its_videos_in_a_folder_of_their_own(tmp_path):
    put_videos(tmp_path, "videos/a.avi")
    assert brief(read_examples(put(tmp_path / "logs/bouts.csv", READ["SimBA"]))) == EXPECTED


def test_a_frame_table_of_ours_comes_back_from_a_folder_of_its_own(tmp_path):
    (video,) = put_videos(tmp_path, "recordings/a.avi")
    ranges = {"frame": (0.2, 0.8), "=time": (0.4, 2), "track": (0, 0.04)}
    events = [Event(str(video), n, a, b, 1, 0, (0, 0, 1, 1)) for n, (a, b) in ranges.items()]
    put(tmp_path / "tables/a_labels.csv", "".join(FrameTable(video, events).lines()))
    with pytest.warns(ActionVoteWarning, match=r"took .*recordings/a\.avi for its video"):
        assert {e.label: (e.start, e.end) for e in read_examples(tmp_path / "tables")} == ranges
    put_videos(tmp_path, "others/a.avi")
    with pytest.raises(ActionVoteError, match=r"its video could be .*others/a\.avi or"):
        read_examples(tmp_path / "tables")


def test_targets_are_told_from_features_with_a_warning(folder):
    text = table(",In_zone,Nose_x,jump,wave", lambda n: f"{n},1,{n}.5,{flags(n)}")
    with pytest.warns(ActionVoteWarning, match="took these for actions: jump, wave$"):
        assert brief(read_examples(put(folder / "a.csv", text))) == EXPECTED


def test_the_flags_of_two_subjects_stay_apart(folder):
    text = table("frame,subject,run", lambda n: f"{n},m1,{n < 30}\n{n},m2,{n >= 20}")
    examples = read_examples(put(folder / "a.csv", text))
    assert [(e.group, e.start, e.end) for e in examples] == [("m1", 0, 1.2), ("m2", 0.8, 2)]


def test_each_actor_has_bouts_and_a_box_of_its_own(folder):
    text = table(
        "video,frame,track,label,x1,y1,x2,y2",
        lambda n: f"a.avi,{n},0,walk,{n},0,{n + 9},9\na.avi,{n},1,sit,40,20,60,40",
        range(10),
    )
    assert [(e.label, e.end, e.box) for e in read_examples(put(folder / "t.csv", text))] == [
        ("walk", 0.4, (0, 0, 18, 9)),
        ("sit", 0.4, (40, 20, 60, 40)),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("video,label,début,fin\na.avi,x,0.2,0.8\na.avi,y,1,2", "rows differ in 'début'"),
        ("video,label,,\na.avi,x,0.2,0.8\na.avi,y,1,2", "rows differ in ''"),
        ("video,label,von,bis\na.avi,x,0.2,0.8\nb.avi,y,1,2", "'von' and 'bis' seem to hold"),
        ("video,label,f0,f1\na.avi,x,5,20\nb.avi,y,30,50", "'f0' and 'f1' seem to hold"),
        ("video,label,t0,t1\na.avi,x,200,800", "'t0' and 't1' seem to hold"),
        ("video,label,start,until\na.avi,x,0.2,0.8", "'start' and 'until' seem to hold"),
        ("video,label,span\na.avi,x,0:00.2-0:01", "'span' seems to hold times"),
        ('video,label,segment\na.avi,x,"[0.2, 0.8]"', "'segment' seems to hold times"),
        ("video,label,time\na.avi,x,0.5\nb.avi,y,1", "'time' seems to hold times"),
        ("video,label,frame\na.avi,x,30", "'frame' seems to hold times"),
        ("video,label,tc\na.avi,x,00:00:01:05", "'tc' seems to hold times"),
        ("video,label,duration\na.avi,x,0.5\na.avi,y,1", "rows differ in 'duration'"),
        ("video,label,start\na.avi,x,0\na.avi,y,1", "would overlap; give each its 'end'"),
        ("video,label,time\na.avi,x,0.2\na.avi,y,0.9", "neither ranges nor steady samples"),
        ("video,label,start frame,duration\na.avi,x,5,1", "must have one unit"),
        ("video,label,time,duration\na.avi,x,1,", "row 2: the duration is empty"),
        ("video,label,start frame,end frame\na.avi,x,5,51", "row 2: frame 51 is outside"),
        ("video,label,start frame,end frame\na.avi,x,0.2,1", "row 2: frame 0.2 is not a whole"),
        (READ["edges"].replace("wave,state stop", "wave,halt"), "row 4: the event is 'halt'"),
        (READ["edges"].rpartition("\n")[0], "row 2: 'jump' starts but never stops"),
        (table("video,frame,label,on", lambda n: f"a.avi,{n},x,{n % 2}"), "which rows count"),
        (table("frame,label,p", lambda n: f"{n},x,0.2\n{n},y,0.8"), "every action is listed"),
        (table("frame,x", lambda n: f"{n},1", range(60)), "row 61: frame 59 is outside"),
        (table("frame,x", lambda n: f"{n},{1 + (n == 7)}"), "row 9: x is '2', not 0 or 1"),
        (table("frame,x", lambda n: f"{n},0.3"), "no column holds only 0 and 1"),
        (table("background,x", lambda n: "0,1", range(25)), "has 25 rows for the 50 frames"),
    ],
    ids=range(26),
)
def test_doubtful_times_are_refused(folder, text, message):
    with pytest.raises(ActionVoteError, match=message):
        read_examples(put(folder / "a.csv", text))


@pytest.mark.parametrize(
    "text",
    [
        "video,label,duration,frames,fps\na.avi,x,2,50,25\nb.avi,y,2,50,25",
        "video,label,date,time\na.avi,x,2024-05-01,14:30\nb.avi,y,2024-05-02,09:15",
        ",id,video,label,class_id,confidence\n0,7,a.avi,x,0,0.5\n1,8,a.avi,y,1,0.7",
        "video,label,age,weight,litter,mouse\na.avi,x,8,25,3,5000\nb.avi,y,9,27,4,5001",
        "video,label,event,in frame\na.avi,x,final,yes\nb.avi,y,heat,no",
    ],
)
def test_other_numbers_leave_whole_clips(folder, text):
    examples = read_examples(put(folder / "t.csv", text))
    assert [(e.label, e.start, e.end) for e in examples] == [("x", None, None), ("y", None, None)]


def test_a_data_frame_keeps_one_example_to_a_row(folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert brief(read_data_frame(pd.read_csv(put(folder / "t.csv", READ["frames"])))) == EXPECTED
    with pytest.raises(ActionVoteError, match="rows differ in 'trial time'"):
        read_data_frame(pd.read_csv(put(folder / "t.csv", READ["edges"])))
