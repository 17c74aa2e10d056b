import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from actionvote.features.points import POINT
from actionvote.results.paper import paper_boxes
from actionvote.video.frames import SOURCE_FRAME, Geometry

PLAIN = Geometry((0, 0, 100, 100), 100, 100)


def points_at(*places):
    points = np.zeros(len(places), POINT)
    points["frame"], points["x"], points["y"] = np.reshape(sorted(places), (-1, 3)).T
    return points


def shown(count, fps=25):
    return np.array([(frame, frame / fps) for frame in range(count)], SOURCE_FRAME)


def test_worked_example():
    # The centre is (40, 50). The means on its sides are x 35 and 50, and y 40 and 55.
    boxes = paper_boxes(points_at((10, 32, 40), (10, 38, 54), (10, 50, 56)), shown(30), PLAIN)
    assert [at.frame for at in boxes] == [7, 8, 9, 10, 11, 12, 13]
    assert {(at.box, at.centre) for at in boxes} == {((30, 30, 60, 60), (40, 50))}


def test_every_source_frame_gets_a_box_in_source_pixels():
    geometry = Geometry((200, 0, 600, 400), 100, 100)
    boxes = paper_boxes(points_at((10, 10, 40), (10, 50, 60)), shown(60, fps=60), geometry)
    assert [at.frame for at in boxes] == list(range(16, 33))
    assert boxes[0].time == 16 / 60
    assert boxes[0].box == (200, 120, 480, 280)  # cut off at the region's left edge


def test_no_box_without_points_on_all_sides():
    assert paper_boxes(points_at(), shown(9), PLAIN) == ()
    assert paper_boxes(points_at((4, 10, 10)), shown(9), PLAIN) == ()
    assert paper_boxes(points_at((4, 10, 10), (4, 10, 30)), shown(9), PLAIN) == ()


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(1, 99), st.integers(1, 99)), max_size=30))
def test_agrees_with_the_rule_as_the_paper_words_it(places):
    expected = {}
    for frame in range(20):
        near = np.array([(x, y) for t, x, y in places if abs(t - frame) <= 3])
        if len(near) and np.ptp(near, axis=0).all():
            centre = near.mean(axis=0)
            low = [near[near[:, axis] < centre[axis], axis].mean() for axis in (0, 1)]
            high = [near[near[:, axis] > centre[axis], axis].mean() for axis in (0, 1)]
            expected[frame] = np.clip(centre + 2 * ([low, high] - centre), 0, 100).ravel()
    found = {at.frame: at.box for at in paper_boxes(points_at(*places), shown(20), PLAIN)}
    assert found.keys() == expected.keys()
    np.testing.assert_allclose(list(found.values()), list(expected.values()), atol=1e-9)
