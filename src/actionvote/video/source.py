"""What a video is: a file, a TIFF stack, a folder of numbered images or an array, probed once."""

import stat
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, islice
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
from actionvote.video.depth import (
    FULL,
    as_bytes,
    check_pixels,
    deep_pixels,
    find_white,
    sample_numbers,
    to_bytes,
)
from actionvote.video.frame_index import MAX_PAUSE, FrameIndex, scan
from actionvote.video.frames import RATE
from actionvote.video.names import is_stray, is_video_file, numbered_images, stamp_video
from actionvote.video.pictures import Picture, PictureLayout, find_layout
from actionvote.video.resample import count_frames
from actionvote.video.tiff import Stack, is_tiff, read_stack, scan_stack

MAX_SECONDS_A_FRAME = 10
"""A video of over an hour needs this many frames on average, or a tiny file could take days."""

Pictures = Generator[tuple[int, Picture | None, str | None], None, None]
"""Each frame's number, its picture if it has one, and what is wrong with it, if anything."""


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
    stack: Stack | None = field(default=None, repr=False)
    white: int | None = None
    """The stored value that is white, where the pixel format does not say: 4,095 for 12 bits."""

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

    @property
    def losses(self) -> tuple[Loss, ...]:
        """What is known to be missing before anything is decoded."""
        if self.stack is not None:
            return self.stack.losses(float(self.times[-1]))
        return self.frame_index.losses if self.frame_index else ()

    def decode(self, first: int, effort: Effort) -> Pictures:
        """Yield the frames from one with a picture, at or before number `first`."""
        with closing(self.decode_stored(first, effort)) as frames:
            for number, picture, fault in frames:
                # The pages of a stack need not all have the first one's depth.
                if (self.white or self.stack) and (pixels := deep_pixels(picture)) is not None:
                    picture = to_bytes(pixels, self.white or FULL)
                yield number, picture, fault

    def decode_stored(self, first: int, effort: Effort) -> Pictures:
        """Do the same, and leave the values as they are stored."""
        if self.array is not None:
            yield from ((n, self.array[n], None) for n in range(first, len(self.array)))
            return
        assert self.path is not None
        if self.frame_index is not None:
            yield from decode_file(self.path, self.name, self.frame_index, first, effort)
            return
        if self.stack is not None:
            yield from _decode_stack(self.path, self.name, self.stack, first)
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
        A video file, a multi-page TIFF, a folder of numbered images, or a
        ``(time, row, column[, RGB])`` array.
    fps : float, optional
        Frames a second. Arrays and images have 25 by default; a file has its own times.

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
        elif is_video_file(entry):
            yield entry


def _open_path(path: Path, name: str, fps: float | None) -> Video:
    try:
        status = path.stat()
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise InputError(name, "is a pipe or a device, which can only be read as a live source")
        stamp = stamp_video(path)
        if stat.S_ISDIR(status.st_mode):
            return replace(_open_images(path, name, fps or RATE), stamp=stamp)
        opener = _open_stack if is_tiff(path) else _open_file
    except OSError as error:
        raise InputError(name, f"cannot be read: {error.strerror}") from error
    if status.st_size == 0:
        raise InputError(name, "the file is empty")
    return replace(opener(path, name, fps), stamp=stamp)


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
    video = Video(
        name, path, layout, frame_index.times, frame_index.duration, frame_index=frame_index
    )
    return _with_white(video, picture)


def _open_stack(path: Path, name: str, fps: float | None) -> Video:
    stack = scan_stack(path, name)
    with closing(_decode_stack(path, name, stack, 0)) as frames:
        picture = next((picture for _, picture, _ in frames if picture is not None), None)
    if picture is None:
        raise InputError(name, "none of its pages can be decoded")
    timing = _even(len(stack.offsets), fps or (1 / stack.interval if stack.interval else RATE))
    return _with_white(Video(name, path, find_layout(picture, name), *timing, stack=stack), picture)


def _open_images(folder: Path, name: str, fps: float) -> Video:
    images = numbered_images(folder)
    if not images:
        raise InputError(name, "is a folder, but not one of numbered images")
    picture = next(filter(None, map(_read_image, images)), None)
    if picture is None:
        check_stated_size(images[0], name, formats=IMAGE_FORMATS)
        raise InputError(name, "none of its images can be decoded")
    names = tuple(image.name for image in images)
    video = Video(name, folder, find_layout(picture, name), *_even(len(names), fps), images=names)
    return _with_white(video, picture)


def _open_array(array: Array, fps: float) -> Video:
    name = "<array>"
    array = as_bytes(check_pixels(array, name))
    return Video(name, None, find_layout(array[0], name), *_even(len(array), fps), array=array)


def _with_white(video: Video, first: Picture) -> Video:
    """Find white, if the `first` picture leaves it in doubt."""
    if (pixels := deep_pixels(first)) is None:
        return video
    with closing(_sample(video)) as samples:
        deep = (one for one in map(deep_pixels, samples) if one is not None)
        white = find_white(chain([pixels], deep))
    # With all 16 bits in use, a decoded frame is as its format says, limited range and all.
    return video if white == FULL and isinstance(first, VideoFrame) else replace(video, white=white)


def _sample(video: Video) -> Generator[Picture | None, None, None]:
    """Yield sound pictures from all over a video."""
    count, index = len(video.times), video.frame_index
    wanted = sample_numbers(count)
    # Seeking pays only if there are keyframes between the samples.
    seekable = index is None or len(index.keyframes) >= len(wanted)
    for number in wanted if seekable else [0]:
        with closing(video.decode_stored(number, Effort())) as frames:
            chosen = islice(frames, 1) if seekable else (f for f in frames if f[0] in wanted)
            yield from (picture for _, picture, fault in chosen if not fault)


def _decode_stack(path: Path, name: str, stack: Stack, first: int) -> Pictures:
    for start in range(first, -1, -1):
        with closing(read_stack(path, name, stack, start)) as pictures:
            for number, picture in enumerate(pictures, start):
                if picture is None and number == start > 0:
                    break
                yield number, picture, UNDECODED if picture is None else None
            else:
                return


def _even(count: int, fps: float) -> tuple[Floats, float]:
    """The times and the duration of evenly spaced frames."""
    return np.round(np.arange(count) / fps, 9), count / fps


def _read_image(path: Path) -> VideoFrame | None:
    try:
        with open_file(path, path.name, formats=IMAGE_FORMATS) as container:
            return next(container.decode(choose_stream(container, path.name)), None)
    except InputError:
        return None
