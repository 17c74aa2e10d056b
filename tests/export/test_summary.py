import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote import Recording, Summary
from actionvote.errors import UsageError
from actionvote.export.summary import ActionTotal
from actionvote.results.types import Event, Finished


def event(label, start, end, video="a.avi"):
    return Event(video, label, start, end, 0.9, 0, (0, 0, 9, 9))


A = Recording(
    "a.avi", [event("wave", 0, 1), event("wave", 0.5, 2.5), event("=run", 4, 4.5)], 10, ()
)
B = Recording("b.avi", [event("wave", 1, 7, "b.avi")], 8, ())
QUIET = Recording("quiet.avi", [], 5, ())


def lines(summary, tmp_path):
    summary.write(tmp_path / "summary.csv")
    return (tmp_path / "summary.csv").read_text().splitlines()


def test_totals_overall_and_by_video():
    summary = Summary(A.events + B.events)
    assert summary.actions() == [ActionTotal("=run", 1, 0.5), ActionTotal("wave", 3, 9)]
    assert summary.actions("a.avi")[1].mean == 1.5
    assert summary.actions("quiet.avi") == []


def test_every_video_and_action_has_a_row_and_labels_stay_text(tmp_path):
    assert lines(Summary([A, QUIET], actions=np.array(["Background", "sit"])), tmp_path) == [
        "video,action,count,total_seconds,mean_seconds,share,latency_seconds,observed_seconds",
        "a.avi,'=run,1,0.500,0.500,0.050000,4.000,10.000",
        "a.avi,sit,0,0.000,,0.000000,,10.000",
        "a.avi,wave,2,3.000,1.500,0.250000,0.000,10.000",
        "quiet.avi,'=run,0,0.000,,0.000000,,5.000",
        "quiet.avi,sit,0,0.000,,0.000000,,5.000",
        "quiet.avi,wave,0,0.000,,0.000000,,5.000",
    ]


def test_an_event_counts_in_the_bin_where_it_starts_and_its_time_where_it_falls(tmp_path):
    assert lines(Summary(B, bin=3), tmp_path)[1:] == [
        "b.avi,0,wave,1,2.000,6.000,0.666667,1.000,3.000",
        "b.avi,3,wave,0,3.000,,1.000000,,3.000",
        "b.avi,6,wave,0,1.000,,0.500000,,2.000",
    ]


def test_a_window_cuts_events_and_time_that_was_not_seen_gives_no_zeros(tmp_path):
    assert lines(Summary([B, QUIET], window=(6, 60)), tmp_path)[1:] == [
        "b.avi,wave,1,1.000,1.000,0.500000,0.000,2.000",
        "quiet.avi,wave,,,,,,0.000",
    ]


def test_bare_events_have_no_share_until_a_duration_is_known():
    (bare,), (timed,) = (Summary(B.events, durations=d).rows() for d in (None, {"b.avi": 12}))
    assert (bare["total_seconds"], math.isnan(bare["share"]), timed["share"]) == (6, True, 0.5)


def test_sources_of_one_name_are_not_pooled():
    found = [event("wave", 0, 1, "<array>"), Finished("<array>", 2), Finished("<array>", 4)]
    assert [row["share"] for row in Summary(found).rows()] == [0.5, 0]


@given(
    st.lists(st.tuples(st.integers(0, 80), st.integers(1, 20)), max_size=8),
    st.integers(1, 40),
    st.integers(0, 50),
    st.integers(1, 90),
)
def test_the_figures_are_those_of_counting_tenths_of_a_second(spans, bin, first, length):
    events = [event("wave", start / 10, (start + ticks) / 10) for start, ticks in spans]
    window, last = (first / 10, (first + length) / 10), min(first + length, 100)
    summary = Summary(
        events, actions=["wave"], durations={"a.avi": 10}, bin=bin / 10, window=window
    )
    seen = [own for s, n in spans if (own := range(max(s, first), min(s + n, last)))]
    for row, start in zip(summary.rows(), range(first, last, bin), strict=True):
        ticks = range(start, min(start + bin, last))
        actors = np.array([sum(tick in own for own in seen) for tick in ticks])
        begun = [own for own in seen if own[0] in ticks]
        expected = {
            "video": "a.avi",
            "bin_start": start / 10,
            "action": "wave",
            "count": len(begun),
            "total_seconds": actors.sum() / 10,
            "mean_seconds": np.mean([len(own) for own in begun]) / 10 if begun else math.nan,
            "share": (actors > 0).mean(),
            "latency_seconds": min((own[0] - start for own in begun), default=math.nan) / 10,
            "observed_seconds": len(ticks) / 10,
        }
        assert row == pytest.approx(expected, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize(
    "options", [{"bin": 0}, {"bin": math.nan}, {"window": (5, 5)}, {"window": (-1, None)}]
)
def test_bins_and_windows_without_sense_are_refused(options):
    with pytest.raises(UsageError, match=f"expected a {next(iter(options))}"):
        Summary(A, **options)
