"""A synthetic stand-in for a 1080p camera's stream.

Real clips are enlarged, given a fixed fine texture and fresh sensor noise in every frame, and
encoded as cameras do: H.264 High profile at a constant bit rate, without B-frames, with a keyframe
every two seconds. A few seconds are encoded, and their packets repeated.
"""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from actionvote.runtime.arrays import Bytes
from actionvote.video.frames import RATE
from benchmarks.streaming import repeat

SIZE = 1920, 1080
MEGABITS = {30: 8, 60: 12}
"""A second, for each frame rate: what YouTube recommends for uploads of this size."""

_ENCODED_SECONDS = 4
_TEXTURE, _NOISE = 4, 2  # standard deviations, in grey levels


def write_stream(path: Path, pictures: Bytes, *, fps: int, seconds: float) -> None:
    """Film `pictures`, which are RGB at 25 frames a second, at `fps` for `seconds`."""
    short = path.with_stem(f"{path.stem}-short")
    rate = f"{MEGABITS[fps]}M"
    options = {"preset": "veryfast", "profile": "high", "bf": "0", "g": str(2 * fps)}
    with av.open(short, "w") as container:
        stream = container.add_stream(
            "libx264", fps, options | {"b": rate, "maxrate": rate, "bufsize": rate}
        )
        stream.codec_context.width, stream.codec_context.height = SIZE
        for frame in _film(pictures, fps, min(seconds, _ENCODED_SECONDS)):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    repeat(short, seconds / 60, path)


def _film(pictures: Bytes, fps: int, seconds: float) -> Iterator[av.VideoFrame]:
    random = np.random.default_rng(0)
    width, height = SIZE
    texture = random.normal(0, _TEXTURE, (height, width)).round().astype(np.int16)
    # Each frame's noise is another window into this.
    noise = random.normal(0, _NOISE, (2 * height, width)).round().astype(np.int16)
    for frame in range(round(seconds * fps)):
        earlier, weight = divmod(frame * RATE / fps, 1)
        before, after = pictures.take([int(earlier), int(earlier) + 1], axis=0, mode="clip")
        large = cv2.resize(cv2.addWeighted(before, 1 - weight, after, weight, 0), SIZE)
        planes = cv2.cvtColor(large, cv2.COLOR_RGB2YUV_I420)
        row = random.integers(height)
        planes[:height] = (planes[:height] + texture + noise[row : row + height]).clip(0, 255)
        yield av.VideoFrame.from_ndarray(planes, "yuv420p")
