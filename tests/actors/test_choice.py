from dataclasses import replace

import numpy as np

from actionvote.actors.choice import boxes_of_points, points_of_actor
from actionvote.actors.tracks import Tracker
from actionvote.classify.voted import votes_of
from actionvote.datasets.boxes import ACTOR_BOX
from actionvote.features.points import POINT, Features
from actionvote.features.stream import Snippet
from actionvote.video.frames import SOURCE_FRAME, Geometry
from tests.results.scripted import CLASSES, Part, film


def linked(snippet):
    return replace(snippet, features=Tracker().link(snippet.features))


LEFT_HALF = np.array([0, 0, 50, 100])


def features_at(x, *, track=0, frame=0):
    points = np.zeros(len(x), POINT)
    points["x"], points["y"], points["track"], points["frame"] = x, 10, track, frame
    return Features(points, np.zeros((len(x), 1), np.uint8), 0, 10)


def test_without_tracks_a_box_keeps_the_points_inside():
    kept = points_of_actor(features_at([10, 49, 50, 80]), LEFT_HALF, tracked=False)
    assert kept.tolist() == [True, True, False, False]


def test_an_actor_keeps_its_reach_and_a_passer_by_is_dropped():
    features = features_at([20] * 9 + [55, 40, 70, 90], track=[1] * 10 + [2] * 3)
    assert points_of_actor(features, LEFT_HALF, tracked=True).tolist() == [True] * 10 + [False] * 3


def test_a_box_round_the_start_of_a_walk_means_the_walker():
    features = features_at(
        [30, 45, 60, 75, 90, 80, 82], track=[1, 1, 1, 1, 1, 2, 2], frame=range(7)
    )
    assert points_of_actor(features, LEFT_HALF, tracked=True).tolist() == [True] * 5 + [False] * 2


def test_a_track_that_joins_two_actors_is_cut_to_the_box():
    features = features_at([10, 80, 12, 82], track=1, frame=[0, 0, 1, 1])
    assert points_of_actor(features, LEFT_HALF, tracked=True).tolist() == [True, False] * 2


def test_an_empty_box_keeps_nothing():
    assert not points_of_actor(features_at([60, 70], track=1), LEFT_HALF, tracked=True).any()


def test_points_take_their_own_actors_box_in_working_pixels():
    shown = np.array([(frame, frame / 50) for frame in range(20)], SOURCE_FRAME)
    features = features_at([10, 80, 10, 10], frame=[1, 1, 2, 3])
    snippet = Snippet(features, Geometry((0, 0, 200, 200), 100, 100), shown, ())
    annotated = np.array(
        [(2, (140, 0, 180, 60)), (2, (0, 0, 40, 60)), (6, (4, 4, 44, 64))], ACTOR_BOX
    )
    np.testing.assert_array_equal(
        boxes_of_points(snippet, annotated),
        [[0, 0, 20, 30], [70, 0, 90, 30], [np.nan] * 4, [2, 2, 22, 32]],
    )


def test_the_box_round_a_whole_walk_leaves_out_an_actor_who_stands_inside_it():
    walk, wave = Part("walk", 0, 80, (0, 30, 20, 90), 2), Part("wave", 0, 80, (120, 40, 140, 60))
    snippet = linked(film([walk, wave], 80))
    for label, box in (("walk", (0, 30, 180, 90)), ("wave", wave.box)):
        kept = points_of_actor(snippet.features, np.array(box), tracked=True)
        assert (
            kept == votes_of(snippet.features.points).supporters(CLASSES.index(label))
        ).mean() > 0.97


def test_a_box_round_two_hands_keeps_both():
    hands = [Part("clap", 0, 40, (40, 50, 50, 60)), Part("clap", 0, 40, (80, 50, 90, 60))]
    features = linked(film(hands, 40)).features
    assert points_of_actor(features, np.array([38, 48, 92, 62]), tracked=True).all()
