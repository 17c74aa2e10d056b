"""Decoding a file from any frame on, with exactly the pictures that a whole read gives.

A packet is stamped with its index before it is decoded, so each picture says which frame it is
and a frame that never comes out is noticed, whether or not the decoder complains.
"""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.video.frame import PictureType, VideoFrame
from av.video.stream import VideoStream

from actionvote.video.container import choose_stream, has_flag, ignore_others, open_file
from actionvote.video.frame_index import FrameIndex

Packet: TypeAlias = "av.Packet[VideoStream]"

Decoded = tuple[int, VideoFrame | None, str | None]
"""A frame's number, its picture if it has one, and what is wrong with it, if anything."""

UNDECODED, DAMAGED = "could not be decoded", "is damaged"

_PLACEHOLDER = 16  # bytes: MPEG-4 says "as before" in fewer, and then gives no picture


class Effort(NamedTuple):
    """How to decode."""

    threads: int = 1
    rough: bool = False
    """Leave block edges unsmoothed in frames that no other is predicted from, so nothing drifts."""


def decode_file(
    path: Path, name: str, frame_index: FrameIndex, first: int, effort: Effort
) -> Generator[Decoded, None, None]:
    """Yield every frame, from a sound keyframe at or before number `first` to the last."""
    given = -1
    if effort.threads > 1 and not (frame_index.counted or frame_index.losses):
        with closing(_decode_near(path, name, frame_index, first, effort)) as frames:
            for number, picture, fault in frames:
                if picture is None or fault:
                    break  # Threads swallow errors and hide damage in their own way.
                yield number, picture, fault
                first, given = max(first, number), number
            else:
                return
    with closing(
        _decode_near(path, name, frame_index, first, effort._replace(threads=1))
    ) as frames:
        yield from (frame for frame in frames if frame[0] > given)


def can_enter(path: Path, name: str, frame_index: FrameIndex, key: int) -> bool:
    """Whether decoding can start at ``frame_index.keyframes[key]``."""
    with closing(_decode_from(path, name, frame_index, key, Effort())) as frames:
        return _is_sound(next(frames, None))


def _decode_near(
    path: Path, name: str, frame_index: FrameIndex, first: int, effort: Effort
) -> Generator[Decoded, None, None]:
    """Try the last keyframe up to `first`, then ever earlier ones, then the file's start."""
    numbers = frame_index.key_numbers
    key, stride = int(np.searchsorted(numbers, first, "right")) - 1, 1
    while key >= 0 and numbers[key] > 0:
        with closing(_decode_from(path, name, frame_index, key, effort)) as frames:
            head = next(frames, None)
            if head is not None and _is_sound(head) and head[0] <= first:
                yield head
                yield from frames
                return
        key, stride = key - stride, 2 * stride
    yield from _decode_from(path, name, frame_index, None, effort)


def _is_sound(frame: Decoded | None) -> bool:
    """Whether a picture owes nothing to earlier ones. Not all that is flagged as key does."""
    if frame is None:
        return False
    _, picture, fault = frame
    whole = (PictureType.I, PictureType.NONE)
    return picture is not None and not fault and picture.key_frame and picture.pict_type in whole


def _decode_from(
    path: Path, name: str, frame_index: FrameIndex, key: int | None, effort: Effort
) -> Generator[Decoded, None, None]:
    """Decode from a keyframe, or from the file's start if `key` is None."""
    for seek in (True, False):
        with open_file(path, name, probe=frame_index.reorder_depth is None) as container:
            stream = choose_stream(container, name)
            ignore_others(stream)
            codec = stream.codec_context
            codec.thread_count, codec.thread_type = effort.threads, "FRAME"
            if frame_index.reorder_depth is not None:
                codec.reorder_depth = frame_index.reorder_depth
            if effort.rough and codec.name == "h264":
                codec.options["skip_loop_filter"] = "noref"
            if key is None:
                yield from _number(stream, _packets(container, stream), 0, frame_index)
                return
            index = int(frame_index.keyframes["index"][key])
            _prime(container, stream)
            if seek:
                packets = _seek(container, stream, frame_index, key)
            else:
                packets = islice(_packets(container, stream), index - 1, None)
            if packets is not None:
                yield from _number(stream, packets, index, frame_index)
                return


def _packets(container: InputContainer, stream: VideoStream) -> Iterator[Packet]:
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except av.FFmpegError:
        return  # The index has met the same error, and reports it.


def _prime(container: InputContainer, stream: VideoStream) -> None:
    """Show the decoder the first packet, which alone names the encoder and so its quirks."""
    codec = stream.codec_context
    codec.skip_frame = "ALL"
    with suppress(av.FFmpegError):
        codec.decode(next(_packets(container, stream), None))
    codec.flush_buffers()
    codec.skip_frame = "DEFAULT"


def _seek(
    container: InputContainer, stream: VideoStream, frame_index: FrameIndex, key: int
) -> Iterator[Packet] | None:
    """The packets from a keyframe on, or None if seeking does not lead to it."""
    target = frame_index.keyframes[key]
    position, size = int(target["position"]), int(target["size"])
    try:
        if has_flag(container, Flags.ts_discont | Flags.no_timestamps):
            before = int(frame_index.keyframes["position"][key - 1]) if key else 0
            container.seek(before, unsupported_byte_offset=True)
        else:
            container.seek(int(target["stamp"]), stream=stream)
    except av.FFmpegError:
        return None
    packets = _packets(container, stream)
    for packet in packets:
        if packet.pos == position and packet.size == size:
            return chain([packet], packets)
        if (packet.pos or 0) > position:
            break
    return None


def _number(
    stream: VideoStream, packets: Iterator[Packet], start: int, frame_index: FrameIndex
) -> Iterator[Decoded]:
    """Decode `packets`, of which the first has index `start`, and account for every frame."""
    codec, counted = stream.codec_context, frame_index.counted
    numbers = frame_index.numbers.data
    # After a seek, the frames that are shown before the keyframe are not due.
    due = None if start else 0
    place = start - 1
    failed: set[int] = set()
    placeholders: set[int] = set()
    for index, packet in enumerate(chain(islice(packets, len(numbers) - start), [None]), start):
        if packet is not None:
            packet.pts = packet.dts = index
            if packet.size < _PLACEHOLDER:
                placeholders.add(numbers[index])
        try:
            pictures = codec.decode(packet)
        except av.FFmpegError:
            if packet is not None:
                failed.add(numbers[index])
            continue
        for picture in pictures:
            if counted:
                # A decoder runs `reorder_depth` packets behind; `dts` is the packet it had reached.
                place = max(place + 1, (picture.dts or 0) - codec.reorder_depth)
            else:
                place = place + 1 if picture.pts is None else picture.pts
            if place >= len(numbers):
                continue
            number = numbers[place]
            if due is None:
                due = number
                if failed and max(failed) >= numbers[start]:
                    return
            if number < max(due, 0):
                continue
            if number > due:
                yield from _absent(range(due, number), failed, placeholders)
            yield number, picture, DAMAGED if picture.is_corrupt else None
            due = number + 1
    if due is not None:
        yield from _absent(range(due, len(frame_index.times)), failed, placeholders)


def _absent(numbers: range, failed: set[int], placeholders: set[int]) -> Iterator[Decoded]:
    """Report frames that gave no picture.

    One alone, without an error, is no loss: it is a second field, or a reference never shown.
    """
    lost = any(number >= numbers.start - 16 for number in failed)
    lost = lost or sum(number not in placeholders for number in numbers) > 1
    for number in numbers:
        yield number, None, UNDECODED if lost else None
