"""Videos whose picture starts after their sound."""

import av
import numpy as np

from tests.video.clips import encode


def save_with_sound(path, pictures, *, late):
    """Write 4 s of silence, and pictures that start `late` frames into it."""
    return encode(path, pictures, ticks=range(late, late + len(pictures)), prepare=_add_sound)


def _add_sound(stream):
    sound = stream.container.add_stream("flac", 48000)
    silence = av.AudioFrame.from_ndarray(np.zeros((1, 2 * 4 * 48000), np.int16))
    silence.sample_rate, silence.pts = 48000, 0
    stream.container.mux(sound.encode(silence) + sound.encode())
