import numpy as np
import pytest

from actionvote.export.overlay import PALETTE, Overlay
from actionvote.export.text import draw_tag
from actionvote.results.types import VOTER, Event, FrameBox, Prediction

GREY = np.full((120, 160, 3), 128, np.uint8)


def draw(results, frame=0, picture=GREY):
    return Overlay(results, source_size=(160, 120)).draw(picture, frame, frame / 25)


def predicted(label="walk", **details):
    return Prediction("a", label, 0.9, {}, {}, label, **details)


def extent(canvas, color):
    rows, columns = np.nonzero((canvas == color).all(axis=2))
    return columns.min(), rows.min(), columns.max(), rows.max()


def test_small_pictures_are_enlarged_and_the_source_is_left_alone():
    assert draw([]).shape == (360, 480, 3)
    large = np.zeros((480, 640, 3), np.uint8)
    assert draw([predicted()], picture=large).shape == large.shape
    assert not large.any()


def test_box_and_cross_hair_stand_at_their_source_pixels_in_their_frame_alone():
    result = predicted(boxes=(FrameBox(3, 0.12, (40, 50, 80, 110), (50, 70)),))
    canvas = draw([result], 3)[100:]
    assert extent(canvas, PALETTE[0]) == pytest.approx((120, 50, 240, 230), abs=1)
    assert extent(canvas, 255) == pytest.approx((141, 101, 159, 119), abs=1)
    assert (draw([result], 2)[100:] == 128).all()


def test_a_point_shows_for_seven_frames():
    result = predicted(voters=np.array([(0.4, 100, 80)], VOTER))
    shown = [n for n in range(20) if (draw([result], n)[240, 300] == PALETTE[0]).all()]
    assert shown == list(range(7, 14))


def test_each_event_is_drawn_while_it_lasts_in_its_labels_colour():
    events = [
        Event("a", "walk", 0, 1, 0.9, 0, (5, 40, 60, 100)),
        Event("a", "run", 0.4, 2, 0.9, 1, (100, 40, 150, 100)),
    ]
    seen = [
        [bool((draw(events, frame) == color).all(axis=2).any()) for color in PALETTE[1::-1]]
        for frame in (0, 10, 25, 50)
    ]
    assert seen == [[True, False], [True, True], [False, True], [False, False]]


@pytest.mark.parametrize("label", [None, " ", "two\nlines\0", "long " * 500, "\udcff", "歩く"])
def test_any_label_fits_on_any_picture(label):
    results = [predicted(label), Event("a", label or "x", 0, 1, 1, 0, (-50, -50, 500, 500))]
    assert (draw(results) != 128).any()
    assert draw(results, picture=GREY[:2]).shape == (6, 480, 3)


def test_letters_that_the_default_font_lacks_are_not_drawn_as_placeholders():
    first, second = (draw_tag(word, size=16, color=PALETTE[0]) for word in ("βήμα", "άλμα"))
    assert not np.array_equal(first, second)
