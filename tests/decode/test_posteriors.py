from itertools import product

import numpy as np
from numpy.testing import assert_allclose

from actionvote.decode.posteriors import posteriors


def test_it_equals_the_sum_over_all_paths():
    random = np.random.default_rng(0)
    values, costs = random.normal(0, 2, (5, 3)), random.uniform(0, 4, (3, 3))
    costs[0, 2] = 1e6
    expected = np.zeros_like(values)
    for path in map(np.array, product(range(3), repeat=5)):
        steps = np.arange(5), path
        expected[steps] += np.exp(values[steps].sum() - costs[path[:-1], path[1:]].sum())
    assert_allclose(posteriors(values, costs), expected / expected.sum(axis=1)[:, None], atol=1e-9)


def test_a_long_run_of_extreme_scores_stays_finite():
    values = np.random.default_rng(0).choice([-50.0, 0, 50], (5000, 4))
    chances = posteriors(values, np.where(np.eye(4, k=1) + np.eye(4), 1.0, 1e6))
    assert_allclose(chances.sum(axis=1), 1)
