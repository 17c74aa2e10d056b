import csv
import gc
import json
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from actionvote import open_video
from actionvote.errors import InputError
from actionvote.export.events import FORMATS
from actionvote.recognizer.pipeline import Pipeline
from tests.footage import save
from tests.recordings import duo, new_recognizer, solo
from tests.video.streams import live_ts, serve_http, serve_rtsp


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "figures.model"
    new_recognizer().save(path)
    return path


@pytest.fixture
def detect(shell, model):
    """Run the command where ``videos`` holds ``duo.mp4``, ``idle.mp4`` and ``solo.mp4``."""
    for name, frames in [("duo", duo()), ("idle", solo(acts=(), seconds=2)), ("solo", solo())]:
        save(Path("videos", f"{name}.mp4"), frames)
    return lambda *arguments: shell("detect", model, *arguments)


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_a_folder_gives_a_table_and_totals(detect):
    status, out, err = vars(detect("videos")).values()
    assert (status, err) == (0, [])
    assert out[0] == "videos/duo.mp4:"
    assert out[1].split() == ["start", "end", "track", "confidence", "action"]
    assert "videos/idle.mp4: no events" in out
    assert [line.split()[:2] for line in out[-3:]] == [
        ["action", "events"],
        ["jack", "2"],
        ["jump", "2"],
    ]


def test_json_has_the_public_keys_and_boxes_on_request(detect):
    plain, boxed = (detect("videos/solo.mp4", "--json", *more) for more in ([], ["--boxes"]))
    assert [record["label"] for record in plain.records] == ["jump", "jack"]
    assert plain.records[0].keys() >= {"video", "label", "start", "end", "confidence", "track"}
    assert "boxes" not in plain.records[0]
    assert boxed.records[0]["boxes"][0].keys() == {"frame", "time", "box"}


def test_the_options_reach_the_detector(detect):
    assert detect("videos/solo.mp4", "--json", "--min-duration", 3).out == []
    (record,) = detect("videos/duo.mp4", "--json", "--region", "0,0,128,96").records
    assert record["label"] == "jump"
    rests = detect("videos/solo.mp4", "--json", "--still").records
    assert [record["label"] for record in rests][:3] == ["jump", "still", "jack"]


def test_a_video_that_fails_does_not_pass_for_one_without_events(detect):
    shutil.copy("videos/duo.mp4", "gone.mp4")
    detect("videos/solo.mp4", "gone.mp4", "-o", "out.vtt")
    earlier = Path("out.gone.vtt").read_text()
    Path("gone.mp4").unlink()
    for output in ("out.vtt", "out.json"):
        assert detect("videos/solo.mp4", "gone.mp4", "videos/idle.mp4", "-o", output).status == 1
    assert Path("out.gone.vtt").read_text() == earlier
    assert Path("out.idle.vtt").read_text() == "WEBVTT\n"
    assert json.loads(Path("out.json").read_text())["results"].keys() == {"solo", "idle"}


def test_each_video_of_a_feature_file_gets_its_own_subtitles(detect, shell):
    assert shell("extract", "videos/solo.mp4", "videos/idle.mp4", "-o", "both.npz").status == 0
    assert detect("both.npz", "-o", "out.vtt").status == 0
    cues = {path.name: path.read_text().count("-->") for path in Path().glob("*.vtt")}
    assert cues == {"out.solo.vtt": 2, "out.idle.vtt": 0}


def test_labels_made_by_hand_are_not_overwritten(detect):
    labels = "video,label,start,end\nvideos/duo.mp4,jump,1,2\n"
    Path("labels.csv").write_text(labels)
    for option in ("-o", "--summary"):
        outcome = detect("videos/solo.mp4", option, "labels.csv")
        assert outcome.status == 2
        assert "labels.csv is not a table that this command wrote" in outcome.err[0]
    assert Path("labels.csv").read_text() == labels
    assert [detect("videos/solo.mp4", "-o", "events.csv").status for _ in range(2)] == [0, 0]


