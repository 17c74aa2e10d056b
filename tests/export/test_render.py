import av
import numpy as np
import pytest

from actionvote.errors import UsageError
from actionvote.export.overlay import PALETTE
from actionvote.export.render import draw_stills, render
from actionvote.results.types import Event, FrameBox
from actionvote.video.source import open_video

GREY = np.full((10, 120, 160), 128, np.uint8)


def moving_event():
    boxes = [FrameBox(n, n / 10, (10 * n, 60, 10 * n + 40, 110), (10 * n, 80)) for n in range(2, 8)]
    return Event("a", "walk", 0.2, 0.8, 0.9, 0, (20, 60, 110, 110), boxes=tuple(boxes))


def left_edge(picture):
    """Where the box starts, in source pixels."""
    below_the_tag = picture[len(picture) * 2 // 3 :]
    colored = (abs(below_the_tag.astype(int) - PALETTE[0]) < 40).all(axis=2).any(axis=0)
    return round(colored.argmax() * 160 / picture.shape[1]) if colored.any() else None


def test_the_video_is_h264_with_each_box_on_its_frame_at_its_time(tmp_path):
    render(open_video(GREY, fps=10), [moving_event()], tmp_path / "drawn.mp4")
    with av.open(tmp_path / "drawn.mp4") as container:
        frames = list(container.decode(video=0))
        assert container.streams.video[0].codec_context.name == "h264"
    assert (frames[0].width, frames[0].height, frames[0].format.name) == (480, 360, "yuv420p")
    assert [frame.time for frame in frames] == pytest.approx(np.arange(10) / 10)
    edges = [left_edge(frame.to_ndarray(format="rgb24")) for frame in frames]
    assert edges == pytest.approx([None, None, 20, 30, 40, 50, 60, 70, None, None], abs=1)


def test_boxes_stay_in_place_on_a_reduced_picture():
    video = open_video(GREY, fps=10)
    stills = draw_stills(video, [moving_event()], [0.5, 0.25, 0, 5], side=120)
    assert [left_edge(still) for still in stills] == pytest.approx([50, 30, None], abs=2)


def test_a_video_without_results_is_written_all_the_same(tmp_path):
    render(GREY, [], tmp_path / "drawn.mp4")
    assert len(open_video(tmp_path / "drawn.mp4").times) == 10


def test_a_name_that_is_no_videos_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"notes\.txt"):
        render(GREY, [], tmp_path / "notes.txt")
