"""Small files for the readers to read."""

import io
from functools import cache

import av
import numpy as np
import openpyxl


@cache
def video_bytes(frames=50):
    """A 64x48 AVI at 25 frames a second."""
    content = io.BytesIO()
    with av.open(content, "w", format="avi") as container:
        stream = container.add_stream("mpeg4", rate=25, width=64, height=48)
        for number in range(frames):
            picture = np.full((48, 64, 3), number % 256, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="rgb24")))
        container.mux(stream.encode())
    return content.getvalue()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def put_videos(folder, *names):
    """Write videos that last 2 s."""
    return [put(folder / name, video_bytes()) for name in names]


def put_workbook(path, rows, change=lambda workbook: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    change(workbook)
    workbook.save(path)
    return path


def brief(examples):
    return [(e.video.name, e.label, e.start, e.end) for e in examples]
