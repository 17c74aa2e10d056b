"""Downloads from a server on loopback. The authors' sites are never contacted."""

import io
import socket
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from actionvote.cli.app import run
from actionvote.datasets import download as module
from actionvote.datasets import kth, weizmann
from actionvote.datasets.download import download
from actionvote.datasets.names import KTH_ACTIONS, WEIZMANN_ACTIONS
from actionvote.datasets.read import read_examples
from actionvote.errors import DataError, InputError, OutputError
from tests.datasets.files import put, video_bytes

VIDEO = video_bytes(5)


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        for name, member in members.items():
            file.writestr(name, member)
    return content.getvalue()


def clips_of(action):
    return {
        f"{name}.avi": VIDEO
        for name in weizmann.CLIPS
        if name.split("_")[1] in (action, f"{action}1", f"{action}2")
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        self.server.asked.append(name)
        if name not in self.server.files:
            return self.send_error(404)
        content = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return self.wfile.write(content[:100] if name == self.server.cut_short else content)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def site(monkeypatch):
    """A server that holds Weizmann's archives, and stands in for both sets' addresses."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {f"{action}.zip": archive(clips_of(action)) for action in WEIZMANN_ACTIONS}
        server.asked, server.cut_short = [], None
        server.address = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, real in module.SITES.items():
            monkeypatch.setitem(module.SITES, name, replace(real, address=server.address))
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_weizmann_arrives_whole_and_only_once(site, tmp_path):
    steps = []
    found = download("weizmann", tmp_path, progress=lambda done, total: steps.append(done / total))
    assert found.complete
    assert read_examples(tmp_path) == found.examples
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(WEIZMANN_ACTIONS)
    assert steps == sorted(steps)
    assert (steps[0] <= 0.1, steps[-1]) == (True, 1)
    (tmp_path / "run" / "lena_run2.avi").unlink()
    trimmed = tmp_path / "run" / "lena_run1.avi"
    trimmed.write_bytes(video_bytes(3))
    site.asked.clear()
    assert download("weizmann", tmp_path).complete
    assert trimmed.read_bytes() == video_bytes(3)
    assert site.asked == ["run.zip"]


def test_the_command_says_what_the_archives_lacked(site, tmp_path, capsys):
    names = [f"person01_{action}_d1" for action in KTH_ACTIONS]
    site.files = {f"{n.split('_')[1]}.zip": archive({f"{n}_uncomp.avi": VIDEO}) for n in names}
    site.files[kth.SEQUENCES] = "\n".join(f"{name} frames 1-2, 3-5" for name in names).encode()
    assert run(["download", "kth", str(tmp_path), "--mirror", site.address]) == 1
    out, err = capsys.readouterr()
    assert "6 videos of KTH" in out
    assert "KTH lacks 593 of its 599 videos" in err
    assert len(read_examples(tmp_path)) == 12


def test_only_the_sets_own_videos_are_unpacked_and_only_in_their_folder(site, tmp_path):
    members = {f"../../{name}": video for name, video in clips_of("bend").items()}
    site.files["bend.zip"] = archive({**members, "../x.sh": "", "__MACOSX/._ido_bend.avi": ""})
    download("weizmann", tmp_path / "a" / "b")
    files = [path.relative_to(tmp_path / "a" / "b") for path in tmp_path.rglob("*.*")]
    assert len(files) == 93
    assert {file.parent.name for file in files} == set(WEIZMANN_ACTIONS)


def test_bad_archives_are_named_and_good_ones_kept(site, tmp_path):
    del site.files["bend.zip"]
    site.files["jack.zip"] = b"<html>This page has moved</html>"
    site.files["jump.zip"] = site.files["jump.zip"].replace(b"LIST", b"LOST", 1)
    site.cut_short = "pjump.zip"
    site.files["run.zip"] = archive({"read me.txt": ""})
    site.files["side.zip"] = archive({**clips_of("side"), "ido_side.avi": b"no video"})
    with pytest.raises(DataError) as raised:
        download("weizmann", tmp_path)
    causes = ["404", "not a sound zip", "CRC", "did not arrive whole", "holds none", "ido_side.avi"]
    for problem, action, cause in zip(
        raised.value.problems, WEIZMANN_ACTIONS[:6], causes, strict=True
    ):
        assert problem.startswith(f"{site.address}{action}.zip: ")
        assert cause in problem
    assert sorted(path.name for path in tmp_path.iterdir()) == list(WEIZMANN_ACTIONS[5:])
    assert not (tmp_path / "side" / "ido_side.avi").exists()


def test_a_wrong_listing_is_not_kept(site, tmp_path):
    site.files[kth.SEQUENCES] = b"<html>Sign in</html>"
    with pytest.raises(InputError, match="is not KTH's list of sequences"):
        download("kth", tmp_path)
    assert not list(tmp_path.iterdir())


def test_too_large_an_archive_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAX_ARCHIVE_BYTES", 1000)
    with pytest.raises(DataError, match="larger than the limit"):
        download("weizmann", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_site_that_is_down_is_tried_once(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(DataError, match="cannot be reached") as raised:
            download("weizmann", tmp_path, address=f"http://127.0.0.1:{silent.getsockname()[1]}")
    assert len(raised.value.problems) == 1


def test_a_folder_that_cannot_be_made(tmp_path):
    with pytest.raises(OutputError, match="cannot be written"):
        download("weizmann", put(tmp_path / "file", "") / "weizmann")
