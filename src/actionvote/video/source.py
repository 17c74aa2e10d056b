"""What a video is: a file, a folder of numbered images or an array, probed once."""

import stat
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from math import isfinite
from pathlib import Path

import numpy as np
from av.video.frame import VideoFrame

from actionvote.errors import InputError, UsageError
from actionvote.runtime.arrays import Array, Bytes, Floats
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, passing_to
from actionvote.runtime.stamps import Stamp
from actionvote.video.addresses import redact, scheme
from actionvote.video.container import IMAGE_FORMATS, check_stated_size, choose_stream, open_file
from actionvote.video.damage import Loss
from actionvote.video.decode import DAMAGED, UNDECODED, Effort, decode_file
from actionvote.video.frame_index import MAX_PAUSE, FrameIndex, scan
from actionvote.video.frames import RATE
from actionvote.video.names import has_video_suffix, is_stray, numbered_images, stamp_video
from actionvote.video.pictures import Picture, PictureLayout, as_pictures, find_layout
from actionvote.video.resample import count_frames

MAX_SECONDS_A_FRAME = 10
"""A video of over an hour needs this many frames on average, or a tiny file could take days."""


@dataclass(frozen=True, eq=False)
class Video:
    """A probed video. It holds no open file, and can be pickled and read by many threads."""

    name: str
    """As the user gave it, or ``"<array>"``."""
    path: Path | None
    """Absolute: the file or the folder of images."""
    layout: PictureLayout
    times: Floats = field(repr=False)
    """The second at which each source frame is shown, counted from the first."""
    duration: float
    """Seconds, including the last frame."""
    frame_index: FrameIndex | None = field(default=None, repr=False)
    images: tuple[str, ...] = field(default=(), repr=False)
    """The names of a folder's frames, in order."""
    array: Bytes | None = field(default=None, repr=False)
    stamp: Stamp | None = field(default=None, repr=False)
    """The state of `path` just before it was probed."""

    @property
    def width(self) -> int:
        """Upright, in square pixels."""
        return self.layout.width

    @property
    def height(self) -> int:
        """Upright, in square pixels."""
        return self.layout.height

    @property
    def fps(self) -> float:
        """Source frames a second, on average."""
        return round(len(self.times) / self.duration, 6)

    @property
    def offset(self) -> float:
        """Seconds by which the picture starts after the container: add it for a player's time."""
        return self.frame_index.offset if self.frame_index else 0.0

    @property
    def container_duration(self) -> float:
        """The length that a player shows: with `offset`, and sound that outlasts the picture."""
        stated = self.frame_index.container_duration if self.frame_index else 0.0
        return max(stated, round(self.offset + self.duration, 9))

    @property
    def length(self) -> int:
        """The number of working frames."""
        return count_frames(float(self.times[-1]), self.duration)

    def decode(
        self, first: int, effort: Effort
    ) -> Generator[tuple[int, Picture | None, str | None], None, None]:
        """Yield ``(number, picture, fault)`` from a frame with a picture, at or before `first`."""
        if self.array is not None:
            yield from ((n, self.array[n], None) for n in range(first, len(self.array)))
            return
        assert self.path is not None
        if self.frame_index is not None:
            yield from decode_file(self.path, self.name, self.frame_index, first, effort)
            return
        while (picture := _read_image(self.path / self.images[first])) is None and first:
            first -= 1
        for number in range(first, len(self.images)):
            if number > first:
                picture = _read_image(self.path / self.images[number])
            fault = UNDECODED if picture is None else DAMAGED if picture.is_corrupt else None
            yield number, picture, fault and f"{fault}: {self.images[number]}"


def open_video(source: StrPath | Array | Video, *, fps: float | None = None) -> Video:
    """Probe a video.

    Parameters
    ----------
    source : path, ndarray or Video
        A file, a folder of numbered images, or a ``(time, row, column[, RGB])`` array.
    fps : float, optional
        Frames a second. Arrays and images have 25 by default; a file has its own timestamps.

    Raises
    ------
    InputError
        If it is missing, is no video, has no frame that decodes, or is over a limit.
    """
    if isinstance(source, Video):
        return source
    if fps is not None and not (isfinite(fps) and fps > 0):
        raise UsageError(f"fps must be a positive number, not {fps}")
    if isinstance(source, np.ndarray):
        video = _open_array(source, fps or RATE)
    elif scheme(str(source)):
        raise InputError(redact(source), "is a network address, which is only read live")
    else:
        video = _open_path(Path(source).absolute(), redact(source), fps)
    if video.duration > max(MAX_PAUSE, MAX_SECONDS_A_FRAME * len(video.times)):
        cause = f"{len(video.times)} frames in {video.duration:.0f} s are too few to show actions"
        raise InputError(video.name, cause)
    return video


