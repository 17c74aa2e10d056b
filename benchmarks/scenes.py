"""Videos of several actors, composed in memory from Weizmann's clips and masks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from scipy.io import loadmat

from actionvote.datasets.boxes import read_actor_boxes
from actionvote.datasets.example import Example
from actionvote.datasets.names import WEIZMANN_SUBJECTS
from actionvote.datasets.weizmann import read_weizmann
from actionvote.runtime.arrays import Bytes, Floats, Mask
from actionvote.video.reader import read_pictures
from actionvote.video.source import open_video

TRAVELLING = {"jump", "run", "side", "skip", "walk"}
_BORDER = 20  # pixels
_NOISE = 1.5  # grey levels, on a background that would otherwise be perfectly still


@dataclass(frozen=True)
class Take:
    """One clip of one actor. `masks` and `boxes` may end before `frames` do."""

    example: Example
    frames: Bytes
    masks: Mask
    boxes: Floats

    @property
    def label(self) -> str:
        return self.example.label

    @property
    def heading(self) -> float:
        return float(np.sign(self.boxes[-1, 0] - self.boxes[0, 0]))

    def flipped(self) -> Self:
        boxes = self.boxes.copy()
        boxes[:, ::2] = self.frames.shape[2] - boxes[:, 2::-2]
        frames, masks = self.frames[:, :, ::-1], self.masks[:, :, ::-1]
        return replace(self, frames=frames, masks=masks, boxes=boxes)


@dataclass(frozen=True)
class Scene:
    """Composed frames, with each actor's label and ``(time, 4)`` boxes."""

    frames: Bytes
    labels: list[str]
    boxes: list[Floats]


def read_takes(data: Path, *, subjects: Sequence[str] = WEIZMANN_SUBJECTS) -> list[Take]:
    """Read ``weizmann/``, ``weizmann-masks.mat`` and ``weizmann-boxes.csv`` of a folder."""
    masks = loadmat(data / "weizmann-masks.mat")["original_masks"][0, 0]
    boxes = read_actor_boxes(data / "weizmann-boxes.csv")
    takes = []
    for example in read_weizmann(data / "weizmann").examples:
        if example.group not in subjects:
            continue
        path = Path(str(example.video))
        pictures = read_pictures(open_video(path))
        frames = np.array([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for *_, rgb in pictures])
        name = path.stem if path.stem in masks.dtype.names else f"{path.stem}1"
        known = boxes[path.resolve()]["box"][: len(frames)]
        takes.append(Take(example, frames, np.moveaxis(masks[name], 2, 0)[: len(known)] > 0, known))
    return takes


def empty_background(takes: Sequence[Take]) -> Bytes:
    """See past a walker to the scene behind."""
    walk = next(take for take in takes if take.label == "walk")
    return np.median(walk.frames, axis=0).astype(np.uint8)


def stacked(takes: Sequence[Take]) -> Scene:
    """Put whole clips side by side, cut to the shortest."""
    length, width = min(len(take.boxes) for take in takes), takes[0].frames.shape[2]
    frames = np.concatenate([take.frames[:length] for take in takes], axis=2)
    boxes = [_moved(take.boxes[:length], place * width) for place, take in enumerate(takes)]
    return Scene(frames, [take.label for take in takes], boxes)


def abreast(takes: Sequence[Take], background: Bytes, *, clearance: int) -> Scene:
    """Paste actors on one background, with `clearance` pixels between all that they reach."""
    length = min(len(take.boxes) for take in takes)
    shifts, edge = [], _BORDER
    for take in takes:
        shifts.append(edge - int(take.boxes[:length, 0].min()))
        edge = shifts[-1] + int(take.boxes[:length, 2].max()) + clearance
    extra = max(edge - clearance + _BORDER - background.shape[1], 0)
    return _pasted(takes, shifts, np.pad(background, ((0, 0), (0, extra)), mode="symmetric"))


def crossing(behind: Take, passing: Take, background: Bytes) -> Scene:
    """Let a travelling actor pass in front of another, halfway through the scene."""
    if behind.heading == passing.heading:
        behind = behind.flipped()
    middle = min(len(behind.boxes), len(passing.boxes)) // 2
    wide = np.pad(background, ((0, 0), (0, background.shape[1] // 2)), mode="symmetric")
    takes = behind, passing
    shifts = [int(wide.shape[1] / 2 - take.boxes[middle, ::2].mean()) for take in takes]
    return _pasted(takes, shifts, wide)


def noisy(background: Bytes, count: int, *, sigma: float, seed: int = 0) -> Bytes:
    """Film an empty scene for `count` frames, with sensor noise of `sigma` grey levels."""
    random = np.random.default_rng(seed)
    frames = np.empty((count, *background.shape), np.uint8)
    for frame in frames:
        grain = sigma * random.standard_normal(background.shape, np.float32)
        frame[:] = np.clip(background + grain + 0.5, 0, 255)
    return frames


def empty_scene(background: Bytes, count: int) -> Bytes:
    """Film nothing, with strong noise, in light that drifts and is switched every 12 s."""
    frames = noisy(background, count, sigma=6)
    for number, frame in enumerate(frames):
        frame[:] = frame * (0.9 + 0.1 * np.sin(number / 40)) * (1, 0.6)[number // 300 % 2]
    return frames


def _pasted(takes: Sequence[Take], shifts: Sequence[int], background: Bytes) -> Scene:
    length = min(len(take.boxes) for take in takes)
    frames = noisy(background, length, sigma=_NOISE)
    for take, shift in zip(takes, shifts, strict=True):
        time, row, column = np.nonzero(take.masks[:length])
        seen = (column + shift >= 0) & (column + shift < frames.shape[2])
        time, row, column = time[seen], row[seen], column[seen]
        frames[time, row, column + shift] = take.frames[time, row, column]
    boxes = [_moved(take.boxes[:length], x) for take, x in zip(takes, shifts, strict=True)]
    return Scene(frames, [take.label for take in takes], boxes)


def _moved(boxes: Floats, x: int) -> Floats:
    return boxes + np.array([x, 0, x, 0])
