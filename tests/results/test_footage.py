"""Small versions of the benchmark's measures, on one unseen Weizmann subject and a little KTH."""

from dataclasses import replace

import numpy as np
import pytest

from actionvote import ActionRecognizer, read_examples
from actionvote.datasets.example import Example
from actionvote.datasets.kth import read_kth
from actionvote.evaluate.events import Span, frame_accuracy, iou, score_events
from benchmarks import distortions, scenes, spliced
from benchmarks.events import APART, is_right

TAUGHT, UNSEEN = ("denis", "eli", "ido", "lena", "moshe"), "daria"


@pytest.fixture(scope="module")
def takes(data):
    return scenes.read_takes(data, subjects=(*TAUGHT, UNSEEN))


@pytest.fixture(scope="module")
def unseen(takes):
    return {take.label: take for take in takes if take.example.group == UNSEEN}


@pytest.fixture(scope="module")
def background(unseen):
    return scenes.empty_background(list(unseen.values()))


@pytest.fixture(scope="module")
def clips(takes):
    examples = [take.example for take in takes if take.example.group != UNSEEN]
    return ActionRecognizer(jobs=1).extract_clips(examples)


@pytest.fixture(scope="module")
def recognizer(clips):
    return ActionRecognizer(jobs=1).fit_clips(clips)


def test_box_labels_improve_on_blobs_and_both_reach_their_floor(data, clips, recognizer, unseen):
    labelled = ActionRecognizer(jobs=1).fit_clips(clips, actor_boxes=data / "weizmann-boxes.csv")
    means = []
    for model in (recognizer, labelled):
        overlaps = []
        for take in unseen.values():
            boxes = [box.box for box in model.recognize(take.example.video, boxes=True).boxes]
            assert len(boxes) == len(take.frames)
            overlaps += iou(np.array(boxes[: len(take.boxes)]), take.boxes).tolist()
        means.append(np.mean(overlaps))
    assert means[0] > 0.5
    assert means[1] > max(0.65, means[0] + 0.08)


@pytest.mark.parametrize(
    "labels", [("walk", "wave2"), ("jack", "jack"), ("bend", "side"), ("jump", "pjump", "run")]
)
def test_actors_side_by_side_are_named_and_placed(labels, recognizer, unseen, background):
    actors = [unseen[label] for label in labels]
    for scene in (scenes.stacked(actors), scenes.abreast(actors, background, clearance=APART)):
        events = recognizer.detect(scene.frames, boxes=True)
        assert is_right(events, scene), events
        assert not is_right(events, replace(scene, boxes=[scene.boxes[0]] * len(labels)))


def test_a_walker_passes_in_front_of_a_jumping_jack(recognizer, unseen, background):
    scene = scenes.crossing(unseen["jack"], unseen["walk"], background)
    assert is_right(recognizer.detect(scene.frames, boxes=True), scene)


def test_detected_rows_teach_the_points_of_their_own_actor(recognizer, unseen):
    scene = scenes.stacked([unseen["walk"], unseen["wave2"]])
    rows = [
        Example(scene.frames, e.label, e.start, e.end, e.box)
        for e in recognizer.detect(scene.frames)
    ]
    whole, *taught = recognizer.extract_clips([Example(scene.frames, "both"), *rows])
    on_the_left = {clip.example.label: (clip.features.points["x"] < 150).mean() for clip in taught}
    assert on_the_left == {"walk": 1, "wave2": 0}
    assert sum(len(clip.features) for clip in taught) > 0.95 * len(whole.features)


def test_joined_clips_are_labelled_frame_by_frame(recognizer, unseen):
    events = recognizer.detect(np.concatenate([take.frames for take in unseen.values()]))
    cuts = np.cumsum([0, *(len(take.frames) for take in unseen.values())]) / 25
    truth = [Span("<array>", label, *cuts[i : i + 2]) for i, label in enumerate(unseen)]
    assert frame_accuracy(events, truth, {"<array>": cuts[-1]}) > 0.85


def test_an_empty_noisy_scene_with_changing_light_gives_no_event(recognizer, background):
    assert recognizer.detect(scenes.empty_scene(background, 700), still=True) == []


def test_a_walker_who_freezes_is_still(recognizer, unseen):
    walk = unseen["walk"].frames[:50]
    walking, still = recognizer.detect(np.concatenate([walk, walk[[-1] * 50]]), still=True)
    assert (walking.label, still.label) == ("walk", "still")
    assert (still.start, still.end) == (pytest.approx(2, abs=0.1), 4)
    assert iou(np.array(still.box), unseen["walk"].boxes[49]) > 0.5


@pytest.mark.parametrize("person", ["01", "07"])
def test_one_waver_is_one_actor_though_the_arms_are_apart(person, data):
    videos = data / "kth" / "handwaving"
    example = Example(videos / f"person{person}_handwaving_d1_uncomp.avi", "wave", 0, 4.4)
    (event,) = (
        ActionRecognizer(jobs=1).fit([example]).detect(videos / "person15_handwaving_d1_uncomp.avi")
    )
    assert event.end - event.start == pytest.approx(23.2, abs=0.3)


def test_one_scored_recording_teaches_actions_and_freezes_for_another_person(data, tmp_path):
    examples = read_examples(spliced.kth_with_freezes(data, tmp_path))
    taught, tested = ([e for e in examples if e.group == g] for g in ("person01", "person15"))
    recognizer = ActionRecognizer(jobs=1).fit(taught)
    events = recognizer.detect(tested[0].video)
    truth = [Span(str(e.video), e.label, e.start, e.end) for e in tested]
    assert score_events(events, truth).f1 > 0.8
    assert all(event.evidence for event in events)
    frozen_at_first = distortions.read_grey(tested[0].video)[130:320]
    first = recognizer.detect(frozen_at_first)[0]
    assert (first.label, first.start) == ("freeze", 0)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_passes_in_whole_kth_recordings(preset, data):
    sequences = [
        example
        for example in read_kth(data / "kth").examples
        if example.label in ("walking", "running") and "_d1" in example.video.name
    ]
    taught = [example for example in sequences if example.group in ("person01", "person12")]
    recognizer = ActionRecognizer(preset=preset, jobs=1).fit(taught)
    tested = [example for example in sequences if example.group == "person15"]
    events = [e for video in {e.video for e in tested} for e in recognizer.detect(video)]
    truth = [Span(str(e.video), e.label, e.start, e.end) for e in tested]
    assert score_events(events, truth).f1 > 0.8
