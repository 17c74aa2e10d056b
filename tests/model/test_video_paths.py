"""A model file tells nothing of its maker, and still leads to the taught videos."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from actionvote import ActionRecognizer, Example, load
from actionvote.model import video_paths
from actionvote.model.model import TaughtClip
from actionvote.runtime.archive import Archive
from tests.footage import frames_of, save

CLIP = TaughtClip("", None, "wave", None, None, None, None, 1, "")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "annabel"))
    return tmp_path / "annabel"


@pytest.fixture
def recognizer(taught, home):
    videos = sorted(shutil.copytree(taught, home / "gym" / "clips").glob("*/*.mp4"))
    labels, groups = [v.parent.name for v in videos], [home / v.stem[-1] for v in videos]
    return ActionRecognizer(preset="paper", jobs=1).fit(videos, labels, groups=groups)


@pytest.mark.parametrize(
    ("video", "path", "folder", "saved"),
    [
        ("clips/a.mp4", "/home/ann/clips/a.mp4", "/home/ann", ("clips/a.mp4", "clips/a.mp4")),
        ("/home/ann/w/a.mp4", ..., "/home/ann/models", (".../w/a.mp4", "../w/a.mp4")),
        ("/home/ann/a.mp4", ..., "/home", (".../a.mp4", "~/a.mp4")),
        ("../bob/a.mp4", "/home/bob/a.mp4", "/home/ann", (".../a.mp4", None)),
        ("/home/bob/a.mp4", ..., "/home/ann", (".../a.mp4", None)),
        ("/data/of-Ann/a.mp4", ..., "/data", (".../a.mp4", None)),
        ("/data/planned/a.mp4", ..., "/data", (".../planned/a.mp4", "planned/a.mp4")),
        ("../../data/x/w/a.mp4", "/data/x/w/a.mp4", "/srv/m", (".../w/a.mp4", None)),
        (r"C:\Users\bob\a.mp4", ..., "/srv", (".../a.mp4", None)),
        ("/d/f.npz#/home/ann/a.mp4", "/d/f.npz", "/d", (".../d/f.npz#.../a.mp4", "f.npz")),
        ("<array>", None, "/srv", ("<array>", None)),
    ],
)
def test_what_the_file_says_of_a_video(video, path, folder, saved, monkeypatch):
    monkeypatch.setattr(video_paths, "_home", lambda: Path("/home/ann"))
    clip = replace(CLIP, video=video, path=video if path is ... else path)
    (stored,) = video_paths.for_file([clip], Path(folder))
    assert (stored.video, stored.path) == saved


def test_videos_and_groups_that_are_cut_alike_stay_apart():
    names = ["/a/w/1.mp4", ".../w/1.mp4", "/b/w/1.mp4", "/a/w/1.mp4"]
    clips = video_paths.for_file(
        [replace(CLIP, video=name, group=name) for name in names], Path("/m")
    )
    expected = ["...2/w/1.mp4", ".../w/1.mp4", "...3/w/1.mp4", "...2/w/1.mp4"]
    assert [clip.video for clip in clips] == [clip.group for clip in clips] == expected


@pytest.mark.parametrize("folder", ["annabel/gym", "annabel/models", "elsewhere"])
def test_a_saved_model_is_discreet_and_finds_its_videos(recognizer, home, tmp_path, folder):
    recognizer.save(model := tmp_path / folder / "model")
    assert b"annabel" not in model.read_bytes()
    assert tmp_path.name.encode() not in model.read_bytes()
    loaded, video = load(model), home / "gym" / "clips" / "wave" / "wave-1.mp4"
    assert loaded.recognize(video).evidence[0].video == str(video)
    assert len({clip.group for clip in loaded.info().clips}) == 3
    assert len(loaded.remove(video)) == 1


def test_a_model_moves_with_its_videos(recognizer, home, tmp_path):
    recognizer.save(home / "gym" / "model")
    moved = shutil.move(home / "gym", tmp_path / "moved")
    videos = {clip.video for clip in load(moved / "model").info().clips}
    assert videos == set(map(str, moved.glob("clips/*/*.mp4")))


def test_a_model_that_was_passed_on_knows_its_videos_by_name(recognizer, home, tmp_path, unseen):
    recognizer.save(home / "gym" / "model")
    loaded = load(shutil.copy(home / "gym" / "model", tmp_path))
    removed = loaded.remove("wave-0.mp4", home / "gym" / "clips" / "walk" / "walk-1.mp4")
    assert sorted(map(str, removed)) == [".../walk/walk-1.mp4", ".../wave/wave-0.mp4"]
    loaded.add(unseen[:1], ["jump"], groups=[home / "1"])
    assert len({clip.group for clip in loaded.model.clips}) == 3


def test_ranges_taught_from_a_lost_video_do_not_become_background(tmp_path):
    video = save(
        tmp_path / "a" / "take.mp4", np.concatenate([frames_of("walk", 0), frames_of("jump", 0)])
    )
    ActionRecognizer(preset="paper").fit([Example(video, "walk", 0, 1.6)]).save(tmp_path / "m")
    (tmp_path / "b").mkdir()
    loaded = load(shutil.move(tmp_path / "m", tmp_path / "b" / "m"))
    loaded.add([Example(video, "jump", 1.6)], background=True)
    assert loaded.classes_.tolist() == ["jump", "walk"]


def test_an_older_file_loses_its_absolute_paths_when_saved(paper_model, tmp_path, monkeypatch):
    recognizer = load(paper_model)
    with monkeypatch.context() as older:
        older.setattr(video_paths, "for_file", lambda clips, folder: clips)
        recognizer.save(tmp_path / "model")
    assert load(tmp_path / "model").model.clips == recognizer.model.clips
    load(tmp_path / "model").save(tmp_path / "model")
    clips = Archive(tmp_path / "model", kind="model").manifest["clips"]
    assert not [clip for clip in clips if "/" in (clip["video"][0], clip["path"][0])]
