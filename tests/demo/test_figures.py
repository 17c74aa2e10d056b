import numpy as np
import pytest

from actionvote.demo.figures import ACTIONS, Actor, clip_scene, draw_clip, draw_scene
from actionvote.errors import UsageError


def test_a_clip_follows_from_its_seed():
    first, again, other = (draw_clip("wave", seed=seed, seconds=0.4) for seed in (1, 1, 2))
    assert (first.shape, first.dtype) == ((10, 120, 160), np.uint8)
    np.testing.assert_array_equal(first, again)
    assert (first != other).mean() > 0.5


def test_colour_and_size():
    assert draw_clip("box", seed=0, seconds=0.2, size=(64, 48), color=True).shape == (5, 48, 64, 3)


@pytest.mark.parametrize("action", ACTIONS)
def test_true_boxes_fit_what_was_drawn(action):
    scene = draw_scene([Actor([(action, 0, 1)], x=0.3, seed=3)], seconds=1, noise=0)
    empty = draw_scene([], seconds=1, noise=0)
    for frame, background, box in zip(scene.frames, empty.frames, scene.boxes[0], strict=True):
        rows, columns = np.nonzero(abs(frame.astype(int) - background) > 20)
        drawn = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        np.testing.assert_allclose(box, drawn, atol=2)


def test_a_figure_moves_only_during_its_acts():
    scene = draw_scene([Actor([("jack", 1, 2)])], seconds=3, noise=0)
    moving = np.flatnonzero(np.diff(scene.frames, axis=0).any(axis=(1, 2))) / 25
    assert (moving.min(), moving.max()) == pytest.approx((1, 2), abs=0.15)


def test_a_runner_has_no_box_out_of_view():
    boxes = clip_scene("run", seed=0, seconds=5).boxes[0]
    assert np.isnan(boxes[[0, -1]]).all()
    assert boxes[62, [0, 2]].mean() == pytest.approx(80, abs=8)


def test_an_unknown_action_is_refused():
    with pytest.raises(UsageError, match="got 'fly'"):
        draw_clip("fly", seed=0)
