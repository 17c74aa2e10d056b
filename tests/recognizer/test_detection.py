from dataclasses import replace

import numpy as np
import pytest

from actionvote import (
    ActionRecognizer,
    ActionVoteWarning,
    Example,
    InputError,
    UsageError,
    load,
    open_video,
    write_features,
)
from actionvote.export.events import write_events
from actionvote.features.extraction import Extraction
from actionvote.recognizer.feature_records import extract_records
from actionvote.video.reader import pieces
from tests.footage import save
from tests.recordings import ACTIONS, SOLO, assert_acts, duo, long_solo, new_recognizer, solo


def unnamed(events):
    return [replace(event, video="") for event in events]


def test_acts_become_events_and_idle_time_none():
    events = new_recognizer().detect(solo())
    assert_acts(events)
    assert all(event.evidence and not event.boxes for event in events)
    assert new_recognizer().detect(solo(acts=(), seconds=2)) == []


def test_boxes_cover_every_frame_of_an_event():
    for event in new_recognizer().detect(solo(), boxes=True):
        frames = range(round(event.start * 25), round(event.end * 25))
        assert [place.frame for place in event.boxes] == list(frames)


def test_a_region_shows_one_actor_in_the_pixels_of_the_whole():
    assert {event.label for event in new_recognizer().detect(duo())} == {"jump", "jack"}
    (event,) = new_recognizer().detect(duo(), region=(128, 0, 256, 96))
    assert event.label == "jack"
    assert event.box[0] < 192 < event.box[2]


def test_the_rules_are_passed_on_and_checked():
    assert new_recognizer().detect(solo(), min_duration=2.5) == []
    twice = solo(acts=(("jack", 0.2, 1.4), ("jack", 2.6, 3.8)), seconds=4)
    assert [len(new_recognizer().detect(twice, min_gap=gap)) for gap in (0.3, 2)] == [2, 1]
    with pytest.raises(UsageError, match="minimum gap"):
        new_recognizer().watch(solo(), min_gap=-1)


def test_pieces_threads_the_cache_and_pushing_give_the_same_events(tmp_path):
    frames = long_solo()
    path = save(tmp_path / "long.mp4", frames)
    assert len(pieces(open_video(path), lead=10)) > 1
    expected = new_recognizer(cache=False).detect(path, boxes=True)
    assert_acts(expected, [(a, s + at, e + at) for at in (0, 19.68, 39.36) for a, s, e in SOLO])
    for _ in ("cold", "cached"):
        assert new_recognizer(jobs=3).detect(path, boxes=True) == expected

    monitor = new_recognizer().monitor(boxes=True)
    pushed = [event for picture in frames for event in monitor.push(picture)] + monitor.flush()
    assert unnamed(pushed) == unnamed(new_recognizer().detect(frames, boxes=True))


def test_a_pushed_event_comes_within_a_second_and_a_half_of_video():
    monitor, events, delays = new_recognizer().monitor(name="door"), [], []
    for number, picture in enumerate([*solo(), *solo()[[-1] * 25]]):
        for event in monitor.push(picture, time=1000 + number / 25):
            events.append(event)
            delays.append(1000 + number / 25 - event.end)
    assert_acts(events, [(action, 1000 + start, 1000 + end) for action, start, end in SOLO])
    assert max(delays) < 1.5
    assert {event.video for event in events} == {"door"}
    assert monitor.flush() == []


def test_a_pause_in_pushing_ends_the_event_and_is_reported():
    monitor = new_recognizer().monitor()
    for number, picture in enumerate(solo()[:45]):
        assert monitor.push(picture, number / 25) == []
    events = monitor.push(solo()[0], 60)
    with pytest.warns(ActionVoteWarning, match=r"no frames from 1\.76 s to 60\.00 s"):
        assert monitor.flush() == []
    assert_acts(events, [("jump", 0.4, 1.8)])


def test_a_bad_file_does_not_end_a_batch(tmp_path):
    good, errors, steps = save(tmp_path / "good.mp4", solo()), [], []
    found = list(
        new_recognizer().detect_each(
            [tmp_path / "missing.mp4", good, solo(acts=(), seconds=2)],
            on_error=errors.append,
            progress=lambda *step: steps.append(step),
        )
    )
    summary = [(each.video, len(each.events), each.duration) for each in found]
    assert summary == [(str(good), 2, 5.6), ("<array>", 0, 2)]
    assert [error.source for error in errors] == [str(tmp_path / "missing.mp4")]
    assert steps[-1] == (3, 3)
    with pytest.raises(InputError, match=r"missing\.mp4"):
        new_recognizer().detect(tmp_path / "missing.mp4")
    with pytest.raises(UsageError, match="a list of sources"):
        new_recognizer().detect_each(good)


