"""Scored recordings, spliced from the clips of KTH, BIISC and Weizmann.

Each function writes its videos and a label table into a folder, and returns the table's path.
A person's recordings share a group, so no tested person is ever taught.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from actionvote import Example, read_examples
from actionvote.runtime.arrays import Bytes
from actionvote.video.frames import RATE
from actionvote.video.writer import write_video
from benchmarks.distortions import read_grey
from benchmarks.scenes import noisy
from benchmarks.tables import write_table

Bouts = Sequence[tuple[str, Bytes]]
"""The actions of one recording in order, each with its frames."""

_BOUT, _HOLD = 125, 75  # frames
_NOISE = 2.0  # grey levels


def kth_with_freezes(data: Path, folder: Path) -> Path:
    """Two bouts each of boxing, clapping and waving, with a held frame between any two."""
    recordings = {}
    for seed, person in enumerate(("person01", "person15")):
        bouts = []
        for action in ("boxing", "handclapping", "handwaving"):
            frames = read_grey(data / "kth" / action / f"{person}_{action}_d1_uncomp.avi")
            bouts += [(action, frames[:_BOUT]), (action, frames[-_BOUT:])]
        recording = []
        for number in np.random.default_rng(seed).permutation(len(bouts)):
            held = noisy(bouts[number][1][-1], _HOLD, sigma=_NOISE, seed=seed)
            recording += [bouts[number], ("freeze", held)]
        recordings[person, 0] = recording[:-1]
    return _write(folder, recordings)


def weizmann_joined(data: Path, folder: Path) -> Path:
    """Each subject's ten clips end to end, in an order of their own."""
    return _joined(data / "weizmann", folder, parts=1)


def biisc_joined(data: Path, folder: Path) -> Path:
    """Each person's clips end to end, in three recordings."""
    return _joined(data / "biisc.csv", folder, parts=3)


def _joined(data: Path, folder: Path, *, parts: int) -> Path:
    people, random = defaultdict(list), np.random.default_rng(0)
    for example in read_examples(data):
        people[example.group].append(example)
    recordings = {}
    for person, own in people.items():
        for part, numbers in enumerate(np.array_split(random.permutation(len(own)), parts)):
            recordings[person, part] = [(own[n].label, read_grey(own[n].video)) for n in numbers]
    return _write(folder, recordings)


def _write(folder: Path, recordings: Mapping[tuple[str, int], Bouts]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for (person, part), bouts in recordings.items():
        name = f"{person}-{part}.mp4"
        grey = np.concatenate([frames for _, frames in bouts])
        write_video(folder / name, ((n / RATE, np.dstack([g] * 3)) for n, g in enumerate(grey)))
        rows += [Example(folder / name, *bout, group=person) for bout in _ranges(bouts)]
    write_table(folder / "labels.csv", rows)
    return folder / "labels.csv"


def _ranges(bouts: Bouts) -> Iterable[list]:
    """Time the bouts. Two of one action in a row are one, as a scorer would have it."""
    ranges, start = [], 0
    for label, frames in bouts:
        if not ranges or ranges[-1][0] != label:
            ranges.append([label, start / RATE, None])
        start += len(frames)
        ranges[-1][2] = start / RATE
    return ranges
