import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote.errors import UsageError
from actionvote.evaluate.events import (
    Span,
    average_precisions,
    frame_accuracy,
    iou,
    match_events,
    mean_average_precision,
    mean_box_iou,
    score_events,
)
from actionvote.results.types import Event


def walk(start, end, confidence=1.0):
    return Span("a", "walk", start, end, confidence)


spans = st.lists(
    st.builds(
        lambda video, label, start, length, sure: Span(video, label, start, start + length, sure),
        st.sampled_from("ab"),
        st.sampled_from(["walk", "run"]),
        st.integers(0, 8),
        st.integers(1, 4),
        st.floats(0, 1),
    ),
    max_size=8,
)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([0, 3], [1, 4], 0.5),
        ([0, 1], [1, 2], 0),
        ([1, 1], [1, 1], 0),
        ([0, 0, 2, 2], [1, 1, 3, 3], 1 / 7),
        ([0, 0, 1, 1], [2, 2, 3, 3], 0),
    ],
)
def test_iou(first, second, expected):
    assert iou(np.array(first), np.array(second)) == pytest.approx(expected)


def test_a_match_needs_the_video_the_label_and_the_overlap():
    found = [Span("b", "walk", 0, 4), Span("a", "run", 0, 4), walk(3, 7), walk(0, 2)]
    assert match_events(found, [walk(0, 4)]).tolist() == [-1, -1, -1, 0]


def test_the_more_confident_of_two_takes_the_true_event():
    found, truth = [walk(0, 4, 0.2), walk(0, 3, 0.9)], [walk(0, 4), walk(8, 9), walk(10, 11)]
    assert match_events(found, truth).tolist() == [-1, 0]
    scores = score_events(found, truth)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 2, 1 / 3, 2 / 5))


def test_an_overlap_of_exactly_the_threshold_matches_despite_rounding():
    assert score_events([walk(0.1, 0.3)], [walk(0.1, 0.5)]).matched == 1


def test_detected_events_are_scored_as_they_are():
    event = Event("a", "walk", 0, 4, 0.5, 0, (0, 0, 1, 1))
    assert score_events([event], [walk(0, 4)]).f1 == 1


def test_average_precision_is_interpolated():
    truth = [walk(0, 1), walk(2, 3), walk(4, 5), walk(6, 7), Span("a", "run", 0, 1)]
    found = [walk(0, 1, 0.9), walk(8, 9, 0.8), walk(2, 3, 0.7), walk(4, 5, 0.6)]
    # Precision at the three hits is 1, 2/3 and 3/4; the second is raised to the third.
    assert average_precisions(found, truth) == pytest.approx({"run": 0, "walk": 2.5 / 4})


def test_map_counts_the_thresholds_that_an_overlap_reaches():
    assert mean_average_precision([walk(0, 7)], [walk(0, 10)]) == pytest.approx(5 / 10)


def test_nothing_found_or_nothing_true_scores_zero():
    for found, truth in ([], [walk(0, 1)]), ([walk(0, 1)], []), ([], []):
        assert score_events(found, truth).f1 == mean_average_precision(found, truth) == 0


def test_a_threshold_of_zero_is_refused():
    with pytest.raises(UsageError, match="got 0"):
        score_events([], [], threshold=0)


@given(spans.filter(len))
def test_the_truth_scores_perfectly(truth):
    assert score_events(truth, truth, threshold=1).f1 == 1
    assert mean_average_precision(truth, truth) == pytest.approx(1)


@given(spans, spans)
def test_frame_accuracy_equals_a_count_of_seconds(found, truth):
    def labels(events, video, second):
        return {e.label for e in events if e.video == video and e.start <= second < e.end}

    durations = {"a": 12, "b": 5}
    same = [
        labels(found, video, second) == labels(truth, video, second)
        for video, duration in durations.items()
        for second in range(duration)
    ]
    assert frame_accuracy(found, truth, durations) == pytest.approx(np.mean(same))


def test_a_frame_without_a_box_counts_zero():
    truth = dict.fromkeys(range(3), (0, 0, 2, 2))
    found = {0: (0, 0, 2, 2), 1: (0, 0, 2, 1), 9: (0, 0, 2, 2)}
    assert mean_box_iou(found, truth) == pytest.approx(0.5)
    assert mean_box_iou(found, {}) == 0
