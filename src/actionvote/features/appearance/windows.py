"""Which parts of a picture to look at, and how closely.

The network's cost grows with the patches that it is shown. So each actor gets a window of its own,
with about as many patches as would cover that part in a look at the whole picture.
"""

from typing import NamedTuple

import cv2
import numpy as np

from actionvote.runtime.arrays import Bytes, Floats, Records

_FEWEST_POINTS = 12  # that make an actor
_WHOLE = 176  # patches
_FEWEST_PATCHES = 36  # so a small actor is magnified
_MOST_ACTORS = 3
_CELL = 1 / 8  # of the picture's short side: points in touching cells are one actor's
_CORE = 0.05, 0.95
_MARGIN = 0.3  # of the longer side: what moves is only a part of the actor
_SMALLEST = 0.25  # of the picture's short side
_BLACK = 24


class Window(NamedTuple):
    box: Floats
    """In working pixels."""
    rows: int
    columns: int
    magnifies: bool = False
    """Whether its patches are much smaller than the whole picture's."""

    def cut(self, picture: Bytes, size: Floats) -> Bytes:
        """View its part of a picture. `size` is the working ``(x, y)``."""
        scale = np.tile(picture.shape[1::-1] / size, 2)
        x1, y1, x2, y2 = np.rint(self.box * scale).astype(int).tolist()
        return picture[y1 : max(y2, y1 + 1), x1 : max(x2, x1 + 1)]

    @property
    def centres(self) -> tuple[Floats, Floats]:
        """The x of each column of patches, and the y of each row."""
        x1, y1, x2, y2 = self.box
        across, down = ((np.arange(count) + 0.5) / count for count in (self.columns, self.rows))
        return x1 + across * (x2 - x1), y1 + down * (y2 - y1)


def whole_window(picture: Bytes, size: Floats) -> Window:
    """Take in all of a colour picture but its black bars."""
    lit = np.maximum.reduce([picture[::2, ::2, own] for own in range(3)]) > _BLACK
    bars = np.zeros(2)
    for axis in range(2):
        lines = lit.mean(axis=axis) > 0.1  # A logo in a bar is less.
        if lines.mean() > 0.5:
            bars[axis] = min(lines.argmax(), lines[::-1].argmax()) / len(lines)
    return _divided(np.r_[bars * size, (1 - bars) * size], _WHOLE)


def actor_windows(points: Records, whole: Window) -> list[Window]:
    """Put a window round each cluster of points, or one round all where that costs less."""
    if len(points) < _FEWEST_POINTS:
        return []
    places = np.column_stack([points["x"], points["y"]]).clip(0)
    cells = (places / (_CELL * min(whole.box[2:] - whole.box[:2]))).astype(int)
    taken = np.zeros(cells.max(axis=0) + 1, np.uint8)
    taken[*cells.T] = 1
    clusters = cv2.connectedComponents(taken)[1][*cells.T]
    counts = np.bincount(clusters)
    largest = np.argsort(-counts, kind="stable")[:_MOST_ACTORS]
    actors = [places[clusters == own] for own in largest if counts[own] >= _FEWEST_POINTS]
    if not actors:
        return []
    apart = [_around(own, whole) for own in actors]
    together = [_around(np.concatenate(actors), whole)]
    return min(together, apart, key=lambda windows: sum(w.rows * w.columns for w in windows))


def _around(places: Floats, whole: Window) -> Window:
    low, high = np.quantile(places, _CORE, axis=0)
    room = whole.box[2:] - whole.box[:2]
    sides = high - low + 2 * _MARGIN * max(high - low)
    sides = np.minimum(np.maximum(sides, _SMALLEST * min(room)), room)
    corner = np.clip((low + high - sides) / 2, whole.box[:2], whole.box[2:] - sides)
    patches = _WHOLE * sides.prod() / room.prod()
    window = _divided(np.r_[corner, corner + sides], max(patches, _FEWEST_PATCHES))
    return window._replace(magnifies=patches < _FEWEST_PATCHES / 2)


def _divided(box: Floats, patches: float) -> Window:
    width, height = box[2:] - box[:2]
    rows = int(np.clip(round(np.sqrt(patches * height / width)), 1, patches))
    return Window(box, rows, max(round(patches / rows), 1))
