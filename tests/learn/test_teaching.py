"""What the heads add, through the public interface and on synthetic figures."""

from dataclasses import replace

import numpy as np
import pytest

from actionvote import ActionRecognizer, Example, load
from actionvote.demo.figures import Actor, draw_scene
from tests.footage import frames_of, held, save
from tests.recordings import assert_acts, solo

POSES = {"stoop": "bend", "reach": "jack"}
ROUTINE = (("jump", 0.4, 2.4), ("rest", 2.4, 5.2), ("jack", 5.2, 7.2), ("rest", 7.2, 9.6))


def routine(seed):
    return solo(seed, tuple(act for act in ROUTINE if act[0] != "rest"), 9.6)


def scored(video, acts, group=None):
    return [Example(video, *act, group=group) for act in acts]


@pytest.mark.parametrize("moving", [[], ["jump"]], ids=["only poses", "beside an action"])
def test_one_clip_of_a_pose_teaches_it_from_the_first_frame(moving, tmp_path, caplog):
    caplog.set_level("INFO", "actionvote")
    clips = [save(tmp_path / f"{name}.mp4", held(action, 0)) for name, action in POSES.items()]
    clips += [frames_of(action, 0) for action in moving]
    ActionRecognizer(jobs=1).fit(clips, [*POSES, *moving]).save(tmp_path / "model")
    recognizer = load(tmp_path / "model", jobs=1)
    for clip, (name, action) in zip(clips, POSES.items(), strict=False):
        video = held(action, 0, seconds=3, seed=1)
        answer, (event,) = recognizer.recognize(video, boxes=True), recognizer.detect(video)
        assert (answer.label, event.label, event.start, event.end) == (name, name, 0, 3)
        assert answer.evidence[0].video == event.evidence[0].video == str(clip)
        assert len(answer.boxes) == 75
    assert recognizer.predict([frames_of(action, 1) for action in moving]).tolist() == moving
    empty, again = (draw_scene([], seconds=2, size=(128, 96), noise=n).frames for n in (1.5, 2))
    assert "an empty scene may pass for a still pose" in caplog.text
    recognizer.add([again], ["background"])
    assert (recognizer.detect(empty), recognizer.recognize(empty).label) == ([], None)


def test_an_actor_who_has_left_holds_no_pose():
    clips = [held("bend", 0), *(frames_of("walk", seed) for seed in (0, 1))]
    recognizer = ActionRecognizer(jobs=1).fit(clips, ["stoop", "walk", "walk"])
    leaving = solo(0, (("walk", -1, 6),), 6)
    assert [event.label for event in recognizer.detect(leaving)] == ["walk"]


def test_a_pause_that_is_scored_is_found_with_its_actors_box():
    examples = [e for seed in (1, 2) for e in scored(routine(seed), ROUTINE)]
    events = ActionRecognizer(jobs=1).fit(examples).detect(routine(7))
    assert_acts(events, ROUTINE)
    assert all(event.evidence for event in events)
    x1, _, x2, _ = events[1].box
    assert 32 < x1 < 64 < x2 < 96


def test_a_pose_that_is_scored_alone_does_not_claim_the_movement_between():
    rests = [act for act in ROUTINE if act[0] == "rest"]
    recognizer = ActionRecognizer(jobs=1).fit(
        [e for seed in (1, 2) for e in scored(routine(seed), rests)]
    )
    assert_acts(recognizer.detect(routine(7)[10:]), [(a, s - 0.4, e - 0.4) for a, s, e in rests])
    assert recognizer.recognize(frames_of("jack", 7)).label is None


def test_a_long_minimum_gap_loses_no_pose():
    examples = [
        Example(routine(1), *ROUTINE[3]),
        *(Example(frames_of(a, 1), a) for a in ("jump", "jack")),
    ]
    events = ActionRecognizer(jobs=1).fit(examples).detect(routine(1), min_gap=2.7)
    assert max(event.end for event in events if event.label == "rest") == 9.6


