import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import chi2_kernel

from actionvote.classify import words
from actionvote.classify.words import ChiSquareClassifier, chi_square_distance, chi_square_kernel

COUNTS = np.random.default_rng(0).poisson(0.7, (40, 25))


def test_worked_example():
    # (1/2, 1/2, 0) against (1/4, 1/4, 1/2): (1/12 + 1/12 + 1/2) / 2.
    first, second = np.array([[3, 3, 0]]), np.array([[1, 1, 2], [7, 7, 0], [0, 0, 5]])
    assert_allclose(chi_square_distance(first, second), [[1 / 3, 0, 1]], atol=1e-15)
    assert_allclose(chi_square_kernel(first, second, scale=1 / 3), np.exp([[-1, 0, -3]]))


def test_agrees_with_scikit_learn():
    shares = COUNTS / COUNTS.sum(axis=1, keepdims=True)
    expected = chi2_kernel(shares[:9], shares, gamma=0.5 / 0.7)
    assert_allclose(chi_square_kernel(COUNTS[:9], COUNTS, scale=0.7), expected)


@pytest.mark.parametrize("scale", [0.1, 1, 100])
def test_positive_semi_definite(scale):
    counts = np.vstack([COUNTS, COUNTS[:5]])
    kernel = chi_square_kernel(counts, counts, scale=scale)
    assert_allclose(kernel, kernel.T)
    assert np.linalg.eigvalsh(kernel).min() > -1e-10


def test_histograms_must_have_the_same_bins():
    with pytest.raises(ValueError, match=r"\(40, 25\) and \(40, 24\)"):
        chi_square_distance(COUNTS, COUNTS[:, 1:])


def test_the_vocabulary_grows_with_the_data_up_to_its_limit(monkeypatch):
    monkeypatch.setattr(words, "WORDS", 50)
    sizes = []
    for points in 10, 150, 1000:
        bags = list(np.random.default_rng(0).random((2, points, 6)))
        sizes.append(len(ChiSquareClassifier().fit(bags, ["a", "b"]).state()["histograms"]))
    assert sizes == [8, 30, 50]
