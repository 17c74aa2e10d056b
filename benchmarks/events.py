"""Measure events, tracks and boxes on Weizmann and KTH, through the public interface.

    python -m benchmarks.events DATA [MEASURE...]

DATA holds ``weizmann/``, ``kth/``, ``weizmann-masks.mat``, ``weizmann-boxes.csv`` and
``kth-boxes.csv``. All settings are the defaults, and no tested subject is ever taught. Weizmann's
single clips are tested one subject at a time. Its composed scenes, and KTH, use three folds.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from pathlib import Path

import numpy as np

from actionvote import ActionRecognizer
from actionvote.datasets.boxes import read_actor_boxes
from actionvote.datasets.example import Example
from actionvote.datasets.kth import read_kth
from actionvote.evaluate.events import Span, frame_accuracy, mean_box_iou, score_events
from actionvote.results.types import Event
from actionvote.video.frames import RATE
from benchmarks import scenes
from benchmarks.scenes import Scene, Take

FOLDS = 3
APART, CLOSE = 35, 10
"""Pixels between pasted actors at their nearest. They are about 70 tall."""
PLACED = 0.8
"""An event is on its actor if its box's centre is in the true box in this share of its frames."""

Figures = Iterator[tuple[str, float]]


class Bench:
    """The data, and a method for each measure."""

    def __init__(self, data: Path, *, scenes: int = 60, minutes: float = 10) -> None:
        self.data, self.scenes, self.minutes = data, scenes, minutes

    @cached_property
    def takes(self) -> list[Take]:
        return scenes.read_takes(self.data)

    @property
    def weizmann(self) -> list[Example]:
        return [take.example for take in self.takes]

    def kth(self) -> Figures:
        """Find walking and running in whole recordings."""
        sequences = read_kth(self.data / "kth").examples
        sequences = [example for example in sequences if example.label in ("walking", "running")]
        truth = [Span(str(e.video), e.label, e.start, e.end) for e in sequences]
        for note, table in self._box_tables("kth"):
            found = []
            for recognizer, unseen in _folds(sequences, FOLDS, table):
                for video in dict.fromkeys(example.video for example in unseen):
                    found += recognizer.detect(video, boxes=True)
            if table is None:
                scores = score_events(found, truth)
                yield "KTH: event F1", scores.f1
                yield "KTH: precision", scores.precision
                yield "KTH: recall", scores.recall
            yield f"KTH: box IoU of events, {note}", self._box_iou("kth", found, sequences)

    def boxes(self) -> Figures:
        """Box single clips, by `recognize` and by `detect`."""
        for note, table in self._box_tables("weizmann"):
            answers, events = [], []
            for recognizer, unseen in _folds(self.weizmann, None, table):
                for example in unseen:
                    answers.append(recognizer.recognize(example.video, boxes=True))
                    events += recognizer.detect(example.video, boxes=True)
            for kind, results in (("predictions", answers), ("events", events)):
                overlap = self._box_iou("weizmann", results, self.weizmann)
                yield f"Weizmann: box IoU of {kind}, {note}", overlap

    def actors(self) -> Figures:
        """Name and place several actors at once, with nothing extra."""
        right = defaultdict(list)
        for fold, (recognizer, unseen) in enumerate(_folds(self.weizmann, FOLDS)):
            takes = self._takes_of(unseen)
            background, random = scenes.empty_background(takes), np.random.default_rng(fold)
            passers = [take for take in takes if take.label in scenes.TRAVELLING]
            for _ in range(self.scenes):
                trio = [takes[i] for i in random.choice(len(takes), 3, replace=False)]
                twin = _pick(random, [t for t in takes if t.label == trio[0].label], trio[0])
                composed = {
                    "two, stacked": scenes.stacked(trio[:2]),
                    "two of one action, stacked": scenes.stacked([trio[0], twin]),
                    "three, stacked": scenes.stacked(trio),
                    "two, pasted apart": scenes.abreast(trio[:2], background, clearance=APART),
                    "two, pasted close": scenes.abreast(trio[:2], background, clearance=CLOSE),
                    "two, crossing": scenes.crossing(
                        trio[0], _pick(random, passers, trio[0]), background
                    ),
                }
                for name, scene in composed.items():
                    events = recognizer.detect(scene.frames, boxes=True)
                    right[name].append(is_right(events, scene))
        for name, outcomes in right.items():
            yield f"actors all right: {name}", float(np.mean(outcomes))

    def teaching(self) -> Figures:
        """Teach from correct events in stacked pairs, and from the same actors filmed alone."""
        right = defaultdict(list)
        subjects = _subjects(self.weizmann)
        for fold, (recognizer, unseen) in enumerate(_folds(self.weizmann, FOLDS)):
            takes = self._takes_of(unseen)
            rows, singles = [], []
            for pair in np.random.default_rng(0).permutation(len(takes)).reshape(-1, 2):
                scene = scenes.stacked([takes[i] for i in pair])
                events = recognizer.detect(scene.frames, boxes=True)
                for i, boxes in zip(pair, scene.boxes, strict=True):
                    take, group = takes[i], takes[i].example.group
                    singles.append(Example(take.frames[: len(boxes)], take.label, group=group))
                    # As a user would, correct the label and keep the times and the box.
                    rows += [
                        Example(scene.frames, take.label, event.start, event.end, event.box, group)
                        for event in events
                        if _is_placed(event, boxes)
                    ]
            tests = [e for e in self.weizmann if e.group not in subjects[fold::FOLDS]]
            for name, examples in (("detected pairs", rows), ("single clips", singles)):
                labels = ActionRecognizer().fit(examples).predict([e.video for e in tests])
                right[name] += [label == e.label for label, e in zip(labels, tests, strict=True)]
        for name, outcomes in right.items():
            yield f"accuracy, taught from {name}", float(np.mean(outcomes))

    def joined(self) -> Figures:
        """Label every frame of a subject's clips, joined end to end in three orders."""
        shares = []
        for recognizer, unseen in _folds(self.weizmann, None):
            takes, random = self._takes_of(unseen), np.random.default_rng(0)
            for order in (
                takes,
                *([takes[i] for i in random.permutation(len(takes))] for _ in "ab"),
            ):
                events = recognizer.detect(np.concatenate([take.frames for take in order]))
                cuts = np.cumsum([0, *(len(take.frames) for take in order)]) / RATE
                truth = [Span("<array>", t.label, *cuts[i : i + 2]) for i, t in enumerate(order)]
                shares.append(frame_accuracy(events, truth, {"<array>": cuts[-1]}))
        yield "joined clips: frames right", float(np.mean(shares))
        yield "joined clips: frames right in the worst video", min(shares)

    def untaught(self) -> Figures:
        """Show actions that were not taught: every third one in turn."""
        actions, quiet, refused = sorted({example.label for example in self.weizmann}), [], []
        for fold in range(FOLDS):
            hidden, subjects = actions[fold::FOLDS], _subjects(self.weizmann)[fold::FOLDS]
            taught = [e for e in self.weizmann if e.label not in hidden and e.group not in subjects]
            recognizer = ActionRecognizer().fit(taught)
            for video in (e.video for e in self.weizmann if e.label in hidden):
                quiet.append(not recognizer.detect(video))
                refused.append(recognizer.recognize(video).label is None)
        yield "untaught actions: clips without an event", float(np.mean(quiet))
        yield "untaught actions: clips that `recognize` refuses", float(np.mean(refused))

    def empty(self) -> Figures:
        """Watch an empty, noisy scene in changing light."""
        count = round(self.minutes * 60 * RATE)
        frames = scenes.empty_scene(scenes.empty_background(self.takes), count)
        events = ActionRecognizer().fit(self.weizmann).detect(frames, still=True)
        yield f"events in {self.minutes:g} minutes of an empty scene", len(events)

    def _takes_of(self, examples: Sequence[Example]) -> list[Take]:
        return [take for take in self.takes if take.example in examples]

    def _box_tables(self, name: str) -> list[tuple[str, Path | None]]:
        return [("no box labels", None), ("with box labels", self.data / f"{name}-boxes.csv")]

    def _box_iou(self, name: str, results: Sequence, examples: Sequence[Example]) -> float:
        """Average over all frames with a true box. Of two results, the more confident counts."""
        videos = {example.video.resolve() for example in examples}
        truth = {
            (video, frame): box
            for video, rows in read_actor_boxes(self.data / f"{name}-boxes.csv").items()
            if video in videos
            for frame, box in rows.tolist()
        }
        found = {}
        for result in sorted(results, key=lambda result: result.confidence):
            video = Path(result.video).resolve()
            found |= {(video, box.frame): box.box for box in result.boxes}
        return mean_box_iou(found, truth)


