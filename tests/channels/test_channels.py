"""The channels against plain twins, and their promise that batches do not matter."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from actionvote.actors.finder import ActorFinder
from actionvote.channels.encoder import ContextStream, Encoder, observe
from actionvote.channels.motion import MOTION
from actionvote.channels.shape import pool_cells
from actionvote.classify.voted import vote_on
from actionvote.datasets.example import Example
from actionvote.features.edges import find_edges, mirror_edges
from actionvote.runtime.products import row_products
from actionvote.video.frames import Frames
from tests.recordings import new_recognizer, solo


@cache
def seen():
    (clip,) = new_recognizer().extract_clips([Example(solo(), "any")])
    voted = vote_on(new_recognizer().model.voting, clip.footage)
    return ActorFinder(voted.geometry, dense=True).feed(voted, last=True)[0]


def edges_of(pixels, start=0):
    return find_edges(Frames(np.ascontiguousarray(pixels), start, None, None, None))


def test_an_edge_shows_in_its_own_cells_and_orientation():
    picture = np.full((1, 96, 128), 40, np.uint8)
    picture[:, :, 36:] = 200
    (grid,) = edges_of(picture)["grid"]
    assert np.flatnonzero(grid.any(axis=(0, 2))).tolist() == [4]
    assert (grid[:, 4].argmax(axis=1) == 0).all()
    assert not grid[..., 1].any()


def test_edges_are_taken_once_a_step_and_mirror_with_the_picture_but_ignore_the_exposure():
    frames = solo()[20:30]
    edges = edges_of(frames, start=6)
    assert edges["frame"].tolist() == [8, 12]
    np.testing.assert_allclose(
        mirror_edges(edges)["grid"], edges_of(frames[:, :, ::-1], 6)["grid"], atol=1
    )
    dimmed = edges_of(np.uint8(frames * 0.7), start=6)["grid"]
    assert abs(dimmed.mean() / edges["grid"].mean() - 1) < 0.05


@given(st.integers(0, 10**6))
def test_cells_are_the_means_of_what_they_cover(seed):
    random = np.random.default_rng(seed)
    grid = random.integers(0, 256, (1, 12, 16, 4), np.uint8)
    (x1, x2), (y1, y2) = (np.sort(random.choice(n + 1, 2, replace=False)) for n in (16, 12))
    fine = grid[0, y1:y2, x1:x2].repeat(4, axis=0).repeat(4, axis=1)
    plain = fine.reshape(4, y2 - y1, 4, x2 - x1, 4).mean(axis=(1, 3))
    pooled = pool_cells(grid, np.array([[x1 / 16, y1 / 12, x2 / 16, y2 / 12]]))
    np.testing.assert_allclose(pooled[0], plain.ravel(), atol=1e-3)


def test_motion_is_the_mean_and_the_rooted_products_of_a_steps_points():
    means, products = MOTION.observe(seen())
    for step in (0, 6, 24):
        own = seen().points["vector"][seen().point_steps == step] - 128.0
        outer = (own.T @ own)[np.tril_indices(32)] / (len(own) + 2)
        np.testing.assert_allclose(means[step], own.sum(axis=0) / (len(own) + 2), atol=1e-3)
        np.testing.assert_allclose(products[step], np.sign(outer) * abs(outer) ** 0.5, atol=1e-3)
    assert means[6].any()


@given(st.sets(st.integers(1, 34), max_size=8))
def test_contexts_do_not_depend_on_batches(cuts):
    encoder = Encoder.fit([observe(seen())])
    whole, stream = ContextStream(encoder).feed(observe(seen())), ContextStream(encoder)
    bounds = [0, *sorted(cuts), 35]
    parts = [stream.feed(observe(seen()[a:b])) for a, b in pairwise(bounds)]
    np.testing.assert_array_equal(np.concatenate(parts), whole)
    assert len(np.unique(whole, axis=0)) > 30


def test_a_context_is_the_smoothed_components_now_and_before():
    encoder, observed = Encoder.fit([observe(seen())]), observe(seen())
    reduced = (
        np.hstack([b for blocks in observed for b in blocks]) - encoder.centre
    ) @ encoder.axes
    contexts = ContextStream(encoder).feed(observed)
    for tap, (ago, seconds) in enumerate([(0, 0.4), (6, 0.6), (13, 1.0)]):
        keep = np.exp(-0.16 / seconds)
        smoothed = lfilter([1 - keep], [1, -keep], reduced, axis=0, zi=keep * reduced[:1])[0]
        plain = smoothed[(np.arange(35) - ago).clip(0)].clip(-127, 127)
        np.testing.assert_allclose(contexts[:, tap], plain, atol=0.51)


def test_features_without_edges_serve_the_other_channels():
    snippet = seen().snippet
    bare = replace(snippet, features=replace(snippet.features, edges=snippet.features.edges[:0]))
    assert [len(observe(own)) for own in (seen(), replace(seen(), snippet=bare))] == [3, 2]


def test_a_rows_product_is_the_same_in_any_batch():
    rows, matrix = (
        np.random.default_rng(n).normal(size=shape) for n, shape in enumerate([(9, 70), (70, 21)])
    )
    np.testing.assert_allclose(row_products(rows, matrix), rows @ matrix, atol=1e-4)
    np.testing.assert_array_equal(row_products(rows[4:5], matrix)[0], row_products(rows, matrix)[4])
