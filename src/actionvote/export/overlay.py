"""Draw results on a picture: the voting points, the cross-hair, the box and the label."""

import math
import textwrap
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import attrgetter

import cv2
import numpy as np

from actionvote.export.text import Color, draw_tag
from actionvote.results.types import Event, FrameBox, Prediction
from actionvote.results.wording import in_zone
from actionvote.runtime.arrays import Bytes, Floats
from actionvote.video.frames import RATE

PALETTE: tuple[Color, ...] = (
    (255, 196, 0),
    (72, 199, 255),
    (255, 122, 162),
    (84, 224, 140),
    (255, 143, 66),
    (190, 160, 255),
    (64, 224, 208),
    (208, 228, 88),
)
"""Bright enough for dark text, and to stand out from a dark rim on any background."""

_UNLABELLED: Color = (214, 218, 224)
_RIM: Color = (16, 18, 24)
_GLOW = 3.5 / RATE  # a point is shown for the seven frames in which it counts towards the box
_LONGEST_LABEL = 40


def label_colors(labels: Iterable[str]) -> dict[str, Color]:
    """Give each label a colour, in alphabetical order."""
    return {label: PALETTE[n % len(PALETTE)] for n, label in enumerate(sorted(set(labels)))}


class Overlay:
    """The results for one video, ready to be drawn on any of its frames.

    A `Prediction` is captioned in the corner of every frame. An `Event` is captioned on its
    actor's box, while it lasts.

    Parameters
    ----------
    results
        With boxes and voters, where these are to be drawn.
    source_size
        The video's width and height, in whose pixels the results are given.
    min_side
        A picture whose longer side has fewer pixels is enlarged by a whole factor.
    """

    def __init__(
        self,
        results: Sequence[Prediction | Event],
        *,
        source_size: tuple[int, int],
        min_side: int = 480,
    ) -> None:
        self._results = results
        self._source_size, self._min_side = source_size, min_side
        spans = [(r.start, r.end) if isinstance(r, Event) else (0, math.inf) for r in results]
        self._starts, self._ends = np.reshape(spans, (-1, 2)).T
        self._voters = [np.sort(result.voters, order="time") for result in results]
        self._colors = label_colors(result.label for result in results if result.label)

    def draw(self, picture: Bytes, frame: int, time: float) -> Bytes:
        """Return a drawn copy of an RGB source frame, enlarged if it is too small to read.

        `picture` may be a reduced one.
        """
        zoom = math.ceil(self._min_side / max(picture.shape[:2]))
        canvas = np.asarray(
            cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), np.uint8
        )
        scale = np.divide(canvas.shape[1::-1], self._source_size)
        pen = max(2, round(math.sqrt(canvas.shape[0] * canvas.shape[1]) / 300))
        tags, corner = [], 3 * pen
        for number in np.flatnonzero((self._starts <= time) & (time < self._ends)).tolist():
            result, voters = self._results[number], self._voters[number]
            color = self._colors.get(result.label or "", _UNLABELLED)
            near = voters[slice(*np.searchsorted(voters["time"], (time - _GLOW, time + _GLOW)))]
            _draw_points(canvas, np.column_stack([near["x"], near["y"]]) * scale, color, pen)
            place = _place_in(result, frame, time)
            if place is not None:
                _draw_box(canvas, place, scale, color, pen)
            tag = draw_tag(_caption(result), size=8 * pen, color=color)
            if place is not None and isinstance(result, Event):
                left, top = np.rint(place.box[:2] * scale).astype(int)
                tags.append((tag, left - pen // 2, top - len(tag)))
            else:
                tags.append((tag, 3 * pen, corner))
                corner += len(tag) + pen
        for tag, left, top in tags:  # last, so that no actor's box crosses another's label
            _paste(canvas, tag, left, top)
        return canvas


def _caption(result: Prediction | Event) -> str:
    if result.label is None:
        return "no action recognised"
    zone = _brief(result.zone) if isinstance(result, Event) and result.zone else None
    return f"{in_zone(_brief(result.label), zone)}  {result.confidence:.0%}"


def _brief(text: str) -> str:
    words = "".join(letter if letter.isprintable() else " " for letter in text)
    name, *rest = textwrap.wrap(words, _LONGEST_LABEL) or [""]
    return f"{name}{'...' if rest else ''}"


def _place_in(result: Prediction | Event, frame: int, time: float) -> FrameBox | None:
    """Find the frame's box. An event without boxes shows the whole area that it covers."""
    if isinstance(result, Event) and not result.boxes:
        x1, y1, x2, y2 = result.box
        return FrameBox(frame, time, result.box, ((x1 + x2) / 2, (y1 + y2) / 2))
    at = bisect_left(result.boxes, frame, key=attrgetter("frame"))
    return result.boxes[at] if at < len(result.boxes) and result.boxes[at].frame == frame else None


def _draw_points(canvas: Bytes, points: Floats, color: Color, pen: int) -> None:
    for centre in points.astype(int).tolist():
        cv2.circle(canvas, centre, pen + 1, _RIM, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(canvas, centre, pen, color, cv2.FILLED, cv2.LINE_AA)


def _draw_box(canvas: Bytes, place: FrameBox, scale: Floats, color: Color, pen: int) -> None:
    corners = np.rint(np.reshape([*place.box, *place.centre], (3, 2)) * scale)
    first, last, centre = corners.astype(int).tolist()
    for box_ink, cross_ink, width in (_RIM, _RIM, pen + 2), (color, (255, 255, 255), pen):
        cv2.rectangle(canvas, first, last, box_ink, width)
        cv2.drawMarker(canvas, centre, cross_ink, cv2.MARKER_CROSS, 9 * pen, width)


def _paste(canvas: Bytes, tag: Bytes, left: int, top: int) -> None:
    """Put the tag as near to its place as the picture's edges allow."""
    tag = tag[: canvas.shape[0], : canvas.shape[1]]
    height, width = tag.shape[:2]
    left = min(max(left, 0), canvas.shape[1] - width)
    top = min(max(top, 0), canvas.shape[0] - height)
    canvas[top : top + height, left : left + width] = tag
