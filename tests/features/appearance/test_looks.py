from dataclasses import replace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from actionvote.features.appearance.windows import actor_windows, whole_window
from actionvote.features.pieces import Piece
from actionvote.features.points import POINT
from actionvote.features.settings import FeatureSettings
from actionvote.features.stream import Snippet
from actionvote.video.reader import read_frames
from actionvote.video.source import open_video
from tests.footage import stream_features

SETTINGS = FeatureSettings("motion", 120, looks=True)
SIZE = np.array([160.0, 120.0])


def texture(seed, width, height):
    coarse = np.random.default_rng(seed).integers(40, 250, (height // 6, width // 6, 3), np.uint8)
    return cv2.resize(coarse, (width, height))


def scene(frames, moving, rows=(40,)):
    """Draw a box in each of `rows`, which swings during the frames `moving`."""
    video = np.tile(texture(0, 160, 120) // 4 + 90, (frames, 1, 1, 1))
    for frame, picture in enumerate(video):
        left = 30 + 2 * abs(int(np.clip(frame, moving.start, moving.stop)) % 26 - 13)
        for top in rows:
            picture[top : top + 24, left + top : left + top + 18] = texture(1, 18, 24)
    return video


def features_of(video, chunk=16):
    chunks = read_frames(open_video(video), chunk=chunk, **SETTINGS.reading)
    return Snippet.join(list(stream_features(chunks, SETTINGS))).features


def test_it_looks_at_whoever_moves_once_more_when_they_stop_and_then_no_more():
    looks = features_of(scene(200, range(40, 80))).looks
    assert looks[["frame", "whole"]].tolist() == [(12, 1), (52, 0), (72, 0), (92, 0)]
    centres = (looks["weights"][1:, :, None] * looks["places"][1:]).sum(axis=1)
    assert_allclose(centres, [[89, 52]] * 3, atol=12)


def test_an_actor_who_is_back_where_it_was_needs_no_new_look():
    features = features_of(scene(20, range(20))[np.arange(100) % 20])
    assert len(features.between(40, 100)) > 100
    assert features.looks["frame"].max() == 32


def test_a_cut_gets_a_look_at_the_whole_picture():
    shots = [np.tile(cv2.resize(texture(n, 24, 18), (160, 120)), (56, 1, 1, 1)) for n in (1, 3)]
    looks = features_of(np.concatenate(shots)).looks
    assert looks["frame"][looks["whole"] > 0].tolist() == [12, 72]


def test_chunks_and_pieces_do_not_change_the_looks():
    video = scene(130, range(20, 80))
    whole = features_of(video).looks
    assert_array_equal(features_of(video, chunk=3).looks, whole)
    assert whole["frame"][-1] == 92
    cuts = (0, 50), (50, 92), (92, 130)
    pieces = [Piece(open_video(video), SETTINGS, None, *own, None).extract()[0] for own in cuts]
    assert_array_equal(Snippet.join(pieces).features.looks, whole)


def test_the_motion_features_are_those_of_the_default():
    video = open_video(scene(40, range(40)))
    seen, plain = (
        Piece(video, settings, None, 0, 40, None).extract()[0].features
        for settings in (SETTINGS, replace(SETTINGS, looks=False))
    )
    assert_array_equal(seen.descriptors, plain.descriptors)
    assert len(plain) > 0 == len(plain.looks) < len(seen.looks)


def test_an_actor_keeps_its_own_patches():
    features = features_of(scene(60, range(60), rows=(5, 85)))
    looks = features.where(features.points["y"] < 60).between(20, 60).looks
    assert len(looks) == 3 < len(features.between(20, 60).looks)
    assert looks["places"][looks["weights"] > 0][:, 1].max() < 60


def test_colour_frames_show_the_region_in_its_own_colours():
    video = np.zeros((30, 400, 900, 3), np.uint8)
    video[:, :, 450:, 0] = 200
    chunks = read_frames(open_video(video), **SETTINGS.reading | {"region": (400, 0, 900, 400)})
    pictures = {frame: own for frames in chunks for frame, own in frames.colour.items()}
    assert {frame: own.shape for frame, own in pictures.items()} == dict.fromkeys(
        (6, 16, 26), (360, 450, 3)
    )
    assert pictures[6][0, [44, 46]].tolist() == [[0, 0, 0], [200, 0, 0]]


def test_black_bars_are_left_out_but_a_dark_side_is_not():
    picture = texture(0, 160, 120)
    picture[:20] = picture[-20:] = picture[:, :30] = 10
    window = whole_window(picture, SIZE)
    assert_allclose(window.box, (0, 20, 160, 100))
    assert (window.rows, window.columns) == (9, 20)


@pytest.mark.parametrize(("spread", "patches"), [(3, range(30, 43)), (200, range(170, 183))])
def test_a_window_lies_in_the_picture_and_costs_by_its_size(spread, patches):
    points, random = np.zeros(900, POINT), np.random.default_rng(0)
    points["x"], points["y"] = random.uniform(0, np.minimum(spread, SIZE), (900, 2)).T
    (window,) = actor_windows(points, whole_window(texture(0, 160, 120), SIZE))
    assert window.rows * window.columns in patches
    assert window.magnifies == (spread == 3)
    assert_allclose(window.box, window.box.clip(0, np.tile(SIZE, 2)))


@pytest.mark.parametrize("shape", [(8, 2, 2), (8, 4, 900), (8, 700, 6, 3), (3, 50, 50)])
def test_odd_pictures_give_finite_looks(shape):
    looks = features_of(np.random.default_rng(0).integers(0, 255, shape, np.uint8)).looks
    assert len(looks) == (shape[0] > 6)
    assert np.isfinite(looks["weights"]).all()
