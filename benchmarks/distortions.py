"""The same clip as another camera would have filmed it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from actionvote.runtime.arrays import Bytes
from actionvote.video.frames import RATE
from actionvote.video.reader import read_frames
from actionvote.video.source import Video, open_video
from actionvote.video.writer import write_video


def read_grey(source: Any) -> Bytes:
    """Read a whole clip at its own size."""
    video = open_video(source)
    size = min(video.width, video.height)
    return np.concatenate([frames.pixels for frames in read_frames(video, size=size)])


def zoomed(frames: Bytes, factor: float) -> Video:
    """Scale the actor and keep the picture's height. A closer view is wider, to hold the walk."""
    height, width = frames.shape[1:]
    kind = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    scaled = np.array(
        [cv2.resize(f, None, fx=factor, fy=factor, interpolation=kind) for f in frames]
    )
    if factor < 1:
        spare = height - scaled.shape[1], width - scaled.shape[2]
        return open_video(np.pad(scaled, [(0, 0), *((n // 2, n - n // 2) for n in spare)], "edge"))
    top = round(0.55 * (scaled.shape[1] - height))
    return open_video(scaled[:, top : top + height])


def at_rate(frames: Bytes, fps: float) -> Video:
    """Drop or repeat frames, as a converter does."""
    shown = np.arange(int(len(frames) * fps / RATE)) * RATE / fps
    return open_video(frames[np.minimum(np.rint(shown).astype(int), len(frames) - 1)], fps=fps)


def dimmed(frames: Bytes) -> Video:
    """Three tenths of the light, with sensor noise of one grey level."""
    noise = np.random.default_rng(0).standard_normal(frames.shape)
    return open_video(np.clip(0.3 * frames + noise + 0.5, 0, 255).astype(np.uint8))


def shaken(frames: Bytes) -> Video:
    """Shift each frame by 2 pixels and turn it by 0.3 degrees (standard deviations)."""
    random, size = np.random.default_rng(0), frames.shape[:0:-1]
    moved = []
    for frame in frames:
        matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), random.normal(0, 0.3), 1)
        matrix[:, 2] += random.normal(0, 2, 2)
        moved.append(cv2.warpAffine(frame, matrix, size, borderMode=cv2.BORDER_REFLECT))
    return open_video(np.array(moved))


def save_in_1080p(frames: Bytes, factor: float, path: Path) -> None:
    """Set a scaled clip in a wall of its own background, with sensor noise, and encode it."""
    scaled = [
        cv2.resize(f, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC) for f in frames
    ]
    (height, width), top, left = scaled[0].shape, 500, 700
    spare = (top, 1080 - top - height), (left, 1920 - left - width)
    wall = np.pad(np.median(scaled, axis=0).astype(np.uint8), spare, "symmetric")
    noise = np.random.default_rng(0).normal(0, 2, (1080 + len(frames), 1920)).round().astype("i1")

    def pictures() -> Iterator[tuple[float, Bytes]]:
        for number, frame in enumerate(scaled):
            wall[top : top + height, left : left + width] = frame
            grey = cv2.add(wall, noise[number : number + 1080], dtype=cv2.CV_8U)
            yield number / RATE, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)

    write_video(path, pictures())


ALL: dict[str, Callable[[Bytes], Video]] = {
    "unchanged": open_video,
    "actor at 0.6x": partial(zoomed, factor=0.6),
    "actor at 1.6x": partial(zoomed, factor=1.6),
    "15 frames a second": partial(at_rate, fps=15),
    "60 frames a second": partial(at_rate, fps=60),
    "dimmed": dimmed,
    "shaken": shaken,
}
