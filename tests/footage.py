"""Synthetic videos on disk, for the tests of the whole pipeline."""

from functools import cache

import av
import numpy as np

from actionvote.demo.figures import draw_clip, draw_scene
from actionvote.features.stream import FeatureStream

ACTIONS = ("jump", "walk", "wave")


@cache
def frames_of(action, seed, seconds=1.6):
    return draw_clip(action, seed=seed, seconds=seconds, size=(128, 96))


def held(action, figure, *, seconds=1.6, seed=0):
    """Hold the pose in which a figure is farthest into an action, with sensor noise."""
    frames = frames_of(action, figure).astype(float)
    empty = draw_scene([], seconds=0.04, size=(128, 96), seed=figure).frames[0]
    tops = (abs(frames - empty) > 25).any(axis=2).argmax(axis=1)
    pose = frames[abs(tops - np.median(tops)).argmax()]
    noise = np.random.default_rng(seed).normal(0, 1.5, (round(25 * seconds), *pose.shape))
    return (pose + noise).clip(0, 255).astype(np.uint8)


def save(path, frames, *, fps=25, codec="libx264", keyframes=25):
    """Encode grey frames, and return the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w") as container:
        options = {"preset": "ultrafast", "sc_threshold": "0"} if codec == "libx264" else {}
        stream = container.add_stream(codec, fps, options)
        stream.codec_context.height, stream.codec_context.width = frames.shape[1:]
        stream.codec_context.gop_size = keyframes
        stream.codec_context.thread_count = 1
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="gray")))
        container.mux(stream.encode())
    return path


def save_actions(folder, *, seeds, actions=ACTIONS):
    """Lay out ``folder/ACTION/ACTION-SEED.mp4``, and return the folder."""
    for action in actions:
        for seed in seeds:
            save(folder / action / f"{action}-{seed}.mp4", frames_of(action, seed))
    return folder


def bouncing(count):
    """Draw a small, cheap video in which a square keeps moving and never repeats itself."""
    frames = np.full((count, 48, 64), 40, np.uint8)
    for t, frame in enumerate(frames):
        x, y = round(26 + 18 * np.sin(t / 3.1)), round(18 + 11 * np.sin(t / 4.7))
        frame[y : y + 12, x : x + 12] = 220
        frame[y + 3 : y + 7, x + 3 : x + 7] = 110
    return frames


def assert_same_snippet(found, expected):
    assert len(expected.features) > 0
    assert found.geometry == expected.geometry
    np.testing.assert_array_equal(found.shown, expected.shown, strict=True)
    for name, value in vars(expected.features).items():
        np.testing.assert_array_equal(getattr(found.features, name), value, err_msg=name)


def stream_features(chunks, settings):
    """Yield the features of a run of frames, as soon as the extractor's delay allows."""
    stream = FeatureStream(settings)
    for frames in chunks:
        yield from stream.feed(frames)
    yield from stream.flush()
