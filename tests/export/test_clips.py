from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from actionvote import Event, OutputError, UsageError, cut_clip, open_video, save_clips
from actionvote.datasets.read import read_examples
from actionvote.export.clips import plain_name
from actionvote.video.names import is_stray
from actionvote.video.reader import read_pictures
from tests.export.sound import heard, save_with_beep
from tests.footage import save

RAMP = np.broadcast_to(np.arange(0, 250, 2, dtype=np.uint8)[:, None, None], (125, 48, 64)).copy()
"""Five seconds in which the grey level tells the time."""


def seconds_shown(path):
    return [rgb.mean() / 50 for _, _, rgb in read_pictures(open_video(path))]


def event(video, label="wave", start=2.0, end=3.0, zone=None):
    return Event(str(video), label, start, end, 1.0, 0, (0, 0, 9, 9), zone=zone)


@pytest.fixture(scope="module")
def ramp(tmp_path_factory):
    return save(tmp_path_factory.mktemp("ramp") / "ramp.mp4", RAMP, keyframes=100)


@pytest.mark.parametrize(("start", "end", "first", "last"), [(2, 3, 1, 4), (0.2, 4.8, 0, 5)])
def test_a_clip_has_its_margins_as_far_as_the_video_goes(ramp, tmp_path, start, end, first, last):
    (clip,) = save_clips([event(ramp, start=start, end=end)], tmp_path)
    np.testing.assert_allclose(
        seconds_shown(clip), np.arange(25 * first, 25 * last) / 25, atol=0.07
    )
    assert [(each.video, each.label) for each in read_examples(tmp_path)] == [(clip, "wave")]


@pytest.mark.parametrize(
    ("name", "codec", "late", "clip"),
    [
        ("a.mp4", "aac", 0, "b.mp4"),
        ("a.mkv", "flac", 10, "b.webm"),
        ("a.ts", "mp2", 10, "b.mp4"),
        ("a.avi", "pcm_s16le", 0, "b.mkv"),
    ],
)
def test_the_sound_stays_with_its_picture(tmp_path, name, codec, late, clip):
    video = save_with_beep(tmp_path / name, RAMP, at=3.0, codec=codec, late=late)
    cut_clip(video, 2.4, 4, tmp_path / clip)
    assert heard(tmp_path / clip) == pytest.approx((0.6, 1.6), abs=0.06)


def test_a_silent_video_gives_a_clip_without_sound(ramp, tmp_path):
    cut_clip(ramp, 1, 2, tmp_path / "clip.mp4")
    with av.open(tmp_path / "clip.mp4") as container:
        assert [stream.type for stream in container.streams] == ["video"]


def test_no_file_is_replaced_and_none_is_cut_twice(ramp, tmp_path):
    (first,) = save_clips([event(ramp)], tmp_path / "clips")
    assert save_clips([event(ramp)], tmp_path / "clips") == [first]
    namesake = save(tmp_path / "ramp.mp4", RAMP[::-1].copy())
    (second,) = save_clips([event(namesake)], tmp_path / "clips")
    first.write_text("mine")
    (third,) = save_clips([event(ramp)], tmp_path / "clips")
    assert (len({first, second, third}), first.read_text()) == (3, "mine")


def test_a_zone_s_clip_shows_that_zone(ramp, tmp_path):
    (clip,) = save_clips([event(ramp, zone="a/b")], tmp_path, zones={"a/b": (32, 8, 99, 40)})
    assert clip == tmp_path / "wave" / "ramp_0h00m02.00s_a%2Fb.mp4"
    assert (open_video(clip).width, open_video(clip).height) == (32, 32)


@given(st.text())
@example("..")
@example("../../up")
@example("/etc")
@example("C:\\up")
@example("NUL.txt")
@example("__MACOSX")
@example("é" * 300)
def test_any_label_is_one_visible_name(label):
    name = plain_name(label)
    assert Path(name).parts == (name,)
    assert not is_stray(Path(name))
    assert not set(name) & set('\\:*?"<>|\0')
    assert len(name.encode()) <= 80
    assert name.partition(".")[0].upper() != "NUL"


def test_an_ordinary_label_is_its_own_name():
    assert plain_name("sit down (très vite) 100%") == "sit down (très vite) 100%"


def test_what_cannot_be_cut_is_refused(ramp, tmp_path):
    with pytest.raises(UsageError, match="has nothing from 6 s"):
        cut_clip(ramp, 6, 7, tmp_path / "clip.mp4")
    with pytest.raises(UsageError, match="the video itself"):
        cut_clip(ramp, 1, 2, ramp)
    with pytest.raises(OutputError, match="not a writable folder"):
        save_clips([], ramp / "clips")