def is_right(events: Sequence[Event], scene: Scene) -> bool:
    """Whether each actor has one event, rightly named and placed, for half the scene or more."""
    return len(events) == len(scene.labels) and any(
        all(
            event.label == label and 2 * len(event.boxes) >= len(boxes) and _is_placed(event, boxes)
            for event, label, boxes in zip(order, scene.labels, scene.boxes, strict=True)
        )
        for order in permutations(events)
    )


def _is_placed(event: Event, boxes: np.ndarray) -> bool:
    centres = np.array([box.centre for box in event.boxes])
    true = boxes[[box.frame for box in event.boxes]]
    return ((true[:, :2] <= centres) & (centres <= true[:, 2:])).all(axis=1).mean() >= PLACED


def _pick(random: np.random.Generator, takes: list[Take], besides: Take) -> Take:
    others = [take for take in takes if take is not besides]
    return others[random.integers(len(others))]


def _subjects(examples: Sequence[Example]) -> list[str]:
    return sorted({example.group for example in examples})


def _folds(
    examples: Sequence[Example], count: int | None, actor_boxes: Path | None = None
) -> Iterator[tuple[ActionRecognizer, list[Example]]]:
    """Yield a recogniser with the examples that it has not seen: by default one subject's."""
    subjects = _subjects(examples)
    count = count or len(subjects)
    for fold in range(count):
        unseen = subjects[fold::count]
        taught = [example for example in examples if example.group not in unseen]
        recognizer = ActionRecognizer().fit(taught, actor_boxes=actor_boxes)
        yield recognizer, [example for example in examples if example.group in unseen]


MEASURES: dict[str, Callable[[Bench], Figures]] = {
    name: getattr(Bench, name)
    for name in ("kth", "boxes", "actors", "teaching", "joined", "untaught", "empty")
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", help=f"of {', '.join(MEASURES)}; by default all")
    parser.add_argument("--scenes", type=int, default=60, help="of each kind, in each fold")
    arguments = parser.parse_args()
    if unknown := set(arguments.measures) - set(MEASURES):
        parser.error(f"no such measure: {', '.join(sorted(unknown))}")
    bench = Bench(arguments.data, scenes=arguments.scenes)
    for measure in arguments.measures or MEASURES:
        for name, figure in MEASURES[measure](bench):
            print(f"{name:<56}{figure:.3g}", flush=True)


if __name__ == "__main__":
    main()
