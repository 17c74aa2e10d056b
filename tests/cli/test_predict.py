import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from actionvote import open_video
from actionvote.cli.drawings import render_paths
from actionvote.recognizer import answers
from tests.footage import save


def test_json_has_the_contracts_keys_and_the_path_as_given(shell, model, clips):
    shutil.copy(clips / "walk" / "walk-0.mp4", "a.mp4")
    save(Path("still.mp4"), np.full((20, 96, 128), 90, np.uint8))
    outcome = shell("predict", model, ".//a.mp4", "still.mp4", "--json", "--boxes")
    assert (outcome.status, outcome.err) == (0, [])
    walk, still = outcome.records
    assert (walk["video"], walk["label"], walk["confidence"]) == (".//a.mp4", "walk", 1)
    assert walk["boxes"][0].keys() == {"frame", "time", "box"}
    assert walk["evidence"][0]["video"].endswith("walk-0.mp4")
    assert (still["label"], still["boxes"]) == (None, [])
    assert still["scores"].keys() == walk["scores"].keys() == {"jump", "walk", "wave"}


def test_bad_inputs_get_a_line_each_and_the_rest_their_results(shell, model, clips):
    Path("empty").mkdir()
    Path("text\n.mp4").write_text("not a video")
    outcome = shell(
        "predict", model, "empty", "gone.mp4", clips / "jump", "text\n.mp4", clips / "wave"
    )
    assert outcome.status == 1
    assert [line.split()[1] for line in outcome.out] == ["jump", "jump", "wave", "wave"]
    assert [line.split(": ")[1] for line in outcome.err] == ["empty", "gone.mp4", r"text\n.mp4"]


@pytest.fixture
def resume(shell, model, clips):
    """Run ``predict --json --resume answers.jsonl >> answers.jsonl``."""

    def call(*options, model=model, videos=clips):
        outcome = shell("predict", model, videos, "--json", "--resume", "answers.jsonl", *options)
        with Path("answers.jsonl").open("a") as file:
            file.writelines(f"{line}\n" for line in outcome.out)
        return outcome

    return call


def test_resuming_prints_only_what_is_missing_and_works_out_nothing_twice(resume, monkeypatch):
    lines = resume("--no-cache", "--boxes").out
    assert len(lines) == 6
    Path("answers.jsonl").write_text("\n".join(lines[:4]))
    monkeypatch.delattr(answers, "_answer")
    assert resume("--no-cache", "--boxes").out == lines[4:]
    assert Path("answers.jsonl").read_text().splitlines() == lines


def test_answers_that_the_journal_lacks_are_resumed_too(shell, resume, model, clips, monkeypatch):
    monkeypatch.setenv("ACTIONVOTE_CACHE", "new cache")
    lines = shell("predict", model, clips, "--json").out
    Path("answers.jsonl").write_text("\n".join(lines[2:]) + "\n")
    assert resume().out == lines[:2]


@pytest.mark.parametrize("change", ["model", "options", "boxes", "video"])
def test_answers_of_another_making_are_refused_before_any_is_added(
    shell, resume, model, clips, change
):
    shutil.copytree(clips, "clips")
    shutil.copy(model, "m")
    last = resume(model="m", videos="clips").out[-1] + "\n"
    Path("answers.jsonl").write_text(last)
    if change == "model":
        shell("remove", "m", "wave-1.mp4")
    if change == "video":
        shutil.copy(clips / "jump" / "jump-0.mp4", json.loads(last)["video"])
    options = {"options": ["--region", "0,0,20,20"], "boxes": ["--boxes"]}.get(change, [])
    outcome = resume(*options, model="m", videos="clips")
    assert (outcome.status, Path("answers.jsonl").read_text()) == (2, last)
    assert "came from another model" in outcome.err[-1]