def find_videos(folder: StrPath, *, on_error: OnError | None = None) -> list[Path]:
    """Return the videos in `folder` and below it, sorted. A folder of numbered images is one.

    A subfolder that cannot be read goes to `on_error`, or without one raises `InputError`.
    """
    return sorted(_walk(Path(folder), frozenset(), on_error))


def _walk(folder: Path, above: frozenset[Path], on_error: OnError | None) -> Iterator[Path]:
    try:
        if (real := folder.resolve()) in above:  # a link that leads back up
            return
        if numbered_images(folder):
            yield folder
            return
        entries = [(entry, entry.is_dir()) for entry in folder.iterdir() if not is_stray(entry)]
    except OSError as error:
        raise InputError(folder, f"cannot be read: {error.strerror}") from error
    for entry, is_folder in entries:
        if is_folder:
            with passing_to(on_error):
                yield from _walk(entry, above | {real}, on_error)
        elif has_video_suffix(entry):
            yield entry


def _open_path(path: Path, name: str, fps: float | None) -> Video:
    try:
        status = path.stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise InputError(name, "is a pipe or a device, which can only be read as a live source")
        stamp = stamp_video(path)
        if stat.S_ISDIR(status.st_mode):
            return replace(_open_images(path, name, fps or RATE), stamp=stamp)
    except OSError as error:
        raise InputError(name, f"cannot be read: {error.strerror}") from error
    if status.st_size == 0:
        raise InputError(name, "the file is empty")
    return replace(_open_file(path, name, fps), stamp=stamp)


def _open_file(path: Path, name: str, fps: float | None) -> Video:
    with open_file(path, name) as container:
        stream = choose_stream(container, name)
        frame_index, aspect = scan(stream, name, fps=fps), stream.sample_aspect_ratio
    with closing(decode_file(path, name, frame_index, 0, Effort())) as frames:
        for first, picture, _ in frames:  # noqa: B007
            if picture is not None:
                break
        else:
            check_stated_size(path, name)
            raise InputError(name, "none of its frames can be decoded")
    if first:
        # B-frames that are stored after the first keyframe but shown before it are no loss.
        whole = bool(len(frame_index.keyframes)) and frame_index.keyframes["index"][0] == 0
        lost = not (
            whole and (frame_index.counted or frame_index.numbers[0] == first) and first <= 16
        )
        text = f"its first {first} frames ({frame_index.times[first]:.2f} s) {UNDECODED}"
        frame_index = frame_index.starting_at(first)
        if lost:
            frame_index = replace(frame_index, losses=(Loss(0, text), *frame_index.losses))
    layout = find_layout(picture, name, aspect=aspect)
    return Video(
        name, path, layout, frame_index.times, frame_index.duration, frame_index=frame_index
    )


def _open_images(folder: Path, name: str, fps: float) -> Video:
    images = numbered_images(folder)
    if not images:
        raise InputError(name, "is a folder, but not one of numbered images")
    picture = next(filter(None, map(_read_image, images)), None)
    if picture is None:
        check_stated_size(images[0], name, formats=IMAGE_FORMATS)
        raise InputError(name, "none of its images can be decoded")
    names = tuple(image.name for image in images)
    return Video(name, folder, find_layout(picture, name), *_even(len(names), fps), images=names)


def _open_array(array: Array, fps: float) -> Video:
    name = "<array>"
    array = as_pictures(array, name)
    return Video(name, None, find_layout(array[0], name), *_even(len(array), fps), array=array)


def _even(count: int, fps: float) -> tuple[Floats, float]:
    """The times and the duration of evenly spaced frames."""
    return np.round(np.arange(count) / fps, 9), count / fps


def _read_image(path: Path) -> VideoFrame | None:
    try:
        with open_file(path, path.name, formats=IMAGE_FORMATS) as container:
            return next(container.decode(choose_stream(container, path.name)), None)
    except InputError:
        return None
