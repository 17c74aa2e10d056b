import os
import shutil
import threading
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from actionvote import ActionVoteWarning, ClipRecorder, open_video, read_examples
from actionvote.recognizer import live
from actionvote.video import tape
from actionvote.video.reader import read_pictures
from tests.export.sound import heard, save_with_beep
from tests.footage import save
from tests.recordings import assert_acts, duo, new_recognizer, solo
from tests.video.streams import live_ts, serve_http, serve_rtsp


@pytest.fixture(autouse=True)
def _no_drops(monkeypatch):
    read = live.read_live
    monkeypatch.setattr(live, "read_live", lambda *a, **k: read(*a, **k, drop=False))


def seconds_shown(clip, frames):
    """Find the start and the end of a clip in the frames that it was cut from."""
    shown = np.array([rgb[..., 1] for _, _, rgb in read_pictures(open_video(clip))], np.int16)
    firsts = range(len(frames) - len(shown) + 1)
    first = min(firsts, key=lambda n: np.square(frames[n : n + len(shown)] - shown).sum())
    return first / 25, (first + len(shown)) / 25


def record(source, folder, *, margin=0.4, zones=None, **options):
    with ClipRecorder(folder, margin=margin, zones=zones) as recorder:
        events = list(new_recognizer().watch(source, recorder=recorder, zones=zones, **options))
    return events, recorder.paths


def piped(file):
    os.mkfifo(pipe := file.with_name("pipe"))
    threading.Thread(target=pipe.write_bytes, args=[file.read_bytes()], daemon=True).start()
    return pipe


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("b-frames.ts", "libx264", {"g": "50", "bf": "3"}),
        ("unstamped.h264", "libx264", {"g": "50", "bf": "2"}),
        ("header.mkv", "libx264", {"g": "250"}),
        ("raw.y4m", "rawvideo", {}),
        ("pictures.mjpeg", "mjpeg", {"qmax": "2"}),
    ],
)
def test_a_live_clip_shows_its_event_and_margins(tmp_path, name, codec, options):
    with av.open(file := tmp_path / name, "w") as container:
        stream = container.add_stream(codec, 25, options)
        context = stream.codec_context
        context.height, context.width = solo().shape[1:]
        context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for frame in solo():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        container.mux(stream.encode())
    events, clips = record(piped(file), tmp_path / "clips")
    assert_acts(events)
    assert [(event.id, event.at) for event in events] == [(None, None)] * 2
    for event, clip in zip(events, clips, strict=True):
        wanted = max(event.start - 0.4, 0), event.end + 0.4
        assert seconds_shown(clip, solo()) == pytest.approx(wanted, abs=0.041)
        assert cv2.imread(str(clip.with_suffix(".jpg"))).shape == (384, 512, 3)
    taught = read_examples(tmp_path / "clips")
    assert sorted(example.label for example in taught) == ["jack", "jump"]


def test_a_live_clip_has_its_sound(tmp_path):
    file = save_with_beep(tmp_path / "sound.ts", solo(), at=4, codec="aac", late=5)
    (_, event), (_, clip) = record(piped(file), tmp_path / "clips")
    assert heard(clip)[0] == pytest.approx(4 - (event.start - 0.4), abs=0.06)


def test_an_event_longer_than_the_tape_keeps_its_beginning(tmp_path, monkeypatch):
    monkeypatch.setattr(tape, "KEPT_SECONDS", 1.5)
    monkeypatch.setattr(tape, "LONGEST", 9)
    frames = solo(acts=(("jack", 0.8, 7),), seconds=7.6)
    with serve_http(live_ts(frames), pace=100) as server, ClipRecorder(tmp_path) as recorder:
        list(new_recognizer().watch(server.url, recorder=recorder))
    assert seconds_shown(recorder.paths[0], frames) == pytest.approx([0, 3.8], abs=0.3)


def test_the_tape_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(tape, "KEPT_BYTES", 10_000)
    with ClipRecorder(tmp_path / "clips", on_error=lambda error: None) as recorder:
        source = piped(save(tmp_path / "a.ts", solo()))
        assert_acts(list(new_recognizer().watch(source, recorder=recorder)))
    (own,) = recorder._tapes.values()
    assert 0 < sum(len(packet.data) for packet in own._packets) < 10_000


def test_each_connection_gives_its_own_clip_and_no_name_holds_a_secret(tmp_path):
    with (
        serve_rtsp(solo()[:45], pace=100, login="me:hunter2") as server,
        ClipRecorder(tmp_path) as recorder,
    ):
        watching = new_recognizer().watch(
            server.url.replace("//", "//me:hunter2@"), recorder=recorder
        )
        with pytest.warns(ActionVoteWarning):
            next(watching), next(watching), watching.close()
    assert [len(open_video(clip).times) for clip in recorder.paths[:2]] == pytest.approx(
        [45] * 2, abs=2
    )
    assert "hunter2" not in str(recorder.paths)


def test_zones_are_cut_apart(tmp_path):
    zones = {"left": (0, 0, 120, 96), "right": (128, 0, 256, 96)}
    with serve_http(live_ts(duo()), finite=True) as server:
        _, clips = record(server.url, tmp_path, zones=zones)
    assert {clip.parent.name: open_video(clip).width for clip in clips} == {
        "jump": 120,
        "jack": 128,
    }


def test_a_full_disk_costs_clips_and_no_event(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=1e12, free=1e8))
    with (
        serve_http(live_ts(solo()), finite=True) as server,
        pytest.warns(ActionVoteWarning, match="the disk is nearly full"),
    ):
        events, clips = record(server.url, tmp_path)
    assert_acts(events)
    assert clips == list(tmp_path.iterdir()) == []


def test_a_folder_that_cannot_be_written_costs_only_its_clips(tmp_path):
    (tmp_path / "jump").write_text("in the way")
    with pytest.warns(ActionVoteWarning, match="cannot be written"):
        events, clips = record(save(tmp_path / "day.mp4", solo()), tmp_path)
    assert_acts(events)
    assert [clip.parent.name for clip in clips] == ["jack"]
