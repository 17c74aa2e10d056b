import json
import shutil

import pytest

from actionvote.cli.app import run
from actionvote.cli.evaluate import say_figures
from actionvote.demo.figures import draw_clip
from actionvote.evaluate.tables import confusion_table
from actionvote.evaluate.tally import Tally
from actionvote.video.writer import write_video


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for action in "jack", "walk":
        for seed in range(3):
            frames = draw_clip(action, seed=seed, seconds=1.2, size=(96, 72), color=True)
            write_video(
                folder / action / f"{seed}.mp4", [(n / 25, f) for n, f in enumerate(frames)]
            )
    return folder


def test_json_is_one_object_and_the_report_is_written(clips, tmp_path, capsys):
    report = tmp_path / "report.html"
    assert run(["evaluate", str(clips), "--folds", "3", "--json", "--report", str(report)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["mean_class_accuracy"], found["labels"]) == (1, ["jack", "walk"])
    assert found["confusion"] == [[3, 0], [0, 3]]
    assert "Should I label more?" in report.read_text()


def test_a_bad_video_is_named_and_the_others_are_evaluated(clips, tmp_path, capsys):
    shutil.copytree(clips, tmp_path, dirs_exist_ok=True)
    (tmp_path / "walk" / "bad.mp4").write_text("no video")
    assert run(["evaluate", str(tmp_path), "--report", str(tmp_path / "report.html")]) == 1
    out, err = capsys.readouterr()
    assert "of 6\n" in out
    assert err.count("bad.mp4") == 1
    assert "bad.mp4" in (tmp_path / "report.html").read_text()


def test_several_data_are_one_set_in_which_copies_share_a_fold(clips, tmp_path, shell):
    shutil.copytree(clips, tmp_path / "more")
    (found,) = shell("evaluate", clips, "more", "--json").records
    folds = [clip["fold"] for clip in found["clips"]]
    assert len(folds) == 12
    assert folds[:6] == folds[6:]
    assert found["accuracy"] == sum(c["label"] == c["truth"] for c in found["clips"]) / 12


def test_the_report_cannot_replace_the_labels(clips, tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text("video,label\n")
    assert run(["evaluate", str(table), "--report", str(table)]) != 0
    assert table.read_text() == "video,label\n"


def test_a_wide_confusion_matrix_gets_numbered_columns(capsys):
    labels = [f"a long action name {letter}" for letter in "abcdefgh"]
    say_figures(confusion_table(Tally.count(labels, labels), title="Confusion"))
    lines = capsys.readouterr().out.splitlines()
    assert lines[1].split() == list("12345678")
    assert lines[3].startswith(" 2 a long action name b  0  1  0")


def test_reproduce_runs_on_feature_files(data, tmp_path, capsys):
    for subject in "daria", "denis":
        for action in "jack", "walk":
            shutil.copy(data / "weizmann-stip" / action / f"{subject}_{action}.txt", tmp_path)
    report = tmp_path / "report.html"
    assert run(["reproduce", "weizmann", str(tmp_path), "--report", str(report)]) == 0
    out = capsys.readouterr().out
    for part in "lacks 89 of its 93", "Table 4", "Table 5", "91.11%", "(4/4)", "SVM + PMK":
        assert part in out
    assert "Feature files have no pictures" in report.read_text()