def test_all_outputs_come_from_one_run_which_can_be_repeated(detect):
    files = ["-o", "events.jsonl", "--summary", "sum.csv", "--timeline", "time.png"]
    for _ in range(2):
        outcome = detect("videos/duo.mp4", "videos/idle.mp4", "--json", *files, "--render", "drawn")
        assert outcome.status == 0
    assert Path("events.jsonl").read_text().splitlines() == outcome.out
    assert [(Path(row["video"]).stem, row["action"], row["count"]) for row in rows("sum.csv")] == [
        ("duo", "box", "0"),
        ("duo", "jack", "1"),
        ("duo", "jump", "1"),
        ("idle", "box", "0"),
        ("idle", "jack", "0"),
        ("idle", "jump", "0"),
    ]
    assert Path("time.png").read_bytes().startswith(b"\x89PNG")
    assert [open_video(f"drawn/{name}.mp4").duration for name in ("duo", "idle")] == [2.8, 2]


@pytest.mark.parametrize(
    ("format", "start"),
    [("csv", "video,label"), ("vtt", "WEBVTT"), ("activitynet", "{"), ("mot", ""), ("boris", "0.")],
)
def test_a_format_is_printed_alone_or_saved(detect, format, start):
    printed = detect("videos/solo.mp4", "--format", format).out
    assert printed[0].startswith(start)
    for _ in range(2):
        assert detect("videos/solo.mp4", "--format", format, "-o", "saved.txt").status == 0
    assert len(Path("saved.txt").read_text().splitlines()) == len(printed)


def test_the_summary_has_the_bins_of_its_window(detect):
    options = "--summary", "s.csv", "--bin", 2, "--window", "0:01,", "--still", "--json"
    jack = next(r for r in detect("videos/solo.mp4", *options).records if r["label"] == "jack")
    assert {row["action"] for row in rows("s.csv")} == {"box", "jack", "jump", "still"}
    own = [row for row in rows("s.csv") if row["action"] == "jack"]
    assert [(row["bin_start"], row["count"], row["observed_seconds"]) for row in own] == [
        ("1", "0", "2.000"),
        ("3", "1", "2.000"),
        ("5", "0", "0.600"),
    ]
    assert float(own[1]["latency_seconds"]) == pytest.approx(jack["start"] - 3)


def test_frames_are_marked_where_the_events_have_boxes(detect):
    records = detect("videos/solo.mp4", "--json", "--boxes").records
    for videos in ("videos/solo.mp4", "videos", "videos"):
        assert detect(videos, "--format", "frames", "-o", "tables").status == 0
        table = rows("tables/solo_labels.csv")
        assert (len(table), len(records)) == (140, 2)
        for record in records:
            marked = [int(row["frame"]) for row in table if row[record["label"]] == "1"]
            assert marked == [at["frame"] for at in record["boxes"]]
    printed = detect("videos/idle.mp4", "--format", "frames").out
    assert printed == ["frame,background,box,jack,jump", *(f"{n},1,0,0,0" for n in range(50))]
    assert Path("tables/idle_labels.csv").read_text().splitlines() == printed


