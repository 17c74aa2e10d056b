"""A coarse grid of the picture's edges, once a step: what shows of an actor who does not move.

Each cell has the strength of four orientations in the logarithm of the brightness, which the
exposure does not change. It needs no background model, so it holds from a video's first frame.
"""

import cv2
import numpy as np

from actionvote.features.points import EDGES, STEP
from actionvote.runtime.arrays import Bytes, Floats, Records
from actionvote.runtime.kernels import kernel
from actionvote.video.frames import Frames

_ROWS, _COLUMNS, _ = EDGES["grid"].shape
_CELL = 4  # pixels, after halving
_LOGS = np.log(np.arange(4 * 255 + 1, dtype=np.float32) / 4 + 8)  # 8 quietens dark noise
_BYTE_GAIN = 400


def find_edges(frames: Frames) -> Records:
    """Return an `EDGES` record for each of these frames that begins a step."""
    first = -frames.start % STEP
    pictures = frames.pixels[first::STEP]
    edges = np.zeros(len(pictures), EDGES)
    edges["frame"] = np.arange(frames.start + first, frames.stop, STEP)
    grids = np.empty(edges["grid"].shape, np.uint8)
    for picture, grid in zip(pictures, grids, strict=True):
        size = 2 * _CELL * _COLUMNS, 2 * _CELL * _ROWS
        _fill_grid(np.asarray(cv2.resize(picture, size), np.uint8), _LOGS, grid)
    edges["grid"] = grids
    return edges


def mirror_edges(edges: Records) -> Records:
    """Give the edges of the left-right mirror image, in which the diagonals change places."""
    mirrored = edges.copy()
    mirrored["grid"] = edges["grid"][:, :, ::-1][..., [0, 1, 3, 2]]
    return mirrored


@kernel
def _fill_grid(picture: Bytes, logs: Floats, grid: Bytes) -> None:
    rows, columns = _CELL * _ROWS, _CELL * _COLUMNS
    light = np.empty((rows, columns), np.float32)
    for y in range(rows):
        top, bottom = picture[2 * y], picture[2 * y + 1]
        for x in range(columns):
            total = np.int32(top[2 * x]) + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1]
            light[y, x] = logs[total]
    sums = np.zeros((_ROWS, 4, columns), np.float32)
    for y in range(1, rows - 1):
        above, line, below, out = light[y - 1], light[y], light[y + 1], sums[y // _CELL]
        for x in range(1, columns - 1):
            across, down = line[x + 1] - line[x - 1], below[x] - above[x]
            a, b = abs(across), abs(down)
            c, d = abs(across + down) * np.float32(0.707), abs(across - down) * np.float32(0.707)
            # Without what all four share, an edge counts for its own orientation alone.
            shared = np.float32(0.2) * (a + b + c + d)
            out[0, x] += max(a - shared, np.float32(0))
            out[1, x] += max(b - shared, np.float32(0))
            out[2, x] += max(c - shared, np.float32(0))
            out[3, x] += max(d - shared, np.float32(0))
    for row in range(_ROWS):
        for column in range(_COLUMNS):
            for turn in range(4):
                mean = 0.0
                for x in range(_CELL * column, _CELL * (column + 1)):
                    mean += sums[row, turn, x] / (2 * _CELL * _CELL)
                grid[row, column, turn] = min(int(_BYTE_GAIN * np.sqrt(mean) + 0.5), 255)
