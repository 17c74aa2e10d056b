"""Measure how well the default finds the scored events of recordings that it was not taught.

    python -m benchmarks.recordings DATA [MEASURE...]

DATA holds ``falls.csv``, ``biisc.csv``, ``kth/`` and ``weizmann/``. Each figure is the share of
frames that are right, idle ones too, and the event F1 at a temporal IoU of 0.5.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from actionvote import ActionRecognizer, Event, Example, open_video, read_examples
from actionvote.evaluate.events import Span, frame_accuracy, match_events, score_events
from actionvote.score.scorer import Scorer
from actionvote.video.reader import read_pictures
from benchmarks import spliced
from benchmarks.accuracy import reliability

Figures = Iterator[tuple[str, str]]
Choice = Callable[[list[Example]], list[Example]]

FOLDS = 3
ANSWERS: list[tuple[float, bool]] = []
"""Each scored event's confidence, and whether it was a true one."""


def falls(data: Path) -> Figures:
    """Score every action, and say so."""
    yield "falls, --background", measure(read_examples(data / "falls.csv"), background=True)


def unlabelled(data: Path) -> Figures:
    """Leave the meaning of the unlabelled time to the model."""
    examples = read_examples(data / "falls.csv")
    yield "falls", measure(examples)
    yield "falls, half of the taught ranges deleted", measure(examples, taught=_share(0.5))
    yield "falls, a tenth of the taught ranges kept", measure(examples, taught=_share(0.1))
    yield "falls, only the falling scored", measure([e for e in examples if e.label == "falling"])


def few(data: Path) -> Figures:
    """Teach from the two recordings with most ranges."""

    def fullest(examples: list[Example]) -> list[Example]:
        videos = [example.video for example in examples]
        chosen = sorted(dict.fromkeys(videos), key=videos.count)[-2:]
        return [example for example in examples if example.video in chosen]

    yield "falls, taught by two recordings", measure(read_examples(data / "falls.csv"), fullest)


def live(data: Path) -> Figures:
    """Push the frames, as a camera would."""
    examples = read_examples(data / "falls.csv")
    yield "falls, --background, live", measure(examples, background=True, pushed=True)


def ablation(data: Path) -> Figures:
    """Take one part at a time out of the fitted models."""
    examples = read_examples(data / "falls.csv")
    variants = {
        "no heads": _fused(heads=0.0),
        "no votes": _fused(votes=0.0),
        "no shape": _fused(scenic=0.0),
        "no lengths and no order": lambda scorer: replace(scorer, costs=None),
    }
    found = {name: [] for name in variants}
    for recognizer, videos in _folds(examples, list, background=True):
        model = recognizer.model
        for name, change in variants.items():
            recognizer.model_ = replace(model, scorer=change(model.scorer))
            found[name] += [event for video in videos for event in recognizer.detect(video)]
    for name, events in found.items():
        yield f"falls, --background, {name}", describe_events(events, examples)


def splices(data: Path) -> Figures:
    """Teach and test on recordings that are spliced from clips."""
    for name, splice in {
        "KTH with freezes, taught by one recording": spliced.kth_with_freezes,
        "Weizmann's clips joined": spliced.weizmann_joined,
        "BIISC's clips joined": spliced.biisc_joined,
    }.items():
        with tempfile.TemporaryDirectory() as folder:
            yield name, measure(read_examples(splice(data, Path(folder))))


def measure(
    examples: Sequence[Example],
    taught: Choice = list,
    *,
    background: bool = False,
    pushed: bool = False,
) -> str:
    """Teach and test each fold. `taught` chooses among the other folds' ranges."""
    found = []
    for recognizer, videos in _folds(examples, taught, background=background):
        for video in videos:
            found += _push(recognizer, video) if pushed else recognizer.detect(video)
    return describe_events(found, examples)


def _folds(
    examples: Sequence[Example], taught: Choice, *, background: bool
) -> Iterator[tuple[ActionRecognizer, list[Path]]]:
    """Leave out every third group in turn. Yield a recogniser, and the videos that it lacks."""
    groups = sorted({example.group for example in examples})
    for fold in range(min(FOLDS, len(groups))):
        unseen = groups[fold::FOLDS]
        known = taught([example for example in examples if example.group not in unseen])
        videos = list(dict.fromkeys(e.video for e in examples if e.group in unseen))
        yield ActionRecognizer().fit(known, background=background), videos


def describe_events(found: Sequence[Event], examples: Sequence[Example]) -> str:
    truth = [Span(str(e.video), e.label, e.start, e.end) for e in examples]
    durations = {video: open_video(video).duration for video in {span.video for span in truth}}
    frames, scores = frame_accuracy(found, truth, durations), score_events(found, truth)
    ANSWERS.extend(zip((e.confidence for e in found), match_events(found, truth) >= 0, strict=True))
    return f"frames {frames:.1%}, F1 {scores.f1:.1%}; {scores.found} found, {scores.true} true"


def _fused(**weights: float) -> Callable[[Scorer], Scorer]:
    return lambda scorer: replace(scorer, fusion=replace(scorer.fusion, **weights))


def _push(recognizer: ActionRecognizer, video: Path) -> list[Event]:
    monitor = recognizer.monitor(name=str(video))
    pictures = read_pictures(open_video(video))
    return [
        e for _, time, picture in pictures for e in monitor.push(picture, time)
    ] + monitor.flush()


def _share(share: float) -> Choice:
    def choose(examples: list[Example]) -> list[Example]:
        order = np.random.default_rng(0).permutation(len(examples))
        return [examples[number] for number in sorted(order[: round(share * len(examples))])]

    return choose


MEASURES = {each.__name__: each for each in (falls, unlabelled, few, live, splices, ablation)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; default all")
    arguments = parser.parse_args()
    for name in arguments.measures or MEASURES:
        for title, figure in MEASURES[name](arguments.data):
            print(f"{title:48} {figure}", flush=True)
    for title, figure in reliability(ANSWERS):
        print(f"{title:48} {figure}")
