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
from actionvote.video.backlog import OUTRUN, Backlog, dropped
from actionvote.video.connect import connect
from actionvote.video.container import choose_stream
from actionvote.video.damage import Loss
from actionvote.video.decode import DAMAGED, UNDECODED
from actionvote.video.frames import RATE, Box
from actionvote.video.pictures import Reducer, find_layout, plan_geometry
from actionvote.video.resample import Resampler, count_frames
from actionvote.video.timeline import CLOCK_JUMP, stated_rate

_log = logging.getLogger(__name__)

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 5.0  # seconds between attempts to reconnect


class _Clock:
    """Turns a stream's timestamps, which may be absent or start again, into rising seconds."""

    def __init__(self, start: float, step: float) -> None:
        self.step, self.time = step, start - step
        self._offset: float | None = None

    def read(self, stamp: float | None) -> float:
        expected = self.time + self.step
        if stamp is None:
            self.time = expected
            return round(expected, 9)
        if self._offset is None or not -1 < stamp + self._offset - self.time <= CLOCK_JUMP:
            self._offset = expected - stamp
        self.time = stamp + self._offset if stamp + self._offset > self.time else expected
        return round(self.time, 9)


class Receiver(Thread):
    """Fills `backlog` from a live source until that ends or `stopping` is set."""

    def __init__(
        self,
        address: str,
        backlog: Backlog,
        *,
        size: int,
        region: Box | None,
        blend: bool,
        max_lag: float,
        timeout: float,
        patience: float,
    ) -> None:
        super().__init__(name="actionvote-live", daemon=True)
        self.stopping = Event()
        self.error: Exception | None = None
        self._address, self._source, self._backlog = address, redact(address), backlog
        self._size, self._region, self._blend = size, region, blend
        self._max_lag, self._timeout, self._patience = max_lag, timeout, patience
        self._reducer: Reducer | None = None
        self._resampler: Resampler | None = None
        self._clock = _Clock(0, 1 / RATE)
        self._number = 0  # source frames so far
        self._next = 0  # the first working frame that has not been accounted for
        self._heard = monotonic()  # when the last picture came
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
            if self._reducer is None:
                raise InputError(self._source, f"cannot be read: {failure or 'no frame decodes'}")
            cause = failure or "closed by the other end"
            if self._number > before and (failure or self._resumes):
                self._end_run(f"the stream broke off at {self._clock.time:.2f} s: {cause}")
            self._end_run()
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
        if self._reducer is not None and not media.streams.video:
            return  # It is not quite back yet.
        stream = choose_stream(media, self._source)
        web = scheme(self._address) in ("http", "https")
        remote = scheme(self._address) is not None or is_camera(self._address)
        finite = web and bool(media.size if media.format.name != "hls" else media.duration)
        # Motion JPEG over HTTP has no timestamps, and is always a camera.
        unstamped = web and not finite and media.format.name == "mpjpeg"
        camera = unstamped or (remote and not web)
        self._resumes = remote and not finite and not (camera and media.duration)
        if self._backlog.drop is None and (finite or camera):
            self._backlog.drop = camera

        began, number = monotonic(), self._number
        start = self._next + max(round((began - self._heard) * RATE), 1) if number else 0
        self._clock = _Clock(start / RATE, 1 / stated_rate(stream))
        try:
            self._decode(media, stream, start, unstamped)
        except av.FFmpegError as error:
            self._show(stream.decode(None), stream, start, unstamped)
            # FFmpeg takes the end of a reply of unstated length for an error.
            if not (web and not finite and error.errno == errno.EIO):
                raise
        given = self._clock.time - start / RATE
        if not (camera or number) and given > OUTRUN * (monotonic() - began):
            self._resumes = False  # That was a recording, and would only play again.

    def _decode(
        self, media: InputContainer, stream: VideoStream, start: int, unstamped: bool
    ) -> None:
        behind, skipped = 0.0, 0  # seconds that decoding has cost over real time; packets
        for packet in media.demux(stream):
            if self.stopping.is_set():
                return
            if skipped and packet.size and not (behind == 0 and packet.is_keyframe):
                behind, skipped = max(behind - self._clock.step, 0), skipped + 1
                continue
            if skipped:
                stream.codec_context.flush_buffers()
                self._number += skipped - 1
                start, skipped = self._next + round(skipped * self._clock.step * RATE) + 1, 0
                self._clock = _Clock(start / RATE, self._clock.step)
                self._skipped = dropped(self._next, start)
            began, before = monotonic(), self._clock.time
            try:
                pictures = stream.decode(packet)
            except av.FFmpegError:
                self._report(f"a frame after {self._clock.time:.2f} s {UNDECODED}")
                continue
            if packet.is_corrupt:
                self._report(f"data is missing at {self._clock.time:.2f} s")
            self._show(pictures, stream, start, unstamped)
            behind = max(behind + monotonic() - began - (self._clock.time - before), 0)
            if behind > self._max_lag and self._backlog.drop and self._resampler:
                # Decoding itself is too slow, and the lag would pile up unseen in the network.
                self._end_run()
                skipped = 1

    def _show(
        self, pictures: list[VideoFrame], stream: VideoStream, start: int, unstamped: bool
    ) -> None:
        for picture in pictures:
            stamp = monotonic() if unstamped else picture.time
            self._feed(picture, self._clock.read(stamp), stream, start)

    def _feed(self, picture: VideoFrame, time: float, stream: VideoStream, start: int) -> None:
        if self._reducer is None:
            layout = find_layout(picture, self._source, aspect=stream.sample_aspect_ratio)
            geometry = plan_geometry(layout, self._source, size=self._size, region=self._region)
            self._reducer = Reducer(layout, geometry)
        if self._resampler is None:
            self._resampler = Resampler(self._reducer, blend=self._blend, chunk=2, start=start)
            if start:
                gap = f"no frames from {self._next / RATE:.2f} s to {start / RATE:.2f} s"
                self._report(self._skipped or gap)
                self._skipped = None
        if picture.is_corrupt:
            self._report(f"frame {self._number} at {time:.2f} s {DAMAGED}")
        for frames in self._resampler.feed(self._number, time, picture):
            self._backlog.put(frames)
            if self.stopping.is_set():
                break
        self._number, self._heard = self._number + 1, monotonic()

    def _report(self, text: str) -> None:
        # Before its first keyframe a stream is expected not to decode.
        if self._resampler is not None:
            self._resampler.report(Loss(-inf, text))

    def _end_run(self, loss: str | None = None) -> None:
        """Hand over the last frames before a gap or the end."""
        if self._resampler is None:
            return
        if loss:
            self._report(loss)
        self._next = count_frames(self._clock.time, self._clock.time + self._clock.step)
        for frames in self._resampler.finish(self._next):
            self._backlog.put(replace(frames, last=frames.stop >= self._next))
        self._resampler = None
