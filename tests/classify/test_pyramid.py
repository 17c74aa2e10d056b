import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from actionvote.classify.pyramid import PyramidMatchClassifier, pyramid_match_kernel
from actionvote.errors import UsageError

# The root, its children 1 and 2, and 1's children 3 and 4.
TREE = {"parents": np.array([-1, 0, 0, 1, 1]), "weights": np.array([0.1, 0.5, 0.8, 1, 1])}


@pytest.fixture(scope="module")
def state():
    rng = np.random.default_rng(0)
    bags = [rng.random((rng.integers(1, 90), 4)) ** 3 for _ in range(24)]
    return PyramidMatchClassifier().fit(bags, ["a", "b"] * 12).state()


def plain_match(first, second, parents, weights):
    matches = np.minimum(first, second)
    return sum(w * (matches[b] - matches[parents == b].sum()) for b, w in enumerate(weights))


def test_worked_example():
    # One pair meets in leaf 3, a second in bin 1, and a third only at the root.
    first, second = np.array([[3, 2, 1, 2, 0]]), np.array([[4, 4, 0, 1, 3]])
    expected = (1 + 0.5 + 0.1) / np.sqrt((2 + 0.8) * 4)
    assert_allclose(pyramid_match_kernel(first, second, **TREE), [[expected]])


def test_agrees_with_counting_new_matches_and_is_positive_semi_definite(state):
    counts, tree = state["histograms"].T, (state["parents"], state["bin_weights"])
    kernel = pyramid_match_kernel(counts, counts, parents=tree[0], weights=tree[1])
    plain = np.array([[plain_match(a, b, *tree) for b in counts[:3]] for a in counts[:3]])
    assert_allclose(kernel[:3, :3], plain / np.sqrt(np.outer(*[plain.diagonal()] * 2)))
    assert_allclose(kernel, kernel.T)
    assert np.linalg.eigvalsh(kernel).min() > -1e-10


def test_a_bin_holds_what_its_children_hold(state):
    parents, counts = state["parents"], state["histograms"].sum(axis=1)
    inner = np.unique(parents[1:])
    assert np.bincount(parents[1:]).max() == 10
    assert_array_equal(np.bincount(parents[1:], counts[1:])[inner], counts[inner])


def test_weights_that_would_break_the_kernel_are_refused():
    counts = np.ones((1, 5))
    with pytest.raises(UsageError, match="weigh less than its parent"):
        pyramid_match_kernel(counts, counts, **TREE | {"weights": TREE["weights"][::-1]})


def test_a_damaged_tree_is_refused(state):
    with pytest.raises(ValueError, match="do not form a tree"):
        PyramidMatchClassifier().restore("ab", state | {"parents": state["parents"] + 5})
