"""Predicting and detecting, decoding included, against the yardstick F and against decoding."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from actionvote import ActionRecognizer, open_video
from actionvote.video.pictures import plan_geometry
from benchmarks.speed.camera import write_stream
from benchmarks.speed.clocks import ALONE, decode, run, timed, yardstick
from benchmarks.speed.figures import Figure, Figures
from benchmarks.speed.inputs import Inputs, paths, spread

_PILLARBOXED = "awkward/same/1080p-pillarbox.mp4"


def answer(recognizer: ActionRecognizer, command: str, videos: Sequence[Path]) -> None:
    """Do through the API what ``predict`` or ``detect`` does."""
    list((recognizer.recognize_each if command == "predict" else recognizer.detect_each)(videos))


def kth(inputs: Inputs) -> Figures:
    """Steady cameras. stipdet takes 6.2 F here, and dense trajectories 2.5 F, to extract alone."""
    videos, repeats = inputs.kth, inputs.sizes.repeats
    frames = _count_frames(videos)
    unit = yardstick(videos)
    yield Figure("KTH: the yardstick F", frames / unit, "frames/s", f"{len(videos)} videos")
    yield Figure("KTH: decoding alone", timed(partial(decode, videos), repeats).cpu / unit, "F")
    for command, preset in ("predict", "paper"), ("predict", "default"), ("detect", "default"):
        ways = {
            "API": partial(answer, inputs.recognizer(preset), command, videos),
            "CLI": partial(run, command, inputs.model(preset), *videos, *ALONE),
        }
        for way, work in ways.items():
            seconds = timed(work).cpu
            details = f"{frames / seconds:,.0f} frames/s"
            yield Figure(f"KTH: {command}, {preset}, {way}", seconds / unit, "F", details, 0.25)


def jhmdb(inputs: Inputs) -> Figures:
    """Film clips in which everything moves. Here F is taken at each preset's working size."""
    videos = paths(spread(inputs.jhmdb, inputs.sizes.film_clips))
    frames, usual = _count_frames(videos), yardstick(videos)
    decoding = timed(partial(decode, videos), inputs.sizes.repeats).cpu
    details = f"F at 160x120; {len(videos)} clips, {frames:,} frames"
    yield Figure("J-HMDB: decoding alone", decoding / usual, "F", details)
    for preset in inputs.presets:
        recognizer = inputs.recognizer(preset)
        shapes = _working_sizes(videos, recognizer.settings.features.size)
        unit = usual
        if list(shapes) != [(160, 120)]:
            unit = sum(yardstick(group, shape) for shape, group in shapes.items())
        at = ", ".join(f"{width}x{height}" for width, height in shapes)
        ways = {
            "predict, API": partial(answer, recognizer, "predict", videos),
            "predict, CLI": partial(run, "predict", inputs.model(preset), *videos, *ALONE),
        }
        if preset == "default":
            ways["detect, API"] = partial(answer, recognizer, "detect", videos)
        for way, work in ways.items():
            seconds = timed(work).cpu
            details = (
                f"F at the working size, {at}; {seconds / usual:.2f} F at 160x120; "
                f"{frames / seconds:,.0f} frames/s"
            )
            yield Figure(f"J-HMDB: {preset}, {way}", seconds / unit, "F", details, 0.5)


def full_hd(inputs: Inputs) -> Figures:
    """1080p H.264 through the API, against one thread's decoding alone."""
    streams = {}
    for fps in inputs.sizes.camera_rates:
        path = streams[f"synthetic camera at {fps} frames/s"] = inputs.scratch / f"{fps}.mp4"
        write_stream(path, inputs.reel.pictures, fps=fps, seconds=inputs.sizes.camera_seconds)
    if (inputs.data / _PILLARBOXED).exists():
        streams["an enlarged Weizmann clip"] = inputs.data / _PILLARBOXED
    for name, path in streams.items():
        duration = open_video(path).duration
        bits = f"{duration:.0f} s at {8e-6 * path.stat().st_size / duration:.1f} Mbit/s"
        decoding = timed(partial(decode, [path]), inputs.sizes.repeats).cpu
        for preset in inputs.presets:
            command = "detect" if preset == "default" else "predict"
            work = partial(answer, inputs.recognizer(preset), command, [path])
            seconds = timed(work, inputs.sizes.repeats).cpu
            details = f"{bits}; {seconds:.2f} s against {decoding:.2f} s"
            yield Figure(
                f"1080p, {name}: {command}, {preset}", seconds / decoding, "x", details, 1.25
            )


def _count_frames(videos: Sequence[Path]) -> int:
    return sum(len(open_video(video).times) for video in videos)


def _working_sizes(videos: Sequence[Path], size: int) -> dict[tuple[int, int], list[Path]]:
    """Sort videos by the width and height that they are reduced to."""
    groups = defaultdict(list)
    for video in videos:
        working = plan_geometry(open_video(video).layout, video.name, size=size, region=None)
        groups[working.width, working.height].append(video)
    return groups
