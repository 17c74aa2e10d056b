"""Signs that part of a file is missing, which FFmpeg reads past without an error."""

import os
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from av.video.stream import VideoStream
from numpy.lib.stride_tricks import sliding_window_view

from actionvote.runtime.arrays import Bytes, Floats, Ints, Mask

_TS_FORMS = (188, 0), (192, 4), (204, 0)  # a packet's bytes, and how many precede its header


class Loss(NamedTuple):
    """Something that could not be read, and the second at which it belongs."""

    time: float
    text: str


def find_damage(
    stream: VideoStream,
    times: Floats,
    packets: int,
    corrupt: Floats,
    after_unread: Floats,
    failure: str | None,
) -> tuple[Loss, ...]:
    """Put into words what a pass over the `packets` of `stream` has shown to be lost."""
    end = float(times[-1])
    losses = [Loss(time, f"data is missing at {time:.2f} s") for time in corrupt.tolist()]
    if len(after_unread):
        usual = np.median(np.diff(times))
        for time in after_unread.tolist():
            before = float(times[max(np.searchsorted(times, time) - 1, 0)])
            if time - before > 1.5 * usual:
                losses.append(Loss(before, f"data is missing from {before:.2f} s to {time:.2f} s"))

    kind = stream.container.format.name.split(",")[0]
    listed = len(stream.index_entries) if kind in ("mov", "avi") else 0
    with _open_bytes(stream) as file:
        cut = _is_cut(file, kind)
    if cut:
        of = f", at frame {packets} of {listed}" if listed > packets else ""
        losses.append(Loss(end, f"the file is cut short after {end:.2f} s{of}"))
    elif failure is not None:
        losses.append(Loss(end, f"nothing can be read after {end:.2f} s: {failure}"))
    elif listed > packets:
        losses.append(Loss(0, f"{listed - packets} of its {listed} frames are missing"))
    return tuple(sorted(losses))


def skips_packets(stream: VideoStream, spans: Ints) -> Mask:
    """Whether each ``(start, stop)`` in bytes of an MPEG-TS file lacks packets of `stream`.

    This tells lost frames from a camera that slowed down, which FFmpeg's flag often does not.
    """
    broken = np.zeros(len(spans), bool)
    with _open_bytes(stream) as file:
        for row, (start, stop) in enumerate(spans.tolist()):
            if 0 <= start < stop < start + (1 << 26):
                file.seek(start)
                data = np.frombuffer(file.read(stop - start + 8), np.uint8)
                broken[row] = not any(_counts_up(data, *form, stream.id) for form in _TS_FORMS)
    return broken


def _counts_up(data: Bytes, length: int, prefix: int, identifier: int) -> bool:
    """Whether `data` is all packets of `length`, with an unbroken counter for one stream."""
    heads = sliding_window_view(data, 4)[prefix::length].astype(int)
    ours = ((heads[:, 1] << 8 | heads[:, 2]) & 0x1FFF == identifier) & (heads[:, 3] & 0x10 != 0)
    return bool((heads[:, 0] == 0x47).all() and (np.diff(heads[ours, 3]) & 15 <= 1).all())


def _open_bytes(stream: VideoStream) -> BinaryIO:
    return Path(stream.container.name.removeprefix("file:")).open("rb")


def _is_cut(file: BinaryIO, kind: str) -> bool:
    """Whether the file ends inside its own structure. Stated counts and durations often lie."""
    size = os.fstat(file.fileno()).st_size
    if kind == "gif":
        file.seek(max(size - 64, 0))
        return not file.read().rstrip().rstrip(b"\0").endswith(b";")
    if kind == "mpegts":
        return all(size % packet for packet, _ in _TS_FORMS)
    if kind == "flv":  # Each tag is followed by its length.
        file.seek(size - 4)
        length = int.from_bytes(file.read(4))
        file.seek(max(size - 3 - length, 0))
        return int.from_bytes(file.read(3)) + 11 != length
    if kind not in _PART_LENGTHS:
        return False
    position = 0
    while position < size:
        file.seek(position)
        length = _PART_LENGTHS[kind](file.read(24).ljust(24, b"\0"))
        if length < 8:  # The length was left open, or this is some other program's trailer.
            return False
        position += length
    return position > size


def _box_length(head: bytes) -> int:
    if head[4:8] not in (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"sidx", b"uuid"):
        return 0
    length = int.from_bytes(head[:4])
    return int.from_bytes(head[8:16]) if length == 1 else length


def _riff_length(head: bytes) -> int:
    length = int.from_bytes(head[4:8], "little")
    return 8 + length if head[:4] == b"RIFF" and 0 < length < 0xFFFFFFFF else 0


def _ebml_length(head: bytes) -> int:
    if head[:4] not in (b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"):  # the header, a segment
        return 0
    width = 9 - head[4].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[4 : 4 + width]) & unknown
    return 0 if length == unknown else 4 + width + length


def _asf_length(head: bytes) -> int:
    objects = b"\x30\x26\xb2\x75", b"\x36\x26\xb2\x75"  # the header, the data
    return int.from_bytes(head[16:24], "little") if head[:4] in objects else 0


_PART_LENGTHS = {
    "mov": _box_length,
    "avi": _riff_length,
    "matroska": _ebml_length,
    "asf": _asf_length,
}
