import gzip
import json

import pytest

from actionvote.datasets.check import check_examples
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError, ActionVoteWarning, DataError
from tests.datasets.files import brief, late_video_bytes, put, put_videos, saved_ways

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


def export(source, lengths, *bouts, offset=0):
    head = "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,"
    rows = (f"o,player #1:{source},{offset},{lengths},,{bout},NA\n" for bout in bouts)
    return f"{head}Behavior type,Start (s),Stop (s),Media file name\n{''.join(rows)}"


def project(**changes):
    events = [[0.5, "groom"], [1, "rear"], [1.25, "groom"], [2, "rear"]]
    observation = {
        "type": "MEDIA",
        "file": {"1": ["C:/lab/a.avi"], "2": ["C:/lab/b.avi"]},
        "time offset": 0.0,
        "events": [[time, "m1", code, "", "", 0] for time, code in events],
    }
    kinds = {"groom": "State event", "rear": "State event with coding map", "peck": "Point event"}
    ethogram = {str(n): {"code": code, "type": kinds[code]} for n, code in enumerate(kinds)}
    return {"behaviors_conf": ethogram, "observations": {"day #1": observation | changes}}


@pytest.mark.parametrize("text", [NEW, OLD, TABULAR, OLD_TABULAR])
def test_each_layout_gives_the_same_bouts(read, tmp_path, text):
    for path in saved_ways(tmp_path / "export.csv", text):
        examples = read_examples(path)
        assert brief(examples) == EXPECTED
        assert {(e.video, e.group) for e in examples} == {(tmp_path / "a.avi", "m1")}


@pytest.mark.parametrize(
    "name", ["subject", "time", "status", "source", "behavior", "start,stop", "Total length"]
)
@pytest.mark.parametrize("text", [NEW, TABULAR])
def test_a_variable_may_have_any_name(read, text, name):
    values = "9," * len(name.split(","))
    examples = read(text.replace("Subject", f"{name},Subject").replace("m1", f"{values}m1"))
    assert (brief(examples), examples[0].group) == (EXPECTED, "m1")


@pytest.mark.parametrize("name", ["Subject", "Time"])
def test_a_heading_that_boris_dropped_for_a_variable(read, name):
    header, rows = TABULAR.replace("m1", "9,m1").split("\n", 1)
    header = header.replace(f",{name}", "").replace("Source", f"Source,{name}")
    examples = read(f"{header},\n{rows}")
    assert (brief(examples), examples[0].group) == (EXPECTED, "m1")


def test_subjects_who_share_a_video_are_not_groups(read):
    assert [e.group for e in read(OLD.replace("m1,rear", "m2,rear"))] == [None, None]


def test_nested_bouts_pair_by_their_modifiers(read):
    rows = ["tail,START,0.2", "ear,START,0.5", "ear,STOP,1", "tail,STOP,1.8"]
    head = "Source,Subject,Behavior,Modifier #1,Behavior type,Time\n"
    examples = read(head + "".join(f"player #1:a.avi,,groom,{row}\n" for row in rows))
    assert brief(examples) == [("a.avi", "groom", 0.2, 1.8), ("a.avi", "groom", 0.5, 1)]


def test_a_point_event_gets_the_second_round_it_within_its_file(read):
    points = [f"peck,POINT,{time},{time}" for time in (0.1, 1, 1.9, 2, 4)]
    with pytest.warns(ActionVoteWarning, match="the 1 s round each point of peck"):
        examples = read(export("a.avi;b.avi", "2.000;2.000", *points))
    assert [(e.video.stem, e.start, e.end) for e in examples] == [
        *[("a", 0, 0.6), ("a", 0.5, 1.5), ("a", 1.4, 2), ("b", 0, 0.5), ("b", 1.5, 2)]
    ]


@pytest.mark.parametrize("lengths", ["2.000;2.000|7.000", "NA;NA", ""])
@pytest.mark.parametrize("offset", [0, 3600.5, -1])
def test_a_playlist_and_an_offset_give_each_video_its_own_times(read, lengths, offset):
    times = [(0.5, 2.01), (1.5, 2.5), (2, 3), (3.5, 4)]
    bouts = [f"x,STATE,{start + offset},{end + offset}" for start, end in times]
    examples = read(export("a.avi;b.avi|player #2:c.avi", lengths, *bouts, offset=offset))
    assert [(e.video.stem, e.start, e.end) for e in examples] == [
        *[("a", 0.5, 2), ("a", 1.5, 2), ("b", 0, 0.5), ("b", 0, 1), ("b", 1.5, 2)]
    ]


