import os

import pytest

from actionvote.errors import OutputError
from actionvote.runtime.files import replacing


def write(path, text, *, then=lambda: None):
    with replacing(path) as scratch:
        scratch.write_text(text)
        then()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(ZeroDivisionError):
        write(tmp_path / "out", "new", then=lambda: 1 / 0)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}


def test_links_and_permissions_survive(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OutputError, match="pipe: cannot be written"):
        write(tmp_path / "pipe", "new")
    assert (tmp_path / "pipe").is_fifo()
