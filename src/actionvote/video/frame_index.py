"""When each frame of a file is shown and where decoding may start, found without decoding.

Headers lie about counts and rates, so both come from one pass over the packets. A packet's
*index* is its place in the file; a frame's *number* is its place on the screen.
"""

from array import array
from dataclasses import dataclass, replace
from itertools import pairwise
from math import nan

import av
import numpy as np
from av.format import Flags
from av.video.stream import VideoStream

from actionvote.errors import InputError
from actionvote.runtime.arrays import Array, Floats, Ints, Records
from actionvote.video.bursts import spread_bursts
from actionvote.video.container import has_flag, is_self_describing
from actionvote.video.damage import Loss, find_damage, skips_packets
from actionvote.video.frames import RATE

CLOCK_JUMP = 10.0
"""Seconds. In a broadcast stream, a longer step forward is a new clock and not a pause."""

MAX_PAUSE = 3600.0
"""Seconds. In any file, a longer step forward is a broken clock."""

PACKET = np.dtype(
    [(field, np.float64) for field in ("pts", "dts", "length", "position", "size", "flags")]
)
KEY, HIDDEN, CORRUPT = 1, 2, 4

KEYFRAME = np.dtype([(field, np.int64) for field in ("index", "stamp", "position", "size")])


@dataclass(frozen=True, eq=False)
class FrameIndex:
    """The frames of a video stream."""

    times: Floats
    """Each frame's second, counted from the first."""
    duration: float
    numbers: Ints
    """Each packet's frame number: negative for one that is decoded but never shown."""
    keyframes: Records
    """The `KEYFRAME` packets that can be found again after a seek, in the order of the file."""
    counted: bool
    """The file does not say how frames are reordered: `numbers` goes by the decoder's output."""
    losses: tuple[Loss, ...]
    reorder_depth: int | None
    """How many frames the decoder holds back, where knowing that spares probing the file again."""
    offset: float = 0.0
    """Seconds from the container's start to the first frame. Negative if it opens with a burst."""
    container_duration: float = 0.0
    """Seconds from the container's start to the end of its sound, or 0 without any."""

    @property
    def key_numbers(self) -> Ints:
        """The frame number of each of the `keyframes`."""
        return np.asarray(self.numbers[self.keyframes["index"]])

    def starting_at(self, first: int) -> "FrameIndex":
        """Leave out the frames before number `first`."""
        origin = float(self.times[first])
        return replace(
            self,
            times=np.round(self.times[first:] - origin, 9),
            duration=round(self.duration - origin, 9),
            offset=round(self.offset + origin, 9),
            numbers=self.numbers - first,
            losses=tuple(Loss(max(time - origin, 0), text) for time, text in self.losses),
        )


def scan(stream: VideoStream, name: str, *, fps: float | None = None) -> FrameIndex:
    """Read every packet of `stream`. With `fps`, the file's own clock is ignored."""
    packets, strays, failure = _list_packets(stream)
    flags = packets["flags"].astype(np.uint8)
    shown = flags & HIDDEN == 0
    if not shown.any():
        raise InputError(name, "holds no frames")

    pts, dts = packets["pts"], packets["dts"]
    # AVI stores no display times, and those that FFmpeg makes up for it can be wrong.
    ordered = stream.container.format.name != "avi" and bool(np.isfinite(pts).all())
    stamps = pts if ordered else np.where(np.isnan(dts), pts, dts)
    unit = float(stream.time_base or 0)
    usual = _usual_step(stamps * unit)
    step = usual or 1 / stated_rate(stream)
    if usual is None:
        seconds, restarts = np.arange(len(packets)) * step, np.empty(0, np.intp)
    else:
        seconds = _fill_in((stamps - np.nanmin(stamps)) * unit, step)
        dated = _usual_step(dts * unit) is not None
        arrival = _fill_in((dts - np.nanmin(stamps)) * unit, step) if dated else seconds
        broadcast = has_flag(stream.container, Flags.ts_discont)
        restarts = _find_restarts(arrival, step, CLOCK_JUMP if broadcast else MAX_PAUSE)
        _join_clocks(seconds, restarts, step)

    order = np.flatnonzero(shown)[np.argsort(seconds[shown], kind="stable")]
    stamped = seconds[order] - seconds[order[0]]
    times = spread_bursts(stamped)
    offset, container_duration = _place(stream, stamps[order[0]] * unit)
    last = packets["length"][order[-1]] * unit
    if times is not stamped:
        offset, times, last = round(offset + float(times[0]), 6), times - times[0], step
        if not np.diff(stamped).all():  # Equal stamps do not tell how frames are reordered.
            order = np.sort(order)
    numbers = np.full(len(packets), -1, np.int32)
    numbers[order] = np.arange(len(order))
    if fps is not None:
        times, last, offset, container_duration = np.arange(len(order)) / fps, 1 / fps, 0.0, 0.0
    elif not (ordered and 0 < last < CLOCK_JUMP):
        last = step
    # Rounding makes a frame at 25 frames/s fall exactly on its working frame.
    times, duration = np.round(times, 9), round(float(times[-1] + last), 9)

    corrupt = flags & CORRUPT != 0
    if stream.container.format.name == "mpegts":
        late = np.flatnonzero(np.diff(dts) * unit > 1.5 * step)
        spans = packets["position"][late[:, None] + (0, 1)].astype(np.int64)
        corrupt[late] |= skips_packets(stream, spans)
    for back in (1, 2):  # Where two streams were joined, the packet counter jumps harmlessly.
        corrupt[np.maximum(restarts - back, 0)] = False
    suspects = times[numbers[corrupt & shown]]
    gaps = times[numbers[[index for index in strays if shown[index]]]]
    return FrameIndex(
        times=times,
        duration=duration,
        numbers=numbers,
        keyframes=_list_keyframes(packets, np.flatnonzero((flags & KEY != 0) & shown)),
        counted=stream.codec_context.has_b_frames and bool((np.diff(order) > 0).all()),
        losses=find_damage(stream, times, len(packets), suspects, gaps, failure),
        reorder_depth=stream.codec_context.reorder_depth if is_self_describing(stream) else None,
        offset=offset,
        container_duration=container_duration,
    )


