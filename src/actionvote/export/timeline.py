"""A picture of what happened when: a panel for each video and a row for each action."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from actionvote.errors import UsageError
from actionvote.export.overlay import label_colors
from actionvote.export.summary import ActionTotal, Summary
from actionvote.export.text import Color, font_for
from actionvote.results.types import Event
from actionvote.runtime.files import StrPath, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")

_INK, _FAINT, _BAND = "#1c2028", "#667080", "#f1f3f6"
_WIDTH, _ROW, _MARGINS = 11.0, 0.34, 0.85  # inches
_DPI, _MOST_PIXELS = 150, 16_000
_TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


def check_timeline_path(path: StrPath) -> None:
    """Refuse a path whose suffix names no picture format, before any detection is done."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UsageError(f"{path}: a timeline's name must end in {', '.join(SUFFIXES)}")


def write_timeline(
    path: StrPath, events: Iterable[Event], *, durations: Mapping[str, float] | None = None
) -> None:
    """Save `draw_timeline`'s figure as PNG, SVG or PDF, by the suffix of `path`."""
    check_timeline_path(path)
    figure = draw_timeline(events, durations=durations)
    with replacing(path) as scratch:
        save_timeline(figure, scratch)


def save_timeline(figure: "Figure", target: Path | BinaryIO) -> None:
    """Encode a drawn timeline. An open file gets PNG."""
    with warnings.catch_warnings():
        # A letter that no installed font has is drawn as a placeholder, which says enough.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(target, dpi=min(_DPI, _MOST_PIXELS / figure.get_figheight()))


def draw_timeline(
    events: Iterable[Event], *, durations: Mapping[str, float] | None = None
) -> "Figure":
    """Draw events as bars along time, with each action's count and durations beside them.

    Parameters
    ----------
    durations
        Seconds, by video. A video named here gets a panel of its whole length, even if it has no
        events. Any other ends with its last event.
    """
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    durations = durations or {}
    videos: dict[str, list[Event]] = {video: [] for video in durations}
    for event in events:
        videos.setdefault(event.video, []).append(event)
    videos = videos or {"": []}
    colors = label_colors(event.label for found in videos.values() for event in found)
    rows = [max(len({event.label for event in found}), 1) for found in videos.values()]
    layout = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.15, hspace=0)
    figure = Figure((_WIDTH, _ROW * sum(rows) + _MARGINS * len(rows)), layout=layout)
    panels = figure.subplots(len(rows), squeeze=False, height_ratios=rows)[:, 0]
    for axes, (video, found) in zip(panels, videos.items(), strict=True):
        title = _shorten(video, 80)
        axes.set_title(title, loc="left", **_plain(title))
        _draw_clock(axes, max([durations.get(video, 0), *(event.end for event in found)]) or 1)
        _draw_rows(axes, found, colors)
    return figure


def _draw_rows(axes: "Axes", events: Sequence[Event], colors: Mapping[str, Color]) -> None:
    totals = Summary(events).actions()
    axes.set_ylim(max(len(totals), 1) - 0.5, -0.5)
    axes.set_yticks([])
    beside: dict[str, Any] = {
        "xycoords": axes.get_yaxis_transform(),
        "textcoords": "offset points",
        "va": "center",
    }
    if not totals:
        axes.annotate("no events", (0.5, 0), (0, 0), ha="center", color=_FAINT, **beside)
    for row, total in enumerate(totals):
        name = _shorten(total.label, 32)
        axes.annotate(name, (0, row), (-8, 0), ha="right", **beside, **_plain(name))
        axes.annotate(_describe(total), (1, row), (8, 0), color=_FAINT, fontsize=8.5, **beside)
        axes.axhspan(row - 0.42, row + 0.42, color=_BAND, linewidth=0, zorder=0)
        lanes = _lanes([event for event in events if event.label == total.label])
        fill = [channel / 255 for channel in colors[total.label]]
        height = 0.72 / len(lanes)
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


def _lanes(events: Iterable[Event]) -> list[list[tuple[float, float]]]:
    """Deal events into as few lanes of ``(start, duration)`` as keep them from overlapping."""
    lanes: dict[int, list[tuple[float, float]]] = defaultdict(list)
    ends: dict[int, float] = {}
    for event in sorted(events, key=lambda event: event.start):
        lane = next((lane for lane, end in ends.items() if end <= event.start), len(ends))
        ends[lane] = event.end
        lanes[lane].append((event.start, event.end - event.start))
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


def _describe(total: ActionTotal) -> str:
    spent, mean = (f"{t:.1f} s" if t < 60 else _clock(t) for t in (total.total, total.mean))
    return spent if total.count == 1 else f"{spent} in {total.count} events, mean {mean}"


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
