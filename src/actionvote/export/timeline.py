"""A picture of what happened when: a panel for each video or zone, and a row for each action."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from actionvote.errors import UsageError
from actionvote.export.found import Result
from actionvote.export.overlay import label_colors
from actionvote.export.summary import EventTimes, Summary
from actionvote.export.text import Color, font_for
from actionvote.runtime.arrays import Floats
from actionvote.runtime.files import StrPath, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")

_INK, _FAINT, _BAND = "#1c2028", "#667080", "#f1f3f6"
_WIDTH, _ROW, _MARGINS = 11.0, 0.34, 0.85  # inches
_DPI, _MOST_PIXELS = 150, 32_000
_TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


def check_timeline_path(path: StrPath) -> None:
    """Refuse a path whose suffix names no picture format, before any detection is done."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UsageError(f"{path}: a timeline's name must end in {', '.join(SUFFIXES)}")


def write_timeline(
    path: StrPath,
    events: Summary | Result | Iterable[Result],
    *,
    durations: Mapping[str, float] | None = None,
    actions: Iterable[object] = (),
) -> None:
    """Save `draw_timeline`'s figure as PNG, SVG or PDF, by the suffix of `path`."""
    check_timeline_path(path)
    figure = draw_timeline(events, durations=durations, actions=actions)
    with replacing(path) as scratch:
        save_timeline(figure, scratch)


def save_timeline(figure: "Figure", target: Path | BinaryIO) -> None:
    """Encode a drawn timeline. An open file gets PNG."""
    with warnings.catch_warnings():
        # A letter that no installed font has is drawn as a placeholder, which says enough.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(target, dpi=min(_DPI, _MOST_PIXELS / figure.get_figheight()))


def draw_timeline(
    events: Summary | Result | Iterable[Result],
    *,
    durations: Mapping[str, float] | None = None,
    actions: Iterable[object] = (),
) -> "Figure":
    """Draw events as bars along time, with each action's count and durations beside them.

    All panels have the same rows and the same scale. The arguments are a `Summary`'s, or one that
    is made already. A video whose duration is not known ends with its last event.
    """
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    if not isinstance(events, Summary):
        events = Summary(events, actions=actions, durations=durations)
    sources, colors = events.sources or [EventTimes("")], label_colors(events.labels)
    longest = max(source.end for source in sources) or 1
    layout = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.15, hspace=0)
    height = (_ROW * max(len(colors), 1) + _MARGINS) * len(sources)
    figure = Figure((_WIDTH, height), layout=layout)
    panels = figure.subplots(len(sources), squeeze=False)[:, 0]
    for axes, source in zip(panels, sources, strict=True):
        title = _shorten(source.video, 80)
        title += "" if source.zone is None else f", zone {_shorten(source.zone, 32)}"
        axes.set_title(title, loc="left", **_plain(title))
        _draw_clock(axes, longest)
        _draw_rows(axes, source, colors)
    return figure


def _draw_rows(axes: "Axes", source: EventTimes, colors: Mapping[str, Color]) -> None:
    axes.set_ylim(max(len(colors), 1) - 0.5, -0.5)
    axes.set_yticks([])
    beside: dict[str, Any] = {
        "xycoords": axes.get_yaxis_transform(),
        "textcoords": "offset points",
        "va": "center",
    }
    if not colors:
        axes.annotate("no events", (0.5, 0), (0, 0), ha="center", color=_FAINT, **beside)
    # The bands end with the video, which tells time without events from time without video.
    axes.barh(range(len(colors)), source.end, 0.84, color=_BAND, linewidth=0, zorder=0)
    for row, (label, color) in enumerate(colors.items()):
        name, spans = _shorten(label, 32), source.spans(label)
        axes.annotate(name, (0, row), (-8, 0), ha="right", **beside, **_plain(name))
        axes.annotate(_describe(spans), (1, row), (8, 0), color=_FAINT, fontsize=8.5, **beside)
        lanes = _lanes(spans)
        fill = [channel / 255 for channel in color]
        height = 0.72 / max(len(lanes), 1)
        for place, bars in enumerate(lanes):
            # The outline parts neighbours, and keeps a one-second event visible among hours.
            axes.broken_barh(
                bars,
                (row - 0.36 + place * height, height),
                facecolor=fill,
                edgecolor=[0.7 * channel for channel in fill],
                linewidth=0.5,
                zorder=3,
            )


def _lanes(spans: Floats) -> list[list[tuple[float, float]]]:
    """Deal events into as few lanes of ``(start, duration)`` as keep them from overlapping."""
    lanes: dict[int, list[tuple[float, float]]] = defaultdict(list)
    ends: dict[int, float] = {}
    for start, end in spans.tolist():
        lane = next((lane for lane, last in ends.items() if last <= start), len(ends))
        ends[lane] = end
        lanes[lane].append((start, end - start))
    return list(lanes.values())


def _draw_clock(axes: "Axes", duration: float) -> None:
    hours = 3600 * (duration // 36_000 + 1)
    step = next((step for step in _TICK_STEPS if duration / step <= 10), hours)
    ticks = [number * step for number in range(int(duration / step + 1e-9) + 1)]
    axes.set_xticks(ticks, [_clock(t) if duration >= 60 else f"{t:g} s" for t in ticks])
    axes.set_xlim(0, duration)
    axes.tick_params(length=0, pad=5, labelsize=8.5, labelcolor=_FAINT)
    axes.grid(axis="x", color="#d9dde4", linewidth=0.6)
    axes.spines[:].set_visible(False)


def _clock(time: float) -> str:
    minutes, second = divmod(round(time), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def _describe(spans: Floats) -> str:
    if not (count := len(spans)):
        return "none"
    total = float((spans[:, 1] - spans[:, 0]).sum())
    spent, mean = (f"{t:.1f} s" if t < 60 else _clock(t) for t in (total, total / count))
    return spent if count == 1 else f"{spent} in {count} events, mean {mean}"


def _shorten(text: str, length: int) -> str:
    """Make one line that keeps both ends of a name, which are what tell names apart."""
    line = "".join(letter if letter.isprintable() else " " for letter in text)
    return line if len(line) <= length else f"{line[: length // 2]}\u2026{line[-length // 2 :]}"


def _plain(text: str) -> dict[str, Any]:
    """Set users' text as it stands, dollar signs included, in a font that has its letters."""
    from matplotlib.font_manager import FontProperties

    letters = frozenset(letter for letter in text if not letter.isascii())
    font = FontProperties(fname=font_for(letters) if letters else None, size=10)
    return {"parse_math": False, "usetex": False, "font": font, "color": _INK}
