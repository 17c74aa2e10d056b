import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from actionvote import (
    ActionRecognizer,
    DataError,
    Event,
    Example,
    FrameBox,
    Recording,
    UsageError,
    evaluate_recordings,
    read_examples,
)
from actionvote.cli.app import run
from actionvote.datasets.boxes import ACTOR_BOX
from actionvote.demo.figures import Actor, draw_scene
from actionvote.evaluate.event_results import EventEvaluation
from actionvote.evaluate.events import Span
from actionvote.evaluate.folds import make_folds
from actionvote.evaluate.recordings import box_overlaps
from actionvote.evaluate.report.recordings import write_event_report
from actionvote.results.rules import EventRules
from benchmarks.tables import write_table
from tests.footage import save

ACTS = ("jump", 0.2, 1.6), ("jack", 3.0, 4.4)


def event(label, start, end, confidence=1.0, boxes=()):
    places = tuple(FrameBox(frame, frame / 25, box, (0, 0)) for frame, box in boxes)
    return Event("a", label, start, end, confidence, 0, (0, 0, 1, 1), boxes=places)


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """A folder with three synthetic recordings, ``labels.csv`` and ``boxes.csv``."""
    folder, examples, boxes = tmp_path_factory.mktemp("labelled"), [], ["video,frame,x1,y1,x2,y2"]
    for seed in range(3):
        scene = draw_scene([Actor(ACTS, seed=seed)], seconds=4.6, size=(128, 96), seed=seed)
        video = save(folder / f"{seed}.mp4", scene.frames)
        examples += [Example(video, *act) for act in ACTS]
        for frame in (*range(10, 35), *range(80, 105)):
            boxes.append(",".join(map(str, (video.name, frame, *scene.boxes[0, frame]))))
    write_table(folder / "labels.csv", examples)
    (folder / "boxes.csv").write_text("\n".join(boxes))
    return folder


def folds_of(*rows):
    examples = [
        Example(Path(video), "jump", n, n + 1, group=group) for n, (video, group) in enumerate(rows)
    ]
    return make_folds(examples, whole_videos=True)


def test_neither_a_recording_nor_a_group_is_parted():
    plan = folds_of(("a", "x"), ("b", "y"), ("c", "z"), ("c", "x"), ("d", "z"), ("e", None))
    assert plan.tested_in.tolist() == [0, 1, 0, 0, 0, 2]
    assert folds_of(("a", None), ("a", None), ("b", None)).description.startswith(
        "leave one recording out"
    )


def test_one_group_is_parted_by_recording_with_a_warning():
    plan = folds_of(("a", "x"), ("b", "x"))
    assert plan.tested_in.tolist() == [0, 1]
    assert "both teaches and is tested" in plan.warnings[0]
    with pytest.raises(DataError, match="at least two recordings"):
        folds_of(("a", "x"), ("a", "y"))


def test_a_missed_box_counts_nothing_and_extra_boxes_do_not_help():
    left, right, half = (0, 0, 2, 2), (4, 0, 6, 2), (0, 0, 1, 2)
    truth = np.array([(0, left), (1, left), (2, left), (2, right)], ACTOR_BOX)
    events = [
        event("jump", 0, 1, 0.5, [(0, left), (2, half)]),
        event("jump", 0, 1, 0.9, [(0, half), (2, left)]),
    ]
    assert box_overlaps(Recording("a", events, 1, ()), truth) == [0.5, 0, 1, 0]


def test_the_figures_of_a_known_case(tmp_path):
    label = "<b>jump"
    truth = Span("a", label, 0, 2), Span("a", label, 4, 6), Span("a", "jack", 8, 10)
    found = event(label, 0, 1.5, 0.9), event("jack", 4, 6, 0.8)
    settings = ActionRecognizer().settings
    evaluation = EventEvaluation(found, truth, {"a": 10}, None, settings, EventRules(), "folds")
    figures = evaluation.as_dict()
    assert [figures[key] for key in ("precision", "recall", "f1")] == [1 / 2, 1 / 3, 2 / 5]
    assert (figures["map_by_iou"]["0.75"], figures["map_by_iou"]["0.8"]) == (0.25, 0)
    assert figures["map"] == pytest.approx(0.25 * 6 / 10)
    assert figures["frame_accuracy"] == pytest.approx(0.55, abs=0.005)
    assert [[row["start"] for row in figures[key]] for key in ("missed", "extra")] == [[4, 8], [4]]
    write_event_report(evaluation, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "2 missed and 1 extra" in page
    assert "&lt;b&gt;jump" in page
    assert label not in page


def test_the_command_scores_events_and_boxes_beside_clips(labelled, tmp_path, capsys):
    command = ["evaluate", labelled / "labels.csv", "--events", "--json", "--jobs", 1]
    command += ["--actor-boxes", labelled / "boxes.csv", "--report", tmp_path / "report.html"]
    assert run(list(map(str, command))) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["mean_class_accuracy"] == 1
    assert (figures["events"]["true"], figures["events"]["recordings"]) == (6, 3)
    assert figures["events"]["f1"] > 0.8
    assert 0.4 < figures["events"]["box_iou"] < 1
    page = (tmp_path / "report.html").read_text()
    assert page.index("Events in whole recordings") < page.index("Confusion")


def test_one_action_has_events_and_what_is_unlabelled_counts_against_it(labelled, tmp_path, capsys):
    examples = [e for e in read_examples(labelled / "labels.csv") if e.label == "jump"]
    write_table(tmp_path / "jumps.csv", examples)
    command = ["evaluate", str(tmp_path / "jumps.csv"), "--events", "--no-reject"]
    for more, precision in [
        (["--classifier", "vote"], "50.0%"),
        (["--background"], "100.0%"),
        ([], "100.0%"),
    ]:
        assert run(command + more) == 0
        assert f"Event precision: {precision}" in capsys.readouterr().out


def test_a_held_out_recording_teaches_nothing(labelled):
    examples = read_examples(labelled / "labels.csv")
    found = evaluate_recordings(examples, ActionRecognizer(jobs=1)).found
    assert len({event.video for event in found}) == 3
    assert all(source.video != event.video for event in found for source in event.evidence)


def test_a_copied_recording_is_held_out_with_its_original_and_warned_of_once(
    labelled, tmp_path, capsys
):
    copy = Path(shutil.copy(labelled / "0.mp4", tmp_path / "copy.mp4"))
    examples = [*read_examples(labelled / "labels.csv"), Example(copy, "jack", 3.1, 3.9)]
    write_table(tmp_path / "labels.csv", [replace(example, group="me") for example in examples])
    command = ["evaluate", tmp_path / "labels.csv", "--events", "--json", "--jobs", 1]
    assert run(list(map(str, [*command, "--report", tmp_path / "report.html"]))) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["events"]["protocol"] == "leave one recording out, 3 folds"
    for said in err, (tmp_path / "report.html").read_text():
        assert said.count("both teaches and is tested") == said.count("stay in one fold") == 1


def test_wrong_usage_is_refused_before_the_work(labelled, capsys):
    with pytest.raises(UsageError, match="clip labels only"):
        evaluate_recordings("missing.csv", ActionRecognizer(classifier="bow-chi2"))
    assert run(["evaluate", str(labelled / "labels.csv"), "--min-gap", "2"]) == 2
    assert "go with --events" in capsys.readouterr().err
