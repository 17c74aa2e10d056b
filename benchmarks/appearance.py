"""Measure the appearance preset against the default, and against X-CLIP.

    python -m benchmarks.appearance DATA [MEASURE...] [--rival-python PYTHON]

DATA holds ``jhmdb.csv``, ``fights.csv``, ``biisc.csv``, ``falls.csv`` and ``weizmann/``. A refused
clip is wrong. PYTHON has ``torch``, ``transformers`` and the rest that ``rivals.py`` names.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from actionvote import ActionRecognizer, Example, load, open_video, read_examples
from actionvote.model.clips import Clip
from actionvote.model.examples import as_examples
from actionvote.network.weights import load_network
from actionvote.runtime.threads import single_threaded_libraries
from benchmarks.accuracy import Figures, Split, by_group
from benchmarks.recordings import describe_events
from benchmarks.speed.clocks import run, timed

PRESETS = "default", "appearance"
TIMED_CLIPS = 30


@cache
def clips_of(data: Path, *, background: bool = False) -> list[Clip]:
    examples = as_examples(read_examples(data), None, None, background=background)
    return ActionRecognizer(preset="appearance").extract_clips(examples)


def compare(name: str, splits: Callable[[], Iterator[Split]], presets: Sequence[str]) -> Figures:
    """Give each preset's mean class accuracy, and count the folds that use the network."""
    for preset in presets:
        right, used = dict[str, list[bool]](), []
        for taught, tested in splits():
            recognizer = ActionRecognizer(preset=preset).fit_clips(taught)
            used.append(recognizer.model.features.looks)
            for clip in tested:
                label = clip.example.label
                right.setdefault(label, []).append(recognizer.recognize_clip(clip).label == label)
        mean = np.mean([np.mean(own) for own in right.values()])
        yield f"{name}: {preset}", f"{mean:.1%}; the network in {sum(used)} of {len(used)} folds"


def films(data: Path) -> Figures:
    """J-HMDB, where appearance should help."""
    yield from compare("J-HMDB", partial(by_group, clips_of(data / "jhmdb.csv")), PRESETS)


def ungrouped(data: Path) -> Figures:
    """Teach without the groups, so that they have to be guessed."""

    def splits(name: str) -> Iterator[Split]:
        for taught, tested in by_group(clips_of(data / name)):
            yield [replace(c, example=replace(c.example, group=None)) for c in taught], tested

    yield from compare("J-HMDB, no groups", partial(splits, "jhmdb.csv"), PRESETS[1:])
    yield from compare("Fights, no groups", partial(splits, "fights.csv"), PRESETS)


def steady(data: Path) -> Figures:
    """Fixed cameras and few people, where appearance must do no harm."""
    for name, table, teach_one in (
        ("Weizmann, taught by one subject", "weizmann", True),
        ("Fights", "fights.csv", False),
        ("BIISC", "biisc.csv", False),
    ):
        yield from compare(
            name, partial(by_group, clips_of(data / table), teach_one=teach_one), PRESETS
        )


def falls(data: Path) -> Figures:
    """Find the falls' events, and time that on one recording of each fold."""
    clips = clips_of(data / "falls.csv", background=True)
    for preset in PRESETS:
        found, used, seconds, spent = [], [], 0.0, 0.0
        for taught, tested in by_group(clips):
            recognizer = ActionRecognizer(preset=preset, jobs=1).fit_clips(taught)
            videos = sorted({clip.example.video for clip in tested})
            found += [event for video in videos for event in recognizer.detect(video)]
            used.append(recognizer.model.features.looks)
            spent += timed(partial(recognizer.set_params(cache=False).detect, videos[0])).cpu
            seconds += open_video(videos[0]).duration
        figures = describe_events(found, read_examples(data / "falls.csv"))
        yield f"Falls: {preset}", f"{figures}; the network in {sum(used)} of {len(used)} folds"
        yield f"Falls, detect: {preset}", f"{seconds / spent:.0f} times real time, in CPU time"


def looks(data: Path) -> Figures:
    """Time what the network adds to a recording, for a model that does give it a weight."""
    firsts = {
        e.group: e.video
        for e in sorted(read_examples(data / "falls.csv"), key=lambda e: e.video, reverse=True)
    }
    examples = [Example(video, "any") for video in firsts.values()]
    recognizers = [ActionRecognizer(preset=own, jobs=1, cache=False) for own in PRESETS]
    recognizers[1].extract_clips([replace(examples[0], end=1)])  # loads the kernels
    plain, seeing = (timed(partial(own.extract_clips, examples)).cpu for own in recognizers)
    seconds = sum(open_video(example.video).duration for example in examples)
    yield "Falls, the looks of one second", f"{(seeing - plain) / seconds:.4f} CPU s"


def speed(data: Path, rival_python: str | None = None) -> Figures:
    """Time J-HMDB's clips from the file to the answer, on one thread and with no cache."""
    clips = clips_of(data / "jhmdb.csv")
    videos = [clip.example.video for clip in clips[:: len(clips) // TIMED_CLIPS]]
    for preset in PRESETS:
        with tempfile.TemporaryDirectory() as folder:
            ActionRecognizer(preset=preset).fit_clips(clips).save(model := Path(folder, "model"))
            recognizer = load(model, jobs=1, cache=False)
            seconds = timed(partial(recognizer.predict, videos), 2).cpu / len(videos)
            yield f"A J-HMDB clip: {preset}", f"{seconds:.3f} CPU s"
            first = timed(partial(run, "predict", model, videos[0], "--no-cache"), 3)
            yield (
                f"First answer: {preset}",
                f"{first.cpu:.2f} CPU s, {first.wall:.2f} s by the clock",
            )
    picture = np.random.default_rng(0).integers(0, 256, (154, 224, 3), np.uint8)
    with single_threaded_libraries():
        seconds = timed(partial(load_network(), picture), 10).cpu
    yield "DINOv2, 176 patches: our kernels", f"{seconds:.3f} CPU s"
    if rival_python:
        command = rival_python, Path(__file__).with_name("rivals.py"), *videos
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        yield from ((name, f"{cpu:.3f} CPU s") for name, cpu in json.loads(printed).items())


MEASURES = {each.__name__: each for each in (films, ungrouped, steady, falls, looks, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; default all")
    parser.add_argument("--rival-python", metavar="PYTHON")
    arguments = parser.parse_args()
    MEASURES["speed"] = partial(speed, rival_python=arguments.rival_python)
    for measure in arguments.measures or MEASURES:
        for title, figure in MEASURES[measure](arguments.data):
            print(f"{title:48} {figure}", flush=True)
