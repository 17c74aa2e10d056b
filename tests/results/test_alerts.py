from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actionvote.recognizer.pipeline import Detector, Pipeline
from actionvote.results.rules import EventRules
from tests.results.scripted import Part, cut, events_of, film, model


def updates_of(parts, frames, *edges, **rules):
    pipeline = Pipeline(
        Detector(model(), EventRules(**rules), updates=True), "scripted", live=False
    )
    snippets = cut(film(parts, frames), 0, *edges, frames)
    return [update for each in snippets for update in pipeline.feed(each)] + pipeline.flush()


def story(updates):
    return [(update.state, update.label, update.id) for update in updates]


def test_a_long_action_is_announced_within_a_second_of_its_start():
    start, end = updates_of([Part("wave", 48, 250)], 300)
    assert story([start, end]) == [("start", "wave", 1), ("end", "wave", 1)]
    assert (start.start, end.start, end.end) == (1.92, 1.92, 10)
    assert 2.4 < start.at <= 2.92
    assert 10.48 < end.at <= 11.6


def test_what_turns_out_too_brief_is_cancelled():
    updates = updates_of([Part("wave", 48, 60)], 150)
    assert story(updates) == [("start", "wave", 1), ("cancel", "wave", 1)]


def test_a_minimum_duration_or_confidence_holds_the_start_back():
    assert updates_of([Part("wave", 50, 100)], 200, min_duration=4) == []
    assert updates_of([Part("wave", 50, 100)], 200, min_confidence=1) == []
    assert updates_of([Part("wave", 50, 200)], 250, min_duration=4)[0].at == pytest.approx(6, 0.03)


@pytest.mark.parametrize("label", [None, "background"])
def test_what_was_not_taught_is_not_announced(label):
    assert updates_of([Part(label, 50, 150)], 200) == []


def test_a_bridged_pause_gives_no_second_start():
    updates = updates_of([Part("wave", 0, 50), Part("wave", 80, 130)], 250, min_gap=2)
    assert story(updates) == [("start", "wave", 1), ("end", "wave", 1)]


def test_a_rest_is_announced_while_it_lasts():
    updates = updates_of([Part("wave", 0, 50)], 300, still=True)
    (rest,) = (update for update in updates if (update.state, update.label) == ("start", "still"))
    assert rest.at < 3.6
    assert story(updates[-1:]) == [("end", "still", rest.id)]


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(["clap", "wave", None, "idle"]), st.integers(2, 50)),
        min_size=1,
        max_size=6,
    ),
    st.booleans(),
)
def test_every_start_is_settled_and_the_events_are_a_live_source_s(script, still):
    edges = [sum(length for _, length in script[:n]) for n in range(len(script) + 1)]
    spans = zip(script, pairwise(edges), strict=True)
    parts = [Part(label, *span) for (label, _), span in spans if label != "idle"]
    frames = edges[-1] + 10
    updates = updates_of(parts, frames, still=still)
    for id in {update.id for update in updates}:
        start, last = (update for update in updates if update.id == id)
        assert (start.state, start.label) == ("start", last.label)
        assert last.state in ("end", "cancel")
    times = [update.at for update in updates]
    assert times == sorted(times)
    assert all(update.end <= update.at <= frames / 25 for update in updates)
    ends = [replace(update, id=None, at=None) for update in updates if update.state == "end"]
    assert sorted(ends, key=lambda e: e.start) == events_of(
        film(parts, frames), live=True, still=still
    )
    assert updates_of(parts, frames, 1, 7, frames - 3, still=still) == updates


def test_a_minute_s_rest_is_announced_after_a_minute():
    start, end = updates_of([Part("wave", 0, 50)], 2000, still=True, min_duration=60)
    assert story([start, end]) == [("start", "still", 1), ("end", "still", 1)]
    assert (start.start, start.at) == pytest.approx((2, 62), abs=0.3)
