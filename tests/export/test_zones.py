"""Made-up results of three zones, of which two have a track 0 that walks at the same time."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import actionvote as av
from actionvote.export.events import write_events
from actionvote.export.timeline import draw_timeline
from tests.footage import save

ZONES = ("left", "=right", "empty")


def walk(zone, start, end, left):
    box = (left, 0, left + 16, 16)
    at = av.FrameBox(10, 0.4, box, (left + 8, 8))
    return av.Event("a.mp4", "walk", start, end, 0.9, 0, box, boxes=(at,), zone=zone)


@pytest.fixture
def recording(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Path("a.mp4"), np.zeros((50, 32, 64), np.uint8))
    events = [walk("=right", 0.2, 1.2, 32), walk("left", 0.4, 0.8, 0)]
    return av.Recording("a.mp4", events, 2.0, (), actions=("jump", "walk"), zones=ZONES)


def text(results, format):
    (file,) = write_events(f"out.{format}", results, format=format)
    return file.read_text()


def test_each_format_tells_the_zones_apart(recording):
    rows = csv.DictReader(text(recording, "csv").splitlines())
    assert [row["zone"] for row in rows] == ["'=right", "left"]
    assert json.loads(text(recording, "jsonl").splitlines()[0])["zone"] == "=right"
    detections = json.loads(text(recording, "activitynet"))["results"]["a"]
    assert [each["zone"] for each in detections] == ["=right", "left"]
    assert "00:00:00.400 --> 00:00:00.800\nleft: walk\n" in text(recording, "vtt")
    assert [row[:5] for row in text(recording, "mot").splitlines()] == ["11,1,", "11,2,"]
    subjects = [row.split("\t")[1] for row in text(recording, "boris").splitlines()]
    assert subjects == [f"track 0 in {zone}" for zone in ("=right", "left", "left", "=right")]


@pytest.mark.parametrize("format", ["csv", "jsonl", "activitynet", "frames"])
def test_without_zones_there_is_no_word_of_them(recording, format):
    events = [replace(event, zone=None) for event in recording.events]
    assert "zone" not in text(replace(recording, events=events, zones=()), format)


def test_the_column_is_there_even_without_events(recording):
    idle = replace(recording, events=[])
    assert text(iter([idle]), "csv").strip().endswith(",track,zone")
    assert list(av.to_dataframe(idle).columns)[-1] == "zone"
    assert av.to_dataframe(recording)["zone"].tolist() == ["=right", "left"]


def test_the_summary_has_every_zone_and_action(recording):
    summary = av.Summary(recording)
    assert [(r["zone"], r["action"], r["count"], r["share"]) for r in summary.rows()] == [
        ("left", "jump", 0, 0),
        ("left", "walk", 1, 0.2),
        ("=right", "jump", 0, 0),
        ("=right", "walk", 1, 0.5),
        ("empty", "jump", 0, 0),
        ("empty", "walk", 0, 0),
    ]
    assert [(each.zone, each.total) for each in summary.actions()] == [("left", 0.4), ("=right", 1)]
    titles = [axes.get_title("left") for axes in draw_timeline(summary).axes]
    assert titles == [f"a.mp4, zone {zone}" for zone in ZONES]


def test_a_source_that_is_still_watched_has_its_zeros_too(recording):
    summary = av.Summary()
    summary.expect_zones(lambda video: ZONES)
    summary.add(recording.events[0], watching=True)
    assert [(row["zone"], row["count"]) for row in summary.rows()] == [
        ("left", 0),
        ("=right", 1),
        ("empty", 0),
    ]


@pytest.fixture
def with_curves(recording):
    """Steps of 0.2 s, one too few. Walking grows likelier, from another level in each zone."""
    rising = np.column_stack([np.zeros(9), np.arange(9) / 100]).astype(np.float32)
    curves = [av.Curves(zone, 0.2, rising + np.float32([0, n / 4])) for n, zone in enumerate(ZONES)]
    return replace(recording, curves=tuple(curves[::-1]))


def test_frames_come_for_each_zone_with_their_step_s_probabilities(with_curves):
    table = av.to_dataframe(av.FrameTable(with_curves))
    assert table.groupby("zone")["walk"].sum().to_dict() == {"left": 10, "=right": 25, "empty": 0}
    right = table[table["zone"] == "=right"].set_index("frame")["probability_walk"]
    assert right[[0, 4, 5, 14, 15, 49]].tolist() == [0.25, 0.25, 0.26, 0.27, 0.28, 0.33]
    lines = text(with_curves, "frames").splitlines()
    assert lines[0] == "frame,zone,background,jump,walk,probability_jump,probability_walk"
    assert lines[1 + 50 + 15] == "15,'=right,0,0,1,0.0,0.28"


@pytest.mark.parametrize(("name", "format"), [("a_labels.csv", "frames"), ("found.csv", "csv")])
def test_tables_read_back_as_the_bouts_of_each_zone(with_curves, name, format):
    write_events(name, with_curves, format=format)
    bouts = [(each.label, each.start, each.end) for each in av.read_examples(name)]
    assert bouts == [("walk", 0.2, 1.2), ("walk", 0.4, 0.8)]


@pytest.mark.parametrize("form", ["csv", "jsonl", "frames", "DataFrame", "events"])
def test_compare_does_not_take_one_zone_s_bout_for_another_s(recording, form):
    swapped = [replace(e, zone=zone) for e, zone in zip(recording.events, ZONES, strict=False)]

    def side(events):
        if form in ("DataFrame", "events"):
            return av.to_dataframe(events) if form == "DataFrame" else events
        name = "found.jsonl" if form == "jsonl" else "a_labels.csv"
        return write_events(name, events, format=form)[0]

    same = av.compare([recording], side(recording.events))
    assert (same.kappa, same.scores.f1) == (1, 1)
    assert list(same.durations) == [f"a.mp4, zone {zone}" for zone in ZONES]
    wrong = av.compare([recording], side(swapped))
    assert (wrong.scores.f1, wrong.frame_accuracy) == (0, pytest.approx(1 - 30 / 150))


def test_compare_pools_the_zones_that_only_one_side_has(recording):
    plain = [replace(event, zone=None) for event in recording.events]
    with pytest.warns(av.ActionVoteWarning, match="all zones count as one in a.mp4"):
        assert av.compare(plain, [recording]).scores.f1 == 1
