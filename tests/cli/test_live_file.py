import errno
import os
from pathlib import Path

import pytest

from actionvote.cli.live_file import LiveFile
from actionvote.cli.outputs import OutputFile
from actionvote.errors import UsageError

NIGHT = Path("night.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def watch(*rows):
    file = LiveFile(OutputFile(NIGHT, "table", inputs=[], live=True), "head ")
    for row in rows:
        file.append(row)
    return file


def texts():
    return {file.name: file.read_text() for file in Path().glob("[!.]*")}


def test_what_was_watched_is_never_replaced():
    watch("1").close()
    watch().close()
    assert texts() == {"night.csv": "head 1"}
    watch("2").close()
    with OutputFile(NIGHT, "table", inputs=[]).saving() as scratch:
        scratch.write_text("a recording")
    earlier = {"night.earlier-1.csv": "head 1", "night.earlier-2.csv": "head 2"}
    assert texts() == {"night.csv": "a recording"} | earlier


@pytest.mark.parametrize(("how", "continued"), [("append", "head 2"), ("rewrite", "2")])
def test_a_file_that_is_edited_meanwhile_is_left_to_its_editor(how, continued):
    file = watch()
    getattr(file, how)("1")
    NIGHT.write_text("corrected")
    getattr(file, how)("2")
    file.close()
    assert texts() == {"night.csv": "corrected", "night.continued-1.csv": continued}
    with pytest.raises(UsageError, match="has been edited"):
        watch()


def test_an_edit_after_the_last_event_is_not_taken_for_ours():
    file = watch("1")
    NIGHT.write_text("corrected")
    file.close()
    with pytest.raises(UsageError, match="has been edited"):
        watch()


def test_a_file_that_is_moved_away_starts_anew():
    file = watch("1")
    NIGHT.rename("monday.csv")
    file.append("2")
    assert texts() == {"monday.csv": "head 1", "night.csv": "head 2"}


def test_rows_wait_while_the_disk_is_full(monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = watch("1")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        file.append("2")
        file.append("3")
    assert (texts(), capsys.readouterr().err.count("No space")) == ({"night.csv": "head 1"}, 1)
    file.append("4")
    assert texts() == {"night.csv": "head 1234"}


def test_rows_that_a_spreadsheet_keeps_out_to_the_end_get_another_file(monkeypatch):
    def held(path, mode="r", *arguments, open=Path.open, **options):
        if path.name == NIGHT.name and "a" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return open(path, mode, *arguments, **options)

    file = watch("1")
    monkeypatch.setattr(Path, "open", held)
    file.append("2")
    file.close()
    assert texts() == {"night.csv": "head 1", "night.continued-1.csv": "head 2"}
