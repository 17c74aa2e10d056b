from itertools import accumulate

import pytest
from cryptography.hazmat.primitives import ciphers, padding

from actionvote.errors import InputError
from actionvote.video.live import read_live
from tests.video.clips import gather, scene, which
from tests.video.streams import live_ts, serve_site

SCENE = scene(36)
# Each begins with the stream's tables and a keyframe.
SEGMENTS = [b"".join(live_ts(SCENE)[start : start + 12]) for start in (0, 12, 24)]
FILES = {f"/show/{number}.ts": segment for number, segment in enumerate(SEGMENTS)}
NAMES = ["0.ts", "1.ts", "2.ts"]


def playlist(entries, *, head="", ended=True):
    body = "".join(f"#EXTINF:0.48,\r\n{entry}\r\n" for entry in entries)
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{head}{body}{'#EXT-X-ENDLIST' * ended}\n".encode()


def watch(pages, path="/show/a.m3u8"):
    """Which pictures come from a site."""
    with serve_site(pages) as site:
        got = gather(read_live(site.root + path, size=48, drop=False))
    return sorted(set(which(got.pixels, SCENE))), got


@pytest.mark.parametrize("path", ["/show/a.m3u8", "/moved", "/moved.m3u8", "/variants"])
def test_a_playlist_is_followed_wherever_it_is(path):
    pages = FILES | {
        "/show/a.m3u8": playlist(NAMES),
        "/moved": "/show/a.m3u8",
        "/moved.m3u8": "/show/a.m3u8",
        "/variants": b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nmoved\n",
    }
    seen, got = watch(pages, path)
    assert (seen, got.losses) == (list(range(36)), [])


def test_segments_may_be_ranges_of_one_file():
    ends = list(accumulate(map(len, SEGMENTS), initial=0))
    entries = [f"#EXT-X-BYTERANGE:{len(SEGMENTS[n])}@{ends[n]}\nall.ts" for n in (1, 2)]
    pages = {"/show/a.m3u8": playlist(entries), "/show/all.ts": b"".join(SEGMENTS)}
    assert watch(pages)[0] == list(range(12, 36))


def test_segments_may_be_encrypted():
    key, iv = bytes(range(16)), bytes(range(16, 32))

    def encrypt(data):
        padder = padding.PKCS7(128).padder()
        cipher = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(iv)).encryptor()
        return cipher.update(padder.update(data) + padder.finalize()) + cipher.finalize()

    head = f'#EXT-X-KEY:METHOD=AES-128,URI="key",IV=0x{iv.hex()}\n'
    pages = {path: encrypt(segment) for path, segment in FILES.items()}
    pages |= {"/show/a.m3u8": playlist(NAMES, head=head), "/show/key": key, "/a": "/show/a.m3u8"}
    assert watch(pages, "/a")[0] == list(range(36))


def test_a_missing_segment_costs_only_its_own_frames():
    seen, got = watch(FILES | {"/show/a.m3u8": playlist(["0.ts", "absent.ts", "2.ts"])})
    assert seen == [*range(12), *range(24, 36)]
    assert len(got.pixels) == 36


def test_a_broadcast_is_followed_until_it_ends_and_is_not_played_again():
    states = iter([playlist(NAMES[:2], ended=False)] * 2)
    seen, got = watch(FILES | {"/show/a.m3u8": lambda: next(states, playlist(NAMES))})
    assert (seen, len(got.shown)) == (list(range(36)), 36)


def test_a_playlist_cannot_lead_to_a_local_file(tmp_path):
    (tmp_path / "own.ts").write_bytes(SEGMENTS[0])
    with pytest.raises(InputError, match="cannot be"):
        watch({"/show/a.m3u8": playlist([(tmp_path / "own.ts").as_uri()])})


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (b"<html>Log in</html>", "Invalid data"),
        (playlist(["absent.ts?token=hunter2"]), "404 Not Found$"),
        (playlist(NAMES * 20), "over the limit"),
    ],
)
def test_refusals_name_the_cause(page, cause, monkeypatch):
    monkeypatch.setattr("actionvote.video.playlist.MAX_PART_BYTES", 1000)
    with pytest.raises(InputError, match=cause):
        watch({"/show/a.m3u8": page})
