import os
import threading
import time
import traceback
from contextlib import closing
from itertools import pairwise

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actionvote.errors import InputError, UsageError
from actionvote.video.addresses import is_live, redact
from actionvote.video.backlog import Backlog
from actionvote.video.clocks import Pace
from actionvote.video.connect import locate_camera
from actionvote.video.live import Pusher, read_live
from actionvote.video.pictures import Reducer
from actionvote.video.reader import read_frames
from actionvote.video.source import open_video
from tests.video.clips import gather, read, scene, which
from tests.video.streams import live_ts, serve, serve_http, serve_rtsp

SCENE = scene(40)


def until(word, chunks):
    """The chunks up to the first whose losses hold `word`."""
    seen = []
    with closing(chunks):
        for chunk in chunks:
            seen.append(chunk)
            if any(word in loss for loss in chunk.losses):
                return gather(seen)
    raise AssertionError(f"no loss said {word!r}")


@pytest.mark.parametrize("finite", [True, False])
def test_a_recording_over_http_reads_as_its_file_does(tmp_path, finite):
    parts = live_ts(scene(250))
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    with serve_http(parts, finite=finite) as server:
        got = gather(read_live(server.url, size=24, region=(4, 4, 60, 40)))
    expected = read(tmp_path / "a.ts", size=24, region=(4, 4, 60, 40))
    assert_array_equal(got.pixels, expected.pixels)
    assert_array_equal(got.shown, expected.shown)
    assert got.losses == []


