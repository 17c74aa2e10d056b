"""The search benchmark on tiny inputs, so that it cannot rot."""

import numpy as np
import pytest

from actionvote.classify.projection import DIMENSION
from benchmarks.descriptors import real_descriptors
from benchmarks.search import HAS_HNSWLIB, compare
from tests.search.plain import clips


@pytest.mark.parametrize("metric", ["l1", "l2"])
def test_every_peer_is_brought_to_the_recall(metric):
    queries = clips(20, dimension=16, seed=1)[::40]
    rows = list(compare(clips(10, dimension=16), queries, metric, recall=0.8))
    reached = {row.method for row in rows if row.recall >= 0.8}
    assert reached >= {"actionvote auto", "faiss exact", "faiss IVF", "faiss HNSW", "FLANN"}
    assert ("hnswlib" in reached) == (HAS_HNSWLIB and metric == "l2")
    assert rows[0].recall == 1


@pytest.mark.parametrize(("kind", "values"), [("motion", DIMENSION), ("hoghof", 162)])
def test_real_descriptors(kind, values, data):
    stored, queries = real_descriptors([data / "weizmann" / "run"], kind, count=3000, queries=50)
    assert (stored.shape, queries.shape) == ((3000, values), (50, values))
    assert len(np.unique(np.vstack([stored, queries]), axis=0)) > 3000
