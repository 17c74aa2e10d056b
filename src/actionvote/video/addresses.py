"""The names of live sources: telling them from files, and printing them without their secrets."""

import re
from collections.abc import Sequence
from pathlib import Path

from actionvote.video.names import VIDEO_SUFFIXES

_ADDRESS = re.compile(r"(rtsps?|rtmps?|https?|udp|tcp|srt):/+", re.IGNORECASE)
_ANY_ADDRESS = re.compile(r"([a-z][a-z0-9+]+://|(?:rtsp|rtmp|http)s?:/)(.*)", re.I | re.DOTALL)
_CAMERA = re.compile(r"\d+|/dev/(video\d+|v4l/.+)|video=.+")
_SECRET = re.compile(r"pas|pw|token|key|secret|auth|sig|pin|code|[a-z0-9-]{16}", re.IGNORECASE)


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
    query = False
    for index in range(1, len(parts), 2):
        query = query or parts[index - 1] != "/"
        if not _is_harmless(parts[index], query):
            parts[index] = "***"
    return match[1] + ("***@" if at else "") + host + "".join(parts)


def live_names(sources: Sequence[object]) -> list[str]:
    """Name sources without their secrets. Those that differ only in these are numbered."""
    names = [redact(source) for source in sources]
    return [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def _is_harmless(part: str, query: bool) -> bool:
    if query:
        return bool(re.fullmatch(r"\w+=\d{1,3}", part)) and not _SECRET.search(part)
    if not re.fullmatch(r"[\w.%-]*", part):
        return False
    return Path(part).suffix.lower() in VIDEO_SUFFIXES or not _SECRET.search(part)
