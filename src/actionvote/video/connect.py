"""Opening a camera, a network stream or a pipe, with as little buffering as FFmpeg allows."""

import errno
import os
import select
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from threading import Event

import av
from av.container import InputContainer
from av.device import enumerate_input_devices

from actionvote.video.addresses import is_camera, scheme
from actionvote.video.certificates import check_certificate, roots
from actionvote.video.container import MAX_PIXELS, VIDEO_FORMATS

_NETWORK = "http,httpproxy,https,rtmp,rtmps,rtp,rtsp,srt,tcp,tls,udp"  # never "file"

# By default FFmpeg listens for up to five seconds to guess the frame rate.
_OPTIONS = {"analyzeduration": "100000", "fpsprobesize": "0", "max_pixels": str(MAX_PIXELS)}


@contextmanager
def connect(address: str, *, timeout: float, stopping: Event) -> Iterator[InputContainer]:
    """Open a live source. Errors may hold the address, so only their `strerror` is fit to show."""
    with ExitStack() as stack:
        if protocol := scheme(address):
            url = f"{protocol}://{address.partition(':')[2].lstrip('/')}"
            opened = _open_web if protocol in ("http", "https") else _open_stream
            yield stack.enter_context(opened(url, timeout))
        elif is_camera(address):
            name, device, settings = locate_camera(address, sys.platform)
            yield stack.enter_context(av.open(name, "r", device, _OPTIONS | settings))
        else:
            pipe = stack.enter_context(closing(_Pipe(address, stopping)))
            limits = {"format_whitelist": VIDEO_FORMATS, "protocol_whitelist": "none"}
            yield stack.enter_context(av.open(pipe, "r", options=_OPTIONS | limits))


def _open_stream(url: str, timeout: float) -> InputContainer:
    options = _OPTIONS | {
        "format_whitelist": f"{VIDEO_FORMATS},live_flv,rtsp",
        "protocol_whitelist": _NETWORK,
        "rtsp_flags": "prefer_tcp",  # Over UDP, a busy moment here loses packets.
        "tls_verify": "1",
        "ca_file": roots(),
    }
    try:
        return av.open(url, "r", options=options, timeout=timeout)
    except av.ProtocolNotFoundError:
        cause = f"this build of PyAV has no {scheme(url)}://; pipe the stream in from ffmpeg"
        raise OSError(errno.EPROTONOSUPPORT, cause) from None
    except OSError as error:
        if error.errno == errno.EIO and scheme(url) in ("rtsps", "rtmps"):
            check_certificate(url, timeout)
        raise


@contextmanager
def _open_web(url: str, timeout: float) -> Iterator[InputContainer]:
    """Open a stream or a playlist. After a redirect, only the reply can tell which it is."""
    # Imported here since Requests takes a while, and files do not need it.
    from actionvote.video.playlist import NoPlaylistError, open_playlist

    with ExitStack() as stack:
        try:
            media = stack.enter_context(_open_stream(url, timeout))
        except av.FFmpegError as error:
            # What FFmpeg says of a playlist, and of a certificate, which Requests then names.
            if not (isinstance(error, ValueError) or error.errno == errno.EIO):
                raise
            options = _OPTIONS | {"format_whitelist": f"{VIDEO_FORMATS},hls,aac,ac3,eac3,mp3"}
            try:
                media = stack.enter_context(open_playlist(url, options, timeout=timeout))
            except NoPlaylistError:
                raise error from None
        yield media


def locate_camera(address: str, platform: str) -> tuple[str, str, dict[str, str]]:
    """The name, the FFmpeg device and the options that open a camera on `platform`."""
    if platform == "darwin":
        # AVFoundation's default, 29.97, is a rate that few cameras offer.
        return f"{address.removeprefix('video=')}:none", "avfoundation", {"framerate": "30"}
    if platform != "win32":
        return f"/dev/video{address}" if address.isdigit() else address, "v4l2", {}
    if address.isdigit():
        cameras = [one for one in enumerate_input_devices("dshow") if "video" in one.media_types]
        if int(address) >= len(cameras):
            raise OSError(errno.ENODEV, f"there are {len(cameras)} cameras, numbered from 0")
        address = f"video={cameras[int(address)].name}"
    return address, "dshow", {}


class _Pipe:
    """A pipe that ends when `stopping` is set: FFmpeg's own reads cannot be interrupted."""

    def __init__(self, address: str, stopping: Event) -> None:
        self._stopping = stopping
        if address == "-":
            self._descriptor = os.dup(sys.stdin.fileno())
        else:  # Opening would otherwise wait for a writer.
            self._descriptor = os.open(address, os.O_RDONLY | os.O_NONBLOCK)

    def read(self, size: int) -> bytes:
        while not self._stopping.is_set():
            # Windows can only poll sockets.
            if sys.platform == "win32" or select.select([self._descriptor], [], [], 0.05)[0]:
                return os.read(self._descriptor, size)
        return b""

    def close(self) -> None:
        os.close(self._descriptor)
