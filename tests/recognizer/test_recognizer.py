import pickle
import shutil

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import actionvote
from actionvote import (
    ActionRecognizer,
    ActionVoteWarning,
    DataError,
    Example,
    InputError,
    UsageError,
    load,
)
from actionvote.demo.figures import clip_scene
from actionvote.model.clips import describe_losses
from tests.footage import ACTIONS, frames_of, save

STILL = np.full((30, 96, 128), 90, np.uint8)
METHODS = [
    {"preset": "paper"},
    {"preset": "paper", "index": "kdforest"},
    {"preset": "paper", "classifier": "nbnn", "features": "hof"},
    {"preset": "paper", "classifier": "bow-chi2"},
    {"preset": "paper", "classifier": "bow-pmk"},
    {"preset": "paper", "features": "hog3d"},
    {"features": "hoghof", "reject": False},
    {"reject": False},
]


@pytest.mark.parametrize("method", METHODS, ids=lambda method: "-".join(map(str, method.values())))
def test_each_method_learns_and_survives_saving_and_pickling(method, taught, unseen, tmp_path):
    recognizer = ActionRecognizer(**method, jobs=1).fit(taught)
    known = sorted(taught.glob("*/*-0.mp4"))
    assert recognizer.predict(known).tolist() == list(ACTIONS)
    scores = recognizer.decision_function(unseen)
    assert len(np.unique(scores, axis=0)) == 3
    recognizer.save(tmp_path / "model")
    loaded = load(tmp_path / "model", jobs=2)
    assert clone(loaded).settings == recognizer.settings
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        np.testing.assert_array_equal(copy.decision_function(unseen), scores)


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_new_clips_are_recognised_whatever_the_thread_count(preset, taught, unseen, tmp_path):
    for jobs in (1, 3):
        recognizer = ActionRecognizer(preset=preset, reject=False, jobs=jobs, cache=jobs == 1)
        assert recognizer.fit(taught).score(unseen, ACTIONS) == 1
        recognizer.save(tmp_path / f"{jobs}")
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_scikit_learn_cross_validates_it_with_numbers_as_labels(taught):
    videos, labels = sorted(taught.glob("*/*.mp4")), np.repeat([10, 2, 33], 3)
    recognizer = ActionRecognizer(preset="paper", jobs=1)
    by_score = cross_val_score(recognizer, videos, labels, cv=3)
    by_predict = cross_val_score(recognizer, videos, labels, cv=3, scoring="accuracy")
    assert by_score.tolist() == by_predict.tolist()
    assert by_score.mean() > 0.75
    assert recognizer.fit(videos, labels).classes_.tolist() == [2, 10, 33]
    assert recognizer.predict_proba(videos[::3]).argmax(axis=1).tolist() == [1, 0, 2]
    assert repr(recognizer.set_params(seed=4)) == "ActionRecognizer(preset='paper', seed=4, jobs=1)"


def test_arrays_are_videos_and_a_still_one_has_no_label():
    clips = [frames_of(action, 0) for action in ACTIONS]
    recognizer = ActionRecognizer(preset="paper").fit(clips, ACTIONS)
    assert recognizer.predict([clips[1], STILL]).tolist() == [ACTIONS[1], None]
    still = recognizer.recognize(STILL, boxes=True)
    assert (still.label, still.confidence, still.boxes, still.evidence) == (None, 0, (), ())
    assert tuple(still.scores) == ACTIONS


def test_an_array_may_be_opened_at_its_own_frame_rate():
    fast = [actionvote.open_video(frames_of(a, 0).repeat(2, axis=0), fps=50) for a in ACTIONS]
    answer = ActionRecognizer(preset="paper").fit(fast, ACTIONS).recognize(frames_of("walk", 0))
    assert (answer.label, answer.scores["walk"]) == ("walk", 1)


def test_evidence_names_the_taught_clip_and_its_time(tmp_path):
    waving = frames_of("wave", 0)
    session = save(tmp_path / "session.mp4", np.concatenate([frames_of("jump", 0), waving]))
    examples = [
        Example(session, "jump", 0, 1.6),
        Example(session, "wave", 1.6),
        Example(frames_of("wave", 1), "wave"),
    ]
    first, *others = ActionRecognizer(preset="paper").fit(examples).recognize(waving).evidence
    assert first.video == str(session)
    assert 1.6 <= first.start < first.end <= 3.2
    assert first.share > 0.7
    assert first.share + sum(other.share for other in others) == pytest.approx(1)


