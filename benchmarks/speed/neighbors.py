"""The neighbour search against its peers, as `benchmarks.search` measures it."""

from collections.abc import Iterable

from benchmarks.descriptors import METRICS, kept_descriptors
from benchmarks.search import Row, compare
from benchmarks.speed.figures import Figure, Figures
from benchmarks.speed.inputs import Inputs

RECALL = 0.95


def search(inputs: Inputs, times: int = 1) -> Figures:
    """HOGHOF by L1 and projected ``motion`` descriptors by L2, from KTH and J-HMDB."""
    count = times * inputs.sizes.descriptors
    folders = [inputs.data / "kth", inputs.data / "jhmdb"]
    for kind, metric in METRICS.items():
        path = inputs.kept and inputs.kept / f"{kind}-{count}.npz"
        stored, queries = kept_descriptors(
            path, folders, kind, count=count, queries=inputs.sizes.queries
        )
        rows = list(compare(stored, queries, metric, recall=RECALL))
        yield from judge(f"{count:,} {kind}, {metric.upper()}", rows, exact_target=metric == "l1")


def search_ten_times(inputs: Inputs) -> Figures:
    """The same on three million descriptors, which takes the peers an hour or more."""
    return search(inputs, 10)


def judge(name: str, rows: Iterable[Row], *, exact_target: bool) -> Figures:
    """Hold our indexes against the best of the peers that reached the recall."""
    exact, auto, *others = rows
    peers = [row for row in others if row.recall >= RECALL]
    yield Figure(f"{name}: auto's recall@1", auto.recall, "", auto.setting, least=RECALL)
    contests = (
        ("auto against the fastest peer", auto, ("faiss IVF", "faiss HNSW", "hnswlib"), 2),
        ("auto against FLANN's forest", auto, ("FLANN",), 30),
        ("exact against faiss's", exact, ("faiss exact",), 15 if exact_target else None),
    )
    for contest, ours, methods, target in contests:
        # A peer that falls short is still a bound: it would be slower at the recall.
        rivals = [row for row in peers if row.method in methods]
        rivals = rivals or [row for row in others if row.method in methods]
        best = min(rivals, key=lambda row: row.microseconds)
        details = (
            f"{ours.microseconds:,.1f} µs a query against {best.microseconds:,.1f} "
            f"({best.method}: {best.setting}; recall {best.recall:.3f})"
        )
        gain = best.microseconds / ours.microseconds
        yield Figure(f"{name}: {contest}", gain, "x", details, least=target)
    graphs = [row for row in others if "hnsw" in row.method.lower()]
    best = min(graphs, key=lambda row: row.build_seconds)
    details = f"{auto.build_seconds:.1f} s against {best.build_seconds:.1f} ({best.method})"
    gain = best.build_seconds / auto.build_seconds
    yield Figure(f"{name}: building auto against HNSW", gain, "x", details, least=5)