def test_a_feature_file_stands_for_its_video_if_it_fits_the_model(tmp_path, paper_model):
    recognizer, video = new_recognizer(), save(tmp_path / "solo.mp4", solo())
    other = save(tmp_path / "duo.mp4", duo())
    extraction = Extraction(recognizer.settings.features, jobs=1)
    for name, videos in [("one.npz", [video]), ("two.npz", [video, other])]:
        write_features(tmp_path / name, extract_records(videos, extraction), format="npz")
    assert unnamed(recognizer.detect(tmp_path / "one.npz")) == unnamed(recognizer.detect(video))
    assert [len(each.events) for each in recognizer.detect_each([tmp_path / "two.npz"])] == [2, 2]
    with pytest.raises(UsageError, match="several videos"):
        recognizer.detect(tmp_path / "two.npz")
    with pytest.raises(InputError, match="do not mix"):
        load(paper_model).detect(tmp_path / "one.npz")


def test_the_papers_method_finds_events_too(paper_model):
    acts = (("jump", 0.6, 3.0),)
    assert_acts(load(paper_model).detect(solo(acts=acts, seconds=4)), acts)


def test_a_bag_of_words_is_refused_at_once(taught):
    words = ActionRecognizer(classifier="bow-pmk", jobs=1).fit(taught)
    for call in (words.monitor, lambda: words.watch("missing.mp4")):
        with pytest.raises(UsageError, match="clip labels only"):
            call()


def test_found_events_teach_the_next_model_as_they_are_written(tmp_path):
    pairs = zip(ACTIONS, np.roll(ACTIONS, 1).tolist(), strict=True)
    videos = [save(tmp_path / "videos" / f"{a}.mp4", duo(a, b)) for a, b in pairs]
    events = [event for each in new_recognizer().detect_each(videos) for event in each.events]
    rest = replace(events[0], label="still", start=2.5, end=2.8, confidence=1, evidence=())
    write_events(tmp_path / "tables" / "events.csv", [*events, rest])
    with pytest.warns(ActionVoteWarning, match="1 of the rows are rests"):
        pupil = ActionRecognizer(jobs=1).fit(tmp_path / "tables" / "events.csv")
    assert sorted(clip.label for clip in pupil.model.clips) == sorted(2 * ACTIONS)
    assert_acts(pupil.detect(solo()))


def test_an_action_called_still_is_taught_also_from_the_table_of_its_own_events(tmp_path):
    video = save(tmp_path / "solo.mp4", solo())
    marks = [("still", 0.4, 1.5), ("jack", 3.5, 4.8)]
    teacher = ActionRecognizer(jobs=1).fit([Example(video, *m, (0, 0, 128, 96)) for m in marks])
    certain = [replace(event, confidence=1) for event in teacher.detect(video)]
    write_events(tmp_path / "events.csv", certain)
    assert list(ActionRecognizer(jobs=1).fit(tmp_path / "events.csv").classes_) == ["jack", "still"]


@pytest.mark.parametrize("background", [False, True])
def test_unlabelled_time_that_is_like_no_action_teaches_nothing(background):
    acts = (("jump", 0.2, 1.8), ("jack", 2.6, 5.0))
    examples = [Example(solo(seed, acts), "jump", 0.2, 1.8) for seed in (1, 2, 3)]
    recognizer = ActionRecognizer(jobs=1, reject=False).fit(examples, background=background)
    assert ("background" in recognizer.classes_) == background
    assert_acts(recognizer.detect(solo()), SOLO[:1])


def test_adding_background_keeps_clear_of_what_was_taught_before(tmp_path):
    video = save(tmp_path / "solo.mp4", solo())
    recognizer = ActionRecognizer(jobs=1).fit([Example(video, "jump", 0.4, 1.5)])
    recognizer.add([Example(video, "jack", 3.5, 4.8)], background=True)
    ranges = [(c.start, c.end) for c in recognizer.model.clips if c.label == "background"]
    assert ranges == [(2, 3)]
