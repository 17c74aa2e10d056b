"""Small synthetic video files, and reading them whole."""

from fractions import Fraction
from types import SimpleNamespace

import av
import cv2
import numpy as np

from actionvote.video.reader import read_frames
from actionvote.video.source import open_video

# Keeps an encoder from adding keyframes at what it takes for a change of scene.
_NO_CUTS = {"libx264": "0"} | dict.fromkeys(
    ["flv", "mpeg1video", "mpeg2video", "mpeg4", "msmpeg4", "wmv2"], "1000000000"
)


def scene(count=40, height=48, width=64):
    """A smooth texture that slides two pixels a frame: no two frames or corners are alike."""
    noise = np.random.default_rng(0).uniform(0, 255, (height // 6, (width + 2 * count) // 6))
    wide = cv2.resize(noise, (width + 2 * count, height)).astype(np.uint8)
    return np.array([wide[:, 2 * index : 2 * index + width] for index in range(count)])


def encode(
    target,
    pictures,
    codec="libx264",
    *,
    format=None,
    rate=25,
    ticks=None,
    pix_fmt="yuv420p",
    options=None,
    prepare=None,
):
    """Write grey or RGB `pictures`, shown at `ticks / rate`, with a keyframe every 12."""
    name = target if hasattr(target, "write") else f"file:{target}"
    with av.open(name, "w", format) as container:
        settings = {"g": "12"} | ({"sc_threshold": _NO_CUTS[codec]} if codec in _NO_CUTS else {})
        stream = container.add_stream(codec, rate, settings | (options or {}))
        context = stream.codec_context
        context.height, context.width = pictures[0].shape[:2]
        context.pix_fmt, context.thread_count = pix_fmt, 1
        if prepare:
            prepare(stream)
        for index, picture in enumerate(pictures):
            rgb = np.dstack([picture] * 3) if picture.ndim == 2 else picture
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts = index if ticks is None else ticks[index]
            frame.time_base = 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return target


def gather(chunks):
    """Everything in some `Frames`, joined."""
    chunks = list(chunks)
    return SimpleNamespace(
        chunks=chunks,
        pixels=np.concatenate([chunk.pixels for chunk in chunks]),
        times=np.concatenate([chunk.times for chunk in chunks]),
        shown=np.concatenate([chunk.shown for chunk in chunks]),
        losses=[loss for chunk in chunks for loss in chunk.losses],
    )


def read(source, *, size=144, **options):
    return gather(read_frames(open_video(source), size=size, **options))


def which(pixels, pictures):
    """For each of `pixels`, the index of the most similar of `pictures`."""
    return [int(np.abs(pictures - one.astype(int)).sum((1, 2)).argmin()) for one in pixels]
