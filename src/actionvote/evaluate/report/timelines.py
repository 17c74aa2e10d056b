"""True against found events along time, as the page draws them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import cycle, groupby

from matplotlib.ticker import MaxNLocator

from actionvote.evaluate.agreement import Agreement
from actionvote.evaluate.events import Timed
from actionvote.evaluate.frames import Stretch
from actionvote.evaluate.report.page import Bar, Timeline, TimelineRow
from actionvote.evaluate.wording import coefficient, percent
from actionvote.video.frames import RATE

# No red, which marks disagreement.
_COLORS = (
    *("#4f86dc", "#2fa98a", "#9b78d6", "#d9a520", "#38aecb", "#85b344"),
    *("#8d97a8", "#a98467", "#34508f", "#d58ac9", "#2c6e49", "#6b4fa0"),
)


def action_colors(labels: Iterable[str]) -> dict[str, str]:
    """Give each action the colour that it has on both sides, and in every picture."""
    return dict(zip(labels, cycle(_COLORS), strict=False))


def compared_timeline(alone: Agreement, colors: Mapping[str, str]) -> Timeline:
    """Lay out the agreement on one video."""
    [(video, duration)] = alone.durations.items()
    missed, extra = alone.mistakes
    # By identity, as of two equal events only one may have a match.
    unmatched = [set(map(id, missed)), set(map(id, extra))]
    lanes: dict[tuple[str, int], list[Bar]] = defaultdict(list)
    for side, events in enumerate((alone.truth, alone.found)):
        for event in events:
            is_wrong = id(event) in unmatched[side]
            what = (("true", "found"), ("missed", "extra"))[is_wrong][side]
            lanes[event.label, side].append(_bar(event, what, duration, marked=is_wrong))
    rows = [
        TimelineRow(
            label,
            colors[label],
            lanes[label, 0],
            lanes[label, 1],
            _differences(alone.stretches[video], label, duration),
        )
        for label in alone.labels
    ]
    summary = (
        f"{len(missed):,} missed, {len(extra):,} extra, {percent(alone.frame_accuracy)} of frames "
        f"right, kappa {coefficient(alone.kappa)}"
    )
    return Timeline(video, summary, rows, _ticks(duration))


def _bar(event: Timed, what: str, duration: float, *, marked: bool) -> Bar:
    text = f"{event.label}, {what}: {event.start:.2f} s to {event.end:.2f} s"
    return Bar(event.start / duration, min(event.end / duration, 1), text, marked)


def _differences(parts: Iterable[Stretch], label: str, duration: float) -> list[Bar]:
    bars = []
    for sides, run in groupby(parts, lambda part: (label in part.true, label in part.found)):
        if sides[0] != sides[1]:
            own = list(run)
            start, end = own[0].start / RATE, own[-1].stop / RATE
            text = f"only {'true' if sides[0] else 'found'}: {start:.2f} s to {end:.2f} s"
            bars.append(Bar(start / duration, min(end / duration, 1), text))
    return bars


def _ticks(duration: float) -> list[tuple[float, str]]:
    unit, name = (3600, "h") if duration > 10_800 else (60, "min") if duration > 600 else (1, "s")
    values = MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, duration / unit)
    return [(v * unit / duration, f"{v:g} {name}") for v in values if v * unit < 0.97 * duration]
