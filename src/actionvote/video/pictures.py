"""From a decoded picture to an upright one with square pixels: small and grey, or in colour.

Grey is the luma plane itself, stretched to full range. It is cropped and reduced as stored, and
turned last, when it is small.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import cast

import cv2
import numpy as np
from av.rational import AVRational
from av.video.format import VideoFormat
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter

from actionvote.errors import InputError, UsageError
from actionvote.runtime.arrays import Array, Bytes
from actionvote.video.container import check_size
from actionvote.video.frames import Geometry
from actionvote.video.reading import Reading, Region, TaughtRegion

Picture = VideoFrame | Bytes
"""A decoded frame, or a ``(row, column[, RGB])`` array."""

_LEAST_DETAIL = 2  # times the working size


@dataclass(frozen=True)
class PictureLayout:
    """The upright size of a video, and the steps, in order, that make its pictures upright."""

    width: int
    height: int
    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def turn(self, stored: Array) -> Array:
        """Return an upright view of a stored picture."""
        turned = stored.swapaxes(0, 1) if self.transpose else stored
        return turned[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1]


def find_layout(picture: Picture, name: str, *, aspect: AVRational | None = None) -> PictureLayout:
    """Lay a video out by its first picture, whose pixels are `aspect` times as wide as high."""
    if isinstance(picture, np.ndarray):
        layout = PictureLayout(picture.shape[1], picture.shape[0])
    else:
        stretch = aspect if aspect and 1 / 8 <= aspect <= 8 else 1
        width, height = max(round(picture.width * stretch), 1), picture.height
        matrix = picture.side_data.get("DISPLAYMATRIX")
        # The matrix takes (x, y) to (ax + cy, bx + dy).
        a, b, _, c, d = memoryview(bytes(matrix)).cast("i")[:5] if matrix else (1, 0, 0, 0, 1)
        if abs(b) > abs(a):
            layout = PictureLayout(height, width, True, c < 0, b < 0)
        else:
            layout = PictureLayout(width, height, False, a < 0, d < 0)
    check_size(layout.width, layout.height, name)
    return layout


def plan_geometry(
    layout: PictureLayout, name: str, *, size: int, region: Region | None
) -> Geometry:
    """Clip `region` to whole pixels of the picture, and give it a short side of at most `size`."""
    if size < 1:
        raise UsageError(f"size must be at least 1, not {size}")
    x1, y1, x2, y2 = 0, 0, layout.width, layout.height
    if isinstance(region, TaughtRegion):
        region = region.within(layout.width, layout.height, name)
    if region is not None:
        if not (region[0] < region[2] and region[1] < region[3]):
            raise UsageError(f"a region is x1,y1,x2,y2 with x1 < x2 and y1 < y2, not {region}")
        x1, y1, x2, y2 = np.clip(region, 0, (x2, y2, x2, y2)).round().astype(int).tolist()
        if x1 == x2 or y1 == y2:
            cause = f"the region {region} covers none of its {layout.width}x{layout.height} picture"
            raise InputError(name, cause)
    if min(x2 - x1, y2 - y1) < 2:
        raise InputError(name, f"{x2 - x1}x{y2 - y1} pixels are too thin a picture to show motion")
    scale = min(size / min(x2 - x1, y2 - y1), 1)
    return Geometry((x1, y1, x2, y2), round((x2 - x1) * scale), round((y2 - y1) * scale))


def plan_reducers(layout: PictureLayout, name: str, reading: Reading) -> list["Reducer"]:
    """Make a reducer for each zone, or else one for the region."""
    regions: Sequence[Region | None] = reading.get("zones") or [reading.get("region")]
    return [
        Reducer(
            layout,
            plan_geometry(layout, name, size=reading["size"], region=region),
            reading.get("detail", 0),
        )
        for region in regions
    ]


class Reducer:
    """Makes working frames of the pictures of one video, whatever their size and pixel format."""

    def __init__(self, layout: PictureLayout, geometry: Geometry, detail: int = 0) -> None:
        self.geometry = geometry
        self._layout = layout
        self._reformatter = VideoReformatter()
        x1, y1, x2, y2 = geometry.region
        x = x1 / layout.width, x2 / layout.width
        y = y1 / layout.height, y2 / layout.height
        x = (1 - x[1], 1 - x[0]) if layout.flip_x else x
        y = (1 - y[1], 1 - y[0]) if layout.flip_y else y
        # As stored: the region's rows and columns as fractions, and the shape wanted.
        self._spans = (x, y) if layout.transpose else (y, x)
        shape = geometry.height, geometry.width
        self._shape = shape[::-1] if layout.transpose else shape
        finer = min(detail, x2 - x1, y2 - y1) / min(shape)
        rows, columns = (round(side * finer) for side in self._shape)
        self._detail = (rows, columns) if finer >= _LEAST_DETAIL else None
        self._cropped = self._spans != ((0, 1), (0, 1))
        self._turned = layout.transpose or layout.flip_x or layout.flip_y

    def __call__(self, picture: Picture) -> list[Bytes]:
        """Return the working frame, and any detail. They share no memory with `picture`."""
        plane, black, white = self._luma(picture)
        if self._cropped:
            rows, columns = map(_slice, self._spans, plane.shape)
            plane = plane[rows, columns]
        if plane.ndim == 3:
            plane = cv2.cvtColor(plane, cv2.COLOR_RGB2GRAY)
        planes = []
        if self._detail:
            # What is left of the reduction is too little to need averaging.
            plane = _halved(plane, *self._detail, 2)
            same = plane.shape == self._detail
            planes.append(plane if same else cv2.resize(plane, self._detail[::-1]))
        planes.insert(0, plane if plane.shape == self._shape else resize(plane, *self._shape))
        return [self._finish(plane, black, white) for plane in planes]

    def colour(self, picture: Picture, size: int) -> Bytes:
        """Copy the same part as ``(row, column, RGB)``, with a short side of at most `size`."""
        rgb = picture if isinstance(picture, np.ndarray) else _rgb(picture, self._reformatter)
        rows, columns = map(_slice, self._spans, rgb.shape)
        x1, y1, x2, y2 = self.geometry.region
        finer = min(size, x2 - x1, y2 - y1) / min(self._shape)
        shape = (round(side * finer) for side in self._shape)
        return _own_rgb(self._layout.turn(resize(rgb[rows, columns], *shape)))

    def _finish(self, plane: Array, black: int, white: int) -> Bytes:
        gain = 255 / (white - black)
        # One vectorised pass that scales, rounds, clips and copies; a look-up table is slower.
        grey: Array = cv2.addWeighted(plane, gain, plane, 0, -black * gain, dtype=cv2.CV_8U)
        return np.ascontiguousarray(self._layout.turn(grey)) if self._turned else grey

    def _luma(self, picture: Picture) -> tuple[Array, int, int]:
        """The luma plane, or else RGB, with its values for black and white."""
        if isinstance(picture, np.ndarray):
            return picture, 0, 255
        bits, full = _luma_format(picture.format.name)
        if not bits or picture.planes[0].line_size < 0:
            return _rgb(picture, self._reformatter), 0, 255
        luma = luma_plane(picture, np.dtype(np.uint8 if bits == 8 else np.uint16))
        stated = picture.color_range
        if stated == ColorRange.JPEG or (full and stated != ColorRange.MPEG):
            return luma, 0, (1 << bits) - 1
        return luma, 16 << bits - 8, 235 << bits - 8


class Painter:
    """Makes upright RGB pictures of one size, no side of which is longer than `max_side`."""

    def __init__(self, layout: PictureLayout, max_side: int | None) -> None:
        if max_side is not None and max_side < 1:
            raise UsageError(f"max_side must be at least 1, not {max_side}")
        self._layout = layout
        self._reformatter = VideoReformatter()
        scale = min(max_side / max(layout.width, layout.height), 1) if max_side else 1
        shape = max(round(layout.height * scale), 1), max(round(layout.width * scale), 1)
        self._shape = shape[::-1] if layout.transpose else shape

    def __call__(self, picture: Picture) -> Bytes:
        """Return a ``(row, column, RGB)`` array that the caller may draw on."""
        rgb = picture if isinstance(picture, np.ndarray) else _rgb(picture, self._reformatter)
        return _own_rgb(self._layout.turn(resize(rgb, *self._shape)))


def _own_rgb(pixels: Array) -> Bytes:
    return np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels.copy()


def resize(pixels: Array, height: int, width: int) -> Array:
    """Resize by averaging over areas."""
    # Stopping at twice the size wanted keeps the result as sharp as one step would.
    pixels = _halved(pixels, height, width, 4)
    # `INTER_AREA` averages only if neither side grows, as one may for pixels that are not square.
    reduced = min(width, pixels.shape[1]), min(height, pixels.shape[0])
    if reduced != pixels.shape[1::-1]:
        pixels = cv2.resize(pixels, reduced, interpolation=cv2.INTER_AREA)
    return pixels if reduced == (width, height) else cv2.resize(pixels, (width, height))


def luma_plane(picture: VideoFrame, dtype: np.dtype[np.generic]) -> Array:
    """A view of the first plane; of an interlaced picture one field."""
    plane, shape = picture.planes[0], (picture.height, picture.width)
    luma = np.ndarray(shape, dtype, cast(memoryview, plane), 0, (plane.line_size, dtype.itemsize))
    return luma[::2] if picture.interlaced_frame else luma


def _halved(pixels: Array, height: int, width: int, factor: int) -> Array:
    """Halve while `factor` times the size wanted. OpenCV vectorises that, but no other average."""
    while pixels.shape[0] >= factor * height and pixels.shape[1] >= factor * width:
        pixels = cv2.resize(pixels, ((pixels.shape[1] + 1) // 2, (pixels.shape[0] + 1) // 2))
    return pixels


def _rgb(picture: VideoFrame, reformatter: VideoReformatter) -> Array:
    """RGB as stored; of an interlaced picture one field, since the two show different moments."""
    rgb = reformatter.reformat(picture, format="rgb24", threads=1).to_ndarray()
    return rgb[::2] if picture.interlaced_frame else rgb


def _slice(span: tuple[float, float], length: int) -> slice:
    start = min(round(span[0] * length), length - 1)
    return slice(start, max(round(span[1] * length), start + 1))


@cache
def _luma_format(name: str) -> tuple[int, bool]:
    """The bits of a format's luma plane (0 if it has none), and whether full range is usual."""
    form = VideoFormat(name)
    planar = name.startswith(("yuv", "nv1", "nv2", "gray")) and not form.is_big_endian
    bits = form.components[0].bits if planar else 0
    return bits if bits <= 16 else 0, name.startswith(("yuvj", "gray"))
