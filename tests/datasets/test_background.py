from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from actionvote import Example
from actionvote.datasets.background import LONGEST, MARGIN, MOST, SHORTEST, unlabelled_time


def recording(seconds):
    return np.broadcast_to(np.zeros((32, 32), np.uint8), (25 * seconds, 32, 32))


def ranges(examples):
    return [(e.start, e.end) for e in unlabelled_time(examples, "background")]


def test_the_time_round_overlapping_ranges_is_given_less_a_margin():
    video = recording(20)
    labelled = [(8, 12), (2, 4), (9, 10), (13.2, 15)]
    assert ranges([Example(video, "wave", *pair) for pair in labelled]) == [
        (0, 1.5),
        (4.5, 7.5),
        (15.5, 20),
    ]


def test_a_whole_clip_and_an_open_end_leave_nothing():
    assert ranges([Example(recording(5), "wave")]) == []
    assert ranges([Example(recording(5), "wave", start=2)]) == [(0, 1.5)]


def test_an_unknown_duration_ends_with_the_last_label():
    assert ranges([Example(Path("gone.mp4"), "wave", 2, 3)]) == [(0, 1.5)]


def test_hours_are_sampled_from_end_to_end():
    found = ranges([Example(recording(7200), "wave", 3000, 3010)])
    assert (len(found), found[0][0], found[-1][1]) == (MOST, 0, 7200)


def test_background_has_the_nearest_group_and_no_box():
    video = recording(20)
    examples = [
        Example(video, "wave", 2, 4, (0, 0, 9, 9), "first"),
        Example(video, "wave", 4, 16, (0, 0, 9, 9), "second"),
    ]
    found = unlabelled_time(examples, "background")
    assert [(e.group, e.box) for e in found] == [("first", None), ("second", None)]


@given(st.lists(st.tuples(st.floats(0, 70), st.floats(0.1, 20)), min_size=1, max_size=6))
def test_background_never_touches_a_label(labelled):
    video = recording(60)
    examples = [Example(video, "wave", start, start + length) for start, length in labelled]
    for start, end in ranges(examples):
        assert 0 <= start < end <= 60
        assert SHORTEST - 0.002 <= end - start <= LONGEST + 0.002
        assert all(max(e.start - end, start - e.end) >= MARGIN - 0.001 for e in examples)