@pytest.mark.parametrize("cut", [3, 30, -1, "inner brace", "zeros"])
def test_a_torn_last_line_is_answered_again(resume, cut):
    lines = resume().out
    torn = {"inner brace": lines[2][: lines[2].index("}") + 1], "zeros": "\0" * 9}.get(cut)
    Path("answers.jsonl").write_text("\n".join([*lines[:2], torn or lines[2][:cut]]))
    assert resume().status == 0
    assert Path("answers.jsonl").read_text().splitlines() == lines


@pytest.mark.parametrize("text", ["my notes", '{"video": "a", "label": mine}', '{"video": "a\n'])
def test_a_file_that_is_no_output_is_refused_and_left_alone(resume, text):
    Path("answers.jsonl").write_text(text)
    assert resume().err == ["error: answers.jsonl: line 1 is not an answer of predict --json"]
    assert Path("answers.jsonl").read_text() == text


def test_resuming_draws_what_was_answered_but_not_drawn(resume, clips):
    resume("--render", "drawn", videos=clips / "wave")
    Path("drawn/wave-1.mp4").unlink()
    outcome = resume("--render", "drawn", videos=clips / "wave")
    assert (outcome.out, outcome.err) == ([], ["Wrote drawn/wave-1.mp4"])


@pytest.mark.parametrize("content", [None, b"", b"a note", b"PK\x03\x04 and no more"])
def test_a_bad_model_is_one_line(shell, clips, content):
    if content is not None:
        Path("m").write_bytes(content)
    for command in (["predict", "m", clips], ["info", "m"], ["add", "m", clips]):
        outcome = shell(*command)
        assert (outcome.status, outcome.out, len(outcome.err)) == (1, [], 1)
        assert outcome.err[0].startswith("error: m: ")


@pytest.mark.parametrize("drawn", ["drawn.mp4", "drawn.mkv"])
def test_render_replaces_its_own_output_but_no_recording(shell, model, clips, drawn):
    shutil.copy(clips / "walk" / "walk-0.mp4", "a.mp4")
    for _ in range(2):
        outcome = shell("predict", model, "a.mp4", "--render", drawn, "--json")
        assert (outcome.status, outcome.err) == (0, [f"Wrote {drawn}"])
    assert "boxes" not in outcome.records[0]
    assert len(open_video(drawn).times) == 40
    for video in ("a.mp4", drawn):
        assert shell("predict", model, video, "--render", "a.mp4").status == 2
    assert Path("a.mp4").read_bytes() == (clips / "walk" / "walk-0.mp4").read_bytes()


def test_several_videos_are_drawn_under_their_own_names():
    videos = ["x/a.avi", "y/A.mov", "a-2.mp4"]
    inside = ["out/a.mp4", "out/A-2.mp4", "out/a-2-2.mp4"]
    assert render_paths(Path("out"), videos) == list(map(Path, inside))
    assert render_paths(Path("o.webm"), videos[:2]) == [Path("o-a.webm"), Path("o-A-2.webm")]


def test_awkward_files_with_a_model_that_has_not_seen_the_subject(shell, data):
    others = [path for path in data.glob("weizmann/*/*.avi") if path.name[:3] in ("eli", "ira")]
    rows = "".join(f"{path},{path.parent.name}\n" for path in others)
    Path("others.csv").write_text(f"video,label\n{rows}")
    assert shell("train", "others.csv", "-o", "m").status == 0

    def predict(kind):
        videos = sorted(map(str, (data / "awkward" / kind).iterdir()))
        outcome = shell("predict", "m", *videos, "--json")
        named = [video for video in videos for line in outcome.err if f" {video}: " in line]
        return outcome, videos, named

    same, videos, _ = predict("same")
    assert (same.status, same.err) == (0, [])
    assert [record["label"] for record in same.records] == ["walk"] * len(videos)
    for _ in ("extracted", "cached"):
        damaged, videos, warned = predict("damaged")
        assert (damaged.status, warned) == (0, videos)
        assert [record["label"] for record in damaged.records] == ["walk"] * len(videos)
    refused, videos, named = predict("refused")
    assert (refused.status, refused.out, named) == (1, [], videos)
