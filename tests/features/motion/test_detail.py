import cv2
import numpy as np
import pytest

from actionvote import ActionRecognizer, MotionExtractor, open_video
from actionvote.demo.figures import Actor, draw_clip, draw_scene
from actionvote.features.points import Features
from actionvote.video.reader import read_frames


def extract(video, **options):
    extractor = MotionExtractor()
    parts = [extractor.feed(frames) for frames in read_frames(video, size=120, **options)]
    return Features.join([*parts, extractor.flush()])


def far_off(action, *others):
    actor = Actor([(action, 0, 2)], x=0.6, ground=0.6, height=0.11, seed=5)
    return draw_scene([actor, *others], seconds=2, size=(853, 480), seed=5)


@pytest.mark.parametrize("action", ["wave", "jump", "walk"])
def test_an_actor_a_ninth_as_tall_as_the_picture_is_found_and_placed(taught, action):
    scene = far_off(action)
    (event,) = ActionRecognizer().fit(taught).detect(scene.frames)
    assert event.label == action
    low, high = scene.boxes[0, :, :2].min(axis=0), scene.boxes[0, :, 2:].max(axis=0)
    assert (event.box[:2] > low - 8).all()
    assert (event.box[2:] < high + 8).all()


def test_a_small_wave_gives_many_more_points_in_detail():
    video = open_video(far_off("wave").frames)
    assert len(extract(video, detail=360)) > 3 * len(extract(video))


def test_a_large_actor_is_described_as_without_detail():
    frames = draw_clip("walk", seed=1, size=(480, 360))
    plain, detailed = (extract(open_video(frames), detail=detail) for detail in (0, 360))
    assert np.array_equal(plain.descriptors, detailed.descriptors)


@pytest.mark.parametrize("fps", [2.1, 5, 6, 10])
def test_a_slow_source_moves_in_every_stride_wherever_reading_begins(fps):
    frames = draw_clip("walk", seed=1, seconds=4, size=(320, 120))
    shown = np.rint(np.arange(0, 99, 25 / fps)).astype(int)
    video = open_video(frames[shown], fps=fps)
    whole = extract(video)
    assert set(range(31, 70, 2)) <= set(whole.blobs["frame"].tolist())
    for start in (40, 43, 47):
        margins = {"start": start - MotionExtractor.context, "stop": 60 + MotionExtractor.delay}
        piece = extract(video, **margins).between(start, 60)
        assert np.array_equal(piece.descriptors, whole.between(start, 60).descriptors)


def test_a_slow_source_gives_the_walkers_true_pace():
    frames = draw_clip("walk", seed=1, seconds=3, size=(320, 120))
    usual, slow = extract(open_video(frames)), extract(open_video(frames[::5], fps=5))
    paces = [np.median(own.blobs["flow"][:, 0]) for own in (usual, slow)]
    assert paces[1] == pytest.approx(paces[0], rel=0.25)


def test_a_frozen_picture_does_not_go_on_moving():
    frames = draw_clip("walk", seed=1, seconds=2)[::5]
    held = np.concatenate([frames, frames[-1:].repeat(10, axis=0)])
    assert extract(open_video(held, fps=5)).blobs["frame"].max() < 2.1 * 25


def test_a_small_actor_is_found_by_a_trembling_camera(taught):
    shifts = np.random.default_rng(0).normal(0, 0.3, (50, 2))
    frames = [
        cv2.warpAffine(frame, np.c_[np.eye(2), shift], (853, 480), borderMode=cv2.BORDER_REFLECT)
        for frame, shift in zip(far_off("jump").frames, shifts, strict=True)
    ]
    assert [e.label for e in ActionRecognizer().fit(taught).detect(np.array(frames))] == ["jump"]
