"""The guards, tried on a studio that the tests start on a folder of their own."""

import signal
import socket
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from actionvote.cli.app import run
from actionvote.studio.folder import Folder
from tests.studio.running import Studio


@pytest.fixture(scope="module")
def studio(tmp_path_factory, ten_seconds):
    """Its folder has one video, and links and table rows that lead to others outside."""
    outside, folder = tmp_path_factory.mktemp("outside"), tmp_path_factory.mktemp("inside")
    for path in (outside / "private.mp4", folder / "a.mp4", folder / "swapped.mp4"):
        path.write_bytes(ten_seconds)
    (folder / "link.mp4").symlink_to(outside / "private.mp4")
    (folder / "linked").symlink_to(outside)
    (folder / "same.mp4").symlink_to(folder / "a.mp4")
    (folder / "images").mkdir()
    for number in range(2):
        (folder / "images" / f"{number}.png").symlink_to(outside / "private.mp4")
    rows = outside / "private.mp4", f"../{outside.name}/private.mp4", "link.mp4"
    (folder / "labels.csv").write_text("video,label\n" + "".join(f"{r},hidden\n" for r in rows))
    with Studio(folder) as running:
        running.outside = outside
        yield running


def test_it_listens_on_loopback_alone(studio):
    sockets = psutil.Process(studio.process.pid).net_connections()
    listening = [tuple(one.laddr) for one in sockets if one.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", urlsplit(studio.address).port)]


@pytest.mark.parametrize("path", ["", "main.js", "api/summary"])
def test_every_address_needs_the_token(studio, path):
    origin, token = studio.address.rstrip("/").rsplit("/", 1)
    assert studio.client.get(path).status_code == 200
    for wrong in ("", f"/{token[:-1]}", f"/{token}x", "/é"):
        response = studio.client.get(f"{origin}{wrong}/{path}")
        assert response.status_code == 403
        assert token not in response.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "studio.example"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "https://studio.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused(studio, headers):
    assert studio.client.get("api/summary", headers=headers).status_code == 403
    assert studio.client.post("api/scan", headers=headers).status_code == 403


def test_its_own_origin_is_let_in_under_either_name(studio):
    for name in ("127.0.0.1", "localhost"):
        host = f"{name}:{urlsplit(studio.address).port}"
        headers = {"Host": host, "Origin": f"http://{host}"}
        assert studio.client.post("api/scan", headers=headers).status_code == 200


@pytest.mark.parametrize("path", ["", "api/summary", "api/nothing", "../wrong"])
def test_every_answer_forbids_foreign_and_inline_content(studio, path):
    headers = studio.client.get(path).headers
    policy = dict(rule.split(" ", 1) for rule in headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    assert headers["x-content-type-options"] == "nosniff"


def test_links_and_rows_that_lead_outside_are_not_followed(studio):
    summary = studio.get("summary")
    assert {video["name"] for video in summary["videos"]} <= {"a.mp4", "images", "swapped.mp4"}
    assert (summary["table"]["absent"], summary["actions"]) == (3, [])
    refusal = studio.client.get(f"api/videos/{studio.key('images')}").json()["error"]
    assert "leads out of the studio's folder" in refusal
    studio.post("teach")
    assert "nothing to teach" in studio.finished_job()["notes"][0]


def test_a_video_that_becomes_a_link_is_no_longer_served(studio):
    frames = f"api/videos/{studio.key('swapped.mp4')}/frames?first=0&count=1&side=64"
    assert studio.client.get(frames).content[4:6] == b"\xff\xd8"
    (studio.folder / "swapped.mp4").unlink()
    (studio.folder / "swapped.mp4").symlink_to(studio.outside / "private.mp4")
    assert "leads out" in studio.client.get(frames).json()["error"]


def test_paths_are_never_taken_from_the_browser(studio):
    key = Folder(studio.outside).key(studio.outside / "private.mp4")
    for path in ("%2e%2e/guard.py", "..%2fguard.py", "api/videos/a.mp4", f"api/videos/{key}"):
        assert studio.client.get(path).status_code in (404, 409)


def test_bad_requests_get_a_reason(studio):
    key = studio.key("a.mp4")
    mark = {"video": key, "label": "wave", "start": 1, "end": 2}
    for response, reason in (
        (studio.client.get(f"api/videos/{key}/frames?first=-1&count=1&side=64"), "first"),
        (studio.client.get("api/export/events?format=doc"), "must be one of"),
        (studio.client.get("api/export/model"), "Teach a model first"),
        (studio.post("marks", after=mark | {"start": "soon"}), "start"),
        (studio.post("marks", before=mark), "no longer in the table"),
        (studio.post("marks"), "Give the mark"),
    ):
        assert response.is_client_error
        assert reason in response.json()["error"]


def refusal(capsys, *arguments):
    status = run(["studio", *map(str, arguments), "--no-browser"])
    (line,) = capsys.readouterr().err.splitlines()
    return status, line


def test_a_taken_port_or_folder_is_explained(studio, folder, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, line = refusal(capsys, folder, "--port", taken.getsockname()[1])
    assert status == 1
    assert "already in use); give another --port" in line
    assert "already open in another studio" in refusal(capsys, studio.folder)[1]


def test_a_missing_extra_is_explained(folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "pip install 'actionvote[studio]'" in refusal(capsys, folder)[1]


@pytest.mark.parametrize("name", ["labels.csv", ".actionvote"])
def test_it_does_not_save_through_a_link_to_outside(folder, capsys, name):
    (folder / name).symlink_to(folder.parent / "elsewhere")
    assert "leads out of the studio's folder" in refusal(capsys, folder)[1]
    assert not (folder.parent / "elsewhere").exists()


def test_it_opens_the_browser_and_ends_quietly(folder, capsys, monkeypatch):
    opened = []

    def look_and_interrupt(address):
        opened.append(address)
        with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as connection:
            connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
            connection.recv(1)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("webbrowser.open", look_and_interrupt)
    assert run(["studio", str(folder)]) == 0
    assert capsys.readouterr().out.splitlines() == opened
