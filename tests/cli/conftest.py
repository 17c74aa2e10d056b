"""Running commands as a user would, but inside the test's process."""

import json
from dataclasses import dataclass

import pytest

from actionvote.cli.app import run
from tests.footage import save_actions


@dataclass
class Outcome:
    status: int
    out: list[str]
    err: list[str]

    @property
    def records(self):
        return [json.loads(line) for line in self.out]


@pytest.fixture
def shell(capsys, tmp_path, monkeypatch):
    """Run ``actionvote ARGUMENTS`` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        lines = [line for line in err.splitlines() if not line.startswith("compiling")]
        return Outcome(status, out.splitlines(), lines)

    return call


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """A folder of three actions, two synthetic clips each."""
    return save_actions(tmp_path_factory.mktemp("clips"), seeds=range(2))


@pytest.fixture(scope="module")
def model(clips, tmp_path_factory):
    """The paper's method, taught with `clips`."""
    path = tmp_path_factory.mktemp("model") / "actions.model"
    assert run(["train", str(clips), "-o", str(path), "--preset", "paper"]) == 0
    return path
