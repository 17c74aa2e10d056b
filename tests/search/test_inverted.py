from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actionvote.classify.interface import as_bytes
from actionvote.search.exact import ExactIndex
from actionvote.search.index import build_index
from actionvote.search.inverted import InvertedIndex
from tests.search.plain import clips


def recall(index, stored, queries, k, metric):
    _, true = ExactIndex.build(stored, metric).search(queries, k)
    return np.mean(index.search(queries, k)[1] <= true[:, -1:])


@pytest.mark.parametrize("metric", ["l1", "l2"])
@pytest.mark.parametrize("k", [1, 16])
def test_near_duplicates_within_clips_do_not_flatter_the_tuning(metric, k):
    stored, queries = clips(200), clips(400, seed=1)[::40]
    index = InvertedIndex.build(stored, metric)
    assert index.saves_work
    assert recall(index, stored, queries, k, metric) >= 0.95
    # One probe would do for neighbours from the same clip.
    assert recall(replace(index, probes=1), stored, queries, k, metric) < 0.8


def test_recall_for_unseen_subjects(data):
    bags = {
        path: as_bytes(np.loadtxt(path, usecols=range(9, 171)))
        for path in sorted((data / "weizmann-stip").glob("*/*.txt"))
    }
    unseen = [path for path in bags if path.name.startswith(("daria", "ido"))]
    queries = np.concatenate([bags.pop(path) for path in unseen])
    stored = np.concatenate(list(bags.values()))
    index = InvertedIndex.build(stored, "l1")
    assert index.saves_work
    assert min(recall(index, stored, queries, k, "l1") for k in (1, 16)) >= 0.95


def test_probing_every_list_is_exact():
    stored, queries = clips(30), clips(1, seed=1)
    index = InvertedIndex.build(stored, "l2")
    index = replace(index, probes=len(index.lists))
    assert_array_equal(
        index.search(queries, 20), ExactIndex.build(stored, "l2").search(queries, 20)
    )


def test_the_seed_decides_the_lists():
    first, again, other = (InvertedIndex.build(clips(30), "l1", seed=s).state() for s in (1, 1, 2))
    np.testing.assert_equal(first, again)
    assert not np.array_equal(first["rows"], other["rows"])


@pytest.mark.parametrize("distinct", [1, 5, 300])
def test_a_few_vectors_many_times_over(distinct):
    stored = np.resize(clips(60)[::40][:distinct], (70_000, 64))
    rows, distances = build_index(stored, metric="l1").search(stored[:distinct], 3)
    assert_array_equal(rows, np.arange(distinct)[:, None] + distinct * np.arange(3))
    assert not distances.any()


def test_a_still_scene_does_not_hide_the_rest():
    """Duplicates find each other at once, so they must not pass for easy queries."""
    moving = clips(100)
    stored = np.full((len(moving) * 10, 64), 7, np.uint8)
    stored[::10] = moving
    queries = clips(400, seed=1)[::40]
    assert recall(build_index(stored, metric="l2"), stored, queries, 1, "l2") >= 0.95
