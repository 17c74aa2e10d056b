"""Drawn video, event files and feature files."""

from dataclasses import replace
from functools import partial
from itertools import cycle, islice

from actionvote import open_video
from actionvote.export.events import FORMATS, write_events
from actionvote.export.render import render
from actionvote.export.summary import Summary
from actionvote.export.timeline import write_timeline
from benchmarks.speed.clocks import ALONE, run, timed
from benchmarks.speed.figures import Figure, Figures
from benchmarks.speed.inputs import Inputs


def outputs(inputs: Inputs) -> Figures:
    """Write what is found in a recording, in every form."""
    scratch, model = inputs.scratch, inputs.model("default")
    video = open_video(inputs.recording(inputs.sizes.minutes / 8))
    found = inputs.recognizer("default").detect(video, boxes=True)
    if not found:
        raise RuntimeError("no event was found in a recording of taught clips")
    frames = len(video.times)
    details = f"{frames:,} frames of {video.width}x{video.height}, enlarged"
    seconds = timed(partial(render, video, found, scratch / "api.mp4")).cpu
    yield Figure("Rendering, API", frames / seconds, "frames/s", details)
    line = "detect", model, video.path, "--render", scratch / "drawn.mp4", "-o", scratch / "e.csv"
    seconds = timed(partial(run, *line, *ALONE)).cpu
    yield Figure("detect --render -o, CLI", frames / seconds, "frames/s", details)

    # As if the recording went on and on.
    events = [
        replace(event, start=event.start + shift, end=event.end + shift)
        for number, event in enumerate(islice(cycle(found), inputs.sizes.events))
        for shift in [number // len(found) * video.duration]
    ]
    details = f"{len(events):,} events with {sum(len(event.boxes) for event in events):,} boxes"
    writers = {
        **{name: partial(write_events, scratch / name, events, format=name) for name in FORMATS},
        "the summary": lambda: Summary(events).write(scratch / "summary.csv"),
        "the timeline": partial(write_timeline, scratch / "timeline.png", events),
    }
    for name, write in writers.items():
        yield Figure(f"Exporting {name}", 1e3 * timed(write, 2).cpu, "ms", details)

    line = "extract", video.path, "--features", "hoghof", "-o", scratch / "features.txt", *ALONE
    inputs.model("paper")
    seconds = timed(partial(run, *line, "--format", "stip")).cpu
    yield Figure("extract --format stip, CLI", frames / seconds, "frames/s", f"{frames:,} frames")
