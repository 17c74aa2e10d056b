"""HLS: FFmpeg follows the playlist, and Requests fetches what it names.

FFmpeg does not pass its root certificates on from a playlist to the segments.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from io import BytesIO
from itertools import chain
from urllib.parse import urljoin

import av
import requests
from av.container import InputContainer

from actionvote.video.certificates import blame_certificate, roots

MAX_PART_BYTES = 256 << 20
"""The most that a playlist or an encrypted segment may hold. Those are read whole."""

_MAGIC = b"#EXTM3U"
_LINK = re.compile(r'^[^#\s][^\r\n]*|(?<=[:,]URI=")[^"]+', re.MULTILINE)


class NoPlaylistError(OSError):
    """The address answers with something else."""


@contextmanager
def open_playlist(
    address: str, options: Mapping[str, str], *, timeout: float
) -> Iterator[InputContainer]:
    """Open an HLS stream. A failure to fetch is an `OSError` whose words hold no address."""
    # FFmpeg can only keep or overlap connections that are its own.
    settings = {**options, "http_persistent": "0", "http_multiple": "0"}
    with requests.Session() as session:
        fetcher = _Fetcher(session, address, timeout)
        try:
            with av.open(
                address, "r", "hls", settings, timeout=timeout, io_open=fetcher.open
            ) as media:
                yield media
        except av.FFmpegError as error:
            raise fetcher.failure or error from None
        if fetcher.failure:
            raise fetcher.failure


class _Part:
    """Chunks of bytes as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._chunk = chunks, BytesIO()

    def read(self, size: int) -> bytes:
        if not (data := self._chunk.read(size)):
            self._chunk = BytesIO(next(self._chunks, b""))
            return self._chunk.read(size)
        return data


class _Fetcher:
    """Opens playlists, keys and segments for FFmpeg."""

    def __init__(self, session: requests.Session, address: str, timeout: float) -> None:
        self._session, self._address, self._timeout = session, address, timeout
        self.failure: OSError | None = None
        """Why the latest part is not whole."""

    def open(self, url: str, flags: int, options: dict[str, str]) -> _Part:
        return _Part(self._try(url, options))

    def _try(self, url: str, options: dict[str, str]) -> Iterator[bytes]:
        """End early instead of raising, so that FFmpeg goes on to the next segment."""
        self.failure = None
        try:
            if url.startswith("crypto+"):
                secret = _whole(self._fetch(url.removeprefix("crypto+"), options))
                yield _decrypt(secret, options["key"], options["iv"])
            else:
                yield from self._fetch(url, options)
        except NoPlaylistError as error:
            self.failure = error
        except (OSError, ValueError, OverflowError, av.FFmpegError) as error:
            self.failure = OSError(None, _explain(error))

    def _fetch(self, url: str, options: dict[str, str]) -> Iterator[bytes]:
        headers = {}
        if "end_offset" in options:
            headers["Range"] = f"bytes={options['offset']}-{int(options['end_offset']) - 1}"
        reply = self._session.get(
            url, headers=headers, stream=True, timeout=self._timeout, verify=roots()
        )
        with closing(reply):
            reply.raise_for_status()
            chunks, head = reply.iter_content(1 << 12), b""
            while len(head) < len(_MAGIC) and (chunk := next(chunks, b"")):
                head += chunk
            if head.startswith(_MAGIC):
                # FFmpeg does not learn where a redirect led, so it is given whole addresses.
                text = _whole(chain([head], chunks)).decode(errors="replace")
                yield _LINK.sub(lambda link: urljoin(reply.url, link[0].strip()), text).encode()
            elif url == self._address:
                raise NoPlaylistError(None, "not a playlist")
            else:
                yield from chain([head], chunks)


def _whole(chunks: Iterator[bytes]) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > MAX_PART_BYTES:
            raise OverflowError
    return bytes(data)


def _decrypt(secret: bytes, key: str, iv: str) -> bytes:
    """Undo AES-128 with FFmpeg's, which spares us a library of ciphers."""
    inline = f"crypto:data:application/octet-stream;base64,{b64encode(secret).decode()}"
    with av.open(inline, "r", "data", {"key": key, "iv": iv}) as plain:
        return b"".join(map(bytes, plain.demux()))


def _explain(error: Exception) -> str:
    """Words for a failure. Those of Requests hold the address, and with it any secret."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"Server returned {error.response.status_code} {error.response.reason}"
    if isinstance(error, OverflowError):
        return f"a part of it is over the limit of {MAX_PART_BYTES >> 20} MiB"
    if isinstance(error, requests.Timeout | requests.ConnectionError):
        return blame_certificate(error) or "the server cannot be reached, or fell silent"
    return f"a part of it cannot be fetched ({type(error).__name__})"
