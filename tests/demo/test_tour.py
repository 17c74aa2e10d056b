from pathlib import Path

import pytest

from actionvote.cli.app import run
from actionvote.demo.tour import claim_folder
from actionvote.errors import OutputError
from actionvote.video.source import open_video


def test_the_demo_recognises_unseen_figures_and_leaves_a_video(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run(["demo"]) == 0
    out = capsys.readouterr().out
    assert "7 of 7 right. The clips are synthetic" in out
    assert "actionvote train" in out
    assert open_video(tmp_path / "actionvote-demo" / "recognised.mp4").duration >= 14
    table = out[out.index("Action  Actor") :].split("\n\n")[0].splitlines()[1:]
    assert [row.split()[0] for row in table] == ["wave", "jack", "walk", "box", "bend"]
    assert open_video(tmp_path / "actionvote-demo" / "detected.mp4").duration == 7


def test_a_folder_that_holds_anything_is_never_written_into(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [claim_folder(), claim_folder()] == [Path("actionvote-demo"), Path("actionvote-demo-2")]
    assert claim_folder(Path("new/place")) == Path("new/place")
    assert claim_folder(Path("new")) == Path("new/actionvote-demo")


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "mine").write_text("kept")
    with pytest.raises(OutputError, match="mine: cannot hold the demo"):
        claim_folder(tmp_path / "mine")
