"""Measure how well the default preset names clips, and what each of its parts is worth.

    python -m benchmarks.accuracy DATA [MEASURE...]

DATA holds ``weizmann/``, ``kth/``, ``jhmdb.csv``, ``fights.csv`` and ``biisc.csv``. Accuracy is the
mean over classes, from the top score. No tested subject or source video is ever taught.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from actionvote import ActionRecognizer, Prediction, VotingClassifier, read_examples
from actionvote.classify.interface import Verdict
from actionvote.features.motion.layout import BINS, DIRECTIONS, HISTOGRAM_VALUES, MIRROR
from actionvote.model.bags import Bag
from actionvote.model.clips import Clip
from actionvote.runtime.arrays import Bytes
from benchmarks import distortions

Figures = Iterator[tuple[str, str]]
Split = tuple[list[Clip], list[Clip]]
Edit = Callable[[Bytes], Bytes]

DEFAULT: dict[str, Any] = {
    "rule": "local-nbnn",
    "index": "auto",
    "project": True,
    "mirror": MIRROR,
    "balance": True,
    "reject": True,
}
KTH_IN_WEIZMANN = {"walking": "walk", "running": "run", "handwaving": "wave2"}


@cache
def clips_of(data: Path) -> list[Clip]:
    """Extract a set, in the order that a model keeps, so that the votes are a model's."""
    found = ActionRecognizer().extract_clips(read_examples(data))
    return sorted(found, key=lambda clip: Bag.of(clip, {}).clip.digest)


def by_group(clips: Sequence[Clip], *, teach_one: bool = False) -> Iterator[Split]:
    """Leave each group out in turn or, with `teach_one`, teach each group alone."""
    for group in sorted({str(clip.example.group) for clip in clips}):
        own = [clip for clip in clips if clip.example.group == group]
        rest = [clip for clip in clips if clip.example.group != group]
        yield (own, rest) if teach_one else (rest, own)


def answers(splits: Iterator[Split], **method: Any) -> list[tuple[str, Prediction]]:
    """Teach and test each split. Return every tested clip's true label and answer."""
    found = []
    for taught, tested in splits:
        recognizer = ActionRecognizer(**method).fit_clips(taught)
        found += [(clip.example.label, recognizer.recognize_clip(clip)) for clip in tested]
    return found


def votes_alone(
    splits: Iterator[Split], edit: Edit = np.asarray, **changes: Any
) -> list[tuple[str, Verdict]]:
    """Do the same with no head, and with `changes` to the voting."""
    found = []
    for taught, tested in splits:
        classifier = VotingClassifier(**DEFAULT | changes).fit(
            [edit(clip.features.descriptors) for clip in taught],
            [clip.example.label for clip in taught],
            groups=[clip.example.group for clip in taught],
        )
        for clip in tested:
            found.append((clip.example.label, classifier.decide(edit(clip.features.descriptors))))
    return found


def accuracy(found: Sequence[tuple[str, Prediction | Verdict]]) -> float:
    truth, top = zip(*((label, str(verdict.top)) for label, verdict in found), strict=True)
    classes = set(truth)
    return 100 * float(
        np.mean(
            [np.mean([a == b for a, b in zip(truth, top, strict=True) if a == c]) for c in classes]
        )
    )


def describe(found: Sequence[tuple[str, Prediction | Verdict]]) -> str:
    top = sum(verdict.top == label for label, verdict in found)
    named = sum(verdict.label == label for label, verdict in found)
    return f"{accuracy(found):.1f}%; {top} of {len(found)} right, {named} after refusals"


def protocols(data: Path) -> dict[str, Callable[[], Iterator[Split]]]:
    weizmann, jhmdb = clips_of(data / "weizmann"), clips_of(data / "jhmdb.csv")
    return {
        "Weizmann, leave one subject out": lambda: by_group(weizmann),
        "Weizmann, taught by one subject": lambda: by_group(weizmann, teach_one=True),
        "J-HMDB, five folds": lambda: by_group(jhmdb),
        "Fights, four folds": lambda: by_group(clips_of(data / "fights.csv")),
        "BIISC, leave one person out": lambda: by_group(clips_of(data / "biisc.csv")),
        "J-HMDB, half the classes with a tenth of the clips": lambda: _unbalanced(by_group(jhmdb)),
    }


def clips(data: Path) -> Figures:
    """The headline figures, and the reliability of `confidence` over all of them."""
    pooled = []
    for name, splits in protocols(data).items():
        found = answers(splits())
        yield name, describe(found)
        pooled += found
    yield from reliability([(answer.confidence, answer.top == label) for label, answer in pooled])


def reliability(answers: Sequence[tuple[float, bool]]) -> Figures:
    """Set confidence against being right, in five bands."""
    confidence, right = np.array(answers).T
    bands = np.minimum(confidence * 5, 4).astype(int)
    for band in np.unique(bands):
        own = bands == band
        figures = f"{own.sum()}, mean {confidence[own].mean():.2f}, right {right[own].mean():.2f}"
        yield f"confidence {band / 5:.1f} to {(band + 1) / 5:.1f}", figures


def unknown(data: Path) -> Figures:
    """Teach some of Weizmann's classes, drawn five times for each subject."""
    weizmann = clips_of(data / "weizmann")
    labels = sorted({clip.example.label for clip in weizmann})
    for count, teach_one in ((6, False), (6, True), (1, False), (1, True)):
        random, named, refused = np.random.default_rng(0), [], []
        for taught, tested in list(by_group(weizmann, teach_one=teach_one)) * 5:
            chosen = set(random.permutation(labels)[:count])
            split = [clip for clip in taught if clip.example.label in chosen], tested
            for label, verdict in answers(iter([split])):
                if label in chosen:
                    named.append(verdict.label == label)
                else:
                    refused.append(verdict.label is None)
        name = f"{count} of 10 classes taught by {'one subject' if teach_one else 'eight'}"
        yield (
            name,
            f"{np.mean(named):.1%} of taught named, {np.mean(refused):.1%} of untaught refused",
        )


