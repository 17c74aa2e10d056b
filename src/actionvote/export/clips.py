"""Events and moments cut out as videos, in a folder that can be taught from."""

import hashlib
import math
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, count
from pathlib import Path

import numpy as np

from actionvote.datasets.zones import Zones, plan_zones
from actionvote.errors import InputError, OutputError, UsageError
from actionvote.results.types import LabelledRange
from actionvote.results.wording import clock
from actionvote.runtime.arrays import Array, Bytes, Floats
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, passing_to
from actionvote.runtime.threads import count_jobs
from actionvote.video.container import open_file
from actionvote.video.frames import Box
from actionvote.video.names import is_stray
from actionvote.video.reader import read_pictures
from actionvote.video.sound import has_sound, read_sound, samples_from
from actionvote.video.source import Video, open_video
from actionvote.video.writer import write_video

MARGIN = 1.0
"""Seconds before and after."""
LONGEST_MARGIN = 20

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]|^[. ]|[. ]$')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE | re.DOTALL)
_SPARED = 256 << 20  # bytes
_LONGEST_NAME = 80  # bytes


def cut_clip(
    video: Video | StrPath | Array,
    start: float,
    end: float,
    path: StrPath,
    *,
    region: Box | None = None,
    jobs: int | None = 1,
) -> None:
    """Write the seconds ``[start, end)`` of a video, upright and with their sound, to `path`.

    The suffix picks the format. What lies outside the video, or outside `region`, is left out.
    """
    source, threads = open_video(video), count_jobs(jobs)
    if not start < end or end <= 0 or start >= source.duration:
        raise UsageError(f"{source.name} has nothing from {start:g} s to {end:g} s")
    if source.path and os.path.realpath(path) == os.path.realpath(source.path):
        raise UsageError(f"{path} is the video itself, and would be overwritten")
    # In slow footage, the frame that is on the screen at `start` began well before it.
    first = float(source.times[max(int(source.times.searchsorted(start + 1e-6)) - 1, 0)])
    with closing(read_pictures(source, start=first, end=end, threads=threads)) as frames:
        pictures = ((time, crop(rgb, region)) for _, time, rgb in frames)
        sound = samples_from(read_sound(source, first), first) if has_sound(source) else None
        write_clip(path, pictures, sound, _origin(source, start, end, region), threads=threads)


def write_clip(
    path: StrPath,
    pictures: Iterable[tuple[float, Bytes]],
    sound: Iterable[Floats] | None,
    comment: str,
    *,
    threads: int = 1,
) -> None:
    """Write pictures with their times counted from the first, at which `sound` begins."""
    pictures = iter(pictures)
    head = next(pictures, None)
    timed = ((time - head[0], rgb) for time, rgb in chain([head], pictures)) if head else ()
    write_video(path, timed, sound=sound, comment=comment, threads=threads)


def save_clips(
    found: Iterable[LabelledRange],
    folder: StrPath,
    *,
    margin: float = MARGIN,
    zones: Zones | None = None,
    jobs: int | None = 1,
    on_error: OnError | None = None,
) -> list[Path]:
    """Cut each event or moment out of its recording, as ``folder/LABEL/NAME.mp4``.

    No file is replaced, and a clip that is there already is not cut again. Returns the paths.

    Parameters
    ----------
    margin
        Seconds before and after.
    zones
        Those in which the events were found. Each clip then shows its zone alone.
    on_error
        Called for each clip that cannot be made. Without it, the first raises.
    """
    clips, paths = ClipFolder(folder, margin=margin, zones=zones, jobs=jobs), []
    for each in (each for each in found if getattr(each, "state", "end") == "end"):
        with passing_to(on_error):
            paths.append(clips.cut(each))
    return paths


