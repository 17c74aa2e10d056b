"""A video's sound, as unbroken samples that begin at a given picture."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import av
import numpy as np

from actionvote.runtime.arrays import Array, Floats
from actionvote.video.container import open_file
from actionvote.video.source import Video

SAMPLE_RATE = 48_000

_SLIP = 0.06  # seconds by which stamps may stray from the count of samples
_LEAD = 1.0  # seconds: a seek may land late, and a decoder needs a packet or two to settle


def has_sound(video: Video) -> bool:
    """Tell whether a video has sound that can be placed against its pictures."""
    return video.frame_index is not None and video.frame_index.container_duration > 0


def read_sound(video: Video, start: float) -> Iterator[tuple[float, av.AudioFrame]]:
    """Yield the sound from a little before the second `start`, timed as the pictures are."""
    assert video.path is not None
    with open_file(video.path, video.name) as container:
        origin = (container.start_time or 0) / av.time_base + video.offset
        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            return
        with suppress(av.FFmpegError):  # Then it is read from the beginning.
            if start > _LEAD:
                container.seek(round((origin + start - _LEAD) * av.time_base))
        with suppress(av.FFmpegError):  # Reading the pictures reports a file that breaks off.
            for packet in container.demux(stream):
                with suppress(av.FFmpegError):
                    frames = stream.decode(packet)
                    yield from ((f.time - origin, f) for f in frames if f.time is not None)


def samples_from(frames: Iterable[tuple[float, av.AudioFrame]], start: float) -> Iterator[Floats]:
    """Yield ``(2, samples)`` at `SAMPLE_RATE` from the second `start`. A gap is silence."""
    resampler, form, done = None, None, 0
    for time, frame in frames:
        own = frame.format.name, frame.layout.name, frame.sample_rate
        if resampler is None or own != form:
            resampler, form = av.AudioResampler("fltp", "stereo", SAMPLE_RATE), own
        frame.pts = None
        parts = [part.to_ndarray() for part in resampler.resample(frame)]
        samples: Array = np.hstack([np.zeros((2, 0), np.float32), *parts])
        late = round((time - start) * SAMPLE_RATE) - done
        late *= done == 0 or abs(late) > _SLIP * SAMPLE_RATE
        for gap in range(late, 0, -SAMPLE_RATE):
            yield np.zeros((2, min(gap, SAMPLE_RATE)), np.float32)
        samples = samples[:, max(-late, 0) :]
        done += max(late, 0) + samples.shape[1]
        if samples.size:
            yield samples
