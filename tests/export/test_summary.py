from actionvote.export.summary import ActionTotal, Summary
from actionvote.results.types import Event

EVENTS = [
    Event(video, label, start, end, 0.9, 0, (0, 0, 9, 9))
    for video, label, start, end in [
        ("a.avi", "wave", 0, 1),
        ("a.avi", "wave", 0.5, 2.5),
        ("a.avi", "=run", 4, 4.5),
        ("b.avi", "wave", 0, 6),
    ]
]


def test_totals_overall_and_by_video():
    summary = Summary(EVENTS)
    assert summary.actions() == [ActionTotal("=run", 1, 0.5), ActionTotal("wave", 3, 9)]
    assert summary.actions("a.avi")[1].mean == 1.5
    assert summary.actions("quiet.avi") == []


def test_the_table_keeps_labels_as_text(tmp_path):
    Summary(EVENTS).write(tmp_path / "summary.csv")
    assert (tmp_path / "summary.csv").read_text().splitlines() == [
        "video,action,count,total_seconds,mean_seconds",
        "a.avi,'=run,1,0.500,0.500",
        "a.avi,wave,2,3.000,1.500",
        "b.avi,wave,1,6.000,6.000",
    ]
