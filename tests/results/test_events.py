"""Events from scripted votes."""

import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote.errors import UsageError
from actionvote.results import tubes
from actionvote.results.rules import EventRules
from tests.results.scripted import Part, cut, events_of, film, finder, found, taught_points
from tests.results.stories import FRAMES, edges, stories

RIGHT = (140, 30, 160, 90)


def test_an_event_has_its_times_track_and_box():
    (event,) = events_of(film([Part("walk", 20, 70, speed=1)], 100))
    assert (event.label, event.start, event.end, event.track) == ("walk", 0.8, 2.8, 0)
    assert event.confidence > 0.9
    np.testing.assert_allclose(event.box, (41, 30, 109, 90))
    assert event.boxes == ()


@pytest.mark.parametrize("label", [None, "background"])
def test_untaught_movement_and_background_give_no_event(label):
    assert found([Part(label, 0, 100)], 100) == []
    parts = [Part(label, 0, 48), Part("wave", 48, 100), Part(label, 100, 150)]
    assert found(parts, 200) == [("wave", 48, 100)]


def test_back_to_back_actions_are_split_where_they_change():
    parts = [Part("wave", 0, 40), Part("clap", 40, 72), Part("wave", 72, 130)]
    assert found(parts, 160) == [("wave", 0, 40), ("clap", 40, 72), ("wave", 72, 130)]


@pytest.mark.parametrize("between", [[], [Part("clap", 40, 50)], [Part(None, 40, 50)]])
def test_a_short_pause_or_interruption_does_not_end_an_event(between):
    parts = [Part("wave", 0, 40), *between, Part("wave", 50, 100)]
    assert found(parts, 120) == [("wave", 0, 100)]


def test_the_minimum_gap_and_duration_are_seconds():
    parts = [Part("wave", 0, 40), Part("wave", 88, 98)]
    assert found(parts, 200) == [("wave", 0, 40)]
    assert found(parts, 200, min_duration=0.4) == [("wave", 0, 40), ("wave", 88, 98)]
    assert found(parts, 200, min_gap=2.1) == [("wave", 0, 98)]
    assert found(parts, 200, min_gap=1.8, min_duration=1.7) == []


def test_a_gap_of_nothing_keeps_unbroken_movement_whole():
    assert found([Part("wave", 0, 40)], 60, min_gap=0, min_duration=0) == [("wave", 0, 40)]


@pytest.mark.parametrize("seconds", [-1, np.nan, np.inf])
def test_senseless_rules_are_refused(seconds):
    with pytest.raises(UsageError, match="minimum gap"):
        EventRules(min_gap=seconds)


def test_each_actor_is_labelled_alone():
    events = events_of(film([Part("wave", 0, 60), Part("wave", 20, 80, RIGHT)], 100))
    assert [(e.track, e.start, e.box[0]) for e in events] == [(0, 0, 40), (1, 0.8, 140)]


def test_the_number_of_actors_can_be_stated():
    together = film([Part("wave", 0, 60), Part("wave", 20, 80, RIGHT)], 100)
    (event,) = events_of(together, actors=1)
    assert (event.start, event.end, event.box) == (0, 3.2, (40, 30, 160, 90))
    in_turn = film([Part("wave", 0, 40), Part("wave", 60, 100, RIGHT)], 120)
    assert [event.track for event in events_of(in_turn)] == [0, 0]
    assert [event.track for event in events_of(in_turn, actors=2)] == [0, 1]


@pytest.mark.parametrize("actors", [0, -1, 1.5, 65])
def test_a_senseless_number_of_actors_is_refused(actors):
    with pytest.raises(UsageError, match="actors from 1 to 64"):
        EventRules(actors=actors)


def test_a_part_that_breaks_off_where_an_actor_has_been_moving_is_no_second_actor():
    arms = [Part("wave", 60, 100, (40, 30, 52, 60)), Part("wave", 60, 100, (88, 30, 100, 60))]
    assert found([Part("wave", 0, 60, (40, 30, 100, 60)), *arms], 120) == [("wave", 0, 100)]