def test_a_bad_file_costs_only_its_own_events(detect):
    Path("videos/empty.mp4").touch()
    outcome = detect("videos", "missing.mp4", "-o", "events.csv")
    assert outcome.status == 1
    assert [line.split(": ")[1] for line in outcome.err[:2]] == ["videos/empty.mp4", "missing.mp4"]
    assert len(rows("events.csv")) == 4
    assert detect("missing.mp4", "-o", "events.csv").status == 1
    assert len(rows("events.csv")) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "videos/solo.mp4", "--format", "csv"], "is an input"),
        (["-o", "videos/duo.mp4", "--format", "csv"], "is not a table"),
        (["--render", "videos/solo.mp4"], "is an input"),
        (["-o", "same.csv", "--summary", "./same.csv"], "two outputs"),
        (["-o", "events.doc"], "names no format"),
        (["--timeline", "time.bmp"], "must end in"),
        (["--render", "drawn.gif"], "must end in"),
        (["--json", "--format", "csv"], "cannot both be printed"),
        (["videos/duo.mp4", "--format", "vtt"], "describes one video"),
        (["-", "--render", "drawn"], "needs a recording"),
        (["-", "--format", "frames", "-o", "tables"], "needs a recording"),
        (["a.npz", "--format", "frames", "-o", "tables"], "holds only features"),
        (["--bin", "5"], "add --summary"),
        (["--summary", "s.csv", "--bin", "0"], "expected a bin"),
        (["--summary", "s.csv", "--window", "5"], "START,END"),
        (["--summary", "s.csv", "--window", "5,2"], "start < end"),
        (["--min-gap", "nan"], "minimum gap"),
    ],
)
def test_wrong_usage_does_nothing(detect, arguments, message):
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    outcome = detect("videos/solo.mp4", *arguments)
    assert (outcome.status, outcome.out) == (2, [])
    assert message in outcome.err[0]
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before


def test_a_bag_of_words_is_wrong_usage(shell, clips):
    assert shell("train", clips, "-o", "words.model", "--classifier", "bow-pmk").status == 0
    outcome = shell("detect", "words.model", clips, "--format", "csv")
    assert (outcome.status, outcome.out) == (2, [])


@pytest.fixture
def reading(monkeypatch):
    """Lists the videos that are read, and interrupts the first run that comes to ``solo.mp4``."""
    read, begin = [], Pipeline.__init__

    def spy(pipeline, detector, video, *, live):
        read.append(Path(video).stem)
        if read.count("solo") == 1 and read[-1] == "solo":
            raise KeyboardInterrupt
        begin(pipeline, detector, video, live=live)

    monkeypatch.setattr(Pipeline, "__init__", spy)
    return read


def test_an_interrupted_batch_resumes_and_gives_the_whole_output(detect, reading):
    command = ["videos", "--json", "--boxes", "-o", "events.csv"]
    assert detect(*command).status == 130
    assert not Path("events.csv").exists()
    resumed, table = detect(*command), rows("events.csv")
    assert reading == ["duo", "idle", "solo", "solo"]
    assert (detect(*command, "--no-cache").out, rows("events.csv")) == (resumed.out, table)
    assert reading[4:] == ["duo", "idle", "solo"]


def test_only_what_has_changed_is_read_again_and_keeps_its_place(detect, reading):
    detect("videos")
    detect("videos/duo.mp4", "videos/idle.mp4", "--min-gap", 1)
    assert reading[3:] == ["duo", "idle"]
    detect("videos")
    save(Path("videos/idle.mp4"), duo())
    del reading[3:]
    found = [Path(record["video"]).stem for record in detect("videos", "--json").records]
    assert (reading[3:], found) == (["idle"], ["duo", "duo", "idle", "idle", "solo", "solo"])


def test_a_finished_video_leaves_nothing_for_the_collector(detect):
    """The program puts off full collections, so cycles would pile up over a batch."""

    def garbage(count):
        videos = [shutil.copy("videos/solo.mp4", f"{count}-{n}.mp4") for n in range(count)]
        gc.collect()
        gc.disable()
        try:
            assert detect(*videos, "--no-cache", "--jobs", 1).status == 0
            return gc.collect()
        finally:
            gc.enable()

    garbage(1)
    assert garbage(6) <= garbage(2)


def test_a_drawing_is_made_again_only_if_it_shows_other_work(detect):
    def drawn(*options):
        outcome = detect("videos/idle.mp4", "videos/duo.mp4", "--render", "drawn", *options)
        return sum(line.startswith("Wrote") for line in outcome.err)

    assert drawn() == 2
    first = Path("drawn/duo.mp4").read_bytes()
    assert [drawn(), drawn("--min-duration", 9), drawn()] == [0, 2, 2]
    assert Path("drawn/duo.mp4").read_bytes() == first


