import csv
import io
import json

import pytest

from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError, ActionVoteWarning
from tests.datasets.files import brief, put, put_videos, saved_ways

UPLOAD = "/data/upload/3/0a1b2c3d-a.avi"
TIMELINE = {"ranges": [{"start": 6, "end": 20}], "timelinelabels": ["jump"]}
BOX = {
    "framesCount": 20,
    "duration": 2,
    "labels": ["walk"],
    "sequence": [
        {"frame": frame, "enabled": enabled, "x": x, "y": 0, "width": 25, "height": 50}
        for frame, enabled, x in ((3, True, 0), (8, False, 25), (16, True, 50))
    ],
}
FLAT = {"annotation_id": 1, "annotator": 1, "id": 7, "lead_time": 3.5, "video": UPLOAD}
FLAT |= {"fps": 25, "videoLabels": [TIMELINE], "quality": "good"}
JUMP = [("a.avi", "jump", 0.2, 0.8)]


def annotation(*values, **about):
    return {"result": [{"from_name": next(iter(v)), "value": v} for v in values], **about}


def task(*values, **data):
    data = {"video": UPLOAD, "fps": 25} | data
    return {"id": 7, "data": data, "annotations": [annotation(*values)]}


def as_csv(records):
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(records[0])
    for record in records:
        writer.writerow(json.dumps(v) if isinstance(v, list | dict) else v for v in record.values())
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    put_videos(tmp_path, "a.avi", "clips/day 1.avi")
    return lambda *tasks: read_examples(put(tmp_path / "export.json", json.dumps(tasks)))


def test_each_export_gives_the_same_bouts(read, tmp_path):
    assert brief(read(task(TIMELINE, {"choices": ["good"]}))) == brief(read(FLAT)) == JUMP
    for record in (FLAT, {"video": "a.avi", "label": [TIMELINE], "fps": 25}):
        for path in saved_ways(tmp_path / "export.csv", as_csv([record])):
            assert brief(read_examples(path)) == JUMP


def test_frames_are_counted_at_the_projects_rate(read):
    assert brief(read(task(TIMELINE, fps=10))) == [("a.avi", "jump", 0.5, 2)]
    with pytest.warns(ActionVoteWarning, match="took Label Studio's frames for the videos' own"):
        assert brief(read(task(TIMELINE, fps=None))) == JUMP


def test_a_moving_box_gives_an_example_for_each_spell(read):
    assert [(e.label, e.start, e.end, e.box) for e in read(task(BOX))] == [
        ("walk", 0.2, 0.8, (0, 0, 32, 24)),
        ("walk", 1.5, 2, (32, 0, 48, 24)),
    ]


def test_regions_of_the_sound_are_in_seconds(read):
    assert brief(read(task({"start": 0.2, "end": 0.8, "labels": ["jump"]}, fps=None))) == JUMP


def test_choices_label_whole_clips(read, tmp_path):
    both = [("a.avi", "jump", None, None), ("a.avi", "wave", None, None)]
    assert brief(read(task({"choices": ["jump", "wave"]}))) == both
    assert brief(read(task({"choices": ["jump"]}, start=0.2, end=0.8))) == JUMP
    record = FLAT | {"videoLabels": "", "choice": [{"choices": ["jump", "wave"]}]}
    assert brief(read_examples(put(tmp_path / "t.csv", as_csv([record])))) == both
    with pytest.raises(ActionVoteError, match="'quality' and 'videoLabels' could each be the"):
        read(FLAT | {"videoLabels": "jump"})


@pytest.mark.parametrize(
    "address",
    [
        "/data/local-files/?d=lab/clips/day%201.avi",
        "/data/upload/1/clips/00ff00ff-day_1.avi",
        "https://example.org/clips/day%201.avi?token=1",
        "s3://bucket/clips/day 1.avi",
    ],
)
def test_addresses_lead_to_the_files_beside_the_export(read, tmp_path, address):
    assert read(task(TIMELINE, video=address))[0].video == tmp_path / "clips/day 1.avi"


def test_two_uploads_of_one_name_are_not_one_video(read):
    other = task(TIMELINE, video=UPLOAD.replace("0a", "ff")) | {"id": 8}
    with pytest.raises(ActionVoteError, match=r"task 8: both .* would be"):
        read(task(TIMELINE), other)


def test_one_annotation_of_a_task_is_taken(read):
    other = TIMELINE | {"timelinelabels": ["wave"]}
    for about in ({"ground_truth": True}, {}), ({}, {"was_cancelled": True}):
        annotations = [annotation(TIMELINE, **about[0]), annotation(other, **about[1])]
        assert brief(read(task() | {"annotations": annotations})) == JUMP
    with pytest.warns(ActionVoteWarning, match="only the last annotation"):
        assert brief(read(FLAT | {"videoLabels": [other]}, FLAT)) == JUMP
