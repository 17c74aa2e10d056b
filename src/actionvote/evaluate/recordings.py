"""Test detection on whole recordings, each on a model that saw no part of it.

A fold's model is taught the labelled ranges of the other folds. It then reads the held-out
recordings from start to end, so whatever it finds in their unlabelled time counts against it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from actionvote.datasets.example import Example, is_background
from actionvote.errors import DataError
from actionvote.evaluate.event_results import EventEvaluation
from actionvote.evaluate.events import Span, iou
from actionvote.evaluate.held_out import extract_and_plan
from actionvote.model.changes import ActorBoxes, actor_boxes_from
from actionvote.model.contributions import averaged, contributions
from actionvote.model.examples import Teaching, as_examples
from actionvote.recognizer.detection import Recording
from actionvote.recognizer.recognizer import ActionRecognizer
from actionvote.results.rules import EventRules
from actionvote.results.types import Event
from actionvote.runtime.arrays import Records
from actionvote.runtime.files import StrPath
from actionvote.runtime.progress import OnError, Progress, part_of
from actionvote.video.frames import Box

_EXTRACTION_SHARE = 0.35  # of the progress bar


def evaluate_recordings(
    data: Teaching,
    recognizer: ActionRecognizer | None = None,
    *,
    folds: int | None = None,
    background: bool = False,
    actor_boxes: StrPath | ActorBoxes | None = None,
    min_duration: float = EventRules.min_duration,
    min_gap: float = EventRules.min_gap,
    actors: int | None = None,
    min_confidence: float | None = None,
    progress: Progress | None = None,
    on_error: OnError | None = None,
) -> EventEvaluation:
    """Measure how well a method finds events in recordings that it was not taught.

    Parameters
    ----------
    data
        Every event in each of its videos, as for `ActionRecognizer.fit`.
    recognizer, folds, on_error
        As for `cross_validate`. Neither a group nor a recording is ever parted.
    background
        Whether the unlabelled time of the taught recordings teaches ``background``.
    actor_boxes
        They teach, as in `ActionRecognizer.fit`, and the held-out ones score the found boxes.
    min_duration, min_gap, actors, min_confidence
        As for `ActionRecognizer.detect`.
    """
    recognizer = recognizer or ActionRecognizer()
    recognizer.settings.require_votes("detection")
    rules = EventRules(
        min_duration=min_duration, min_gap=min_gap, actors=actors, min_confidence=min_confidence
    )
    examples = as_examples(data, None, None, background=background)
    _check(examples)
    annotated = actor_boxes_from(actor_boxes)
    clips, plan = extract_and_plan(
        examples,
        recognizer,
        folds=folds,
        whole_videos=True,
        progress=part_of(progress, 0, _EXTRACTION_SHARE),
        on_error=on_error,
    )
    examples = [clip.example for clip in clips]

    found: list[Event] = []
    truth: list[Span] = []
    durations: dict[str, float] = {}
    overlaps: list[float] = []
    model, parts = ActionRecognizer(**recognizer.get_params()), []
    cuts = np.linspace(_EXTRACTION_SHARE, 1, len(plan) + 1).tolist()
    for fold, (taught, tested) in enumerate(plan):
        model.fit_clips([clips[number] for number in taught], actor_boxes=annotated)
        parts.append(contributions(model.model))
        held_out = _by_recording(examples[number] for number in tested)
        recordings = model.detect_each(
            [own[0].video for own in held_out],
            boxes=bool(annotated),
            min_duration=min_duration,
            min_gap=min_gap,
            actors=actors,
            min_confidence=min_confidence,
            progress=part_of(progress, cuts[fold], cuts[fold + 1]),
        )
        for own, recording in zip(held_out, recordings, strict=True):
            video = own[0].video
            name = recording.video if isinstance(video, Path) else f"<array {len(durations)}>"
            durations[name] = recording.duration
            truth += _true_events(own, name, recording.duration)
            found += [
                replace(event, video=name, boxes=(), voters=event.voters[:0].copy())
                for event in recording.events
            ]
            if isinstance(video, Path) and video.resolve() in annotated:
                overlaps += box_overlaps(recording, annotated[video.resolve()])
    return EventEvaluation(
        tuple(found),
        tuple(truth),
        durations,
        float(np.mean(overlaps)) if overlaps else None,
        model.model.settings,
        rules,
        plan.description,
        averaged(parts),
        warnings=plan.warnings,
    )


def box_overlaps(recording: Recording, annotated: Records) -> list[float]:
    """Give each true box of a recording its IoU with a found one, or 0 if it gets none.

    In a frame with ``n`` true boxes, only the ``n`` most confident events compete, so that extra
    boxes cannot raise the score. Each in turn takes the free true box that it overlaps most.
    """
    found: dict[int, list[Box]] = defaultdict(list)
    for event in sorted(recording.events, key=lambda event: -event.confidence):
        for place in event.boxes:
            found[place.frame].append(place.box)
    frames, firsts = np.unique(annotated["frame"], return_index=True)
    overlaps = []
    for frame, true in zip(frames.tolist(), np.split(annotated["box"], firsts[1:]), strict=True):
        best = np.zeros(len(true))
        for box in found.get(frame, [])[: len(true)]:
            gain = np.where(best > 0, -1, iou(np.array(box), true))
            best[gain.argmax()] = gain.max()
        overlaps += best.tolist()
    return overlaps


def _check(examples: Sequence[Example]) -> None:
    if all(is_background(example.label) for example in examples):
        raise DataError(["scoring events needs at least one action"])
    if shared := next((example for example in examples if example.entry is not None), None):
        raise DataError([f"{shared.video}: scoring events needs a feature file for each video"])


def _by_recording(examples: Iterable[Example]) -> list[list[Example]]:
    gathered = defaultdict(list)
    for example in examples:
        gathered[example.recording].append(example)
    return list(gathered.values())


def _true_events(examples: Sequence[Example], name: str, duration: float) -> list[Span]:
    return [
        Span(name, example.label, example.start or 0.0, example.end or duration)
        for example in examples
        if not is_background(example.label)
    ]
