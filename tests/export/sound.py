"""Videos with sound."""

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


def save_with_beep(path, pictures, *, at, codec, late=0):
    """Write pictures that start `late` frames into a sound, which beeps at their second `at`."""
    rate, step = 44100, 1764
    times = np.arange((late + len(pictures)) * step) / rate - late / 25
    wave = np.int16(20000 * np.sin(4000 * times) * ((at <= times) & (times < at + 0.2)))
    with av.open(path, "w") as container:
        video = container.add_stream("libx264", 25, {"preset": "ultrafast", "g": "25"})
        video.codec_context.height, video.codec_context.width = pictures.shape[1:]
        sound = container.add_stream(codec, rate, layout="mono")
        for number, samples in enumerate(wave.reshape(-1, 1, step)):
            frame = av.AudioFrame.from_ndarray(samples, "s16", "mono")
            frame.sample_rate, frame.pts = rate, number * step
            container.mux(sound.encode(frame))
            if number >= late:
                picture = av.VideoFrame.from_ndarray(pictures[number - late], "gray")
                picture.pts = number
                container.mux(video.encode(picture))
        container.mux(sound.encode() + video.encode())
    return path


def heard(path):
    """Give the seconds at which a clip's beep starts and its sound ends."""
    with av.open(path) as container:
        frames = list(container.decode(audio=0))
    loudness = np.concatenate([abs(frame.to_ndarray()[0]) for frame in frames])
    return frames[0].time + np.array([(loudness > 0.2).argmax(), len(loudness)]) / 48000
