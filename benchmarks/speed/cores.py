"""Two threads against one, on the wall clock."""

from functools import partial

from benchmarks.speed.clocks import run, timed
from benchmarks.speed.figures import Figure, Figures
from benchmarks.speed.inputs import Inputs, paths
from benchmarks.speed.reading import answer


def two_cores(inputs: Inputs) -> Figures:
    """Many clips and one long video. The command line's start-up takes one core."""
    minutes = 2 * inputs.sizes.minutes
    loads = {
        f"{len(inputs.weizmann)} clips": ("predict", paths(inputs.weizmann)),
        f"{minutes:g} minutes": ("detect", [inputs.recording(minutes)]),
    }
    for name, (command, videos) in loads.items():
        for preset in inputs.presets:
            ways = {
                "API": [
                    partial(answer, inputs.recognizer(preset, jobs=jobs), command, videos)
                    for jobs in (1, 2)
                ]
            }
            if preset == "default" and command == "detect":
                line = partial(run, command, inputs.model(preset), *videos, "--no-cache")
                ways["CLI"] = [partial(line, "--jobs", jobs) for jobs in (1, 2)]
            for way, works in ways.items():
                one, two = (timed(work, inputs.sizes.repeats).wall for work in works)
                yield Figure(
                    f"Two cores, {name}: {command}, {preset}, {way}",
                    one / two,
                    "x",
                    f"{one:.2f} s against {two:.2f} s, wall clock",
                    least=1.8,
                )
