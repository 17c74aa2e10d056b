from dataclasses import replace

import numpy as np
import pytest

from actionvote.classify.votes import Votes
from actionvote.features.points import POINT
from actionvote.results.clip_boxes import locate_action
from actionvote.results.paper import paper_boxes
from actionvote.video.frames import Geometry
from tests.results.scripted import (
    CLASSES,
    SPOTS,
    Part,
    events_of,
    film,
    finder,
    model,
    taught_points,
)


def boxes_of(snippet, label, taught=None, features="motion"):
    return locate_action(snippet, CLASSES.index(label), model(taught, features))[0]


def test_a_vote_is_scaled_with_the_actor_and_flipped_with_its_match():
    taught = model(taught_points((10, 10), actor=(8, 5, 20, 40))).places
    points = np.zeros(3, POINT)
    points["x"], points["y"], points["sigma2"] = 100, 50, 100
    source, mirrored = np.array([[0], [0], [-1]]), np.array([[False], [True], [False]])
    votes = Votes(np.ones((3, 1)), source, mirrored, np.ones(3))
    np.testing.assert_array_equal(
        taught.actors(points, votes, np.zeros(3, int)),
        [[96, 40, 120, 110], [80, 40, 104, 110], [np.nan] * 4],
    )


def test_the_movement_round_a_taught_point_stays_within_its_clip_and_time():
    points = taught_points((0, 0), (10, 20), (500, 500), (900, 900))
    points["frame"] = 3, 3, 40, 35
    asked = points[["frame", "x", "y", "sigma2"]]
    votes = Votes(np.ones((4, 1)), np.arange(4)[:, None], np.zeros((4, 1), bool), np.ones(4))
    np.testing.assert_allclose(
        model(points).places.movements(asked, votes, np.zeros(4, int)),
        [[-4, -8, 14, 28], [-4, -8, 14, 28], [500] * 4, [900] * 4],
    )


def test_taught_boxes_add_the_still_body_to_a_waving_arm():
    arm = film([Part("wave", 0, 60, (100, 20, 120, 40))], 60)
    arm.features.points["source"][:] = (np.arange(len(arm.features)) % 8)[:, None]
    arm.features.points["source"][::5] = 8  # a minority of wild votes
    taught = taught_points(*(SPOTS * 20), (90, 90), actor=(-15, 0, 20, 80))
    np.testing.assert_allclose(
        [b.box for b in boxes_of(arm, "wave", taught)], [(85, 20, 120, 100)] * 60, atol=0.01
    )
    assert boxes_of(arm, "wave")[30].box == pytest.approx((100, 20, 120, 40))


def test_boxes_are_steady_where_blobs_flicker():
    parts = [
        Part("wave", 2 * n, 2 * n + 2, (40, 30, 60, 70 if n % 3 == 1 else 90)) for n in range(40)
    ]
    bottoms = [box.box[3] for box in boxes_of((film(parts, 80)), "wave")]
    np.testing.assert_allclose(bottoms, 90, atol=2)


def test_a_clip_boxes_the_actor_who_does_its_action_also_while_it_pauses():
    other = Part("clap", 0, 120, (140, 20, 180, 100))
    snippet = film([Part("wave", 20, 50), Part("wave", 80, 100), other], 120)
    boxes = boxes_of(snippet, "wave")
    assert [box.frame for box in boxes] == list(range(120))
    np.testing.assert_allclose([box.box for box in boxes], [(40, 30, 60, 90)] * 120)


def test_a_clip_has_no_box_while_its_actor_is_out_of_view():
    snippet = film([Part("walk", 20, 200, (-20, 30, 0, 90), 4)], 120)
    frames = [box.frame for box in boxes_of(snippet, "walk")]
    assert frames == list(range(frames[0], frames[-1] + 1))
    assert 20 <= frames[0] <= 24
    assert 72 <= frames[-1] <= 76


def test_boxes_are_in_source_pixels():
    snippet = film([Part("wave", 0, 40)], 40)
    snippet = replace(snippet, geometry=Geometry((100, 50, 500, 290), 200, 120))
    (event,) = events_of(snippet, boxes=True)
    for box in (boxes_of(snippet, "wave")[9].box, event.box, event.boxes[9].box):
        assert box == pytest.approx((180, 110, 220, 230))


def test_points_without_blobs_follow_the_papers_rule():
    snippet = film([Part("wave", 10, 40), Part("wave", 50, 80)], 100)
    snippet.features.points["track"] = 0
    features = replace(snippet.features, blobs=snippet.features.blobs[:0])
    snippet = replace(snippet, features=features)
    expected = paper_boxes(features.points, snippet.shown, snippet.geometry)
    assert boxes_of(snippet, "wave", features="hoghof") == expected
    reader = finder(boxes=True, features="hoghof")
    (event,) = reader.feed(snippet) + reader.flush()
    np.testing.assert_allclose([box.box for box in event.boxes], [expected[0].box] * 70)
