"""Peak memory, and what ten times the minutes, clips and classes cost on the command line."""

from collections.abc import Sequence
from dataclasses import replace

from actionvote import ActionRecognizer, Example
from actionvote.video.source import find_videos
from benchmarks.speed.clocks import PROGRAM
from benchmarks.speed.figures import Figure, Figures
from benchmarks.speed.inputs import Inputs, spread
from benchmarks.streaming import Cost, measure_cost


def memory(inputs: Inputs) -> Figures:
    """``detect`` with all cores: on long recordings, and with a large model."""
    detect = [*PROGRAM, "detect", "--json", str(inputs.model("default"))]
    short = measure_cost(detect, inputs.short_clip)
    minutes = inputs.sizes.minutes
    usual, tenfold = (measure_cost(detect, inputs.recording(m)) for m in (minutes, 10 * minutes))
    details = f"{usual.megabytes:.0f} MB for a tenth of it, {short.megabytes:.0f} MB for one clip"
    yield Figure(f"Peak memory, {10 * minutes:g} minutes", tenfold.megabytes, "MB", details, 500)
    yield from _tenfold(f"detect, {minutes:g} to {10 * minutes:g} minutes", short, usual, tenfold)

    videos = find_videos(inputs.data / "kth")
    path = inputs.scratch / "large.model"
    large = ActionRecognizer(cache=False).fit(videos, [video.parent.name for video in videos])
    large.save(path)
    cost, size = measure_cost([*detect[:-1], str(path)], inputs.short_clip), path.stat().st_size
    details = f"{len(large.model.points):,} points from KTH, in a file of {size / 1e6:,.0f} MB"
    for what, value, usual_value, unit in (
        ("Peak memory", cost.megabytes, short.megabytes, "MB"),
        ("Time", cost.cpu_seconds, short.cpu_seconds, "s"),
    ):
        beside = f"{details}; {usual_value:.3g} {unit} with Weizmann's"
        yield Figure(f"{what}, one clip with a large model", value, unit, beside)


def growth(inputs: Inputs) -> Figures:
    """``train`` on J-HMDB."""
    inputs.model("default")
    everything = inputs.jhmdb

    def train(examples: Sequence[Example]) -> Cost:
        line = [*PROGRAM, "train", "--jobs", "1", "-o", str(inputs.scratch / "grown.model")]
        return measure_cost(line, inputs.table("grown", examples))

    least = train(spread(everything, 2))
    tenth = spread(everything, max(len(everything) // 10, 2))
    name = f"train, {len(tenth)} to {len(everything)} clips"
    yield from _tenfold(name, least, train(tenth), train(everything))

    some = spread(everything, 200)
    usual = max(len(some) // 20, 1)
    few, many = (
        train([replace(e, label=f"class {n % count}") for n, e in enumerate(some)])
        for count in (usual, 10 * usual)
    )
    yield from _tenfold(
        f"train, {len(some)} clips in {usual} to {10 * usual} classes", least, few, many
    )


def _tenfold(name: str, least: Cost, usual: Cost, tenfold: Cost) -> Figures:
    """Compare two costs. Start-up, which is about the `least` time, would flatter the ratio."""
    before, after = (max(cost.cpu_seconds - least.cpu_seconds, 0.01) for cost in (usual, tenfold))
    details = f"{before:.1f} s to {after:.1f} s, beyond {least.cpu_seconds:.1f} s of start-up"
    yield Figure(f"Growth in time: {name}", after / before, "x", details)
    details = f"{usual.megabytes:.0f} MB to {tenfold.megabytes:.0f} MB"
    yield Figure(f"Growth in memory: {name}", tenfold.megabytes / usual.megabytes, "x", details)
