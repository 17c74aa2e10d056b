"""The names of live sources: telling them from files, and printing them without their secrets."""

import re
from collections.abc import Sequence
from pathlib import Path

from actionvote.video.names import VIDEO_SUFFIXES

_ADDRESS = re.compile(r"(rtsps?|rtmps?|https?|udp|tcp|srt):/+", re.IGNORECASE)
_ANY_ADDRESS = re.compile(r"([a-z][a-z0-9+]+://|(?:rtsp|rtmp|http)s?:/)(.*)", re.I | re.DOTALL)
_CAMERA = re.compile(r"\d+|/dev/(video\d+|v4l/.+)|video=.+")
_SECRET = re.compile(r"pas|pw|token|key|secret|auth|sig|pin|code|[a-z0-9-]{16}", re.IGNORECASE)
# Like "videoMain" or "h264Preview". A random key soon mixes cases and digits in other ways.
_WORD = re.compile(r"([A-Za-z][a-z]*|[A-Z]+)?\d{0,4}([A-Z][a-z]{2,})*\d{0,3}")
# Streaming servers put a stream's key, or a name and a password, below these folders.
_APPLICATIONS = {"live", "hls"}
_CHANNEL = re.compile(r"(ch|channel|cam|camera|stream|main|sub|index|playlist)?_?\d{0,3}", re.I)
_STREAM_SUFFIXES = {".flv", ".m3u8", ".sdp", ".ts"}


def is_live(source: object) -> bool:
    """Whether `source` is a camera, a network address, ``-`` for standard input, or a FIFO."""
    if not isinstance(source, str | int | Path):
        return False
    return bool(scheme(str(source))) or is_camera(str(source)) or is_pipe(str(source))


def scheme(address: str) -> str | None:
    """The protocol of a network address, in lower case."""
    match = _ADDRESS.match(address)
    return match[1].lower() if match else None


def is_camera(address: str) -> bool:
    """A number, a Linux device or ``video=NAME``, unless a file or folder has that name."""
    path = Path(address)
    return bool(_CAMERA.fullmatch(address)) and not (path.is_file() or path.is_dir())


def is_pipe(address: str) -> bool:
    """``-``, or a named pipe."""
    try:
        return address == "-" or Path(address).is_fifo()
    except OSError:  # too long a name, say: left for the reader of files to explain
        return False


def redact(address: object) -> str:
    """Return an address with ``***`` for all that may be secret. Other names are unchanged.

    What tells cameras apart stays: the host, plain words of the path, and small numbers.

    >>> redact("rtsp://admin:hunter2@camera.example/live?channel=2&token=abc")
    'rtsp://***@camera.example/live?channel=2&***'
    """
    match = _ANY_ADDRESS.fullmatch(str(address))
    if not match:
        return str(address)
    # People type passwords unescaped, so these may hold any character up to the last "@".
    login, at, rest = match[2].rpartition("@")
    if re.search(r"[/?].*=", login, re.DOTALL):  # Or is that "@" inside a token?
        return match[1] + "***"
    host, *parts = re.split(r"([/?&;#])", rest)
    rtmp = match[1].lower().startswith("rtmp")
    query = keyed = False
    for index in range(1, len(parts), 2):
        part, query = parts[index], query or parts[index - 1] != "/"
        if query:
            harmless = bool(re.fullmatch(r"\w+=\d{1,3}", part)) and not _SECRET.search(part)
        elif rtmp:  # All that follows the application's name is the key, whatever it looks like.
            harmless = index == 1 and parts[2:3] == ["/"] and _is_plain(part, keyed=False)
        else:
            harmless = _is_plain(part, keyed=keyed)
        keyed = keyed or part.lower() in _APPLICATIONS or bool(_SECRET.search(part))
        if not harmless:
            parts[index] = "***"
    return match[1] + ("***@" if at else "") + host + "".join(parts)


def live_names(sources: Sequence[object]) -> list[str]:
    """Name sources without their secrets. Those that differ only in these are numbered."""
    names = [redact(source) for source in sources]
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def _is_plain(part: str, *, keyed: bool) -> bool:
    """Whether a part of a path may be shown. A `keyed` one stands where keys are kept."""
    if not re.fullmatch(r"[\w.%-]*", part):
        return False
    suffix = Path(part).suffix.lower()
    stem = Path(part).stem if suffix in _STREAM_SUFFIXES | VIDEO_SUFFIXES else part
    if keyed:
        return bool(_CHANNEL.fullmatch(stem))
    if suffix in VIDEO_SUFFIXES - _STREAM_SUFFIXES:  # A recording's name is the user's own.
        return True
    return not _SECRET.search(stem) and all(map(_WORD.fullmatch, re.split(r"[._-]|%20", stem)))
