import av
import numpy as np
import pytest
from numpy.testing import assert_allclose

from actionvote.errors import OutputError, UsageError
from actionvote.video.reader import read_pictures
from actionvote.video.source import open_video
from actionvote.video.writer import write_video

RED = np.full((35, 51, 3), (200, 40, 60), np.uint8)


@pytest.mark.parametrize(
    ("name", "codec"), [("a:b.mp4", "h264"), ("a.mkv", "h264"), ("a.WEBM", "vp9")]
)
def test_times_and_colours_survive(tmp_path, name, codec):
    times = [0, 0.02, 0.1, 0.5, 0.6]
    write_video(tmp_path / name, [(time, RED) for time in times])
    video = open_video(tmp_path / name)
    assert (video.times.tolist(), video.width, video.height) == (times, 52, 36)
    assert_allclose(next(read_pictures(video))[2].mean((0, 1)), RED[0, 0], atol=4)
    with av.open(tmp_path / name) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == (codec, "yuv420p")


def test_a_failure_leaves_the_old_file(tmp_path):
    def failing():
        yield 0, RED
        raise KeyboardInterrupt

    path = tmp_path / "a.mp4"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_video(path, failing())
    with pytest.raises(OutputError, match="no pictures"):
        write_video(path, [])
    with pytest.raises(UsageError, match="must end in"):
        write_video(tmp_path / "a.txt", [(0, RED)])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
