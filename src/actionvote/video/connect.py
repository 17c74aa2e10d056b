"""Opening a camera, a network stream or a pipe, with as little buffering as FFmpeg allows."""

import errno
import os
import select
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Event
from typing import Any

import av
from av.container import InputContainer
from av.device import enumerate_input_devices

from actionvote.video.addresses import is_camera, scheme
from actionvote.video.container import MAX_PIXELS, VIDEO_FORMATS

_NETWORK = "crypto,http,httpproxy,https,rtmp,rtmps,rtp,rtsp,srt,tcp,tls,udp"  # never "file"


@contextmanager
def connect(address: str, *, timeout: float, stopping: Event) -> Iterator[InputContainer]:
    """Open a live source. Errors may hold the address, so only their `strerror` is fit to show."""
    # By default FFmpeg listens for up to five seconds to guess the frame rate.
    options = {"analyzeduration": "100000", "fpsprobesize": "0", "max_pixels": str(MAX_PIXELS)}
    source: Any = address
    device, timeouts = None, None
    with ExitStack() as stack:
        if protocol := scheme(address):
            source, timeouts = f"{protocol}://{address.partition(':')[2].lstrip('/')}", timeout
            # A playlist is followed only if the user has asked for one.
            playlist = ",hls,aac,mp3" if address.partition("?")[0].lower().endswith(".m3u8") else ""
            options |= {
                "format_whitelist": f"{VIDEO_FORMATS},live_flv,rtsp{playlist}",
                "protocol_whitelist": _NETWORK,
                "rtsp_flags": "prefer_tcp",  # Over UDP, a busy moment here loses packets.
            }
        elif is_camera(address):
            source, device, settings = locate_camera(address, sys.platform)
            options |= settings
        else:
            source = _Pipe(address, stopping)
            stack.callback(source.close)
            options |= {"format_whitelist": VIDEO_FORMATS, "protocol_whitelist": "none"}
        yield stack.enter_context(av.open(source, "r", device, options=options, timeout=timeouts))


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
