import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, cohen_kappa_score, precision_recall_fscore_support

from actionvote.evaluate.agreement import Agreement
from actionvote.evaluate.events import Span
from actionvote.evaluate.report import agreement as report
from actionvote.evaluate.report.timelines import action_colors, compared_timeline
from actionvote.evaluate.totals import compare_totals, intraclass_correlation

# Seconds   0 1 2 3 4 5 6 7 8 9
# true      g g g g . . r r . .
# found     . g g g g . . . r .
WORKED = Agreement(
    (Span("a", "groom", 1, 5), Span("a", "rear", 8, 9)),
    (Span("a", "groom", 0, 4), Span("a", "rear", 6, 8)),
    {"a": 10},
)

spans = st.lists(
    st.builds(
        lambda video, label, start, long: Span(video, label, start / 50, (start + long) / 50),
        st.sampled_from("ab"),
        st.sampled_from(["groom", "rear", "sniff"]),
        st.integers(0, 80),
        st.integers(1, 40),
    ),
    max_size=8,
).map(tuple)


def test_a_case_worked_by_hand():
    figures = json.loads(json.dumps(WORKED.as_dict(), allow_nan=False))
    # Five seconds agree. Chance is (4 * 4 + 2 * 1 + 4 * 5) / 100.
    assert figures["frame_accuracy"] == 0.5
    assert figures["kappa"] == pytest.approx((0.5 - 0.38) / (1 - 0.38))
    # The grooms overlap by 3 of 5 seconds, and the rears only touch.
    assert [figures[key] for key in ("precision", "recall", "f1")] == [0.5, 0.5, 0.5]
    groom, rear = figures["actions"].values()
    assert (groom["f1"], rear["f1"], groom["frames"]["f1"]) == (1, 0, 0.75)
    assert groom["frames"]["kappa"] == pytest.approx((0.8 - 0.52) / (1 - 0.52))
    assert [rear["total_seconds"][key] for key in ("true", "found", "bias")] == [2, 1, -1]
    assert figures["videos"][0]["total_seconds"]["rear"] == {"true": 2, "found": 1}
    assert [[row["start"] for row in figures[key]] for key in ("missed", "extra")] == [[6], [8]]


@given(spans, spans)
def test_frame_figures_equal_scikit_learns_with_overlaps_as_classes(found, truth):
    durations = {"a": 2.4, "b": 1, "idle": 0.4}
    middles = [
        (v, (2 * n + 1) / 50) for v, time in durations.items() for n in range(round(25 * time))
    ]
    true, seen = (
        [{e.label for e in side if e.video == v and e.start <= t < e.end} for v, t in middles]
        for side in (truth, found)
    )
    assume(any(true + seen))
    agreement = Agreement(found, truth, durations)
    classes = [["+".join(sorted(labels)) for labels in side] for side in (true, seen)]
    assert agreement.frame_accuracy == pytest.approx(accuracy_score(*classes))
    assert agreement.kappa == pytest.approx(cohen_kappa_score(*classes))
    for label in set().union(*true, *seen):
        sides = [[label in labels for labels in side] for side in (true, seen)]
        expected = precision_recall_fscore_support(*sides, average="binary", zero_division=0)
        own = agreement.frame_scores(label)
        assert (own.precision, own.recall, own.f1) == pytest.approx(expected[:3])
        assert agreement.frames.only(label).kappa == pytest.approx(cohen_kappa_score(*sides))


@given(st.lists(st.tuples(*[st.sampled_from(["groom", "rear", ""])] * 2), min_size=1))
def test_event_figures_equal_scikit_learns_where_events_coincide(pairs):
    sides = list(zip(*pairs, strict=True))
    truth, found = (
        tuple(Span("a", label, n, n + 1) for n, label in enumerate(side) if label) for side in sides
    )
    agreement = Agreement(found, truth, {"a": len(pairs)})
    for labels, own in [
        (["groom", "rear"], agreement.scores),
        *(([label], own) for label, own in agreement.actions.items()),
    ]:
        expected = precision_recall_fscore_support(
            *sides, labels=labels, average="micro", zero_division=0
        )
        assert (own.precision, own.recall, own.f1) == pytest.approx(expected[:3])


def test_finding_nothing_in_a_mostly_idle_video_has_no_kappa_to_show():
    agreement = Agreement((), (Span("a", "rear", 0, 1),), {"a": 100})
    assert (agreement.frame_accuracy, agreement.kappa, agreement.scores.f1) == (0.99, 0, 0)
    assert Agreement((), (), {"a": 100}).kappa is None


def test_the_intraclass_correlation_of_shrout_and_fleisss_example():
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    icc, interval = intraclass_correlation(np.array(ratings, float))
    assert icc == pytest.approx(0.29, abs=0.001)
    assert interval == pytest.approx((0.019, 0.761), abs=0.001)


def test_a_scorer_who_is_always_longer_correlates_but_does_not_agree():
    found = compare_totals(np.array([[10, 20], [20, 30], [30, 40]], float))
    # The mean squares are 200 between videos, 150 between scorers, and no error.
    assert (found.pearson, found.icc) == pytest.approx((1, 200 / (200 + 2 * 150 / 3)))
    assert (found.bias, found.limits) == (10, (10, 10))
    spread = compare_totals(np.array([[10, 9], [20, 21], [30, 33]], float))
    assert spread.limits == pytest.approx((1 - 1.96 * 2, 1 + 1.96 * 2))


def test_two_videos_give_no_correlation():
    found = compare_totals(np.array([[1, 5], [2, 9]], float))
    assert (found.bias, found.limits, found.pearson, found.icc) == (5.5, None, None, None)


@given(st.lists(st.tuples(*[st.sampled_from([0, 0.1, 0.2, 7])] * 2), min_size=3, max_size=5))
def test_any_totals_give_numbers_or_none(totals):
    found = compare_totals(np.array(totals, float))
    json.dumps(vars(found), allow_nan=False)
    if found.icc_interval:
        assert found.icc_interval[0] <= found.icc <= found.icc_interval[1] <= 1


def test_a_timeline_marks_the_unmatched_events_and_the_time_that_differs():
    groom, rear = compared_timeline(WORKED, action_colors(WORKED.labels)).rows
    assert [bar.marked for bar in (*groom.true, *groom.found)] == [False, False]
    assert [bar.marked for bar in (*rear.true, *rear.found)] == [True, True]
    assert [(bar.start, bar.end) for bar in groom.differences] == [(0, 0.1), (0.4, 0.5)]
    assert [bar.text.split(":")[0] for bar in rear.differences] == ["only true", "only found"]


def test_the_report_keeps_users_text_as_text_and_draws_the_worst_videos(tmp_path, monkeypatch):
    text = '"><script>$\\x$ 歩く'
    truth = tuple(Span(f"{text}{n}", text, 0, n) for n in (1, 3, 2))
    monkeypatch.setattr(report, "MOST_TIMELINES", 2)
    agreement = Agreement((), truth, {event.video: 5 for event in truth}, warnings=(text,))
    report.write_agreement_report(agreement, tmp_path / "report.html", title=text)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert page.index("歩く3") < page.index("歩く2")
    assert "歩く1" not in page
