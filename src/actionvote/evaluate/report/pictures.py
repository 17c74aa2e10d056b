"""The pictures of a report: line charts, and drawn frames of clips."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from actionvote.errors import InputError
from actionvote.evaluate.report.page import Image
from actionvote.evaluate.results import Outcome
from actionvote.export.render import draw_stills
from actionvote.runtime.arrays import Floats
from actionvote.video.source import open_video

_COLORS = "#1d58ba", "#c2410c", "#0f8a6c", "#7c4dbe"
_QUIET = "#5b6575"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "actionvote",
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#a9b1bd",
    "axes.grid": True,
    "grid.color": "#eceef2",
    "legend.frameon": False,
    **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color", "text.color"), _QUIET),
}


@dataclass(frozen=True)
class Line:
    """A series in a chart, with `y` from 0 to 1. A `guide` is dashed, and has no markers."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    notes: Sequence[str] = ()
    guide: bool = False


def line_chart(
    lines: Sequence[Line], *, x_label: str, y_label: str, x_ticks: Sequence[float] | None = None
) -> Image:
    """Plot shares against counts at `x_ticks`, on a logarithmic axis, or else against shares."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.4, 3.1), layout="constrained")
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        colors = iter(_COLORS)
        for line in lines:
            if line.guide:
                axes.plot(line.x, line.y, "--", color="#a9b1bd", linewidth=1, label=line.name)
            else:
                color = next(colors)
                axes.plot(line.x, line.y, "o-", color=color, ms=5, label=line.name, clip_on=False)
            for note, place in zip(line.notes, zip(line.x, line.y, strict=True), strict=False):
                axes.annotate(note, place, (0, 7), textcoords="offset points", ha="center", size=8)
        if x_ticks is None:
            axes.set_xlim(0, 1)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        else:
            axes.set_xscale("log")
            axes.set_xticks(x_ticks, [f"{tick:g}" for tick in x_ticks])
            axes.xaxis.set_minor_locator(NullLocator())
        lowest = min(min(line.y) for line in lines)
        axes.set_ylim(max(np.floor(10 * lowest - 0.5) / 10, 0), 1)
        axes.locator_params("y", steps=[1, 2, 5, 10], nbins=6)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        if len(lines) > 1:
            axes.legend()
        return _as_svg(figure, f"{y_label} against: {x_label}")


def totals_chart(actions: Sequence[tuple[str, Floats]]) -> Image:
    """Plot each action's ``(videos, 2)`` true and found seconds, in its colour."""
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(5.4, 3.6), layout="constrained")
        axes = figure.add_subplot(xlabel="True seconds", ylabel="Found seconds")
        axes.axline((0, 0), slope=1, linestyle="--", color="#a9b1bd", linewidth=1)
        for color, totals in actions:
            axes.plot(*totals.T, "o", color=color, ms=5, alpha=0.8, mew=0, clip_on=False)
        most = 1.05 * max(float(totals.max()) for _, totals in actions) or 1
        axes.set(xlim=(0, most), ylim=(0, most))
        return _as_svg(figure, "Found against true seconds")


def _as_svg(figure: Figure, description: str) -> Image:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return Image(drawing.getvalue(), "image/svg+xml", description)


def clip_stills(outcome: Outcome, *, count: int) -> list[Image]:
    """Draw the answer on frames spread over the clip's boxes, if it has a video to draw on."""
    example, prediction = outcome.example, outcome.prediction
    try:
        video = open_video(example.video)
    except InputError:  # a feature file, or a video that has gone since
        return []
    times = [box.time for box in prediction.boxes] or video.times[
        slice(*np.searchsorted(video.times, (example.start or 0, example.end or np.inf)))
    ].tolist()
    chosen = [times[len(times) * (2 * n + 1) // (2 * count)] for n in range(count) if times]
    stills = draw_stills(video, [prediction], chosen, side=320)
    quality = cv2.IMWRITE_JPEG_QUALITY, 80
    return [
        Image(
            cv2.imencode(".jpg", rgb[..., ::-1], quality)[1].tobytes(), "image/jpeg", f"{t:.2f} s"
        )
        for rgb, t in zip(stills, chosen, strict=False)
    ]
