"""Time the neighbour search beside faiss, hnswlib and FLANN, on one thread.

    python -m benchmarks.search --features hoghof --count 300000 FOLDER...

Everyone gets the same vectors, and the same queries in the same batches. ``--index auto`` runs as
it tuned itself. Each peer is told the answers, and runs at the least effort that reaches the
recall. A query is recalled when the first neighbour returned is truly as near as any.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from actionvote.runtime.arrays import Array, Bytes, Ints
from actionvote.search.clusters import k_means
from actionvote.search.forest import TREES, ForestIndex
from actionvote.search.index import Metric, build_index
from actionvote.search.inverted import InvertedIndex
from benchmarks.descriptors import METRICS, kept_descriptors

HAS_HNSWLIB = find_spec("hnswlib") is not None
"""It has no wheels, and needs a C++ compiler to install."""
LEFT_OUT = "" if HAS_HNSWLIB else "hnswlib is not installed, and is left out."
PEERS = "faiss exact", "faiss IVF", "faiss HNSW", *["hnswlib"] * HAS_HNSWLIB, "FLANN"

_SLOW_QUERIES = 500
"""FLANN and faiss's exact scan are tuned and timed on no more than this many."""
_SECONDS = 1.0
"""Timed passes are repeated for about this long, and the best counts."""

Search = Callable[[Array, int], Ints]
"""Takes a batch of queries and an effort, and returns the ``(queries, k)`` rows found."""


@dataclass(frozen=True)
class Row:
    """One index at one setting. Times are CPU times."""

    method: str
    setting: str
    build_seconds: float
    microseconds: float
    """For one query."""
    recall: float


@dataclass(frozen=True)
class Entrant:
    """A built index. `knob` names its effort, if it has one, which may rise to `most`."""

    setting: str
    build_seconds: float
    search: Search
    knob: str = ""
    most: int = 1


def compare(
    stored: Bytes,
    queries: Bytes,
    metric: Metric,
    *,
    k: int = 1,
    recall: float = 0.95,
    batch: int = 500,
    peers: Sequence[str] = PEERS,
) -> Iterator[Row]:
    """Yield a row for each of our indexes and each variant of the `peers`, as it is measured.

    A peer that cannot reach `recall` is reported at its greatest effort. hnswlib has no L1.
    """
    truth = build_index(stored, metric=metric, kind="exact").search(queries, 1)[1][:, 0]

    def measure(method: str, entrant: Entrant, count: int) -> Row:
        asked = queries[:count] if method.startswith("actionvote") else np.float32(queries[:count])

        def run(effort: int) -> Ints:
            batches = (asked[start : start + batch] for start in range(0, len(asked), batch))
            return np.concatenate([entrant.search(part, effort)[:, 0] for part in batches])

        def recall_of(rows: Ints) -> float:
            gaps = np.abs(stored[rows].astype(np.int64) - queries[:count])
            distances = (gaps if metric == "l1" else gaps**2).sum(axis=1)
            return float(np.mean((rows >= 0) & (distances == truth[:count])))

        effort = _least(lambda effort: recall_of(run(effort)) >= recall, entrant.most)
        rows, seconds = _timed(run, effort)
        repeats = min(int(_SECONDS / max(seconds, 1e-6)), 20)
        seconds = min([seconds] + [_timed(run, effort)[1] for _ in range(repeats)])
        setting = entrant.setting + (f", {entrant.knob} {effort}" if entrant.knob else "")
        return Row(
            method, setting, entrant.build_seconds, 1e6 * seconds / len(asked), recall_of(rows)
        )

    floats = stored.astype(np.float32) if peers else stored
    entrants = {
        "actionvote exact": partial(_ours, stored, "exact"),
        "actionvote auto": partial(_ours, stored, "auto"),
        "faiss exact": partial(_faiss_exact, floats),
        "faiss IVF": partial(_faiss_lists, floats),
        "faiss HNSW": partial(_faiss_graphs, floats),
        "hnswlib": partial(_hnswlib, floats),
        "FLANN": partial(_flann, floats),
    }
    if peers:
        import faiss  # here, because its thread pools must be loaded before they can be limited

        # By default faiss keeps matrix products for larger batches, though they are faster here.
        faiss.cvar.distance_compute_blas_threshold = 16 * stored.shape[1]
    with threadpool_limits(1):
        for method in "actionvote exact", "actionvote auto", *peers:
            slow = method in ("faiss exact", "FLANN")
            for entrant in entrants[method](metric, k):
                yield measure(method, entrant, _SLOW_QUERIES if slow else len(queries))


def _ours(stored: Bytes, kind: str, metric: Metric, k: int) -> Iterator[Entrant]:
    # Compiling happens once to an install, and is timed elsewhere.
    k_means(stored[:2], 1, rng=np.random.default_rng(0))
    index, seconds = _timed(partial(build_index, metric=metric, kind=kind), stored)
    lists = isinstance(index, InvertedIndex)
    setting = f"{len(index.lists)} lists, {index.probes} probed" if lists else "scan"
    yield Entrant(setting, seconds, lambda queries, _: index.search(queries, k)[0])


def _faiss_exact(stored: Array, metric: Metric, k: int) -> Iterator[Entrant]:
    import faiss

    index, seconds = _timed(_fill, faiss.IndexFlat(stored.shape[1], _faiss_metric(metric)), stored)
    yield Entrant("Flat", seconds, lambda queries, _: index.search(queries, k)[1])


