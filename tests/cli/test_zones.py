"""Zones and probabilities, from the command line and the API down to the pictures."""

import csv
from pathlib import Path

import pytest

import actionvote
from tests.footage import save
from tests.recordings import duo, new_recognizer, solo

HALVES = {"west": (0, 0, 128, 96), "east": (128, 0, 256, 96)}
OPTIONS = [f"--zone={name}={','.join(map(str, box))}" for name, box in HALVES.items()]
DONE = {("west", "jump"), ("east", "jack")}


@pytest.fixture
def detect(shell):
    new_recognizer().save("figures.model")
    for name in "ab":
        save(Path(f"{name}.mp4"), duo())
    return lambda *arguments: shell("detect", "figures.model", *arguments)


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_the_table_the_file_and_the_summary_keep_zones_apart(detect):
    outcome = detect("a.mp4", *OPTIONS, "-o", "found.csv", "--summary", "summary.csv")
    assert outcome.out[1].split()[-2:] == ["zone", "action"]
    assert {tuple(line.split()[-2:]) for line in outcome.out[2:4]} == DONE
    assert {tuple(line.split()[:2]) for line in outcome.out[-2:]} == DONE
    assert {(row["zone"], row["label"]) for row in rows("found.csv")} == DONE
    counts = {(row["zone"], row["action"]): row["count"] for row in rows("summary.csv")}
    assert (len(counts), {pair for pair in counts if counts[pair] != "0"}) == (6, DONE)
    taught = actionvote.read_examples("found.csv")
    assert {each.label: each.box[0] >= 128 for each in taught} == {"jump": False, "jack": True}


def test_a_batch_notices_an_edited_table_and_fails_a_video_that_it_lacks(detect):
    def run(box):
        Path("zones.csv").write_text(f"video,zone,x1,y1,x2,y2\na.mp4,cage,{box}\n")
        outcome = detect("a.mp4", "b.mp4", "--zones", "zones.csv", "--json")
        assert (outcome.status, outcome.err[-1]) == (1, "error: b.mp4: has no zones in zones.csv")
        return [(each["zone"], each["label"]) for each in outcome.records], len(outcome.err) > 1

    assert run("0,0,128,96") == ([("cage", "jump")], False)
    assert run("0,0,128,96") == ([("cage", "jump")], True)
    assert run("128,0,256,96") == ([("cage", "jack")], False)


def test_a_resumed_batch_gives_the_same_frames_and_probabilities(detect):
    for folder in ("first", "again"):
        frames = "--format", "frames", "--probabilities", "-o", folder
        assert detect("a.mp4", "b.mp4", *OPTIONS, *frames).status == 0
    table = rows("first/b_labels.csv")
    assert table == rows("again/b_labels.csv")
    middle = {row["zone"]: row for row in table if row["frame"] == "35"}
    for zone, action in DONE:
        assert middle[zone][action] == "1"
        assert float(middle[zone][f"probability_{action}"]) > 0.5


def test_every_way_of_detecting_takes_zones():
    recognizer = new_recognizer()
    monitor = recognizer.monitor(zones=HALVES)
    pushed = [event for picture in duo() for event in monitor.push(picture)] + monitor.flush()
    for events in (
        recognizer.detect(duo(), zones=HALVES),
        recognizer.watch(duo(), zones=HALVES),
        pushed,
    ):
        assert {(event.zone, event.label) for event in events} == DONE
    with pytest.raises(actionvote.UsageError, match="zones take the place of a region"):
        recognizer.detect(duo(), zones=HALVES, region=HALVES["west"])


def test_a_recording_knows_the_actions_that_never_happened():
    (recording,) = new_recognizer().detect_each([solo()])
    counts = {row["action"]: row["count"] for row in actionvote.Summary(recording).rows()}
    assert counts == {"box": 0, "jack": 1, "jump": 1}
