import csv
from datetime import datetime
from pathlib import Path

import pytest

from actionvote import open_video, read_examples
from tests.footage import save
from tests.recordings import duo, new_recognizer, solo
from tests.video.streams import live_ts, serve_http


@pytest.fixture
def detect(shell):
    new_recognizer().save("figures.model")
    save(Path("solo.mp4"), solo())
    return lambda *arguments: shell("detect", "figures.model", *arguments)


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_updates_are_printed_and_only_events_are_saved(detect):
    save(Path("again.mp4"), solo()[:60])
    files = "-o", "events.csv", "--summary", "summary.csv"
    records = detect("solo.mp4", "again.mp4", "--updates", "--json", *files).records
    assert [(r["state"], r["id"]) for r in records] == [
        (state, id) for id in (1, 2, 3) for state in ("start", "end")
    ]
    assert all(r["start"] < r["end"] <= r["at"] for r in records)
    assert [row["label"] for row in rows("events.csv")] == ["jump", "jack", "jump"]
    assert sum(int(row["count"]) for row in rows("summary.csv")) == 3
    assert detect("solo.mp4", "--updates", "--format", "jsonl").records == records[:4]
    assert [line.split()[1] for line in detect("solo.mp4", "--updates").out[2:5:2]] == [
        "started"
    ] * 2


def test_clips_of_a_batch_teach_and_a_second_run_adds_none(detect, shell):
    save(Path("again.mp4"), solo(seed=8))
    for _ in range(2):
        outcome = detect("solo.mp4", "again.mp4", "--clips", "clips", "--margin", "0.2")
        assert (outcome.status, outcome.err[-1]) == (0, "4 clips in clips")
        assert [clip.label for clip in read_examples("clips")] == ["jack"] * 2 + ["jump"] * 2
    assert shell("train", "clips", "-o", "next.model").status == 0
    found = shell("detect", "next.model", "solo.mp4", "--json").records
    assert [record["label"] for record in found] == ["jump", "jack"]


def test_a_zone_s_clip_is_cut_to_it(detect):
    save(Path("duo.mp4"), duo())
    assert detect("duo.mp4", "--zone", "b=128,0,256,96", "--clips", "clips").status == 0
    assert [(c.label, open_video(c.video).width) for c in read_examples("clips")] == [("jack", 128)]


def test_a_stream_gives_dates_and_clips(detect):
    with serve_http(live_ts(solo()), finite=True) as server:
        outcome = detect(server.url, "--json", "--clips", "clips", "-o", "events.csv")
    assert outcome.status == 0
    assert ["state" in record for record in outcome.records] == [False, False]
    dates = [record["started_at"] for record in outcome.records]
    assert [row["started_at"] for row in rows("events.csv")] == dates
    assert datetime.fromisoformat(dates[0]).tzinfo is not None
    assert sorted(path.suffix for path in Path("clips").glob("*/*")) == [".jpg"] * 2 + [".mp4"] * 2

    table = Path("events.csv").read_text().replace(server.url, "solo.mp4")
    Path("labels.csv").write_text(table)
    assert [e.start for e in read_examples("labels.csv")] == [r["start"] for r in outcome.records]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--updates", "--format", "csv"], "cannot both be printed"),
        (["--margin", "2"], "add --clips DIR"),
        (["--clips", "clips", "--margin", "-1"], "margin from 0"),
    ],
)
def test_what_does_not_go_together_is_refused(detect, options, message):
    outcome = detect("solo.mp4", *options)
    assert (outcome.status, outcome.out) == (2, [])
    assert message in outcome.err[0]
