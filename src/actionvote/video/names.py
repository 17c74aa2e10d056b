"""Telling videos from the other files in a folder, by their names and a TIFF by its pages."""

import re
from collections import Counter
from pathlib import Path

from actionvote.runtime.stamps import Stamp
from actionvote.video.tiff import TIFF_SUFFIXES, is_stack

_VIDEOS = (
    ".264 .265 .3g2 .3gp .apng .asf .avi .cine .dav .divx .dv .f4v .flv .gif .h264 .h265 .hevc "
    ".ivf .m2t .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogv "
    ".qt .rm .rmvb .ser .tod .ts .vob .webm .wmv .wtv .y4m"
)
VIDEO_SUFFIXES = frozenset(_VIDEOS.split()) | TIFF_SUFFIXES
IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}

_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)


def is_stray(path: Path) -> bool:
    """Whether a file or folder is hidden, or was left there by an operating system."""
    return path.name.startswith(".") or path.name in _SYSTEM_FOLDERS


def has_video_suffix(path: Path) -> bool:
    """Whether `path` is named like a video file."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not is_stray(path)


def is_video_file(path: Path) -> bool:
    """Whether a search of its folder takes `path` for a video."""
    return has_video_suffix(path) and (path.suffix.lower() not in TIFF_SUFFIXES or is_stack(path))


def numbered_images(folder: Path) -> list[Path]:
    """Return the frames in `folder` by number, or nothing if it is not a folder of frames.

    They are its largest set of two or more images whose names differ only in their last number.
    Images that lie beside videos or folders are thumbnails.
    """
    entries = [entry for entry in folder.iterdir() if not is_stray(entry)]
    numbered, others = [], []
    for entry in entries:
        if entry.suffix.lower() not in IMAGE_SUFFIXES:
            if is_video_file(entry) or entry.is_dir():
                return []
        elif match := _NUMBERED.fullmatch(entry.stem):
            numbered.append(((match[1], match[3]), int(match[2]), entry))
        else:
            others.append(entry)
    numbered.sort()
    for pattern, count in Counter(pattern for pattern, _, _ in numbered).most_common(1):
        # Numbered TIFFs may each be a video. One of each set is opened to see.
        samples = {other: entry for other, _, entry in reversed(numbered)}
        if count > 1 and not any(map(is_stack, [*samples.values(), *others])):
            return [entry for other, _, entry in numbered if other == pattern]
    return []


def stamp_video(path: Path) -> Stamp:
    """Give the state of a file, or of a folder's frames whatever else is written there."""
    return Stamp.of(*numbered_images(path)) if path.is_dir() else Stamp.of(path)
