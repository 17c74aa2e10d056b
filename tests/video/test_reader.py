import pickle
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from actionvote.errors import InputError, UsageError
from actionvote.video.reader import pieces, read_frames, read_pictures
from actionvote.video.source import open_video
from tests.video.clips import encode, gather, read, scene, which

SCENE = scene()
B_FRAMES = {"x264-params": "bframes=3:b-adapt=0"}
OPEN_GOP = {"x264-params": "bframes=3:b-adapt=0:open-gop=1"}
HEVC = {"x265-params": "log-level=none:pools=none:frame-threads=1:b-adapt=0", "preset": "ultrafast"}
KINDS = {
    "b.mp4": ("libx264", B_FRAMES),
    "open.mp4": ("libx264", OPEN_GOP),
    "open.mkv": ("libx264", OPEN_GOP),
    "open.ts": ("libx264", OPEN_GOP),
    "b.avi": ("libx264", B_FRAMES),
    "open.avi": ("libx264", OPEN_GOP),
    "open.h264": ("libx264", OPEN_GOP),
    "b.flv": ("libx264", B_FRAMES),
    "refresh.mp4": ("libx264", {"x264-params": "intra-refresh=1"}),
    "hevc.mp4": ("libx265", HEVC),
    "raw.hevc": ("libx265", HEVC),
    "xvid.avi": ("mpeg4", {"bf": "2"}),
    "dvd.mpg": ("mpeg2video", {"bf": "2"}),
    "vp8.webm": ("libvpx", {}),
    "old.wmv": ("wmv2", {}),
}


def assert_ranges_match(video, starts, **options):
    whole = read(video, **options)
    for index, start in enumerate(starts):
        part = read(video, start=start, stop=start + 7, chunk=3, threads=1 + index % 3, **options)
        assert part.chunks[0].start == start
        assert_array_equal(part.pixels, whole.pixels[start : start + 7])
        assert_array_equal(part.times, whole.times[start : start + 7])
        inside = (whole.shown["time"] >= start / 25) & (whole.shown["time"] < (start + 7) / 25)
        assert_array_equal(part.shown, whole.shown[inside])


@pytest.mark.parametrize("name", KINDS)
def test_every_frame_comes_once_in_order_and_any_range_matches(tmp_path, name):
    codec, options = KINDS[name]
    video = open_video(encode(tmp_path / name, SCENE, codec, options=options))
    whole = read(video)
    assert which(whole.pixels, SCENE) == whole.shown["frame"].tolist() == list(range(40))
    assert_array_equal(whole.times, np.arange(40) / 25)
    assert (video.duration, whole.losses) == (1.6, [])
    assert_ranges_match(pickle.loads(pickle.dumps(video)), [1, 10, 11, 12, 13, 23, 24, 25, 36, 39])


@pytest.mark.parametrize("rate", [10, 24, Fraction(30000, 1001), 60])
@pytest.mark.parametrize("blend", [False, True])
def test_other_rates(tmp_path, rate, blend):
    video = open_video(encode(tmp_path / "a.mp4", SCENE, rate=rate))
    whole = read(video, blend=blend)
    now = np.arange(len(whole.times)) / 25
    nearest = np.abs(video.times - now[:, None]).round(6).argmin(1)
    if blend and rate < 25:
        assert_allclose(whole.times, np.minimum(now, video.times[-1]))
    else:
        assert which(whole.pixels, SCENE) == nearest.tolist()
        assert_array_equal(whole.times, video.times[nearest])
    assert whole.shown["frame"].tolist() == list(range(40))
    assert_ranges_match(video, [3, 5, 11, 16], blend=blend)


def test_the_shortcut_for_strong_reduction_changes_little_and_repeats(tmp_path):
    video = open_video(encode(tmp_path / "a.mp4", SCENE, options=B_FRAMES | {"crf": "32"}))
    assert (
        np.abs(read(video, size=12).pixels - read(read(video).pixels, size=12).pixels * 1.0).mean()
        < 1
    )
    assert_ranges_match(video, [10, 14, 25], size=12)


