import ssl
from contextlib import closing
from pathlib import Path

import certifi
import pytest
import trustme

from actionvote.errors import InputError
from actionvote.video.certificates import roots
from actionvote.video.live import read_live
from tests.video.clips import gather, scene
from tests.video.streams import live_ts, serve, serve_rtsp, serve_site

SCENE = scene(24)
PAGES = {
    "/stream": b"".join(live_ts(SCENE)),
    "/0.ts": b"".join(live_ts(SCENE)),
    "/a.m3u8": b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n0.ts\n#EXT-X-ENDLIST\n",
}


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    """An authority that is among the roots."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "roots.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots.pem"))
    return authority


def certified(authority, name="127.0.0.1"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    return context


def refusal(url):
    with pytest.raises(InputError) as caught:
        next(read_live(url.replace("//", "//me:hunter2@"), size=48))
    assert "hunter2" not in str(caught.value)
    assert caught.value.__context__ is None
    return caught.value.cause


def test_without_a_file_on_the_system_the_roots_are_mozillas(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    assert Path(roots()).samefile(certifi.where())


@pytest.mark.parametrize("path", ["/stream", "/a.m3u8"])
def test_https_is_read_directly_and_after_a_redirect(trusted, path):
    with (
        serve_site(PAGES, tls=certified(trusted)) as site,
        serve_site({"/stream": site.root + path}) as plain,
    ):
        for url in (site.root + path, plain.url):
            assert len(gather(read_live(url, size=48)).shown) == len(SCENE)


def test_rtsps_is_read(trusted):
    with (
        serve_rtsp(SCENE, tls=certified(trusted)) as server,
        closing(read_live(server.url, size=48, drop=False)) as chunks,
    ):
        assert next(chunks).start == 0


def test_rtmps_speaks_only_to_a_trusted_server(trusted):
    heard = []
    with serve("rtmp", lambda peer: heard.append(peer.rfile.read(1)), certified(trusted)) as server:
        assert "certificate" not in refusal(server.url)
    assert b"\3" in heard  # RTMP's version, with which a client begins
    with serve("rtmp", lambda peer: None, certified(trustme.CA())) as server:
        assert "its certificate is refused" in refusal(server.url)


@pytest.mark.parametrize("reason", ["unable to get local issuer", "mismatch"])
def test_a_refused_certificate_is_named_as_the_cause(trusted, reason):
    tls = certified(trusted, "other.test") if reason == "mismatch" else certified(trustme.CA())
    with serve_site(PAGES, tls=tls) as site, serve_rtsp(SCENE, tls=tls) as camera:
        leads = {
            "/stream": site.url,
            "/a.m3u8": PAGES["/a.m3u8"].replace(b"0.ts", f"{site.root}/0.ts".encode()),
        }
        with serve_site(leads) as plain:
            for url in (site.url, camera.url, plain.url, f"{plain.root}/a.m3u8"):
                cause = refusal(url)
                assert "its certificate is refused" in cause
                assert reason in cause
    assert not any(site.requests + camera.requests)
