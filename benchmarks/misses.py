"""Measure what the default misses in footage unlike the taught, and what it names wrongly there.

    python -m benchmarks.misses DATA [MEASURE...]

DATA holds ``weizmann/``, ``kth/`` and ``reference/walk-simple.avi``. All settings are the defaults,
and no tested subject is ever taught.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

from actionvote import ActionRecognizer, Event, read_examples
from actionvote.evaluate.events import Span, score_events
from benchmarks import distortions, scenes
from benchmarks.accuracy import KTH_IN_WEIZMANN, by_group, clips_of

Figures = Iterator[tuple[str, str]]

HEIGHTS = 100, 125, 155
"""Pixels, of an actor in 1080p. Weizmann's are about 70 tall."""


def cameras(data: Path) -> Figures:
    """Look for Weizmann's actions in KTH's whole recordings, and the other way round."""
    weizmann = clips_of(data / "weizmann")
    kth = [e for e in read_examples(data / "kth") if e.label in ("walking", "running")]
    truth = [Span(str(e.video), KTH_IN_WEIZMANN[e.label], e.start, e.end) for e in kth]
    videos = list(dict.fromkeys(example.video for example in kth))

    recognizer = ActionRecognizer().fit_clips(weizmann)
    scores = score_events(found := _events(recognizer, videos), truth, threshold=0.25)
    yield "KTH: true events found, at IoU 0.25", f"{scores.recall:.1%}; {len(found)} events"
    events = recognizer.detect(data / "reference" / "walk-simple.avi")
    yield "the walker of walk-simple.avi", _listed(events)

    others = [clip for clip in weizmann if clip.example.label not in ("walk", "run", "skip")]
    found = _events(ActionRecognizer().fit_clips(others), videos)
    yield "KTH, with walk, run and skip untaught: events for each", f"{len(found) / len(truth):.1%}"

    taught = [clip for clip in clips_of(data / "kth") if clip.example.label != "jogging"]
    recognizer, named, refused = ActionRecognizer().fit_clips(taught), [], []
    for clip in weizmann:
        labels = {event.label for event in recognizer.detect(clip.example.video)}
        if clip.example.label in KTH_IN_WEIZMANN.values():
            named.append([KTH_IN_WEIZMANN.get(label) for label in labels] == [clip.example.label])
        else:
            refused.append(not labels)
    figures = f"{np.mean(named):.1%} of taught found, {np.mean(refused):.1%} of untaught quiet"
    yield "a KTH model on Weizmann", figures


def small(data: Path) -> Figures:
    """Set each of three subjects' clips in a noisy 1080p picture, as H.264."""
    takes, weizmann = scenes.read_takes(data), clips_of(data / "weizmann")
    unseen = sorted({take.example.group for take in takes})[::3]
    recognizer = ActionRecognizer(cache=False).fit_clips(
        [clip for clip in weizmann if clip.example.group not in unseen]
    )
    tested = [take for take in takes if take.example.group in unseen]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "far.mp4")
        for height in HEIGHTS:
            right = 0
            for take in tested:
                distortions.save_in_1080p(take.frames, height / 70, path)
                right += _labels(recognizer.detect(path)) == [take.label]
            yield f"an actor {height} pixels tall in 1080p", f"{right} of {len(tested)} found"


def directions(data: Path) -> Figures:
    """Teach one walk to the right and another person's to the left, and test the other seven."""
    walks = [take for take in scenes.read_takes(data) if take.label == "walk"]
    extract = ActionRecognizer().extract_clips
    clips = {}
    for take in walks:
        for label, heading in (("enter", 1), ("exit", -1)):
            frames = (take if take.heading == heading else take.flipped()).frames
            example = replace(take.example, video=frames, label=label)
            (clips[take.example.group, label],) = extract([example])
    tops, named = [], []
    for one, other in permutations([take.example.group for take in walks], 2):
        recognizer = ActionRecognizer().fit_clips([clips[one, "enter"], clips[other, "exit"]])
        for (subject, label), clip in clips.items():
            if subject not in (one, other):
                answer = recognizer.recognize_clip(clip)
                tops.append(answer.top == label)
                named.append(answer.label == label)
    yield "enter and exit, every pair", f"{sum(tops)} of {len(tops)} right, {sum(named)} named"


def substreams(data: Path) -> Figures:
    """Teach at 25 frames a second, and detect at 5."""
    weizmann = clips_of(data / "weizmann")
    four = [clip for clip in weizmann if clip.example.label in ("jack", "wave2", "walk", "bend")]
    subjects = sorted({clip.example.group for clip in four})
    few = [[c for c in four if c.example.group in own] for own in (subjects[:4], subjects[4:8])]
    for name, splits in (("four actions", [few]), ("ten actions", by_group(weizmann))):
        right = []
        for taught, tested in splits:
            recognizer = ActionRecognizer().fit_clips(taught)
            for clip in tested:
                video = distortions.at_rate(distortions.read_grey(clip.example.video), 5)
                right.append(_labels(recognizer.detect(video)) == [clip.example.label])
        yield f"5 frames a second, {name}", f"{sum(right)} of {len(right)} found"


def _events(recognizer: ActionRecognizer, videos: Sequence[Path]) -> list[Event]:
    return [event for found in recognizer.detect_each(videos) for event in found.events]


def _labels(events: Sequence[Event]) -> list[str]:
    return [event.label for event in events]


def _listed(events: Sequence[Event]) -> str:
    listed = (f"{e.label} {e.start:g} to {e.end:g} s ({e.confidence:.0%})" for e in events)
    return ", ".join(listed) or "no events"


MEASURES = {each.__name__: each for each in (cameras, small, directions, substreams)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; default all")
    arguments = parser.parse_args()
    for name in arguments.measures or MEASURES:
        for title, figure in MEASURES[name](arguments.data):
            print(f"{title:56} {figure}", flush=True)
