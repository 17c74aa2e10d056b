import av
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actionvote.errors import InputError
from actionvote.video.source import open_video
from tests.video.clips import encode, read, scene, which

SCENE = scene(60)


def packets(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


def overwrite(path, start, stop):
    data = bytearray(path.read_bytes())
    data[start:stop] = b"\xff" * (stop - start)
    path.write_bytes(data)


@pytest.mark.parametrize("threads", [1, 3])
def test_real_damage_is_named(data, threads):
    bad = read(data / "awkward/damaged/bad-packets.mp4", threads=threads)
    assert len(bad.pixels) == 84
    assert [loss.split(" at ")[0] for loss in bad.losses] == ["frame 28", "frame 29", "frame 30"]
    cut = read(data / "awkward/damaged/cut-tail.mp4", threads=threads, start=40)
    assert "cut short after 1.92 s, at frame 49 of 84" in cut.losses[-1]


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.ts", "a.flv", "a.wmv", "a.gif"])
def test_a_cut_file_says_so(tmp_path, name):
    codec = {"a.wmv": "wmv2", "a.gif": "gif"}.get(name, "libx264")
    path = encode(tmp_path / name, SCENE, codec, pix_fmt="rgb8" if codec == "gif" else "yuv420p")
    assert read(path).losses == []
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4 | 1])
    assert "cut short" in read(path).losses[-1]


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv", "a.ts"])
@pytest.mark.parametrize("victim", [17, 24])
def test_damage_inside_is_reported_alike_by_any_range_and_thread_count(tmp_path, name, victim):
    path = encode(tmp_path / name, SCENE, options={"x264-params": "bframes=2:b-adapt=0"})
    places = packets(path)
    overwrite(path, places[victim][0] + places[victim][1] // 2, places[victim + 3][0] + 6)
    video = open_video(path)
    whole = read(video)
    assert whole.losses
    assert which(whole.pixels[-5:], SCENE) == list(range(55, 60))
    for threads in (1, 3):
        starts = range(0, video.length, 9)
        parts = [read(video, start=start, stop=start + 9, threads=threads) for start in starts]
        assert_array_equal(np.concatenate([part.pixels for part in parts]), whole.pixels)
        assert {loss for part in parts for loss in part.losses} == set(whole.losses)


def test_a_recording_that_starts_between_keyframes(tmp_path):
    path = encode(tmp_path / "a.ts", SCENE, options={"bf": "0"})
    path.write_bytes(path.read_bytes()[packets(path)[5][0] :])
    whole = read(path)
    assert which(whole.pixels, SCENE) == list(range(12, 60))
    assert whole.losses == ["its first 7 frames (0.28 s) could not be decoded"]


@pytest.mark.parametrize("name", ["a.ts", "a.m2ts", "a.mkv"])
def test_an_uneven_rate_is_no_loss(tmp_path, name):
    ticks = [*range(30), *range(40, 130, 3)]
    assert read(encode(tmp_path / name, SCENE, ticks=ticks)).losses == []


def test_a_header_that_lies_about_the_count_is_no_loss(tmp_path):
    path = encode(tmp_path / "a.avi", SCENE, "mpeg4")
    data = bytearray(path.read_bytes())
    place = data.index(b"strh") + 40
    data[place : place + 4] = (9999).to_bytes(4, "little")
    path.write_bytes(data)
    assert (open_video(path).duration, read(path).losses) == (2.4, [])


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv", "a.ts", "a.h264"])
def test_random_damage_gives_frames_or_our_own_error(tmp_path, name):
    sound = np.frombuffer(encode(tmp_path / name, SCENE[:20]).read_bytes(), np.uint8)
    random, readable = np.random.default_rng(0), 0
    for _ in range(40):
        data = sound.copy()
        data[random.integers(0, len(data), 12)] = random.integers(0, 256, 12)
        (tmp_path / name).write_bytes(data.tobytes())
        try:
            video = open_video(tmp_path / name)
            assert len(read(video, stop=50).pixels) == min(video.length, 50)
            readable += 1
        except InputError:
            pass
    assert readable