def test_a_failed_input_costs_no_earlier_file_and_no_new_event(detect):
    files = ["events.csv", "sum.csv", "time.png"]
    command = ["videos", "-o", files[0], "--summary", files[1], "--timeline", files[2]]
    detect(*command)
    complete = [Path(file).read_bytes() for file in files]
    Path("videos/duo.mp4").write_text("not a video")
    outcome = detect(*command)
    assert (outcome.status, [Path(file).read_bytes() for file in files]) == (1, complete)
    assert outcome.err[-3].endswith("this run's is events.partial-1.csv")
    assert {row["video"] for row in rows("events.partial-1.csv")} == {"videos/solo.mp4"}


def test_a_file_that_lacked_the_same_input_is_replaced(detect):
    Path("videos/empty.mp4").touch()
    for more in ([], ["--min-duration", 9]):
        assert detect("videos", "-o", "events.csv", *more).status == 1
    assert (rows("events.csv"), len(list(Path().glob("events*")))) == ([], 1)


def test_a_video_that_fails_midway_keeps_its_own_earlier_file(detect, monkeypatch):
    command = ["videos/solo.mp4", "videos/idle.mp4", "-o", "out.vtt", "--no-cache"]
    detect(*command)
    complete, flush = Path("out.solo.vtt").read_text(), Pipeline.flush

    def fail_after_an_event(pipeline):
        for event in flush(pipeline):
            yield event
            raise InputError(event.video, "the disk has gone")

    monkeypatch.setattr(Pipeline, "flush", fail_after_an_event)
    outcome = detect(*command)
    assert (outcome.status, Path("out.solo.vtt").read_text()) == (1, complete)
    assert Path("out.solo.partial-1.vtt").read_text().count("-->") == 1
    assert "Wrote out.idle.vtt" in outcome.err


@pytest.mark.parametrize("output", ["out.csv", "out.vtt"])
def test_a_killed_watch_has_saved_its_events_and_the_next_keeps_them(model, tmp_path, output):
    command = [sys.executable, "-m", "actionvote", "detect", model, "-", "--json", "-o", output]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    for action in ("jump", "jack"):
        with subprocess.Popen([*command, "--summary", "s.csv"], cwd=tmp_path, **pipes) as process:
            process.stdin.write(b"".join(live_ts(solo(acts=((action, 0.4, 2),), seconds=8))))
            assert json.loads(process.stdout.readline())["label"] == action
            process.kill()
    for tag, action in (("", "jack"), (".earlier-1", "jump")):
        assert action in (tmp_path / output).with_stem(f"out{tag}").read_text()
        summary = rows(tmp_path / f"s{tag}.csv")
        assert [row["action"] for row in summary if float(row["share"])] == [action]


@pytest.mark.parametrize("format", FORMATS)
def test_a_live_file_ends_up_as_the_printed_format(detect, format):
    with serve_http(live_ts(solo()), finite=True, pace=200) as server:
        command = f"{server.url}/a.ts", "--format", format
        printed = detect(*command).out
        assert detect(*command, "-o", "saved").status == 0
    undated = partial(re.sub, r"\d+-\d+-\d+T[\d:.+-]+", "")
    saved = Path("saved").read_text().splitlines()
    assert list(map(undated, saved)) == list(map(undated, printed)) != []


