"""Looks at a run of frames: when they are taken, and what is kept of each.

In each `COLOUR` picture the network is shown whoever moves, or has just stopped. It is shown the
whole picture at the start, after a cut, and once a minute. Where nothing has changed, the last look
stands. Of each look, the patches are kept that both move and hold the network's attention.
"""

from collections.abc import Iterator

import numpy as np

from actionvote.features.appearance.windows import Window, actor_windows, whole_window
from actionvote.features.points import LOOK, POINT, Features
from actionvote.features.settings import COLOUR, FIRST_LOOK, LOOK_CONTEXT, LOOK_PERIOD, LOOK_REACH
from actionvote.network.dinov2 import PATCH, WIDTH
from actionvote.network.weights import load_network
from actionvote.runtime.arrays import Array, Bytes, Floats, Ints, Records
from actionvote.video.frames import Frames
from actionvote.video.pictures import resize

_CUT = 0.4  # a correlation of two thumbnails
_UNCHANGED = 8  # grey levels, in any pixel of one
_UNMOVED = 0.01  # the weight of a patch without movement, beside 1 for the most
_KEPT = LOOK["weights"].shape[0]
_BYTE_GAIN = 20 * WIDTH**0.5  # a standard deviation is 20


class Looker:
    """Follows an extractor through one run of frames. Only looks dated in `wanted` are taken."""

    def __init__(self, wanted: range) -> None:
        self._wanted, self._network = wanted, load_network()
        self._points: Records = np.zeros(0, POINT)
        self._pictures: dict[int, Bytes] = {}
        self._before: Bytes | None = None
        self._size: Floats = np.ones(2)

    def feed(self, frames: Frames) -> None:
        """Take the next frames' colour pictures."""
        self._pictures |= frames.colour
        self._size = np.array([frames.geometry.width, frames.geometry.height], np.float64)

    def look(self, features: Features, *, last: bool) -> Records:
        """Take the extractor's next features, and return the `LOOK` records of their frames."""
        self._points = np.concatenate([self._points, features.points])
        looks = []
        for frame in [f for f in self._pictures if last or f + LOOK_REACH < features.stop]:
            picture, date = self._pictures.pop(frame), min(frame + LOOK_REACH, features.stop - 1)
            if date in self._wanted:
                looks += [(date, *own) for own in self._look_at(picture, frame)]
            self._before = picture
        self._points = self._points[self._points["frame"] >= features.stop - LOOK_CONTEXT]
        return np.array(looks, LOOK)

    def _look_at(self, picture: Bytes, frame: int) -> Iterator[tuple[object, ...]]:
        whole, ages = whole_window(picture, self._size), frame - self._points["frame"]
        points = self._points[np.abs(ages) <= LOOK_REACH]
        if not (windows := actor_windows(points, whole)):
            points = self._points[np.abs(ages - LOOK_PERIOD) <= LOOK_REACH]
            windows = actor_windows(points, whole)
        if frame % COLOUR.cycle == FIRST_LOOK or self._is_cut(picture):
            # It shows the larger actors as well as their own windows would.
            windows = [whole, *(window for window in windows if window.magnifies)]
        else:
            windows = [window for window in windows if self._has_changed(window, picture)]
        for window in windows:
            yield window is whole, *self._look_through(window, picture, points)

    def _is_cut(self, picture: Bytes) -> bool:
        if self._before is None:
            return False
        one, other = map(_thumbnail, (self._before, picture))
        spread = one.var() + other.var() + 50  # The floor keeps a blank picture's noise from it.
        return bool(np.var(one - other) > (1 - _CUT) * spread)

    def _has_changed(self, window: Window, picture: Bytes) -> bool:
        if self._before is None:
            return True
        one, other = (_thumbnail(window.cut(each, self._size)) for each in (self._before, picture))
        return bool(np.abs(one - other).max() > _UNCHANGED)

    def _look_through(self, window: Window, picture: Bytes, points: Records) -> tuple[Array, ...]:
        across, down = window.centres
        moving = (_nearness(down, points["y"]) @ _nearness(across, points["x"]).T).ravel()
        moving = moving / (moving.max() + 1e-9) + _UNMOVED

        def choose(attention: Floats) -> Ints:
            return np.argsort(-attention * moving, kind="stable")[:_KEPT]

        part = resize(window.cut(picture, self._size), PATCH * window.rows, PATCH * window.columns)
        tokens = self._network(part, choose)
        weights = tokens.attention * moving[tokens.chosen]
        rows, columns = np.divmod(tokens.chosen, window.columns)
        places = np.column_stack([across[columns], down[rows]])
        return _as_bytes(tokens.whole), _as_bytes(tokens.patches), weights / weights.sum(), places


def _thumbnail(picture: Bytes) -> Floats:
    return resize(picture, 8, 8).astype(np.float32)


def _nearness(centres: Floats, places: Floats) -> Floats:
    """Give ``(centres, places)``: a Gaussian as wide as a patch."""
    spacing = np.ptp(centres) / (len(centres) - 1) if len(centres) > 1 else np.inf
    return np.asarray(np.exp(-0.5 * np.square((centres[:, None] - places) / spacing)))


def _as_bytes(tokens: Floats) -> Array:
    scaled = tokens * (_BYTE_GAIN / np.linalg.norm(tokens, axis=-1, keepdims=True))
    return np.asarray(np.rint(scaled).clip(-127, 127), np.int8)