def test_a_step_that_was_scored_through_its_pauses_is_not_cut_at_them():
    acts = (("jump", -1, 1.6), ("jump", 2.8, 4.4), ("jack", 4.4, 6.0), ("jack", 7.2, 9.8))
    steps = (("jump", 0, 4.4), ("jack", 4.4, 8.8))
    examples = [e for seed in (1, 2, 3) for e in scored(solo(seed, acts, 8.8), steps)]
    recognizer = ActionRecognizer(jobs=1).fit(examples)
    assert_acts(recognizer.detect(solo(7, acts, 8.8)), steps)
    assert recognizer.detect(solo(7, (), 8.8)) == []


def test_live_events_of_a_model_with_heads_come_within_a_second_and_a_half():
    examples = [e for seed in (1, 2) for e in scored(routine(seed), ROUTINE)]
    monitor, events, delays = ActionRecognizer(jobs=1).fit(examples).monitor(), [], []
    for number, picture in enumerate(routine(7)):
        events += (ended := monitor.push(picture))
        delays += [number / 25 - event.end for event in ended]
    assert_acts(events + monitor.flush(), ROUTINE)
    assert len(delays) == 3
    assert max(delays) < 1.5


def test_unmarked_instances_do_not_teach_nothing():
    acts = tuple(
        (action, 2.6 * n + 0.6, 2.6 * n + 2.2) for n, action in enumerate(["jump", "jack"] * 3)
    )
    marked = [e for seed in (1, 2, 3) for e in scored(solo(seed, acts, 16), acts[2:4])]
    assert_acts(ActionRecognizer(jobs=1).fit(marked).detect(solo(7, acts, 16)), acts)


def test_actions_that_were_taught_as_overlapping_are_found_so():
    acts = (("jump", 0.4, 5.0), ("jack", 2.8, 7.6))

    def pair(seed):
        actors = [Actor([act], x, seed=seed) for act, x in zip(acts, (0.25, 0.7), strict=True)]
        return draw_scene(actors, seconds=8.4, size=(128, 96), seed=seed).frames

    recognizer = ActionRecognizer(jobs=1).fit(
        [e for seed in (1, 2, 3) for e in scored(pair(seed), acts)]
    )
    events = recognizer.detect(pair(7))
    assert_acts(events, acts)
    assert [event.track for event in events] == [0, 0]


def test_adding_and_removing_ranges_of_a_recording_equal_teaching_afresh(tmp_path):
    videos = [save(tmp_path / f"{seed}.mp4", routine(seed)) for seed in (1, 2)]
    examples = [e for video in videos for e in scored(video, ROUTINE)]
    ActionRecognizer(jobs=1).fit([*examples[::2], replace(examples[1], label="slip")]).save(
        tmp_path / "model"
    )
    grown = load(tmp_path / "model", jobs=1)
    grown.remove("slip")
    grown.add(examples[1::2])
    events = ActionRecognizer(jobs=1).fit(examples).detect(routine(7))
    assert grown.detect(routine(7)) == events
    assert len(events) == 4


def test_a_range_is_answered_alike_from_its_video_and_from_its_extracted_clip():
    recognizer = ActionRecognizer(jobs=1).fit(
        [e for seed in (1, 2) for e in scored(routine(seed), ROUTINE)]
    )
    examples = scored(routine(7), ROUTINE)
    answers = list(recognizer.recognize_each(examples))
    assert answers == list(map(recognizer.recognize_clip, recognizer.extract_clips(examples)))
    assert [answer.label for answer in answers] == [act[0] for act in ROUTINE]


def test_one_clip_of_each_action_is_judged_by_the_votes_alone():
    recognizer = ActionRecognizer(jobs=1).fit(
        [frames_of(a, 0) for a in ("jump", "walk")], ["jump", "walk"]
    )
    (clip,) = recognizer.extract_clips([Example(frames_of("walk", 1), "walk")])
    by_votes = recognizer.model.voting.decide(clip.features.descriptors).scores
    np.testing.assert_allclose(list(recognizer.recognize_clip(clip).scores.values()), by_votes)
