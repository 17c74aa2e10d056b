"""The latest packets of a live source, from which excerpts are taken without decoding anything."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from threading import Lock
from typing import Any, cast

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from actionvote.runtime.arrays import Bytes
from actionvote.video.container import MAX_PIXELS
from actionvote.video.pictures import Painter, PictureLayout, find_layout

KEPT_SECONDS, KEPT_BYTES = 60, 128 << 20
LONGEST, MOST_BYTES = 300, 256 << 20
"""Of an excerpt. A longer one keeps its beginning."""

_OVERHEAD = 200  # bytes that Python needs for a packet
_OF_PICTURES = "extradata", "width", "height", "pix_fmt", "codec_tag"
_OF_SOUND = "extradata", "sample_rate", "layout"


@dataclass(frozen=True)
class _Codec:
    """What it takes to decode a stream's packets once the stream has gone."""

    name: str
    settings: dict[str, Any]

    def decoder(self) -> Any:
        decoder = av.CodecContext.create(self.name, "r")
        decoder.options, decoder.thread_count = {"max_pixels": str(MAX_PIXELS)}, 1
        for name, value in self.settings.items():
            with suppress(TypeError, ValueError):  # The stream did not state it.
                setattr(decoder, name, value)
        return decoder


@dataclass(eq=False)
class _Connection:
    pictures: _Codec
    sound: _Codec | None
    layout: PictureLayout | None = None


@dataclass(eq=False, slots=True)
class _Packet:
    connection: _Connection
    data: bytes
    is_sound: bool
    is_key: bool
    stamp: float | None
    """On the stream's own clock."""
    arrival: float
    """The latest picture's time when it came."""
    time: float | None = None
    """That of its picture, once it has given one."""

    @property
    def size(self) -> int:
        return len(self.data) + _OVERHEAD


@dataclass(eq=False)
class Excerpt:
    """The packets of one connection that show the seconds ``[start, end)``."""

    start: float
    end: float = inf
    packets: list[_Packet] = field(default_factory=list)
    size: int = 0
    is_full: bool = False
    deliver: Callable[["Excerpt"], None] | None = None

    @property
    def layout(self) -> PictureLayout | None:
        return self.packets[0].connection.layout if self.packets else None

    def add(self, packet: _Packet) -> None:
        self.is_full |= self.size > MOST_BYTES or packet.arrival > self.start + LONGEST
        if not self.is_full and packet.connection is (self.packets or [packet])[0].connection:
            self.packets.append(packet)
            self.size += packet.size

    def pictures(self) -> Iterator[tuple[float, Bytes]]:
        """Yield times and upright RGB pictures."""
        if self.layout is None:
            return
        paint = Painter(self.layout, None)
        for packet, picture in self._decode(self.packets[0].connection.pictures, is_sound=False):
            if packet.time is not None and packet.time >= self.end:
                return
            if packet.time is not None and packet.time >= self.start:
                yield packet.time, paint(picture)

    def sound(self) -> Iterator[tuple[float, av.AudioFrame]] | None:
        """Give the sound, timed as the pictures are, if there is any."""
        known = ((p.time, p.stamp) for p in self.packets)
        shifts = (t - s for t, s in known if t is not None and s is not None and t >= self.start)
        shift = next(shifts, None)
        if shift is None or (codec := self.packets[0].connection.sound) is None:
            return None
        decoded = self._decode(codec, is_sound=True)
        return ((p.stamp + shift, frame) for p, frame in decoded if p.stamp is not None)

    def _decode(self, codec: _Codec, *, is_sound: bool) -> Iterator[tuple[_Packet, Any]]:
        decoder, own = codec.decoder(), [p for p in self.packets if p.is_sound == is_sound]
        for number in range(len(own) + 1):
            packet = av.Packet(own[number].data) if number < len(own) else None
            if packet is not None:
                packet.pts = number  # which tells whose each picture is, in whatever order
            with suppress(av.FFmpegError):
                for frame in decoder.decode(packet):
                    yield own[min(number if is_sound else frame.pts or 0, len(own) - 1)], frame