def test_votes_cast_while_crossing_do_not_count():
    walk = Part("walk", 0, 90, (0, 30, 20, 90), 2)
    standing = [
        Part(label, start, stop, (90, 30, 110, 90))
        for label, start, stop in (("wave", 0, 32), ("clap", 32, 58), ("wave", 58, 90))
    ]
    assert found([walk, *standing], 120) == [("walk", 0, 90), ("wave", 0, 90)]


def test_two_hands_are_one_actor_if_they_were_taught_so():
    left, right = Part("clap", 0, 60, (40, 50, 50, 60)), Part("clap", 0, 60, (80, 50, 90, 60))
    hands = film([left, right], 80)
    hands.features.points["source"][hands.features.points["x"] > 65] = 1
    (event,) = events_of(hands, taught=taught_points((45, 50), (85, 60)))
    assert event.box == (40, 50, 90, 60)
    assert len(events_of(hands, taught=taught_points((45, 50), (50, 60)))) == 2


def test_specks_that_leap_about_give_no_event():
    places = np.random.default_rng(0).permutation(50) % 5
    specks = [
        Part("wave", 2 * step, 2 * step + 2, (40 + 3 * x, 30, 42 + 3 * x, 60))
        for step, x in enumerate(places[np.diff(places, prepend=-1) != 0])
    ]
    assert found(specks, 100) == []


def test_a_glint_where_an_actor_was_does_not_prolong_its_event():
    assert found([Part("wave", 0, 40), Part("wave", 40, 60, (45, 50, 49, 54))], 80) == [
        ("wave", 0, 40)
    ]


def test_leaving_the_picture_ends_an_event_at_once():
    out, back = (150, 30, 170, 90), (198, 30, 218, 90)
    parts = [Part("walk", 0, 26, out, 2), Part("walk", 30, 80, back, -2)]
    assert [label for label, *_ in found(parts, 100)] == ["walk", "walk"]


def test_still_lasts_until_the_actor_moves_again_or_the_video_ends():
    parts = [Part("wave", 20, 60), Part(None, 100, 140)]
    expected = [("wave", 20, 60), ("still", 60, 100), ("still", 140, 200)]
    assert found(parts, 200, still=True) == expected
    assert found(parts, 200) == expected[:1]


def test_a_pause_that_is_bridged_is_no_rest():
    parts = [Part("wave", 0, 40), Part("wave", 72, 100)]
    assert found(parts, 100, still=True, min_gap=2) == [("wave", 0, 100)]
    assert found(parts, 100, still=True)[1] == ("still", 40, 72)


def test_still_has_the_actors_last_box_in_every_frame():
    _, still = events_of(film([Part("walk", 0, 40, speed=1)], 100), still=True, boxes=True)
    assert [box.frame for box in still.boxes] == list(range(40, 100))
    np.testing.assert_allclose([box.box for box in still.boxes], [(79, 30, 99, 90)] * 60, atol=3.5)


def test_neither_a_twitch_nor_a_passer_by_ends_still():
    parts = [Part("wave", 0, 32), Part(None, 60, 64), Part("walk", 80, 200, (200, 30, 220, 90), -2)]
    events = found(parts, 250, still=True)
    assert [event for event in events if event[0] == "still"] == [("still", 32, 250)]


@pytest.mark.parametrize("part", [Part("walk", 0, 60, RIGHT, 2), Part("background", 0, 60)])
def test_who_leaves_or_is_background_is_not_still(part):
    assert "still" not in [label for label, *_ in found([part], 200, still=True)]


@pytest.mark.parametrize("fps", [10, 25, 29.97, 60])
def test_every_source_frame_of_an_event_has_a_box(fps):
    snippet = film(
        [Part("walk", 8, 40, (38, 30, 58, 90), 1), Part("walk", 48, 99, (78, 30, 98, 90), 1)], 99
    )
    snippet = replace(snippet, shown=film([], 99, fps=fps).shown)
    (event,) = events_of(snippet, boxes=True)
    times = snippet.shown["time"]
    assert [box.time for box in event.boxes] == times[times >= 0.32].tolist()
    assert event.end == pytest.approx(min(len(times) / fps, 99 / 25))
    for box in event.boxes[2:-8]:
        assert box.box[0] == pytest.approx(30 + 25 * box.time, abs=0.5)
    assert len(event.voters) == len(snippet.features)


