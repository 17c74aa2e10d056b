"""A video's timeline after verdicts on events that the tests make up."""

from dataclasses import replace

import pytest

from actionvote.errors import DataError, UsageError
from actionvote.studio import views
from actionvote.studio.marks import Mark
from actionvote.studio.options import Options
from actionvote.studio.truth import Proposal, truth_of
from tests.studio.scripted import RIGHT, event, exported

pytestmark = pytest.mark.usefixtures("examples")


@pytest.fixture
def found(workspace, script):
    return lambda *events, **where: script.search(workspace, *events, **where)


@pytest.fixture
def judge(workspace, key):
    """Give a verdict on the first proposal that starts at a time."""

    def call(at, label, track=0, **changes):
        proposals = workspace.truths()[key].proposals
        judged = next(p for p in proposals if (p.event.start, p.event.track) == (at, track))
        verdict = Mark(key, label, *judged.span, judged.event.box, judged.span)
        workspace.judge(judged.number, replace(verdict, **changes))

    return call


def mark(workspace, *fields):
    workspace.labels.edit("Mark", None, Mark(*fields))


def waiting(workspace, key, kind="found"):
    events = views.annotations(workspace, key)["events"]
    return [(e["label"], e["start"], e["end"]) for e in events if e["kind"] == kind]


def marked(workspace, key):
    return [(m["label"], m["start"], m["end"]) for m in views.annotations(workspace, key)["marks"]]


def test_the_queue_has_the_least_certain_of_all_videos_first(workspace, found, judge):
    found(event("wave", 0, 1, 0.7), event("wave", 2, 3, 0.2), event("wave", 4, 5, 0.9))
    found(event("wave", 6, 7, 0.5), video="b.mp4")
    assert [e["start"] for e in views.summary(workspace)["queues"]["found"]] == [2, 6, 0, 4]
    judge(2, "wave")
    assert [e["start"] for e in views.summary(workspace)["queues"]["found"]] == [6, 0, 4]


def test_verdicts_are_rows_that_outlast_a_restart(open_workspace, found, judge, key):
    found(*(event("wave", start, start + 2) for start in range(0, 10, 2)))
    judge(0, "wave")
    judge(2, "jump")
    judge(4, "wave", start=4.2, end=4.6)
    judge(6, "background")
    again = open_workspace()
    rows = [("wave", 0, 2), ("jump", 2, 4), ("wave", 4.2, 4.6), ("background", 6, 8)]
    assert (marked(again, key), waiting(again, key)) == (rows, [("wave", 8, 10)])


def test_a_table_of_the_first_release_opens_whole(workspace, found, folder, key, tmp_path):
    with (folder / "labels.csv").open("a") as table:
        table.write(
            "a.mp4,wave,0,2,,,,,\n"
            "a.mp4,jump,0.5,2.2,0,0,30,48,0.5 to 2.2\n"
            "a.mp4,wave,3.5,4,0,0,30,48,3 to 6\n"
            "a.mp4,background,7,8,0,0,30,48,7 to 8\n"
        )
    written = (folder / "labels.csv").read_bytes()
    found(event("wave", 3, 6), event("wave", 7, 8))
    rows = [("wave", 0, 2), ("jump", 0.5, 2.2), ("wave", 3.5, 4), ("background", 7, 8)]
    assert (marked(workspace, key), waiting(workspace, key)) == (rows, [])
    assert [e[1:] for e in exported(workspace, tmp_path) if e[0] == "a.mp4"] == rows[:3]
    assert (folder / "labels.csv").read_bytes() == written


def test_a_verdict_spares_an_actor_who_crosses_the_same_area(workspace, found, judge, key):
    found(event("wave", 1, 3, box=(0, 0, 64, 48)), event("wave", 1, 3, box=(0, 2, 64, 48), track=1))
    judge(1, "wave", track=1)
    assert [p.event.track for p in workspace.truths()[key].proposals] == [0]
    judge(1, "wave")
    assert marked(workspace, key) == [("wave", 1, 3)] * 2


def test_a_verdict_spares_what_the_actor_does_at_the_same_time(workspace, found, judge, key):
    found(event("jump", 0, 6), event("wave", 2, 4))
    judge(0, "jump")
    judge(2, "wave")
    assert marked(workspace, key) == [("jump", 0, 6), ("wave", 2, 4)]


