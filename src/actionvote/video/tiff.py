"""Multi-page TIFF, as ImageJ, tifffile and microscopes write it.

A *stack* may have several *planes* for each frame: a hyperstack's channels and depths.
"""

import json
import logging
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from math import inf, prod
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal
from xml.etree import ElementTree

import numpy as np

from actionvote.errors import InputError
from actionvote.runtime.arrays import Array, Ints
from actionvote.video.container import check_size
from actionvote.video.damage import Loss

if TYPE_CHECKING:
    from tifffile import TiffFile

TIFF_SUFFIXES = frozenset({".btf", ".tif", ".tiff"})

_SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_FEWEST = 5  # pages; fewer are usually the channels of one picture, or its thumbnails
_SECONDS = {"ns": 1e-9, "ms": 1e-3, "msec": 1e-3, "min": 60, "h": 3600, "hr": 3600, "hour": 3600}
_SECONDS |= dict.fromkeys(["us", "usec", "\N{MICRO SIGN}s", r"\u00B5s"], 1e-6)

# Its complaints about a damaged file would be printed, beside the losses that we report.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@dataclass(frozen=True, eq=False)
class Stack:
    """Where the frames of a TIFF file lie, so that reading one needs no walk through the rest."""

    offsets: Ints
    """``(frame, plane)``: the byte at which each page begins."""
    bare: bool
    """Only the first page has a header, and `offsets` lead to pixels like its own."""
    interval: float | None
    """Seconds a frame, if the file states them."""
    cut: bool

    def losses(self, end: float) -> tuple[Loss, ...]:
        """What is known to be missing, given the time of the last frame."""
        return (Loss(end, f"the file is cut short after {end:.2f} s"),) if self.cut else ()


def is_tiff(path: Path) -> bool:
    """Whether a file begins as a TIFF does."""
    with path.open("rb") as file:
        return file.read(4) in _SIGNATURES


def is_stack(path: Path) -> bool:
    """Whether a file that was found in a folder is a TIFF with enough pages to be a video."""
    if path.suffix.lower() not in TIFF_SUFFIXES or not path.is_file():
        return False
    with suppress(InputError), _open(path, path.name) as tiff:
        with suppress(IndexError):
            return tiff.pages[_FEWEST - 1].shape == tiff.pages.first.shape
        return _is_bare(tiff) and _count_bare(tiff) >= _FEWEST
    return False


def scan_stack(path: Path, name: str) -> Stack:
    """List the frames of a TIFF file."""
    with _open(path, name) as tiff:
        first, cut = tiff.pages.first, _is_cut(tiff)
        check_size(first.imagewidth, first.imagelength, name)
        if bare := _is_bare(tiff):
            axes, shape = _stated_axes(tiff)
            count = min(prod(shape), _count_bare(tiff))
            cut = count < prod(shape)
            offsets = first.dataoffsets[0] + first.nbytes * np.arange(count)
        else:
            axes, shape, offsets = _list_pages(tiff, name)
        frames = _by_frame(offsets, axes, shape)
        if len(frames) < 2:
            cause = "is cut short after its first picture" if cut else "is a single picture"
            raise InputError(name, f"{cause}, not a video")
        return Stack(frames, bare, _stated_interval(tiff), cut)


def read_stack(
    path: Path, name: str, stack: Stack, first: int
) -> Generator[Array | None, None, None]:
    """Yield the frames from number `first` on, with None for one that cannot be decoded.

    A frame is ``(row, column[, RGB])``, and has the brightest of its planes at each pixel.
    """
    with _open(path, name) as tiff:
        for offsets in stack.offsets[first:]:
            try:
                planes = (_read_plane(tiff, offset, stack.bare) for offset in offsets.tolist())
                pixels = reduce(np.maximum, planes)
            except Exception:  # Each codec has an error of its own.
                pixels = None
            yield pixels