def mirror_pairs(data: Path) -> Figures:
    """Split a class into its clips and their mirror images, under names that do not say so."""
    weizmann = clips_of(data / "weizmann")
    for action in ("walk", "wave1", "bend"):
        own = [clip for clip in weizmann if clip.example.label == action]
        facing = [_facing_like(clip, own[0]) for clip in own]
        # Alternate subjects teach each class, so that no taught clip is another's exact image.
        pair = [
            _relabelled(_mirrored(c) if n % 2 else c, "ab"[n % 2]) for n, c in enumerate(facing)
        ]
        others = [clip for clip in weizmann if clip.example.label != action]
        splits = (
            (
                taught,
                [clip, _relabelled(_mirrored(clip), "a" if clip.example.label == "b" else "b")],
            )
            for taught, tested in by_group(others + pair)
            for clip in tested
            if clip.example.label in ("a", "b")
        )
        yield f"{action} against its mirror image", describe(answers(splits))


def robustness(data: Path) -> Figures:
    """Leave one subject out, and change only the tested clips."""
    found: dict[str, list[Any]] = {name: [] for name in distortions.ALL}
    for taught, tested in by_group(clips_of(data / "weizmann")):
        recognizer = ActionRecognizer().fit_clips(taught)
        for clip in tested:
            frames = distortions.read_grey(clip.example.video)
            for name, distort in distortions.ALL.items():
                found[name].append((clip.example.label, recognizer.recognize(distort(frames))))
    for name, own in found.items():
        yield name, describe(own)


def transfer(data: Path) -> Figures:
    """Teach all ten of Weizmann's classes, and test on KTH's sequences of three of them."""
    kth = [clip for clip in clips_of(data / "kth") if clip.example.label in KTH_IN_WEIZMANN]
    tested = [_relabelled(clip, KTH_IN_WEIZMANN[clip.example.label]) for clip in kth]
    found = answers(iter([(clips_of(data / "weizmann"), tested)]))
    for action in KTH_IN_WEIZMANN.values():
        yield f"KTH as {action}", describe([pair for pair in found if pair[0] == action])


def search(data: Path) -> Figures:
    """Search exactly, for comparison with `clips`."""
    for name, splits in protocols(data).items():
        yield f"{name}, exact", describe(answers(splits(), index="exact"))


def ablation(data: Path) -> Figures:
    """Take away the pooled head and then each part of the votes, on Weizmann and J-HMDB."""
    variants: dict[str, dict[str, Any]] = {
        "no pooled head": {},
        "no mirroring": {"mirror": None},
        "no class balance": {"balance": False},
        "one vote for the nearest neighbour": {"rule": "vote"},
        "no projection (L1 on all values)": {"project": False},
        "no place on the actor": {"edit": _without(np.s_[HISTOGRAM_VALUES:], 128)},
        "no grey gradient": {"edit": _without_channels(0)},
        "no relative flow": {"edit": _without_channels(1)},
        "no motion boundaries": {"edit": _without_channels(2, 3)},
        "no silhouette": {"edit": _without_channels(4)},
    }
    tests = [
        splits
        for name, splits in protocols(data).items()
        if name.startswith(("Weizmann", "J-HMDB"))
    ]
    for name, changes in variants.items():
        row = (accuracy(votes_alone(splits(), **changes)) for splits in tests)
        yield name, "  ".join(f"{figure:5.1f}" for figure in row)


def _unbalanced(splits: Iterator[Split]) -> Iterator[Split]:
    for fold, (taught, tested) in enumerate(splits):
        kept = []
        for number, label in enumerate(sorted({clip.example.label for clip in taught})):
            own = [clip for clip in taught if clip.example.label == label]
            kept += own[:: 10 if (number + fold) % 2 else 1]
        yield kept, tested


def _without(columns: Any, value: int) -> Edit:
    def edit(descriptors: Bytes) -> Bytes:
        descriptors = descriptors.copy()
        descriptors[:, columns] = value
        return descriptors

    return edit


def _without_channels(*channels: int) -> Edit:
    channel = np.arange(HISTOGRAM_VALUES) % BINS // DIRECTIONS
    return _without(np.flatnonzero(np.isin(channel, channels)), 0)


def _relabelled(clip: Clip, label: str) -> Clip:
    return replace(clip, example=replace(clip.example, label=label))


def _mirrored(clip: Clip) -> Clip:
    features = replace(clip.features, descriptors=clip.features.descriptors.take(MIRROR, axis=1))
    return replace(clip, footage=replace(clip.snippet, features=features))


def _facing_like(clip: Clip, model: Clip) -> Clip:
    def gap(candidate: Clip) -> float:
        means = (one.features.descriptors.mean(axis=0) for one in (candidate, model))
        return float(np.linalg.norm(np.subtract(*means)))

    return min(clip, _mirrored(clip), key=gap)


MEASURES = {
    measure.__name__: measure
    for measure in (clips, unknown, mirror_pairs, robustness, transfer, search, ablation)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; default all")
    arguments = parser.parse_args()
    for measure in arguments.measures or MEASURES:
        for title, figure in MEASURES[measure](arguments.data):
            print(f"{title:55} {figure}", flush=True)