def _place(stream: VideoStream, first: float) -> tuple[float, float]:
    """The `offset` and `container_duration` of a stream whose first frame is stamped `first`."""
    container = stream.container
    assert isinstance(container, av.container.InputContainer)
    if container.start_time is None or not container.streams.audio:
        return 0.0, 0.0
    start, length = container.start_time / av.time_base, (container.duration or 0) / av.time_base
    if "matroska" in container.format.name:  # It states when it ends, not how long it lasts.
        length -= start
    offset = round(float(first - start), 6)
    return offset if 0 < offset < MAX_PAUSE else 0.0, round(length, 6)


def _list_packets(stream: VideoStream) -> tuple[Records, list[int], str | None]:
    """The `PACKET` table, the packets that follow unread bytes, and why reading broke off."""
    rows, strays, failure = array("d"), [], None
    # Matroska's demuxer passes over damage in silence. Only the bytes left unread show it.
    tally = "matroska" in stream.container.format.name
    expected, wanted = None, stream.index
    container = stream.container
    assert isinstance(container, av.container.InputContainer)
    try:
        for packet in container.demux() if tally else container.demux(stream):
            size = packet.size
            if size and packet.stream_index == wanted:
                pts, dts, position = packet.pts, packet.dts, packet.pos
                if tally and expected is not None and (position or 0) > expected:
                    strays.append(len(rows) * rows.itemsize // PACKET.itemsize)
                flags = packet.is_keyframe + HIDDEN * packet.is_discard
                rows.extend(
                    (
                        nan if pts is None else pts,
                        nan if dts is None else dts,
                        packet.duration or 0,
                        -1 if position is None else position,
                        size,
                        flags + CORRUPT * packet.is_corrupt,
                    )
                )
                expected = position
            if expected is not None:
                expected += size + 64  # more than the headers of a block and a cluster
    except av.FFmpegError as error:
        failure = error.strerror
    return np.frombuffer(rows, PACKET), strays, failure


def _usual_step(seconds: Floats) -> float | None:
    """The median step between frames, or None if their timestamps do not tell them apart."""
    steps = np.diff(spread_bursts(np.sort(seconds[np.isfinite(seconds)])))
    steps = steps[steps > 0]
    return float(np.median(steps)) if len(steps) > len(seconds) // 50 else None


def stated_rate(stream: VideoStream) -> float:
    """The first believable rate among the codec's and the container's."""
    rates = stream.codec_context.framerate, stream.guessed_rate
    return next((float(rate) for rate in rates if rate and 1 <= rate <= 1000), RATE)


def _fill_in(seconds: Floats, step: float) -> Floats:
    """Continue from the last known time, by `step` a packet, where a time is missing."""
    index, known = np.arange(len(seconds)), np.isfinite(seconds)
    anchor = np.maximum.accumulate(np.where(known, index, known.argmax()))
    filled: Floats = seconds[anchor] + (index - anchor) * step
    return filled


def _find_restarts(arrival: Floats, step: float, longest: float) -> Ints:
    """The packets at which a new clock starts."""
    steps = np.diff(arrival)
    # A leap that is taken back later was a wild timestamp, not a pause.
    lowest_ahead = np.minimum.accumulate(arrival[::-1])[::-1][1:]
    wild = (steps > CLOCK_JUMP) & (lowest_ahead < arrival[1:] - steps / 2)
    return np.flatnonzero((steps < -1.5 * step) | (steps > longest) | wild) + 1


def _join_clocks(seconds: Floats, restarts: Ints, step: float) -> None:
    """Shift each stretch, in place, to begin one step after the one before."""
    for before, stretch in pairwise(np.split(seconds, restarts)):
        stretch += before.max() + step - stretch.min()


def _list_keyframes(packets: Records, indices: Ints) -> Records:
    # A packet is recognised by its position, which in ASF it may share with the one before.
    positions = packets["position"]
    indices = indices[positions[indices] > np.where(indices, positions[indices - 1], -1)]
    keys = packets[indices]
    stamps: Array = np.nan_to_num(np.fmin(keys["pts"], keys["dts"])).clip(-(2**62), 2**62)
    keyframes = np.empty(len(keys), KEYFRAME)
    keyframes["index"], keyframes["stamp"] = indices, stamps
    keyframes["position"], keyframes["size"] = keys["position"], keys["size"]
    return keyframes
