"""The speed benchmark on tiny synthetic inputs, so that it cannot rot. No time is asserted."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from actionvote import Example
from benchmarks.search import Row
from benchmarks.speed.__main__ import SECTIONS
from benchmarks.speed.figures import Figure
from benchmarks.speed.neighbors import judge
from benchmarks.tables import write_table
from tests.footage import frames_of, save

ACTIONS = "jack", "jump"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Drawn figures under the names of the three data sets."""
    root = tmp_path_factory.mktemp("tiny")
    films = []
    for action in ACTIONS:
        for seed, (name, number) in enumerate([("daria", "01"), ("eli", "15")]):
            save(root / "weizmann" / action / f"{name}_{action}.mp4", frames_of(action, seed))
            video = root / "kth" / action / f"person{number}_{action}_d1.mp4"
            save(video, frames_of(action, seed + 2))
            video = save(root / "jhmdb" / action / f"{seed}.mp4", frames_of(action, seed + 4))
            films.append(Example(video, action))
    write_table(root / "jhmdb.csv", films)
    return root


def benchmark(*arguments):
    command = [sys.executable, "-m", "benchmarks.speed", "--quick", *arguments]
    return subprocess.check_output(command, cwd=Path(__file__).parents[2], encoding="utf-8")


def test_every_section_gives_figures(tiny):
    machine, *figures = map(json.loads, benchmark(tiny, "--json").splitlines())
    assert "numba" in machine["machine"]
    assert list(dict.fromkeys(figure["section"] for figure in figures)) == list(SECTIONS)
    assert len({figure["work"] for figure in figures}) == len(figures)
    counts = [f["met"] for f in figures if f["section"] == "compilation" and not f["unit"]]
    assert counts == [True, True], "compiling is announced, and happens once"


def test_a_row_shows_its_target_and_a_miss():
    assert (
        Figure("a", 0.2512, "F", "b", most=0.25).row() == "| a | 0.251 F | ≤ 0.25 F | **no** | b |"
    )
    assert Figure("a", 1.8, "x", least=1.8).row() == "| a | 1.8x | ≥ 1.8x | yes |  |"
    assert Figure("a", 1234, "MB").row() == "| a | 1230 MB |  |  |  |"


def test_the_search_is_held_against_the_best_peer_that_reached_the_recall():
    rows = [
        Row("actionvote exact", "", 0, 100, 1),
        Row("actionvote auto", "", 2, 10, 0.94),
        Row("faiss exact", "", 0, 1400, 1),
        Row("faiss IVF", "falls short", 1, 5, 0.9),
        Row("faiss IVF", "", 1, 30, 0.95),
        Row("faiss HNSW", "", 20, 50, 0.96),
        Row("hnswlib", "", 8, 40, 0.96),
        Row("FLANN", "", 3, 900, 0.95),
    ]
    found = [(figure.value, figure.met) for figure in judge("", rows, exact_target=True)]
    assert found == [(0.94, False), (3, True), (90, True), (14, False), (4, False)]
