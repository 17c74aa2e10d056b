import json

import pytest

from actionvote.datasets.read import read_examples
from actionvote.errors import ActionVoteError, ActionVoteWarning
from tests.datasets.files import brief, put, put_videos

WAVE = [{"segment": [0.5, 1.5], "label": "wave"}]


@pytest.mark.parametrize(
    "document",
    [
        {"version": "1.3", "taxonomy": [], "database": {"abc": {"annotations": WAVE}, "x": {}}},
        {"v_abc": {"duration_second": 2.0, "annotations": WAVE}},
        {"version": "1.3", "external_data": {}, "results": {"v_abc.avi": WAVE, "x": []}},
    ],
)
@pytest.mark.parametrize("place", ["gt.json", "annotations/gt.json"])
def test_each_layout(tmp_path, document, place):
    put_videos(tmp_path, "videos/v_abc.avi")
    examples = read_examples(put(tmp_path / place, json.dumps(document)))
    assert brief(examples) == [("v_abc.avi", "wave", 0.5, 1.5)]


def test_subsets_for_scoring_are_read_only_by_name(tmp_path):
    put_videos(tmp_path, "training.avi", "validation.avi", "Test.avi")
    database = {n: {"subset": n, "annotations": WAVE} for n in ("training", "validation", "Test")}
    path = put(tmp_path / "gt.json", json.dumps({"database": database}))
    with pytest.warns(ActionVoteWarning, match="left out the subset Test and validation"):
        assert [e.video.stem for e in read_examples(path)] == ["training"]
    assert [e.video.stem for e in read_examples(f"{path}#validation")] == ["validation"]
    assert [e.group for e in read_examples(f"{path}#training,Test")] == ["training", "Test"]
    with pytest.raises(ActionVoteError, match="no subset 'val'; it has 'Test', 'training'"):
        read_examples(f"{path}#val")
    put(path, json.dumps({"database": {"Test": database["Test"]}}))
    with pytest.raises(ActionVoteError, match=r"to read it, give .*gt\.json#Test$"):
        read_examples(path)


def test_subsets_are_groups(tmp_path):
    put_videos(tmp_path, "a.avi", "b.avi")
    database = {name: {"subset": f"set {name}", "annotations": WAVE} for name in "ab"}
    examples = read_examples(put(tmp_path / "gt.json", json.dumps({"database": database})))
    assert [example.group for example in examples] == ["set a", "set b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps({"results": {"b": WAVE}}), "video 'b': no video under"),
        (json.dumps({"results": {"a": WAVE}}), r"video 'a': could be .*a\.avi and .*a\.mp4"),
        (json.dumps({"results": {"a.avi": [*WAVE, {"label": "x"}]}}), "segment 2: expected"),
        ('{"name": "a package"}', "is not ActivityNet JSON"),
        ("[1]", "is not ActivityNet JSON"),
        ("{", "is not valid JSON: .* line 1"),
        ("[" * 5000, "is not valid JSON"),
    ],
    ids=["missing", "two videos", "no segment", "other keys", "a list", "cut short", "deep"],
)
def test_refusals(tmp_path, text, message):
    put_videos(tmp_path, "a.avi", "a.mp4")
    with pytest.raises(ActionVoteError, match=message):
        read_examples(put(tmp_path / "gt.json", text))
