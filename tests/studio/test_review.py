"""Verdicts on events that the tests make up, and what is exported after them."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from actionvote.errors import DataError
from actionvote.export.events import FORMATS
from actionvote.journal.recipe import Recipe
from actionvote.results.types import VOTER, Event, Evidence, FrameBox
from actionvote.studio import views
from actionvote.studio.exports import export_events
from actionvote.studio.marks import Mark
from tests.tables import read_table

LEFT, RIGHT = (0, 0, 30, 48), (34, 0, 64, 48)


def event(label, start, end, confidence=0.9, box=LEFT, track=0):
    frames = range(round(start * 25), round(end * 25))
    boxes = tuple(FrameBox(n, n / 25, (1, 2, 11, 22), (6, 12)) for n in frames)
    voters = np.array([(n / 25, 5, track) for n in frames], VOTER)
    return Event("", label, start, end, confidence, track, box, (), boxes, voters)


@pytest.fixture
def found(workspace, key):
    """Put events in the place of a search's."""

    def put(*events, key=key):
        workspace.findings.put(key, events, Recipe("model", {}), workspace.folder.stamp(key))

    return put


@pytest.fixture
def judge(workspace, key):
    def call(number, label, **changes):
        judged = workspace.findings.by_video[key].events[number]
        span = judged.start, judged.end
        return workspace.judge(
            number, replace(Mark(key, label, *span, judged.box, span), **changes)
        )

    return call


def statuses(workspace, key):
    return [event["status"] for event in views.annotations(workspace, key)["events"]]


def exported(workspace, *, unreviewed=True):
    _, content = export_events(workspace, None, format="jsonl", unreviewed=unreviewed)
    return [(e["label"], e["start"], e["end"]) for e in map(json.loads, content.splitlines())]


def test_the_queue_has_the_least_certain_of_all_videos_first(workspace, found, judge, folder):
    found(event("a", 0, 1, 0.7), event("b", 2, 3, 0.2), event("c", 4, 5, 0.9))
    found(event("d", 0, 1, 0.5), key=workspace.folder.key(folder / "b.mp4"))
    assert [e["label"] for e in views.summary(workspace)["queue"]] == ["b", "d", "a", "c"]
    judge(1, "b")
    assert [e["label"] for e in views.summary(workspace)["queue"]] == ["d", "a", "c"]


def test_verdicts_teach_are_exported_and_outlast_a_restart(
    open_workspace, found, judge, key, folder
):
    found(*(event("wave", start, start + 2) for start in range(0, 10, 2)))
    judge(0, "wave")
    judge(1, "jump")
    judge(2, "wave", start=4.2, end=4.6)
    judge(3, "background")
    rows = [(e.label, e.start, e.end) for e in read_table(folder / "labels.csv")]
    assert rows == [("wave", 0, 2), ("jump", 2, 4), ("wave", 4.2, 4.6), ("background", 6, 8)]
    again = open_workspace()
    assert statuses(again, key) == ["accepted", "relabelled", "accepted", "rejected", "open"]
    assert exported(again) == [*rows[:3], ("wave", 8, 10)]
    assert exported(again, unreviewed=False) == rows[:3]


def test_a_second_verdict_replaces_the_first_and_can_be_undone(workspace, found, judge, key):
    found(event("wave", 1, 3))
    judge(0, "wave")
    judge(0, "background")
    assert [mark.label for mark in workspace.labels.now().by_video[key]] == ["background"]
    for expected in ("accepted", "open"):
        workspace.labels.undo()
        assert statuses(workspace, key) == [expected]


def test_a_verdict_spares_an_actor_who_crosses_the_same_area(workspace, found, judge, key):
    found(event("walk", 1, 3, box=(0, 0, 64, 48)), event("walk", 1, 3, box=(0, 2, 64, 48), track=1))
    judge(1, "background")
    assert statuses(workspace, key) == ["open", "rejected"]


def test_verdicts_hold_for_the_next_models_events(workspace, found, judge, key):
    found(event("wave", 0, 1), event("wave", 2, 3), event("wave", 5, 5.6))
    for number, label in enumerate(("jump", "wave", "background")):
        judge(number, label)
    found(event("jump", 0.1, 1.1), event("wave", 0.1, 1.1, box=RIGHT), event("wave", 4, 9))
    assert statuses(workspace, key) == ["accepted", "open", "open"]
    assert exported(workspace, unreviewed=False) == [("jump", 0, 1), ("wave", 2, 3)]