def test_boxes_follow_the_actor_in_source_pixels_with_and_without_a_region(paper_model):
    scene = clip_scene("walk", seed=7, size=(128, 96))
    wide = np.pad(scene.frames, ((0, 0), (0, 0), (100, 0)), mode="edge")
    recognizer = load(paper_model)
    plain = recognizer.recognize(scene.frames, boxes=True)
    cropped = recognizer.recognize(wide, boxes=True, region=(100, 0, 228, 96))
    assert len(plain.boxes) > 40
    np.testing.assert_allclose(
        [at.box for at in cropped.boxes], np.add([at.box for at in plain.boxes], [100, 0, 100, 0])
    )
    truth = scene.boxes[0][[at.frame for at in plain.boxes]]
    centres = np.array([at.centre for at in plain.boxes])
    assert np.median(abs(centres[:, 0] - (truth[:, 0] + truth[:, 2]) / 2)) < 8


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_a_box_says_which_actor_is_taught(preset):
    both = np.concatenate([frames_of("wave", 0), frames_of("jump", 0)], axis=2)
    examples = [
        Example(both, "wave", box=(0, 0, 128, 96)),
        Example(both, "jump", box=(128, 0, 256, 96)),
    ]
    recognizer = ActionRecognizer(preset=preset, reject=False).fit(examples)
    alone = [frames_of("wave", 0), frames_of("jump", 0)]
    assert recognizer.predict([*alone, *examples]).tolist() == ["wave", "jump"] * 2


def test_actor_boxes_are_stored_with_the_points(taught, tmp_path):
    video = taught / "wave" / "wave-0.mp4"
    rows = "".join(f"{video},{frame},{frame},5,90,80\n" for frame in range(20))
    (tmp_path / "boxes.csv").write_text(f"video,frame,x1,y1,x2,y2\n{rows}")
    recognizer = ActionRecognizer(preset="paper").fit(taught, actor_boxes=tmp_path / "boxes.csv")
    recognizer.save(tmp_path / "model")
    for bag in load(tmp_path / "model").model.bags():
        frames, actors = bag.points["frame"], bag.points["actor"]
        known = (frames < 20) & (bag.clip.video == str(video))
        assert known.any() == (bag.clip.video == str(video))
        assert np.isnan(actors[~known]).all()
        assert actors[known].tolist() == [[frame, 5, 90, 80] for frame in frames[known]]


def test_clips_and_actions_without_points_are_named():
    examples = [
        Example(frames_of("wave", 0), "wave"),
        Example(STILL, "stand", 0.2, 1.0, origin="labels.csv, row 3"),
        Example(STILL, "background"),
    ]
    with pytest.warns(ActionVoteWarning) as caught:
        ActionRecognizer(preset="paper").fit(examples)
    clip, action = (str(warning.message) for warning in caught)
    assert clip.startswith("labels.csv, row 3: <array> (0.2 s to 1 s) gives almost no points (0)")
    assert action.startswith("the action 'stand' has almost no points")
    with pytest.warns(ActionVoteWarning), pytest.raises(DataError, match="no clip gives any"):
        ActionRecognizer(preset="paper").fit([STILL], ["stand"])


def test_a_bad_video_raises_unless_someone_takes_the_error(taught, paper_model, tmp_path):
    data = shutil.copytree(taught, tmp_path / "data")
    (bad := data / "wave" / "bad.mp4").write_text("not a video")
    with pytest.raises(DataError, match=r"bad\.mp4"):
        ActionRecognizer(preset="paper").fit(data)
    with pytest.raises(InputError, match=r"bad\.mp4"):
        load(paper_model).predict([bad])
    errors = []
    recognizer = ActionRecognizer(preset="paper").fit(data, on_error=errors.append)
    assert [error.source for error in errors] == [str(bad)]
    assert len(recognizer.info().clips) == 9


def test_wrong_usage_is_named(taught, unseen):
    recognizer = ActionRecognizer(preset="paper", classifier="bow-chi2")
    for call, message in [
        (lambda: recognizer.predict(unseen), "has not been taught"),
        (lambda: recognizer.fit(unseen), "a label for each video"),
        (lambda: recognizer.fit(unseen, ["one"]), "3 videos but 1 labels"),
        (lambda: recognizer.set_params(trees=4), "got trees"),
        (lambda: recognizer.fit(taught).predict(unseen[0]), "a list of videos"),
        (lambda: recognizer.recognize(unseen[0], boxes=True), "bow-chi2 gives clip labels only"),
        (lambda: recognizer.add(unseen, ACTIONS), "bow-chi2 gives clip labels only"),
    ]:
        with pytest.raises(UsageError, match=message):
            call()


def test_every_public_name_is_there():
    assert "load" in actionvote.__all__
    for name in actionvote.__all__:
        assert getattr(actionvote, name).__name__ == name


def test_a_video_s_losses_make_one_short_line():
    assert describe_losses("v", "") == ()
    assert describe_losses("v", "aab") == ("v: a; b",)
    assert describe_losses("v", "abcdefg") == ("v: a; b; 4 more losses; g",)