class ClipFolder:
    """Names and cuts the clips of `save_clips`. What cannot work is refused here, at once."""

    def __init__(
        self,
        folder: StrPath,
        *,
        margin: float = MARGIN,
        zones: Zones | None = None,
        jobs: int | None = 1,
    ) -> None:
        if not 0 <= margin <= LONGEST_MARGIN:
            raise UsageError(f"expected a margin from 0 to {LONGEST_MARGIN} s, got {margin}")
        self.folder, self.margin, self._jobs = Path(folder), margin, jobs
        self._zones = None if zones is None else plan_zones(zones)
        self._video: tuple[str, Video] | None = None
        nearest = _nearest(self.folder)
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise OutputError(folder, f"cannot be written: {nearest} is not a writable folder")

    def check_room(self, path: Path, size: int) -> None:
        """Refuse a clip of about `size` bytes that would leave the disk no room for events."""
        with suppress(OSError):
            disk = shutil.disk_usage(_nearest(path))
            if disk.free < size + min(_SPARED, disk.total // 10):
                raise OutputError(path, "is not written: the disk is nearly full")

    def cut(self, found: LabelledRange) -> Path:
        """Cut one clip from a recording, unless it is there, and give its path."""
        if self._video is None or self._video[0] != found.video:
            self._video = found.video, open_video(found.video)
        video, region = self._video[1], self.region(found)
        start, end = found.start - self.margin, found.end + self.margin
        origin = _origin(video, start, end, region)
        time = "{}h{}m{}s".format(*clock(found.start).split(":"))
        paths = self.paths(found, f"{plain_name(Path(found.video).stem)}_{time}")
        path = next(p for p in paths if not os.path.lexists(p) or _comment(p) == origin)
        if not path.exists():
            self.check_room(path, round((end - start) * video.width * video.height))
            cut_clip(video, start, end, path, region=region, jobs=self._jobs)
        return path

    def region(self, found: LabelledRange) -> Box | None:
        """Give the part of the picture that a clip shows, if that is not all of it."""
        return self._zones(found.video).get(getattr(found, "zone", "")) if self._zones else None

    def paths(self, found: LabelledRange, stem: str) -> Iterator[Path]:
        """Yield the names that a clip may have, the plainest first."""
        zone = getattr(found, "zone", None)
        stem += "" if zone is None else f"_{plain_name(zone)}"
        for number in count(1):
            suffix = f"-{number}.mp4" if number > 1 else ".mp4"
            yield self.folder / plain_name(found.label) / (stem + suffix)


def plain_name(text: str) -> str:
    """Make any text the name of one visible file, on any system. Odd characters become ``%2F``."""
    name = _UNSAFE.sub(lambda odd: f"%{ord(odd[0]):02X}", text) or "%"
    if _DEVICES.fullmatch(name) or is_stray(Path(name)):
        name = f"%{ord(name[0]):02X}{name[1:]}"
    if len(encoded := name.encode()) > _LONGEST_NAME:
        kept = encoded[: _LONGEST_NAME - 9].decode(errors="ignore")
        name = f"{kept}-{hashlib.sha256(encoded).hexdigest()[:8]}"
    return name


def crop(picture: Bytes, region: Box | None) -> Bytes:
    """Keep the part of a picture that `region` covers, and at least a pixel."""
    if region is None:
        return picture
    x1, y1 = np.clip(region[:2], 0, np.subtract(picture.shape[1::-1], 1)).astype(int).tolist()
    return picture[y1 : max(math.ceil(region[3]), y1 + 1), x1 : max(math.ceil(region[2]), x1 + 1)]


def _nearest(path: Path) -> Path:
    """Give a path or, if it does not exist, the nearest folder above it that does."""
    return next(filter(os.path.exists, (path, *path.absolute().parents)))


def _origin(video: Video, start: float, end: float, region: Box | None) -> str:
    """The clip's comment tag, which tells it from any other and gives no path away."""
    facts = video.stamp and video.stamp.head, round(start, 3), round(end, 3), region
    return f"Cut by actionvote: {hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"


def _comment(path: Path) -> str | None:
    with suppress(InputError), open_file(path, path.name, probe=False) as container:
        return container.metadata.get("comment")
    return None