@contextmanager
def _open(path: Path, name: str) -> Iterator["TiffFile"]:
    from tifffile import TiffFile  # Most runs never need it.

    # Read as their makers meant, OME and Micro-Manager's kinds open the other files of their set.
    alone: dict[str, Any] = dict.fromkeys(["_multifile", "is_mmstack", "is_ndtiff"], False)
    try:
        with path.open("rb") as file, TiffFile(file, is_scanimage=False, **alone) as tiff:
            yield tiff
    except InputError:
        raise
    except OSError as error:
        raise InputError(name, f"cannot be read: {error.strerror}") from error
    except Exception as error:  # Damage shows as whatever error the parser runs into.
        raise InputError(name, "is a damaged TIFF file") from error


def _is_cut(tiff: "TiffFile") -> bool:
    """Whether the last page that was found leads on to another."""
    form, last = tiff.tiff, tiff.pages[len(tiff.pages) - 1]
    tiff.filehandle.seek(last.offset)
    order: Literal["little", "big"] = "little" if tiff.byteorder == "<" else "big"
    tags = int.from_bytes(tiff.filehandle.read(form.tagnosize), order)
    tiff.filehandle.seek(last.offset + form.tagnosize + tags * form.tagsize)
    return tiff.filehandle.read(form.offsetsize) != bytes(form.offsetsize)


def _is_bare(tiff: "TiffFile") -> bool:
    """Whether headers are missing that would follow all the pixels: cut off, or left out.

    ImageJ leaves them out of a file of over 4 GB.
    """
    first, pages = tiff.pages.first, tiff.pages
    if not ((first.is_imagej or first.is_shaped) and first.is_final):
        return False
    start = first.dataoffsets[0]
    if start < first.offset or (len(pages) > 1 and pages[1].offset < start + 2 * first.nbytes):
        return False
    return prod(_stated_axes(tiff)[1]) > len(pages)


def _count_bare(tiff: "TiffFile") -> int:
    """How many pictures like the first fit between its header and the file's end."""
    first = tiff.pages.first
    return (tiff.filehandle.size - first.dataoffsets[0]) // first.nbytes


def _stated_axes(tiff: "TiffFile") -> tuple[str, tuple[int, ...]]:
    """The letters and lengths of the axes along which the pages lie."""
    if sizes := tiff.imagej_metadata:
        shape = tuple(int(sizes.get(axis, 1)) for axis in ("frames", "slices", "channels"))
        return ("TZC", shape) if prod(shape) > 1 else ("I", (int(sizes.get("images", 1)),))
    series = tiff.series[0]
    count = series.ndim - series.keyframe.ndim
    return series.axes[:count], series.shape[:count]


def _list_pages(tiff: "TiffFile", name: str) -> tuple[str, tuple[int, ...], Ints]:
    """The axes and the offsets of the pages that make the video."""
    first, pages = tiff.pages.first, tiff.pages
    # Written a frame at a time, each page is a series of its own, and those are slow to list.
    singly = first.is_shaped and len(pages) > 1 and pages[1].aspage().is_shaped
    if first.is_imagej and not first.is_ome and prod(_stated_axes(tiff)[1]) >= len(pages):
        return *_stated_axes(tiff), np.array([page.offset for page in pages])
    if (first.is_ome or first.is_shaped or first.is_fluoview) and not singly:
        main = max(tiff.series, key=lambda series: series.size)
        alike = [series for series in tiff.series if series.shape == main.shape]
        count = main.ndim - main.keyframe.ndim
        if main.kind == "ome" and count and len(alike) > 1:
            cause = f"holds {len(alike)} recordings; save each in a file of its own"
            raise InputError(name, cause)
        if count > 1:
            offsets = [page.offset for series in alike for page in series if page]
            return main.axes[:count], main.shape[:count], np.array(offsets)
        if first.is_ome and main.kind != "ome" and _is_ome_hyperstack(tiff):
            raise InputError(name, "is part of a hyperstack; save that as one file")
    found = []
    with suppress(ValueError):  # The last page of a file that is cut short.
        for page in pages:
            if not page.aspage().is_reduced:
                found.append((page.shape, page.offset))
    usual = Counter(shape for shape, _ in found).most_common(1)[0][0]
    offsets = [offset for shape, offset in found if shape == usual]
    return "I", (len(offsets),), np.array(offsets)