def test_ctrl_c_on_a_stream_gives_the_last_event_and_writes_the_files(model, tmp_path):
    frames = solo(acts=(("jump", 0.4, 2), ("jack", 2, 8)), seconds=8)
    with serve_rtsp(frames, login="me:hunter2", hold=True) as server:
        command = [sys.executable, "-m", "actionvote", "detect", model, "--json", "-o", "out.csv"]
        command += [server.url.replace("//", "//me:hunter2@"), "--summary", "sum.csv"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
            first = process.stdout.readline()
            process.send_signal(signal.SIGINT)
            rest, err = process.stdout.read(), process.stderr.read()
    assert process.returncode == 0, err
    labels = [json.loads(line)["label"] for line in (first + rest).splitlines()]
    assert (labels[0], labels[-1]) == ("jump", "jack")
    assert [row["label"] for row in rows(tmp_path / "out.csv")] == labels
    written = "".join(path.read_text() for path in tmp_path.iterdir())
    assert "hunter2" not in first + rest + err + written


def test_a_terminated_pipeline_whose_reader_has_gone_still_saves_the_last_event(model, tmp_path):
    command = [sys.executable, "-m", "actionvote", "detect", model, "-", "--json", "-o", "out.csv"]
    frames = solo(acts=(("jump", 0.4, 2), ("jack", 2, 8)), seconds=8)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        process.stdin.write(b"".join(live_ts(frames)))
        assert json.loads(process.stdout.readline())["label"] == "jump"
        process.stdout.close()
        process.terminate()
        assert process.wait() == 0
    assert [row["label"] for row in rows(tmp_path / "out.csv")] == ["jump", "jack"]


def test_several_streams_get_a_file_each(detect):
    parts = live_ts(solo())
    with serve_http(parts, finite=True, pace=200) as server:
        outcome = detect(f"{server.url}/a.ts", f"{server.url}/b.ts", "-o", "out.vtt")
    assert outcome.status == 0
    assert {path.name: path.read_text().count("-->") for path in Path().glob("*.vtt")} == {
        "out.a.vtt": 2,
        "out.b.vtt": 2,
    }


def test_a_password_is_in_no_error(detect, shell, model):
    with serve_http([], status="401 Unauthorized") as server:
        address = server.url.replace("//", "//me:hunter2@")
        outcomes = detect(address), detect(f"x{address}"), shell("detect", address, model)
    assert [(outcome.status, len(outcome.err)) for outcome in outcomes] == [(1, 1), (1, 1), (2, 1)]
    assert "hunter2" not in str(outcomes)


def test_the_number_of_actors_is_passed_on_and_checked(detect):
    save(Path("pair.mp4"), duo("jack", "jack"))
    for stated, tracks in [([], [0, 1]), (["--actors", 1], [0])]:
        records = detect("pair.mp4", "--json", *stated).records
        assert sorted(record["track"] for record in records) == tracks
    refused = detect("pair.mp4", "--actors", 0)
    assert (refused.status, refused.err) == (2, ["error: expected actors from 1 to 64, got 0"])


def test_a_video_without_events_is_explained(detect):
    assert detect("videos/idle.mp4").out == ["videos/idle.mp4: no events", "  no movement"]
    for printed in (["--json"], ["--format", "csv"]):
        assert detect("videos", "--no-cache", *printed).err == [
            "videos/idle.mp4: no events: no movement"
        ]
    assert (
        "only brief movement: 2 stretches" in detect("videos/solo.mp4", "--min-duration", 3).out[1]
    )


def test_the_least_confidence_that_is_advised_shows_the_event(detect):
    save(Path("wave.mp4"), solo(acts=(("wave", 0.4, 2.4),), seconds=3))
    _, seen, advice = detect("wave.mp4", "--min-confidence", 1).out
    assert "fell under --min-confidence 1; the nearest is " in seen
    records = detect("wave.mp4", "--json", *advice.split()[:2]).records
    assert f"the nearest is {records[0]['label']} at" in seen


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--zone a=0,0,9,9 --region 0,0,9,9", "--region and --zone both say where to look"),
        ("--zone a=0,0,9,9 --zones zones.csv", "--zone and --zones both say where to look"),
        ("--zone a=0,0,9,9 --zone a=9,9,20,20", "the zone 'a' is given twice"),
        ("--zone 0,0,9,9", "expected --zone as NAME=X1,Y1,X2,Y2"),
        ("--zone a=0,0,9,x", "expected the zone 'a' as four numbers"),
        ("--probabilities", "add --format frames"),
    ],
)
def test_wrong_zones_and_probabilities_are_refused(shell, model, options, cause):
    status, out, err = vars(shell("detect", model, "a.mp4", *options.split())).values()
    assert (status, out, len(err)) == (2, [], 1)
    assert cause in err[0]
