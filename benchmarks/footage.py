"""Count the clean video's events that are found again in copies as awkward cameras store them.

    python -m benchmarks.footage DATA

DATA holds ``weizmann/``. Each tested subject's ten clips are joined, and the other subjects are
taught. The copies are lossless, so they differ from the clean video only in their fault, which is
synthetic. An event is found again if one of its label overlaps it by a temporal IoU of 0.5.
"""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import tifffile

from actionvote import ActionRecognizer, Event, read_examples
from actionvote.evaluate.events import score_events
from actionvote.runtime.arrays import Array, Bytes, Floats
from actionvote.video.frames import RATE
from benchmarks.distortions import read_grey

Pushed = tuple[Array, Floats]
"""Pictures and their stamps."""
Copy = Callable[[Bytes, Path], Path | Pushed]


def on_time(count: int) -> Floats:
    return np.arange(count) / RATE


def on_arrival(count: int, *, sizes: Sequence[int], jitter: float = 0) -> Floats:
    """Bursts of any of `sizes`, each up to `jitter` seconds after its last frame, 1 ms apart."""
    random = np.random.default_rng(0)
    ends = np.cumsum(random.choice(sizes, count))
    bursts = np.split(on_time(count), ends[ends < count])
    stamps = np.concatenate([np.full(len(b), b[-1] + random.uniform(0, jitter)) for b in bursts])
    ticks = np.arange(count) / 1000
    return np.maximum.accumulate(stamps - ticks) + ticks


def stored_low(frames: Bytes, bits: int, *, hot: bool = False) -> Array:
    pixels = np.rint(frames * ((2**bits - 1) / 255)).astype(np.uint16)
    if hot:
        pixels[:, 20, 30] = 65535
    return pixels


def write_ffv1(pixels: Array, stamps: Floats, folder: Path) -> Path:
    form, ticks = "gray" if pixels.dtype == np.uint8 else "gray16le", np.rint(1000 * stamps)
    with av.open(folder / "copy.mkv", "w") as container:
        stream = container.add_stream("ffv1", round(RATE))
        codec = stream.codec_context
        codec.height, codec.width, codec.pix_fmt = *pixels.shape[1:], form
        codec.time_base = Fraction(1, 1000)
        for picture, tick in zip(pixels, ticks, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, form)
            frame.pts = int(tick)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return folder / "copy.mkv"


def write_images(pixels: Array, folder: Path) -> Path:
    for number, picture in enumerate(pixels):
        cv2.imwrite(str(folder / f"{number}.tif"), picture)
    return folder


def write_stack(pixels: Array, folder: Path) -> Path:
    notes = {"axes": "TYX", "finterval": 1 / RATE}
    tifffile.imwrite(folder / "copy.tif", pixels, imagej=True, metadata=notes)
    return folder / "copy.tif"


STAMPS: dict[str, Callable[[int], Floats]] = {
    "bursts of 12": partial(on_arrival, sizes=[12]),
    "bursts of 50": partial(on_arrival, sizes=[50]),
    "bursts of 1 to 30": partial(on_arrival, sizes=range(1, 31)),
    "bursts of 12, up to 0.3 s late": partial(on_arrival, sizes=[12], jitter=0.3),
    "a stall of 20 frames now and then": partial(on_arrival, sizes=[1] * 60 + [20]),
}
FILES: dict[str, Copy] = {
    **{
        name: lambda f, to, stamp=stamp: write_ffv1(f, stamp(len(f)), to)
        for name, stamp in STAMPS.items()
    },
    "10 bits in FFV1": lambda f, to: write_ffv1(stored_low(f, 10), on_time(len(f)), to),
    "12 bits in a folder of TIFFs": lambda f, to: write_images(stored_low(f, 12), to),
    "14 bits in a stack, a hot pixel": lambda f, to: write_stack(stored_low(f, 14, hot=True), to),
}
PUSHED: dict[str, Copy] = {
    **{name: lambda f, _, stamp=stamp: (f, stamp(len(f))) for name, stamp in STAMPS.items()},
    "12 bits, a hot pixel": lambda f, _: (stored_low(f, 12, hot=True), on_time(len(f))),
}
CLEAN: dict[str, tuple[Copy, dict[str, Copy]]] = {
    "file": (lambda f, to: write_ffv1(f, on_time(len(f)), to), FILES),
    "pushed": (lambda f, _: (f, on_time(len(f))), PUSHED),
}


def detect(recognizer: ActionRecognizer, copy: Copy, reels: dict[str, Bytes]) -> list[Event]:
    """The events in a copy of each reel, under the reel's name."""
    events = []
    for name, frames in reels.items():
        with tempfile.TemporaryDirectory() as folder:
            source = copy(frames, Path(folder))
            if isinstance(source, Path):
                found = recognizer.detect(source)
            else:
                monitor = recognizer.monitor()
                pairs = zip(source[0], source[1] - source[1][0], strict=True)
                found = [event for pair in pairs for event in monitor.push(*pair)]
                found += monitor.flush()
        events += [replace(event, video=name) for event in found]
    return events


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--subjects", type=int, default=3, help="how many are tested")
    arguments = parser.parse_args(argv)
    examples = read_examples(arguments.data / "weizmann")
    tested = sorted({example.group for example in examples})[: arguments.subjects]
    recognizer = ActionRecognizer(jobs=1, cache=False)
    recognizer.fit([example for example in examples if example.group not in tested])
    reels = {
        subject: np.concatenate([read_grey(e.video) for e in examples if e.group == subject])
        for subject in tested
    }
    for way, (clean, copies) in CLEAN.items():
        truth = detect(recognizer, clean, reels)
        for name, copy in copies.items():
            scores = score_events(detect(recognizer, copy, reels), truth)
            figure = f"{scores.matched} of {scores.true}, and {scores.found - scores.matched} more"
            print(f"{f'{way}: {name}':48} {figure}", flush=True)


if __name__ == "__main__":
    main()
