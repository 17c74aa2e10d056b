"""Writing pictures, and any sound, as a video that plays in a browser."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from actionvote.errors import OutputError, UsageError
from actionvote.runtime.arrays import Array, Bytes, Floats
from actionvote.runtime.files import StrPath, replacing
from actionvote.video.frames import RATE
from actionvote.video.sound import SAMPLE_RATE

SIGNATURE = "Drawn by actionvote"
"""The comment tag that tells our output from footage."""

_CLOCK = 90_000  # ticks a second: exact for 24, 25, 30, 29.97, 50 and 60 frames/s

_H264 = "libx264", {"preset": "veryfast", "crf": "20"}
_VP9 = "libvpx-vp9", {"deadline": "realtime", "cpu-used": "8", "crf": "28", "b": "0"}
# With the index in front, playing can start before the whole file has loaded.
_INDEX_FIRST = {"movflags": "+faststart"}
_FORMATS = {
    ".mp4": (_H264, _INDEX_FIRST),
    ".m4v": (_H264, _INDEX_FIRST),
    ".mov": (_H264, _INDEX_FIRST),
    ".mkv": (_H264, {}),
    ".webm": (_VP9, {}),
}
_SMPTE170M = 6  # FFmpeg's tag for the BT.601 matrix


def check_video_path(path: StrPath) -> None:
    """Refuse a path whose suffix names no format that `write_video` makes."""
    if Path(path).suffix.lower() not in _FORMATS:
        raise UsageError(f"{path}: a video's name must end in one of {', '.join(_FORMATS)}")


def write_video(
    path: StrPath,
    pictures: Iterable[tuple[float, Bytes]],
    *,
    sound: Iterable[Floats] | None = None,
    comment: str = SIGNATURE,
    threads: int = 1,
) -> None:
    """Encode pictures as H.264, or as VP9 if `path` ends in ``.webm``.

    Parameters
    ----------
    path : path
        Replaced only once the whole video is written.
    pictures : iterable of (float, ndarray)
        Seconds, rising, and ``(row, column, RGB)`` bytes. All take the size of the first, padded
        to even sides as browsers require.
    sound : iterable of ndarray, optional
        As `samples_from` gives it, from second 0. It is cut off with the last picture.
    threads : int
        Threads for the encoder.
    """
    check_video_path(path)
    pictures = iter(pictures)
    first = next(pictures, None)
    if first is None:
        raise OutputError(path, "there are no pictures to write")
    with replacing(path) as scratch:
        try:
            _encode(scratch, chain([first], pictures), first[1].shape, sound, comment, threads)
        except av.FFmpegError as error:
            raise OutputError(path, f"cannot be written: {error.strerror}") from error


def _encode(
    path: Path,
    pictures: Iterable[tuple[float, Bytes]],
    shape: tuple[int, ...],
    sound: Iterable[Floats] | None,
    comment: str,
    threads: int,
) -> None:
    (encoder, options), muxing = _FORMATS[path.suffix.lower()]
    with av.open(f"file:{path}", "w", container_options=muxing) as container:
        container.metadata["comment"] = comment
        stream = container.add_stream(encoder, round(RATE), options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = shape[1] + shape[1] % 2, shape[0] + shape[0] % 2
        codec.pix_fmt, codec.thread_count = "yuv420p", threads
        codec.colorspace, codec.color_range = _SMPTE170M, ColorRange.MPEG
        codec.time_base = stream.time_base = Fraction(1, _CLOCK)
        codec.max_b_frames = 0  # so that packets leave in the order shown, and uneven times survive
        track = None if sound is None else _SoundTrack(container, iter(sound))
        reformatter = VideoReformatter()
        tick, step = -1, round(_CLOCK / RATE)

        def write(frame: av.VideoFrame | None) -> None:
            for packet in stream.encode(frame):
                packet.duration = step  # Only the last one's counts.
                container.mux(packet)

        for time, picture in pictures:
            rows, columns = picture.shape[:2]
            margins = 0, rows % 2, 0, columns % 2
            even: Array = cv2.copyMakeBorder(picture, *margins, cv2.BORDER_REPLICATE)
            frame = reformatter.reformat(
                av.VideoFrame.from_numpy_buffer(even, "rgb24"),
                codec.width,
                codec.height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU601,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            frame.pts, frame.time_base = max(round(time * _CLOCK), tick + 1), codec.time_base
            tick, step = frame.pts, frame.pts - tick if tick >= 0 else step
            write(frame)
            if track:
                track.write_until(tick / _CLOCK)
        write(None)
        if track:
            track.write_until((tick + step) / _CLOCK)
            container.mux(track.stream.encode(None))


class _SoundTrack:
    """Encodes sound in step with the pictures, so that the muxer need hold neither."""

    def __init__(self, container: OutputContainer, sound: Iterator[Floats]) -> None:
        encoder = "libopus" if container.format.name == "webm" else "aac"
        self.stream = cast(av.AudioStream, container.add_stream(encoder, SAMPLE_RATE))
        self._container, self._sound = container, sound
        self._held: Array = np.zeros((2, 0), np.float32)
        self._done = 0

    def write_until(self, time: float) -> None:
        wanted = round(time * SAMPLE_RATE) - self._done
        while self._held.shape[1] < wanted:
            silence = np.zeros((2, wanted), np.float32)
            self._held = np.hstack([self._held, next(self._sound, silence)])
        if wanted > 0:
            frame = av.AudioFrame.from_ndarray(self._held[:, :wanted].copy(), "fltp", "stereo")
            frame.sample_rate, frame.pts = SAMPLE_RATE, self._done
            self._container.mux(self.stream.encode(frame))
            self._held, self._done = self._held[:, wanted:], self._done + wanted
