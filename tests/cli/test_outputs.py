"""What every command does about the file that is in its output's place."""

import errno
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from actionvote.cli.outputs import OutputFile
from actionvote.errors import OutputError, UsageError

COMMANDS = [
    "detect MODEL VIDEO -o found.csv",
    "detect MODEL VIDEO -o found.vtt",
    "detect MODEL VIDEO -o found.json",
    "detect MODEL VIDEO --format csv --summary totals.csv",
    "detect MODEL VIDEO --timeline timeline.svg",
    "detect MODEL VIDEO --render drawn.mp4",
    "predict MODEL VIDEO --render drawn.mp4",
    "extract VIDEO -o points.txt",
    "evaluate CLIPS --preset paper --report report.html",
]


@pytest.fixture
def command(model, clips):
    """Spell out one of `COMMANDS`, and name its output."""
    names = {"MODEL": model, "VIDEO": clips / "wave" / "wave-0.mp4", "CLIPS": clips}
    return lambda line: ([names.get(word, word) for word in line.split()], Path(line.split()[-1]))


def write(path, text, *, then=lambda: None):
    with OutputFile(Path(path), "table", inputs=[]).saving() as scratch:
        scratch.write_text(text)
        then()


@pytest.mark.parametrize("line", COMMANDS)
def test_an_output_is_replaced_until_somebody_edits_it(shell, command, line):
    arguments, file = command(line)
    assert [shell(*arguments).status for _ in range(2)] == [0, 0]
    assert list(Path().glob("[!.]*")) == [file]
    edited, before = file.read_bytes()[:-1] + b"~", file.stat()
    file.write_bytes(edited)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    outcome = shell(*arguments)
    assert (outcome.status, outcome.out, file.read_bytes()) == (2, [], edited)
    assert outcome.err[0].startswith(f"error: {file} has been edited")


@pytest.mark.parametrize("line", [*COMMANDS, "train CLIPS -o notes"])
def test_somebody_elses_file_is_never_replaced(shell, command, line):
    arguments, file = command(line)
    file.write_text("my notes")
    assert (shell(*arguments).status, file.read_text()) == (2, "my notes")


def test_an_edit_during_the_work_loses_neither_side(tmp_path):
    write(tmp_path / "found.csv", "first")
    with pytest.raises(OutputError, match=r"has been edited.*found\.new-1\.csv"):
        write(
            tmp_path / "found.csv", "second", then=lambda: (tmp_path / "found.csv").write_text("!")
        )
    texts = {file.name: file.read_text() for file in tmp_path.glob("found*")}
    assert texts == {"found.csv": "!", "found.new-1.csv": "second"}


def test_an_output_stays_ours_in_a_copied_folder_and_through_a_link(tmp_path):
    write(tmp_path / "old" / "found.csv", "first")
    shutil.copytree(tmp_path / "old", tmp_path / "new", copy_function=shutil.copyfile)
    (tmp_path / "link.csv").symlink_to("new/found.csv")
    write(tmp_path / "link.csv", "second")
    write(tmp_path / "new" / "found.csv", "third")
    assert (tmp_path / "link.csv").read_text() == "third"
    with pytest.raises(UsageError, match="is not a report"):
        OutputFile(tmp_path / "link.csv", "report", inputs=[])


@pytest.mark.parametrize(
    ("locked", "message"), [("found.csv", "is read-only"), ("", "is not a writable folder")]
)
def test_what_is_read_only_is_refused_before_the_work(tmp_path, monkeypatch, locked, message):
    write(tmp_path / "found.csv", "first")
    # Permissions do not bind root.
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path / locked)
    with pytest.raises((OutputError, UsageError), match=message):
        OutputFile(tmp_path / "found.csv", "table", inputs=[])


class Failing(io.TextIOBase):
    def __init__(self, number):
        self.number = number

    def write(self, text):
        raise OSError(self.number, os.strerror(self.number))


@pytest.mark.parametrize("line", [line for line in COMMANDS if not line.startswith("extract")])
@pytest.mark.parametrize(("number", "status"), [(errno.EINVAL, 0), (errno.ENOSPC, 1)])
def test_streams_that_fail_cost_no_file(shell, command, monkeypatch, line, number, status):
    arguments, file = command(line)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Failing(number))
        patch.setattr(sys, "stderr", Failing(number))
        assert shell(*arguments).status == status
    assert file.stat().st_size


def test_a_pipe_that_windows_has_closed_ends_plain_printing_quietly(shell, command, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Failing(errno.EINVAL))
        outcome = shell(*command("predict MODEL VIDEO")[0])
    assert (outcome.status, outcome.err) == (1, [])


def test_a_real_closed_pipe_leaves_the_files_and_a_clean_status(command, tmp_path):
    arguments, file = command("detect MODEL CLIPS --format csv --summary totals.csv")
    reader, writer = os.pipe()
    os.close(reader)
    program = [sys.executable, "-m", "actionvote", *arguments]
    assert subprocess.call(program, stdout=writer, stderr=writer, cwd=tmp_path) == 0
    os.close(writer)
    assert "wave" in (tmp_path / file).read_text()
