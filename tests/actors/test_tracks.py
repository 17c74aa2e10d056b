from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from actionvote.actors.tracks import Tracker
from actionvote.classify.voted import votes_of
from actionvote.features.points import Features
from tests.results.scripted import Part, cut, film
from tests.results.stories import FRAMES, edges, stories


def tracks_of(parts, frames):
    """For each part, the tracks that its points got, in order of first use."""
    names = "clap", "walk", "wave"
    snippet = film([replace(p, label=name) for p, name in zip(parts, names, strict=False)], frames)
    tracks = Tracker().link(snippet.features).points["track"]
    return [
        list(
            dict.fromkeys(tracks[votes_of(snippet.features.points).supporters(1 + number)].tolist())
        )
        for number in range(len(parts))
    ]


def test_two_actors_side_by_side_keep_their_own_tracks():
    parts = [Part(None, 0, 60), Part(None, 0, 60, (78, 30, 98, 90))]
    assert tracks_of(parts, 60) == [[0], [1]]


def test_parts_that_nearly_touch_are_one_actor_with_one_blob():
    parts = [Part(None, 0, 40, (40, 30, 60, 60)), Part(None, 0, 40, (40, 64, 60, 90))]
    assert tracks_of(parts, 40) == [[0], [0]]
    blobs = Tracker().link(film(parts, 40).features).blobs
    assert blobs["box"].tolist() == [[40, 30, 60, 90]] * 19


@pytest.mark.parametrize("speed", [0, -0.8, -2])
def test_actors_who_share_a_blob_come_out_as_they_went_in(speed):
    parts = [Part(None, 0, 80, (10, 30, 30, 90), 2), Part(None, 0, 80, (110, 32, 130, 90), speed)]
    features = film(parts, 80).features
    assert len(features.blobs) < 2 * 39 - 3
    linked = Tracker().link(features)
    last = linked.points[linked.points["frame"] == 59]
    assert last["track"].tolist() == [0] * 8 + [1] * 8
    own = linked.blobs[linked.blobs["track"] == 0]
    np.testing.assert_allclose(own["box"][:, 0], 10 + 2 * own["frame"], atol=3)


def test_a_passer_by_does_not_carry_off_the_track_of_one_who_has_just_stopped():
    parts = [Part(None, 0, 40, (100, 30, 120, 90)), Part(None, 0, 80, (0, 30, 20, 90), 2)]
    blobs = Tracker().link(film(parts, 80).features).blobs
    assert blobs["track"][blobs["frame"] > 65].tolist() == [1] * 6


def test_actors_who_set_off_together_part():
    parts = [Part(None, 0, 50, (90, 30, 110, 90), -1.5), Part(None, 0, 50, (100, 30, 120, 90), 1.5)]
    last = Tracker().link(film(parts, 50).features).points[-16:]["track"]
    assert len(set(last[:8])) == len(set(last[8:])) == 1
    assert last[0] != last[-1]


def test_an_actor_keeps_its_track_over_a_long_pause():
    assert tracks_of([Part(None, 0, 30), Part(None, 500, 530)], 530) == [[0], [0]]


def test_whoever_enters_where_another_left_is_new():
    parts = [Part(None, 0, 60, (150, 30, 170, 90), 2), Part(None, 80, 120, (198, 30, 218, 90), -2)]
    assert tracks_of(parts, 120) == [[0], [1]]


def test_the_blob_of_a_cut_does_not_lead_from_one_actor_to_the_next():
    parts = [Part(None, 0, 30), Part(None, 32, 60, (100, 30, 120, 90))]
    before, after, _ = tracks_of([*parts, Part(None, 30, 32, (40, 30, 120, 90))], 60)
    assert before == [0]
    assert after == [1]


def test_a_gap_in_the_stream_ends_all_tracks():
    first, _, last = cut(film([Part(None, 0, 60)], 60), 0, 20, 24, 60)
    tracker = Tracker()
    assert set(tracker.link(first.features).points["track"]) == {0}
    assert set(tracker.link(last.features).points["track"]) == {1}


@given(stories, edges)
def test_linking_changes_only_tracks_and_does_not_depend_on_snippets(parts, edges):
    snippet, tracker = film(parts, FRAMES), Tracker()
    whole = Tracker().link(snippet.features)
    pieces = Features.join([tracker.link(part.features) for part in cut(snippet, *edges)])
    np.testing.assert_array_equal(pieces.points, whole.points)
    np.testing.assert_array_equal(pieces.blobs, whole.blobs)
    others = ["frame", "x", "y", "flow"]
    np.testing.assert_array_equal(whole.points[others], snippet.features.points[others])
    owners = whole.blobs[["frame", "track"]].tolist()
    assert len(set(owners)) == len(owners)
    assert set(whole.points[["frame", "track"]].tolist()) <= set(owners)