def test_blending_is_linear():
    video = open_video(np.uint8([0, 100, 200]).repeat(4).reshape(3, 2, 2), fps=10)
    assert read(video, blend=True).pixels[:, 0, 0].tolist() == [0, 40, 80, 120, 160, 200, 200, 200]


def test_a_picture_stands_through_a_pause(tmp_path):
    ticks = [*range(20), *range(520, 540)]
    video = open_video(encode(tmp_path / "a.mkv", SCENE, ticks=ticks))
    whole = read(video, blend=True)
    assert which(whole.pixels[[19, 300, 519, 520]], SCENE) == [19, 19, 19, 20]
    assert (video.duration, whole.losses) == (21.6, [])
    assert_ranges_match(video, [15, 200, 517])


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("a.mp4", "libx264", "yuv444p10le"),
        ("a.avi", "mjpeg", "yuvj420p"),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.avi", "rawvideo", "yuyv422"),
        ("a.mkv", "ffv1", "gray16le"),
        ("a.mov", "png", "rgba"),
        ("a.gif", "gif", "rgb8"),
    ],
)
def test_grey_agrees_with_the_decoded_colours(tmp_path, name, codec, pix_fmt):
    colours = np.stack([SCENE[:3], SCENE[1:4], SCENE[2:5]], -1)
    path = encode(tmp_path / name, colours, codec, pix_fmt=pix_fmt)
    with av.open(path) as container:
        decoded = [frame.to_ndarray(format="rgb24") for frame in container.decode()]
    expected = np.array([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in decoded], float)
    assert np.abs(read(path).pixels - expected).mean() < 1.5


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirror", [False, True])
def test_rotation_flips_and_regions(tmp_path, turns, mirror):
    def flag(stream):
        stream.set_display_rotation(90 * turns, hflip=mirror)

    video = open_video(encode(tmp_path / "a.mp4", SCENE[:2], prepare=flag))
    stored = read(encode(tmp_path / "plain.mp4", SCENE[:2])).pixels
    upright = np.rot90(stored, turns, (1, 2))[..., :: -1 if mirror else 1]
    assert (video.height, video.width) == upright.shape[1:]
    assert_array_equal(read(video).pixels, upright)
    assert_array_equal(read(video, region=(3, 5, 30, 41)).pixels, upright[:, 5:41, 3:30])
    assert np.abs(next(read_pictures(video))[2][..., 1] - upright[0].astype(int)).mean() < 2


def test_reduction_averages_areas_and_never_enlarges():
    noise = np.random.default_rng(1).integers(0, 256, (1, 480, 640), np.uint8)
    expected = noise.reshape(1, 60, 8, 80, 8).mean((2, 4))
    assert np.abs(read(noise, size=60).pixels - expected).max() < 2
    assert_array_equal(read(noise, size=999).pixels, noise)


def test_regions_are_clipped_or_refused():
    assert read(SCENE, region=(-5, 10.2, 900, 30)).chunks[0].geometry.region == (0, 10, 64, 30)
    with pytest.raises(InputError, match="covers none of its 64x48"):
        read(SCENE, region=(70, 0, 90, 10))
    with pytest.raises(UsageError, match="x1 < x2"):
        read(SCENE, region=(9, 0, 3, 10))


def test_interlaced_video_shows_one_moment(tmp_path):
    woven = SCENE[:4].copy()
    woven[:, 1::2] = SCENE[20:24, 1::2]
    options = {"flags": "+ildct+ilme", "crf": "10"}
    pixels = read(encode(tmp_path / "a.ts", woven, options=options)).pixels
    assert np.abs(pixels - SCENE[:4].astype(int)).mean() < 6


