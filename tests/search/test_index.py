"""What every kind of index promises."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from actionvote.errors import UsageError
from actionvote.search.exact import ExactIndex
from actionvote.search.index import MAX_DIMENSION, build_index, restore_index
from actionvote.search.inverted import InvertedIndex
from actionvote.search.scan import scan_lists
from tests.search.plain import all_distances, clips, noise, plain_search

STORED, QUERIES = clips(40, dimension=30), clips(1, dimension=30, seed=1)
METRICS = "l1", "l2"


def make(kind, metric):
    if kind == "inverted":
        return InvertedIndex.build(STORED, metric)
    return build_index(STORED, metric=metric, kind=kind)


@pytest.fixture(scope="module", params=METRICS)
def metric(request):
    return request.param


@pytest.fixture(scope="module", params=["exact", "kdforest", "inverted"])
def index(request, metric):
    return make(request.param, metric)


def test_worked_example():
    stored, query = np.uint8([[0, 0], [10, 0], [0, 3], [4, 2]]), np.uint8([[1, 2]])
    rows, distances = build_index(stored, metric="l1").search(query, 4)
    assert (rows.tolist(), distances.tolist()) == ([[2, 0, 3, 1]], [[2, 3, 3, 11]])
    rows, distances = build_index(stored, metric="l2").search(query, 4)
    assert (rows.tolist(), distances.tolist()) == ([[2, 0, 3, 1]], [[2, 5, 9, 85]])


@given(
    count=st.integers(0, 150),
    queries=st.integers(0, 9),
    dimension=st.integers(1, 170),
    k=st.integers(1, 70),
    metric=st.sampled_from(METRICS),
    mask=st.sampled_from([0, 1, 128, 255]),  # few distinct values make many ties
)
def test_exact_equals_the_plain_search(count, queries, dimension, k, metric, mask):
    stored, queries = noise(count, dimension) & mask, noise(queries, dimension, 1) & mask
    found = build_index(stored, metric=metric, kind="exact").search(queries, k)
    assert_array_equal(found, plain_search(stored, queries, k, metric))


def test_exact_over_many_blocks_of_strided_vectors(metric):
    stored, queries = noise(1500, 2000)[::-1, ::2], np.asfortranarray(noise(5, 1000, 1))
    found = build_index(stored, metric=metric, kind="exact").search(queries, 40)
    assert_array_equal(found, plain_search(stored, queries, 40, metric))


def test_more_queries_than_a_batch():
    stored, queries = noise(9, 3), noise(40_000, 3, 1)
    found = build_index(stored, metric="l2").search(queries, 2)
    assert_array_equal(found, plain_search(stored, queries, 2, "l2"))


def test_the_largest_distance_does_not_overflow(metric):
    ends = np.repeat(np.uint8([[0], [255]]), MAX_DIMENSION, axis=1)
    _, distances = build_index(ends, metric=metric).search(ends, 2)
    assert distances.tolist() == [[0, MAX_DIMENSION * (255 if metric == "l1" else 255**2)]] * 2


def test_distances_are_true_and_in_order(index, metric):
    rows, distances = index.search(QUERIES[::10], 9)
    assert rows.dtype == distances.dtype == np.int32
    true = all_distances(QUERIES[::10], STORED, metric)
    assert_array_equal(distances, np.take_along_axis(true, rows, 1))
    assert (np.diff(distances.astype(np.int64) * len(STORED) + rows) > 0).all()


def test_stored_vectors_find_themselves(index):
    assert_array_equal(index.search(STORED[::7], 1)[0][:, 0], np.arange(0, len(STORED), 7))


def test_batches_and_threads_change_nothing(index):
    whole = index.search(QUERIES, 5)
    assert len(np.unique(whole[0][:, 0])) > 5
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(lambda part: index.search(part, 5), np.array_split(QUERIES, 70))
        assert_array_equal(np.concatenate(list(parts), axis=1), whole)


def test_restored_from_memory_maps(index, tmp_path):
    state = {}
    for name, array in index.state().items():
        np.save(tmp_path / name, array)
        state[name] = np.load(tmp_path / f"{name}.npy", mmap_mode="r")
    restored = restore_index(state)
    assert len(restored) == len(STORED)
    assert_array_equal(restored.search(QUERIES, 5), index.search(QUERIES, 5))
    largest = max(state, key=lambda name: state[name].nbytes)
    assert np.shares_memory(restored.state()[largest], state[largest])
    assert len(scan_lists.signatures) <= 1


def test_pickled_after_use(index):
    found = index.search(QUERIES, 3)
    assert_array_equal(pickle.loads(pickle.dumps(index)).search(QUERIES, 3), found)


def test_missing_or_mistyped_arrays_are_refused(index):
    state = index.state()
    for name, array in state.items():
        with pytest.raises(ValueError, match=f"{name} is missing"):
            restore_index({key: value for key, value in state.items() if key != name})
        for wrong in array.astype(np.float32), array[None]:
            with pytest.raises(ValueError, match=f"expected {name}"):
                restore_index(state | {name: wrong})


def changed(array, place, value):
    array = array.copy()
    array.flat[place] = value
    return array


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("kind", lambda a: a + 9, "unknown kind"),
        ("dimension", lambda a: a + 64, "cannot hold"),
        ("panels", lambda a: a[:-1], "expected biases"),
        ("panels", lambda a: a[:, :-1], "cannot hold"),
        ("panels", lambda a: a[..., :2], "cannot hold"),
        ("starts", lambda a: a[:0], "do not tile"),
        ("starts", lambda a: changed(a, 0, -1), "do not tile"),
        ("starts", lambda a: changed(a, 3, 2**62), "do not tile"),
        ("starts", lambda a: changed(a, -1, a[-1] + 1), "do not tile"),
        ("starts", lambda a: np.delete(a, 1), "centres do not fit"),
        ("rows", lambda a: changed(a, 0, len(STORED)), "do not number"),
        ("rows", lambda a: changed(a, 0, 2**31 - 1), "do not number"),
        ("rows", lambda a: changed(a, 0, -2), "do not number"),
        ("centre_rows", lambda a: changed(a, 0, 10**6), "do not number"),
        ("centre_dimension", lambda a: a - 1, "centres do not fit"),
        ("probes", lambda a: a * 0, "probes"),
        ("probes", lambda a: a + 10**9, "probes"),
    ],
)
def test_damaged_lists_are_refused(name, damage, message):
    state = make("inverted", "l1").state()
    with pytest.raises(ValueError, match=message):
        restore_index(state | {name: damage(state[name])})


@pytest.mark.parametrize("kind", ["auto", "exact", "kdforest"])
@pytest.mark.parametrize("count", [0, 1, 3])
def test_fewer_vectors_than_neighbours(kind, count):
    index = restore_index(build_index(STORED[:count], metric="l1", kind=kind).state())
    assert_array_equal(index.search(QUERIES, 4), plain_search(STORED[:count], QUERIES, 4, "l1"))
    assert index.search(QUERIES[:0], 4)[0].shape == (0, 4)


@pytest.mark.parametrize("kind", ["exact", "kdforest"])
def test_the_index_keeps_its_own_vectors(kind):
    stored = STORED[:50].copy()
    index = build_index(stored, metric="l1", kind=kind)
    stored[:] = 0
    assert not index.search(STORED[:50], 1)[1].any()


def test_auto_takes_lists_only_where_they_save_work():
    assert isinstance(build_index(STORED, metric="l2"), ExactIndex)
    assert isinstance(build_index(clips(350), metric="l2"), InvertedIndex)
    assert isinstance(build_index(noise(70_000, 64), metric="l2"), ExactIndex)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: build_index(STORED, metric="cosine"), "l1 or l2, got 'cosine'"),
        (lambda: build_index(STORED, metric="l1", kind="hnsw"), "got 'hnsw'"),
        (lambda: build_index(STORED / 255, metric="l1"), "got float64"),
        (lambda: build_index(STORED[0], metric="l1"), r"shape \(30,\)"),
        (lambda: build_index(STORED[:, :0], metric="l1"), "1 to 8192"),
        (lambda: build_index(noise(1, 8193), metric="l1"), "1 to 8192"),
        (lambda: make("exact", "l1").search(QUERIES[:, 1:], 1), r"\(n, 30\)"),
        (lambda: make("exact", "l1").search(QUERIES / 255, 1), "got float64"),
        (lambda: make("exact", "l1").search(QUERIES, 0), "at least 1"),
    ],
)
def test_wrong_usage(call, message):
    with pytest.raises(UsageError, match=message):
        call()
