"""Finding white in pictures of more than 8 bits, which a camera may store in the low end of 16.

No file says how many of its bits are in use, so the brightest of its pictures does. White is the
same for a whole video, since a change in it would look like movement.
"""

from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np
from av.video.format import VideoFormat
from av.video.frame import VideoFrame

from actionvote.errors import InputError
from actionvote.runtime.arrays import Array, Bytes
from actionvote.video.pictures import Picture, luma_plane

FULL = 65535
"""White in 16 bits."""

_SAMPLES = 16  # pictures
_GLARE = 0.05  # the share of a picture that may be lost to white


def sample_numbers(count: int) -> list[int]:
    """Which of `count` pictures decide on white: some evenly spaced, from the first to the last."""
    return sorted({(count - 1) * sample // (_SAMPLES - 1) for sample in range(_SAMPLES)})


def deep_pixels(picture: Picture | None) -> Array | None:
    """The ``(row, column[, RGB])`` values as stored, if their type leaves white in doubt."""
    if isinstance(picture, np.ndarray):
        return None if picture.dtype == np.uint8 else picture
    if picture is None or not _has_16_bits(picture.format.name):
        return None
    if picture.format.name.startswith("yuv"):
        order = ">u2" if picture.format.is_big_endian else "<u2"
        return luma_plane(picture, np.dtype(order)).astype(np.uint16, copy=False)
    grey = picture.format.name.startswith(("gray", "ya"))
    pixels = picture.reformat(format="gray16le" if grey else "rgb48le", threads=1).to_ndarray()
    return pixels[::2] if picture.interlaced_frame else pixels


def find_white(pictures: Iterable[Array], least: int = 1) -> int:
    """The least of 1, 255, 511, 1023... that holds all of `pictures` but their hot pixels."""
    white = least
    for pixels in pictures:
        if pixels.max() >= white + 1:
            # What is thinner than three pixels goes: also a hot column, or a row of metadata.
            plain = pixels if pixels.dtype == np.uint16 else pixels.astype(np.float32)
            peak = int(cv2.erode(plain, np.ones((3, 3), np.uint8)).max())
            white = max(white, 255, (1 << peak.bit_length()) - 1)
        if white == FULL and pixels.dtype == np.uint16:
            break
    return white


def to_bytes(pixels: Array, white: int) -> Bytes:
    """Scale a picture so that `white` is 255, or a higher value if much of it is brighter still.

    That saves a stretch in which the lights were on, and on which no sample fell.
    """
    if pixels.dtype != np.uint16:
        pixels = pixels.astype(np.float32)
    glimpse = pixels[::4, ::4]
    if np.count_nonzero(glimpse >= white + 1) > _GLARE * glimpse.size:
        white = find_white([pixels], white)
    scaled: Array = cv2.addWeighted(pixels, 255 / white, pixels, 0, 0, dtype=cv2.CV_8U)
    return scaled


def check_pixels(pixels: Array, name: str) -> Array:
    """Return a caller's array as ``(time, row, column[, RGB])``, or say why it is no video."""
    if not pixels.size or pixels.ndim < 3 or pixels.shape[3:] not in ((), (1,), (3,), (4,)):
        raise InputError(name, f"expected (time, row, column[, RGB]), not the shape {pixels.shape}")
    if pixels.ndim == 4:
        pixels = pixels[..., 0] if pixels.shape[3] == 1 else pixels[..., :3]
    if pixels.dtype.kind not in "buif":
        raise InputError(name, f"pixels must be numbers, not {pixels.dtype}")
    if pixels.dtype not in (np.uint8, np.uint16):
        low, high = pixels.min(), pixels.max()
        if not (low >= 0 and high <= FULL):
            raise InputError(name, f"pixels must lie between 0 and 65,535, not {low} and {high}")
    return pixels


def as_bytes(pictures: Array) -> Bytes:
    """Scale ``(time, row, column[, RGB])`` values to bytes."""
    if pictures.dtype == np.uint8:
        return pictures
    white = find_white(pictures[number] for number in sample_numbers(len(pictures)))
    converted = np.empty(pictures.shape, np.uint8)
    for row, pixels in zip(converted, pictures, strict=True):  # no floating-point copy of it all
        row[...] = to_bytes(pixels, white)
    return converted


class Exposure:
    """Scales the pictures of a live source to bytes, by the brightest so far."""

    def __init__(self) -> None:
        self._white = 1

    def __call__(self, picture: Picture) -> Picture:
        """Return `picture` itself if it needs no scaling."""
        if (pixels := deep_pixels(picture)) is None:
            return picture
        # In 16 bits, values of 0 and 1 are a dark start and not a mask.
        least = 255 if pixels.dtype == np.uint16 else 1
        self._white = find_white([pixels], max(self._white, least))
        if self._white == FULL and isinstance(picture, VideoFrame):
            return picture
        return to_bytes(pixels, self._white)


@cache
def _has_16_bits(name: str) -> bool:
    return "f16" not in name and (
        (name.startswith("bayer") and "16" in name) or VideoFormat(name).components[0].bits == 16
    )