def test_the_playlists_of_the_older_layouts(read):
    later = OLD.replace("2.000,25", "4.000,25") + "o1,b.avi,4.000,25.0,m1,run,STATE,2.5,3"
    assert brief(read(later)) == [*EXPECTED, ("b.avi", "run", 0.5, 1)]
    listed = OLD_TABULAR.replace("#1,a.avi", "#1,b.avi\nPlayer #1,a.avi").replace(",0.0", ",-2")
    assert brief(read(listed)) == EXPECTED


def test_a_players_clock_runs_with_the_sound(read, tmp_path):
    put(tmp_path / "late.mkv", late_video_bytes())
    bouts = "x,STATE,0,1.5", "y,STATE,2,4", "z,STATE,3.5,4", "w,STATE,4.5,5"
    with pytest.warns(ActionVoteWarning, match="row 4: left out bouts with sound but no picture"):
        examples = read(export("late.mkv;a.avi", "4.000;2.000", *bouts))
    assert brief(examples) == [
        *[("late.mkv", "x", 0, 0.5), ("late.mkv", "y", 1, 2), ("a.avi", "w", 0.5, 1)]
    ]


def test_a_video_that_was_cut_since_gets_a_warning(read):
    with pytest.warns(ActionVoteWarning, match="lasted 9 s in BORIS but lasts 2 s"):
        read(export("a.avi", "9.000", "x,STATE,0,1"))


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("day 1/a.avi", "exports/day 1/a.avi"),
        ("day 1/a.avi", "day 1/a.avi"),
        ("../raw/a.avi", "exports/a.avi"),
        ("/home/lab/A.AVI", "videos/a.avi"),
        ("a;b.avi", "a;b.avi"),
    ],
)
def test_media_are_found_near_the_export(tmp_path, written, place):
    (video,) = put_videos(tmp_path, place)
    path = put(tmp_path / "exports/e.csv", export(written, "2.000", "x,STATE,0,1"))
    assert read_examples(path)[0].video.samefile(video)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NEW.replace("0.000", "1.000"), "row 2: start -0.5 s is not a time from 0 on"),
        (export("a.avi", "2.000", "x,STATE,1,2.5"), "row 2: end 2.5 s is outside"),
        (export("gone.avi;a.avi", "NA;NA", "x,STATE,1,2"), "gone.avi: no such video"),
        (export("NA", "NA", "x,STATE,1,2"), "row 2: names no media file"),
        (OLD.replace("2.000,25", "9.000,25"), "row 2: the observation has more files than"),
        (TABULAR.replace("rear,STOP", "rear,START"), "row 3: 'rear' starts but never stops"),
        (TABULAR.replace("m1,rear,STOP", "m2,rear,STOP"), "row 5: 'rear' stops but never started"),
    ],
)
def test_doubtful_times_are_refused(read, text, message):
    with pytest.raises(DataError, match=message):
        check_examples(read(text))


def test_a_project_gives_what_its_export_does(read, tmp_path):
    text = json.dumps(project())
    for path in (
        put(tmp_path / "p.boris", text),
        put(tmp_path / "P.BORIS", text.encode("utf-8-sig")),
        put(tmp_path / "p.boris.gz", gzip.compress(text.encode())),
    ):
        assert brief(read_examples(path)) == EXPECTED


def test_a_project_with_a_playlist_by_the_cameras_calendar(read, tmp_path):
    events = [
        [1e9 + 100 + time, "", "groom", m, ""] for time, m in ((0, 1), (0.5, 2), (1, 2), (2, 1))
    ]
    document = project(
        file={"1": ["a.avi", "b.avi"]},
        media_creation_date_as_offset=True,
        media_info={"media_creation_time": {"a.avi": 1e9, "b.avi": 1e9 + 100}},
        events=events,
    )
    examples = read_examples(put(tmp_path / "p.boris", json.dumps(document)))
    assert brief(examples) == [("b.avi", "groom", 0, 2), ("b.avi", "groom", 0.5, 1)]


def test_observations_are_chosen_by_name_and_live_ones_left_out(read, tmp_path):
    document = project()
    document["observations"]["field"] = project(type="LIVE", file=[])["observations"]["day #1"]
    path = put(tmp_path / "p.boris", json.dumps(document))
    assert brief(read_examples(f"{path}#day #1")) == EXPECTED
    with pytest.warns(ActionVoteWarning, match="left out observations of no video: field"):
        assert brief(read_examples(path)) == EXPECTED


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (project(events=[[1, "", "groom", "", ""]]), "event at 1.000 s: 'groom' starts but never"),
        (project(events=[[1, "", "fly", "", ""]]), "'fly' is not in the ethogram"),
        (project(file={"1": []}), "observation 'day #1': names no media file"),
        ({"observations": {}}, "is not a BORIS project: it lacks 'behaviors_conf'"),
    ],
)
def test_a_projects_faults(read, tmp_path, document, message):
    with pytest.raises(ActionVoteError, match=message):
        read_examples(put(tmp_path / "p.boris", json.dumps(document)))
