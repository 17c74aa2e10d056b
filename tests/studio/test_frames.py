import cv2
import numpy as np
import pytest

from actionvote.studio.frames import FrameServer
from actionvote.video import source
from actionvote.video.reader import read_pictures
from actionvote.video.source import open_video


def decoded(image):
    return cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_COLOR_RGB).astype(int)


def test_any_order_of_requests_gives_the_frames_of_a_whole_read(folder):
    video, server = open_video(folder / "a.mp4"), FrameServer()
    whole = FrameServer().read(video, 0, 1000, max_side=64)
    assert len(whole) == 250
    assert whole[100] != whole[101]
    for first, count in ((130, 1), (131, 6), (140, 6), (129, 3), (0, 1), (248, 6), (250, 1)):
        assert server.read(video, first, count, max_side=64) == whole[first : first + count]


def test_playing_on_does_not_seek_again(folder, monkeypatch):
    video, server, seeks = open_video(folder / "a.mp4"), FrameServer(), []
    decode = source.decode_file
    monkeypatch.setattr(source, "decode_file", lambda *a, **k: seeks.append(a) or decode(*a, **k))
    for first in range(30, 120, 6):
        server.read(video, first, 6, max_side=64)
    assert len(seeks) == 1


@pytest.mark.parametrize(
    "name", ["rotation-flag.mp4", "anamorphic.mp4", "b-frames.avi", "variable-rate.mp4"]
)
def test_awkward_files_show_the_products_own_pictures(data, name):
    video = open_video(data / "awkward" / "same" / name)
    pictures = np.array([picture for _, _, picture in read_pictures(video)])
    (image,) = map(decoded, FrameServer().read(video, 31, 1, max_side=960))
    assert image.shape == (video.height, video.width, 3)
    assert np.square(pictures - image).sum(axis=(1, 2, 3)).argmin() == 31
