import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from actionvote import DataError, Event, Recording
from actionvote.evaluate.comparison.compare import compare
from actionvote.export.events import write_events
from tests.footage import bouncing, save

TRUE = "videos/a.mp4,groom,0,4", "videos/a.mp4,rear,6,8"
FOUND = "videos/a.mp4,groom,1,5", "videos/a.mp4,rear,8,9"
WORKED = pytest.approx((0.5, 12 / 62, 0.5))
"""Frame accuracy, kappa and F1 of those, as the tests of `Agreement` work them out."""

EVENTS = [
    Event("videos/a.mp4", label, start, end, 0.8, 0, (0, 0, 9, 9))
    for label, start, end in (("groom", 1, 5), ("rear", 8, 9))
]


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Three different videos of 10 s."""
    folder = tmp_path_factory.mktemp("videos")
    for shift, name in enumerate("abc"):
        save(folder / f"{name}.mp4", bouncing(50 + shift)[shift:], fps=5)
    return folder


@pytest.fixture(autouse=True)
def study(shell, videos):
    shutil.copytree(videos, "videos")
    table("true.csv", *TRUE)


def table(name, *rows):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(["video,label,start,end", *rows]), encoding="utf-8")
    return name


def figures(outcome):
    (record,) = outcome.records
    return record["frame_accuracy"], record["kappa"], record["f1"]


def test_the_figures_are_printed_and_reported(shell):
    outcome = shell("compare", "true.csv", table("found.csv", *FOUND), "--report", "out.html")
    assert (outcome.status, outcome.err) == (0, ["Wrote out.html"])
    assert {"Cohen's kappa: 0.19", "Frames right: 50.0%", "Event F1: 50.0%"} <= set(outcome.out)
    assert "rear, missed: 6.00 s to 8.00 s" in Path("out.html").read_text(encoding="utf-8")
    assert shell("compare", "true.csv", "found.csv", "--report", "found.csv").status == 2


@pytest.mark.parametrize("name", ["out/found.csv", "out/found.jsonl", "out/found.txt"])
def test_detects_own_files_are_read_with_and_without_events(shell, name):
    format = "csv" if name.endswith("csv") else "jsonl"
    write_events(name, EVENTS, format=format)
    outcome = shell("compare", "true.csv", name, "--json")
    assert (figures(outcome), outcome.err) == (WORKED, [])
    write_events(name, [], format=format)
    assert figures(shell("compare", "true.csv", name, "--json")) == (0.4, 0, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_of_updates_and_rests_only_the_finished_actions_count(shell, encoding):
    ends = [
        {"state": "end", "video": e.video, "label": e.label, "start": e.start, "end": e.end}
        for e in EVENTS
    ]
    others = [ends[0] | {"state": "start", "end": None}, ends[1] | {"state": "cancel"}]
    rest = ends[0] | {"label": "still", "confidence": 1.0, "evidence": []}
    lines = [json.dumps(record) for record in (*others, *ends, rest)]
    Path("found.json").write_bytes("\r\n".join([*lines, "", ""]).encode(encoding))
    assert figures(shell("compare", "true.csv", "found.json", "--json")) == WORKED


@pytest.mark.parametrize(
    "path",
    ["./x/../videos/a.mp4", r"D:\Study\A.MP4", "/mnt/lab/videos/a.mp4", "a", "a.avi", "copy.mp4"],
)
def test_a_video_is_the_same_however_its_path_is_written(shell, path):
    shutil.copy("videos/a.mp4", "copy.mp4")
    table("found.csv", *(row.replace("videos/a.mp4", path) for row in FOUND))
    for tables in ("true.csv", "found.csv"), ("found.csv", "true.csv"):
        outcome = shell("compare", *tables, "--json")
        assert (outcome.status, figures(outcome)) == (0, WORKED)


def test_a_linked_video_goes_by_the_links_name(shell):
    Path("videos/a.mp4").rename("videos/stored")
    Path("videos/a.mp4").symlink_to("stored")
    for path in "videos/stored", "/lab/a.mp4":
        outcome = shell("compare", "true.csv", table("found.csv", f"{path},rear,6,8"), "--json")
        assert [video["video"] for video in outcome.records[0]["videos"]] == ["videos/a.mp4"]


def test_videos_of_one_name_are_told_apart_or_refused(shell):
    for day, video in ("day1", "a"), ("day2", "b"):
        Path(day).mkdir()
        shutil.copy(f"videos/{video}.mp4", f"{day}/cam.mp4")
    table("true.csv", "day1/cam.mp4,rear,0,1", "day2/cam.mp4,rear,5,6")
    table("found.csv", "/lab/day2/cam.mp4,rear,5,6", "/lab/day1/cam.mp4,rear,0,1")
    assert figures(shell("compare", "true.csv", "found.csv", "--json")) == (1, 1, 1)
    unclear = shell("compare", "true.csv", table("found.csv", "cam.mp4,rear,0,1"))
    assert (unclear.status, unclear.out) == (1, [])
    assert "could be" in unclear.err[0]
    tables = table("1.csv", "day1/cam.mp4,rear,0,1"), table("2.csv", "day2/cam.mp4,rear,0,1")
    assert shell("compare", *tables, "--json").records[0]["f1"] == 0


@pytest.mark.parametrize(
    ("choice", "counts"), [("all", (3, 3, 3)), ("true", (2, 3, 2)), ("both", (1, 2, 2))]
)
def test_a_video_that_one_table_lacks_counts_unless_it_is_left_out(shell, choice, counts):
    table("true.csv", *TRUE, "videos/b.mp4,rear,0,1")
    table("found.csv", *FOUND, "videos/c.mp4,rear,0,1")
    outcome = shell("compare", "true.csv", "found.csv", "--json", "--videos", choice)
    (found,) = outcome.records
    assert (len(found["videos"]), found["true"], found["found"]) == counts
    assert len(outcome.err) == len(found["warnings"]) == counts[0] - 1


def test_a_background_row_names_a_video_without_being_an_event(shell):
    table("true.csv", *TRUE, "videos/b.mp4,background,,")
    outcome = shell("compare", "true.csv", table("found.csv", *FOUND), "--json")
    assert figures(outcome)[::2] == (0.75, 0.5)


def test_a_video_that_cannot_be_opened_needs_its_length(shell):
    Path("videos/a.mp4").unlink()
    command = "compare", "true.csv", table("found.csv", *FOUND), "--json"
    outcome = shell(*command)
    assert (outcome.status, figures(outcome)[0]) == (1, pytest.approx(4 / 9))
    assert "a.mp4" in outcome.err[0]
    assert "end with its last event" in outcome.records[0]["warnings"][0]
    outcome = shell(*command, "--length", 10)
    assert (outcome.status, outcome.err, figures(outcome)) == (0, [], WORKED)
    with pytest.raises(DataError, match="--length"):
        compare("true.csv", "found.csv")


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("found.csv", "videos/a.mp4,rear,5,250", "found.csv, row 2: 5 s to 250 s is outside"),
        ("found.csv", "videos/a.mp4,rear,5,4", "found.csv, row 2: 5 s to 4 s is not a range"),
        ("found.csv", "videos/a.mp4,Rear,1,2", "'Rear' differs only in case from 'rear'"),
        ("found.csv", "videos/a.mp4,rear,soon,2", "start 'soon' is not a time"),
        ("found.jsonl", '{"video": "a.mp4", "label": "rear"}', "line 2: expected an event"),
        ("found.jsonl", '{"video": "a.mp4", "la', "found.jsonl, line 2: is not valid JSON"),
    ],
)
def test_a_bad_row_is_named(shell, name, line, message):
    outcome = shell("compare", "true.csv", table(name, line))
    assert (outcome.status, outcome.out) == (1, [])
    assert message in outcome.err[-1]


def test_the_api_takes_results_and_data_frames():
    truth = pd.read_csv("true.csv")
    assert compare(truth, EVENTS).kappa == pytest.approx(12 / 62)
    Path("videos/a.mp4").unlink()
    agreement = compare(truth, [Recording("videos/a.mp4", EVENTS, 10, ())])
    assert (agreement.frame_accuracy, agreement.kappa, agreement.scores.f1) == WORKED
