import os
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actionvote.errors import InputError
from actionvote.video.live import read_live
from actionvote.video.source import find_videos, open_video
from tests.video.clips import encode, gather, read, scene
from tests.video.streams import serve_http

SCENE = scene(12)


def save_images(folder):
    folder.mkdir(parents=True)
    for number, picture in enumerate(SCENE, 1):
        cv2.imwrite(str(folder / f"take2_%d_{number}.PNG"), picture)
    (folder / "._take2_%d_1.PNG").write_text("resource fork")
    return folder


@pytest.mark.parametrize("name", ["a:b.mp4", "pipe:0.MP4", "100%d %s.mp4", "走る.mp4", "-y.mp4"])
def test_odd_names_and_one_frame(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / name, SCENE[:1])
    video = open_video(name)
    assert (video.name, video.duration, len(read(video).pixels)) == (name, 0.04, 1)


def test_pixels_are_made_square(tmp_path):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    video = open_video(encode(tmp_path / "a.mp4", SCENE, prepare=stretch))
    assert (video.width, video.height, read(video, size=24).pixels.shape) == (96, 48, (12, 24, 48))


@pytest.mark.parametrize("origin", [0, 5])
@pytest.mark.parametrize("suffix", [".mov", ".mkv", ".ts"])
def test_sound_that_starts_before_the_picture_and_outlasts_it(tmp_path, suffix, origin):
    def add_sound(stream):
        sound = stream.container.add_stream("mp2" if suffix == ".ts" else "pcm_s16le", 48000)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 2 * 3 * 48000), np.int16))
        silence.sample_rate, silence.pts = 48000, origin * 48000
        stream.container.mux(sound.encode(silence) + sound.encode())

    ticks = range(25 * origin + 40, 25 * origin + 52)
    path = encode(tmp_path / f"a{suffix}", SCENE, ticks=ticks, prepare=add_sound)
    video = open_video(path)
    assert (video.times[0], video.duration) == (0, 0.48)
    assert (video.offset, video.container_duration) == pytest.approx((1.6, 3), abs=0.03)
    for plain in (open_video(encode(path, SCENE, ticks=ticks)), open_video(SCENE)):
        assert (plain.offset, plain.container_duration) == (0, 0.48)


def test_numbered_images(tmp_path):
    folder = save_images(tmp_path / "frames")
    assert_array_equal(read(folder).pixels, SCENE)
    (folder / "take2_%d_5.PNG").write_text("broken")
    part = read(folder, start=4, stop=6)
    assert_array_equal(part.pixels, SCENE[[3, 5]])
    assert part.losses == ["frame 4 at 0.16 s could not be decoded: take2_%d_5.PNG"]


def test_finding_videos(tmp_path):
    save_images(tmp_path / "run/frames")
    (tmp_path / ".git").mkdir()
    for name in ("b.MOV", "run/a.avi", "run/._a.avi", ".DS_Store", ".git/c.mp4", "1.jpg", "2.jpg"):
        (tmp_path / name).touch()
    (tmp_path / "run/loop").symlink_to(tmp_path)
    found = find_videos(tmp_path)
    assert found == [tmp_path / name for name in ("b.MOV", "run/a.avi", "run/frames")]


def test_an_unreadable_subfolder_hides_no_other_video(tmp_path, monkeypatch):
    for name in ("a/1.mp4", "locked/2.mp4", "lost+found/3.mp4", "z/4.mp4"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    listing = Path.iterdir

    def guarded(folder):  # Permissions would not stop a superuser.
        if folder.name in ("locked", "lost+found"):
            raise PermissionError(13, "Permission denied")
        return listing(folder)

    monkeypatch.setattr(Path, "iterdir", guarded)
    errors = []
    found = find_videos(tmp_path, on_error=errors.append)
    assert found == [tmp_path / "a/1.mp4", tmp_path / "z/4.mp4"]
    assert list(map(str, errors)) == [f"{tmp_path / 'locked'}: cannot be read: Permission denied"]
    with pytest.raises(InputError, match="locked: cannot be read"):
        find_videos(tmp_path)


@pytest.mark.parametrize(
    "array",
    [SCENE / 255, SCENE * 1.0, SCENE * np.uint16(257), SCENE[..., None].repeat(4, 3)],
    ids=["unit", "float", "uint16", "rgba"],
)
def test_arrays(array):
    assert_array_equal(read(array).pixels, SCENE)


@pytest.mark.parametrize("array", [SCENE[0], SCENE[:0], SCENE * np.nan, SCENE.astype(str)])
def test_bad_arrays(array):
    with pytest.raises(InputError, match="<array>: "):
        open_video(array)


def test_refusals_name_the_file_and_the_cause(data, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "notes.txt").write_text("no video\n" * 500)
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1\nFRAME\n")
    causes = {
        data / "awkward/refused/empty.mp4": "is empty",
        data / "awkward/refused/no-index.mp4": "not a video, or damaged",
        data / "awkward/refused/audio-with-cover.m4a": "only cover art",
        tmp_path / "absent.mp4": "No such file",
        tmp_path / "notes.txt": "not a",
        tmp_path / "fifo": "live source",
        tmp_path / "huge.y4m": "12000x12000 pictures are over the limit",
        encode(tmp_path / "slow.mkv", SCENE, ticks=range(0, 600000, 50000)): "too few",
        tmp_path: "not one of numbered images",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError, match=cause) as caught:
            open_video(path)
        assert caught.value.source == str(path)


def test_a_size_that_the_decoder_refuses_is_named(tmp_path):
    huge = np.zeros((8200, 8200), np.uint8)
    jpeg, png = (cv2.imencode(suffix, huge)[1].tobytes() for suffix in (".jpg", ".png"))
    (tmp_path / "a.mjpeg").write_bytes(2 * jpeg)
    (tmp_path / "frames").mkdir()
    for number in (1, 2):
        (tmp_path / f"frames/{number}.png").write_bytes(png)
    for name in ("a.mjpeg", "frames"):
        with pytest.raises(InputError, match="8200x8200 pictures are over the limit"):
            open_video(tmp_path / name)
    with serve_http([jpeg] * 3) as server, pytest.raises(InputError, match="over the limit"):
        next(read_live(server.url, size=48))


@pytest.mark.parametrize("suffix", [".avi", ".mkv", ".mp4"])
def test_tags_need_not_be_utf_8(tmp_path, suffix):
    def name(stream):
        stream.metadata["title"] = stream.container.metadata["title"] = "Caf? cam"

    path = encode(tmp_path / f"a{suffix}", SCENE, "mpeg4", prepare=name)
    assert b"Caf? cam" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Caf? cam", "Café cam".encode("latin-1")))
    assert len(read(path).pixels) == len(SCENE)
    with serve_http([path.read_bytes()], finite=True) as server:
        assert len(gather(read_live(server.url, size=48)).pixels) == len(SCENE)


@pytest.mark.parametrize("suffix", [".mp4", ".m3u8", ".ffconcat"])
def test_a_file_cannot_lead_to_other_files_or_the_network(tmp_path, suffix):
    other = encode(tmp_path / "other.ts", SCENE)
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
    with serve_http([other.read_bytes()], finite=True) as server:
        texts = [playlist.format(f"{server.url}.ts"), playlist.format("other.ts")]
        for text in [*texts, "ffconcat version 1.0\nfile other.ts\n"]:
            (tmp_path / f"trap{suffix}").write_text(text)
            with pytest.raises(InputError, match="not a"):
                open_video(tmp_path / f"trap{suffix}")
    assert server.requests == []
