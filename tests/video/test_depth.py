import av
import cv2
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

from actionvote.video.live import Pusher, read_live
from actionvote.video.reader import read_pictures
from actionvote.video.source import open_video
from tests.video.clips import encode, gather, read, scene
from tests.video.streams import serve_http

SCENE = scene(40)
DARK_START = np.concatenate([SCENE[:15] // 40, SCENE[15:]])


def stored_low(pictures, bits):
    return np.rint(pictures * ((2**bits - 1) / 255)).astype(np.uint16)


def as_file(folder, pixels, pix_fmt="gray16le", codec="ffv1", name="a.mkv"):
    with av.open(folder / name, "w") as container:
        stream = container.add_stream(codec, 25)
        context = stream.codec_context
        context.height, context.width, context.pix_fmt = *pixels.shape[1:3], pix_fmt
        for picture in pixels:
            if pix_fmt == "yuv444p16le":
                planes = np.stack([picture, *np.full((2, *picture.shape), 32768, np.uint16)])
                frame = av.VideoFrame.from_ndarray(planes.transpose(1, 2, 0), pix_fmt)
            elif pix_fmt.startswith("gray"):
                frame = av.VideoFrame.from_ndarray(picture, pix_fmt)
            else:
                frame = av.VideoFrame.from_ndarray(np.dstack([picture] * 3), "rgb48le")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return folder / name


def as_images(folder, pixels, suffix):
    for number, picture in enumerate(pixels):
        cv2.imwrite(str(folder / f"{number}{suffix}"), picture)
    return folder


def pushed(pixels):
    pusher = Pusher(size=48)
    return gather(filter(None, [*map(pusher.push, pixels), pusher.flush()])).pixels


FORMS = {
    "ffv1": as_file,
    "colour": lambda folder, pixels: as_file(folder, pixels, "gbrp16le"),
    "yuv": lambda folder, pixels: as_file(folder, pixels, "yuv444p16le"),
    "big-endian": lambda folder, pixels: as_file(folder, pixels, "gray16be", "png", "a.mov"),
    "png": lambda folder, pixels: as_images(folder, pixels, ".png"),
    "tif": lambda folder, pixels: as_images(folder, pixels, ".tif"),
    "stack": lambda folder, pixels: tifffile.imwrite(folder / "a.tif", pixels) or folder / "a.tif",
    "array": lambda _, pixels: pixels,
    "floats": lambda _, pixels: pixels.astype(float),
    "swapped": lambda _, pixels: pixels.astype(">u2"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("bits", [9, 12, 15])
def test_low_bits_with_a_dark_start_and_hot_pixels(tmp_path, form, bits):
    pixels, expected = stored_low(DARK_START, bits), DARK_START.copy()
    for hot in (np.s_[:, 7:9, 9:11], np.s_[:, 0]):
        pixels[hot], expected[hot] = 65535, 255
    video = open_video(FORMS[form](tmp_path, pixels))
    assert_array_equal(read(video).pixels, expected)
    assert_array_equal(read(video, start=3, stop=9).pixels, expected[3:9])
    assert_array_equal(read(video, size=12).pixels, read(expected, size=12).pixels)
    assert_array_equal(next(read_pictures(video, start=1))[2][..., 0], expected[25])


@pytest.mark.parametrize("bits", range(8, 17))
def test_every_depth(tmp_path, bits):
    pixels = stored_low(SCENE, bits)
    assert_array_equal(read(as_file(tmp_path, pixels)).pixels, SCENE)
    assert_array_equal(read(pixels).pixels, SCENE)
    assert_array_equal(pushed(pixels), SCENE)


def test_a_format_that_states_its_depth_is_believed(tmp_path):
    dim = SCENE // 8
    video = open_video(encode(tmp_path / "a.mkv", dim, "ffv1", pix_fmt="gray10le"))
    assert video.white is None
    assert np.abs(read(video).pixels - dim.astype(int)).max() <= 1


def test_light_between_the_samples_is_not_lost():
    pictures = np.tile(SCENE // 40, (8, 1, 1))
    pictures[25:35] = SCENE[:10]
    assert_array_equal(read(stored_low(pictures, 12)).pixels[25:35], SCENE[:10])


def test_live_sources_follow_the_brightest_so_far(tmp_path):
    pictures = np.concatenate([DARK_START, SCENE[:5] // 40])
    pixels = stored_low(pictures, 12)
    pixels[:, 5, 5], pictures[:, 5, 5] = 65535, 255
    assert_array_equal(pushed(pixels)[15:], pictures[15:])
    with serve_http([as_file(tmp_path, pixels).read_bytes()], finite=True) as server:
        assert_array_equal(gather(read_live(server.url, size=48)).pixels[15:], pictures[15:])
