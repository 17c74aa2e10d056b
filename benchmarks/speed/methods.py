"""Teaching, changing and evaluating models, and the methods that no preset uses."""

import shutil
import time
from functools import partial
from typing import Any

from actionvote import ActionRecognizer, cross_validate
from actionvote.model.clips import Clip
from benchmarks.speed.clocks import ALONE, run, timed
from benchmarks.speed.figures import Figure, Figures
from benchmarks.speed.inputs import Inputs

METHODS: dict[str, dict[str, Any]] = {
    "HOG3D, Vote-1NN": {"features": "hog3d"},
    "HOGHOF, Vote-1NN": {},
    "HOGHOF, Vote-1NN, kd-forest": {"index": "kdforest"},
    "HOGHOF, NBNN": {"classifier": "nbnn"},
    "HOGHOF, local NBNN": {"classifier": "local-nbnn"},
    "HOGHOF, bag of words with a χ² SVM": {"classifier": "bow-chi2"},
    "HOGHOF, bag of words with pyramid match": {"classifier": "bow-pmk"},
}
"""What each changes in the paper's preset."""


def teaching(inputs: Inputs) -> Figures:
    """Weizmann from its videos. X-CLIP takes 65 CPU seconds just to embed these clips."""
    folder, scratch = inputs.data / "weizmann", inputs.scratch
    clips = f"{len(inputs.weizmann)} clips"
    for preset in inputs.presets:
        inputs.model(preset)
        recognizer = ActionRecognizer(preset=preset, jobs=1, cache=False)
        method = "--preset", preset, *ALONE
        ways = {
            "API": partial(recognizer.fit, folder),
            "CLI": partial(run, "train", folder, "-o", scratch / "taught.model", *method),
        }
        for way, work in ways.items():
            seconds = timed(work, inputs.sizes.repeats).cpu
            yield Figure(f"Teaching Weizmann, {preset}, {way}", seconds, "s", clips, 5)
        seconds = timed(partial(cross_validate, folder, recognizer)).cpu
        yield Figure(f"evaluate, {preset}, API", seconds, "s", f"{clips}, one subject left out")
    seconds = timed(partial(run, "evaluate", folder, "--report", scratch / "a.html", *ALONE)).cpu
    yield Figure("evaluate --report, default, CLI", seconds, "s", "with the learning curve")
    yield from _changing(inputs)


def other_methods(inputs: Inputs) -> Figures:
    """Extract Weizmann, teach all subjects but the first, and name that one's clips."""
    held = {example.video for example in inputs.first_subject}
    extracted = {}
    for name, method in METHODS.items():
        recognizer = ActionRecognizer(preset="paper", jobs=1, cache=False, **method)
        kind = recognizer.settings.features.kind
        if kind not in extracted:
            recognizer.extract_clips(inputs.weizmann[:1])  # Compiling is timed elsewhere.
            start = time.process_time()
            clips = extracted[kind] = recognizer.extract_clips(inputs.weizmann)
            seconds = time.process_time() - start
            frames = sum(len(clip.snippet.shown) for clip in clips)
            yield Figure(f"Extracting {kind}", frames / seconds, "frames/s", "Weizmann")
        taught = [clip for clip in extracted[kind] if clip.example.video not in held]
        tested = [clip for clip in extracted[kind] if clip.example.video in held]
        # The best of two leaves out imports and compilation.
        learning = timed(partial(recognizer.fit_clips, taught), 2).cpu
        naming = timed(partial(_name, recognizer, tested), 2).cpu / len(tested)
        details = f"{len(taught)} extracted clips; then {1e3 * naming:.1f} ms to name one"
        yield Figure(f"Learning: {name}", learning, "s", details)


def _name(recognizer: ActionRecognizer, clips: list[Clip]) -> None:
    for clip in clips:
        recognizer.recognize_clip(clip)


def _changing(inputs: Inputs) -> Figures:
    model = shutil.copy(inputs.model("default"), inputs.scratch / "changed.model")
    clip = inputs.weizmann[:1]
    lines = {
        "remove": (inputs.short_clip,),
        "add": (inputs.table("one", clip), *ALONE),
        "info": (),
    }
    for command, arguments in lines.items():
        seconds = timed(partial(run, command, model, *arguments)).cpu
        yield Figure(f"{command}, CLI", seconds, "s", "one clip" if arguments else "")
    recognizer = inputs.recognizer("default")
    recognizer.remove(inputs.short_clip)
    yield Figure("add, API", timed(partial(recognizer.add, clip)).cpu, "s", "one clip")
