"""Each page's examples run in order in a scratch folder. `tests.docs.pages` explains the marks."""

import doctest
import importlib
import os
import re
import subprocess
from contextlib import ExitStack, redirect_stdout, suppress
from io import StringIO
from pathlib import Path

import pytest
import typer

from actionvote.cli.app import app, run
from actionvote.video.addresses import is_live
from tests.docs.pages import PAGES, ROOT, Block, blocks

LANGUAGES = {"sh", "python", "text", "csv", "json", "bibtex"}
FILE_TOOLS = {"cat", "cp", "head", "ls", "mkdir", "mv"}
SOURCES = sorted((ROOT / "src").rglob("*.py"))


@pytest.mark.parametrize("page", [p for p in PAGES if any(block.runs for block in blocks(p))])
def test_examples_run(page, request, tmp_path, monkeypatch):
    if page in ("docs/tutorial.md", "docs/scoring.md"):  # They start from nothing.
        monkeypatch.chdir(tmp_path)
    else:
        request.getfixturevalue("stocked")
    follow(blocks(page))


@pytest.mark.parametrize("page", PAGES)
def test_every_block_names_its_language_and_parses(page):
    for block in blocks(page):
        assert block.language in LANGUAGES, f"{block}: mark commands as sh, and output as text"
        if block.language == "python":
            block.compiled()
        elif block.language == "sh":
            for words, _ in block.commands():
                if Path(words[0]).name == "actionvote":
                    parse(words[1:])


@pytest.mark.parametrize(
    "source", [path for path in SOURCES if b">>> " in path.read_bytes()], ids=lambda path: path.stem
)
def test_docstring_examples_pass(source):
    name = ".".join(source.relative_to(ROOT / "src").with_suffix("").parts)
    result = doctest.testmod(importlib.import_module(name), verbose=False)
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("sh", "pip install ."),
        ("sh", "actionvote download kth data"),
        ("sh", "actionvote studio clips"),
        ("sh", "actionvote detect gym.model 0"),
        ("sh", "actionvote predict gym.model clips --scheduler example.com:8786"),
        ("python", "recognizer.watch(0)"),
        ("python", "recognizer.detect('rtsp://example.com/live')"),
    ],
)
def test_what_would_leave_the_scratch_folder_must_be_marked(language, text):
    assert reaches_out(Block("README.md", 1, language, text))


def test_an_option_that_does_not_exist_does_not_parse():
    with pytest.raises(typer.TyperException, match="--colour"):
        parse(["predict", "gym.model", "clip.mp4", "--colour"])


def test_a_failed_command_or_other_output_fails_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match="exit status 1"):
        follow([Block("README.md", 1, "sh", "actionvote info absent.model")])
    prints = Block("README.md", 1, "python", "print('wave  98.5%')")
    follow([prints, Block("README.md", 5, "text", "wave 100.0%", "output")])
    with pytest.raises(AssertionError, match="walk"):
        follow([prints, Block("README.md", 5, "text", "walk 98.5%", "output")])


def follow(page):
    """Do as a reader would."""
    names, printed = {}, ""
    for block in page:
        if block.mark == "file":
            Path(block.argument).write_text(block.text, encoding="utf-8")
        elif block.mark == "output":
            assert gist(printed) == gist(block.text), f"{block}: it prints\n{printed}"
        elif block.runs:
            assert not reaches_out(block), f"{block}: put <!-- not run: REASON --> above it"
            with redirect_stdout(StringIO()) as stdout:
                if block.language == "python":
                    exec(block.compiled(), names)
                else:
                    run_shell(block)
            printed = stdout.getvalue()


def run_shell(block):
    for (program, *arguments), redirection in block.commands():
        with ExitStack() as stack:
            if redirection:
                arrow, name = redirection
                file = stack.enter_context(Path(name).open("a" if arrow == ">>" else "w"))
                stack.enter_context(redirect_stdout(file))
            if program == "actionvote":
                status = run(arguments)
                assert status == 0, f"{block}: exit status {status} from {arguments}"
            elif program == "cd":
                os.chdir(*arguments)
            else:
                print(subprocess.check_output([program, *arguments], text=True), end="")


def reaches_out(block):
    """Tell whether a block names an address, a camera, a server or a program that may use one."""
    if re.search(r"://|\b(download|scheduler|studio)\b|\b(detect|watch)\(\d", block.text):
        return True
    for (program, *arguments), _ in block.commands() if block.language == "sh" else ():
        if program == "actionvote":
            if any(map(is_live, parse(arguments).get("sources", ()))):
                return True
        elif program not in {"cd", *FILE_TOOLS}:
            return True
    return False


def parse(arguments):
    """Read a command line as the program would, without running it, and return its values."""
    name, *rest = arguments
    command = typer.main.get_command(app)
    if not name.startswith("-"):
        command, arguments = command.commands[name], rest
    with suppress(typer.Exit):  # as after --help
        return command.make_context(name, list(arguments)).params
    return {}


def gist(output):
    """Keep the words of each line. The numbers differ a little between processors and encoders."""
    return [re.sub(r"\d[\d,.:]*", "0", line).split() for line in output.strip().splitlines()]
