import base64
import io
import json
import re
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from actionvote import DataError, Example, InputError, UsageError, find, read_examples
from actionvote.cli.app import run
from actionvote.demo.figures import Actor, draw_scene
from actionvote.retrieval import votes
from tests.footage import frames_of, save

ACTS = ("jump", 0.4, 2), ("wave", 3, 4.6), ("jump", 5.6, 7.2), ("wave", 8, 14)


def film(path, *actors, seconds):
    return save(path, draw_scene(actors, seconds=seconds, size=(160, 96), seed=3).frames)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return film(tmp_path_factory.mktemp("long") / "day.mp4", Actor(ACTS, seed=5), seconds=14.4)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    waving, jumping = Actor([("wave", 0, 3)], x=0.2, seed=1), Actor([("jump", 0, 3)], x=0.8, seed=2)
    return film(tmp_path_factory.mktemp("pair") / "pair.mp4", waving, jumping, seconds=3)


def action_at(moment):
    middle = (moment.start + moment.end) / 2
    return next((number for number, (_, a, b) in enumerate(ACTS) if a <= middle < b), None)


def test_the_same_action_comes_first(taught, unseen):
    for clip in unseen:
        moments = find(clip, taught, top=3)
        assert [Path(moment.video).parent.name for moment in moments] == [clip.parent.name] * 3


def test_moments_are_in_order_and_apart_and_a_long_bout_is_one(session, taught):
    moments = find(frames_of("wave", 9), [session, taught / "walk", taught / "jump"], top=50)
    assert [m.score for m in moments] == sorted((m.score for m in moments), reverse=True)
    for one, other in combinations(moments, 2):
        assert one.video != other.video or one.end <= other.start or other.end <= one.start
    assert {(m.video, action_at(m)) for m in moments[:2]} == {(str(session), 1), (str(session), 3)}
    assert max(moment.end - moment.start for moment in moments[:2]) > 4


def test_an_example_s_own_range_is_left_out_but_a_copy_of_it_comes_first(session, tmp_path):
    moments = find(session, session, start=0.4, end=2)
    assert action_at(moments[0]) == 2
    assert min(moment.start for moment in moments) >= 2
    copy = shutil.copy(session, tmp_path)
    best = find(session, [session, copy], start=0.4, end=2)[0]
    assert (best.video, action_at(best)) == (copy, 0)


@pytest.mark.parametrize(("box", "action"), [((0, 0, 80, 96), "wave"), ((80, 0, 160, 96), "jump")])
def test_a_box_picks_the_example_s_actor_and_a_bystander_hides_no_moment(pair, taught, box, action):
    assert Path(find(pair, taught, box=box)[0].video).parent.name == action
    others = [folder for folder in taught.iterdir() if folder.name != action]
    best = find(frames_of(action, 9), [pair, *others])[0]
    assert best.video == str(pair)
    assert box[0] <= best.box[0] < best.box[2] <= box[2]


def test_a_mirror_image_scores_about_the_same(taught):
    walk = frames_of("walk", 9)
    plain, mirrored = (find(frames, taught)[0] for frames in (walk, walk[:, :, ::-1].copy()))
    assert mirrored.score == pytest.approx(plain.score, abs=0.03)


def test_a_match_equals_its_plain_twin():
    random = np.random.default_rng(0)

    def embedded(count):
        points = random.normal(size=(count, 6))
        return np.float32(np.c_[points, np.square(points).sum(axis=1), np.ones(count)])

    own, mirrored, points = embedded(20), embedded(20), embedded(30)
    bag = votes.Bag(own, (votes._as_targets(own), votes._as_targets(mirrored)), 3.0)
    usual, tracks = random.uniform(2, 4, 30), np.arange(10) % 2
    lead = votes.Match(bag, points, usual, np.arange(0, 30, 3), tracks).leads([slice(2, 8)])[0]

    gaps = points[6:24, None, None, :6] - np.stack([own, mirrored])[..., :6]
    near, track = np.square(gaps).sum(axis=3).min(axis=1), tracks.repeat(3)[6:24]
    ratios = [near.min(axis=1)[track == t].sum() / usual[6:24][track == t].sum() for t in (0, 1)]
    forward = np.take(ratios, track[near.argmin(axis=0)]).mean()
    assert lead == pytest.approx([1 - (forward + near.min(axis=0).mean() / 3) / 2], abs=2e-3)


def test_what_cannot_be_searched_for_is_refused(session, taught):
    with pytest.raises(InputError, match="next to nothing moves"):
        find(np.zeros((30, 48, 64), np.uint8), taught)
    with pytest.raises(DataError, match="start 99 s is outside"):
        find(session, taught, start=99)
    with pytest.raises(UsageError, match="one example only"):
        find([session, Example(session, "wave")], taught, start=1)
    with pytest.raises(UsageError, match="top from 1"):
        find(session, taught, top=0)


def test_a_still_archive_gives_nothing(tmp_path):
    still = save(tmp_path / "still.mp4", np.zeros((30, 48, 64), np.uint8))
    assert find(frames_of("wave", 0), still) == []


def test_the_command_goes_on_past_bad_files(taught, unseen, tmp_path, capsys):
    (bad := tmp_path / "bad.mp4").write_text("no video")
    arguments = [unseen[2], bad, tmp_path / "absent.mp4", taught, "--json", "--top", "2"]
    assert run(["find", *map(str, arguments)]) == 1
    printed, told = capsys.readouterr()
    records = list(map(json.loads, printed.splitlines()))
    assert [Path(record["video"]).parent.name for record in records] == ["wave", "wave"]
    assert set(records[0]) >= {"video", "start", "end", "score"}
    assert sorted(re.findall(r"error: .*/(\w+)\.mp4: ", told)) == ["absent", "bad"]


def test_a_table_gives_several_examples_and_clips_and_a_sheet(session, taught, tmp_path, capsys):
    table, clips, sheet = tmp_path / "labels.csv", tmp_path / "clips", tmp_path / "sheet.html"
    rows = [f"{session},<b>{label},{start},{end}" for label, start, end in ACTS]
    table.write_text("\n".join(["video,label,start,end", *rows]))
    command = ["find", str(table), str(taught), "--top", "3"]
    assert run(command) == 2
    assert "choose one of those with --label" in capsys.readouterr().err

    assert run([*command, "--label", "<b>jump", "--clips", str(clips), "--report", str(sheet)]) == 0
    assert [clip.video.name[:4] for clip in read_examples(clips)] == ["jump"] * 3
    page = sheet.read_text()
    assert "&lt;b&gt;jump" in page
    assert "<b>jump" not in page
    pictures = [base64.b64decode(found) for found in re.findall(r'webp;base64,([^"]+)', page)]
    assert [PIL.Image.open(io.BytesIO(data)).n_frames > 3 for data in pictures] == [True] * 5
