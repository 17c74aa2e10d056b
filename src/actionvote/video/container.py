"""Opening a media file with FFmpeg, such that the file cannot make it open anything else."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from math import prod
from pathlib import Path

import av
from av.container import Container, InputContainer
from av.format import Flags
from av.stream import Discard, Disposition
from av.video.stream import VideoStream

from actionvote.errors import InputError

MAX_PIXELS = 8192 * 8192
"""The largest picture that is read: twice 8K."""
OVER_LIMIT = f"over the limit of {MAX_PIXELS / 1e6:.0f} million pixels"

# FFmpeg picks a demuxer by content, and some (hls, dash, concat, sdp...) follow the paths and
# addresses that they find in it. These hold their own pictures.
VIDEO_FORMATS = (
    "apng,asf,av1,avi,cine,dhav,dv,flv,gif,h263,h264,hevc,ivf,jpeg_pipe,m4v,matroska,mjpeg,mov,"
    "mpeg,mpegts,mpegvideo,mpjpeg,mxf,nut,obu,ogg,rm,ser,vc1,vvc,wtv,yuv4mpegpipe"
)
IMAGE_FORMATS = "image2,bmp_pipe,jpeg_pipe,pgm_pipe,png_pipe,ppm_pipe,tiff_pipe,webp_pipe"


@contextmanager
def open_file(
    path: Path,
    name: str,
    *,
    formats: str = VIDEO_FORMATS,
    probe: bool = True,
    extra: Mapping[str, str] | None = None,
) -> Iterator[InputContainer]:
    """Open `path` if it is in one of `formats`. Errors in the block become `InputError`.

    FFmpeg first decodes a few frames to learn about the streams, unless told not to `probe`.
    `extra` holds more of its options.
    """
    options = {
        "format_whitelist": formats,
        "protocol_whitelist": "file",
        "pattern_type": "none",  # "%d" in a name is no wildcard
        "max_pixels": str(MAX_PIXELS),
        **(extra or {}),
    }
    if not probe:
        options |= {"skip_frame": "all", "probesize": "32"}
    try:
        # Without the prefix, whatever stands before a colon would be taken for a protocol.
        with av.open(f"file:{path}", options=options) as container:
            yield container
    except OSError as error:
        raise InputError(name, f"cannot be read: {error.strerror}") from error
    except av.ArgumentError as error:
        cause = "not a kind of video that is read (playlists and single images are not)"
        raise InputError(name, cause) from error
    except av.FFmpegError as error:
        raise InputError(name, f"not a video, or damaged: {error.strerror}") from error


def choose_stream(container: InputContainer, name: str) -> VideoStream:
    """Return the main video stream, with its decoder set to one thread and `MAX_PIXELS`."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & stills]
    if not streams:
        cover = ", only cover art" if container.streams.video else ""
        raise InputError(name, f"holds no video{cover}")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise InputError(name, "there is no decoder for its video codec")
    stream = max(streams, key=lambda one: one.codec_context.width * one.codec_context.height)
    codec = stream.codec_context
    check_size(codec.width, codec.height, name)
    codec.options, codec.thread_count = {"max_pixels": str(MAX_PIXELS)}, 1
    return stream


def is_self_describing(stream: VideoStream) -> bool:
    """Whether `stream` can be found and decoded without probing, given its reorder depth."""
    container = stream.container
    return (
        container.format.name.startswith(("mov", "matroska"))
        and stream.codec_context.name in ("h264", "hevc")
        and len(container.streams.video) == 1
    )


def ignore_others(stream: VideoStream) -> None:
    """Let the demuxer pass over sound and the like without reading it."""
    for other in stream.container.streams:
        if other.index != stream.index:
            other.discard = Discard.all


def has_flag(container: Container, flags: Flags) -> bool:
    """Whether the container's format has any of `flags`."""
    return bool(container.format.flags & flags.value)


def check_size(width: int, height: int, name: str) -> None:
    """Refuse a picture of more than `MAX_PIXELS`."""
    if width * height > MAX_PIXELS:
        raise InputError(name, f"its {width}x{height} pictures are {OVER_LIMIT}")


def check_stated_size(path: Path, name: str, *, formats: str = VIDEO_FORMATS) -> None:
    """Refuse a file whose pictures are too large: a decoder that refuses them forgets the size."""
    # Told to skip every frame, these two read a size and allocate nothing. Headers give the rest.
    unlimited = {"max_pixels": str(2**31 - 1), "codec_whitelist": "mjpeg,png", "skip_frame": "all"}
    size = 0, 0
    with suppress(InputError), open_file(path, name, formats=formats, extra=unlimited) as container:
        for stream in container.streams.video:
            if codec := stream.codec_context:
                size = max(size, (codec.width, codec.height), key=prod)
    check_size(*size, name)
