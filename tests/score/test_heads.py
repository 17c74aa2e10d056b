import numpy as np
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist

from actionvote.score.head import LAGS, LANDMARK, Head, gather_fits
from actionvote.score.pooled import pool

RANDOM = np.random.default_rng(0)


def test_a_head_is_a_gaussian_kernel_on_its_own_components_and_exact_in_any_batch():
    landmarks = RANDOM.integers(-127, 128, (50, 3, 200), np.int8)
    contexts = RANDOM.integers(-127, 128, (7, 3, 230), np.int8)
    weights = RANDOM.normal(size=(50, len(LAGS), 4)).astype(np.float32)
    head = Head(landmarks, np.zeros(50, LANDMARK), np.array([2e-7]), weights)
    squared = cdist(contexts[..., :200].reshape(7, -1), landmarks.reshape(50, -1), "sqeuclidean")
    plain = np.tensordot(np.exp(-2e-7 * squared), weights, 1)
    np.testing.assert_allclose(head.answers(contexts), plain, atol=1e-4)
    np.testing.assert_array_equal(head.answers(contexts[3:4])[0], head.answers(contexts)[3])


def test_a_steps_fit_is_the_mean_of_the_later_answers_about_it():
    # Each answer is the number of the step that it is about.
    answers = (np.arange(30)[:, None] - LAGS)[..., None].astype(np.float32)
    assert gather_fits(answers, 30)[:, 0].tolist() == [*range(29), 28]


def test_pooling_keeps_the_distances_between_the_roots_of_second_moments():
    bags = RANDOM.integers(0, 256, (2, 400, 16), np.uint8)
    roots = []
    for bag in bags:
        centred = np.column_stack([bag - 128.0, np.full(len(bag), 54)])
        root = sqrtm(centred.T @ centred / len(bag))
        roots.append(root / np.linalg.norm(root))
    distance = np.linalg.norm(pool(bags[0]) - pool(bags[1]))
    np.testing.assert_allclose(distance, np.linalg.norm(roots[0] - roots[1]), rtol=1e-3)
