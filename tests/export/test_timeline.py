import pytest

from actionvote import Recording
from actionvote.errors import UsageError
from actionvote.export.timeline import draw_timeline, write_timeline
from actionvote.results.types import Event


def event(label, start, end, video="a.avi"):
    return Event(video, label, start, end, 0.9, 0, (0, 0, 9, 9))


def test_bars_lie_at_their_times_and_overlapping_ones_do_not_hide_each_other():
    events = [event("wave", 1, 4), event("wave", 3, 6), event("wave", 4, 5), event("run", 7, 8)]
    busy, quiet = draw_timeline(events, durations={"a.avi": 10, "b.avi": 7200}).axes
    bars = {
        (box.x0, box.x1): box
        for collection in busy.collections
        for box in (path.get_extents() for path in collection.get_paths())
    }
    assert sorted(bars) == [(1, 4), (3, 6), (4, 5), (7, 8)]
    assert bars[7, 8].y1 < bars[1, 4].y0 == bars[4, 5].y0 < bars[1, 4].y1 <= bars[3, 6].y0 + 1e-9
    assert "7.0 s in 3 events, mean 2.3 s" in [text.get_text() for text in busy.texts]
    assert (busy.get_xlim(), quiet.get_xlim()) == ((0, 7200), (0, 7200))
    assert quiet.get_xticklabels()[-1].get_text() == "2:00:00"


def test_every_panel_has_every_action_on_bands_as_long_as_its_video():
    recordings = [Recording("a.avi", [event("wave", 1, 4)], 10, ()), Recording("b.avi", [], 6, ())]
    panels = draw_timeline(recordings, actions=["run", "background"]).axes
    assert [[text.get_text() for text in panel.texts] for panel in panels] == [
        ["run", "none", "wave", "3.0 s"],
        ["run", "none", "wave", "none"],
    ]
    assert [[band.get_width() for band in panel.patches] for panel in panels] == [[10, 10], [6, 6]]


@pytest.mark.parametrize(
    ("name", "start"), [("t.png", b"\x89PNG"), ("t.SVG", b"<?xml"), ("t.pdf", b"%PDF")]
)
def test_any_label_is_drawn_as_text(tmp_path, name, start):
    labels = [r"$\nonsense{$", "--><script>", "走る", "a\0b" * 200]
    write_timeline(tmp_path / name, [event(label, 0, 1, video=r"$\x$") for label in labels])
    content = (tmp_path / name).read_bytes()
    assert content.startswith(start)
    assert b"<script>" not in content


def test_no_events_and_no_picture_format(tmp_path):
    assert [text.get_text() for text in draw_timeline([]).axes[0].texts] == ["no events"]
    with pytest.raises(UsageError, match=r"must end in \.png"):
        write_timeline(tmp_path / "t.csv", [])
