from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionvote.decode.costs import flat_costs, learn_costs
from actionvote.decode.viterbi import Decoder
from actionvote.score.states import States

STATES = States(np.eye(3, dtype=bool), np.zeros(3))
NONE = 3


def decode(values, costs, activities=STATES.activities, *, lookahead=10**4, cuts=()):
    decoder = Decoder(costs, activities, lookahead=lookahead)
    segments = [s for part in np.split(values, cuts) for s in decoder.feed(part)] + decoder.flush()
    return [segment.activity for segment in segments for _ in range(segment.length)]


def evidence(*bouts):
    """Scores in which each bout of ``(activities, steps, strength)`` favours those activities."""
    rows = [np.tile(np.isin(STATES.activities, a) * s, (steps, 1)) for a, steps, s in bouts]
    return np.vstack(rows).astype(np.float32)


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_the_path_is_the_best_of_all(seed, steps):
    random = np.random.default_rng(seed)
    values, costs = random.normal(size=(steps, 3)).astype(np.float32), random.uniform(0, 2, (3, 3))

    def merit(path):
        return values[range(steps), path].sum() - sum(costs[a, b] for a, b in pairwise(path))

    assert decode(values, costs, np.arange(3)) == list(
        max(product(range(3), repeat=steps), key=merit)
    )


@given(st.integers(0, 10**6), st.sampled_from([2, 5, 50]), st.sets(st.integers(0, 700), max_size=9))
def test_segments_tile_the_steps_however_these_come(seed, lookahead, cuts):
    random = np.random.default_rng(seed)
    values = random.normal(0, 1, (700, len(STATES.activities))).astype(np.float32)
    values[100:450] += evidence((1, 350, 3))
    whole = decode(values, flat_costs(STATES), lookahead=lookahead)
    assert decode(values, flat_costs(STATES), lookahead=lookahead, cuts=sorted(cuts)) == whole
    assert len(whole) == 700
    assert whole[110:440].count(1) > 320


def test_a_segment_is_final_once_the_change_after_it_is_as_old_as_the_lookahead():
    decoder = Decoder(flat_costs(STATES), STATES.activities, lookahead=4)
    came = [
        (n + 1, s)
        for n, row in enumerate(evidence((0, 10, 3), (2, 10, 3)))
        for s in decoder.feed(row[None])
    ]
    assert [(at, s.activity, s.length, s.following.tolist()) for at, s in came] == [
        (14, 0, 10, [2] * 4)
    ]


def test_a_short_lookahead_still_lets_a_segment_change_its_label():
    values = evidence((0, 6, 0.3), (1, 20, 1), (2, 10, 3))
    assert decode(values, flat_costs(STATES), lookahead=3) == [1] * 26 + [2] * 10


@pytest.fixture
def learned():
    """Always 0, then 1, then 2, each for 20 steps, and then nothing."""
    return learn_costs(STATES, [np.repeat([0, 1, 2, NONE], 20)] * 8)


def test_the_taught_order_settles_a_doubt(learned):
    values = evidence((0, 20, 2), ((1, 2), 20, 2)) + evidence((0, 20, 0), (2, 20, 0.05))
    assert decode(values, flat_costs(STATES))[-1] == 2
    assert decode(values, learned)[20] == 1


def test_the_taught_order_and_lengths_are_not_forced(learned):
    values = evidence((2, 8, 2), (1, 200, 2), (0, 8, 2))
    assert decode(values, learned) == [2] * 8 + [1] * 200 + [0] * 8


def test_a_bout_far_shorter_than_any_taught_needs_more_evidence(learned):
    values = evidence((0, 20, 2), (1, 4, 2), (0, 20, 2))
    assert (1 in decode(values, flat_costs(STATES)), 1 in decode(values, learned)) == (True, False)