def test_joined_streams_run_on_across_clocks_and_sizes(tmp_path):
    large = SCENE[20:].repeat(2, 1).repeat(2, 2)
    first = encode(tmp_path / "1.ts", SCENE[:20], options=B_FRAMES).read_bytes()
    for ticks in (range(20), range(9000, 9020)):
        second = encode(tmp_path / "2.ts", large, ticks=ticks, options=B_FRAMES).read_bytes()
        (tmp_path / "both.ts").write_bytes(first + second)
        video = open_video(tmp_path / "both.ts")
        whole = read(video)
        assert (which(whole.pixels, SCENE), whole.losses) == (list(range(40)), [])
        assert_ranges_match(video, [14, 19, 20, 33])


def test_pieces_tile_the_video_and_follow_keyframes(tmp_path):
    pictures = np.tile(scene(50, 16, 16), (33, 1, 1))
    fast = {"preset": "ultrafast", "g": "110"}
    video = open_video(encode(tmp_path / "a.mp4", pictures, options=fast))
    ranges = pieces(video, lead=9)
    assert ranges == [(0, 559), (559, 1109), (1109, 1650)]
    parts = gather(f for a, b in ranges for f in read_frames(video, size=99, start=a, stop=b))
    assert_array_equal(parts.pixels, read(video).pixels)
    refreshed = encode(tmp_path / "b.mp4", pictures, options=fast | {"intra-refresh": "1"})
    assert pieces(open_video(refreshed), lead=9) == [(0, 1650)]
    assert list(read_frames(video, size=99, start=1650)) == []


def test_pieces_of_hours_grow_to_a_minute():
    for minutes, frames in (120, 500), (240, 1000), (600, 1500):
        video = open_video(np.zeros((60 * minutes, 2, 2), np.uint8), fps=1)
        assert {stop - start for start, stop in pieces(video, lead=9)} == {frames}


@pytest.mark.parametrize("name", ["b.mp4", "open.mkv", "hevc.mp4"])
def test_opening_again_without_probing_gives_the_same_pictures(tmp_path, name):
    codec, options = KINDS[name]
    video = open_video(encode(tmp_path / name, SCENE, codec, options=options))
    assert video.frame_index.reorder_depth > 0
    probed = replace(video, frame_index=replace(video.frame_index, reorder_depth=None))
    assert_array_equal(read(video).pixels, read(probed).pixels)


def test_pictures_for_drawing(tmp_path):
    video = open_video(encode(tmp_path / "a.mp4", SCENE, rate=10))
    numbers, times, pictures = zip(*read_pictures(video, start=1.3, end=1.6), strict=True)
    assert (numbers, times) == ((13, 14, 15), (1.3, 1.4, 1.5))
    assert which([picture[..., 0] for picture in pictures], SCENE) == [13, 14, 15]
    threaded = read_pictures(video, start=1.3, end=1.6, threads=2)
    assert_array_equal([picture for _, _, picture in threaded], pictures)
    assert next(read_pictures(video, max_side=32))[2].shape == (24, 32, 3)


def test_the_same_walk_as_cameras_and_tools_write_it(data):
    clean = read(data / "awkward/same/clean.mp4").pixels.astype(float)
    paths = sorted((data / "awkward/same").iterdir())
    assert len(paths) > 20
    for path in paths:
        video = open_video(path)
        whole = read(video)
        assert (whole.losses, video.times[0]) == ([], 0), path
        margin = (whole.pixels.shape[2] - 180) // 2
        seen = whole.pixels[:, :, margin : margin + 180].astype(float)
        shift = 8 if path.name == "edit-list.mp4" else 0
        walker = seen[40] - seen.mean(0), clean[40 + shift] - clean.mean(0)
        assert np.corrcoef(walker[0].ravel(), walker[1].ravel())[0, 1] > 0.7, path
        assert_array_equal(read(video, start=40, stop=44).pixels, whole.pixels[40:44])


@pytest.mark.parametrize(("shape", "region"), [((1, 64), None), ((48, 64), (5, 0, 6, 48))])
def test_a_picture_one_pixel_thin_is_refused(shape, region):
    video = open_video(np.zeros((3, *shape), np.uint8))
    with pytest.raises(InputError, match="too thin"):
        next(read_frames(video, size=32, region=region))
