import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from actionvote.datasets.check import check_examples
from actionvote.datasets.read import read_examples
from actionvote.errors import UsageError
from actionvote.export.events import FORMATS, choose_format, event_files, write_events
from actionvote.export.records import event_record, prediction_record
from actionvote.results.types import Event, Evidence, FrameBox, Prediction
from tests.datasets.files import brief, put, put_videos
from tests.export.sound import save_with_sound

BOXES = (FrameBox(12, 0.48, (10, 20, 30, 44), (20, 32)),)
WAVE = Event("a.avi", "wave", 0.48, 1.5, 0.875, 0, (10, 20, 30.5, 44), boxes=BOXES)
WALK = Event("a.avi", "walk", 0.1 + 0.2, 2.0, 0.5, 1, (0, 0, 64, 48), boxes=BOXES)
PICTURES = np.zeros((50, 48, 64), np.uint8)
AWKWARD = ["=cmd|'/c calc'!A1", "-2+3", "@home", "007", "\tx ", 'say "hi", twice', "a\nb", "走る"]


def written(tmp_path, name, events, **options):
    (path,) = write_events(tmp_path / name, events, **options)
    return path.read_bytes().decode()


@pytest.mark.parametrize("table", ["events.csv", "results/today/events.csv"])
def test_csv_is_data_wherever_it_is_written(tmp_path, monkeypatch, table):
    monkeypatch.chdir(tmp_path)
    (video,) = put_videos(tmp_path, "=a, b.avi")
    events = [replace(WAVE, video=video.name, label=label) for label in AWKWARD]
    write_events(table, events)
    examples = read_examples(table)
    check_examples(examples)
    assert brief(examples) == [(video.name, label, 0.48, 1.5) for label in AWKWARD]
    assert examples[0].video.samefile(video)
    assert examples[0].box == WAVE.box
    with Path(table).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["confidence"], rows[0]["track"]) == ("0.8750", "0")
    assert not any(cell.startswith(tuple("=+-@\t")) for row in rows for cell in row.values())