def _faiss_graphs(stored: Array, metric: Metric, k: int) -> Iterator[Entrant]:
    import faiss

    def search(queries: Array, effort: int) -> Ints:
        index.hnsw.efSearch = effort
        return index.search(queries, k)[1]

    # Storing bytes is faster and loses nothing here, but faiss's quantised indexes have no L1.
    name = "HNSW32" if metric == "l1" else "HNSW32,SQ8_direct"
    empty = faiss.index_factory(stored.shape[1], name, _faiss_metric(metric))
    index, seconds = _timed(_fill, empty, stored)
    yield Entrant(name, seconds, search, "efSearch", 4096)


def _faiss_lists(stored: Array, metric: Metric, k: int) -> Iterator[Entrant]:
    """Try floats, bytes and re-ranked 4-bit codes, each in few and in many lists."""
    import faiss

    def search(index: Any, factor: int, queries: Array, effort: int) -> Ints:
        faiss.extract_index_ivf(index).nprobe = effort
        if factor:
            index.k_factor = factor
        return index.search(queries, k)[1]

    dimension = stored.shape[1]
    # Lists are chosen by L2 under either metric: faiss is many times faster at that.
    for count in (int(factor * len(stored) ** 0.5) for factor in (1, 2)):
        means = faiss.Kmeans(
            dimension, count, niter=10, min_points_per_centroid=1, max_points_per_centroid=64
        )
        _, clustering = _timed(means.train, stored)
        shared = means.index, dimension, count
        # Each goes with how many candidates it may re-rank for a neighbour, if it does.
        variants = [("Flat", faiss.IndexIVFFlat(*shared, _faiss_metric(metric)), [0])]
        if metric == "l2":
            whole_bytes = faiss.ScalarQuantizer.QT_8bit_direct, faiss.METRIC_L2, False
            variants.append(
                ("SQ8_direct", faiss.IndexIVFScalarQuantizer(*shared, *whole_bytes), [0])
            )
            for step, factors in (1, [4, 8, 16, 32]), (2, [16, 32, 64, 128]):
                if dimension % step == 0:
                    codes = faiss.IndexIVFPQFastScan(*shared, dimension // step, 4)
                    codes.pq.cp.min_points_per_centroid = 1  # only a warning, on tiny inputs
                    name = f"PQ{dimension // step}x4fs,RFlat"
                    variants.append((name, faiss.IndexRefineFlat(codes), factors))
        while variants:  # taken out, so that one at a time holds memory
            name, empty, factors = variants.pop()
            index, seconds = _timed(_fill, empty, stored)
            for factor in factors:
                setting = f"IVF{count},{name}" + (f", k_factor {factor}" if factor else "")
                at_effort = partial(search, index, factor)
                yield Entrant(setting, clustering + seconds, at_effort, "nprobe", -(-count // 4))


def _faiss_metric(metric: Metric) -> int:
    import faiss

    return faiss.METRIC_L1 if metric == "l1" else faiss.METRIC_L2


def _fill(index: Any, stored: Array) -> Any:
    index.train(stored)
    index.add(stored)
    return index


def _hnswlib(stored: Array, metric: Metric, k: int) -> Iterator[Entrant]:
    import hnswlib

    def search(queries: Array, effort: int) -> Ints:
        index.set_ef(effort)
        return index.knn_query(queries, k)[0].astype(np.int64)

    if metric == "l2":
        index = hnswlib.Index("l2", stored.shape[1])
        index.init_index(len(stored), M=16, ef_construction=100)
        index.set_num_threads(1)
        _, seconds = _timed(index.add_items, stored)
        yield Entrant("M 16, ef_construction 100", seconds, search, "ef", 4096)


def _flann(stored: Array, metric: Metric, k: int) -> Iterator[Entrant]:
    forest = ForestIndex.build(stored.astype(np.uint8), metric)
    trees, seconds = _timed(lambda: forest.trees)
    yield Entrant(
        f"{TREES} trees",
        seconds,
        lambda queries, effort: trees.knnSearch(queries, k, params={"checks": effort})[0],
        "checks",
        len(stored),
    )


def _least(enough: Callable[[int], bool], most: int) -> int:
    """Find the least effort that is enough, to within a sixteenth, or else give `most`."""
    low, high = 0, 1
    while high < most and not enough(high):
        low, high = high, min(2 * high, most)
    while high - low > max(high // 16, 1) and high < most:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path, help="searched for videos")
    parser.add_argument("--features", choices=METRICS, default="hoghof")
    parser.add_argument("--count", type=int, default=300_000, help="stored descriptors")
    parser.add_argument("--queries", type=int, default=2000)
    parser.add_argument("--batch", type=int, default=500, help="queries in one call")
    parser.add_argument("--neighbors", type=int, default=1)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--keep", type=Path, help="an .npz file: made once, then read instead")
    options = parser.parse_args()

    stored, queries = kept_descriptors(
        options.keep,
        options.folders,
        options.features,
        count=options.count,
        queries=options.queries,
    )
    metric = METRICS[options.features]
    print(f"{len(stored)} x {stored.shape[1]} stored, {len(queries)} queries, {metric}")
    if LEFT_OUT:
        print(LEFT_OUT)
    for row in compare(
        stored, queries, metric, k=options.neighbors, batch=options.batch, peers=options.peers
    ):
        print(
            f"{row.method:17}{row.setting:52}built in {row.build_seconds:6.1f} s"
            f"{row.microseconds:10.1f} us a query, recall {row.recall:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
