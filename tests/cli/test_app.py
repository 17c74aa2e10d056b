import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Annotated

import pytest
import typer
from typer.core import TyperOption

from actionvote.cli.app import COMMANDS, _Command, app
from actionvote.cli.console import printable

PROGRAM = [sys.executable, "-m", "actionvote"]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_help_imports_nothing_heavy():
    modules = imported_by("--help")
    assert "typer" in modules
    assert not modules & {"numpy", "numba", "cv2", "av", "sklearn", "pandas"}


def test_predicting_imports_only_what_it_needs(model, clips):
    modules = imported_by("predict", model, clips / "wave" / "wave-0.mp4")
    assert "numba" in modules
    assert not modules & {"sklearn", "pandas"}
    assert not modules & {"matplotlib", "distributed", "jinja2", "requests", "filelock"}


@pytest.mark.parametrize("command", [command.__name__ for command in COMMANDS])
def test_each_command_has_help(shell, command):
    outcome = shell(command, "--help")
    assert outcome.status == 0
    assert outcome.out[0].startswith(f"Usage: actionvote {command}")
    assert not [line for line in outcome.out if "<path>" in line or "<list" in line]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian", "No such command 'trian'"),
        ("train data", "Missing option '--output'"),
        ("train data -o m --features sift", "sift"),
        ("train data -o m --neighbors 0", "neighbors from 1"),
        ("train data -o m --jobs 0", "--jobs"),
        ("train data -o a --output=b", "--output / -o is given 2 times"),
        ("train data -o m --mirror --no-mirror", "--mirror / --no-mirror is given 2 times"),
        ("predict m v --region 1,2,3", "X1,Y1,X2,Y2"),
        ("predict m v --region 9,0,3,nan", "X1 < X2"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(shell, arguments, message):
    outcome = shell(*arguments.split())
    assert (outcome.status, outcome.out, len(outcome.err)) == (2, [], 1)
    assert message in outcome.err[0]


@pytest.mark.parametrize("command", [command.__name__ for command in COMMANDS])
def test_no_option_drops_a_value(shell, command):
    for option in typer.main.get_command(app).commands[command].params:
        if isinstance(option, TyperOption) and not (option.is_flag or option.multiple):
            outcome = shell(command, option.opts[0], "2", option.opts[-1], "3")
            assert outcome.status == 2
            assert outcome.err == [
                f"error: {' / '.join(option.opts)} is given 2 times, but takes one value; keep one"
            ]


def test_lists_and_plain_flags_may_be_repeated():
    program = typer.Typer()

    @program.command(cls=_Command)
    def echo(
        zone: Annotated[list[str], typer.Option()],
        json: Annotated[bool, typer.Option("--json")] = False,
    ):
        return zone, json

    arguments = ["--zone", "--zone", "--json", "--zone", "b", "--json"]
    assert program(arguments, standalone_mode=False) == (["--zone", "b"], True)


def test_a_fault_of_ours_is_one_line_unless_debugging(shell, monkeypatch):
    monkeypatch.setattr("actionvote.recognizer.recognizer.read_model", lambda path: 1 / 0)
    outcome = shell("info", "model")
    assert (outcome.status, len(outcome.err)) == (1, 1)
    assert "ACTIONVOTE_DEBUG=1" in outcome.err[0]
    monkeypatch.setenv("ACTIONVOTE_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        shell("info", "model")


def test_users_text_stays_text():
    assert printable("[red]走る[/] :smile: 100%") == "[red]走る[/] :smile: 100%"
    assert printable("a\nb\x1b[2J\u202e\udcff") == r"a\nb\x1b[2J\u202e\udcff"


@pytest.mark.parametrize("ending", ["closed pipe", "interrupt"])
def test_a_batch_ends_quietly(model, clips, ending):
    command = [*PROGRAM, "predict", model, *[clips] * 500]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as batch:
        batch.stdout.readline()
        if ending == "interrupt":
            batch.send_signal(signal.SIGINT)
        else:
            batch.stdout.close()
        errors = [line for line in batch.stderr if not line.startswith(b"compiling")]
    assert (batch.returncode, errors) == (130 if ending == "interrupt" else 1, [])


def test_a_terminal_gets_the_bar_and_a_pipe_the_results(model, clips):
    screen, terminal = pty.openpty()
    command = [*PROGRAM, "predict", model, clips, "[bold]gone.mp4"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as run:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
            while chunk := reader.read(4096):
                shown += chunk
        assert len(run.stdout.readlines()) == 6
    assert b"Recognising" in shown
    assert b"left" in shown
    assert b"error: [bold]gone.mp4: " in shown
