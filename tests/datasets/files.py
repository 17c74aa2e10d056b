"""Small files for the readers to read."""

import csv
import io
import re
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


@cache
def late_video_bytes():
    """Sound from 0 to 4 s, and a picture from 1 to 3 s."""
    content = io.BytesIO()
    with av.open(content, "w", format="matroska") as container:
        pictures = container.add_stream("mpeg4", rate=25, width=64, height=48)
        sound = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        for number in range(100):
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 320), np.int16), layout="mono")
            silence.sample_rate, silence.pts = 8000, number * 320
            container.mux(sound.encode(silence))
            if 25 <= number < 75:
                frame = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), format="rgb24")
                frame.pts = number
                container.mux(pictures.encode(frame))
        container.mux(pictures.encode())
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


def saved_ways(path, text):
    """Save a CSV table as spreadsheets and Windows would, yielding its path each time."""
    rows = list(csv.reader(io.StringIO(text)))
    commas = [[re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]
    yield put(path, text)
    for grid, delimiter, encoding in (
        (commas, ";", "utf-8-sig"),
        (rows, "\t", "utf-16"),
        ([["Scored in May", *[""] * (len(rows[0]) - 1)], [], *rows, [""] * 3], ",", "utf-8"),
    ):
        saved = io.StringIO()
        csv.writer(saved, delimiter=delimiter).writerows(grid)
        yield put(path, saved.getvalue().encode(encoding))
    typed = [[float(c) if re.fullmatch(r"-?\d+\.?\d*", c) else c for c in row] for row in rows]
    yield put_workbook(path.with_suffix(".xlsx"), typed)


def brief(examples):
    return [(e.video.name, e.label, e.start, e.end) for e in examples]