def test_what_was_marked_by_hand_needs_no_review(workspace, found, key):
    for mark in (Mark(key, "wave", 0, 2), Mark(key, "jump", 3, 5), Mark(key, "wave", 6, 7)):
        workspace.labels.edit("Mark", None, mark)
    found(event("wave", 0, 2.2), event("wave", 3, 5), event("wave", 6, 10))
    assert statuses(workspace, key) == ["accepted", "relabelled", "open"]
    assert exported(workspace) == [("wave", 0, 2.2), ("jump", 3, 5), ("wave", 6, 10)]


def test_a_rejection_never_teaches_a_marked_action_as_background(workspace, found, judge, key):
    workspace.labels.edit("Mark", None, Mark(key, "wave", 1, 2))
    workspace.labels.edit("Mark", None, Mark(key, "wave", 4, 5, RIGHT))
    found(event("wave", 0, 6), event("wave", 1.2, 1.8, track=1))
    assert judge(0, "background").span == (2, 6)
    with pytest.raises(DataError, match="marked an action here"):
        judge(1, "background")


def test_a_verdict_on_an_event_that_is_gone_is_refused(workspace, found, key):
    found(event("wave", 1, 3))
    for number in (0, 1):
        with pytest.raises(DataError, match="earlier search"):
            workspace.judge(number, Mark(key, "wave", 5, 6, None, (5, 6)))


def test_the_overlay_holds_only_the_seconds_asked_for(workspace, found, key):
    found(event("a", 0, 1), event("b", 2, 9, track=7), event("c", 9, 10))
    assert views.overlay(workspace, key, 4, 4.08) == {
        1: {
            "boxes": {100: [1, 2, 11, 22], 101: [1, 2, 11, 22]},
            "voters": [(4, 5, 7), (4.04, 5, 7)],
        }
    }


def test_evidence_names_only_videos_of_the_folder(workspace, found, key):
    found(replace(event("a", 0, 1), evidence=(Evidence("", 0, 1, 0.6), Evidence(key, 2, 3, 0.4))))
    assert views.evidence(workspace, key, 0) == [{"video": key, "start": 2, "end": 3, "share": 0.4}]


def test_events_of_a_changed_video_or_a_damaged_file_are_dropped(open_workspace, found, folder):
    found(event("wave", 1, 3))
    (file,) = folder.glob(".actionvote/journal/*")
    sound = file.read_bytes()
    file.write_bytes(sound[:100])
    assert not open_workspace().settled()
    file.write_bytes(sound)
    assert open_workspace().settled()
    (folder / "a.mp4").write_bytes(b"another")
    assert not open_workspace().settled()


def test_the_csv_is_a_label_table_for_the_folder(workspace, found, folder):
    found(event("wave", 1, 3))
    name, content = export_events(workspace, None, format="csv", unreviewed=True)
    (folder / name).write_bytes(content)
    assert content.splitlines()[1].startswith(b"a.mp4,wave,1,3,")
    assert read_table(folder / name)[0].video.is_file()


def test_an_accepted_action_called_still_is_not_exported_as_a_rest(workspace, found, judge, folder):
    found(event("still", 1, 3))
    judge(0, "still")
    name, content = export_events(workspace, None, format="csv", unreviewed=True)
    (folder / name).write_bytes(content)
    assert [example.label for example in read_table(folder / name)] == ["still"]


def test_mot_has_a_box_in_each_frame_of_a_trimmed_event(workspace, found, judge):
    found(event("wave", 1, 2))
    judge(0, "wave", start=1.96, end=2.04)
    _, content = export_events(workspace, None, format="mot", unreviewed=True)
    assert content.decode().splitlines() == [
        "50,1,2.00,3.00,10.00,20.00,1.0000,-1,-1,-1",
        "51,1,1.00,1.00,30.00,48.00,1.0000,-1,-1,-1",
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_holds_both_videos(workspace, found, folder, format):
    found(event("wave", 1, 3))
    found(event("jump", 0, 1), key=workspace.folder.key(folder / "b.mp4"))
    name, content = export_events(workspace, None, format=format, unreviewed=True)
    if format in ("vtt", "mot", "boris"):
        files = zipfile.ZipFile(io.BytesIO(content)).infolist()
        assert name == "events.zip"
        assert [file.filename.split(".")[1] for file in files if file.file_size > 10] == ["a", "b"]
    else:
        assert b"wave" in content
        assert b"jump" in content
