from dataclasses import replace

import numpy as np
import pytest

from actionvote.datasets.check import find_problems
from actionvote.datasets.feature_files import is_feature_file
from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteWarning, InputError
from actionvote.features.files import read_features, write_features
from tests.datasets.files import put

STIP = "# point-type y-norm x-norm t-norm y x t sigma2 tau2 dscr-hog(72)\n"


def listing(folder):
    return [
        (e.video.relative_to(folder).as_posix(), e.label, e.entry) for e in read_examples(folder)
    ]


def groups(folder, *names):
    for name in names:
        put(folder / "action" / name, "")
    return [example.group for example in read_examples(folder)]


def test_subfolders_are_actions_and_strays_are_ignored(tmp_path):
    clips = ["jump/frames/1.png", "jump/frames/2.png", "walk/A.MP4", "walk/day 2/b: 5%.avi"]
    strays = [".DS_Store", "notes.txt", "walk/._A.MP4", "walk/Thumbs.db", "walk/read me.txt"]
    for name in (*clips, *strays, "__MACOSX/walk/a.mp4", ".trash/a.mp4"):
        put(tmp_path / name, "some text")
    assert listing(tmp_path) == [
        ("jump/frames", "jump", None),
        ("walk/A.MP4", "walk", None),
        ("walk/day 2/b: 5%.avi", "walk", None),
    ]


def test_clips_outside_any_action_are_mentioned(tmp_path):
    put(tmp_path / "loose.mp4", "")
    with pytest.raises(InputError, match="holds no labelled clips; give a folder with one sub"):
        read_examples(tmp_path)
    put(tmp_path / "walk" / "a.mp4", "")
    with pytest.warns(ActionVoteWarning, match="loose.mp4"):
        assert listing(tmp_path) == [("walk/a.mp4", "walk", None)]


def test_an_action_without_clips_is_mentioned(tmp_path):
    put(tmp_path / "walk" / "a.mp4", "")
    put(tmp_path / "run" / "a.unknown", "")
    with pytest.warns(ActionVoteWarning, match="left out folders with no clips: run$"):
        assert listing(tmp_path) == [("walk/a.mp4", "walk", None)]


def test_feature_files_give_an_example_for_each_video(tmp_path):
    put(tmp_path / "run" / "two.txt", f"{STIP}# a\n5 1 2\n# b\n")
    put(tmp_path / "run" / "one.txt", f"{STIP}# c\n")
    put(tmp_path / "run" / "d.avi", "")
    put(tmp_path / "run" / "d.txt", f"{STIP}# d\n")
    assert listing(tmp_path) == [
        ("run/d.avi", "run", None),
        ("run/one.txt", "run", None),
        ("run/two.txt", "run", "a"),
        ("run/two.txt", "run", "b"),
    ]


def test_our_archives_count_and_others_are_strays(tmp_path):
    put(tmp_path / "run" / "cut.npz", "PK")
    np.savez(tmp_path / "run" / "ours.npz", names=["a", "b"])
    np.savez(tmp_path / "run" / "other.npz", poses=[1, 2])
    assert listing(tmp_path) == [
        ("run/cut.npz", "run", None),
        ("run/ours.npz", "run", "a"),
        ("run/ours.npz", "run", "b"),
    ]
    (problem,) = find_problems(read_examples(tmp_path))
    assert "cut.npz: is not a sound feature file" in problem


def test_one_feature_file_is_data_if_its_names_hold_the_actions(tmp_path):
    examples = read_examples(put(tmp_path / "all.txt", f"{STIP}# ido_run\n# eli_wave2\n"))
    assert [(e.label, e.group) for e in examples] == [("run", "ido"), ("wave2", "eli")]
    with pytest.raises(InputError, match="holds features but no labels"):
        read_examples(put(tmp_path / "own.txt", f"{STIP}# a\n"))


@pytest.mark.parametrize("name", ["walk/f.npz", "walk/f.txt"])
def test_entries_are_the_names_that_the_feature_reader_gives(data, tmp_path, name):
    records = read_features(data / "reference" / "stip-two-videos.txt")
    write_features(tmp_path / name, [*records, records[0], replace(records[0], name="source: a")])
    entries = [example.entry for example in read_examples(tmp_path)]
    assert len(entries) == 4
    assert entries == [record.name for record in read_features(tmp_path / name)]


def test_real_feature_files_are_told_from_other_text(data):
    assert all(map(is_feature_file, (data / "reference").glob("stip-*.txt")))
    assert not is_feature_file(data / "kth" / "00sequences.txt")
    assert not is_feature_file(data / "reference" / "hog3d-positions.txt")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["daria_walk.avi", "ido_wave2.avi", "lena_run2.avi"], ["daria", "ido", "lena"]),
        (["person01_boxing_d1_uncomp.avi", "person25_running_d4.mp4"], ["person01", "person25"]),
        (["v_YoYo_g08_c01.avi", "v_YoYo_g09_c01.avi"], ["g08", "g09"]),
        (["daria_walk.avi", "ido_walk.avi", "own.avi"], ["daria", "ido", None]),
        (["anna_walk.avi", "lena_walk.avi", "tom_walk.avi"], [None] * 3),
        (["clip_1.avi", "clip_2.avi"], [None] * 2),
        (["person01_lift_d1.avi", "person02_lift_d1.avi"], [None] * 2),
    ],
)
def test_subjects_come_only_from_the_public_sets_names(tmp_path, names, expected):
    assert groups(tmp_path, *names) == expected


def test_given_groups_win_over_names(tmp_path):
    table = put(tmp_path / "t.csv", "video,label,group\nido_run.avi,run,a\neli_run.avi,run,\n")
    assert [example.group for example in read_examples(table)] == ["a", None]


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "no such file or folder"), ("a.mp4", "is a video"), ("t.ods", "save it as xlsx")],
)
def test_what_is_not_data(tmp_path, name, message):
    put(tmp_path / "a.mp4", "")
    put(tmp_path / "t.ods", "")
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_examples(tmp_path / name)
