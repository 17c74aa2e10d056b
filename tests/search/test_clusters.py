import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actionvote.search.clusters import k_means
from tests.search.plain import all_distances, noise


def test_two_clumps():
    vectors = np.uint8([[0], [2], [4], [100], [110]])
    found = k_means(vectors, 2, rng=np.random.default_rng(0))
    assert found.centres[found.members, 0].tolist() == [2, 2, 2, 105, 105]
    assert found.distances.tolist() == [4, 0, 4, 25, 25]


@pytest.mark.parametrize("metric", ["l1", "l2"])
def test_each_group_settles_on_its_own(metric):
    vectors, groups = noise(300, 5), np.resize([0, 3, 3], 300)
    groups[7] = 1
    found = k_means(
        vectors, 4, rng=np.random.default_rng(0), groups=groups, metric=metric, rounds=100
    )
    assert found.groups.tolist() == [0] * 4 + [1] + [3] * 4
    distances = all_distances(vectors, found.centres, metric)
    distances[groups[:, None] != found.groups] = 2**40
    assert_array_equal(found.members, distances.argmin(axis=1))
    assert_array_equal(found.distances, distances.min(axis=1))
    means = [vectors[found.members == cluster].mean(axis=0) for cluster in range(9)]
    assert_array_equal(found.centres, np.rint(means))


def test_no_more_clusters_than_distinct_vectors():
    found = k_means(np.tile(noise(3, 8), (50, 1)), 20, rng=np.random.default_rng(0))
    assert len(found.centres) == 3
    assert not found.distances.any()