def test_a_recording_through_a_pipe_waits_for_a_slow_consumer(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    data = b"".join(live_ts(scene(100)))
    writer = threading.Thread(target=(tmp_path / "fifo").write_bytes, args=(data,))
    writer.start()
    got = gather(time.sleep(0.1) or f for f in read_live(tmp_path / "fifo", size=48, max_lag=0.2))
    writer.join()
    assert (got.shown["frame"].tolist(), got.losses) == (list(range(100)), [])


def test_closing_ends_the_thread_though_the_pipe_is_silent(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with (tmp_path / "fifo").open("r+b", buffering=0) as pipe:
        pipe.write(b"".join(live_ts(SCENE)))
        with closing(read_live(tmp_path / "fifo", size=48)) as chunks:
            assert next(chunks).start == 0
            (thread,) = (one for one in threading.enumerate() if one.name == "actionvote-live")
        thread.join(30)
        assert not thread.is_alive()


def test_rtsp_reconnects_and_keeps_its_password(caplog):
    with serve_rtsp(SCENE[:15], login="me:hunter2") as server:
        url = server.url.replace("//", "//me:hunter2@")
        got = until("no frames from", read_live(url, size=48, drop=False))
    before, after = got.chunks[-2:]
    assert which(got.pixels[:15], SCENE) == list(range(15))
    assert "broke off" in before.losses[-1]
    assert after.start > before.stop
    assert "reconnecting" in caplog.text
    assert "hunter2" not in caplog.text + str(got.losses)


def test_errors_keep_passwords_too():
    for serving in (serve_rtsp(SCENE[:2], login="a:b"), serve_http([], status="401 Unauthorized")):
        with serving as server:
            url = server.url.replace("//", "//me:hunter2@") + "?token=hunter2"
            with pytest.raises(InputError, match="401") as live:
                next(read_live(url, size=48))
            with pytest.raises(InputError, match="only read live") as file:
                open_video(url)
        for caught in (live, file):
            assert caught.value.__context__ is None
            assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_silent_stream_times_out():
    with serve_http(live_ts(SCENE[:15]), pace=25, hold=True) as server:
        chunks = read_live(server.url, size=48, timeout=0.7, patience=0)
        with pytest.raises(InputError, match="lost, and not back"):
            list(chunks)


def test_the_silence_before_a_timeout_counts_in_later_times(monkeypatch):
    heard, stalled = threading.Event(), threading.Event()

    def talk(peer):
        peer.send(live_ts(SCENE[:15]), None)
        if not stalled.is_set():
            heard.wait(30)
            stalled.set()
            peer.server.closing.wait()

    # On this clock, 100 s pass while the first connection is silent, and no other time does.
    monkeypatch.setattr("actionvote.video.receiver.monotonic", lambda: 100.0 * stalled.is_set())
    with serve("tcp", talk) as server:
        chunks = read_live(server.url, size=48, drop=False, timeout=1)
        got = until("no frames from", (heard.set() or chunk for chunk in chunks))
        chunks.close()
    assert 100 <= got.chunks[-1].times[0] <= 100.6


def test_a_camera_that_opens_with_a_burst_is_called_again():
    parts = live_ts(scene(140))

    def talk(peer):
        peer.request_head()
        peer.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        peer.send(parts[:100], None)
        peer.send(parts[100:], 25)

    with serve("http", talk) as server:
        until("no frames from", read_live(server.url, size=48, drop=False))
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("burst", "speed", "outruns"), [(0, 1, False), (60, 1, False), (0, 2, True), (60, 2, True)]
)
def test_a_recording_keeps_outrunning_the_clock(burst, speed, outruns):
    pace = Pace()
    for second in np.arange(0, burst + 5, 0.04):
        pace.note(max(second - burst, 0) / speed, second)
    assert pace.outruns == outruns


def test_a_protocol_that_pyav_lacks_is_named():
    with pytest.raises(InputError, match=r"\?\*\*\*: .* has no srt://; pipe"):
        next(read_live("srt://127.0.0.1:0?passphrase=hunter2", size=48))


def test_a_slow_consumer_loses_frames_and_is_told():
    with serve_http(live_ts(scene(500)), pace=25) as server:
        chunks = read_live(server.url, size=48, max_lag=0.2)
        got = until("to keep up", (time.sleep(1.0) or chunk for chunk in chunks))
        chunks.close()
    before, after = got.chunks[-2:]
    assert f"dropped {after.start - (before.stop)} frames" in after.losses[0]


def test_a_slow_decoder_skips_to_a_keyframe(monkeypatch):
    reduce = Reducer.__call__
    monkeypatch.setattr(Reducer, "__call__", lambda *given: time.sleep(0.1) or reduce(*given))
    with serve_rtsp(SCENE) as server:
        got = until("to keep up", read_live(server.url, size=48, max_lag=0.3))
    assert which(got.chunks[-1].pixels[:1], SCENE)[0] in (12, 24, 36)


def test_motion_jpeg_is_timed_by_arrival():
    head = b"--frame\r\nContent-Type: image/jpeg\r\n\r\n"
    parts = [head + cv2.imencode(".jpg", picture)[1].tobytes() + b"\r\n" for picture in SCENE[:15]]
    with serve_http(
        [*parts, head], pace=10, kind="multipart/x-mixed-replace;boundary=frame"
    ) as server:
        got = until("broke off", read_live(server.url, size=48, drop=False))
    assert len(got.pixels) > len(got.shown) == 15


@pytest.mark.parametrize(("step", "lossless"), [(0.08, False), (0.02, True)])
def test_the_backlog_tells_a_camera_from_a_recording(step, lossless):
    now = [0.0]
    backlog = Backlog(max_lag=0.5, drop=None, clock=lambda: now[0])
    for chunk in read_frames(open_video(scene(100)), size=8, chunk=2):
        backlog.put(chunk)
        now[0] += step
    backlog.close()
    got = gather(iter(backlog.get, None))
    assert got.losses == ([] if lossless else ["dropped 98 frames (0.00 s to 3.92 s) to keep up"])
    assert len(got.pixels) == (100 if lossless else 2)


@pytest.mark.parametrize("fps", [10, 25, 60])
def test_pushed_frames_equal_an_array(fps):
    pusher, buffer, chunks = Pusher(size=24, blend=True, fps=fps), SCENE[0].copy(), []
    for picture in SCENE:
        buffer[...] = picture
        chunks.append(pusher.push(buffer))
    got = gather(filter(None, [*chunks, pusher.flush()]))
    expected = read(open_video(SCENE, fps=fps), size=24, blend=True)
    assert_array_equal(got.pixels, expected.pixels)
    assert_array_equal(got.shown, expected.shown)
    assert all(a.stop == b.start for a, b in pairwise(got.chunks))


def test_pushed_times():
    pusher = Pusher(size=48)
    times = 1.7e9 + np.array([0, 0.04, 60, 60.04])
    chunks = [pusher.push(picture, time) for picture, time in zip(SCENE, times, strict=False)]
    got = gather(filter(None, [*chunks, pusher.flush()]))
    assert [chunk.start for chunk in got.chunks] == [0, 1, 1500, 1501]
    assert got.losses == ["no frames from 0.04 s to 60.00 s"]
    with pytest.raises(UsageError, match="must rise"):
        pusher.push(SCENE[0], 5.0)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://me:p@ss/w#rd@cam.test:554/a/1", "rtsp://***@cam.test:554/a/1"),
        ("http://cam.test/v?channel=2&pwd=123&x=abc", "http://cam.test/v?channel=2&***&***"),
        ("http://cam.test/v?password=ab@cd", "http://***"),
        ("rtsp://cam.test/user=a_password=b.sdp", "rtsp://cam.test/***"),
        ("rtmp://cam.test/live/Zx81kQp0Lm3Vb7Tn", "rtmp://cam.test/live/***"),
        ("rtmp://cam.test/live/monday", "rtmp://cam.test/live/***"),
        ("RTMPS://cam.test/app/1/b?x=y", "RTMPS://cam.test/app/***/***?***"),
        ("rtmp://cam.test/monday", "rtmp://cam.test/***"),
        ("http://cam.test/live/monday.flv", "http://cam.test/live/***"),
        ("http://cam.test/hls/monday/index.m3u8", "http://cam.test/hls/***/index.m3u8"),
        ("http://cam.test/live/me/hunter/12.ts", "http://cam.test/live/***/***/12.ts"),
        ("http://cam.test/token/monday", "http://cam.test/***/***"),
        ("rtsp://cam.test:7447/x8Kq2mZ", "rtsp://cam.test:7447/***"),
        ("http://cam.test/a/me_81234567_ab.ts", "http://cam.test/a/***"),
        ("rtsp://cam.test/h264Preview_01_main", "rtsp://cam.test/h264Preview_01_main"),
        ("rtsp://cam.test/Streaming/Channels/101", "rtsp://cam.test/Streaming/Channels/101"),
        ("rtsp://cam.test/live/ch1", "rtsp://cam.test/live/ch1"),
        ("http://cam.test/a/20240105_pass.mp4", "http://cam.test/a/20240105_pass.mp4"),
        ("rtsp:/me:secret@cam.test/a", "rtsp:/***@cam.test/a"),
        ("clips/me@home.mp4", "clips/me@home.mp4"),
    ],
)
def test_redact(address, shown):
    assert redact(address) == shown


def test_naming_live_sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "7").mkdir()
    assert all(map(is_live, [0, "1", "/dev/video2", "-", "RTSP://cam.test/a"]))
    assert not any(map(is_live, ["7", "a.mp4", "file:a.mp4", "x" * 999, SCENE]))
    assert locate_camera("1", "linux")[:2] == ("/dev/video1", "v4l2")
    assert locate_camera("1", "darwin")[:2] == ("1:none", "avfoundation")
    assert locate_camera("video=Desk", "win32")[:2] == ("video=Desk", "dshow")