class Tape:
    """Filled by the thread that receives a source, while another asks for excerpts."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._packets: deque[_Packet] = deque()
        self._excerpts: list[Excerpt] = []
        self._unplaced: dict[int, _Packet] = {}
        self._connection: _Connection | None = None
        self._compressor: Any = None
        self._size, self._latest, self._passed = 0, 0.0, 0.0

    def connect(self, stream: VideoStream) -> Any:
        """Begin a connection. Return the streams whose packets are to be added."""
        sounds = [
            s for s in cast(InputContainer, stream.container).streams.audio if s.codec_context
        ]
        stream.codec_context.copy_opaque = True
        sound = _codec(sounds[0], _OF_SOUND) if sounds else None
        self._connection, self._compressor = _Connection(_codec(stream, _OF_PICTURES), sound), None
        if stream.name == "rawvideo":  # As they are, a few seconds would fill the tape.
            self._connection.pictures = _Codec("mjpeg", {})
        return [stream, *sounds[:1]]

    def add(self, packet: "av.Packet[Any]") -> None:
        """Keep a packet, before it is decoded."""
        connection, stream = self._connection, packet.stream
        if not (connection and stream and packet.size) or stream.name == "rawvideo":
            return
        stamp = None if packet.pts is None else float(packet.pts * (packet.time_base or 0))
        facts = stream.type == "audio", packet.is_keyframe, stamp, self._latest
        self._keep(kept := _Packet(connection, bytes(packet), *facts))
        if not kept.is_sound:
            packet.opaque = kept

    def show(self, picture: VideoFrame, number: int, stream: VideoStream) -> None:
        """Note that a picture was decoded. `place` follows, once its time is settled."""
        if (connection := self._connection) is None:
            return
        if connection.layout is None:
            connection.layout = find_layout(picture, "", aspect=stream.sample_aspect_ratio)
        if stream.name == "rawvideo":
            facts = False, True, picture.time, self._latest
            self._unplaced[number] = _Packet(connection, self._compress(picture), *facts)
            self._keep(self._unplaced[number])
        elif isinstance(picture.opaque, _Packet):
            self._unplaced[number] = picture.opaque

    def place(self, number: int, time: float) -> None:
        if packet := self._unplaced.pop(number, None):
            packet.time = time
        self._latest = time
        self._deliver()

    def disconnect(self) -> None:
        """End a connection. No excerpt waits for more of it."""
        self._connection = None
        self._deliver()

    def pass_time(self, time: float) -> None:
        """Say how far the pictures have been looked at. A pipe may be received far ahead."""
        self._passed = time

    def begin(self, event: float, start: float) -> Excerpt:
        """Gather from the second `start` on, in the connection that shows the second `event`."""
        excerpt = Excerpt(start)
        with self._lock:
            packets = list(self._packets)
            shown = (p for p in packets if p.time is not None and p.time >= event)
            connection = next(shown, packets[-1]).connection if packets else None
            packets = [packet for packet in packets if packet.connection is connection]
            keys = (n for n, p in enumerate(packets) if p.is_key and _at(p) <= start)
            first = max(keys, default=0)
            # Sound is sent ahead of its picture as often as behind.
            for number, packet in enumerate(packets):
                if number >= first or (packet.is_sound and packet.arrival >= start - 2):
                    excerpt.add(packet)
            self._excerpts.append(excerpt)
        return excerpt

    def finish(self, excerpt: Excerpt, end: float, deliver: Callable[[Excerpt], None]) -> None:
        """Have it delivered, from either thread, as soon as it reaches the second `end`."""
        excerpt.end, excerpt.deliver = end, deliver
        self._deliver()

    def drop(self, excerpt: Excerpt) -> None:
        with self._lock:
            self._excerpts.remove(excerpt)

    def _keep(self, packet: _Packet) -> None:
        with self._lock:
            self._packets.append(packet)
            self._size += packet.size
            for excerpt in self._excerpts:
                excerpt.add(packet)
            while len(self._packets) > 1 and (
                self._size > KEPT_BYTES or self._packets[0].arrival < self._passed - KEPT_SECONDS
            ):
                self._size -= self._packets.popleft().size

    def _deliver(self) -> None:
        with self._lock:
            for excerpt in list(self._excerpts):
                over = not excerpt.packets or excerpt.packets[0].connection is not self._connection
                if excerpt.deliver and (over or excerpt.is_full or self._latest >= excerpt.end):
                    self._excerpts.remove(excerpt)
                    excerpt.deliver(excerpt)

    def _compress(self, picture: VideoFrame) -> bytes:
        if self._compressor is None:
            self._compressor = codec = av.CodecContext.create("mjpeg", "w")
            codec.width, codec.height, codec.pix_fmt = picture.width, picture.height, "yuvj420p"
            codec.time_base, codec.thread_count = Fraction(1, 25), 1
            codec.options = {"qmin": "3", "qmax": "3"}
        picture = picture.reformat(format="yuvj420p", threads=1)
        picture.pts, picture.time_base = None, Fraction(1, 25)
        return b"".join(map(bytes, self._compressor.encode(picture)))


def _at(packet: _Packet) -> float:
    return inf if packet.time is None else packet.time


def _codec(stream: av.stream.Stream, names: tuple[str, ...]) -> _Codec:
    context: Any = stream.codec_context
    return _Codec(context.name, {name: getattr(context, name) for name in names})
