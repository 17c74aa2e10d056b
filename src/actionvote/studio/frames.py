"""Frames as JPEG, decoded when they are asked for.

The browser never decodes video. It shows the pictures of the product's own reader, so frame
numbers, times, rotation and pixel shape are those that marks and events refer to.
"""

import threading
from collections.abc import Generator
from dataclasses import dataclass

import cv2
import numpy as np

from actionvote.runtime.arrays import Bytes, Ints
from actionvote.video.reader import read_pictures
from actionvote.video.source import Video

_OPEN_DECODERS = 3
_REACH = 8  # frames that are decoded in about the time that opening a file takes
_QUALITY = 88


@dataclass
class _Cursor:
    """A decoder that stopped before frame `number`."""

    video: Video
    max_side: int
    number: int
    pictures: Generator[tuple[int, float, Bytes], None, None]


class FrameServer:
    """Keeps a few decoders open, so that playing on never seeks."""

    def __init__(self, *, threads: int = 1) -> None:
        self._threads = threads
        self._idle: list[_Cursor] = []
        self._lock = threading.Lock()

    def read(self, video: Video, first: int, count: int, *, max_side: int) -> list[bytes]:
        """Encode `count` source frames from number `first` on; fewer at the video's end."""
        if first >= len(video.times):
            return []
        cursor, images = self._take(video, first, max_side), []
        for number, _, picture in cursor.pictures:
            cursor.number = number + 1
            if number >= first:
                images.append(_as_jpeg(picture))
            if cursor.number >= first + count:
                self._keep(cursor)
                break
        return images

    def _take(self, video: Video, first: int, max_side: int) -> _Cursor:
        keys = keyframes(video)
        farthest = keys[keys <= first].max(initial=0) if video.frame_index else first
        with self._lock:
            for place, cursor in enumerate(self._idle):
                near = farthest - _REACH <= cursor.number <= first
                if near and cursor.video is video and cursor.max_side == max_side:
                    return self._idle.pop(place)
        start = float(video.times[first])
        pictures = read_pictures(video, start=start, max_side=max_side, threads=self._threads)
        return _Cursor(video, max_side, first, pictures)

    def _keep(self, cursor: _Cursor) -> None:
        with self._lock:
            self._idle.insert(0, cursor)
            while len(self._idle) > _OPEN_DECODERS:
                self._idle.pop().pictures.close()


def keyframes(video: Video) -> Ints:
    """Give the numbers of the frames at which decoding can start, where not all are such."""
    return video.frame_index.key_numbers if video.frame_index else np.zeros(0, np.int32)


def _as_jpeg(picture: Bytes) -> bytes:
    bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, _QUALITY))[1].tobytes()