def _by_frame(offsets: Ints, axes: str, shape: tuple[int, ...]) -> Ints:
    """Arrange pages as ``(frame, plane)``. Where no axis is called time, the longest is."""
    if not shape:
        return offsets[:1, None]
    named = "T" in axes and shape[axes.index("T")] > 1
    time = axes.index("T") if named else int(np.argmax(shape))
    # The pages at hand may be fewer or more than stated, along the outermost axis that has any.
    outer = next((axis for axis, length in enumerate(shape) if length > 1), 0)
    inner = shape[outer + 1 :]
    whole = offsets[: len(offsets) // prod(inner) * prod(inner)].reshape(-1, *inner)
    if not whole.size:
        return offsets[:1, None]
    frames = np.moveaxis(whole, time - outer, 0)
    return frames.reshape(len(frames), -1)


def _ome_pixels(tiff: "TiffFile") -> ElementTree.Element | None:
    with suppress(ElementTree.ParseError):
        return ElementTree.fromstring(tiff.ome_metadata or "").find(".//{*}Pixels")
    return None


def _is_ome_hyperstack(tiff: "TiffFile") -> bool:
    if (pixels := _ome_pixels(tiff)) is None:
        return False
    frames, *planes = (int(pixels.get(f"Size{axis}", 1)) for axis in "TZC")
    return frames > 1 and prod(planes) > tiff.pages.first.samplesperpixel


def _stated_interval(tiff: "TiffFile") -> float | None:
    """The first believable one among OME's, ImageJ's and that in tifffile's own notes."""
    stated = []
    with suppress(TypeError, ValueError):
        if (pixels := _ome_pixels(tiff)) is not None:
            unit = pixels.get("TimeIncrementUnit", "s")
            stated.append(float(pixels.get("TimeIncrement", 0)) * _SECONDS.get(unit, 1))
            taken = {
                int(plane.get("TheT", 0)): float(plane.attrib["DeltaT"])
                * _SECONDS.get(plane.get("DeltaTUnit", "s"), 1)
                for plane in pixels.iterfind("{*}Plane[@DeltaT]")
            }
            if len(taken) > 1:
                stated.append((taken[max(taken)] - taken[min(taken)]) / (max(taken) - min(taken)))
        notes = tiff.imagej_metadata or json.loads(tiff.pages.first.shaped_description or "{}")
        stated.append(float(notes.get("finterval", 0)) * _SECONDS.get(notes.get("tunit", "s"), 1))
        stated.append(1 / (float(notes.get("fps", 0)) or inf))
    return next((interval for interval in stated if 0 < interval < inf), None)


def _read_plane(tiff: "TiffFile", offset: int, bare: bool) -> Array:
    from tifffile import PHOTOMETRIC, TiffPage

    tiff.filehandle.seek(offset)
    if bare:
        page = tiff.pages.first
        assert page.dtype is not None
        stored = tiff.byteorder + page.dtype.char
        pixels = tiff.filehandle.read_array(stored, page.size).reshape(page.shape)
    else:
        page = TiffPage(tiff, index=0)
        check_size(page.imagewidth * page.imagedepth, page.imagelength, "")
        pixels = page.asarray(maxworkers=1)
    if "S" in page.axes:
        pixels = np.moveaxis(pixels, page.axes.index("S"), -1)
        colour = pixels.shape[-1] > 2 and page.photometric != PHOTOMETRIC.PALETTE
        pixels = pixels[..., :3] if colour else pixels[..., 0]
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        pixels = page.colormap.T[pixels]
    if not pixels.size or pixels.shape[:2] != (page.imagelength, page.imagewidth):
        raise ValueError("the page is no flat picture")
    if page.photometric == PHOTOMETRIC.MINISWHITE and page.bitspersample in (1, 8):
        pixels = ~pixels
    if pixels.dtype == np.bool:
        return np.where(pixels, np.uint8(255), np.uint8(0))
    # Subtracting a background leaves negative values, and dividing by one leaves NaN.
    return np.nan_to_num(pixels, posinf=0).clip(0) if pixels.dtype.kind in "if" else pixels
