"""The thread that reads a live source: its clock, its reconnections, and keeping up with it."""

import errno
import logging
from dataclasses import replace
from math import inf
from threading import Event, Thread
from time import monotonic

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from actionvote.errors import InputError
from actionvote.video.addresses import is_camera, redact, scheme
from actionvote.video.backlog import Backlog, dropped
from actionvote.video.bursts import Spreader
from actionvote.video.clocks import Clock, Pace, WallClock
from actionvote.video.connect import connect
from actionvote.video.container import OVER_LIMIT, choose_stream
from actionvote.video.damage import Loss
from actionvote.video.decode import DAMAGED, UNDECODED
from actionvote.video.depth import Exposure
from actionvote.video.frame_index import stated_rate
from actionvote.video.frames import RATE
from actionvote.video.pictures import Picture, Reducer, find_layout, plan_reducers
from actionvote.video.reading import Reading
from actionvote.video.resample import Resampler, count_frames
from actionvote.video.tape import Tape

_log = logging.getLogger(__name__)

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 5.0  # seconds between attempts to reconnect


class Receiver(Thread):
    """Fills `backlog` from a live source until that ends or `stopping` is set."""

    def __init__(
        self,
        address: str,
        backlog: Backlog,
        reading: Reading,
        *,
        max_lag: float,
        timeout: float,
        patience: float,
        wall: WallClock,
        tape: Tape | None,
    ) -> None:
        super().__init__(name="actionvote-live", daemon=True)
        self.stopping = Event()
        self.error: Exception | None = None
        self._address, self._source, self._backlog = address, redact(address), backlog
        self._reading, self._wall, self._tape = reading, wall, tape
        self._max_lag, self._timeout, self._patience = max_lag, timeout, patience
        self._reducers: list[Reducer] = []
        self._resampler: Resampler | None = None
        self._exposure, self._spreader = Exposure(), Spreader[tuple[int, Picture]]()
        self._clock = Clock(0, 1 / RATE)
        self._number = 0  # source frames so far
        self._next = 0  # the first working frame that has not been accounted for
        self._start: int | None = 0  # the working frame at which the run begins, once known
        self._heard = monotonic()  # when the last picture came
        self._origin = inf  # when time 0 was, going by the picture that came most promptly
        self._skipped: str | None = None  # why the coming gap is there, if by choice
        self._resumes = False  # whether the source is one that can come back

    def run(self) -> None:
        try:
            self._receive()
        except Exception as error:
            self.error = error
        finally:
            self._backlog.close()

    def _receive(self) -> None:
        wait = _FIRST_WAIT
        while True:
            before, failure = self._number, None
            try:
                with connect(self._address, timeout=self._timeout, stopping=self.stopping) as media:
                    self._listen(media)
            except av.ExitError:
                failure = f"no data for {self._timeout:g} s"
            except av.ArgumentError:
                failure = "not a kind of video that is read"
            except (av.FFmpegError, OSError) as error:
                failure = error.strerror
            # Raised only out here, errors carry no trace of FFmpeg's, which hold the password.
            if self.stopping.is_set():
                return
            if not self._reducers:
                raise InputError(self._source, f"cannot be read: {failure or 'no frame decodes'}")
            cause = failure or "closed by the other end"
            if self._number > before and (failure or self._resumes):
                self._end_run(f"the stream broke off at {self._clock.time:.2f} s: {cause}")
            self._end_run()
            if self._tape:
                self._tape.disconnect()
            if not self._resumes:
                return
            if monotonic() - self._heard >= self._patience:
                raise InputError(self._source, f"lost, and not back within {self._patience:g} s")
            if self._number > before:
                _log.warning("%s: %s; reconnecting", self._source, cause)
                wait = _FIRST_WAIT
            if self.stopping.wait(wait):
                return
            wait = min(2 * wait, _LONGEST_WAIT)

    def _listen(self, media: InputContainer) -> None:
        """Read one connection to its end."""
        if self._reducers and not media.streams.video:
            return  # It is not quite back yet.
        stream = choose_stream(media, self._source)
        web = scheme(self._address) in ("http", "https")
        remote = scheme(self._address) is not None or is_camera(self._address)
        finite = web and bool(media.size if media.format.name != "hls" else media.duration)
        if self._number and finite and media.format.name == "hls":
            self._resumes = False  # The broadcast is over, and its playlist would play again.
            return
        # Motion JPEG over HTTP has no timestamps, and is always a camera.
        unstamped = web and not finite and media.format.name == "mpjpeg"
        camera = unstamped or (remote and not web)
        self._resumes = remote and not finite and not (camera and media.duration)
        if self._backlog.drop is None and (finite or camera):
            self._backlog.drop = camera

        pace, first = Pace(), self._number == 0
        self._start = 0 if first else None
        self._clock = Clock(0, 1 / stated_rate(stream))
        try:
            self._decode(media, stream, unstamped, pace)
        except av.FFmpegError as error:
            self._show(stream.decode(None), stream, unstamped)
            # FFmpeg takes the end of a reply of unstated length for an error.
            if not (web and not finite and error.errno == errno.EIO):
                raise
        # A playlist says itself whether it is live, and its segments always come in bursts.
        if first and pace.outruns and not camera and media.format.name != "hls":
            self._resumes = False  # That was a recording, and would only play again.

    def _decode(
        self, media: InputContainer, stream: VideoStream, unstamped: bool, pace: Pace
    ) -> None:
        connected = monotonic()
        behind, skipped = 0.0, 0  # seconds that decoding has cost over real time; packets
        for packet in media.demux(self._tape.connect(stream) if self._tape else stream):
            if self.stopping.is_set():
                return
            if self._tape:
                self._tape.add(packet)
                if packet.stream_index != stream.index:
                    continue
            if skipped and packet.size and not (behind == 0 and packet.is_keyframe):
                behind, skipped = max(behind - self._clock.step, 0), skipped + 1
                continue
            if skipped:
                stream.codec_context.flush_buffers()
                self._number += skipped - 1
                start, skipped = self._next + round(skipped * self._clock.step * RATE) + 1, 0
                self._start, self._clock = start, Clock(start / RATE, self._clock.step)
                self._skipped = dropped(self._next, start)
            began, before = monotonic(), self._clock.time
            try:
                pictures = stream.decode(packet)
            except av.FFmpegError as error:
                # Motion JPEG's decoder refuses a picture for its size without stating it.
                if error.errno == errno.EINVAL and stream.name == "mjpeg" and not self._number:
                    raise InputError(self._source, f"its pictures are {OVER_LIMIT}") from None
                self._report(f"a frame after {self._clock.time:.2f} s {UNDECODED}")
                continue
            if packet.is_corrupt:
                self._report(f"data is missing at {self._clock.time:.2f} s")
            self._show(pictures, stream, unstamped)
            if pictures and packet.size:  # An empty packet is the end, which may come late.
                pace.note(began - connected, self._clock.time)
            behind = max(behind + monotonic() - began - (self._clock.time - before), 0)
            if behind > self._max_lag and self._backlog.drop and self._resampler:
                # Decoding itself is too slow, and the lag would pile up unseen in the network.
                self._end_run()
                skipped = 1

    def _show(self, pictures: list[VideoFrame], stream: VideoStream, unstamped: bool) -> None:
        for picture in pictures:
            now = monotonic()
            if self._start is None:
                # The last picture's arrival would mislead: it is held back until the timeout.
                self._start = max(round((now - self._origin) * RATE), self._next + 1)
                self._clock = Clock(self._start / RATE, self._clock.step)
            time = self._clock.read(now if unstamped else picture.time)
            self._origin = min(self._origin, now - time)
            self._wall.note(time, now)
            self._feed(picture, time, stream, self._start)

    def _feed(self, picture: VideoFrame, time: float, stream: VideoStream, start: int) -> None:
        if not self._reducers:
            layout = find_layout(picture, self._source, aspect=stream.sample_aspect_ratio)
            self._reducers = plan_reducers(layout, self._source, self._reading)
        if self._resampler is None:
            self._resampler = Resampler(self._reducers, self._reading, chunk=2, start=start)
            if start:
                gap = f"no frames from {self._next / RATE:.2f} s to {start / RATE:.2f} s"
                self._report(self._skipped or gap)
                self._skipped = None
        if picture.is_corrupt:
            self._report(f"frame {self._number} at {time:.2f} s {DAMAGED}")
        if self._tape:
            self._tape.show(picture, self._number, stream)
        self._resample(self._spreader.feed(time, (self._number, self._exposure(picture))))
        self._number, self._heard = self._number + 1, monotonic()

    def _resample(self, timed: list[tuple[float, tuple[int, Picture]]]) -> None:
        assert self._resampler is not None
        for time, (number, picture) in timed:
            if self._tape:
                self._tape.place(number, time)
            for frames in self._resampler.feed(number, time, picture):
                self._backlog.put(frames)
                if self.stopping.is_set():
                    return

    def _report(self, text: str) -> None:
        # Before its first keyframe a stream is expected not to decode.
        if self._resampler is not None:
            self._resampler.report(Loss(-inf, text))

    def _end_run(self, loss: str | None = None) -> None:
        """Hand over the last frames before a gap or the end."""
        if self._resampler is None:
            return
        self._resample(self._spreader.flush())
        if loss:
            self._report(loss)
        self._next = count_frames(self._spreader.time, self._spreader.time + self._clock.step)
        for frames in self._resampler.finish(self._next):
            self._backlog.put(replace(frames, last=frames.stop >= self._next))
        self._resampler, self._spreader = None, Spreader()
