import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actionvote.search.forest import ForestIndex
from actionvote.search.index import build_index, restore_index
from tests.search.plain import noise, plain_search

STORED, QUERIES = noise(2000, 20), noise(100, 20, 1)


def test_the_seed_decides_the_trees():
    first, again, other = (
        build_index(STORED, metric="l1", kind="kdforest", seed=seed).search(QUERIES, 1)[0]
        for seed in (2**40 + 1, 2**40 + 1, 2)
    )
    assert_array_equal(first, again)
    assert (first != other).any()


def test_opencv_random_numbers_are_left_alone():
    cv2.setRNGSeed(5)
    expected = cv2.randu(np.zeros(4), 0, 1)
    cv2.setRNGSeed(5)
    ForestIndex.build(STORED, "l1").search(QUERIES, 1)
    assert_array_equal(cv2.randu(np.zeros(4), 0, 1), expected)


def test_more_checks_find_more():
    _, true = plain_search(STORED, QUERIES, 1, "l1")
    few, many = (
        np.mean(ForestIndex.build(STORED, "l1", checks=checks).search(QUERIES, 1)[1] == true)
        for checks in (32, 1500)
    )
    assert 0.1 < few < 0.9
    assert many > 0.97


def test_identical_vectors():
    stored = np.zeros((5000, 20), np.uint8)
    rows, distances = ForestIndex.build(stored, "l1").search(stored[:1], 50)
    assert len(set(rows[0])) == 50
    assert not distances.any()


@pytest.mark.parametrize("settings", [(7, 0, 32), (2, 0, -1)])
def test_damaged_settings_are_refused(settings):
    state = ForestIndex.build(STORED, "l1").state() | {"settings": np.int32(settings)}
    with pytest.raises(ValueError, match="out of range"):
        restore_index(state)