def test_csv_on_standard_output_can_be_saved_anywhere(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (video,) = put_videos(tmp_path, "a.avi")
    assert write_events(None, [WAVE]) == []
    table = put(tmp_path / "elsewhere" / "t.csv", capsys.readouterr().out)
    assert read_examples(table)[0].video == video


@pytest.mark.parametrize("format", ["csv", "jsonl", "mot"])
def test_an_event_is_printed_before_the_next_is_asked_for(capsys, format):
    printed = []

    def live():
        for event in (WAVE, WALK):
            yield event
            printed.append(capsys.readouterr().out)

    write_events(None, live(), format=format, videos=["a.avi"])
    assert ["0.875" in text for text in printed] == [True, False]
    assert "0.5" in printed[1]


def test_json_lines(tmp_path):
    event = replace(WAVE, confidence=np.float32(0.875), evidence=(Evidence("t.avi", 0, 2, 0.75),))
    first, second = map(json.loads, written(tmp_path, "e.jsonl", [event, WALK]).splitlines())
    assert first == {
        "video": "a.avi",
        "label": "wave",
        "start": 0.48,
        "end": 1.5,
        "confidence": 0.875,
        "track": 0,
        "box": [10, 20, 30.5, 44],
        "evidence": [{"video": "t.avi", "start": 0, "end": 2, "share": 0.75}],
        "boxes": [{"frame": 12, "time": 0.48, "box": [10, 20, 30, 44]}],
    }
    assert second["start"] == 0.3


def test_records_have_boxes_when_there_are_some_or_on_request():
    refused = Prediction("a.avi", None, 0.0, {"wave": -1.0}, {"wave": 1.0}, "wave")
    assert prediction_record(refused) == {
        "video": "a.avi",
        "label": None,
        "confidence": 0,
        "scores": {"wave": -1},
        "evidence": [],
    }
    assert prediction_record(refused, boxes=True)["boxes"] == []
    assert "boxes" not in event_record(replace(WAVE, boxes=()))


def test_webvtt_is_in_order_of_start_and_its_labels_are_text(tmp_path):
    late = replace(WAVE, label="<b>a</b> & b\n\n--> c", start=3599.9996, end=3725.5)
    assert written(tmp_path, "e.vtt", [late, WALK]) == (
        "WEBVTT\n\n00:00:00.300 --> 00:00:02.000\nwalk\n\n"
        "01:00:00.000 --> 01:02:05.500\n&lt;b&gt;a&lt;/b&gt; &amp; b --&gt; c\n"
    )


def test_activitynet_keeps_videos_apart_and_reads_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    videos = ["a.avi", "1/b.avi", "2/b.avi"]
    put_videos(tmp_path, *videos)
    text = written(tmp_path, "e.json", [WAVE, replace(WALK, video="2/b.avi")], videos=videos)
    assert json.loads(text) == {
        "version": "VERSION 1.3",
        "external_data": {},
        "results": {
            "a": [{"label": "wave", "score": 0.875, "segment": [0.48, 1.5]}],
            "1/b.avi": [],
            "2/b.avi": [{"label": "walk", "score": 0.5, "segment": [0.3, 2.0]}],
        },
    }
    assert [e.video for e in read_examples("e.json")] == [Path("a.avi"), Path("2/b.avi")]


def test_mot_counts_from_one(tmp_path):
    assert written(tmp_path, "e.txt", [WAVE]) == "13,1,11.00,21.00,20.00,24.00,0.8750,-1,-1,-1\n"
    with pytest.raises(UsageError, match="needs events with boxes"):
        write_events(tmp_path / "e.txt", [replace(WAVE, boxes=())])


def test_boris_rows_have_six_fields_and_end_a_bout_before_the_next(tmp_path):
    bouts = [replace(WAVE, label="a\tb", start=start, end=start + 1) for start in (1, 0)]
    assert written(tmp_path, "e.tsv", bouts).split("\n") == [
        "0.000\ttrack 0\ta b\t\tconfidence 0.88\tNA",
        "1.000\ttrack 0\ta b\t\t\tNA",
        "1.000\ttrack 0\ta b\t\tconfidence 0.88\tNA",
        "2.000\ttrack 0\ta b\t\t\tNA",
    ]


@pytest.mark.parametrize("code", ["=1+1", "-ve", "007", "two  blanks ", '"=1"', '=a"', "@\"',=b"])
def test_boris_gets_each_code_unchanged_and_a_spreadsheet_gets_text(tmp_path, code):
    text = written(tmp_path, "e.tsv", [replace(WAVE, label=code), replace(WALK, track=0)])
    pasted = [line.split("\t") for line in text.split("\n")]
    assert [(float(row[0]), row[2]) for row in pasted] == [
        (0.3, "walk"),
        (0.48, code),
        (1.5, code),
        (2, "walk"),
    ]
    assert len({(len(row), row[1]) for row in pasted}) == 1
    opened = list(csv.reader(io.StringIO(text), delimiter="\t"))
    assert [row[1][:8] for row in opened] == ["track 0\t"] * 4
    assert not any(cell.startswith(tuple("=+-@")) for row in opened for cell in row)


def test_only_activitynet_s_own_files_lose_their_prefix(tmp_path):
    videos = ["v_-aB3_x9Yz01.mp4", "v_Archery_g01_c01.avi", "v_0123456789a.mp4", "0123456789a.mp4"]
    results = json.loads(written(tmp_path, "e.json", [], videos=videos))["results"]
    assert list(results) == ["-aB3_x9Yz01", "v_Archery_g01_c01", *videos[2:]]


def test_only_players_formats_count_from_sound_that_starts_before_the_picture(tmp_path):
    late = replace(WAVE, video=str(save_with_sound(tmp_path / "a.mp4", PICTURES, late=40)))
    assert "00:00:02.080 --> 00:00:03.100" in written(tmp_path, "e.vtt", [late])
    assert [row[:5] for row in written(tmp_path, "e.tsv", [late]).split("\n")] == ["2.080", "3.100"]
    assert ",0.48,1.5," in written(tmp_path, "e.csv", [late])


def test_a_player_s_clock_has_no_time_before_zero(tmp_path, monkeypatch):
    monkeypatch.setattr("actionvote.export.events._offset", lambda video: -1.0)
    assert "00:00:00.000 --> 00:00:00.500" in written(tmp_path, "e.vtt", [WAVE])


@pytest.mark.parametrize("lazily", [False, True])
def test_a_one_video_format_gives_each_video_a_file(tmp_path, lazily):
    videos = ["quiet.avi", "a.avi", "day 2/A.avi"]
    events = [WAVE, replace(WALK, video=videos[2])]
    files = write_events(tmp_path / "e.vtt", iter(events) if lazily else events, videos=videos)
    assert sorted(files) == sorted(event_files(tmp_path / "e.vtt", videos))
    assert {file.name: file.read_text().split()[-1] for file in files} == {
        "e.quiet.vtt": "WEBVTT",
        "e.a.vtt": "wave",
        "e.A-2.vtt": "walk",
    }
    with pytest.raises(UsageError, match="describes one video"):
        write_events(None, events, format="vtt")


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_midway_leaves_the_earlier_file(tmp_path, format):
    def failing():
        yield WAVE
        raise KeyboardInterrupt

    earlier = put(tmp_path / "out", "earlier")
    with pytest.raises(KeyboardInterrupt):
        write_events(earlier, failing(), format=format, videos=["a.avi"])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
    assert "earlier" not in written(tmp_path, "out", [], format=format)


def test_a_name_wins_over_a_suffix():
    assert choose_format("e.CSV") == choose_format(None) == "csv"
    assert choose_format("e.csv", "MOT") == "mot"
    with pytest.raises(UsageError, match=r"e\.xlsx: its suffix names no format"):
        choose_format("e.xlsx")
    with pytest.raises(UsageError, match="not 'srt'"):
        choose_format(None, "srt")


@pytest.mark.parametrize("format", FORMATS)
def test_redirected_output_on_windows_has_the_bytes_of_a_file(tmp_path, monkeypatch, format):
    events = [replace(WAVE, label="走る café")]
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    monkeypatch.setattr("sys.stdout", redirected)
    write_events(None, events, format=format)
    assert redirected.buffer.getvalue().decode() == written(tmp_path, "e", events, format=format)