@pytest.mark.parametrize("then", [[], [Part("clap", 50, 150)]])
def test_an_event_comes_soon_after_its_end(then):
    reader, snippet = finder(live=True), (film([Part("wave", 0, 50), *then], 150))
    came = [part.features.stop for part in cut(snippet, *range(151)) if reader.feed(part)]
    assert came[0] <= 50 + 0.6 * 25


def test_a_gap_in_the_stream_ends_events_and_feeding_goes_on_after_flush():
    reader = finder()
    first, _, last = cut((film([Part("wave", 0, 100)], 100)), 0, 40, 44, 100)
    assert reader.flush() == reader.feed(first) == []
    assert [(event.start, event.end) for event in reader.feed(last)] == [(0, 1.6)]
    assert [(event.start, event.end) for event in reader.flush()] == [(1.76, 4)]
    assert reader.flush() == []


@given(stories, edges, st.sampled_from([0, 0.5, 2]), st.booleans(), st.booleans())
def test_events_do_not_depend_on_snippets(parts, edges, min_gap, has_blobs, live):
    snippet = film(parts, FRAMES)
    if not has_blobs:
        snippet.features.points["track"] = 0
        snippet = replace(
            snippet, features=replace(snippet.features, blobs=film([], 2).features.blobs)
        )
    options = {"boxes": True, "still": True, "min_gap": min_gap, "min_duration": min_gap / 4}
    options |= {"live": live, "features": "motion" if has_blobs else "hoghof"}
    whole, pieces = finder(**options), finder(**options)
    events = whole.feed(snippet) + whole.flush()
    streamed = [event for part in cut(snippet, *edges) for event in pieces.feed(part)]
    assert set(streamed + pieces.flush()) == set(events)
    for event in events:
        assert len(event.boxes) == round((event.end - event.start) * 25) > 0
        assert all(x1 < x2 and y1 < y2 for x1, y1, x2, y2 in (box.box for box in event.boxes))


def minutes_of(parts, count):
    """Yield one scripted minute over and over, as a stream would go on."""
    minute = film(parts, 1502)
    (minute,) = cut(minute, 0, 1500)
    for number in range(count):
        features, shown = minute.features, minute.shown.copy()
        points, blobs, start = features.points.copy(), features.blobs.copy(), 1500 * number
        for records in (points, blobs, shown):
            records["frame"] += start
        shown["time"] += 60 * number
        features = replace(features, points=points, blobs=blobs, start=start, stop=start + 1500)
        yield replace(minute, features=features, shown=shown)


@pytest.mark.parametrize(("stop", "boxes"), [(1500, False), (200, True)])
def test_memory_is_flat_over_one_long_event_or_many_short_ones(stop, boxes, monkeypatch):
    monkeypatch.setattr(tubes, "MOST_POINTS", 256)
    monkeypatch.setattr(tubes, "_MOST_STEPS", 16)
    reader, sizes = finder(boxes=boxes), []
    tracemalloc.start()
    for number, minute in enumerate(minutes_of([Part("wave", 0, stop)], 9)):
        reader.feed(minute)
        if number in (2, 8):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < sizes[0] + 100_000
    assert [(e.start, e.end) for e in reader.flush()] == ([] if boxes else [(0, 540)])


def test_a_sample_is_even_however_its_rows_come():
    sample, rows = tubes.EvenSample(np.concatenate, 30), np.arange(100)
    for part in np.split(rows, [3, 4, 50, 51, 77]):
        sample.add(part)
    np.testing.assert_array_equal(sample.rows(), rows[::4])


def test_a_long_event_has_smooth_boxes_and_still_ends_at_a_change():
    parts = [Part("walk", 0, 1000, speed=0.1), Part("wave", 1000, 1100, RIGHT)]
    walk, wave = events_of(film(parts, 1200), boxes=True)
    assert (walk.end, wave.start) == (40, 40)
    lefts = [box.box[0] for box in walk.boxes]
    np.testing.assert_allclose(lefts[1:], 40 + 0.1 * np.arange(1, 1000), atol=0.01)