def test_only_open_time_is_proposed_and_no_mere_fringe(workspace, found, key):
    for span in ((1, 2), (5, 6)):
        mark(workspace, key, "wave", *span)
    mark(workspace, key, "wave", 8, 10, RIGHT)
    found(event("wave", 0.2, 4), event("jump", 4.3, 6.2), event("jump", 8, 9))
    assert waiting(workspace, key) == [("wave", 2, 4), ("jump", 4.3, 5), ("jump", 8, 9)]


def test_a_match_that_is_mostly_marked_is_not_proposed():
    matches = [Proposal(event("wave", t, t + 4), t, "similar") for t in (0, 5)]
    marks = [Mark("", "wave", 0, 2.5), Mark("", "jump", 5, 6)]
    assert [each.span for each in truth_of(marks, [], matches).proposals] == [(6, 9)]


def test_trimmed_time_is_not_that_action_but_may_be_another(workspace, found, judge, key):
    found(event("wave", 0, 8))
    judge(0, "wave", end=2)
    assert waiting(workspace, key) == []
    found(event("wave", 0, 5), event("jump", 5, 8))
    assert waiting(workspace, key) == [("jump", 5, 8)]


def test_a_lengthened_verdict_takes_its_time_from_its_neighbours(workspace, found, judge, key):
    found(event("jump", 0, 3), event("wave", 3, 5), event("jump", 5, 9, box=RIGHT))
    judge(0, "jump")
    judge(3, "wave", start=2, end=6)
    assert marked(workspace, key) == [("jump", 0, 2), ("wave", 2, 6)]
    assert waiting(workspace, key) == [("jump", 6, 9)]


def test_a_rejection_never_teaches_a_marked_action_as_background(workspace, found, judge, key):
    mark(workspace, key, "wave", 1, 2)
    found(event("jump", 2, 6))
    with pytest.raises(UsageError, match="marked already"):
        judge(2, "background", start=1.2, end=1.8)
    judge(2, "background", start=1, end=4)
    assert marked(workspace, key) == [("wave", 1, 2), ("background", 2, 4)]
    assert waiting(workspace, key) == [("jump", 4, 6)]


def test_a_verdict_on_an_event_that_is_gone_is_refused(workspace, found, key):
    found(event("wave", 1, 3))
    with pytest.raises(DataError, match="no longer waiting"):
        workspace.judge(0, Mark(key, "wave", 5, 6, None, (5, 6)))


def test_the_model_refuses_until_a_least_confidence_is_set(workspace, script, found, key):
    script.refused["a.mp4"] = [event("jump", 5, 6, 0.4)]
    found(event("wave", 1, 2, 0.3), event("wave", 3, 4, 0.8))
    for least, starts in ((None, [1, 3]), (0.35, [3, 5]), (0.9, [])):
        workspace.choose(Options(min_confidence=least))
        assert [start for _, start, _ in waiting(workspace, key)] == starts
        assert len(waiting(workspace, key, "refused")) == 3 - len(starts)


def test_the_overlay_holds_only_the_seconds_asked_for(workspace, found, key):
    found(event("wave", 0, 1), event("wave", 2, 9, track=7), event("wave", 9, 10))
    assert views.overlay(workspace, key, 4, 4.08) == {
        1: {
            "boxes": {100: [1, 2, 11, 22], 101: [1, 2, 11, 22]},
            "voters": [(4, 5, 7), (4.04, 5, 7)],
        }
    }


def test_evidence_names_only_videos_of_the_folder(workspace, found, key, folder):
    found(event("wave", 0, 1))
    assert [workspace.folder.name(c["video"]) for c in views.evidence(workspace, key, 0)] == [
        "b.mp4"
    ]
    (folder / "b.mp4").unlink()
    workspace.scan()
    assert views.evidence(workspace, key, 0) == []


def test_events_of_a_changed_video_or_a_damaged_file_are_dropped(
    workspace, open_workspace, found, folder, key
):
    found(event("wave", 1, 3))
    file, video = workspace.findings.by_video[key].place, folder / "a.mp4"
    sound = file.read_bytes()
    file.write_bytes(sound[:100])
    assert not waiting(open_workspace(), key)
    file.write_bytes(sound)
    assert waiting(open_workspace(), key)
    video.write_bytes(video.read_bytes()[:-1] + b"?")
    assert not waiting(open_workspace(), key)


def test_videos_are_listed_by_their_numbers(open_workspace, folder):
    for name in ("clip10.mp4", "Clip2.mp4", "clip1.mp4"):
        (folder / name).touch()
    names = [video["name"] for video in views.summary(open_workspace())["videos"]]
    assert names[2:] == ["clip1.mp4", "Clip2.mp4", "clip10.mp4"]
